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
from hedona.studies.local_index.indexes import market_errors
from hedona.valuation.price_model import PriceModel

# The share of errors within one FSD.
FSD_COVERAGE = 0.68
MIN_DEVIATION = 1e-6


@dataclass(frozen=True)
class Holdings:
    """Some valued homes, with no more of them than the total's range needs.

    `deviations` are the half-widths of their 68% ranges, in logs. `points` are their positions, which are the same for
    the flats of one block. `index_errors` is what valuing outside the sales' dates adds.
    """

    values: Floats
    deviations: Floats
    districts: Ints
    points: Floats
    index_errors: Floats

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


def _between_districts(errors: Floats, districts: Ints) -> float:
    """The variance of the districts' true mean errors, by one-way analysis of variance."""
    districts = np.unique(districts, return_inverse=True)[1]
    sizes = np.bincount(districts)
    if not 1 < len(sizes) < len(errors):
        return 0.0
    means = np.bincount(districts, errors) / sizes
    within = np.square(errors - means[districts]).sum() / (len(errors) - len(sizes))
    between = sizes @ np.square(means - errors.mean()) / (len(sizes) - 1)
    typical_size = (len(errors) - sizes @ sizes / len(errors)) / (len(sizes) - 1)
    return max(float((between - within) / typical_size), 0.0)


class SharedErrors:
    """What a model's held-out errors say of the errors that its homes have in common."""

    def __init__(self, model: PriceModel) -> None:
        self._model = model
        self._districts = districts_of(model.sales)
        self._places = np.zeros(len(model.sales), int) if self._districts is None else self._districts.places
        self._errors = np.clip(model.errors, *fences(model.errors))

    def holdings(self, homes: Homes, values: Floats, deviations: Floats) -> Holdings:
        districts = np.zeros(len(homes), int)
        if self._districts is not None:
            districts = districts_among(self._model.sales, self._districts, homes)
        index = self._model.index
        index_errors = np.zeros(len(homes)) if index is None or homes.days is None else index.error_at(homes.days)
        points = np.full((len(homes), 2), np.nan) if homes.position is None else homes.position
        return Holdings(values, deviations, districts, points, index_errors)

    @cached_property
    def _missed_in_districts(self) -> float:
        """The variance of what the model misses in a whole district today: of its level, and of its own trend."""
        of_levels = _between_districts(self._errors, self._places)
        index = self._model.index
        days = self._model.sales.days
        districts = np.unique(self._places)
        if index is None or not index.exists or days is None or len(districts) < 2:
            return of_levels
        dated = ~np.isnan(days)
        trends = LocalTrends.fit(days[dated], self._errors[dated], self._places[dated], districts.max() + 1)
        today = np.array([index.last_day])
        moves = [trends.change(district, today, float(days[dated].mean())) for district in districts]
        # Each move comes with its standard error, and what may have been missed is both.
        return of_levels + float(np.square(moves).sum()) / (len(districts) - 1)

    def _level_error(self) -> float:
        """How well today's level of the market is known, against the past levels that most sales were made at."""
        index = self._model.index
        days = self._model.sales.days
        if index is None or not index.exists or days is None:
            return 0.0
        dated = ~np.isnan(days)
        log_prices = self._errors[dated] + index.at(days[dated])
        return float(market_errors(index, days[dated], log_prices, np.array([np.median(days[dated])]))[0])

    def _of_districts(self, holdings: Holdings) -> float:
        """A district's homes share the chance in its sales' prices, and whatever the model has missed there.

        The misses cancel over the sales, so they count only as far as the book is spread otherwise than those are.
        """
        sales = np.bincount(self._places)
        is_known = holdings.districts != UNKNOWN
        amounts = np.bincount(holdings.districts[is_known], holdings.values[is_known], len(sales))
        beyond_share = amounts - amounts.sum() * sales / sales.sum()
        unplaced = holdings.values[~is_known].sum()
        missed = self._missed_in_districts * (beyond_share @ beyond_share + unplaced**2)
        chance = self._errors.var() * (np.square(amounts) @ (1 / np.maximum(sales, 1)) + unplaced**2 / sales.sum())
        return float(np.sqrt(missed + chance))

    def _of_homes(self, holdings: Holdings) -> float:
        """Each home's own error. Homes on one point are taken to err as one."""
        errors = self._model.errors
        # Errors have long tails, so their standard deviation is more than the 68% range suggests.
        tails = errors.std() / max(float(np.quantile(np.abs(errors), FSD_COVERAGE)), MIN_DEVIATION)
        own_deviations = np.sqrt(np.maximum(holdings.deviations**2 - holdings.index_errors**2, 0))
        amounts = holdings.values * own_deviations * max(tails, 1)
        placed = ~np.isnan(holdings.points[:, 0])
        points = np.unique(holdings.points[placed], axis=0, return_inverse=True)[1]
        return float(np.linalg.norm(np.concatenate([np.bincount(points, amounts[placed]), amounts[~placed]])))

    def total(self, holdings: Holdings, level: float) -> Total:
        value = float(holdings.values.sum())
        errors = {
            "market": float(np.hypot(self._level_error(), holdings.values @ holdings.index_errors / value)),
            "districts": self._of_districts(holdings) / value,
            "homes": self._of_homes(holdings) / value,
        }
        # A value is a median, and a sum of medians is not quite the sum to expect. The sales show by how much.
        prices = np.exp(self._model.sales.log_prices)
        expected = value * prices.sum() / (prices * np.exp(-self._model.errors)).sum()
        factor = np.exp(ndtri((1 + level) / 2) * np.linalg.norm(list(errors.values())))
        return Total(value, min(float(expected / factor), value), max(float(expected * factor), value), errors)
