"""Recognising a home among a model's sales."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from hedona.core.arrays import Array, Floats, Ints
from hedona.core.coordinates import to_cartesian
from hedona.core.homes import Homes, Kind
from hedona.core.properties import fingerprints
from hedona.core.properties.agreement import Agreement
from hedona.core.properties.fingerprints import NO_PRINT
from hedona.core.properties.grouping import MAX_ROWS_A_HOME

UNKNOWN = -1
# Enough look-alikes to find the sale of the home's own date among those of a large block.
MAX_LOOK_ALIKES = 32


class _Lookup:
    """Finds the last row that has a fingerprint."""

    def __init__(self, prints: Array) -> None:
        distinct, from_end, counts = np.unique(prints[::-1], return_index=True, return_counts=True)
        is_telling = (distinct != NO_PRINT) & (counts <= MAX_ROWS_A_HOME)
        self._prints = distinct[is_telling]
        self._rows = len(prints) - 1 - from_end[is_telling]

    def find(self, prints: Array) -> Ints:
        if not len(self._prints):
            return np.full(len(prints), UNKNOWN)
        places = np.minimum(np.searchsorted(self._prints, prints), len(self._prints) - 1)
        return np.where(self._prints[places] == prints, self._rows[places], UNKNOWN)


class SoldHomes:
    """Says, strictly, which of some sales is a sale of a given home. `properties` numbers the sales' homes."""

    def __init__(self, sales: Homes, properties: Ints, agreement: Agreement) -> None:
        self._sales = sales
        self._properties = properties
        self._agreement = agreement
        self._id_prints = fingerprints.of_ids(sales.property_ids, len(sales))
        self._by_id = _Lookup(self._id_prints)
        self._by_description = _Lookup(fingerprints.of_description(sales))

    def find(self, homes: Homes) -> Ints:
        """For each home, the row of one of its sales, or `UNKNOWN`."""
        id_prints = fingerprints.of_ids(homes.property_ids, len(homes))
        found = self._confirmed(homes, self._by_id.find(id_prints))
        if homes.of_kind(Kind.TEXT):
            by_description = self._confirmed(homes, self._by_description.find(fingerprints.of_description(homes)))
            found = np.where(found == UNKNOWN, by_description, found)
        if homes.position is None:
            return found
        # Different ids are different homes, however alike.
        has_id = id_prints != NO_PRINT
        is_open = (found == UNKNOWN) & ~np.isnan(homes.position[:, 0])
        if self._all_have_ids:
            is_open &= ~has_id
        if is_open.any():
            rows = np.flatnonzero(is_open)
            found[rows] = self._find_by_place(homes if is_open.all() else homes.take(rows), has_id[rows])
        return found

    @cached_property
    def _all_have_ids(self) -> bool:
        return bool((self._id_prints != NO_PRINT).all())

    def _confirmed(self, homes: Homes, sales: Ints) -> Ints:
        """Two files may each number their rows from 1, and a landlord may reuse a text."""
        rows = np.flatnonzero(sales != UNKNOWN)
        if len(rows):
            sales[rows[~self._agreement.holds(homes, rows, self._sales, sales[rows])]] = UNKNOWN
        return sales

    @cached_property
    def _placed(self) -> tuple[Ints, KDTree]:
        """The sales that have a position, and a tree of their `_points`."""
        assert self._sales.position is not None
        rows = np.flatnonzero(~np.isnan(self._sales.position[:, 0]))
        return rows, KDTree(_points(self._sales)[rows], balanced_tree=False)

    def _find_by_place(self, homes: Homes, has_id: Array) -> Ints:
        """A sale on the same pin with the same attributes, unless several homes fit and the date does not say which."""
        placed_sales, tree = self._placed
        found = np.full(len(homes), UNKNOWN)
        points = _points(homes)
        reach_m = self._agreement.same_pin_m
        rows = np.flatnonzero(np.isfinite(tree.query(points, distance_upper_bound=reach_m)[0]))
        if not len(rows):
            return found
        metres, places = tree.query(points[rows], MAX_LOOK_ALIKES, distance_upper_bound=reach_m)
        look_alikes = placed_sales[np.minimum(places, len(placed_sales) - 1)]
        fits = np.isfinite(metres) & ~(has_id[rows, None] & (self._id_prints[look_alikes] != NO_PRINT))
        if homes.days is not None and self._sales.days is not None:
            on_own_date = fits & (self._sales.days[look_alikes] == homes.days[rows, None])
            fits = np.where(on_own_date.any(axis=1, keepdims=True), on_own_date, fits)
        nearest = look_alikes[np.arange(len(rows)), fits.argmax(axis=1)]
        has_rival = (fits & (self._properties[look_alikes] != self._properties[nearest, None])).any(axis=1)
        found[rows] = np.where(fits.any(axis=1) & ~has_rival, nearest, UNKNOWN)
        return found


def _points(homes: Homes) -> Floats:
    """Positions in space, with a fourth axis on which homes with different attributes lie kilometres apart."""
    assert homes.position is not None
    attributes = (fingerprints.of_attributes(homes) >> np.uint64(24)).astype(float)
    return np.column_stack([to_cartesian(homes.position), 1000 * attributes])
