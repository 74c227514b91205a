"""The market index with each district's departure from it, for bringing a comparable's price to a home's date."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.coordinates import to_cartesian
from hedona.core.homes import Homes, Tag
from hedona.metrics.local_trends import LocalTrends
from hedona.metrics.splits import coarsest_cells
from hedona.preprocessing.attributes import UNSEEN, Levels, common_levels
from hedona.preprocessing.neighbours import NeighbourIndex
from hedona.valuation.market_index.index import MarketIndex

MAX_DISTRICTS = 100
# With fewer sales than this on average, a district says little on its own. To show its own trend, it needs more.
MIN_SALES_A_DISTRICT = 30
SALES_FOR_A_TREND = 150
MIN_MAP_CELLS = 6


def district_column(sales: Homes, wanted_sales: int = SALES_FOR_A_TREND) -> str | None:
    """The finest column of places with so many sales to a district, or else the coarsest that is of any use."""
    most = min(MAX_DISTRICTS, len(sales) // MIN_SALES_A_DISTRICT)
    counts = {
        name: len(set(column.values[~column.missing]))
        for name, column in sales.districts.items()
        if column.tags.isdisjoint({Tag.STREET, Tag.BUILDING})
    }
    usable = {name: count for name, count in counts.items() if 2 <= count <= most}
    large = [name for name, count in usable.items() if count * wanted_sales <= len(sales)]
    return max(large, key=usable.__getitem__) if large else min(usable, key=usable.__getitem__, default=None)


class Districts:
    """The sales' districts by number: those of `district_column`, or else large cells of the map."""

    def __init__(self, sales: Homes) -> None:
        self._column = district_column(sales)
        self._nearby = None if sales.position is None else NeighbourIndex(to_cartesian(sales.position))
        self.of_sales: Ints = np.full(len(sales), UNSEEN)
        if self._column is not None:
            self._names = Levels(filter(None, common_levels(sales.columns[self._column].values)))
            self.of_sales = self._names.codes(sales.columns[self._column].values)
        elif sales.position is not None and (cells := coarsest_cells(sales, MIN_MAP_CELLS)) is not None:
            is_placed = ~np.isnan(sales.position[:, 0])
            self.of_sales[is_placed] = np.unique(cells[is_placed], return_inverse=True)[1]

    def of(self, homes: Homes) -> Ints:
        """Each home's district: by its own name for it, or else that of the nearest sale, or else `UNSEEN`."""
        districts = np.full(len(homes), UNSEEN)
        if self._column is not None:
            districts = self._names.codes(homes.columns[self._column].values)
        unnamed = np.flatnonzero(districts == UNSEEN)
        if self._nearby is not None and homes.position is not None and len(unnamed):
            nearest = self._nearby.nearest(to_cartesian(homes.position[unnamed]), 1)
            districts[unnamed] = np.where(np.isfinite(nearest.metres[:, 0]), self.of_sales[nearest.rows[:, 0]], UNSEEN)
        return districts


@dataclass(frozen=True)
class DistrictIndexes:
    """A market's index and, if it has districts, their trends against it."""

    index: MarketIndex
    trends: LocalTrends | None

    @classmethod
    def fit(cls, index: MarketIndex, days: Floats, districts: Ints, residuals: Floats) -> Self:
        """`residuals` are the sales' log prices less the index, and less what their facts and places add."""
        usable = (districts != UNSEEN) & ~np.isnan(days)
        if not index.exists or len(np.unique(districts[usable])) < 2:
            return cls(index, None)
        return cls(index, LocalTrends.fit(days[usable], residuals[usable], districts[usable], districts.max() + 1))

    def at(self, districts: Ints, days: Floats) -> Floats:
        """Log levels, which are 0 at the latest sale, in the shape of `days`. `UNSEEN` follows the market."""
        districts = np.broadcast_to(districts, days.shape).ravel()
        known_days = np.nan_to_num(days.ravel(), nan=self.index.middle_day)
        levels = self.index.at(known_days)
        if self.trends is not None:
            latest = np.full(len(districts), self.index.last_day)
            departures = self.trends.at(districts, known_days) - self.trends.at(districts, latest)
            levels = levels + np.where(districts == UNSEEN, 0, departures)
        return np.asarray(levels.reshape(days.shape))
