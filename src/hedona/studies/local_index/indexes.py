"""A model's index for the whole market with its errors, and each segment's departure from it."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import DATE, Homes
from hedona.metrics.local_trends import LocalTrends
from hedona.metrics.ratio_study import fences
from hedona.studies.evaluation.segments import Segments
from hedona.valuation.market_index.index import MAX_PERIODS, YEAR, MarketIndex
from hedona.valuation.market_index.trend import smooth
from hedona.valuation.price_model import PriceModel

MIN_NOISE_VARIANCE = 1e-6


def _on_one_day(sales: Homes, row: int) -> Homes:
    """The sales as if all were made on the day of one of them, with that day's interest rates and the like."""
    same_row = np.full(len(sales), row)
    return sales.with_columns({name: column.take(same_row) for name, column in sales.of_modality("time").items()})


def market_errors(index: MarketIndex, sale_days: Floats, log_prices: Floats, days: Floats) -> Floats:
    """The standard error of the index's change from each of the ascending `days` to the latest sale.

    `log_prices` are constant-quality ones, with the market's movement in them.
    """
    periods = np.searchsorted(
        np.linspace(index.first_day, index.last_day, MAX_PERIODS, endpoint=False), sale_days, "right"
    )
    periods = np.unique(periods, return_inverse=True)[1]
    counts = np.bincount(periods)
    levels = np.bincount(periods, log_prices) / counts
    years = np.bincount(periods, sale_days - index.first_day) / counts / YEAR
    noise = max(float(np.var(log_prices - index.at(sale_days))), MIN_NOISE_VARIANCE)
    wanted = (np.append(np.clip(days, index.first_day, index.last_day), index.last_day) - index.first_day) / YEAR
    return smooth(years, levels - levels.mean(), noise / counts, wanted, len(days)).errors[:-1]


@dataclass(frozen=True)
class IndexedSales:
    """A model's dated sales. `residuals` are their log prices less their quality and the market's level on the day."""

    index: MarketIndex
    rows: Ints
    days: Floats
    residuals: Floats

    @classmethod
    def of(cls, model: PriceModel, max_sales: int | None = None) -> Self | None:
        """None if the model has no index. With `max_sales`, more than that are thinned evenly.

        Its held-out errors would not do, since a learner that sees date and place has taken local trends out of them.
        So each sale is valued on one and the same day, by a fit that never saw it.
        """
        index = model.index
        if index is None or not index.exists:
            return None
        rows = np.flatnonzero(~model.sales.columns[DATE].missing)
        if max_sales is not None:
            rows = rows[:: math.ceil(len(rows) / max_sales)]
        sales = model.sales.take(rows)
        days = sales.columns[DATE].values
        middle = int(np.argsort(days, kind="stable")[len(days) // 2])
        quality = model.predict(_on_one_day(sales, middle), model.fitted.folds[rows]) - index.at(days[[middle]])
        return cls(index, rows, days, sales.log_prices - quality - index.at(days))

    def errors_at(self, days: Floats) -> Floats:
        tamed = np.clip(self.residuals, *fences(self.residuals))
        return market_errors(self.index, self.days, tamed + self.index.at(self.days), days)

    def trends(self, segments: Segments) -> LocalTrends:
        """`segments` divide all the model's sales."""
        return LocalTrends.fit(self.days, self.residuals, segments.places[self.rows], len(segments.names))
