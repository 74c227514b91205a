"""Dividing a market by place, or by a column that the user names."""

import numpy as np

from hedona.core.arrays import Ints
from hedona.core.coordinates import to_cartesian
from hedona.core.homes import Column, Homes, Kind
from hedona.core.properties import UNKNOWN
from hedona.preprocessing.neighbours import NeighbourIndex
from hedona.studies.evaluation.segments import Segments, areas, by_column, labels_of
from hedona.valuation.market_index.districts import SALES_FOR_A_TREND, district_column

# Whole numbers with no more values than this are codes, such as those of zones.
MAX_CODES = 50


def districts_of(sales: Homes, wanted_sales: int = SALES_FOR_A_TREND) -> Segments | None:
    """By `district_column`, or else by large cells of the map. None for sales without places."""
    name = district_column(sales, wanted_sales)
    return areas(sales.without(sales.districts)) if name is None else by_column(sales.columns[name])


def groups_of(column: Column) -> Segments:
    """A group for each category or code, or fifths of a quantity."""
    segments = by_column(column)
    if column.kind is not Kind.NUMBER:
        return segments
    distinct = np.unique(column.values[~column.missing])
    are_codes = len(segments.names) <= len(distinct) <= MAX_CODES and np.array_equal(distinct, distinct.round())
    return Segments.named(labels_of(column)) if are_codes else segments


def districts_among(sales: Homes, districts: Segments, homes: Homes) -> Ints:
    """Each home's place among `districts_of(sales)`: by its own name for it, or else that of the nearest sale.

    A home with neither is `UNKNOWN`.
    """
    places = np.full(len(homes), UNKNOWN)
    if sales.position is not None and homes.position is not None:
        nearest = NeighbourIndex(to_cartesian(sales.position)).nearest(to_cartesian(homes.position), 1)
        places = np.where(np.isfinite(nearest.metres[:, 0]), districts.places[nearest.rows[:, 0]], UNKNOWN)
    name = district_column(sales)
    if name is None:
        return places
    known = {district: place for place, district in enumerate(districts.names)}
    named = np.array([known.get(district, UNKNOWN) for district in homes.columns[name].values], int)
    return np.where(named == UNKNOWN, places, named)
