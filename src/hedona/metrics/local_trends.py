"""How each segment of a market has moved against the whole, shrunk towards no difference.

A segment's departure is a steady drift plus a smoothed random walk. How large these tend to be is learned from all
the segments together (empirical Bayes), so a segment with few sales follows the market.
"""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.metrics.ratio_study import fences

DAYS_PER_YEAR = 365.25
# Standard deviations among segments, in log price: of the yearly drift, and of the walk after a year.
DRIFTS = (0.002, 0.005, 0.01, 0.02, 0.04, 0.08)
WALKS = (0.002, 0.005, 0.01, 0.02, 0.04)
# A segment's own level is all but free.
LEVEL_DEVIATION = 0.5
# The walk is a sum of cosines, the shortest of which takes a year to turn. What is quicker is mostly noise.
WAVES_PER_YEAR = 1
MAX_WAVES = 16
TIME_STEPS = 200
MIN_NOISE_VARIANCE = 1e-6


def _basis(days: Floats, first_day: float, last_day: float) -> Floats:
    """A row a day: 1, the years from the middle, and the walk's waves. Outside the sales' dates it stands still."""
    span = max(last_day - first_day, 1)
    years = span / DAYS_PER_YEAR
    progress = np.clip((days - first_day) / span, 0, 1)
    frequencies = np.pi * np.arange(1, min(np.ceil(WAVES_PER_YEAR * years), MAX_WAVES) + 1)
    waves = np.sqrt(2 * years) * np.cos(np.outer(progress, frequencies)) / frequencies
    return np.column_stack([np.ones(len(days)), years * (progress - 0.5), waves])


def _within_segments(residuals: Floats, segments: Ints) -> Floats:
    """Residuals about their segment's mean, with the extreme ones pulled in."""

    def centred(numbers: Floats) -> Floats:
        means = np.bincount(segments, numbers) / np.maximum(np.bincount(segments), 1)
        return np.asarray(numbers - means[segments])

    deviations = centred(residuals)
    return centred(np.clip(deviations, *fences(deviations)))


@dataclass(frozen=True)
class LocalTrends:
    """Each segment's log price against the whole market's, as weights on a basis, with their covariance."""

    first_day: float
    last_day: float
    weights: Floats
    covariances: Floats

    @classmethod
    def fit(cls, days: Floats, residuals: Floats, segments: Ints, segment_count: int) -> Self:
        """`residuals` are the sales' log prices less all that is known of them but the local trend."""
        first_day = float(days.min())
        last_day = float(days.max())
        step_days = np.linspace(first_day, last_day, TIME_STEPS)
        basis = _basis(step_days, first_day, last_day)
        steps = np.rint(np.interp(days, step_days, np.arange(TIME_STEPS))).astype(int)

        # What all the segments share belongs to the market.
        residuals = _within_segments(residuals, segments)
        shared = np.linalg.lstsq(basis[steps], residuals)[0]
        residuals = residuals - basis[steps] @ shared
        freedom = max(len(days) - len(np.unique(segments)), 1)
        noise = max(float(residuals @ residuals) / freedom, MIN_NOISE_VARIANCE)

        cells = segments * TIME_STEPS + steps
        counts = np.bincount(cells, minlength=segment_count * TIME_STEPS).reshape(segment_count, TIME_STEPS)
        sums = np.bincount(cells, residuals, segment_count * TIME_STEPS).reshape(segment_count, TIME_STEPS)
        precisions = (counts[:, None, :] * basis.T) @ basis / noise
        return cls(first_day, last_day, *_posterior(precisions, sums @ basis / noise))

    def at(self, segments: Ints, days: Floats) -> Floats:
        """The departure of each segment on its day. Only its changes over time mean anything."""
        return np.asarray(np.vecdot(self.weights[segments], _basis(days, self.first_day, self.last_day)))

    def change(self, segment: int, days: Floats, base_day: float) -> tuple[Floats, Floats]:
        """One segment's departure on each day less that on the base day, and the standard error of it."""
        basis = _basis(np.append(days, base_day), self.first_day, self.last_day)
        moves = basis[:-1] - basis[-1]
        variances = np.vecdot(moves @ self.covariances[segment], moves)
        return moves @ self.weights[segment], np.sqrt(np.maximum(variances, 0))


def _posterior(precisions: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """Each segment's mean and covariance, averaged over the sizes of drift and walk by their likelihood."""
    wave_count = scores.shape[1] - 2
    log_likelihoods = []
    means = []
    second_moments = []
    for drift, walk in product(DRIFTS, WALKS):
        prior = np.square([LEVEL_DEVIATION, drift, *[walk] * wave_count])
        covariance = np.linalg.inv(precisions + np.diag(1 / prior))
        mean = np.einsum("sij,sj->si", covariance, scores)
        log_volume = np.linalg.slogdet(covariance)[1] - np.log(prior).sum()
        log_likelihoods.append((np.vecdot(mean, scores) + log_volume).sum() / 2)
        means.append(mean)
        second_moments.append(covariance + mean[:, :, None] * mean[:, None, :])
    shares = np.exp(np.array(log_likelihoods) - max(log_likelihoods))
    mean = np.average(means, axis=0, weights=shares)
    second_moment = np.average(second_moments, axis=0, weights=shares)
    return mean, second_moment - mean[:, :, None] * mean[:, None, :]
