"""The whole market's trend month by month, apart from its seasons, and how well its level is known."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Self

import numpy as np

from hedona.core.arrays import Floats
from hedona.metrics.smoothing import (
    MIN_NOISE_VARIANCE,
    Months,
    Series,
    Smoothed,
    huber_residuals,
    mean_covariance,
    posterior_weights,
    season_covariance,
    trend_covariance,
)
from hedona.valuation.market_index.index import MarketIndex
from hedona.valuation.market_index.trend import GROWTHS, MEMORIES, SEASONS, WALKS

# The settings and prior weights of the index that a model values with.
SETTINGS = tuple(product(WALKS, GROWTHS, MEMORIES, SEASONS))
PRIORS = np.array([prod(weights) for weights in product(*map(dict.values, (WALKS, GROWTHS, MEMORIES, SEASONS)))])

# The share of the seasons' variance that lasts all the year round. It belongs to the level, and so is taken out.
YEAR_ROUND = float(season_covariance(np.zeros(1), np.arange(12) / 12, 1.0).mean())


@dataclass(frozen=True)
class MarketTrend:
    """The market's log price level, without its seasons and with them."""

    index: MarketIndex
    months: Months
    trend: Smoothed
    with_seasons: Smoothed

    @classmethod
    def fit(cls, index: MarketIndex, days: Floats, residuals: Floats) -> Self:
        """`residuals` are the sales' log prices less their quality and the index on their days."""
        months = Months.spanning(days)
        years = months.years
        tamed = huber_residuals(residuals - np.median(residuals))
        precisions = np.full(len(days), 1 / max(float(tamed.var()), MIN_NOISE_VARIANCE))
        levels = index.at(days) + tamed
        series = Series.of(months.numbers(days), levels - levels.mean(), precisions)

        def trends() -> Iterator[Floats]:
            return (trend_covariance(years, years, walk, growth, memory) for walk, growth, memory, _ in SETTINGS)

        def seasons() -> Iterator[Floats]:
            return (season_covariance(years, years, season) - YEAR_ROUND * season**2 for *_, season in SETTINGS)

        weights = posterior_weights([series], map(np.add, trends(), seasons()), PRIORS)
        of_trend = mean_covariance(trends(), weights)
        of_seasons = mean_covariance(seasons(), weights)
        return cls(index, months, Smoothed.of(series, of_trend, of_seasons), Smoothed.of(series, of_trend + of_seasons))

    def level_error(self, day: float, since: Floats) -> float:
        """The standard error of the index's mean change from some days to one day, which may lie outside the sales'."""
        contrast = self.months.contrast(day, since)
        # The index is smoothed in its own way, and errs by its distance from this posterior mean too.
        distance = contrast @ (self.index.at(self.months.days) - self.with_seasons.hindsight)
        of_forecast = self.index.error_at(np.array([day]))[0]
        return float(np.sqrt(self.with_seasons.variance_of(contrast) + distance**2 + of_forecast**2))
