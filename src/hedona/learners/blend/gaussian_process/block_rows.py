"""Multiplying a few rows of a wide block by a tile's slopes, as is done for every tile."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from hedona.core.arrays import Floats, Ints


class BlockRows:
    """A block of a design. If no row has more than one entry, as with a category, a product is a mere lookup."""

    def __init__(self, block: Any) -> None:
        self._block = block
        self._columns: Ints | None = None
        if issparse(block) and (entries := np.diff(block.indptr)).max(initial=0) <= 1:
            self._columns = np.zeros(len(entries), int)
            self._columns[entries > 0] = block.indices
            self._values = np.zeros(len(entries))
            self._values[entries > 0] = block.data

    def times(self, rows: Ints, slopes: Floats) -> Floats:
        """For each of some ascending rows, its product with each row of `slopes`."""
        if self._columns is not None:
            return np.asarray((slopes[:, self._columns[rows]] * self._values[rows]).T)
        # Picking rows of a sparse block is slow, and needless when they are all wanted.
        chosen = self._block if len(rows) == self._block.shape[0] else self._block[rows]
        return np.asarray(chosen @ slopes.T.astype(float))
