"""The adjustment grid: from each comparable's price to the subject, one difference at a time."""

from functools import lru_cache

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.homes import DATE, Homes
from hedona.report.formatting import BLANK, NOT_GIVEN, Money, distance, entry_under, percent, source_label
from hedona.report.page import Table
from hedona.studies.local_index.date_adjustments import DistrictIndexes
from hedona.valuation.price_model import PriceModel
from hedona.valuation.shapley.game import mixed_homes, not_given
from hedona.valuation.valuations import Valuation

MAX_ROWS = 9
_ORDER = {"time": 0, "location": 1}


@lru_cache(maxsize=1)
def _district_indexes(model: PriceModel) -> DistrictIndexes | None:
    """Kept, since every home of a report needs them."""
    return DistrictIndexes.of(model)


def _with_local_index(
    log_steps: Floats, model: PriceModel, subject: Homes, sale: int, groups: list[list[str]]
) -> Floats:
    """The steps with the date's taken from the subject's local index. That holds all else that moves with time."""
    indexes = _district_indexes(model)
    if indexes is None:
        return log_steps
    growth = indexes.log_growth(subject, model.sales.columns[DATE].values[[sale]])[0]
    is_date = np.array([DATE in names for names in groups])
    is_time = np.array([model.sales.columns[names[0]].modality == "time" for names in groups])
    return np.where(is_time, growth * is_date, log_steps)


def _steps(model: PriceModel, subject: Homes, sale: int, groups: list[list[str]]) -> Floats:
    """What the sale's price gains as each group in turn becomes the subject's. A group that is alike gains 0."""
    assert model.sales.prices is not None
    changed = np.tri(len(groups) + 1, len(groups), -1, bool)
    path = mixed_homes(subject, model.sales.take(slice(sale, sale + 1)), groups, np.zeros(len(changed), int), changed)
    log_values = model.predict(path, np.full(len(path), model.fitted.folds[sale]))
    log_steps = _with_local_index(np.diff(log_values), model, subject, sale, groups)
    prices = model.sales.prices[sale] * np.exp(np.cumsum([0, *log_steps]))
    # Smaller steps are the learner's rounding.
    return np.where(np.abs(log_steps) < 2e-5, 0, np.diff(prices))


def _with_facts_of(subject: Homes, sales: Homes, sale: int, names: list[str]) -> Homes:
    return subject.with_columns({name: sales.columns[name].take(slice(sale, sale + 1)) for name in names})


def adjustments(model: PriceModel, valuation: Valuation) -> dict[str, Floats]:
    """By source, an amount for each comparable. The date comes first and the location second, as valuers order them."""
    groups = model.sales.by_source(dict.fromkeys(model.sales.of_modality("photos"), "photos"))
    sources = sorted(groups, key=lambda source: _ORDER.get(model.sales.columns[groups[source][0]].modality, 2))
    # What is not given of the home gets no adjustment.
    subjects = model.subjects(valuation.home)
    is_silent = not_given(model, subjects, [groups[source] for source in sources])[0]
    silent = [name for source, lacks in zip(sources, is_silent, strict=True) if lacks for name in groups[source]]
    steps = [
        _steps(
            model,
            _with_facts_of(subjects.homes, model.sales, sale, silent),
            sale,
            [groups[source] for source in sources],
        )
        for sale in valuation.sales
    ]
    return dict(zip(sources, np.transpose(steps), strict=True))


def adjustment_grid(model: PriceModel, valuation: Valuation, money: Money) -> Table:
    subject, comparables, amounts = valuation.home, valuation.comparables, adjustments(model, valuation)
    sold = [model.sales.take(slice(sale, sale + 1)) for sale in valuation.sales]
    date = {subject.source_of(name) for name in subject.of_modality("time") if name.startswith("@")}
    largest = sorted(amounts, key=lambda source: (source not in date, -np.abs(amounts[source]).sum()))[:MAX_ROWS]
    shown = {name: steps.round(money.places) for name, steps in amounts.items() if name in largest}
    prices, adjusted = (np.round([c[name] for c in comparables], money.places) for name in ("price", "adjusted_price"))

    rows = [["Reference", "", *(str(comparable["id"]) for comparable in comparables)]]
    if any(comparable["distance_m"] is not None for comparable in comparables):
        rows.append(["Distance", "", *(distance(comparable["distance_m"]) for comparable in comparables)])
    rows.append(["Price", "", *map(money, prices)])
    price_row = len(rows) - 1
    for source, steps in shown.items():
        entries = [entry_under(source, home) for home in (subject, *sold)]
        if steps.any() or any(entry not in ("", NOT_GIVEN) for entry in entries):
            gains = [money(step, signed=True) if step else BLANK for step in steps]
            cells = ["\n".join(filter(None, pair)) for pair in zip(gains, entries[1:], strict=True)]
            rows.append([source_label(source, subject), entries[0], *cells])
    rest = adjusted - prices - sum(shown.values())
    rows.append(["Other features and evidence", "", *(money(amount, signed=True) for amount in rest)])
    rows.append(["Net adjustment", "", *(percent(share, signed=True) for share in adjusted / prices - 1)])
    rows.append(["Adjusted price", money(valuation.figures["value"]), *map(money, adjusted)])
    return Table(
        "Adjustment grid",
        ["", "This home", *(f"Sale {number}" for number in range(1, len(sold) + 1))],
        rows,
        "The date's adjustment follows the price index of this home's district, where the sales give one. "
        "Each other is what the model adds to a sale's price when that one feature is changed to this home's. "
        "The sale's own feature stands in grey. The last adjustment holds the features not listed, and what the "
        "model learns from the sales that it set aside to judge that one.",
        totals=(price_row, len(rows) - 1),
        wide=True,
    )
