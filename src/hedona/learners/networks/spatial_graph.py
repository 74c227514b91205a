"""The green value paper's spatial graph (equation 13). Its nodes are sales; any other home only listens to them."""

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.spatial import KDTree

from hedona.core.arrays import Floats
from hedona.core.parallel import slices

# Without a cap, the edges of a dense city grow with the square of its sales.
MAX_NEIGHBOURS = 512
_ROWS_AT_ONCE = 4096


class SpatialGraph:
    """`points` are the nodes in metres, NaN where unknown. With `counts_self`, a degree includes the self-loop."""

    def __init__(self, points: Floats, radius_m: float, counts_self: bool) -> None:
        self._size, self._radius_m, self._counts_self = len(points), radius_m, counts_self
        self._placed = np.flatnonzero(~np.isnan(points[:, 0])).astype(np.int32)
        self._tree = KDTree(points[self._placed])
        self.among_nodes = self.edges_from(points, are_nodes=True)

    def edges_from(self, points: Floats, are_nodes: bool = False) -> csr_array:
        """Rows of A: 1 for each other node within the radius."""
        parts = [csr_array((0, self._size), dtype=np.float32)]
        for part in slices(len(points), _ROWS_AT_ONCE):
            placed = np.flatnonzero(~np.isnan(points[part, 0]))
            metres, found = self._tree.query(points[part][placed], MAX_NEIGHBOURS, distance_upper_bound=self._radius_m)
            homes, ranks = np.nonzero(np.isfinite(metres))
            rows, nodes = placed[homes], self._placed[found[homes, ranks]]
            other = nodes != (part.start + rows if are_nodes else -1)
            entries = np.ones(other.sum(), np.float32), (rows[other], nodes[other])
            parts.append(csr_array(entries, shape=(part.stop - part.start, self._size)))
        return vstack(parts, format="csr")

    def _degrees(self, edges: csr_array) -> Floats:
        return np.asarray(np.maximum(np.diff(edges.indptr) + self._counts_self, 1), np.float32)

    def normalised(self, edges: csr_array) -> tuple[csr_array, Floats]:
        """Rows of D^-1/2 A D^-1/2, and the weight of a self-loop in each. No home changes the degree of a node."""
        degrees, links = self._degrees(edges), edges.copy()
        links.data /= np.sqrt(
            np.repeat(degrees, np.diff(edges.indptr)) * self._degrees(self.among_nodes)[edges.indices]
        )
        return links, 1 / degrees
