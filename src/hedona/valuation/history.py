"""What a home's own earlier prices say of its value.

An earlier price's *surprise* is its log less the home's log value of that time, found without any of its own sales.
Part of it lasts, because it reflects something that no column shows. How much is learned from the market's resales,
by the surprise's size and sign and by its age: a very low price is often that of a home which was then done up. More
may last where the columns say less of a home.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.homes import Homes
from hedona.core.properties import UNKNOWN
from hedona.preprocessing.linear import solve_ridge
from hedona.valuation.market_index.index import YEAR

# The share that lasts changes at these surprises, in typical errors, and is interpolated between these ages in years.
SURPRISE_KNOTS = (-5.0, -2.0, 0.0, 2.0, 5.0)
AGE_KNOTS = (0.5, 3.0, 10.0, 25.0)
# For a market without resales: the share in each stretch of surprise, and how it fades with each age.
PRIOR_SHARES = (0.0, 0.2, 0.5, 0.5, 0.4, 0.0)
PRIOR_FADING = (1.0, 0.9, 0.7, 0.4)
# The prior counts as this many resales for each share, and likeness to the next age's share as this many.
PRIOR_RESALES = 6.0
SMOOTHING_RESALES = 40.0
HUBER_ROUNDS = 5
HUBER_TYPICAL_ERRORS = 0.7
# The share that lasts may grow with a home's expected error, by one of these powers.
SCALE_POWERS = (0.0, 0.25, 0.5, 0.75, 1.0)
MIN_RESALES_FOR_POWER = 200

# How large a resale's error is beside a blind value's, by each of `_error_features`. What may happen to a home between
# two sales does not shrink with the blind value's error, so the last slope is negative.
PRIOR_ERROR_SLOPES = (0.78, 0.06, 0.03, 0.0, -0.2)
MAX_LOG_SCALE_GAP = 1.0
PRIOR_ERROR_RESALES = 50.0
MIN_ERROR_RATIO = 0.3
MAX_ERROR_RATIO = 5.0
CHECKED_LEVEL = 0.9


@dataclass(frozen=True)
class EarlierSales:
    """For each home, the surprises of its latest earlier sales and their ages in years. NaN marks an empty slot."""

    surprises: Floats
    ages: Floats

    def take(self, rows: Ints) -> "EarlierSales":
        return EarlierSales(self.surprises[rows], self.ages[rows])

    def with_given(self, surprises: Floats, ages: Floats, same_sale_years: float) -> "EarlierSales":
        """Add an earlier price that came with each home, unless it is one of the recorded sales."""
        is_recorded = (np.abs(self.ages - ages[:, None]) <= same_sale_years).any(axis=1)
        counts = np.isfinite(surprises) & (ages > 0) & ~is_recorded
        return EarlierSales(
            np.column_stack([self.surprises, np.where(counts, surprises, np.nan)]),
            np.column_stack([self.ages, np.where(counts, ages, np.nan)]),
        )

    @property
    def homes_with_any(self) -> Ints:
        return np.flatnonzero(np.isfinite(self.surprises).any(axis=1))


class SaleHistories:
    """Each property's dated sales, in order. `surprises` has an item for each sale."""

    def __init__(self, sales: Homes, properties: Ints, surprises: Floats) -> None:
        days = np.full(len(sales), np.nan) if sales.days is None else sales.days
        dated = np.flatnonzero(~np.isnan(days))
        self._properties = properties
        self._order = dated[np.lexsort((days[dated], properties[dated]))]
        self._days = days
        self._surprises = surprises
        # Complex numbers sort by their real part, and then by the imaginary one.
        self._keys = properties[self._order] + 1j * days[self._order]

    def before(self, own_sales: Ints, days: Floats, count: int) -> EarlierSales:
        """The latest `count` sales of each home strictly before its day. `own_sales` is any one, or `UNKNOWN`."""
        surprises = np.full((len(days), count), np.nan)
        ages = np.full((len(days), count), np.nan)
        rows = np.flatnonzero((own_sales != UNKNOWN) & ~np.isnan(days))
        if len(rows) and len(self._order):
            properties = self._properties[own_sales[rows]]
            places = np.searchsorted(self._keys, properties + 1j * np.floor(days[rows]))[:, None] - 1 - np.arange(count)
            sales = self._order[np.maximum(places, 0)]
            is_own = (places >= 0) & (self._properties[sales] == properties[:, None])
            surprises[rows] = np.where(is_own, self._surprises[sales], np.nan)
            ages[rows] = np.where(is_own, (days[rows, None] - self._days[sales]) / YEAR, np.nan)
        return EarlierSales(surprises, ages)


@dataclass(frozen=True)
class HistoryModel:
    """How much of an earlier surprise lasts, and how much it narrows a range.

    Attributes:
        surprise_knots: Where the share that lasts changes, in log price.
        age_knots: The ages in years between which it is interpolated.
        shares: The share for each age and each stretch of surprise, from 0 to 1.
        error_slopes: A resale's error as a multiple of a blind value's, linear in `_error_features`.
        typical_scale: The median expected error of a blind value.
        resales: How many resales it was learned from.
        scale_power: The shares are multiplied by this power of a home's expected error over the typical one.
        max_sales: How many of a home's latest sales count.
        recency_years: Among those, a sale weighs one over its age plus this.
        several_sales_gain: Several sales average their noise out, so this much more of their mean lasts.
        same_sale_years: A given earlier price this near in time to a recorded sale is that sale.
        lasting_share_of_facts: This much of what a home's untold facts added to an earlier price still holds.
        max_surprise_deviations: Past this many deviations, less and less of a surprise is put down to untold facts.
        max_years_outside: A given price from longer than this before the first sale cannot be indexed.
    """

    surprise_knots: Floats
    age_knots: Floats
    shares: Floats
    error_slopes: Floats
    typical_scale: float
    resales: int = 0
    scale_power: float = 0.0
    max_sales: int = 4
    recency_years: float = 1.5
    several_sales_gain: float = 0.15
    same_sale_years: float = 0.25
    lasting_share_of_facts: float = 0.9
    max_surprise_deviations: float = 3.0
    max_years_outside: float = 1.0

    @classmethod
    def prior(cls, typical_error: float, typical_scale: float) -> Self:
        """For a market without resales, given the median size of its held-out errors and of their expected sizes."""
        return cls(
            surprise_knots=typical_error * np.array(SURPRISE_KNOTS),
            age_knots=np.array(AGE_KNOTS),
            shares=np.outer(PRIOR_FADING, PRIOR_SHARES),
            error_slopes=np.array(PRIOR_ERROR_SLOPES),
            typical_scale=typical_scale,
        )

    def fitted(self, earlier: EarlierSales, errors: Floats, scales: Floats) -> Self:
        """This prior, moved by the resales. Each sale has its blind held-out error, and that error's expected size."""
        resales = earlier.homes_with_any
        if not len(resales):
            return self
        all_ratios = np.abs(errors) / scales
        earlier = earlier.take(resales)
        errors = errors[resales]
        scales = scales[resales]
        shares = self._fit_shares(earlier, errors, scales)
        model = replace(self, shares=shares, resales=len(resales), typical_scale=float(np.median(scales)))
        if len(resales) >= MIN_RESALES_FOR_POWER:
            candidates = [replace(model, scale_power=power) for power in SCALE_POWERS]
            model = min(candidates, key=lambda each: np.abs(errors - each.lasting(earlier, scales)).mean())
        ratios = np.abs(errors - model.lasting(earlier, scales)) / scales
        return replace(model, error_slopes=model._fit_error_slopes(earlier, scales, ratios, all_ratios))

    def lasting(self, earlier: EarlierSales, scales: Floats) -> Floats:
        """What the earlier sales add to each home's log value. `scales` are the expected errors of the blind values."""
        typical = np.vecdot(self._features(earlier), self.shares.ravel())
        # However little is known of a home, no more than the whole surprise lasts.
        limits = np.maximum(np.abs(typical), np.abs(self.mean_surprise(earlier)))
        return np.asarray(np.clip(typical * (scales / self.typical_scale) ** self.scale_power, -limits, limits))

    def error_ratio(self, earlier: EarlierSales, scales: Floats) -> Floats:
        """The size of each home's error, as a multiple of that of its blind value."""
        ratios = np.vecdot(self._error_features(earlier, scales), self.error_slopes)
        return np.asarray(ratios.clip(MIN_ERROR_RATIO, MAX_ERROR_RATIO))

    def apply(
        self, earlier: EarlierSales, scales: Floats, deviations: Floats, scatter: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """For each home: what its earlier sales add to its log value, their `error_ratio`, and the scatter left.

        `scatter` is the deviation that untold facts add to `deviations`. Those facts were in the earlier price too, so
        they explain their share of a surprise, and nearly all of that lasts.
        """
        added = np.zeros(len(scatter))
        ratios = np.ones(len(scatter))
        rows = earlier.homes_with_any
        if not len(rows):
            return added, ratios, scatter
        earlier = earlier.take(rows)
        total_deviations = np.hypot(deviations[rows], scatter[rows])
        share_of_facts = (scatter[rows] / total_deviations) ** 2
        # Past the limit a price is more likely nominal or mistyped than telling, and it counts for less and less.
        in_limits = self.mean_surprise(earlier) / (self.max_surprise_deviations * total_deviations)
        share_of_facts *= np.clip(2 - np.abs(in_limits), 0, 1)
        from_facts = share_of_facts * self.mean_surprise(earlier)
        unexplained = EarlierSales(earlier.surprises - from_facts[:, None], earlier.ages)
        added[rows] = self.lasting_share_of_facts * from_facts + self.lasting(unexplained, scales[rows])
        ratios[rows] = self.error_ratio(unexplained, scales[rows])
        scatter_left = scatter.copy()
        scatter_left[rows] *= np.sqrt(1 - self.lasting_share_of_facts * share_of_facts)
        return added, ratios, scatter_left

    def can_index(self, days: Floats, first_day: float) -> Bools:
        """How the market moved before its first sale is not known."""
        return days >= first_day - self.max_years_outside * YEAR

    def mean_surprise(self, earlier: EarlierSales) -> Floats:
        return np.asarray(np.vecdot(self._weights(earlier), np.nan_to_num(earlier.surprises)))

    def _weights(self, earlier: EarlierSales) -> Floats:
        """They add up to 1 for each home."""
        weights = np.nan_to_num(1 / (earlier.ages + self.recency_years))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def _features(self, earlier: EarlierSales) -> Floats:
        """For each home, how far its surprises run through each stretch, shared out among the ages."""
        edges = np.array([-np.inf, *self.surprise_knots, np.inf])
        surprises = np.nan_to_num(earlier.surprises)[..., None]
        ramps = surprises.clip(edges[:-1], edges[1:]) - np.clip(0, edges[:-1], edges[1:])
        ages = np.nan_to_num(earlier.ages)
        by_age = np.stack([np.interp(ages, self.age_knots, hat) for hat in np.eye(len(self.age_knots))], axis=-1)
        weights = self._weights(earlier)
        gains = 1 + self.several_sales_gain * ((weights > 0).sum(axis=1, keepdims=True) > 1)
        return np.asarray(np.einsum("hs,hsa,hsr->har", weights * gains, by_age, ramps).reshape(len(ages), -1))

    def _error_features(self, earlier: EarlierSales, scales: Floats) -> Floats:
        """A constant, the surprise in units of the knots' reach, the latest sale's age twice, and the log of the scale.

        Age enters as a log and as its root, since errors are large after a quick resale and again after a long time.
        """
        size = np.minimum(np.abs(self.mean_surprise(earlier)) / self.surprise_knots[-1], 2) * SURPRISE_KNOTS[-1]
        ages = np.minimum(np.nanmin(earlier.ages, axis=1), self.age_knots[-1]) + self.age_knots[0]
        log_scale = np.log(scales / self.typical_scale).clip(-MAX_LOG_SCALE_GAP, MAX_LOG_SCALE_GAP)
        return np.column_stack([np.ones(len(size)), size, np.log(ages), np.sqrt(ages), log_scale])

    def _fit_shares(self, earlier: EarlierSales, errors: Floats, scales: Floats) -> Floats:
        """Huber regression by reweighting, with every share from 0 to 1, near the prior and near its neighbours."""
        from scipy.optimize import lsq_linear

        features = self._features(earlier) / scales[:, None]
        targets = errors / scales
        prior = self.shares.ravel()
        identity = np.eye(len(prior))
        next_age = (identity - np.roll(identity, self.shares.shape[1], axis=1))[: -self.shares.shape[1]]
        penalty = PRIOR_RESALES * identity + SMOOTHING_RESALES * next_age.T @ next_age
        shares = prior
        for _ in range(HUBER_ROUNDS):
            weights = 1 / np.maximum(np.abs(targets - features @ shares) / HUBER_TYPICAL_ERRORS, 1)
            weighted = features * weights[:, None]
            factor = np.linalg.cholesky(weighted.T @ features + penalty)
            right_side = np.linalg.solve(factor, weighted.T @ targets + penalty @ prior)
            shares = lsq_linear(factor.T, right_side, bounds=(0, 1)).x
        return np.asarray(shares.reshape(self.shares.shape))

    def _fit_error_slopes(self, earlier: EarlierSales, scales: Floats, ratios: Floats, all_ratios: Floats) -> Floats:
        """`ratios` are the resales' errors over their expected size, and `all_ratios` the blind ones of all sales."""
        features = self._error_features(earlier, scales)
        relative = np.minimum(ratios, MAX_ERROR_RATIO) / np.minimum(all_ratios, MAX_ERROR_RATIO).mean()
        slopes = self.error_slopes + solve_ridge(features, relative - features @ self.error_slopes, PRIOR_ERROR_RESALES)
        # A range rests on the tail and not on the mean, so the tail of the resales is matched to that of all sales.
        expected = replace(self, error_slopes=slopes).error_ratio(earlier, scales)
        stretch = np.quantile(ratios / expected, CHECKED_LEVEL) / np.quantile(all_ratios, CHECKED_LEVEL)
        trust = len(ratios) / (len(ratios) + PRIOR_ERROR_RESALES)
        return np.asarray(slopes * (trust * stretch + 1 - trust))
