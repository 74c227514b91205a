"""Bringing a comparable's price to a home's date, by the index of that home's district."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.homes import Homes
from hedona.core.properties import UNKNOWN
from hedona.metrics.local_trends import LocalTrends
from hedona.studies.districts import districts_among, districts_of
from hedona.studies.evaluation.segments import Segments
from hedona.studies.local_index.indexes import IndexedSales
from hedona.valuation.market_index.index import MarketIndex
from hedona.valuation.price_model import PriceModel

# Each sale has to be valued once, and a report on one home should not wait for a nation's.
MAX_SALES = 20_000


@dataclass(frozen=True)
class DistrictIndexes:
    """A model's market index, with each district's departure from it."""

    sales: Homes
    index: MarketIndex
    districts: Segments
    trends: LocalTrends

    @classmethod
    def of(cls, model: PriceModel) -> Self | None:
        """None if the model's sales have no index or no places."""
        districts = districts_of(model.sales)
        sales = None if districts is None else IndexedSales.of(model, MAX_SALES)
        if districts is None or sales is None:
            return None
        return cls(model.sales, sales.index, districts, sales.trends(districts))

    def log_growth(self, home: Homes, since: Floats) -> Floats:
        """From each of some days to one home's date. A home in no known district follows the market."""
        assert home.days is not None
        days = np.nan_to_num(np.append(since, home.days), nan=self.index.middle_day)
        levels = self.index.at(days)
        district = districts_among(self.sales, self.districts, home)[0]
        if district != UNKNOWN:
            levels = levels + self.trends.at(np.full(len(days), district), days)
        return np.asarray(levels[-1] - levels[:-1])
