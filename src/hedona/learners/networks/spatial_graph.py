"""The green value paper's spatial graph (equation 13). Its nodes are sales; any other home only listens to them."""

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.spatial import KDTree

from hedona.core.arrays import Floats
from hedona.core.parallel import slices

_ROWS_AT_ONCE = 4096


class SpatialGraph:
    """Links between each home and its nearest nodes within a radius.

    `points` are the nodes in metres, NaN where unknown. With `counts_self`, a degree includes the self-loop.
    """

    def __init__(self, points: Floats, radius_m: float, max_neighbours: int, counts_self: bool) -> None:
        self._size = len(points)
        self._radius_m = radius_m
        self._max_neighbours = max_neighbours
        self._counts_self = counts_self
        self._placed = np.flatnonzero(~np.isnan(points[:, 0])).astype(np.int32)
        self._tree = KDTree(points[self._placed])
        self.among_nodes = self.edges_from(points, are_nodes=True)

    def edges_from(self, points: Floats, are_nodes: bool = False) -> csr_array:
        """Rows of A: 1 for each other node within the radius."""
        blocks = [csr_array((0, self._size), dtype=np.float32)]
        for part in slices(len(points), _ROWS_AT_ONCE):
            block = points[part]
            placed = np.flatnonzero(~np.isnan(block[:, 0]))
            metres, nearest = self._tree.query(block[placed], self._max_neighbours, distance_upper_bound=self._radius_m)
            homes, ranks = np.nonzero(np.isfinite(metres))
            rows = placed[homes]
            nodes = self._placed[nearest[homes, ranks]]
            if are_nodes:
                is_other = nodes != part.start + rows
                rows = rows[is_other]
                nodes = nodes[is_other]
            ones = np.ones(len(rows), np.float32)
            blocks.append(csr_array((ones, (rows, nodes)), shape=(len(block), self._size)))
        return vstack(blocks, format="csr")

    def _degrees(self, edges: csr_array) -> Floats:
        degrees = np.diff(edges.indptr) + self._counts_self
        return np.asarray(np.maximum(degrees, 1), np.float32)

    def normalised(self, edges: csr_array) -> tuple[csr_array, Floats]:
        """Rows of D^-1/2 A D^-1/2, and the weight of a self-loop in each. No home changes the degree of a node."""
        degrees = self._degrees(edges)
        home_degree_of_edge = np.repeat(degrees, np.diff(edges.indptr))
        node_degree_of_edge = self._degrees(self.among_nodes)[edges.indices]
        links = edges.copy()
        links.data /= np.sqrt(home_degree_of_edge * node_degree_of_edge)
        return links, 1 / degrees
