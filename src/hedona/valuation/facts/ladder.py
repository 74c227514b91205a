"""The ladder of places: building, street, postcode, district, town. It finds the sales that lie where a home does."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hedona.core.arrays import Array, Floats, Ints
from hedona.core.coordinates import to_cartesian
from hedona.core.homes import Homes
from hedona.core.properties import stable_hashes
from hedona.preprocessing.attributes import UNSEEN, Levels, common_levels
from hedona.preprocessing.neighbours import NeighbourIndex
from hedona.tables.places.ladder import rungs


@dataclass(frozen=True)
class PoolRule:
    """How the sales around a home are chosen and weighted.

    Attributes:
        size: How many are taken.
        sales_from_above: The next rung up weighs as much as this many sales of a rung, which shrinks towards it.
        half_weight_rank: Around a pin, the sale of this rank in distance weighs half as much as the nearest.
    """

    size: int
    sales_from_above: float
    half_weight_rank: float


@dataclass(frozen=True)
class Pools:
    """For each home, some rows of the sales and how much each one's place counts. An empty slot weighs 0."""

    sales: Ints
    weights: Floats


class Rung:
    """The sales in each place of one column."""

    def __init__(self, places: Array, lots: Array) -> None:
        self.levels = Levels(level for level in common_levels(places) if level is not None)
        codes = self.levels.codes(places)
        known = np.flatnonzero(codes != UNSEEN)
        self.sales = known[np.lexsort((lots[known], codes[known]))]
        # The last item, which is 0, is for a place that no sale has.
        self.counts = np.bincount(codes[known], minlength=len(self.levels) + 1)
        self.starts = np.cumsum(self.counts) - self.counts


class Ladder:
    """Finds pools of sales around homes: by the pin if a home has one, and else by the rungs that the sales know."""

    def __init__(self, sales: Homes, rule: PoolRule) -> None:
        self._sales = sales
        self._rule = rule

    @cached_property
    def _lots(self) -> Array:
        return stable_hashes(self._sales, 0)

    @cached_property
    def rungs(self) -> dict[str, Rung]:
        names = [name for name in rungs(self._sales) if not self._sales.columns[name].missing.all()]
        return {name: Rung(self._sales.columns[name].values, self._lots) for name in names}

    @cached_property
    def _anywhere(self) -> Ints:
        return np.argsort(self._lots, kind="stable")[: self._rule.size]

    @cached_property
    def _by_position(self) -> NeighbourIndex:
        assert self._sales.position is not None
        return NeighbourIndex(to_cartesian(self._sales.position))

    def around_pins(self, position: Floats) -> Pools:
        nearest = self._by_position.nearest(to_cartesian(position), self._rule.size)
        by_rank = 1 / (1 + np.arange(self._rule.size) / self._rule.half_weight_rank)
        return Pools(nearest.rows, np.where(np.isfinite(nearest.metres), by_rank, 0))

    def by_rungs(self, homes: Homes) -> Pools:
        """Each rung fills what room the finer ones have left, and the market as a whole fills the rest."""
        size = self._rule.size
        sales = np.zeros((len(homes), size), int)
        weights = np.zeros((len(homes), size))
        filled = np.zeros(len(homes), int)
        weight_left = np.ones(len(homes))

        def add(rows: Ints, starts: Ints, counts: Ints, share: Floats) -> None:
            taken = np.minimum(counts, size - filled)
            offsets = np.arange(size) - filled[:, None]
            is_new = (offsets >= 0) & (offsets < taken[:, None])
            sales[is_new] = rows[(starts[:, None] + offsets)[is_new]]
            weights[is_new] = np.repeat(weight_left * share / np.maximum(taken, 1), taken)
            filled[:] += taken
            weight_left[:] *= 1 - share

        for name, rung in self.rungs.items():
            codes = rung.levels.codes(homes.columns[name].values)
            counts = rung.counts[codes]
            add(rung.sales, rung.starts[codes], counts, counts / (counts + self._rule.sales_from_above))
        anywhere = np.full(len(homes), len(self._anywhere))
        add(self._anywhere, np.zeros(len(homes), int), anywhere, np.ones(len(homes)))
        return Pools(sales, weights)
