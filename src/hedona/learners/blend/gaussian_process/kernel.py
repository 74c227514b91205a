"""The covariance of two homes' log prices.

It is a sum of terms, each a product of some of these factors:

    Matérn(attributes)    order 3/2, with a broad length scale for each attribute
    Gauss(attributes)     with a local length scale for each attribute
    exp(-d / length)      where d is the distance on the ground
    s s'                  where s says how much the near surroundings matter to a kind of home

To these come a linear term in the attributes, one in each block, and a constant. A home without a position drops the
terms in d.

Attributes that must not lower a value have no weight in those factors (see `rising`). What floor area is worth still
differs by place and kind of home: the terms and the blocks of categories are multiplied by 1 + g a a', where a is the
area's score. A prediction is then linear in a, with a slope of its own that can be kept from turning negative.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse import issparse

from hedona.core.arrays import Array, Floats
from hedona.core.parallel import slices
from hedona.learners.blend.gaussian_process.rising import RisingColumn
from hedona.preprocessing.design_matrix import Design

# Further than any term in the distance reaches.
UNPLACED_M = 1e9
ROWS_IN_CACHE = 112
# A column of a sparse block that more than one row in this many has is multiplied faster dense.
ROWS_A_COMMON_COLUMN = 25


@dataclass(frozen=True)
class Points:
    """Homes as rows [x, |x|², 1], so that one product with `Points.opposite` gives squared distances."""

    broad: Floats
    local: Floats
    ground: Floats
    log_scales: Floats

    def take(self, rows: Array | slice) -> "Points":
        return Points(self.broad[rows], self.local[rows], self.ground[rows], self.log_scales[rows])

    def opposite(self) -> "Points":
        """The same homes as columns [-2x, 1, |x|²]."""
        return Points(_as_columns(self.broad), _as_columns(self.local), _as_columns(self.ground), self.log_scales)

    def first(self, count: int) -> "Points":
        """The first of some opposite points."""
        return Points(self.broad[:, :count], self.local[:, :count], self.ground[:, :count], self.log_scales[:count])


@dataclass(frozen=True)
class Pairs:
    """What the terms share for some pairs of homes. `one_plus_apart` is 1 + the broad distance in attributes."""

    matern: Floats
    one_plus_apart: Floats
    metres: Floats
    local_squares: Floats
    log_scales: Floats


@dataclass(frozen=True)
class KernelTerm:
    """One non-linear term: an amplitude times the factors that it has. Without `length_m` it ignores place."""

    name: str
    amplitude: float
    length_m: float | None = None
    matern: bool = False
    gaussian: bool = False
    scaled: bool = False

    def correlations(self, pairs: Pairs, max_exponent: float) -> Floats:
        """The term before its amplitude."""
        if self.length_m is None:
            return pairs.matern
        exponent = pairs.metres * (-1 / self.length_m)
        if self.gaussian:
            exponent -= pairs.local_squares
        if self.scaled:
            exponent += pairs.log_scales
        values: Floats = np.exp(exponent.clip(-max_exponent, max_exponent, out=exponent), out=exponent)
        if self.matern:
            values *= pairs.matern
        return values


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
        broad_weights: The Matérn factor's inverse length scale for each dense column.
        local_weights: The Gaussian factor's.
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
        max_exponent: Exponents stop here. Smaller results would become denormal, and slow every later product.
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
    max_exponent: float
    rising: list[RisingColumn] = field(default_factory=list)
    area_slope: AreaSlope | None = None

    def points(self, dense: Floats, plane: Floats) -> Points:
        ground = _lifted(np.nan_to_num(plane))
        ground[np.isnan(plane[:, 0]), -2] = UNPLACED_M**2
        return Points(
            broad=_lifted(self._on_grid(dense, self.broad_weights)),
            local=_lifted(self._on_grid(dense, self.local_weights)),
            ground=ground,
            log_scales=self._tilt(dense, self.scale_slopes).astype(np.float32),
        )

    def pairs(self, rows: Points, opposite: Points) -> Pairs:
        apart = np.sqrt(_squared_distances(rows.broad, opposite.broad))
        apart.clip(0, self.max_exponent, out=apart)
        decay = np.exp(-apart)
        apart += 1
        return Pairs(
            matern=np.multiply(apart, decay, out=decay),
            one_plus_apart=apart,
            metres=np.sqrt(_squared_distances(rows.ground, opposite.ground)),
            local_squares=_squared_distances(rows.local, opposite.local),
            log_scales=np.add.outer(rows.log_scales, opposite.log_scales),
        )

    def correlations(self, pairs: Pairs) -> list[Floats]:
        """Each term before its amplitude."""
        return [term.correlations(pairs, self.max_exponent) for term in self.terms]

    def total(self, correlations: list[Floats]) -> Floats:
        """The sum of the non-linear terms."""
        total = correlations[0] * self.terms[0].amplitude
        for term, values in zip(self.terms[1:], correlations[1:], strict=True):
            total += values * term.amplitude
        return total

    def between(self, rows: Points, opposite: Points) -> Floats:
        """The non-linear terms between two sets of homes."""
        return self.total(self.correlations(self.pairs(rows, opposite)))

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


def _lifted(coordinates: Floats) -> Floats:
    ones = np.ones(len(coordinates), coordinates.dtype)
    return np.column_stack([coordinates, np.vecdot(coordinates, coordinates), ones])


def _as_columns(lifted: Floats) -> Floats:
    return np.vstack([-2 * lifted[:, :-2].T, lifted[:, -1], lifted[:, -2]])


def _squared_distances(rows: Floats, opposite: Floats) -> Floats:
    squares = (rows @ opposite).astype(np.float32, copy=False)
    return np.abs(squares, out=squares)
