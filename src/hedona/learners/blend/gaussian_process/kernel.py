"""How alike two homes' prices are expected to be.

k = a0 Matérn(attributes) + a1 exp(-d / l0)
    + s s' (a2 exp(-d / l1) Matérn(attributes) + a3 exp(-d / l2) Gauss(attributes))
    + linear terms in the attributes and in each block + a constant
where d is the distance on the ground, and s says how much the near surroundings matter to a kind of home.
A home without a position drops the terms in d.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse

from hedona.core.arrays import Array, Floats
from hedona.core.parallel import slices
from hedona.preprocessing.design_matrix import Design

CONSTANT = 0.3
NOISE_FLOOR = 2e-3
# On this grid every sum of products is exact in float32, so a home's value cannot depend on its batch.
GRID = 256
UNPLACED_M = 1e9
# Exponents stop here: smaller results would become denormal, and slow every product that follows.
FADED = 18
ROWS_IN_CACHE = 112


@dataclass(frozen=True)
class Points:
    """Homes as rows [x, |x|², 1], so that one product with `Points.opposite` gives squared distances."""

    broad: Floats
    local: Floats
    ground: Floats
    log_scales: Floats

    def take(self, rows: Array | slice) -> "Points":
        return Points(self.broad[rows], self.local[rows], self.ground[rows], self.log_scales[rows])

    def first(self, count: int) -> "Points":
        """Of opposite points, which are columns."""
        return Points(self.broad[:, :count], self.local[:, :count], self.ground[:, :count], self.log_scales[:count])

    def opposite(self) -> "Points":
        broad, local, ground = (
            np.vstack([-2 * side[:, :-2].T, side[:, -1], side[:, -2]]) for side in (self.broad, self.local, self.ground)
        )
        return Points(broad, local, ground, self.log_scales)


def _lifted(coordinates: Floats) -> Floats:
    ones = np.ones(len(coordinates), coordinates.dtype)
    return np.column_stack([coordinates, np.vecdot(coordinates, coordinates), ones])


def _squared_distances(rows: Floats, opposite: Floats) -> Floats:
    squares = (rows @ opposite).astype(np.float32, copy=False)
    return np.abs(squares, out=squares)


def _tilt(dense: Floats, slopes: Floats) -> Floats:
    return np.asarray(np.clip(np.vecdot(dense, slopes), -3, 3))


def gram(block: Any) -> Floats:
    """Every pair's inner product. Common terms of a sparse block are quicker dense."""
    if not issparse(block):
        return np.asarray(block @ block.T)
    common = np.bincount(block.indices, minlength=block.shape[1]) > block.shape[0] / 25
    dense, rare = block[:, common].toarray(), block[:, ~common]
    return np.asarray((rare @ rare.T).toarray() + dense @ dense.T)


@dataclass(frozen=True)
class Terms:
    """The non-linear terms for some pairs of homes, before their amplitudes."""

    matern: Floats
    one_plus_apart: Floats
    metres: Floats
    wide: Floats
    close: Floats
    mixed: Floats

    def total(self, amplitudes: Floats) -> Floats:
        total = self.matern * float(amplitudes[0])
        for term, amplitude in zip((self.wide, self.close, self.mixed), amplitudes[1:], strict=True):
            total += term * float(amplitude)
        return total


@dataclass(frozen=True)
class Kernel:
    """The kernel's settings, for prices scaled to unit variance. Weights are inverse length scales."""

    amplitudes: Floats
    lengths_m: Floats
    broad_weights: Floats
    local_weights: Floats
    linear_variances: Floats
    block_variances: Floats
    noise_level: Floats
    noise_slopes: Floats
    scale_slopes: Floats

    def points(self, dense: Floats, plane: Floats) -> Points:
        broad, local = (
            np.rint(dense * (weights * GRID).astype(np.float32)) / GRID
            for weights in (self.broad_weights, self.local_weights)
        )
        ground = _lifted(np.nan_to_num(plane))
        ground[np.isnan(plane[:, 0]), -2] = UNPLACED_M**2
        return Points(_lifted(broad), _lifted(local), ground, _tilt(dense, self.scale_slopes).astype(np.float32))

    def terms(self, rows: Points, opposite: Points) -> Terms:
        apart = np.sqrt(_squared_distances(rows.broad, opposite.broad))
        apart.clip(0, FADED, out=apart)
        decay = np.exp(-apart)
        apart += 1
        metres = np.sqrt(_squared_distances(rows.ground, opposite.ground))
        wide, close, mixed = (metres * float(-1 / length) for length in self.lengths_m)
        mixed -= _squared_distances(rows.local, opposite.local)
        scales = np.add.outer(rows.log_scales, opposite.log_scales)
        close += scales
        mixed += scales
        for exponent in (wide, close, mixed):
            np.exp(exponent.clip(-FADED, FADED, out=exponent), out=exponent)
        matern = np.multiply(apart, decay, out=decay)
        close *= matern
        return Terms(matern, apart, metres, wide, close, mixed)

    def between(self, rows: Points, opposite: Points) -> Floats:
        return self.terms(rows, opposite).total(self.amplitudes)

    def variance(self, points: Points) -> Floats:
        """The non-linear terms between a placed home and itself."""
        return np.asarray(self.amplitudes[:2].sum() + self.amplitudes[2:].sum() * np.exp(2 * points.log_scales))

    def noise(self, design: Design) -> Floats:
        """The variance of a price around its home's value, which may differ by kind of home."""
        return np.asarray(NOISE_FLOOR + self.noise_level[0] * np.exp(_tilt(design.dense, self.noise_slopes)))

    def own_variance(self, design: Design) -> Floats:
        """What is added on the diagonal: noise, and the effect of place where the place is unknown."""
        return np.asarray(self.noise(design) + np.isnan(design.plane[:, 0]) * self.amplitudes[1:].sum())

    def linear_covariance(self, design: Design, grams: list[Floats]) -> Floats:
        """The linear terms and the diagonal, among one set of homes."""
        scaled = design.dense * np.sqrt(self.linear_variances, dtype=np.float32)
        covariance: Floats = scaled @ scaled.T.copy()
        covariance += CONSTANT
        for products, variance in zip(grams, self.block_variances, strict=True):
            covariance += products * float(variance)
        covariance[np.diag_indices(len(design))] += self.own_variance(design)
        return covariance

    def covariance(self, design: Design) -> Floats:
        covariance = self.linear_covariance(design, [gram(block) for block in design.blocks.values()])
        points = self.points(design.dense, design.plane)
        opposite = points.opposite()
        for rows in slices(len(design), ROWS_IN_CACHE):
            covariance[rows, : rows.stop] += self.between(points.take(rows), opposite.first(rows.stop))
            covariance[: rows.start, rows] = covariance[rows, : rows.start].T
        return covariance
