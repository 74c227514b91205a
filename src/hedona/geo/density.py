"""Points, or kilometres of line, per square kilometre around each home."""

import threading
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from hedona.core.arrays import Array, Floats
from hedona.geo.coverage import widened
from hedona.geo.projection import metres_per_degree, to_space
from hedona.geo.shapes import segments, simple_parts, subdivide

BEADS_PER_RADIUS = 40
_TURN = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


class Density:
    """Lines are counted as evenly spaced beads. At the edge of the coverage, only the covered area divides."""

    def __init__(
        self,
        shapes: Array,
        coverage: Any,
        radius_m: float,
        *,
        by_length: bool,
        beads_per_radius: int = BEADS_PER_RADIUS,
    ) -> None:
        if by_length:
            _, lines, areas = simple_parts(shapes)
            spacing = radius_m / beads_per_radius
            spots, self._weight = _beads(np.concatenate([lines, shapely.get_rings(areas)]), spacing), spacing / 1000
        else:
            spots, self._weight = shapely.get_coordinates(shapely.centroid(shapes)), 1.0
        self._radius, self._coverage = radius_m, coverage
        self._interior = widened(coverage, -radius_m)
        shapely.prepare(self._interior)
        spots = spots[shapely.intersects_xy(coverage, *spots.T)]
        self._tree = KDTree(to_space(*spots.T), leafsize=32, balanced_tree=False)
        self._lock = threading.Lock()

    def per_km2(self, position: Floats) -> Floats:
        latitude, longitude = position.T
        counts = self._tree.query_ball_point(to_space(longitude, latitude), self._radius, return_length=True)
        area = np.full(len(position), np.pi * (self._radius / 1000) ** 2)
        with self._lock:
            if (near_edge := ~shapely.contains_xy(self._interior, longitude, latitude)).any():
                area[near_edge] *= self._covered_share(position[near_edge])
        density: Floats = counts * self._weight / area
        return density

    def _covered_share(self, position: Floats) -> Floats:
        degrees = self._radius / np.column_stack(metres_per_degree(position[:, 0]))
        circles = shapely.polygons(position[:, None, ::-1] + degrees[:, None] * _CIRCLE)
        share: Floats = shapely.area(shapely.intersection(circles, self._coverage)) / shapely.area(circles)
        return share


def _beads(lines: Array, spacing_m: float) -> Floats:
    first, last, line = segments(lines)
    steps = np.linalg.norm(to_space(*last.T) - to_space(*first.T), axis=1) / spacing_m
    starts = np.searchsorted(line, line)
    before = np.cumsum(steps) - steps
    # A phase taken from each line's own first point lets lines shorter than the spacing count on average.
    begin = before - before[starts] + (first[starts].sum(axis=1) * 123_456.789 + 0.5) % 1
    segment, step = subdivide((np.floor(begin + steps) - np.floor(begin)).astype(int))
    along = (step + 1 - begin[segment] % 1) / steps[segment]
    beads: Floats = first[segment] + along[:, None] * (last - first)[segment]
    return beads
