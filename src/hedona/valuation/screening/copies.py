"""Sales that stand in a table more than once."""

import numpy as np

from hedona.core.arrays import Array, Bools
from hedona.core.homes import Homes, Kind
from hedona.records.grouping import first_alike
from hedona.valuation.screening.rough_prices import floor_areas

SAME_SALE_DAYS = 14  # a sale may be recorded once at the contract, and once at the deed
MIN_TELLING_FACTS = 8  # with fewer, and no place, date or text, different homes can have equal rows
# More equal rows than this are like units in one building. Only a pair is a copy where the date or position is unknown.
MAX_EQUAL_ROWS = 4


def repeated_ids(sales: Homes) -> Bools:
    """Later records with an earlier one's id, price and area, at about its date."""
    repeated = np.zeros(len(sales), bool)
    for ids in (sales.ids, sales.property_ids):
        if ids is not None:
            repeated |= _repeats_of(ids, sales)
    return repeated


def _repeats_of(ids: Array, sales: Homes) -> Bools:
    assert sales.prices is not None
    days = np.zeros(len(sales)) if sales.days is None else np.nan_to_num(sales.days)
    homes = first_alike(ids, sales.prices, floor_areas(sales), _property_ids(sales))
    order = np.lexsort((days, homes))
    repeated = np.zeros(len(sales), bool)
    repeated[order[1:]] = (np.diff(homes[order]) == 0) & (np.diff(days[order]) <= SAME_SALE_DAYS)
    return repeated & _is_known(ids)


def equal_rows(sales: Homes) -> Bools:
    """Later rows that equal an earlier one in price and in every fact, where no property id tells them apart."""
    assert sales.prices is not None
    facts = [c.values for c in sales.columns.values() if c.values.ndim == 1 and c.kind is not Kind.PICTURES]
    is_placed = sales.position is not None
    is_dated = sales.days is not None
    if not (is_placed or is_dated or len(facts) >= MIN_TELLING_FACTS or sales.of_kind(Kind.TEXT)):
        return np.zeros(len(sales), bool)

    keys = [sales.prices, _property_ids(sales), *facts]
    if sales.position is not None:
        keys += list(sales.position.T)
    # A deed or a listing can be filed again under a new number. Only a date and a position outweigh that number.
    if sales.ids is not None and not (is_placed and is_dated):
        keys.append(sales.ids)
    firsts = first_alike(*keys)
    most_equal = MAX_EQUAL_ROWS if is_placed and is_dated else 2
    is_copy: Bools = (firsts != np.arange(len(sales))) & (np.bincount(firsts)[firsts] <= most_equal)
    return is_copy


def _property_ids(sales: Homes) -> Array:
    return np.zeros(len(sales)) if sales.property_ids is None else sales.property_ids


def _is_known(ids: Array) -> Bools:
    known: Bools = np.not_equal(ids, np.array(None))
    return known
