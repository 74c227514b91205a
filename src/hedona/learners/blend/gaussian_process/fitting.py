"""Fitting the Gaussian process: the kernel's settings, then each tile's weights without each fold."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.parallel import slices, thread_map
from hedona.core.progress import track
from hedona.learners.blend.gaussian_process.kernel import Kernel
from hedona.learners.blend.gaussian_process.marginal_likelihood import KernelForm, fit_kernel
from hedona.learners.blend.gaussian_process.model import (
    PLAIN,
    ROBUST,
    GaussianProcessState,
    Solution,
    Tile,
    tiling_places,
)
from hedona.learners.blend.gaussian_process.solving import Precision, invert, residuals_without_own, robust_weights
from hedona.learners.blend.gaussian_process.tiling import cut_into_tiles
from hedona.preprocessing.design_matrix import Design

# Beside `PLAIN` and `ROBUST`: the plain prediction of a sale from all the other properties, those of its fold too.
WITH_OWN_FOLD = 2

HUBER_DEVIATIONS = 1.0
LEADING_ATTRIBUTES = 4
TILES_A_ROUND = 32

SALES_A_TILE = 1000
# Margins are as wide as this many sales in all allow, within the bounds.
SALES_IN_ALL_MARGINS = 11_000
MIN_MARGIN_SALES = 600
MAX_MARGIN_SALES = 1400
# Words and embeddings mean the same everywhere and take many sales to learn, so their tiles see further.
MAX_NARROW_BLOCK = 300

# A kernel flatters the sales that it was fitted on, unless they far outnumber its settings.
SALES_TO_SHARE_KERNEL = 1000
SALES_TO_SHARE_KERNEL_A_COLUMN = 40
SALES_THAT_ALWAYS_SHARE_KERNEL = 5000
# Otherwise this many folds share a kernel that has seen none of them. It gets less effort than that of all the sales.
FOLDS_A_KERNEL = 2
SHARE_OF_STEPS_FOR_FOLDS = 0.65


@dataclass(frozen=True)
class Sales:
    """What the process is fitted on, with a row for each sale.

    `lots` are random numbers that stay with their sales, so that a few more sales barely change a sample.
    """

    design: Design
    targets: Floats
    folds: Ints
    properties: Ints
    lots: Array

    def take(self, rows: Ints) -> "Sales":
        return Sales(
            self.design.take(rows), self.targets[rows], self.folds[rows], self.properties[rows], self.lots[rows]
        )

    def sample(self, count: int, among: Bools | None = None) -> Ints:
        """The rows of at most `count` sales, in order."""
        rows = np.arange(len(self.lots)) if among is None else np.flatnonzero(among)
        return np.sort(rows[np.argsort(self.lots[rows], kind="stable")[:count]])


@dataclass(frozen=True)
class TileSizes:
    """How many sales a tile has of its own, in its margin and from elsewhere, and the most that stay one tile."""

    own: int
    margin: int
    far: int
    max_untiled: int

    @classmethod
    def suited_to(cls, design: Design, form: KernelForm) -> "TileSizes":
        margin = int(np.clip(SALES_IN_ALL_MARGINS * SALES_A_TILE / len(design), MIN_MARGIN_SALES, MAX_MARGIN_SALES))
        blocks = list(design.blocks.values())[form.category_blocks :]
        if any(block.shape[1] > MAX_NARROW_BLOCK for block in blocks):
            return cls(SALES_A_TILE, margin, far=1400, max_untiled=5500)
        return cls(SALES_A_TILE, margin, far=400, max_untiled=3000)


def fit_process(sales: Sales, form: KernelForm, steps: int) -> tuple[GaussianProcessState, Floats]:
    """The process, and each sale's predictions from the other properties, with the shape (folds + 1, sales, 3).

    Those are `PLAIN` and `ROBUST` without the fold, and `WITH_OWN_FOLD`.
    """
    design = sales.design
    mean = float(sales.targets.mean())
    deviation = max(float(sales.targets.std()), 1e-3)
    scaled = replace(sales, targets=(sales.targets - mean) / deviation)
    no_fold = int(sales.folds.max()) + 1
    folds = list(range(no_fold + 1))

    def fit(served: list[int]) -> tuple[Solution, Floats]:
        """One kernel for some folds. Unless it serves all the sales too, it is fitted without those folds."""
        if no_fold in served:
            kernel = fit_kernel(design, scaled.targets, scaled.lots, form, steps, samples_a_step=2)
        else:
            seen = scaled.take(np.flatnonzero(~np.isin(sales.folds, served)))
            fewer_steps = ceil(steps * SHARE_OF_STEPS_FOR_FOLDS)
            kernel = fit_kernel(seen.design, seen.targets, seen.lots, form, fewer_steps, samples_a_step=1)
        return solve(kernel, scaled, served, TileSizes.suited_to(design, form))

    groups = [folds]
    if not _can_share_kernel(design):
        groups = [*(folds[some] for some in slices(no_fold, FOLDS_A_KERNEL)), [no_fold]]
    # The last group takes longest, so it starts first.
    results = thread_map(fit, reversed(groups))
    results.reverse()
    solutions = [solution for solution, _ in results]
    fitted = np.concatenate([predictions for _, predictions in results]).transpose(0, 2, 1)
    return GaussianProcessState(mean, deviation, design.dense, design.plane, solutions), mean + deviation * fitted


def solve(kernel: Kernel, sales: Sales, folds: list[int], sizes: TileSizes) -> tuple[Solution, Floats]:
    """Every tile's weights, and each sale's predictions from the other properties, with the shape (folds, 3, sales)."""
    design = sales.design
    importance = kernel.broad_weights * design.dense.std(axis=0)
    by_importance = np.argsort(-importance, kind="stable")
    leading = by_importance[~np.isin(by_importance, [column.place for column in kernel.rising])][:LEADING_ATTRIBUTES]
    max_own = sizes.own if len(design) > sizes.max_untiled else sizes.max_untiled
    cuts, parts = cut_into_tiles(tiling_places(design, leading), max_own, sizes.margin)
    # Every tile gets the same far sales, which keeps neighbouring tiles in step.
    far = sales.sample(sizes.far)
    fitted = np.empty((len(folds), 3, len(design)), np.float32)

    def solve_part(part: tuple[Ints, Ints]) -> Tile:
        all_own, margin = part
        # Sales that no cut can part are alike in all that matters, so any share of them stands for the rest.
        for own in np.array_split(all_own, ceil(len(all_own) / sizes.max_untiled)):
            others = np.setdiff1d(np.concatenate([margin, far]), own)
            tile, tile_fitted = _solve_tile(kernel, np.concatenate([own, others]), sales, folds)
            fitted[..., own] = tile_fitted[..., : len(own)]
        return tile

    tiles = []
    rounds = slices(len(parts), TILES_A_ROUND)
    for some in track(rounds, "Solving tiles") if len(rounds) > 1 else rounds:
        tiles += thread_map(solve_part, parts[some])
    return Solution(kernel, folds, leading, cuts, tiles), fitted


def _solve_tile(kernel: Kernel, rows: Ints, sales: Sales, folds: list[int]) -> tuple[Tile, Floats]:
    """The tile, and without each fold the predictions of each of its sales from the other properties."""
    sales = sales.take(rows)
    covariance = kernel.covariance(sales.design)
    inverse = invert(covariance)
    weights = np.empty((len(folds), 2, len(rows)), np.float32)
    fitted = np.empty((len(folds), 3, len(rows)), np.float32)
    whole = Precision.leaving_out(inverse, np.zeros(len(rows), bool))
    fitted[:, WITH_OWN_FOLD] = sales.targets - residuals_without_own(
        whole, whole.times(sales.targets), sales.properties
    )
    for place, fold in enumerate(folds):
        left_out = sales.folds == fold
        precision = Precision.leaving_out(inverse, left_out)
        weights[place, PLAIN] = precision.times(sales.targets)
        weights[place, ROBUST] = robust_weights(precision, sales.targets, HUBER_DEVIATIONS)
        fitted[place, :2] = sales.targets - residuals_without_own(precision, weights[place, PLAIN], sales.properties)
        fitted[place][:2, left_out] = weights[place] @ covariance[left_out].T
    return _tile(kernel, rows, sales.design, weights), fitted


def _tile(kernel: Kernel, rows: Ints, design: Design, weights: Floats) -> Tile:
    """A tile with these weights, and the slopes that they give its linear terms."""

    def block_slopes(block_weights: Floats, count: int) -> list[Floats]:
        blocks = list(design.blocks.values())[:count]
        return [
            np.stack([fold_weights @ block for fold_weights in block_weights]) * float(variance)
            for block, variance in zip(blocks, kernel.block_variances, strict=False)
        ]

    slopes = weights @ design.dense * kernel.linear_variances
    rising_slopes: list[Floats] = []
    for column in kernel.rising:
        bends = weights @ column.ramps(design.dense) * column.bend_variance
        rising_slopes.append(column.sign * slopes[..., column.place, None] + bends)
        slopes[..., column.place] = 0
    area_block_slopes = []
    if kernel.area_slope is not None:
        area_weights = weights * kernel.area_slope.scores(design.dense) * kernel.area_slope.variance
        area_block_slopes = block_slopes(area_weights, kernel.area_slope.block_count)
    return Tile(rows, weights, slopes, block_slopes(weights, len(design.blocks)), rising_slopes, area_block_slopes)


def _can_share_kernel(design: Design) -> bool:
    enough = SALES_TO_SHARE_KERNEL + SALES_TO_SHARE_KERNEL_A_COLUMN * design.dense.shape[1]
    return len(design) > min(enough, SALES_THAT_ALWAYS_SHARE_KERNEL)
