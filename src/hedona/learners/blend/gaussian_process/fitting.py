"""Fitting the process: learning kernels, and solving each tile for each view."""

from dataclasses import dataclass

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.parallel import slices, thread_map
from hedona.core.progress import track
from hedona.learners.blend.gaussian_process.kernel import Kernel
from hedona.learners.blend.gaussian_process.marginal_likelihood import fit_kernel
from hedona.learners.blend.gaussian_process.model import GaussianProcessState, Solution, Tile, tiling_places
from hedona.learners.blend.gaussian_process.solving import Precision, invert, residuals_without_own, robust_weights
from hedona.learners.blend.gaussian_process.tiling import cut_into_tiles
from hedona.preprocessing.design_matrix import Design, DesignEncoder

HUBER_DEVIATIONS = 1.0
TILE_ROWS = 1000
# Margins are as wide as this many sales in all allow, within these bounds.
MARGIN_ROWS = (600, 1400)
MARGINS_IN_ALL = 11_000
# The sales from elsewhere in each tile, and the most sales that are solved as one tile. Words and embeddings
# mean the same everywhere and take many sales to learn, so their tiles see further.
PLAIN_REACH = (400, 3000)
WIDE_REACH = (1400, 5500)
WIDE_BLOCK = 300
LEADING_ATTRIBUTES = 4


@dataclass(frozen=True)
class Sales:
    design: Design
    targets: Floats
    folds: Ints
    properties: Ints

    def take(self, rows: Ints) -> "Sales":
        return Sales(self.design.take(rows), self.targets[rows], self.folds[rows], self.properties[rows])


def _solve_tile(kernel: Kernel, rows: Ints, sales: Sales, views: list[int]) -> tuple[Tile, Floats]:
    """The tile, and each view's two predictions of each of its sales from the other properties."""
    sales = sales.take(rows)
    covariance = kernel.covariance(sales.design)
    inverse = invert(covariance)
    weights, fitted = np.empty((2, len(views), 2, len(rows)), np.float32)
    for place, view in enumerate(views):
        left_out = sales.folds == view
        precision = Precision.leaving_out(inverse, left_out)
        weights[place] = precision.times(sales.targets), robust_weights(precision, sales.targets, HUBER_DEVIATIONS)
        fitted[place] = sales.targets - residuals_without_own(precision, weights[place, 0], sales.properties)
        fitted[place][:, left_out] = weights[place] @ covariance[left_out].T
    block_slopes = [
        np.stack([pair @ block for pair in weights]) * float(variance)
        for block, variance in zip(sales.design.blocks.values(), kernel.block_variances, strict=True)
    ]
    return Tile(rows, weights, weights @ sales.design.dense * kernel.linear_variances, block_slopes), fitted


def _solve(kernel: Kernel, sales: Sales, views: list[int], seed: int) -> tuple[Solution, Floats]:
    design = sales.design
    leading = np.argsort(-kernel.broad_weights * design.dense.std(axis=0), kind="stable")[:LEADING_ATTRIBUTES]
    is_wide = any(block.shape[1] > WIDE_BLOCK for block in design.blocks.values())
    far_rows, one_tile = WIDE_REACH if is_wide else PLAIN_REACH
    most = TILE_ROWS if len(design) > one_tile else one_tile
    margin = int(np.clip(MARGINS_IN_ALL * TILE_ROWS / len(design), *MARGIN_ROWS))
    cuts, parts = cut_into_tiles(tiling_places(design, leading), most, margin)
    # Every tile gets the same far sales, which keeps neighbouring tiles in step.
    far = np.random.default_rng(seed).choice(len(design), min(far_rows, len(design)), replace=False)
    fitted = np.empty((len(views), 2, len(design)), np.float32)

    def solve(part: tuple[Ints, Ints]) -> Tile:
        # Sales that no cut can part are alike in all that matters, so any share of them stands for the rest.
        for own in np.array_split(part[0], -(-len(part[0]) // one_tile)):
            rows = np.concatenate([own, np.setdiff1d(np.concatenate([part[1], far]), own)])
            tile, tile_fitted = _solve_tile(kernel, rows, sales, views)
            fitted[..., own] = tile_fitted[..., : len(own)]
        return tile

    rounds = slices(len(parts), 32)
    shown = track(rounds, "Solving tiles") if len(rounds) > 1 else rounds
    return Solution(kernel, views, leading, cuts, [t for some in shown for t in thread_map(solve, parts[some])]), fitted


def _can_share_kernel(design: Design) -> bool:
    """A kernel flatters the sales that it was learned from, unless they far outnumber its settings."""
    return len(design) > min(1000 + 40 * design.dense.shape[1], 5000)


def fit_process(
    sales: Sales, design_encoder: DesignEncoder, steps: int, seed: int
) -> tuple[GaussianProcessState, Floats]:
    """The process, and each view's two predictions of every sale: the shape is (views, sales, 2)."""
    design, mean, spread = sales.design, float(sales.targets.mean()), max(float(sales.targets.std()), 1e-3)
    sales = Sales(design, (sales.targets - mean) / spread, sales.folds, sales.properties)
    views = list(range(int(sales.folds.max()) + 2))

    def fit(served: list[int]) -> tuple[Solution, Floats]:
        seen = sales.take(np.flatnonzero(sales.folds != served[-1]))
        kernel = fit_kernel(seen.design, seen.targets, design_encoder, steps, 1 + (served[-1] == views[-1]), seed)
        return _solve(kernel, sales, served, seed)

    solutions, fitted = zip(
        *thread_map(fit, [views] if _can_share_kernel(design) else [[view] for view in views[::-1]])[::-1], strict=True
    )
    by_view = mean + spread * np.concatenate(fitted).transpose(0, 2, 1)
    return GaussianProcessState(mean, spread, design.dense, design.plane, list(solutions)), by_view
