"""The range of a total of values. Errors that homes share do not cancel, however large the book."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import ndtri

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Homes
from hedona.core.properties import UNKNOWN
from hedona.metrics.local_trends import LocalTrends
from hedona.metrics.ratio_study import fences
from hedona.studies.districts import districts_among, districts_of
from hedona.studies.local_index.market import MarketTrend
from hedona.valuation.price_model import PriceModel

# The share of errors within one FSD.
FSD_COVERAGE = 0.68
MIN_DEVIATION = 1e-6
# A block's price level is taken to be as uncertain as one flat's price, so two flats of an unsold block share half of
# their error. With n sales there, they share 1 / (2 + n).
PRIOR_SALES_A_POINT = 2
# However much of the errors seems to be shared, a home keeps this part of its variance for its own.
MIN_OWN_SHARE = 0.2


@dataclass(frozen=True)
class Holdings:
    """Some valued homes, with no more of them than the total's range needs.

    `deviations` are the half-widths of their 68% ranges, in logs. `points` are their positions, which are the same for
    the flats of one block. `index_errors` is what valuing outside the sales' dates adds, and `from_history` what their
    own earlier prices add to the log values.
    """

    values: Floats
    deviations: Floats
    districts: Ints
    points: Floats
    index_errors: Floats
    from_history: Floats

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class Total:
    """A sum of values, its range, and the standard error that each source adds, as a share of the sum."""

    value: float
    low: float
    high: float
    errors: dict[str, float]


def _between_groups(errors: Floats, groups: Ints) -> float:
    """The variance of the groups' true mean errors, by one-way analysis of variance."""
    groups = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(groups)
    if not 1 < len(sizes) < len(errors):
        return 0.0
    means = np.bincount(groups, errors) / sizes
    within = np.square(errors - means[groups]).sum() / (len(errors) - len(sizes))
    between = sizes @ np.square(means - errors.mean()) / (len(sizes) - 1)
    typical_size = (len(errors) - sizes @ sizes / len(errors)) / (len(sizes) - 1)
    return max(float((between - within) / typical_size), 0.0)


def _points_of(homes: Homes) -> Floats:
    return np.full((len(homes), 2), np.nan) if homes.position is None else homes.position


def _numbered(points: Floats) -> Ints:
    """One number for the homes of each point. A home without a position has its own."""
    numbers = np.arange(len(points))
    placed = np.flatnonzero(~np.isnan(points[:, 0]))
    _, first, inverse = np.unique(points[placed], axis=0, return_index=True, return_inverse=True)
    numbers[placed] = placed[first[inverse]]
    return numbers


def _of_history(holdings: Holdings) -> float:
    """What the homes' earlier prices add to the total, net and beyond chance. All of that is in doubt.

    Their weight is learned from resales, many of which were done up in between. A book's homes may not have been.
    """
    amounts = -holdings.values * np.expm1(-holdings.from_history)
    return float(np.sqrt(max(amounts.sum() ** 2 - amounts @ amounts, 0)))


class SharedErrors:
    """What a model's held-out errors say of the errors that its homes have in common.

    What the model misses in a district or a block cancels over its sales, since the total is levelled on those. So it
    counts only as far as a book's value is spread otherwise than the sales' is.
    """

    def __init__(self, model: PriceModel) -> None:
        self._model = model
        self._districts = districts_of(model.sales)
        self._places = np.zeros(len(model.sales), int) if self._districts is None else self._districts.places
        self._errors = np.clip(model.errors, *fences(model.errors))
        values = np.exp(model.sales.log_prices - model.errors)
        self._value_shares = values / values.sum()
        # A value is a median, and a sum of medians is not quite the sum to expect. The sales show by how much.
        self._price_per_value = float(np.exp(model.sales.log_prices).sum() / values.sum())

    def holdings(self, homes: Homes, values: Floats, deviations: Floats, from_history: Floats) -> Holdings:
        districts = np.zeros(len(homes), int)
        if self._districts is not None:
            districts = districts_among(self._model.sales, self._districts, homes)
        index = self._model.index
        index_errors = np.zeros(len(homes)) if index is None or homes.days is None else index.error_at(homes.days)
        return Holdings(values, deviations, districts, _points_of(homes), index_errors, from_history)

    @cached_property
    def _missed_levels(self) -> float:
        """The variance of what the model misses in a whole district."""
        return _between_groups(self._errors, self._places)

    @cached_property
    def _missed_on_points(self) -> float:
        """The variance of what it misses in all the sales of one point, beyond their district's."""
        district_means = np.bincount(self._places, self._errors) / np.maximum(np.bincount(self._places), 1)
        return _between_groups(self._errors - district_means[self._places], _numbered(_points_of(self._model.sales)))

    @cached_property
    def _own_share(self) -> float:
        """The part of the errors' variance that is not missed in a whole district or point."""
        variance = max(float(self._model.errors.var()), MIN_DEVIATION**2)
        return max(1 - (self._missed_levels + self._missed_on_points) / variance, MIN_OWN_SHARE)

    @cached_property
    def _missed_trends(self) -> float:
        """The variance of how far a district has moved against the model, from its sales' dates to today."""
        index = self._model.index
        days = self._model.sales.days
        districts = np.unique(self._places)
        if index is None or not index.exists or days is None or len(districts) < 2:
            return 0.0
        dated = ~np.isnan(days)
        trends = LocalTrends.fit(days[dated], self._errors[dated], self._places[dated], districts.max() + 1)
        since_sales = trends.months.contrast(index.last_day, days[dated])
        departures = [trends.departures[district] for district in districts]
        # What may have been missed is both the move that the errors show, and the doubt about it.
        moves = [(since_sales @ each.hindsight) ** 2 + each.variance_of(since_sales) for each in departures]
        return float(np.sum(moves)) / (len(districts) - 1)

    @cached_property
    def _level_error(self) -> float:
        """How well today's level of the market is known, against the past levels that most sales were made at."""
        index = self._model.index
        days = self._model.sales.days
        if index is None or not index.exists or days is None:
            return 0.0
        dated = ~np.isnan(days)
        return MarketTrend.fit(index, days[dated], self._errors[dated]).level_error(index.last_day, days[dated])

    def _of_districts(self, holdings: Holdings) -> float:
        """A district's homes share the chance in its sales' prices, and whatever the model has missed there."""
        sales = np.bincount(self._places)
        is_known = holdings.districts != UNKNOWN
        amounts = np.bincount(holdings.districts[is_known], holdings.values[is_known], len(sales))
        beyond_share = amounts - amounts.sum() * np.bincount(self._places, self._value_shares)
        unplaced = holdings.values[~is_known].sum()
        missed = (self._missed_levels + self._missed_trends) * (beyond_share @ beyond_share + unplaced**2)
        own_variance = self._own_share * self._model.errors.var()
        chance = own_variance * (np.square(amounts) @ (1 / np.maximum(sales, 1)) + unplaced**2 / sales.sum())
        return float(np.sqrt(missed + chance))

    def _own_errors(self, holdings: Holdings) -> Floats:
        """The standard deviation of each home's own error, in money."""
        errors = self._model.errors
        # Errors have long tails, so their standard deviation is more than the 68% range suggests.
        tails = errors.std() / max(float(np.quantile(np.abs(errors), FSD_COVERAGE)), MIN_DEVIATION)
        variances = self._own_share * np.maximum(holdings.deviations**2 - holdings.index_errors**2, 0)
        return np.asarray(holdings.values * np.sqrt(variances) * max(tails, 1))

    def _of_homes(self, holdings: Holdings) -> float:
        """Each home's own error. Homes on one point also share the chance in its sales, and what was missed there."""
        points = _numbered(np.vstack([holdings.points, _points_of(self._model.sales)]))
        of_book, of_sales = np.split(points, [len(holdings.values)])

        def by_point(amounts: Floats) -> Floats:
            return np.asarray(np.bincount(of_book, amounts, len(points)), float)

        own = self._own_errors(holdings)
        correlations = 1 / (PRIOR_SALES_A_POINT + np.bincount(of_sales, minlength=len(points)))
        chance = correlations @ (by_point(own) ** 2 - by_point(own**2))
        like_sales = holdings.values.sum() * np.bincount(of_sales, self._value_shares, len(points))
        missed = self._missed_on_points * np.square(by_point(holdings.values) - like_sales).sum()
        return float(np.sqrt(own @ own + chance + missed))

    def total(self, holdings: Holdings, level: float) -> Total:
        value = float(holdings.values.sum())
        errors = {
            "market": float(np.hypot(self._level_error, holdings.values @ holdings.index_errors / value)),
            "districts": self._of_districts(holdings) / value,
            "homes": self._of_homes(holdings) / value,
        }
        if holdings.from_history.any():
            errors["history"] = _of_history(holdings) / value
        expected = value * self._price_per_value
        factor = np.exp(ndtri((1 + level) / 2) * np.linalg.norm(list(errors.values())))
        return Total(value, min(float(expected / factor), value), max(float(expected * factor), value), errors)
