"""The sales of an audit with the values to be judged, and the roll that they come from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.homes import DATE, Column, Homes, Tag
from hedona.metrics.local_trends import LocalTrends
from hedona.metrics.ratio_study import fences, ratio_study
from hedona.studies.districts import districts_of
from hedona.studies.local_index.market import MarketTrend
from hedona.valuation.market_index.index import MarketIndex, like_for_like_prices


@dataclass(frozen=True)
class Estimates:
    """A value for each home, NaN where it has none, with any ranges and grades of confidence."""

    values: Floats
    low: Floats | None = None
    high: Floats | None = None
    confidence: Array | None = None

    @property
    def is_given(self) -> Bools:
        return np.isfinite(self.values) & (self.values > 0)

    def take(self, rows: Array) -> Self:
        others = (None if given is None else given[rows] for given in (self.low, self.high, self.confidence))
        return type(self)(self.values[rows], *others)


@dataclass(frozen=True)
class TimeAdjustment:
    """The indexes that brought some sales' prices to a day. `districts` has each sale's number among `trends`."""

    day: float
    market: MarketTrend
    trends: LocalTrends | None
    districts: Ints

    def take(self, rows: Array) -> Self:
        return replace(self, districts=self.districts[rows])

    def level_error(self, sale_days: Floats) -> float:
        """The standard error, in logs, that the adjusted prices share."""
        of_districts = 0.0 if self.trends is None else self.trends.level_error(self.day, self.districts, sale_days)
        return float(np.hypot(self.market.level_error(self.day, sale_days), of_districts))


@dataclass(frozen=True)
class Sample:
    """Sales and their estimates. `prices` are at the values' date, and `groups` are the columns to compare by."""

    sales: Homes
    estimates: Estimates
    prices: Floats
    groups: dict[str, Column] = field(default_factory=dict)
    adjustment: TimeAdjustment | None = None

    def __len__(self) -> int:
        return len(self.sales)

    @property
    def values(self) -> Floats:
        return self.estimates.values

    @property
    def paid(self) -> Floats:
        assert self.sales.prices is not None
        return self.sales.prices

    @cached_property
    def log_ratios(self) -> Floats:
        return np.log(self.values / self.prices)

    @cached_property
    def tamed_log_ratios(self) -> Floats:
        """With the extreme ones pulled in to the fences, so that a few faulty prices decide no mean."""
        return np.clip(self.log_ratios, *fences(self.log_ratios))

    def take(self, rows: Array) -> Self:
        groups = {name: column.take(rows) for name, column in self.groups.items()}
        adjustment = None if self.adjustment is None else self.adjustment.take(rows)
        return type(self)(self.sales.take(rows), self.estimates.take(rows), self.prices[rows], groups, adjustment)

    @property
    def level_error(self) -> float:
        """The standard error of the prices' level that comes of bringing them to the values' date."""
        return 0.0 if self.adjustment is None else self.adjustment.level_error(self.sales.columns[DATE].values)

    def ratio_study(self, market: str, seed: int) -> dict[str, float | None]:
        return ratio_study(self.prices, self.values, seed, market=market, level_error=self.level_error)


@dataclass(frozen=True)
class Roll:
    """Every home that has a value, once. `is_sold` marks those sold just before the values' date.

    `is_unsold` marks those with no price in the years before it. A home that sold between the two is neither.
    """

    homes: Homes
    values: Floats
    is_sold: Bools
    is_unsold: Bools


def _sales_to_index(sample: Sample) -> Homes:
    """The sales, if the homes are described. If not, their prices over their values, as assessors index them."""
    sales = sample.sales
    if sales.tagged(Tag.AREA):
        return sales
    valued = sample.take(sample.estimates.is_given)
    tamed_ratios = np.exp(-valued.tamed_log_ratios)
    return Homes(valued.sales.rows, {DATE: valued.sales.columns[DATE]}, prices=tamed_ratios)


def brought_to(day: float, sample: Sample) -> Sample | None:
    """Dated sales with their prices moved to a day by their district's index. None if they span too short a time."""
    indexed = _sales_to_index(sample)
    index = MarketIndex.fit(indexed)
    if index is None or not index.exists:
        return None
    indexed_days = indexed.columns[DATE].values
    market = MarketTrend.fit(index, indexed_days, like_for_like_prices(indexed) - index.at(indexed_days))
    days = sample.sales.columns[DATE].values
    target_days = np.full(len(sample), day)
    prices = sample.paid * np.exp(index.at(target_days) - index.at(days))

    districts = districts_of(sample.sales)
    if districts is None:
        return replace(sample, prices=prices, adjustment=TimeAdjustment(day, market, None, np.zeros(len(sample), int)))
    valued = sample.estimates.is_given
    residuals = np.log(prices[valued] / sample.values[valued])
    trends = LocalTrends.fit(days[valued], residuals, districts.places[valued], len(districts.names))
    prices *= np.exp(trends.at(districts.places, target_days) - trends.at(districts.places, days))
    return replace(sample, prices=prices, adjustment=TimeAdjustment(day, market, trends, districts.places))
