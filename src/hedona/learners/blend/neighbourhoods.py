"""The sales around a home, as the default model's trees see them."""

from dataclasses import dataclass

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Homes, Tag
from hedona.preprocessing.neighbours import Nearest, NeighbourIndex


@dataclass(frozen=True)
class NeighbourSearch:
    """How many nearest sales are looked up, and the elasticity that makes their prices comparable across areas."""

    count: int
    area_elasticity: float


class Neighbourhoods:
    """Finds the sales around homes. `prices` are their log prices, plain and then allowing for floor area."""

    def __init__(
        self, search: NeighbourSearch, sales: Homes, plane: Floats, log_prices: Floats, folds: Ints, properties: Ints
    ) -> None:
        self._count = search.count
        self._index = NeighbourIndex(plane)
        self._plane = plane
        self._folds = folds
        self._properties = properties
        prices = [log_prices]
        for area in sales.tagged(Tag.AREA).values():
            known = area.values > 0
            if known.any():
                log_areas = np.log(np.where(known, area.values, np.median(area.values[known])))
                prices.append(log_prices - search.area_elasticity * log_areas)
        # Trees that never met a home without neighbours read its NaN as 0, so 0 has to be typical.
        self.prices = [(values - np.median(values).round(1)).astype(np.float32) for values in prices]
        self.squares = [values**2 for values in self.prices]

    def around(self, plane: Floats) -> Nearest:
        """The sales nearest to some points."""
        return self._index.nearest(plane, self._count)

    def around_sales(self) -> Nearest:
        """Each sale's neighbours, but for the sales of its own property."""
        nearest = self.around(self._plane)
        return nearest.without(self._properties[nearest.rows] == self._properties[:, None])

    def without_fold(self, nearest: Nearest, fold: int) -> Nearest:
        return nearest.without(self._folds[nearest.rows] == fold)
