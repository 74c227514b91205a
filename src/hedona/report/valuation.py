"""Everything that is said about one home, as data. The home report and the service both show it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hedona.core.flags import SEPARATOR
from hedona.core.homes import DATE, Homes
from hedona.core.properties import UNKNOWN
from hedona.report.formatting import day, entry_of, flag_sentence, label
from hedona.valuation.results import money
from hedona.valuation.shapley.drivers import Drivers, explain_homes
from hedona.valuation.valuer import Valuer

_COMPARABLE_FACTS = ("id", "price", "date", "distance_m", "adjusted_price")


@dataclass(frozen=True)
class Driver:
    """`source` is the user's column or a modality, `label` the same in words, and `entry` what the home has there."""

    source: str
    label: str
    entry: str
    amount: float
    pct: float


@dataclass(frozen=True)
class Valuation:
    """`figures` is the home's row from `value`. `sales` holds each comparable's row among the model's sales."""

    home: Homes
    figures: dict[str, Any]
    typical_value: float | None
    drivers: list[Driver]
    comparables: list[dict[str, Any]]
    sales: list[int]
    own_sale: int

    @property
    def notes(self) -> list[str]:
        flags = filter(None, self.figures["flags"].split(SEPARATOR))
        return list(dict.fromkeys(map(flag_sentence, flags)))


def entry_under(source: str, home: Homes) -> str:
    """What one home has under a driver's name, where that can be said in a word or two."""
    if home.days is not None and source == home.source_of(DATE):
        return day(float(home.days[0]))
    if source == "location":
        # Beside a position, a district's name would pass for the whole of the location.
        return "" if home.position is not None else entry_of(home, next(iter(home.of_modality(source)), ""))
    return entry_of(home, source)


def source_label(source: str, homes: Homes) -> str:
    return "Date" if homes.days is not None and source == homes.source_of(DATE) else label(source)


def _drivers_of(home: Homes, drivers: Drivers, row: int) -> list[Driver]:
    amounts, percents = money(drivers.money[row]).tolist(), drivers.percent[row].round(2).tolist()
    ranked = [(drivers.sources[place], amounts[place], percents[place]) for place in drivers.ranked[row]]
    return [
        Driver(name, source_label(name, home), entry_under(name, home), *effect)
        for name, *effect in ranked
        if effect[0]
    ]


def _position_of(sales: Homes, sale: int) -> dict[str, float | None]:
    known = sales.position is not None and np.isfinite(sales.position[sale]).all()
    angles = sales.position[sale].tolist() if sales.position is not None and known else [None, None]
    return dict(zip(("latitude", "longitude"), angles, strict=True))


def value_in_full(valuer: Valuer, homes: Homes, id_column: str | None, level: float, count: int) -> list[Valuation]:
    """Values, drivers and `count` comparables for homes that have been read."""
    model, rows = valuer.model, valuer.tabulate(homes, id_column, level, count).to_dicts()
    appraisal, drivers = model.appraise(homes, level), explain_homes(model, homes)
    found = valuer.comparable_search.find(homes, appraisal, count).sales if count else np.empty((len(homes), 0), int)
    valuations = []
    for row, figures in enumerate(rows):
        home = homes.take(slice(row, row + 1))
        facts = [{name: figures.pop(f"comparable_{n + 1}_{name}") for name in _COMPARABLE_FACTS} for n in range(count)]
        if figures["value"] is None:
            valuations.append(Valuation(home, figures, None, [], [], [], UNKNOWN))
            continue
        sales = [sale for sale in found[row].tolist() if sale != UNKNOWN]
        comparables = [fact | _position_of(model.sales, sale) for fact, sale in zip(facts, sales, strict=False)]
        typical, reasons = float(money(drivers.typical)[row]), _drivers_of(home, drivers, row)
        valuations.append(Valuation(home, figures, typical, reasons, comparables, sales, int(appraisal.sale[row])))
    return valuations
