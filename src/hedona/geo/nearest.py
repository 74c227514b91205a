"""The distance in metres from homes to the nearest point, line or edge of an area."""

import threading

import numpy as np
import shapely
from scipy.spatial import KDTree

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.coordinates import EARTH_RADIUS_M
from hedona.core.parallel import thread_map
from hedona.geo.projection import to_space
from hedona.geo.shapes import segments, simple_parts, subdivide

TOLERANCE_M = 0.05
_LONGEST_EDGE_M = 24.0
_CHUNK = 2**13
_CELL_DEGREES = 0.004


class DistanceIndex:
    """A search tree over shapes. Edges are cut short and found through their corners, and a point is a bare corner."""

    def __init__(self, shapes: Array) -> None:
        points, lines, self._areas = simple_parts(shapes)
        first, last, line = segments(np.concatenate([lines, shapely.get_rings(self._areas)]))
        lengths = np.linalg.norm(to_space(*last.T) - to_space(*first.T), axis=1)
        cuts = np.ceil(lengths / _LONGEST_EDGE_M).astype(int).clip(1)
        segment, step = subdivide(cuts + (np.diff(line, append=-1) != 0))  # a line's last segment keeps its end
        along = first[segment] + (step / cuts[segment])[:, None] * (last - first)[segment]
        self._corners = to_space(*np.concatenate([along, shapely.get_coordinates(points)]).T)
        # Row i leads from corner i to the next. It is zero at the end of a line, and so in the last row.
        self._edges = np.zeros_like(self._corners)
        joined = np.flatnonzero(np.diff(line[segment]) == 0)
        self._edges[joined] = self._corners[joined + 1] - self._corners[joined]
        self._squares = np.maximum((self._edges**2).sum(axis=1), 1e-12)
        # With one axis upright the tree's boxes lie flat on the ground, and a search visits fewer of them.
        self._axes = np.linalg.svd(self._corners[:1])[2].T
        self._tree = KDTree(self._levelled(self._corners), balanced_tree=False, compact_nodes=False)
        self._has_edges = len(first) > 0
        self._area_tree = shapely.STRtree(self._areas)
        shapely.prepare(self._areas)
        self._lock = threading.Lock()  # prepared shapes build their indexes when first asked

    def metres(self, position: Floats) -> Floats:
        """0 inside an area."""
        if len(position) <= _CHUNK:
            return self._metres(position)
        # Neighbours share cells of `_inside_areas` and branches of the tree.
        order = np.argsort(_cells(position))
        chunks = np.array_split(position[order], len(position) // _CHUNK)
        metres = np.empty(len(position))
        metres[order] = np.concatenate(thread_map(self._metres, chunks))
        return metres

    def _metres(self, position: Floats) -> Floats:
        homes = to_space(position[:, 1], position[:, 0])
        if self._has_edges:
            chords = np.zeros(len(homes))
            if (outside := ~self._inside_areas(position)).any():
                chords[outside] = self._to_edges(homes[outside], neighbours=2)
        else:
            chords = self._tree.query(self._levelled(homes))[0]
        arcs: Floats = 2 * EARTH_RADIUS_M * np.arcsin(np.minimum(chords / (2 * EARTH_RADIUS_M), 1))
        return arcs

    def _inside_areas(self, position: Floats) -> Bools:
        """Areas are looked up for each cell of homes, since making a shape of every home costs more than the test."""
        order = np.argsort(cells := _cells(position), kind="stable")
        starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
        low, high = (extreme.reduceat(position[order, ::-1], starts) for extreme in (np.minimum, np.maximum))
        cell, area = self._area_tree.query(shapely.box(*low.T, *high.T))
        pair, step = subdivide(np.diff(starts, append=len(order))[cell])
        home, inside = order[starts[cell[pair]] + step], np.zeros(len(position), bool)
        with self._lock:
            inside[home[shapely.contains_xy(self._areas[area[pair]], position[home, 1], position[home, 0])]] = True
        return inside

    def _levelled(self, points: Floats) -> Floats:
        levelled: Floats = np.einsum("ij,jk->ik", points, self._axes)
        return levelled

    def _to_edges(self, homes: Floats, neighbours: int) -> Floats:
        neighbours = min(neighbours, len(self._corners))
        found = self._tree.query(self._levelled(homes), neighbours)
        reach, corners = (part.reshape(len(homes), -1) for part in found)
        touching = np.hstack([corners, corners - 1])
        offsets, edges = homes[:, None] - self._corners[touching], self._edges[touching]
        along = np.clip(np.einsum("ijk,ijk->ij", offsets, edges) / self._squares[touching], 0, 1)
        offsets -= along[..., None] * edges
        best: Floats = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets).min(axis=1))
        # Any other edge has both ends beyond `reach`, which limits how near its middle can come.
        nearest_other = np.sqrt(np.maximum(reach[:, -1] ** 2 - (_LONGEST_EDGE_M / 2) ** 2, 0))
        unsure = nearest_other < best - TOLERANCE_M
        if unsure.any() and neighbours < len(self._corners):
            best[unsure] = self._to_edges(homes[unsure], 4 * neighbours)
        return best


def _cells(position: Floats) -> Ints:
    row, column = ((position + 360) / _CELL_DEGREES).astype(np.int64).T
    cells: Ints = row * 2**20 + column
    return cells
