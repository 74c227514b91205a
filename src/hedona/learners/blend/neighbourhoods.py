"""The sales around a home, as the default model's trees see them."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Homes, Tag
from hedona.learners.blend.place_totals import PlaceTotals
from hedona.preprocessing.attributes import UNSEEN, Levels
from hedona.preprocessing.design_matrix import Design, DesignEncoder
from hedona.preprocessing.neighbours import Nearest, NeighbourIndex

NEIGHBOURS = 40
AREA_ELASTICITY = 0.7


@dataclass(frozen=True)
class NeighbourSearch:
    """How the sales around a home are found and compared.

    Attributes:
        count: How many nearest sales are looked up.
        area_elasticity: What makes their prices comparable across floor areas.
        kind: The category that says what kind of home one is, such as a flat or a house, if any does.
        kinds: Its levels.
    """

    count: int
    area_elasticity: float
    kind: str | None = None
    kinds: list[str | None] = field(default_factory=list)

    @classmethod
    def suited_to(cls, sales: Homes, encoder: DesignEncoder, design: Design, log_prices: Floats) -> Self:
        """The kind is the small category that explains most of the prices."""
        explained = {}
        for place, (name, levels) in enumerate(encoder.categories.levels.items()):
            column = sales.columns[name]
            if column.modality == "attributes" and not column.tags and 1 < len(levels) <= encoder.max_dense_levels:
                groups = design.codes[:, place] - UNSEEN
                sums = np.bincount(groups, log_prices - log_prices.mean())
                explained[name] = float((sums**2 / np.maximum(np.bincount(groups), 1)).sum())
        if not explained:
            return cls(NEIGHBOURS, AREA_ELASTICITY)
        kind = max(explained, key=explained.__getitem__)
        return cls(NEIGHBOURS, AREA_ELASTICITY, kind, encoder.categories.levels[kind])


class Neighbourhoods:
    """Finds the sales around homes. `prices` are their log prices, plain and then allowing for floor area."""

    def __init__(
        self, search: NeighbourSearch, sales: Homes, plane: Floats, log_prices: Floats, folds: Ints, properties: Ints
    ) -> None:
        self._count = search.count
        self._sales = sales
        self._place_totals: dict[tuple[str, ...], PlaceTotals] = {}
        self._kind = search.kind
        self._kind_levels = Levels(search.kinds)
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

    def kinds_of(self, homes: Homes) -> Ints:
        if self._kind is None:
            return np.full(len(homes), UNSEEN)
        return self._kind_levels.codes(homes.columns[self._kind].values)

    def place_totals(self, columns: list[str]) -> PlaceTotals:
        key = tuple(columns)
        if key not in self._place_totals:
            self._place_totals[key] = PlaceTotals(
                self._sales,
                columns,
                self.kinds_of(self._sales),
                len(self._kind_levels),
                self.prices,
                self._folds,
                self._properties,
            )
        return self._place_totals[key]

    def around(self, plane: Floats) -> Nearest:
        """The sales nearest to some points."""
        return self._index.nearest(plane, self._count)

    def around_sales(self) -> Nearest:
        """Each sale's neighbours, but for the sales of its own property."""
        nearest = self.around(self._plane)
        return nearest.without(self._properties[nearest.rows] == self._properties[:, None])

    def without_fold(self, nearest: Nearest, fold: int) -> Nearest:
        return nearest.without(self._folds[nearest.rows] == fold)
