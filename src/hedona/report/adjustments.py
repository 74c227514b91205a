"""The adjustment grid as tables: from each comparable's price to the home, a row for each fact."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.homes import DATE, Homes, Kind, Tag
from hedona.report.formatting import BLANK, NOT_GIVEN, distance, is_year, percent, unit_of
from hedona.report.language import Language
from hedona.report.page import Table
from hedona.valuation.adjustments.grid import LOCATION, Grid
from hedona.valuation.comparables import kind_columns
from hedona.valuation.valuations import Valuation

# Lenders have long asked for a reason where the gross adjustment is over this share of the price.
MAX_GROSS_SHARE = 0.25
# So many comparables fit across a printed page.
MAX_SALES_A_TABLE = 5
# A number that is usually larger than this measures something, and does not count it.
MAX_COUNT = 100
# A yes that fewer sales than this have, such as a waterfront, sets a home apart.
MAX_SHARE_OF_A_RARITY = 0.05


@dataclass(frozen=True)
class GridRow:
    """One fact: the home's entry and then each comparable's, with their adjustments."""

    source: str
    rate: str
    entries: list[str]
    amounts: Floats

    @property
    def is_unpriced(self) -> bool:
        """Whether a comparable differs from the home in it, and none is adjusted."""
        own, *others = self.entries
        return not self.amounts.any() and any(entry not in (own, NOT_GIVEN) for entry in others)


def _per(language: Language, name: str) -> str:
    """What one more of a number is called."""
    column = language.sales.columns[name]
    part = name.removeprefix(language.sales.source_of(name)).strip(" ()")
    if language.is_yes_or_no(name):
        return "for yes"
    if column.levels or Tag.GRADE in column.tags:
        return "a step"
    if Tag.BUILT in column.tags:
        return "a year newer"
    median = np.nanmedian(column.values).round()
    if is_year(column, median):
        return "a year later"
    unit = part or unit_of(column) or ("unit" if median > MAX_COUNT else "")
    return f"per {unit}" if unit else "for one more"


def _rates(language: Language, grid: Grid, source: str) -> str:
    own = {name: rates[0] for name, rates in grid.rates.items() if language.sales.source_of(name) == source}
    stated = [f"{language.money.rate(rate)} {_per(language, name)}" for name, rate in own.items() if abs(rate) > 0]
    has_wording = stated and any(language.sales.columns[name].kind is Kind.CATEGORY for name in own)
    return "\n".join([*stated, "and by its wording"] if has_wording else stated)


def _noteworthy(language: Language, homes: list[Homes]) -> list[str]:
    """The facts that a reader looks for: the area, a rating, the type, and what few homes have."""
    attributes = language.sales.of_modality("attributes")
    names = [name for name, column in attributes.items() if column.tags & {Tag.AREA, Tag.CERTIFICATE}]
    names += kind_columns(language.sales)
    for name, column in attributes.items():
        is_rarity = language.is_yes_or_no(name) and np.mean(column.values == 1) < MAX_SHARE_OF_A_RARITY
        if is_rarity and any(home.columns[name].values[0] == 1 for home in homes):
            names.append(name)
    return [language.sales.source_of(name) for name in names]


def grid_rows(language: Language, valuation: Valuation) -> list[GridRow]:
    """The date, the location and the floor area, and then the other facts by the size of their adjustments."""
    grid, subject, sales = valuation.grid, valuation.subject, language.sales
    assert grid is not None
    assert subject is not None
    count = len(valuation.sales)
    homes = [subject.homes, *(sales.take(slice(sale, sale + 1)) for sale in valuation.sales)]
    cells = [valuation.cells, *map(language.cells_of_sale, valuation.sales)]
    lines = {source: amounts[0, :count] for source, amounts in grid.lines.items()}
    noteworthy = _noteworthy(language, homes)
    sources = dict.fromkeys([*(source for source, amounts in lines.items() if amounts.any()), *noteworthy])
    first = [sales.source_of(DATE)] if sales.days is not None else []
    first += [LOCATION, *map(sales.source_of, sales.tagged(Tag.AREA))]
    first = [source for source in first if source in lines]

    rows = []
    for source in dict.fromkeys([*first, *sorted(sources, key=lambda source: -np.abs(lines.get(source, 0)).sum())]):
        entries = [language.entry(source, home, own) for home, own in zip(homes, cells, strict=True)]
        if source in first or set(entries) != {NOT_GIVEN}:
            rows.append(GridRow(source, _rates(language, grid, source), entries, lines.get(source, np.zeros(count))))
    return rows


def gross_shares(valuation: Valuation) -> Floats:
    assert valuation.grid is not None
    return np.asarray(valuation.grid.gross_shares[0, : len(valuation.sales)])


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def _fact_cells(language: Language, row: GridRow, prices: Floats) -> list[str]:
    own, *entries = row.entries
    rate = row.rate
    if language.sales.days is not None and row.source == language.sales.source_of(DATE):
        rate = "by the local index"
        shares = [percent(share, signed=True) if share else "" for share in row.amounts / prices]
        entries = [_lines(*pair) for pair in zip(entries, shares, strict=True)]
    elif row.source == LOCATION:
        rate = language.say("by the {price}s around")
    elif own == NOT_GIVEN:
        rate = "not adjusted"
    elif not rate and row.is_unpriced:
        rate = "no rate found"
    gains = [language.fine_money(amount, signed=True) if amount else BLANK for amount in row.amounts]
    return [_lines(language.label(row.source), rate), own, *map(_lines, gains, entries)]


def _heading_rows(language: Language, valuation: Valuation) -> Iterator[list[str]]:
    comparables = valuation.comparables
    addresses = [language.address(language.cells_of_sale(sale)) for sale in valuation.sales]
    if all(addresses):
        yield ["Address", language.address(valuation.cells), *addresses]
    else:
        yield ["Row" if language.sales.ids is None else "Reference", "", *(each["id"] or BLANK for each in comparables)]
    if any(each["distance_m"] is not None for each in comparables):
        yield ["Distance", "", *(distance(each["distance_m"]) for each in comparables)]


def adjustment_grid(language: Language, valuation: Valuation, rows: list[GridRow]) -> Table:
    """Each column adds up exactly to the adjusted price that `hedona value` gives."""
    money = language.fine_money
    prices, adjusted = (np.array([c[key] for c in valuation.comparables], float) for key in ("price", "adjusted_price"))
    gross = gross_shares(valuation)
    cells = [*_heading_rows(language, valuation), [language.say("{Price}"), "", *map(money, prices)]]
    price_row = len(cells) - 1
    cells += [_fact_cells(language, row, prices) for row in rows]
    cells.append([language.say("Adjusted {price}"), "", *map(money, adjusted)])
    cells.append(["Net adjustment", "", *(percent(share, signed=True) for share in adjusted / prices - 1)])
    cells.append(["Gross adjustment", "", *map(percent, gross)])
    note = (
        "Each line adds to a {sale}'s {price} what it lacks against this home, or takes off what it has beyond it. "
        "The {sale}'s own fact stands in grey. A rate is set for this home from all the {sales}, and is the same in "
        "every column. The gross adjustment is the sum of the lines without their signs."
    )
    return Table(
        "Adjustment grid",
        ["", "This home", *(language.say("{Sale} ") + str(number) for number in range(1, len(prices) + 1))],
        cells,
        language.say(note),
        totals=(price_row, len(cells) - 3),
        wide=True,
        even=True,
        alerts=[(len(cells) - 1, 2 + place) for place in np.flatnonzero(gross > MAX_GROSS_SHARE).tolist()],
    )


def across_pages(grid: Table) -> list[Table]:
    """The grid in even parts, where it has too many comparables for the width of a page."""
    sales = np.arange(2, len(grid.header))
    parts = [[0, 1, *part.tolist()] for part in np.array_split(sales, math.ceil(len(sales) / MAX_SALES_A_TABLE))]
    return [
        replace(
            grid,
            title=grid.title if columns is parts[0] else f"{grid.title}, continued",
            header=[grid.header[column] for column in columns],
            rows=[[row[column] for column in columns] for row in grid.rows],
            note=grid.note if columns is parts[-1] else "",
            alerts=[(row, columns.index(column)) for row, column in grid.alerts if column in columns],
        )
        for columns in parts
    ]
