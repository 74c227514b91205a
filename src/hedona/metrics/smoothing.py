"""Smoothing noisy monthly levels with a Gaussian process, both with hindsight and with a fixed lag.

With hindsight every month rests on all the sales, and so is revised for ever. A published index should stay put, so a
month's settled level rests only on the sales up to `SETTLING_MONTHS` after it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import solve_triangular

from hedona.core.arrays import Floats, Ints

DAYS_PER_YEAR = 365.25
SETTLING_MONTHS = 4
# The first months settle together, since it takes two years to tell seasons from a trend.
OPENING_MONTHS = 24
# A series' own level is all but free.
LEVEL_VARIANCE = 1.0
MIN_NOISE_VARIANCE = 1e-6
# A residual counts for at most this many median sizes, which is two standard deviations of normal noise.
MAX_RESIDUAL_MEDIANS = 3.0


def huber_residuals(residuals: Floats) -> Floats:
    """Residuals with the large ones pulled in, and then scaled up so that a shift in them all shows in full."""
    sizes = np.abs(residuals)
    limit = MAX_RESIDUAL_MEDIANS * np.median(sizes)
    if limit == 0:
        return residuals
    return np.asarray(np.clip(residuals, -limit, limit) / np.mean(sizes <= limit))


def trend_covariance(first: Floats, second: Floats, walk: float, growth: float, memory: float) -> Floats:
    """A random walk, plus the integral of an Ornstein-Uhlenbeck rate of growth, between two lists of years from 0.

    `walk` is the standard deviation after a year, `growth` that of the yearly rate, and `memory` the years that a rate
    takes to fade.
    """
    earlier = np.minimum.outer(first, second)
    gap = np.abs(np.subtract.outer(first, second))
    fading = np.add.outer(np.exp(-first / memory), np.exp(-second / memory)) - np.exp(-gap / memory) - 1
    return np.asarray(walk**2 * earlier + (growth * memory) ** 2 * (2 * earlier / memory + fading))


def season_covariance(first: Floats, second: Floats, season: float) -> Floats:
    """A pattern that repeats every year, with this standard deviation."""
    return np.asarray(season**2 * np.exp(-2 * np.sin(np.pi * np.subtract.outer(first, second)) ** 2))


@dataclass(frozen=True)
class Months:
    """The calendar months from the first sale's to the last's. `days` are their middles, within the sales' dates."""

    months: np.typing.NDArray[np.datetime64]
    days: Floats

    @classmethod
    def spanning(cls, sale_days: Floats) -> Self:
        first, last = _months_of(np.array([sale_days.min(), sale_days.max()]))
        edges = np.arange(first, last + 2)
        edge_days = np.clip(edges.astype("datetime64[D]").astype(float), sale_days.min(), sale_days.max())
        return cls(edges[:-1], (edge_days[:-1] + edge_days[1:]) / 2)

    def __len__(self) -> int:
        return len(self.months)

    @property
    def years(self) -> Floats:
        return np.asarray((self.days - self.days[0]) / DAYS_PER_YEAR)

    def numbers(self, sale_days: Floats) -> Ints:
        """Each day's month, from 0."""
        return np.asarray(_months_of(sale_days) - self.months[0]).astype(int)

    def contrast(self, day: float, since: Floats) -> Floats:
        """The weight of each month's level in the mean change from some of the sales' days to one day."""
        position = np.interp(day, self.days, np.arange(len(self)))
        of_day = np.maximum(1 - np.abs(np.arange(len(self)) - position), 0)
        return np.asarray(of_day - np.bincount(self.numbers(since), minlength=len(self)) / len(since))


def _months_of(days: Floats) -> np.typing.NDArray[np.datetime64]:
    return np.floor(days).astype(int).astype("datetime64[D]").astype("datetime64[M]")


@dataclass(frozen=True)
class Series:
    """The numbers of the months that have sales, the mean level in each, and the variance of that mean."""

    months: Ints
    levels: Floats
    variances: Floats

    @classmethod
    def of(cls, months: Ints, levels: Floats, precisions: Floats) -> Self:
        """From single sales, each weighted by its precision."""
        totals = np.bincount(months, precisions)
        sold = np.flatnonzero(totals)
        return cls(sold, np.bincount(months, precisions * levels)[sold] / totals[sold], 1 / totals[sold])

    def whitened(self, covariance: Floats, level_variance: float = LEVEL_VARIANCE) -> tuple[Floats, Floats]:
        """The Cholesky factor of the levels' covariance, and the standardised surprise that each month brought."""
        of_levels = level_variance + covariance[np.ix_(self.months, self.months)] + np.diag(self.variances)
        factor = np.linalg.cholesky(of_levels)
        return factor, solve_triangular(factor, self.levels, lower=True, check_finite=False)


def posterior_weights(all_series: Sequence[Series], covariances: Iterable[Floats], priors: Floats) -> Floats:
    """How probable each covariance is, given that all the series follow the same one."""
    log_weights = np.log(priors)
    for choice, covariance in enumerate(covariances):
        for series in all_series:
            factor, surprises = series.whitened(covariance)
            log_weights[choice] -= surprises @ surprises / 2 + np.log(factor.diagonal()).sum()
    weights = np.exp(log_weights - log_weights.max())
    return np.asarray(weights / weights.sum())


def mean_covariance(covariances: Iterable[Floats], weights: Floats) -> Floats:
    return np.asarray(sum(weight * covariance for weight, covariance in zip(weights, covariances, strict=True)))


def _with_fixed_lag(moves: Series, trend: Floats, seasons: Floats | float) -> Floats:
    """The trend in each month, from what was seen by the time that it settled.

    `moves` are from an opening level that is found with hindsight. Were that learned month by month too, each of a thin
    segment's first sales would show as a move in prices.
    """
    factor, surprises = moves.whitened(trend + seasons, level_variance=0)
    loadings = solve_triangular(factor, trend[moves.months], lower=True, check_finite=False)
    settling_months = np.maximum(np.arange(len(trend)) + SETTLING_MONTHS, OPENING_MONTHS - 1)
    is_in_time = moves.months[:, None] <= settling_months
    return np.asarray(surprises @ (loadings * is_in_time))


@dataclass(frozen=True)
class Smoothed:
    """A trend in every month. `covariance` is that of the errors of `hindsight`."""

    settled: Floats
    hindsight: Floats
    covariance: Floats

    @classmethod
    def of(cls, series: Series, trend: Floats, seasons: Floats | float = 0.0) -> Self:
        """From the covariances over all the months of the trend, and of any seasons, which are left out."""
        factor, surprises = series.whitened(trend + seasons)
        prior = LEVEL_VARIANCE + trend
        loadings = solve_triangular(factor, prior[series.months], lower=True, check_finite=False)
        ones = solve_triangular(factor, np.ones(len(factor)), lower=True, check_finite=False)
        opening_level = LEVEL_VARIANCE * float(ones @ surprises)
        settled = opening_level + _with_fixed_lag(replace(series, levels=series.levels - opening_level), trend, seasons)
        return cls(settled, surprises @ loadings, prior - loadings.T @ loadings)

    def variance_of(self, contrast: Floats) -> float:
        """Of the error of a weighted sum of the levels with hindsight."""
        return max(float(contrast @ self.covariance @ contrast), 0.0)

    def __add__(self, other: Self) -> Self:
        """The sum of two trends whose errors are independent."""
        return type(self)(
            self.settled + other.settled, self.hindsight + other.hindsight, self.covariance + other.covariance
        )

    def settled_errors(self) -> Floats:
        """The root mean square error of the settled change from each month to the last.

        It is the error with hindsight, and what later sales have shown and the settled level has not taken up.
        """
        variances = self.covariance.diagonal() + self.covariance[-1, -1] - 2 * self.covariance[-1]
        return np.asarray(np.sqrt(np.maximum(variances, 0) + np.square(self.settled - self.hindsight)))
