"""The fitted process.

Its weights come in views: one without each fold, and last the one with all the sales. Each view predicts twice,
plainly and with a Huber likelihood. Only the plain prediction can leave out one property exactly.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.parallel import slices, thread_map
from hedona.learners.blend.gaussian_process.kernel import CONSTANT, ROWS_IN_CACHE, Kernel, Points
from hedona.learners.blend.gaussian_process.tiling import Cuts
from hedona.preprocessing.design_matrix import Design

TILES_KEPT_READY = 64
HOMES_A_TASK = 2048


@dataclass(frozen=True)
class Tile:
    """Sales, and for each view their plain and robust weights. The linear terms are summed into slopes."""

    rows: Ints
    weights: Floats
    slopes: Floats
    block_slopes: list[Floats]


@dataclass(frozen=True)
class Solution:
    """One kernel, and the tiles of the views that use it."""

    kernel: Kernel
    views: list[int]
    leading: Ints
    cuts: Cuts
    tiles: list[Tile]


@dataclass(frozen=True)
class GaussianProcessState:
    mean: float
    spread: float
    dense: Floats
    plane: Floats
    solutions: list[Solution]


def tiling_places(design: Design, leading: Ints) -> Floats:
    """Where tiles are cut: on the ground, then on the leading attributes where the ground cannot tell homes apart."""
    return np.hstack([np.nan_to_num(design.plane), design.dense[:, leading]], dtype=float)


class GaussianProcess:
    def __init__(self, state: GaussianProcessState) -> None:
        self._state = state
        self._solutions = {view: solution for solution in state.solutions for view in solution.views}
        self._opposite = lru_cache(TILES_KEPT_READY)(self._tile_points)

    def _sales(self, kernel: Kernel, rows: Ints) -> Points:
        return kernel.points(self._state.dense[rows], self._state.plane[rows])

    def _tile_points(self, view: int, number: int) -> Points:
        solution = self._solutions[view]
        return self._sales(solution.kernel, solution.tiles[number].rows).opposite()

    def noise(self, design: Design, view: int) -> Floats:
        return self._solutions[view].kernel.noise(design)

    def predict(self, design: Design, view: int) -> Floats:
        """Two columns: plain and robust."""
        solution = self._solutions[view]
        kernel, place = solution.kernel, solution.views.index(view)
        numbers = solution.cuts.tile_of(tiling_places(design, solution.leading))
        order = np.argsort(numbers, kind="stable")
        by_tile = np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)
        points, predictions = kernel.points(design.dense, design.plane), np.empty((len(design), 2))

        def predict_some(rows: Ints) -> None:
            number = int(numbers[rows[0]])
            tile, opposite = solution.tiles[number], self._opposite(solution.views[0], number)
            weights = tile.weights[place]
            total = CONSTANT * weights.sum(axis=1, dtype=float) + np.vecdot(
                design.dense[rows, None], tile.slopes[place]
            )
            for block, slopes in zip(design.blocks.values(), tile.block_slopes, strict=True):
                total += (block if len(rows) == len(design) else block[rows]) @ slopes[place].T.astype(float)
            for few in slices(len(rows), ROWS_IN_CACHE):
                total[few] += np.vecdot(kernel.between(points.take(rows[few]), opposite)[:, None], weights)
            predictions[rows] = total

        thread_map(predict_some, [rows[some] for rows in by_tile for some in slices(len(rows), HOMES_A_TASK)])
        return self._state.mean + self._state.spread * predictions

    def dissimilarity(self, design: Design, candidates: Ints) -> Floats:
        """The expected gap in log price between each home and each of its candidate sales."""
        kernel = self._state.solutions[-1].kernel
        homes, gaps = kernel.points(design.dense, design.plane), np.empty(candidates.shape)
        distinct, places = np.unique(candidates, return_inverse=True)
        sales = self._sales(kernel, distinct)
        for row, chosen in enumerate(places):
            gaps[row] = -kernel.between(homes.take(slice(row, row + 1)), sales.take(chosen).opposite())[0]
        gaps += (kernel.variance(homes)[:, None] + kernel.variance(sales)[places]) / 2
        return np.asarray(self._state.spread * np.sqrt(2 * np.maximum(gaps, 0)))
