"""Exact solves on one block of sales: robust to wild prices, and leaving out a fold or a property at little cost."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from hedona.core.arrays import Bools, Floats, Ints

HUBER_ROUNDS = 4
# Each round moves this share of the way, since neighbours that all move in full would overshoot.
HUBER_DAMPING = 0.7
# A smaller matrix is quicker to factor directly than by halves.
DIRECT_BELOW = 96
FIRST_JITTER = 1e-5
MIN_PRECISION = 1e-6


def _inverse_factor(matrix: Floats) -> Floats:
    """The inverse of the Cholesky factor, by halves: NumPy's products run in threads, and SciPy's LAPACK does not."""
    size = len(matrix)
    if size < DIRECT_BELOW:
        return np.asarray(lapack.strtri(np.linalg.cholesky(matrix), lower=True)[0])
    half = size // 2
    factor = np.zeros_like(matrix)
    top = _inverse_factor(matrix[:half, :half])
    coupling = matrix[half:, :half] @ top.T
    bottom = _inverse_factor(matrix[half:, half:] - coupling @ coupling.T)
    factor[:half, :half] = top
    factor[half:, half:] = bottom
    factor[half:, :half] = -bottom @ (coupling @ top)
    return factor


def _gram_of_lower(factor: Floats) -> Floats:
    """LᵀL for a lower triangular L, by halves, which skips most of the products with its zeros."""
    size = len(factor)
    if size < 4 * DIRECT_BELOW:
        return np.asarray(factor.T @ factor)
    half = size // 2
    corner = factor[half:, :half]
    bottom = factor[half:, half:]
    product = np.empty_like(factor)
    np.add(_gram_of_lower(factor[:half, :half]), corner.T @ corner, out=product[:half, :half])
    product[half:, :half] = bottom.T @ corner
    product[:half, half:] = product[half:, :half].T
    product[half:, half:] = _gram_of_lower(bottom)
    return product


def invert(covariance: Floats) -> Floats:
    """Invert in float32, adding to the diagonal if rounding has made the matrix indefinite."""
    jitter = FIRST_JITTER * covariance.diagonal().mean()
    while np.isfinite(jitter):
        try:
            factor = _inverse_factor(covariance)
        except np.linalg.LinAlgError:
            covariance[np.diag_indices(len(covariance))] += jitter
            jitter *= 10
        else:
            return _gram_of_lower(factor)
    raise FloatingPointError("the covariance is not finite")


@dataclass(frozen=True)
class Precision:
    """The inverse covariance of a block's sales once some are left out: `whole` - `removed`ᵀ `removed`."""

    whole: Floats
    removed: Floats
    kept: Bools

    @classmethod
    def leaving_out(cls, whole: Floats, left_out: Bools) -> "Precision":
        rows = whole[left_out]
        removed = _inverse_factor(rows[:, left_out]) @ rows if len(rows) else rows
        return cls(whole, removed, ~left_out)

    def times(self, vector: Floats) -> Floats:
        vector = (vector * self.kept).astype(np.float32)
        return np.asarray((self.whole @ vector - (self.removed @ vector) @ self.removed) * self.kept)

    def diagonal(self) -> Floats:
        return np.where(self.kept, self.whole.diagonal() - np.einsum("ij,ij->j", self.removed, self.removed), 1)

    def among(self, groups: Ints) -> Floats:
        """The small matrix within each row of `groups`."""
        removed = self.removed.T[groups]
        return np.asarray(self.whole[groups[:, :, None], groups[:, None, :]] - removed @ removed.transpose(0, 2, 1))


def robust_weights(precision: Precision, targets: Floats, deviations: float) -> Floats:
    """Weights under a Huber likelihood: a price counts as at most this many deviations from its prediction."""
    diagonal = np.maximum(precision.diagonal(), MIN_PRECISION)
    limit = deviations / np.sqrt(diagonal)
    excess = np.zeros_like(targets)
    for _ in range(HUBER_ROUNDS):
        leave_one_out_residuals = precision.times(targets - excess) / diagonal + excess
        beyond_limit = leave_one_out_residuals - np.clip(leave_one_out_residuals, -limit, limit)
        excess += HUBER_DAMPING * (beyond_limit - excess)
    return precision.times(targets - excess)


def residuals_without_own(precision: Precision, weights: Floats, properties: Ints) -> Floats:
    """Each target minus its prediction from the other properties."""
    residuals = weights / np.maximum(precision.diagonal(), MIN_PRECISION)
    kept = np.flatnonzero(precision.kept)
    by_property = kept[np.argsort(properties[kept], kind="stable")]
    _, starts, sizes = np.unique(properties[by_property], return_index=True, return_counts=True)
    for size in np.unique(sizes[sizes > 1]):
        groups = by_property[starts[sizes == size, None] + np.arange(size)]
        residuals[groups] = np.linalg.solve(precision.among(groups), weights[groups][..., None])[..., 0]
    return residuals
