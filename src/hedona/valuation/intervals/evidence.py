"""The sales with their held-out errors, as evidence of how well a home can be valued."""

from dataclasses import dataclass

import numpy as np

from hedona.core.arrays import Array, Floats, Ints
from hedona.core.coordinates import to_cartesian
from hedona.core.homes import Homes
from hedona.core.properties import UNKNOWN
from hedona.learners.base import NO_FOLD
from hedona.preprocessing.attributes import Levels, common_levels
from hedona.preprocessing.neighbours import Nearest, NeighbourIndex


@dataclass(frozen=True)
class EvidenceRule:
    """How many nearest sales are looked up, the quantile that caps an error's size, and what is added to each."""

    neighbours: int
    max_size_quantile: float
    added_size: float


class Evidence:
    """Looks up the errors around homes. A sold home is known by `own_sales`, the row of one of its sales.

    Among the nearest sales, those of its own group are hidden: `groups` are the folds or the properties. In a district
    its whole fold is, since a mean that lacked only its own error would give that error away to the trees.
    """

    def __init__(self, rule: EvidenceRule, sales: Homes, errors: Floats, folds: Ints, groups: Ints) -> None:
        self._rule = rule
        self._sales = sales
        self._folds = folds
        self._groups = groups
        self._index = NeighbourIndex(_points(sales))
        sizes = np.abs(errors)
        self.sizes = np.minimum(sizes, np.quantile(sizes, rule.max_size_quantile)).astype(np.float32) + rule.added_size
        self.mean_size = float(self.sizes.mean())
        self._districts: dict[str, _DistrictTotals] = {}

    def nearest(self, homes: Homes, own_sales: Ints) -> Nearest:
        nearest = self._index.nearest(_points(homes), self._rule.neighbours)
        own_groups = np.where(own_sales == UNKNOWN, UNKNOWN, self._groups[own_sales])
        return nearest.without(self._groups[nearest.rows] == own_groups[:, None])

    def in_district(self, homes: Homes, column: str, own_sales: Ints) -> tuple[Floats, Floats]:
        """The sum of the errors' sizes in each home's district, and how many sales there are."""
        if column not in self._districts:
            self._districts[column] = _DistrictTotals(self._sales.columns[column].values, self._folds, self.sizes)
        own_folds = np.where(own_sales == UNKNOWN, NO_FOLD, self._folds[own_sales])
        return self._districts[column].without(homes.columns[column].values, own_folds)


class _DistrictTotals:
    """Sums and counts by district and left-out fold. The last row is an unseen district, the last column no fold."""

    def __init__(self, districts: Array, folds: Ints, sizes: Floats) -> None:
        self._levels = Levels(common_levels(districts))
        cells = self._levels.codes(districts), folds
        sums = np.zeros((len(self._levels) + 1, folds.max() + 2))
        counts = np.zeros_like(sums)
        np.add.at(sums, cells, sizes)
        np.add.at(counts, cells, 1)
        self._sums = sums.sum(axis=1, keepdims=True) - sums
        self._counts = counts.sum(axis=1, keepdims=True) - counts

    def without(self, districts: Array, folds: Ints) -> tuple[Floats, Floats]:
        cells = self._levels.codes(districts), folds
        return self._sums[cells], self._counts[cells]


def _points(homes: Homes) -> Floats:
    return np.full((len(homes), 3), np.nan) if homes.position is None else to_cartesian(homes.position)
