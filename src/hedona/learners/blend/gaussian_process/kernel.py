"""The covariance of two homes' log prices.

It is a sum of terms, each a product of `factors` in the attributes and in the distance on the ground.
To these come a linear term in the attributes, one in each block, and a constant. A home without a position drops the
terms in the distance.

Attributes that must not lower a value have no weight in those factors (see `rising`). What floor area is worth still
differs by place and kind of home: the terms and the blocks of categories are multiplied by 1 + g a a', where a is the
area's score. A prediction is then linear in a, with a slope of its own that can be kept from turning negative.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse import issparse

from hedona.core.arrays import Floats
from hedona.core.parallel import slices
from hedona.learners.blend.gaussian_process.factors import (
    ExponentialFactors,
    Factors,
    KernelTerm,
    Points,
    RationalFactors,
)
from hedona.learners.blend.gaussian_process.rising import RisingColumn
from hedona.preprocessing.design_matrix import Design

ROWS_IN_CACHE = 112
# A column of a sparse block that more than one row in this many has is multiplied faster dense.
ROWS_A_COMMON_COLUMN = 25


@dataclass(frozen=True)
class AreaSlope:
    """The factor 1 + `variance` a a'. It multiplies the first `block_count` blocks too.

    The score a is held between the outer knots of the rising column, so that a wild area gets the common slope.
    """

    column: RisingColumn
    variance: float
    block_count: int

    def scores(self, dense: Floats) -> Floats:
        return dense[:, self.column.place].clip(self.column.knots[0], self.column.knots[-1])

    def products(self, dense: Floats) -> Floats:
        """The factor less 1, among one set of homes."""
        scores = self.scores(dense)
        return np.outer(scores * self.variance, scores)


@dataclass(frozen=True)
class Kernel:
    """A kernel for log prices that were scaled to unit variance.

    Attributes:
        terms: The non-linear terms.
        broad_weights: The broad factor's inverse length scale for each dense column.
        local_weights: The local factor's.
        scale_slopes: log s, as a linear function of the dense columns.
        linear_variances: The prior variance of each dense column's slope.
        block_variances: The same for the slopes of each block.
        constant: The prior variance of the mean.
        noise_level: The variance of a price around its home's value, above `noise_floor`, for an average home.
        noise_slopes: The log of that variance's multiple, as a linear function of the dense columns.
        noise_floor: The least noise.
        max_tilt: The bound on log s and on the log of the noise's multiple.
        grid: Scaled attributes are rounded to one over this. Every sum of products is then exact in float32, so
            a home's value cannot depend on its batch.
        max_exponent: Where the exponents of exponential factors stop. None if the factors are rational.
        rising: The dense columns that never lower a value.
        area_slope: How the slope of floor area varies, if it does.
    """

    terms: list[KernelTerm]
    broad_weights: Floats
    local_weights: Floats
    scale_slopes: Floats
    linear_variances: Floats
    block_variances: Floats
    constant: float
    noise_level: Floats
    noise_slopes: Floats
    noise_floor: float
    max_tilt: float
    grid: int
    max_exponent: float | None
    rising: list[RisingColumn] = field(default_factory=list)
    area_slope: AreaSlope | None = None

    def points(self, dense: Floats, plane: Floats) -> Points:
        return Points.at(
            broad=self._on_grid(dense, self.broad_weights),
            local=self._on_grid(dense, self.local_weights),
            plane=plane,
            log_scales=self._tilt(dense, self.scale_slopes).astype(np.float32),
        )

    def between(self, rows: Points, opposite: Points) -> Floats:
        """The sum of the non-linear terms between two sets of homes."""
        factors = self._factors(rows, opposite)
        total = factors.covariances(self.terms[0])
        for term in self.terms[1:]:
            total += factors.covariances(term)
        return total

    def variance(self, points: Points) -> Floats:
        """The non-linear terms between a placed home and itself."""
        plain = sum(term.amplitude for term in self.terms if not term.scaled)
        scaled = sum(term.amplitude for term in self.terms if term.scaled)
        return np.asarray(plain + np.float64(scaled) * np.exp(2 * points.log_scales))

    def noise(self, design: Design) -> Floats:
        """The variance of a price around its home's value, which may differ by kind of home."""
        return np.asarray(self.noise_floor + self.noise_level[0] * np.exp(self._tilt(design.dense, self.noise_slopes)))

    def covariance(self, design: Design) -> Floats:
        """The whole covariance matrix of one set of homes' prices."""
        points = self.points(design.dense, design.plane)
        opposite = points.opposite()
        non_linear = np.empty((len(design), len(design)), np.float32)
        for rows in slices(len(design), ROWS_IN_CACHE):
            non_linear[rows, : rows.stop] = self.between(points.take(rows), opposite.first(rows.stop))
            non_linear[: rows.start, rows] = non_linear[rows, : rows.start].T
        grams = [gram(block) for block in design.blocks.values()]
        return self.completed(self.with_sloped_blocks(non_linear, grams), design, grams)

    @property
    def sloped_block_count(self) -> int:
        return 0 if self.area_slope is None else self.area_slope.block_count

    def with_sloped_blocks(self, non_linear: Floats, grams: list[Floats]) -> Floats:
        """All that the factor of floor area multiplies. It is summed into `non_linear`."""
        for place in range(self.sloped_block_count):
            non_linear += grams[place] * float(self.block_variances[place])
        return non_linear

    def completed(self, sloped: Floats, design: Design, grams: list[Floats]) -> Floats:
        """The whole covariance, from the result of `with_sloped_blocks`."""
        bends = [column.ramps(design.dense) * column.bend_variance**0.5 for column in self.rising]
        linear = np.hstack([design.dense * np.sqrt(self.linear_variances), *bends], dtype=np.float32)
        covariance: Floats = linear @ linear.T.copy()
        covariance += self.constant
        covariance += sloped
        if self.area_slope is not None:
            covariance += sloped * self.area_slope.products(design.dense)
        for place in range(self.sloped_block_count, len(grams)):
            covariance += grams[place] * float(self.block_variances[place])
        # Where the place is unknown, its effect is as good as noise.
        place_variance = sum(term.amplitude for term in self.terms if term.length_m is not None)
        unplaced = np.isnan(design.plane[:, 0])
        covariance[np.diag_indices(len(design))] += self.noise(design) + unplaced * place_variance
        return covariance

    def _factors(self, rows: Points, opposite: Points) -> Factors:
        if self.max_exponent is None:
            return RationalFactors(rows, opposite)
        return ExponentialFactors(rows, opposite, self.max_exponent)

    def _on_grid(self, dense: Floats, weights: Floats) -> Floats:
        return np.rint(dense * (weights * self.grid).astype(np.float32)) / self.grid

    def _tilt(self, dense: Floats, slopes: Floats) -> Floats:
        return np.asarray(np.clip(np.vecdot(dense, slopes), -self.max_tilt, self.max_tilt))


def gram(block: Any) -> Floats:
    """The inner product of every pair of a block's rows."""
    if not issparse(block):
        return np.asarray(block @ block.T)
    is_common = np.bincount(block.indices, minlength=block.shape[1]) > block.shape[0] / ROWS_A_COMMON_COLUMN
    common = block[:, is_common].toarray()
    rare = block[:, ~is_common]
    return np.asarray((rare @ rare.T).toarray() + common @ common.T)
