"""A model's sales as evidence of the market's trend, and of each segment's departure from it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import DATE, Homes
from hedona.learners.baselines.ridge import Ridge
from hedona.metrics.local_trends import LocalTrends
from hedona.studies.evaluation.segments import Segments
from hedona.studies.local_index.market import MarketTrend
from hedona.valuation.market_index.index import MarketIndex
from hedona.valuation.price_model import PriceModel


def _on_one_day(sales: Homes, row: int) -> Homes:
    """The sales as if all were made on the day of one of them, with that day's interest rates and the like."""
    same_row = np.full(len(sales), row)
    return sales.with_columns({name: column.take(same_row) for name, column in sales.of_modality("time").items()})


@dataclass(frozen=True)
class IndexedSales:
    """A model's dated sales. `residuals` are their log prices less their quality and the market's level on the day."""

    index: MarketIndex
    rows: Ints
    days: Floats
    residuals: Floats

    @classmethod
    def of(cls, model: PriceModel) -> Self | None:
        """None if the model has no index.

        Its held-out errors would not do, since a learner that sees date and place has taken local trends out of them.
        So each sale is valued on one and the same day, by a fit that never saw it.
        """
        index = model.index
        if index is None or not index.exists:
            return None
        rows = np.flatnonzero(~model.sales.columns[DATE].missing)
        sales = model.sales.take(rows)
        days = sales.columns[DATE].values
        middle = int(np.argsort(days, kind="stable")[len(days) // 2])
        quality = model.predict(_on_one_day(sales, middle), model.fitted.folds[rows]) - index.at(days[[middle]])
        return cls(index, rows, days, sales.log_prices - quality - index.at(days))

    def steadied(self, model: PriceModel) -> Self:
        """With each sale's quality taken half from a hedonic regression.

        A flexible learner is the more exact, but every refit changes its view of old sales, and so revises the index.
        """
        sales = _on_one_day(model.sales.take(self.rows), 0)
        log_prices = sales.log_prices - self.index.at(self.days)
        regression = Ridge()
        regression.fit(sales, log_prices)
        return replace(self, residuals=(self.residuals + log_prices - regression.predict(sales)) / 2)

    def market(self) -> MarketTrend:
        return MarketTrend.fit(self.index, self.days, self.residuals)

    def trends(self, segments: Segments) -> LocalTrends:
        """`segments` divide all the model's sales."""
        return LocalTrends.fit(self.days, self.residuals, segments.places[self.rows], len(segments.names))
