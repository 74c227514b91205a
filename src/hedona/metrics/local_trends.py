"""How each segment of a market has moved against the whole, shrunk towards no difference.

A segment's departure is a random walk, plus a rate of growth that wanders. How large these tend to be is learned from
all the segments together (empirical Bayes), so a segment with few sales follows the market.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.metrics.smoothing import (
    MIN_NOISE_VARIANCE,
    Months,
    Series,
    Smoothed,
    huber_residuals,
    mean_covariance,
    posterior_weights,
    trend_covariance,
)

# Standard deviations among segments, in log price: of the walk after a year, and of the yearly rate of growth.
WALKS = (0.003, 0.01, 0.02, 0.04)
GROWTHS = (0.002, 0.005, 0.01, 0.02, 0.04, 0.08)
# The years that a rate takes to fade: a passing fashion, or a steady drift.
MEMORIES = (2.0, 50.0)
SETTINGS = tuple(product(WALKS, GROWTHS, MEMORIES))


def _within_segments(residuals: Floats, segments: Ints) -> Floats:
    """Residuals about their segment's mean, with the extreme ones pulled in."""

    def centred(numbers: Floats) -> Floats:
        means = np.bincount(segments, numbers) / np.maximum(np.bincount(segments), 1)
        return np.asarray(numbers - means[segments])

    return centred(huber_residuals(centred(residuals)))


def _against_same_month(residuals: Floats, months: Ints) -> tuple[Floats, Floats]:
    """Each residual less the mean of the others of its month, which is the market's, and the precision of that."""
    counts = np.bincount(months)[months]
    others = (np.bincount(months, residuals)[months] - residuals) / np.maximum(counts - 1, 1)
    differences = residuals - others
    weights = (counts - 1) / counts
    noise = float(weights @ differences**2) / max(int(np.count_nonzero(weights)), 1)
    return differences, weights / max(noise, MIN_NOISE_VARIANCE)


@dataclass(frozen=True)
class LocalTrends:
    """Each segment's log price against the whole market's, month by month. Only its changes over time mean anything."""

    months: Months
    departures: list[Smoothed]
    shares: Floats

    @classmethod
    def fit(cls, days: Floats, residuals: Floats, segments: Ints, segment_count: int) -> Self:
        """`residuals` are the sales' log prices less all that is known of them but the local trend."""
        months = Months.spanning(days)
        numbers = months.numbers(days)
        differences, precisions = _against_same_month(_within_segments(residuals, segments), numbers)
        members = (segments == segment for segment in range(segment_count))
        all_series = [Series.of(numbers[rows], differences[rows], precisions[rows]) for rows in members]

        def covariances() -> Iterator[Floats]:
            return (trend_covariance(months.years, months.years, *setting) for setting in SETTINGS)

        covariance = mean_covariance(
            covariances(), posterior_weights(all_series, covariances(), np.ones(len(SETTINGS)))
        )
        shares = np.bincount(segments, minlength=segment_count) / len(segments)
        return cls(months, [Smoothed.of(series, covariance) for series in all_series], shares)

    def at(self, segments: Ints, days: Floats) -> Floats:
        """The departure of each segment on its day, with hindsight. Outside the sales' dates it stands still."""
        departures = np.zeros(len(days))
        for segment in np.unique(segments):
            rows = segments == segment
            departures[rows] = np.interp(days[rows], self.months.days, self.departures[segment].hindsight)
        return departures

    def level_error(self, day: float, segments: Ints, since: Floats) -> float:
        """The standard error of the mean change in some sales' departures, from their days to one day.

        Departures are from the whole, so their errors cancel as far as the sales are spread like all those fitted.
        """
        contrasts = np.zeros((len(self.departures), len(self.months)))
        for segment in np.unique(segments):
            rows = segments == segment
            contrasts[segment] = rows.mean() * self.months.contrast(day, since[rows])
        contrasts -= np.outer(self.shares, contrasts.sum(axis=0))
        return float(np.sqrt(sum(map(Smoothed.variance_of, self.departures, contrasts))))
