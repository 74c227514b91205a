"""The market index: how the price of a like home moved over time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import DATE, Homes, Kind
from hedona.preprocessing.design_matrix import DesignEncoder
from hedona.preprocessing.linear import solve_ridge
from hedona.preprocessing.neighbours import NeighbourIndex
from hedona.valuation.market_index.trend import smooth

YEAR = 365.25
MAX_SALES_USED = 100_000
# There is no index unless the middle 90% of the dates span this many days, with sales enough for three periods.
MIN_SPAN_DAYS = 90
MIN_PERIODS = 3
MAX_PERIODS = 100
MIN_SALES_A_PERIOD = 6

# The index is kept at this many quantiles of the dates, at this many evenly spaced days, and at these years ahead.
QUANTILE_DAYS = 120
EVEN_DAYS = 40
HORIZON_YEARS = np.concatenate([np.arange(1, 24) / 12, np.arange(2, 11)])
# However calm its past, a market can turn: the least uncertainty a year ahead, in log price. It grows with time faster
# than that of a random walk, and slower than that of a trend.
MIN_YEARLY_DRIFT = 0.04
YEARLY_DRIFT_WITHOUT_INDEX = 0.08
DRIFT_EXPONENT = 0.75

# The hedonic regression has a piecewise linear trend, with a knot for so many sales.
SALES_A_KNOT = 60
MAX_KNOTS = 24
TREND_PENALTY = 1e-3
ATTRIBUTE_PENALTY = 2.0
# The effect of place is this share of the mean residual of the nearest sales. It is refitted in turn with the rest.
NEIGHBOURS = 12
NEIGHBOUR_SOFTENING_M = 50
NEIGHBOUR_SHARE = 0.9
BACKFITTING_ROUNDS = 2
# A residual counts for at most this many median sizes. That shrinks the mean of the residuals, which the gain undoes.
MAX_RESIDUAL_MEDIANS = 2.5
CLIPPING_GAIN = 1.1


@dataclass(frozen=True)
class MarketIndex:
    """A constant-quality index in log price, which is 0 at the latest sale.

    Attributes:
        exists: Whether the dates can show a trend. If not, every level is 0.
        first_day: The day of the first sale.
        last_day: The day of the last.
        middle_day: The day that a sale without a date is put at.
        days: Days from the first sale to ten years past the last.
        levels: The index on those days.
        errors: The standard error of each level that is a forecast, and 0 for the others.
    """

    exists: bool
    first_day: float
    last_day: float
    middle_day: float
    days: Floats
    levels: Floats
    errors: Floats

    @classmethod
    def fit(cls, sales: Homes) -> Self | None:
        """None if no sale has a date."""
        if sales.days is None or np.isnan(sales.days).all():
            return None
        dated = np.flatnonzero(~np.isnan(sales.days))
        first = float(sales.days[dated].min())
        last = float(sales.days[dated].max())
        sample = sales.take(dated[:: len(dated) // MAX_SALES_USED + 1])
        days = sample.columns[DATE].values
        past = np.unique([*np.quantile(days, np.linspace(0, 1, QUANTILE_DAYS)), *np.linspace(first, last, EVEN_DAYS)])
        middle = float(np.median(past))
        wanted = np.concatenate([past, last + YEAR * HORIZON_YEARS])
        years_ahead = np.maximum(wanted - last, 0) / YEAR
        drift = years_ahead**DRIFT_EXPONENT
        if np.ptp(np.quantile(days, [0.05, 0.95])) < MIN_SPAN_DAYS or len(days) < MIN_PERIODS * MIN_SALES_A_PERIOD:
            return cls(False, first, last, middle, wanted, np.zeros(len(wanted)), YEARLY_DRIFT_WITHOUT_INDEX * drift)

        periods = _periods(days)
        like_for_like = like_for_like_prices(sample)
        counts = np.bincount(periods)
        means = np.bincount(periods, like_for_like) / counts
        years = np.bincount(periods, days - first) / counts / YEAR
        noise = np.square(like_for_like - means[periods]).sum() / (len(days) - len(counts)) + 1e-6
        latest = len(past) - 1
        trend = smooth(years, means - means.mean(), noise / counts, (wanted - first) / YEAR, latest)
        errors = np.where(years_ahead > 0, np.hypot(trend.errors, MIN_YEARLY_DRIFT * drift), 0)
        return cls(True, first, last, middle, wanted, trend.levels - trend.levels[latest], errors)

    def at(self, days: Floats) -> Floats:
        return np.asarray(np.interp(np.where(np.isnan(days), self.middle_day, days), self.days, self.levels))

    def yearly_growth(self, days: Floats) -> Floats:
        """Over the year around each day, as far as the sales reach. NaN without a date."""
        span = min(YEAR, self.last_day - self.first_day)
        start = np.clip(days - span / 2, self.first_day, self.last_day - span)
        log_growth = self.at(start + span) - self.at(start)
        return np.where(np.isnan(days), np.nan, np.expm1(log_growth * YEAR / span))

    def days_outside(self, days: Floats) -> Floats:
        return np.asarray(np.fmax(np.fmax(days - self.last_day, self.first_day - days), 0))

    def error_at(self, days: Floats) -> Floats:
        """The standard error that valuing outside the sales' dates adds."""
        return np.asarray(np.interp(self.last_day + self.days_outside(days), self.days, self.errors))


def _periods(days: Floats) -> Ints:
    """Stretches of time with about equally many sales, so that one stray date cannot stretch them all."""
    count = max(min(MAX_PERIODS, len(days) // MIN_SALES_A_PERIOD), 2)
    edges = np.unique(np.quantile(days, np.arange(1, count) / count))
    return np.unique(np.searchsorted(edges, days), return_inverse=True)[1]


def like_for_like_prices(sales: Homes) -> Floats:
    """Log prices less what the attributes and the neighbours explain, so that a change in what sells is no trend."""
    days = sales.columns[DATE].values
    log_prices = sales.log_prices - sales.log_prices.mean()
    # Interest rates and the like move with the date, and would take the trend away from it.
    timeless = sales.without([*sales.of_modality("time"), *sales.of_kind(Kind.TEXT), *sales.of_kind(Kind.EMBEDDING)])
    _, design = DesignEncoder.fit(timeless)
    knot_count = int(np.clip(len(sales) / SALES_A_KNOT, 2, MAX_KNOTS))
    knots = np.unique(np.quantile(days, np.linspace(0, 1, knot_count)))
    trend_basis = np.column_stack([np.interp(days, knots, hat) for hat in np.eye(len(knots))])
    matrix = np.hstack([trend_basis, design.dense])
    penalties = np.array([TREND_PENALTY] * len(knots) + [ATTRIBUTE_PENALTY] * design.dense.shape[1])
    nearest = NeighbourIndex(design.plane).nearest(design.plane, NEIGHBOURS + 1)
    others = nearest.without(nearest.rows == np.arange(len(sales))[:, None])
    place_effects: Floats = np.zeros(len(sales))
    for _ in range(BACKFITTING_ROUNDS):
        slopes = solve_ridge(matrix, log_prices - place_effects, penalties)
        residuals = log_prices - matrix @ slopes
        neighbour_means = others.averages([residuals], [NEIGHBOURS], NEIGHBOUR_SOFTENING_M)[:, 0]
        place_effects = NEIGHBOUR_SHARE * np.nan_to_num(neighbour_means)
    unexplained = residuals - place_effects
    limit = MAX_RESIDUAL_MEDIANS * np.median(np.abs(unexplained))
    return np.asarray(trend_basis @ slopes[: len(knots)] + CLIPPING_GAIN * np.clip(unexplained, -limit, limit))
