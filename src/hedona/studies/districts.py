"""Dividing a market by place, or by a column that the user names."""

import numpy as np

from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.studies.evaluation.segments import MAX_SEGMENTS, Segments, areas, by_column, labels_of

# With fewer sales than this on average, a district says little on its own.
MIN_SALES_A_DISTRICT = 30
# Whole numbers with no more values than this are codes, such as those of zones.
MAX_CODES = 50


def district_column(sales: Homes) -> str | None:
    """The finest column of places whose districts are large enough to study, if there is one."""
    most = min(MAX_SEGMENTS, len(sales) // MIN_SALES_A_DISTRICT)
    counts = {
        name: len(set(column.values[~column.missing]))
        for name, column in sales.districts.items()
        if column.tags.isdisjoint({Tag.STREET, Tag.BUILDING})
    }
    usable = {name: count for name, count in counts.items() if 2 <= count <= most}
    return max(usable, key=usable.__getitem__, default=None)


def districts_of(sales: Homes) -> Segments | None:
    """By `district_column`, or else by large cells of the map. None for sales without places."""
    name = district_column(sales)
    return areas(sales.without(sales.districts)) if name is None else by_column(sales.columns[name])


def groups_of(column: Column) -> Segments:
    """A group for each category or code, or fifths of a quantity."""
    segments = by_column(column)
    if column.kind is not Kind.NUMBER:
        return segments
    distinct = np.unique(column.values[~column.missing])
    are_codes = len(segments.names) <= len(distinct) <= MAX_CODES and np.array_equal(distinct, distinct.round())
    return Segments.named(labels_of(column)) if are_codes else segments
