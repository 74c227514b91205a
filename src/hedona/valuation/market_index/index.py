"""The market index: how the price of a like home moved over time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import DATE, Homes, Kind
from hedona.preprocessing.design_matrix import DesignEncoder
from hedona.preprocessing.neighbours import NeighbourIndex
from hedona.valuation.market_index.trend import smooth

YEAR = 365.25
SHORTEST_SPAN_DAYS = 90
MAX_PERIODS = 100
MIN_SALES_A_PERIOD = 6
MAX_SALES_USED = 100_000
HORIZON_YEARS = np.concatenate([np.arange(1, 24) / 12, np.arange(2, 11)])
# However calm its past, a market can turn: the least uncertainty a year ahead, in log price.
MIN_YEARLY_DRIFT = 0.04
YEARLY_DRIFT_WITHOUT_INDEX = 0.08


def _periods(days: Floats) -> Ints:
    """Stretches of time with about equally many sales, so that one stray date cannot stretch them all."""
    count = max(min(MAX_PERIODS, len(days) // MIN_SALES_A_PERIOD), 2)
    edges = np.unique(np.quantile(days, np.arange(1, count) / count))
    return np.unique(np.searchsorted(edges, days), return_inverse=True)[1]


def _like_for_like(sales: Homes) -> Floats:
    """Log prices less what the attributes and the neighbours explain, so that a change in what sells is no trend."""
    days, log_prices = sales.columns[DATE].values, sales.log_prices - sales.log_prices.mean()
    # Interest rates and the like move with the date, and would take the trend away from it.
    timeless = sales.without([*sales.of_modality("time"), *sales.of_kind(Kind.TEXT), *sales.of_kind(Kind.EMBEDDING)])
    _, design = DesignEncoder.fit(timeless)
    knots = np.unique(np.quantile(days, np.linspace(0, 1, int(np.clip(len(sales) / 60, 2, 24)))))
    time = np.column_stack([np.interp(days, knots, row) for row in np.eye(len(knots))])
    matrix = np.hstack([time, design.dense])
    penalty = np.diag([1e-3] * time.shape[1] + [2.0] * design.dense.shape[1])
    nearest = NeighbourIndex(design.plane).nearest(design.plane, 13)
    nearest = nearest.without(nearest.rows == np.arange(len(sales))[:, None])
    local: Floats = np.zeros(len(sales))
    for _ in range(2):
        slopes = np.linalg.solve(matrix.T @ matrix + penalty, matrix.T @ (log_prices - local))
        residuals = log_prices - matrix @ slopes
        local = 0.9 * np.nan_to_num(nearest.averages([residuals], [12], 50)[:, 0])
    surprise = residuals - local
    limit = 2.5 * np.median(np.abs(surprise))
    return np.asarray(time @ slopes[: len(knots)] + 1.1 * np.clip(surprise, -limit, limit))


@dataclass(frozen=True)
class MarketIndex:
    """Log price levels, 0 at the latest sale, on days that run ten years past it.

    Without a trend to see, `exists` is false and every level is 0.
    """

    exists: bool
    first_day: float
    last_day: float
    days: Floats
    levels: Floats
    errors: Floats

    @classmethod
    def fit(cls, sales: Homes) -> Self | None:
        if sales.days is None or not len(dated := np.flatnonzero(~np.isnan(sales.days))):
            return None
        first, last = float(sales.days[dated].min()), float(sales.days[dated].max())
        sample = sales.take(dated[:: len(dated) // MAX_SALES_USED + 1])
        days = sample.columns[DATE].values
        past = np.unique([first, last, *np.quantile(days, np.linspace(0, 1, 120)), *np.linspace(first, last, 40)])
        wanted = np.concatenate([past, last + YEAR * HORIZON_YEARS])
        ahead = np.maximum(wanted - last, 0) / YEAR
        if np.ptp(np.quantile(days, [0.05, 0.95])) < SHORTEST_SPAN_DAYS or len(days) < 3 * MIN_SALES_A_PERIOD:
            return cls(False, first, last, wanted, np.zeros(len(wanted)), YEARLY_DRIFT_WITHOUT_INDEX * ahead**0.75)
        periods, signal = _periods(days), _like_for_like(sample)
        counts = np.bincount(periods)
        levels, years = np.bincount(periods, signal) / counts, np.bincount(periods, days - first) / counts / YEAR
        noise = np.square(signal - levels[periods]).sum() / (len(signal) - len(counts)) + 1e-6
        trend = smooth(years, levels - levels.mean(), noise / counts, (wanted - first) / YEAR, len(past) - 1)
        errors = np.where(ahead > 0, np.hypot(trend.errors, MIN_YEARLY_DRIFT * ahead**0.75), 0)
        return cls(True, first, last, wanted, trend.levels - trend.levels[len(past) - 1], errors)

    def at(self, days: Floats) -> Floats:
        """A sale without a date is put in the middle of the others."""
        middle = np.median(self.days[: -len(HORIZON_YEARS)]) if np.isnan(days).any() else 0
        return np.asarray(np.interp(np.where(np.isnan(days), middle, days), self.days, self.levels))

    def yearly_growth(self, days: Floats) -> Floats:
        """Over the year around each day, as far as the sales reach. NaN without a date."""
        span = min(YEAR, self.last_day - self.first_day)
        start = np.clip(days - span / 2, self.first_day, self.last_day - span)
        return np.asarray(np.expm1((self.at(start + span) - self.at(start)) * YEAR / span) + 0 * days)

    def days_outside(self, days: Floats) -> Floats:
        return np.asarray(np.fmax(np.fmax(days - self.last_day, self.first_day - days), 0))

    def error_at(self, days: Floats) -> Floats:
        """The standard error that valuing outside the sales' dates adds."""
        return np.asarray(np.interp(self.last_day + self.days_outside(days), self.days, self.errors))
