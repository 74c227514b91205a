"""The factors that the kernel's terms are products of, for every pair of two sets of homes.

With r and q the distances in attributes under the broad and the local length scales, and d that on the ground:

    Factor    Rational              Exponential
    broad     1 / (1 + r² / 2)      (1 + r) exp(-r)
    local     1 / (1 + q²)          exp(-q²)
    place     1 / (1 + d / length)  exp(-d / length)

A rational factor is a mixture of exponential ones of every length scale. It predicts as well or better, and a division
takes a fifth of the time of an exponential. `fit` uses the rational ones, and a saved kernel says which it has.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from hedona.core.arrays import Array, Floats

# Further than any term in the distance reaches.
UNPLACED_M = 1e9


@dataclass(frozen=True)
class KernelTerm:
    """One non-linear term: an amplitude times the factors that it has. Without `length_m` it is the broad one alone.

    A term that is `scaled` is multiplied by s s', where s says how much the near surroundings matter to a home.
    """

    name: str
    amplitude: float
    length_m: float | None = None
    broad: bool = False
    local: bool = False
    scaled: bool = False


@dataclass(frozen=True)
class Points:
    """Homes as rows [x, |x|², 1], so that one product with `Points.opposite` gives squared distances."""

    broad: Floats
    local: Floats
    ground: Floats
    log_scales: Floats

    @classmethod
    def at(cls, broad: Floats, local: Floats, plane: Floats, log_scales: Floats) -> "Points":
        ground = _lifted(np.nan_to_num(plane))
        ground[np.isnan(plane[:, 0]), -2] = UNPLACED_M**2
        return cls(_lifted(broad), _lifted(local), ground, log_scales)

    def take(self, rows: Array | slice) -> "Points":
        return Points(self.broad[rows], self.local[rows], self.ground[rows], self.log_scales[rows])

    def opposite(self) -> "Points":
        """The same homes as columns [-2x, 1, |x|²]."""
        return Points(_as_columns(self.broad), _as_columns(self.local), _as_columns(self.ground), self.log_scales)

    def first(self, count: int) -> "Points":
        """The first of some opposite points."""
        return Points(self.broad[:, :count], self.local[:, :count], self.ground[:, :count], self.log_scales[:count])


class Factors(Protocol):
    """What the terms share for some pairs of homes."""

    def covariances(self, term: KernelTerm) -> Floats:
        """A new array of the term's values."""


class RationalFactors:
    """`broad` is that factor, `inverse_local` one over the local one, and `scales` the products s s'."""

    def __init__(self, rows: Points, opposite: Points) -> None:
        broad = rows.broad @ opposite.broad
        broad += 2
        self.broad: Floats = np.divide(2, broad, out=broad)
        self.inverse_local: Floats = rows.local @ opposite.local
        self.inverse_local += 1
        self.metres = _distances(rows.ground, opposite.ground)
        self.scales: Floats = np.multiply.outer(np.exp(rows.log_scales), np.exp(opposite.log_scales))

    def covariances(self, term: KernelTerm) -> Floats:
        if term.length_m is None:
            return self.broad * term.amplitude
        denominators = self.metres * (1 / (term.length_m * term.amplitude))
        denominators += 1 / term.amplitude
        if term.local:
            denominators *= self.inverse_local
        values: Floats = np.divide(self.scales if term.scaled else 1, denominators, out=denominators)
        if term.broad:
            values *= self.broad
        return values


class ExponentialFactors:
    """Exponents stop at `max_exponent`. Smaller results would become denormal, and slow every later product."""

    def __init__(self, rows: Points, opposite: Points, max_exponent: float) -> None:
        self._max_exponent = max_exponent
        apart = _distances(rows.broad, opposite.broad).clip(0, max_exponent)
        self._broad = (apart + 1) * np.exp(-apart)
        self._local_squares = np.abs(rows.local @ opposite.local)
        self._metres = _distances(rows.ground, opposite.ground)
        self._log_scales = np.add.outer(rows.log_scales, opposite.log_scales)

    def covariances(self, term: KernelTerm) -> Floats:
        if term.length_m is None:
            return np.asarray(self._broad * term.amplitude)
        exponent = self._metres * (-1 / term.length_m)
        if term.local:
            exponent -= self._local_squares
        if term.scaled:
            exponent += self._log_scales
        values: Floats = np.exp(exponent.clip(-self._max_exponent, self._max_exponent, out=exponent), out=exponent)
        if term.broad:
            values *= self._broad
        values *= term.amplitude
        return values


def _lifted(coordinates: Floats) -> Floats:
    ones = np.ones(len(coordinates), coordinates.dtype)
    return np.column_stack([coordinates, np.vecdot(coordinates, coordinates), ones])


def _as_columns(lifted: Floats) -> Floats:
    return np.vstack([-2 * lifted[:, :-2].T, lifted[:, -1], lifted[:, -2]])


def _distances(rows: Floats, opposite: Floats) -> Floats:
    squares = (rows @ opposite).astype(np.float32, copy=False)
    np.abs(squares, out=squares)
    return np.sqrt(squares, out=squares)
