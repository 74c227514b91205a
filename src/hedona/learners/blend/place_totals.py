"""The count and the mean prices of the sales in a home's building, street or district, and of those of its kind."""

from functools import cached_property

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.homes import Homes
from hedona.preprocessing.attributes import UNSEEN, Levels

NO_CELL = -1


class PlaceTotals:
    """Totals of the sales by cell. A cell is one place of one column, with the homes of all kinds or of one.

    Kinds are numbered from 0 to below `kind_count`, or are `UNSEEN`. With no kinds there are only whole places.
    """

    def __init__(
        self,
        sales: Homes,
        columns: list[str],
        kinds: Ints,
        kind_count: int,
        prices: list[Floats],
        folds: Ints,
        properties: Ints,
    ) -> None:
        self._levels = {name: Levels(dict.fromkeys(filter(None, sales.columns[name].values))) for name in columns}
        self._kind_count = kind_count
        self._folds = folds
        self._properties = properties
        self._quantities = [np.ones(len(sales)), *prices]
        keys = self._keys(sales, kinds)
        # The first cell stands for any that has no sales.
        self._cell_keys = np.unique(np.append(keys, NO_CELL))
        self._sale_cells = np.searchsorted(self._cell_keys, keys)
        self.cells_a_home: int = keys.shape[1]
        self._totals_without: dict[int, Floats] = {}

    def around(self, homes: Homes, kinds: Ints, fold: int) -> Floats:
        """For each home and each of its cells: the count and the sums of the prices, outside `fold`."""
        keys = self._keys(homes, kinds)
        cells = np.searchsorted(self._cell_keys, keys, "right") - 1
        return self._totals(fold)[np.where(self._cell_keys[cells] == keys, cells, 0)]

    def around_sales(self, rows: Ints, fold: int) -> Floats:
        """The same for some of the sales, each without the sales of its own property."""
        cells = self._sale_cells[rows]
        totals = self._totals(fold)[cells]
        is_counted = (self._folds[rows] != fold)[:, None] & (cells > 0)
        return np.asarray(totals - self._own_totals[rows] * is_counted[..., None])

    @cached_property
    def _own_totals(self) -> Floats:
        """For each sale and each of its cells, the part of the totals that its own property's sales make up."""
        pairs = self._properties[:, None].astype(np.int64) * len(self._cell_keys) + self._sale_cells
        groups = np.unique(pairs, return_inverse=True)[1].reshape(pairs.shape)
        return self._sums(groups, np.ones(len(groups), bool))[groups]

    def _keys(self, homes: Homes, kinds: Ints) -> Ints:
        """A number for each of a home's cells, or `NO_CELL`."""
        places = np.column_stack([levels.codes(homes.columns[name].values) for name, levels in self._levels.items()])
        whole = (places.astype(np.int64) * len(self._levels) + np.arange(len(self._levels))) * (self._kind_count + 1)
        whole[places == UNSEEN] = NO_CELL
        if not self._kind_count:
            return whole
        has_cell = (places != UNSEEN) & (kinds != UNSEEN)[:, None]
        return np.hstack([whole, np.where(has_cell, whole + 1 + kinds[:, None], NO_CELL)])

    def _totals(self, fold: int) -> Floats:
        if fold not in self._totals_without:
            totals = self._sums(self._sale_cells, self._folds != fold)
            totals[0] = 0
            self._totals_without[fold] = totals
        return self._totals_without[fold]

    def _sums(self, groups: Ints, counted: Bools) -> Floats:
        """Each quantity's sum in each group. `groups` has a row a sale."""
        sums = [np.bincount(groups.ravel(), np.repeat(each * counted, groups.shape[1])) for each in self._quantities]
        return np.column_stack(sums)
