"""The fitted Gaussian process.

It has a set of weights for the sales without each fold, and last one for all the sales, which is numbered as if it
left out one more fold. Each set predicts twice: plainly, and with a Huber likelihood. Only the plain prediction can
leave out one property exactly.
"""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.parallel import slices, thread_map
from hedona.learners.blend.gaussian_process.block_rows import BlockRows
from hedona.learners.blend.gaussian_process.factors import Points
from hedona.learners.blend.gaussian_process.kernel import ROWS_IN_CACHE, Kernel
from hedona.learners.blend.gaussian_process.tiling import Cuts
from hedona.preprocessing.design_matrix import Design

PLAIN, ROBUST = 0, 1
# Tiles are kept ready for prediction up to this many cells of their sales' dense columns, at about 10 bytes a cell.
MAX_CELLS_KEPT_READY = 50_000_000
MIN_COLUMNS_COUNTED = 10
HOMES_A_TASK = 2048
# So few homes are predicted before threads could start.
MAX_HOMES_UNTHREADED = 32


@dataclass(frozen=True)
class Tile:
    """Some sales, and for each fold their plain and robust weights. The linear terms are summed into slopes.

    `rising_slopes` has the slope in each stretch of each rising column, and `area_block_slopes` what each level of a
    large category adds to the slope of floor area.
    """

    rows: Ints
    weights: Floats
    slopes: Floats
    block_slopes: list[Floats]
    rising_slopes: list[Floats] = field(default_factory=list)
    area_block_slopes: list[Floats] = field(default_factory=list)


@dataclass(frozen=True)
class Solution:
    """One kernel, and the tiles of the folds that use it. `leading` are the dense columns that tiles may be cut on."""

    kernel: Kernel
    folds: list[int]
    leading: Ints
    cuts: Cuts
    tiles: list[Tile]


@dataclass(frozen=True)
class GaussianProcessState:
    """The mean and deviation that the log prices were scaled by, the sales' design, and the solved tiles."""

    mean: float
    deviation: float
    dense: Floats
    plane: Floats
    solutions: list[Solution]


def tiling_places(design: Design, leading: Ints) -> Floats:
    """Where tiles are cut: on the ground, then on the leading attributes where the ground cannot tell homes apart."""
    return np.hstack([np.nan_to_num(design.plane), design.dense[:, leading]], dtype=float)


class GaussianProcess:
    """Predicts from a `GaussianProcessState`."""

    def __init__(self, state: GaussianProcessState) -> None:
        self._state = state
        self._solutions = {fold: solution for solution in state.solutions for fold in solution.folds}
        cells_a_tile = len(state.solutions[-1].tiles[0].rows) * max(state.dense.shape[1], MIN_COLUMNS_COUNTED)
        self._ready_tiles = lru_cache(MAX_CELLS_KEPT_READY // cells_a_tile + 1)(self._prepare_tile)

    def noise(self, design: Design, fold: int) -> Floats:
        """The variance of each home's price around its value, as a share of the variance of all prices."""
        return self._solutions[fold].kernel.noise(design)

    def predict(self, design: Design, fold: int) -> Floats:
        """Log prices from the sales outside `fold`, in two columns: `PLAIN` and `ROBUST`."""
        solution = self._solutions[fold]
        points = solution.kernel.points(design.dense, design.plane)
        homes, tile_numbers, shares = solution.cuts.tiles_of(tiling_places(design, solution.leading))
        order = np.lexsort((homes, tile_numbers))
        by_tile = np.split(order, np.flatnonzero(np.diff(tile_numbers[order])) + 1)
        tasks = [pairs[some] for pairs in by_tile for some in slices(len(pairs), HOMES_A_TASK)]
        blocks = [BlockRows(block) for block in design.blocks.values()]

        def predict_some(pairs: Ints) -> Floats:
            return self._predict_in_tile(design, blocks, points, homes[pairs], fold, int(tile_numbers[pairs[0]]))

        predictions = np.zeros((len(design), 2))
        by_task = thread_map(predict_some, tasks) if len(design) > MAX_HOMES_UNTHREADED else map(predict_some, tasks)
        for pairs, in_tile in zip(tasks, by_task, strict=True):
            predictions[homes[pairs]] += shares[pairs, None] * in_tile
        return self._state.mean + self._state.deviation * predictions

    def _predict_in_tile(
        self, design: Design, blocks: list[BlockRows], points: Points, rows: Ints, fold: int, tile_number: int
    ) -> Floats:
        solution = self._solutions[fold]
        kernel = solution.kernel
        tile = solution.tiles[tile_number]
        place = solution.folds.index(fold)
        dense = design.dense[rows]

        weights = tile.weights[place]
        sales, area_factors = self._ready_tiles(solution.folds[0], tile_number)
        if area_factors is not None:
            weights = np.vstack([weights, weights * area_factors])
        sums = np.empty((len(rows), len(weights)))
        for few in slices(len(rows), ROWS_IN_CACHE):
            sums[few] = np.vecdot(kernel.between(points.take(rows[few]), sales)[:, None], weights)
        total = sums[:, :2]
        local_area_slopes = sums[:, 2:]

        total += kernel.constant * tile.weights[place].sum(axis=1, dtype=float)
        total += np.vecdot(dense[:, None], tile.slopes[place])
        for block, slopes in zip(blocks, tile.block_slopes, strict=True):
            total += block.times(rows, slopes[place])
        for block, slopes in zip(blocks, tile.area_block_slopes, strict=False):
            local_area_slopes += block.times(rows, slopes[place])
        for column, slopes in zip(kernel.rising, tile.rising_slopes, strict=True):
            stretch_slopes = slopes[place]
            if kernel.area_slope is not None and column.place == kernel.area_slope.column.place:
                is_inner = np.array([False, *[True] * (len(column.knots) - 1), False])
                stretch_slopes = stretch_slopes + local_area_slopes[:, :, None] * is_inner
            total += np.vecdot(np.maximum(stretch_slopes, 0), column.ramps(dense)[:, None])
        return total

    def _sale_points(self, kernel: Kernel, rows: Ints) -> Points:
        return kernel.points(self._state.dense[rows], self._state.plane[rows])

    def _prepare_tile(self, fold: int, tile_number: int) -> tuple[Points, Floats | None]:
        """A tile's sales as opposite points, and what each one's weight is multiplied by for the slope of area."""
        kernel = self._solutions[fold].kernel
        rows = self._solutions[fold].tiles[tile_number].rows
        points = self._sale_points(kernel, rows).opposite()
        if kernel.area_slope is None:
            return points, None
        return points, kernel.area_slope.scores(self._state.dense[rows]) * kernel.area_slope.variance
