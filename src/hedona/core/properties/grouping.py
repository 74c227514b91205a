"""Grouping the rows of one table by the home that they are about."""

from collections.abc import Iterable

import numpy as np

from hedona.core.arrays import Array, Bools, Ints
from hedona.core.homes import Homes
from hedona.core.properties import fingerprints
from hedona.core.properties.agreement import Agreement
from hedona.core.properties.fingerprints import NO_PRINT

# More rows than this with one fingerprint are a placeholder, a template or a block of like units, and not one home.
MAX_ROWS_A_HOME = 12
# One home does not sell twice, at different prices, within this time. Like flats in one block do.
MIN_DAYS_BETWEEN_SALES = 60
SAME_PRICE_LOG_GAP = 0.001


def property_keys(homes: Homes) -> Ints:
    """Generously, a number for each home: rows share one if they share an id, a place and attributes, or a text."""
    prints = [
        fingerprints.of_ids(homes.ids, len(homes)),
        fingerprints.of_ids(homes.property_ids, len(homes)),
        fingerprints.of_place_and_attributes(homes),
        fingerprints.of_description(homes),
    ]
    return connected(first_with_print(each, MAX_ROWS_A_HOME) for each in prints)


def strict_properties(sales: Homes) -> Ints:
    """Strictly, a number for each home.

    An id or a long description joins rows only if their lasting attributes agree. A position and attributes join only
    rows that have no id to tell them apart, and whose sales could be those of one home.
    """
    rows = np.arange(len(sales))
    agreement = Agreement.fit(sales)
    by_id = fingerprints.of_ids(sales.property_ids, len(sales))
    links = []
    for prints in (by_id, fingerprints.of_description(sales)):
        firsts = first_with_print(prints, MAX_ROWS_A_HOME)
        later = np.flatnonzero(firsts != rows)
        refuted = later[~agreement.holds(sales, later, sales, firsts[later])]
        firsts[refuted] = refuted
        links.append(firsts)
    if sales.position is not None:
        by_place = np.where(by_id == NO_PRINT, fingerprints.of_place_and_attributes(sales), NO_PRINT)
        firsts = first_with_print(by_place, MAX_ROWS_A_HOME)
        links.append(np.where(_are_twins(sales, firsts), rows, firsts))
    return connected(links)


def point_numbers(homes: Homes) -> Ints:
    """For each home, the first row on the same point. A home without a position is on a point of its own."""
    return first_with_print(fingerprints.of_position(homes), len(homes))


def first_with_print(prints: Array, max_rows: int) -> Ints:
    """For each row, the first with its fingerprint. It is the row itself without one, or if too many rows have it."""
    _, firsts, groups, counts = np.unique(prints, return_index=True, return_inverse=True, return_counts=True)
    is_telling = (prints != NO_PRINT) & (counts[groups] <= max_rows)
    return np.where(is_telling, firsts[groups], np.arange(len(prints)))


def connected(links: Iterable[Ints]) -> Ints:
    """A number for each set of rows that are joined. Each array of `links` joins every row to one other."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    targets = np.stack(list(links))
    size = targets.shape[1]
    sources = np.tile(np.arange(size), len(targets))
    graph = coo_array((np.ones(len(sources)), (sources, targets.ravel())), shape=(size, size))
    return np.asarray(connected_components(graph, directed=False)[1])


def _are_twins(sales: Homes, groups: Ints) -> Bools:
    """The rows of groups that hold two sales too close in time, and too far apart in price, to be of one home."""
    if sales.days is None or sales.prices is None:
        return np.zeros(len(sales), bool)
    order = np.lexsort((sales.days, groups))
    in_one_group = np.diff(groups[order]) == 0
    are_close = np.diff(sales.days[order]) < MIN_DAYS_BETWEEN_SALES
    prices_differ = np.abs(np.diff(sales.log_prices[order])) > SAME_PRICE_LOG_GAP
    return np.isin(groups, groups[order[1:]][in_one_group & are_close & prices_differ])
