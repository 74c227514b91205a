"""The fitted process.

Its weights come in views: one without each fold, and last the one with all the sales. Each view predicts twice,
plainly and with a Huber likelihood. Only the plain prediction can leave out one property exactly.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.parallel import slices, thread_map
from hedona.core.progress import track
from hedona.features.design import Design, Designer
from hedona.learners.process.kernel import CONSTANT, ROWS_IN_CACHE, Kernel
from hedona.learners.process.solving import Precision, invert, residuals_without_own, robust_weights
from hedona.learners.process.tiling import Cuts, cut_into_tiles
from hedona.learners.process.tuning import learn_kernel

HUBER_DEVIATIONS = 1.0
TILE_ROWS = 1000
MARGIN_ROWS = 600
FAR_ROWS = 400
ONE_TILE_UP_TO = 3000
LEADING_ATTRIBUTES = 4
TILES_KEPT_READY = 64
HOMES_A_TASK = 2048


@dataclass(frozen=True)
class Tile:
    """Sales and their weights: two rows a view, plain then robust. The linear terms are summed into slopes."""

    rows: Ints
    weights: Floats
    slopes: Floats
    block_slopes: list[Floats]


@dataclass(frozen=True)
class ProcessState:
    kernel: Kernel
    mean: float
    spread: float
    leading: Ints
    cuts: Cuts
    tiles: list[Tile]
    dense: Floats
    plane: Floats


def _places(design: Design, leading: Ints) -> Floats:
    """Where tiles are cut: on the ground, then on the leading attributes where the ground cannot tell homes apart."""
    return np.hstack([np.nan_to_num(design.plane), design.dense[:, leading]], dtype=float)


def _solve_tile(
    kernel: Kernel, rows: Ints, design: Design, targets: Floats, folds: Ints, properties: Ints, views: int
) -> tuple[Tile, Floats]:
    """The tile, and each view's prediction of each of its sales from the other properties."""
    design, targets, folds, properties = design.take(rows), targets[rows], folds[rows], properties[rows]
    covariance = kernel.covariance(design)
    inverse = invert(covariance)
    weights, fitted = np.empty((2, 2 * views, len(rows)), np.float32)
    for view in range(views):
        left_out = folds == view
        precision = Precision.leaving_out(inverse, left_out)
        both = slice(2 * view, 2 * view + 2)
        weights[both] = precision.times(targets), robust_weights(precision, targets, HUBER_DEVIATIONS)
        fitted[both] = targets - residuals_without_own(precision, weights[2 * view], properties)
        fitted[both, left_out] = weights[both] @ covariance[left_out].T
    blocks = zip(design.blocks.values(), kernel.block_variances, strict=True)
    block_slopes = [np.ascontiguousarray(weights @ block) * float(variance) for block, variance in blocks]
    return Tile(rows, weights, weights @ design.dense * kernel.linear_variances, block_slopes), fitted


def fit_process(
    designer: Designer, design: Design, log_prices: Floats, folds: Ints, properties: Ints, steps: int, seed: int
) -> tuple[ProcessState, Floats]:
    """The process, and each view's two predictions of every sale without that sale's property."""
    rng = np.random.default_rng(seed)
    mean, spread = float(log_prices.mean()), max(float(log_prices.std()), 1e-3)
    targets, views = (log_prices - mean) / spread, int(folds.max()) + 2
    kernel = learn_kernel(design, targets, np.nan_to_num(design.plane), designer.dense_groups, steps, seed)
    leading = np.argsort(-kernel.broad_weights * design.dense.std(axis=0), kind="stable")[:LEADING_ATTRIBUTES]
    most = TILE_ROWS if len(design) > ONE_TILE_UP_TO else ONE_TILE_UP_TO
    cuts, parts = cut_into_tiles(_places(design, leading), most, MARGIN_ROWS)
    # Every tile gets the same far sales, which keeps neighbouring tiles in step.
    far = rng.choice(len(design), min(FAR_ROWS, len(design)), replace=False)
    fitted = np.empty((2 * views, len(design)), np.float32)

    def solve(part: tuple[Ints, Ints]) -> Tile:
        # Sales that no cut can part are alike in all that matters, so any share of them stands for the rest.
        for own in np.array_split(part[0], -(-len(part[0]) // ONE_TILE_UP_TO)):
            rows = np.concatenate([own, np.setdiff1d(np.concatenate([part[1], far]), own)])
            tile, tile_fitted = _solve_tile(kernel, rows, design, targets, folds, properties, views)
            fitted[:, own] = tile_fitted[:, : len(own)]
        return tile

    tiles = [tile for some in track(slices(len(parts), 32), "Solving tiles") for tile in thread_map(solve, parts[some])]
    by_view = (mean + spread * fitted).reshape(views, 2, -1).transpose(0, 2, 1)
    return ProcessState(kernel, mean, spread, leading, cuts, tiles, design.dense, design.plane), by_view


class Process:
    """Predicts from a fitted state."""

    def __init__(self, state: ProcessState) -> None:
        self.state = state
        self._points = state.kernel.points(state.dense, state.plane)
        self._opposite = lru_cache(TILES_KEPT_READY)(lambda tile: self._points.take(state.tiles[tile].rows).opposite())

    def predict(self, design: Design, views: Ints) -> Floats:
        """Two columns: plain and robust."""
        state = self.state
        view_count = len(state.tiles[0].weights) // 2
        tasks = state.cuts.tile_of(_places(design, state.leading)) * view_count + views
        order = np.argsort(tasks, kind="stable")
        alike = np.split(order, np.flatnonzero(np.diff(tasks[order])) + 1)
        points, predictions = state.kernel.points(design.dense, design.plane), np.empty((len(design), 2))

        def predict_some(rows: Ints) -> None:
            number, view = divmod(int(tasks[rows[0]]), view_count)
            tile, opposite = state.tiles[number], self._opposite(number)
            both = slice(2 * view, 2 * view + 2)
            weights = tile.weights[both]
            total = CONSTANT * weights.sum(axis=1, dtype=float) + np.vecdot(design.dense[rows, None], tile.slopes[both])
            for block, slopes in zip(design.blocks.values(), tile.block_slopes, strict=True):
                total += (block if len(rows) == len(design) else block[rows]) @ slopes[both].T.astype(float)
            for few in slices(len(rows), ROWS_IN_CACHE):
                total[few] += np.vecdot(state.kernel.between(points.take(rows[few]), opposite)[:, None], weights)
            predictions[rows] = total

        thread_map(predict_some, [rows[some] for rows in alike for some in slices(len(rows), HOMES_A_TASK)])
        return state.mean + state.spread * predictions

    def unlikeness(self, design: Design, candidates: Ints) -> Floats:
        """The expected gap in log price between each home and each of its candidate sales."""
        kernel, homes = self.state.kernel, self.state.kernel.points(design.dense, design.plane)
        gaps = np.empty(candidates.shape)
        for row, chosen in enumerate(candidates):
            sales = self._points.take(chosen).opposite()
            gaps[row] = -kernel.between(homes.take(slice(row, row + 1)), sales)[0]
        gaps += (kernel.variance(homes)[:, None] + kernel.variance(self._points.take(candidates))) / 2
        return np.asarray(self.state.spread * np.sqrt(2 * np.maximum(gaps, 0)))
