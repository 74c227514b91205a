"""The green value paper's spatial graph (equation 13). Its nodes are sales; any other home only listens to them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from hedona.core.arrays import Floats, Ints
from hedona.core.parallel import slices
from hedona.features.neighbours import NeighbourIndex

NO_NODE = -1
# Without a cap, the edges of a dense city grow with the square of its sales.
MOST_NEIGHBOURS = 512
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class SpatialGraph:
    """`points` are the nodes in metres, NaN where unknown. With `counts_self`, a degree includes the self-loop."""

    points: Floats
    radius_m: float
    counts_self: bool

    @cached_property
    def _index(self) -> NeighbourIndex:
        return NeighbourIndex(self.points)

    def _links(self, points: Floats, nodes: Ints) -> csr_array:
        """Rows of A: 1 for each other sale within the radius."""
        parts = [csr_array((0, len(self.points)), dtype=np.float32)]
        for part in slices(len(points), _ROWS_AT_ONCE):
            nearest = self._index.nearest(points[part], MOST_NEIGHBOURS + 1)
            linked = (nearest.metres < self.radius_m) & (nearest.rows != nodes[part, None])
            starts = np.concatenate([[0], np.cumsum(linked.sum(axis=1))])
            entries = (np.ones(starts[-1], np.float32), nearest.rows[linked], starts)
            parts.append(csr_array(entries, shape=(len(linked), len(self.points))))
        return vstack(parts, format="csr")

    def _degrees(self, links: csr_array) -> Floats:
        return np.maximum(np.diff(links.indptr) + self.counts_self, 1).astype(np.float32)

    @cached_property
    def _node_degrees(self) -> Floats:
        return self._degrees(self._links(self.points, np.arange(len(self.points))))

    def rows(self, points: Floats, nodes: Ints) -> tuple[csr_array, Floats]:
        """The homes' rows of D^-1/2 A D^-1/2, and the weight that a self-loop would have in each.

        `nodes` says which node each home is, or `NO_NODE`. No home changes a node's degree.
        """
        links = self._links(points, nodes)
        degrees = self._degrees(links)
        links.data /= np.sqrt(np.repeat(degrees, np.diff(links.indptr)) * self._node_degrees[links.indices])
        return links, 1 / degrees
