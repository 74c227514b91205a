"""The fitted Gaussian process.

It has a set of weights for the sales without each fold, and last one for all the sales, which is numbered as if it
left out one more fold. Each set predicts twice: plainly, and with a Huber likelihood. Only the plain prediction can
leave out one property exactly.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.parallel import slices, thread_map
from hedona.learners.blend.gaussian_process.kernel import ROWS_IN_CACHE, Kernel, Points
from hedona.learners.blend.gaussian_process.tiling import Cuts
from hedona.preprocessing.design_matrix import Design

PLAIN, ROBUST = 0, 1
TILES_KEPT_READY = 64
HOMES_A_TASK = 2048


@dataclass(frozen=True)
class Tile:
    """Some sales, and for each fold their plain and robust weights. The linear terms are summed into slopes."""

    rows: Ints
    weights: Floats
    slopes: Floats
    block_slopes: list[Floats]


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
        self._cached_tile_points = lru_cache(TILES_KEPT_READY)(self._tile_points)

    def noise(self, design: Design, fold: int) -> Floats:
        """The variance of each home's price around its value, as a share of the variance of all prices."""
        return self._solutions[fold].kernel.noise(design)

    def predict(self, design: Design, fold: int) -> Floats:
        """Log prices from the sales outside `fold`, in two columns: `PLAIN` and `ROBUST`."""
        solution = self._solutions[fold]
        points = solution.kernel.points(design.dense, design.plane)
        tile_numbers = solution.cuts.tile_of(tiling_places(design, solution.leading))
        order = np.argsort(tile_numbers, kind="stable")
        rows_by_tile = np.split(order, np.flatnonzero(np.diff(tile_numbers[order])) + 1)
        predictions = np.empty((len(design), 2))

        def predict_some(rows: Ints) -> None:
            predictions[rows] = self._predict_in_tile(design, points, rows, fold, int(tile_numbers[rows[0]]))

        thread_map(predict_some, [rows[some] for rows in rows_by_tile for some in slices(len(rows), HOMES_A_TASK)])
        return self._state.mean + self._state.deviation * predictions

    def dissimilarity(self, design: Design, candidates: Ints) -> Floats:
        """The expected gap in log price between each home and each of its candidate sales."""
        kernel = self._state.solutions[-1].kernel
        homes = kernel.points(design.dense, design.plane)
        distinct, places = np.unique(candidates, return_inverse=True)
        sales = self._sale_points(kernel, distinct)
        covariances = np.empty(candidates.shape)
        for row, chosen in enumerate(places):
            covariances[row] = kernel.between(homes.take(slice(row, row + 1)), sales.take(chosen).opposite())[0]
        variances = kernel.variance(homes)[:, None] + kernel.variance(sales)[places]
        return np.asarray(self._state.deviation * np.sqrt(np.maximum(variances - 2 * covariances, 0)))

    def _predict_in_tile(self, design: Design, points: Points, rows: Ints, fold: int, tile_number: int) -> Floats:
        solution = self._solutions[fold]
        tile = solution.tiles[tile_number]
        place = solution.folds.index(fold)
        weights = tile.weights[place]
        total: Floats = solution.kernel.constant * weights.sum(axis=1, dtype=float) + np.vecdot(
            design.dense[rows, None], tile.slopes[place]
        )
        for block, slopes in zip(design.blocks.values(), tile.block_slopes, strict=True):
            # Picking rows of a sparse block is slow, and needless when they are all wanted.
            own_rows = block if len(rows) == len(design) else block[rows]
            total += own_rows @ slopes[place].T.astype(float)
        sales = self._cached_tile_points(solution.folds[0], tile_number)
        for few in slices(len(rows), ROWS_IN_CACHE):
            covariances = solution.kernel.between(points.take(rows[few]), sales)
            total[few] += np.vecdot(covariances[:, None], weights)
        return total

    def _sale_points(self, kernel: Kernel, rows: Ints) -> Points:
        return kernel.points(self._state.dense[rows], self._state.plane[rows])

    def _tile_points(self, fold: int, tile_number: int) -> Points:
        solution = self._solutions[fold]
        return self._sale_points(solution.kernel, solution.tiles[tile_number].rows).opposite()
