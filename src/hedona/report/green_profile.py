"""A home's green measures against its neighbourhood's, and what a better rating would add."""

import numpy as np

from hedona.core.arrays import Ints
from hedona.core.coordinates import distance_m
from hedona.core.homes import Homes
from hedona.core.properties import UNKNOWN
from hedona.report import charts
from hedona.report.formatting import distance, entry, percent
from hedona.report.language import Language
from hedona.report.page import Block, Chart, Section, Table, Text
from hedona.studies.green.attributes import describe, green_columns
from hedona.studies.green.premium import FOUND
from hedona.studies.green.what_if import Retrofit
from hedona.valuation.price_model import PriceModel
from hedona.valuation.valuations import Valuation

NEIGHBOURS = 50
MIN_NEIGHBOURS = 5
MAX_RUNGS = 8


def _neighbourhood(model: PriceModel, language: Language, valuation: Valuation) -> tuple[Ints, str]:
    """The nearest other sales, or those of its district, or all of them, with words that say which."""
    sales, home, properties = model.sales, valuation.home, model.fitted.properties
    own = UNKNOWN if valuation.own_sale == UNKNOWN else properties[valuation.own_sale]
    others = np.flatnonzero(properties != own)
    noun = language.words["sales"]
    if sales.position is not None and home.position is not None and np.isfinite(home.position).all():
        metres = distance_m(sales.position[others], home.position)
        nearest = np.argsort(metres)[: min(NEIGHBOURS, np.isfinite(metres).sum())]
        if len(nearest) >= MIN_NEIGHBOURS:
            return others[nearest], f"the {len(nearest)} nearest {noun}, all within {distance(metres[nearest[-1]])}"
    for name, column in home.districts.items():
        same = others[sales.columns[name].values[others] == column.values[0]]
        if column.values[0] is not None and len(same) >= MIN_NEIGHBOURS:
            return same, f"the {len(same):,} {noun} in {column.values[0]}"
    return others, f"all {len(others):,} {noun}"


def _standing(language: Language, home: Homes, neighbours: Homes, measures: list[str]) -> list[Block]:
    names, shares, rows = [], [], []
    for name in measures:
        column = home.columns[name]
        around, own = neighbours.columns[name].values[~neighbours.columns[name].missing], column.values[0]
        if column.missing[0] or len(around) < MIN_NEIGHBOURS:
            continue
        behind = around > own if describe(name, neighbours.columns[name]).unit < 0 else around < own
        names.append(language.label(name))
        shares.append(float(behind.mean() + (around == own).mean() / 2))
        middle = np.quantile(around, 0.5, method="lower")
        rows.append([names[-1], entry(column, own), entry(column, middle), percent(behind.mean(), 0)])
    if not rows:
        return []
    header = ["", "This home", "Their median", "Greener than"]
    return [Table("Measures", header, rows), Chart("Standing among its neighbours", charts.standing(names, shares))]


def _what_if(retrofit: Retrofit, valuation: Valuation, language: Language) -> Block | None:
    def amount(gain: float) -> str:
        return language.fine_money(language.to_step(gain), signed=True)

    ladder = retrofit.ladder(valuation.home, valuation.figures["value"]).to_dicts()
    if not ladder:
        return None
    # The next level and the best one are always among them.
    shown = np.unique(np.linspace(0, len(ladder) - 1, MAX_RUNGS).round().astype(int))
    rows = [
        [
            f"From {rung['from']} to {rung['to']}",
            amount(rung["gain"]),
            percent(rung["gain_pct"] / 100, signed=True),
            f"{amount(rung['low'])} to {amount(rung['high'])}",
        ]
        for rung in (ladder[place] for place in shown)
    ]
    doubt = "" if retrofit.verdict in FOUND else f" The finding in these sales is: {retrofit.verdict}."
    note = (
        "From the price gap between otherwise like homes with different ratings, before the cost of the work. "
        f"It overstates the gain if better-rated homes are also better in ways that the data do not show.{doubt} "
        "Judge a retrofit by these figures, and not by the grid's rate, which averages the steps between unlike homes."
    )
    return Table(
        "If it were retrofitted",
        [language.label(retrofit.attribute), "Gain", "In percent", "95% interval"],
        rows,
        note,
        wide=True,
    )


def green_section(
    model: PriceModel, language: Language, valuation: Valuation, retrofit: Retrofit | None
) -> Section | None:
    """None where the sales have no green measure at all."""
    columns = model.sales.columns
    # What a listing claims is no measure of the home.
    measures = [name for name in green_columns(model.sales) if columns[name].modality != "text" or columns[name].levels]
    if not measures:
        return None
    rows, words = _neighbourhood(model, language, valuation)
    standing = _standing(language, valuation.home, model.sales.take(rows), measures)
    what_if = _what_if(retrofit, valuation, language) if retrofit else None
    if not standing:
        return Section("Green profile", [what_if or Text("No rating or other green measure is known for this home.")])
    return Section("Green profile", [*standing, what_if], f"This home against {words}.")
