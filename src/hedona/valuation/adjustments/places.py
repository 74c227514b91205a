"""The level of prices from place to place, smoothed so that near neighbours have nearly the same."""

from dataclasses import dataclass

import numpy as np

from hedona.core.arrays import Array, Floats
from hedona.core.coordinates import to_cartesian
from hedona.core.homes import Homes
from hedona.core.parallel import slices
from hedona.preprocessing.attributes import Levels, common_levels
from hedona.preprocessing.neighbours import NeighbourIndex
from hedona.tables.places.ladder import rungs

NEIGHBOURS = 20
# A named place's level is drawn towards that of the wider place around it, as if by this many sales.
PRIOR_SALES = 3
MIN_REACH_M = 1.0
ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class PlaceLevels:
    """Log levels for some homes: on the map, NaN without a position, and by the names of their places."""

    on_map: Floats
    by_name: Floats

    def take(self, rows: Array | slice) -> "PlaceLevels":
        return PlaceLevels(self.on_map[rows], self.by_name[rows])

    def above(self, sales: "PlaceLevels") -> Floats:
        """How far each home's level is above those in its row of `sales`: on the map, if both are on it."""
        on_map = self.on_map[:, None] - sales.on_map
        return np.nan_to_num(np.where(np.isnan(on_map), self.by_name[:, None] - sales.by_name, on_map))


class PriceSurface:
    """Averages what the sales' values have left once their dates and facts are allowed for."""

    def __init__(self, sales: Homes, residuals: Floats) -> None:
        self._residuals = residuals - residuals.mean()
        self._nearby = None if sales.position is None else NeighbourIndex(to_cartesian(sales.position))
        self._rungs: dict[str, tuple[Levels, Floats]] = {}
        left = self._residuals
        for name in reversed(rungs(sales)):
            levels = Levels(filter(None, common_levels(sales.columns[name].values)))
            # The last place stands for an unknown one, and adds nothing.
            codes = levels.codes(sales.columns[name].values) % (len(levels) + 1)
            counts = np.bincount(codes, minlength=len(levels) + 1)
            shifts = np.bincount(codes, left, len(levels) + 1) / (counts + PRIOR_SALES)
            shifts[-1] = 0
            self._rungs[name] = levels, shifts
            left = left - shifts[codes]

    def at(self, homes: Homes) -> PlaceLevels:
        by_name = np.zeros(len(homes))
        for name, (levels, shifts) in self._rungs.items():
            by_name += shifts[levels.codes(homes.columns[name].values)]
        by_name[homes.lacking(self._rungs)] = np.nan
        on_map = np.full(len(homes), np.nan)
        if homes.position is not None:
            for some in slices(len(homes), ROWS_AT_ONCE):
                on_map[some] = self._around(homes.position[some])
        return PlaceLevels(on_map, by_name)

    def _around(self, position: Floats) -> Floats:
        """A sale's weight falls to 0 at the furthest of the nearest, so the level never jumps as that one changes."""
        assert self._nearby is not None
        nearest = self._nearby.nearest(to_cartesian(position), NEIGHBOURS)
        reach = nearest.distance_to(NEIGHBOURS)[:, None] + MIN_REACH_M
        weights = np.square(1 - np.square(np.minimum(nearest.metres / reach, 1)))
        return np.asarray(np.vecdot(weights, self._residuals[nearest.rows]) / weights.sum(axis=1))
