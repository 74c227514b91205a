"""The sales nearest to a home, and averages over them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.parallel import core_count

# Fewer homes than this are searched faster than threads can start.
MIN_HOMES_FOR_THREADS = 2000


@dataclass(frozen=True)
class Nearest:
    """For each home, rows of the sales and distances to them, nearest first. No neighbour is an infinite distance."""

    rows: Ints
    metres: Floats

    def take(self, homes: Array | slice) -> "Nearest":
        return Nearest(self.rows[homes], self.metres[homes])

    def without(self, hidden: Bools) -> "Nearest":
        return Nearest(self.rows, np.where(hidden, np.float32(np.inf), self.metres))

    def distance_to(self, rank: int) -> Floats:
        """The distance to the `rank`-th nearest sale that is not hidden, or to the last if there are fewer."""
        within_rank = np.isfinite(self.metres) & (self._ranks <= rank)
        reach = np.where(within_rank, self.metres, -1).max(axis=1)
        return np.where(reach < 0, np.nan, reach)

    def averages(self, quantities: list[Floats], counts: list[int], softening_m: float) -> Floats:
        """Each quantity's mean over each count of nearest sales. NaN where there are none.

        A sale weighs one over the root of its distance plus `softening_m`, so that one next door does not take all.
        """
        closeness = 1 / np.sqrt(self.metres + np.float32(softening_m))
        gathered = [quantity.astype(np.float32, copy=False)[self.rows] for quantity in quantities]
        means = []
        for count in counts:
            weights = closeness * (self._ranks <= count)
            total = weights.sum(axis=1)
            total[total == 0] = np.nan
            means += [np.vecdot(weights, values) / total for values in gathered]
        return np.column_stack(means)

    @cached_property
    def _ranks(self) -> Ints:
        """Each sale's rank, from 1, among those that are not hidden."""
        return np.cumsum(np.isfinite(self.metres), axis=1, dtype=np.int8)


class NeighbourIndex:
    """Finds sales near points. A point with a NaN is no one's neighbour and has none."""

    def __init__(self, points: Floats) -> None:
        self._rows = np.flatnonzero(~np.isnan(points[:, 0])).astype(np.int32)
        self._tree = KDTree(points[self._rows], balanced_tree=False)

    def nearest(self, points: Floats, count: int) -> Nearest:
        rows = np.zeros((len(points), count), np.int32)
        metres = np.full((len(points), count), np.inf, np.float32)
        placed = np.flatnonzero(~np.isnan(points[:, 0]))
        found = min(count, len(self._rows))
        if found and len(placed):
            workers = core_count() if len(placed) > MIN_HOMES_FOR_THREADS else 1
            distances, places = self._tree.query(points[placed], found, workers=workers)
            rows[placed, :found] = self._rows[places].reshape(-1, found)
            metres[placed, :found] = distances.reshape(-1, found)
        return Nearest(rows, metres)
