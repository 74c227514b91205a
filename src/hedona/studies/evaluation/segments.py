"""Groups of sales that results are broken down by."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Floats, Ints
from hedona.core.coordinates import centre_of
from hedona.core.homes import DATE, Column, Homes, Kind, Tag
from hedona.metrics.splits import coarsest_cells
from hedona.studies.phases import PHASES, market_phases
from hedona.studies.tiers import TIERS, tier_edges
from hedona.tables.parsing.numbers import read_numbers
from hedona.tables.roles.matching import find_column
from hedona.tables.schema import Role, Schema
from hedona.valuation.market_index.districts import MIN_SALES_A_DISTRICT, district_column
from hedona.valuation.market_index.index import MarketIndex

MISSING = "(missing)"
OTHERS = "(others)"
MAX_SEGMENTS = 100
MAX_PLAIN_NUMBERS = 12
BANDS = 5
MIN_AREAS = 6


@dataclass(frozen=True)
class Segments:
    """Each sale's place among `names`."""

    names: list[str]
    places: Ints

    @classmethod
    def named(cls, labels: Array) -> Self:
        """Past `MAX_SEGMENTS`, the smallest are pooled."""
        names, places, sizes = np.unique(labels.astype(str), return_inverse=True, return_counts=True)
        kept = np.sort(np.argsort(-sizes, kind="stable")[:MAX_SEGMENTS])
        ranks = np.full(len(names), len(kept))
        ranks[kept] = np.arange(len(kept))
        return cls([*names[kept].tolist(), OTHERS], ranks[places])

    @classmethod
    def cut(cls, numbers: Floats, edges: Floats, names: list[str]) -> Self:
        return cls([*names, MISSING], np.where(np.isnan(numbers), len(names), np.searchsorted(edges, numbers, "right")))


def column_named(name: str, table: pl.DataFrame, schema: Schema, homes: Homes) -> Column:
    """As the model read it if it did, and otherwise as the table has it. Measured columns count too."""
    own = {key: column for key, column in homes.columns.items() if column.kind in (Kind.NUMBER, Kind.CATEGORY)}
    header = find_column(name, list(dict.fromkeys([*table.columns, *own])))
    if header in own:
        return own[header]
    if header == schema.header_of(Role.DATE):
        return homes.columns[DATE]
    if table[header].dtype.is_numeric():
        return Column(Kind.NUMBER, read_numbers(table[header]))
    return Column(Kind.CATEGORY, table[header].cast(pl.String).str.strip_chars().replace("", None).to_numpy())


def _number_name(number: float, column: Column) -> str:
    if column.kind is Kind.DATE:
        return str(np.datetime64(int(number), "D"))
    if column.levels:
        return column.levels[round(number)]
    return f"{number:.0f}" if abs(number) >= 1000 else f"{number:.4g}"


def labels_of(column: Column) -> Array:
    """Each sale's own value as text."""
    if column.values.dtype == object:
        return np.where(column.missing, MISSING, column.values)
    numbers, places = np.unique(column.values, return_inverse=True)
    return np.array([MISSING if np.isnan(number) else _number_name(number, column) for number in numbers])[places]


def by_column(column: Column) -> Segments:
    """A segment a value, or fifths of a number that takes many values."""
    if column.values.dtype == object or column.missing.all():
        return Segments.named(labels_of(column))
    known = column.values[~column.missing]
    distinct = np.unique(known)
    if column.levels or len(distinct) <= MAX_PLAIN_NUMBERS:
        return Segments.cut(column.values, distinct[1:], [_number_name(number, column) for number in distinct])
    starts = np.unique(np.quantile(known, np.arange(BANDS) / BANDS, method="lower"))
    words = [_number_name(start, column) for start in starts]
    names = [f"{start} to under {end}" for start, end in pairwise(words)] + [f"{words[-1]} and over"]
    return Segments.cut(column.values, starts[1:], names)


def by_value(log_values: Floats) -> Segments:
    """Thirds by value. Cut on the price, any model would seem to overvalue the cheapest and undervalue the dearest."""
    return Segments.cut(log_values, tier_edges(log_values), list(TIERS))


def by_phase(homes: Homes) -> Segments | None:
    """By the market index's growth over the year around each sale. It only sorts results, so it may see every sale."""
    phases = market_phases(MarketIndex.fit(homes), homes)
    if not any(phases):
        return None
    names = [*reversed(PHASES), MISSING]
    return Segments(names, np.array([names.index(phase or MISSING) for phase in phases]))


def areas(homes: Homes) -> Segments | None:
    """The finest districts with sales enough to judge, or else any, or else large cells named by their middles."""
    name = district_column(homes, MIN_SALES_A_DISTRICT)
    if name is not None:
        return by_column(homes.columns[name])
    named = [*homes.tagged(Tag.POSTCODE).values(), *homes.districts.values()]
    if named:
        return by_column(named[0])
    if homes.position is None:
        return None
    cells = coarsest_cells(homes, MIN_AREAS)
    if cells is None:
        return None
    labels = np.full(len(homes), MISSING, object)
    placed = ~np.isnan(homes.position[:, 0])
    for cell in np.unique(cells[placed]):
        labels[cells == cell] = "around {:.4f}, {:.4f}".format(*centre_of(homes.position[cells == cell]))
    return Segments.named(labels)


def usual_segments(homes: Homes, log_values: Floats) -> dict[str, Segments]:
    """Those that the sales allow."""
    floor_areas = next(map(by_column, homes.tagged(Tag.AREA).values()), None)
    found = {"area": areas(homes), "floor area": floor_areas, "market phase": by_phase(homes)}
    return {"value tier": by_value(log_values)} | {name: each for name, each in found.items() if each is not None}
