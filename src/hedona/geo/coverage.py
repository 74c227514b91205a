"""The area in which a source of places can be taken for complete. Shapes are in longitude and latitude."""

from typing import Any

import numpy as np
import shapely

from hedona.core.arrays import Array, Floats
from hedona.geo.projection import metres_per_degree


def widened(area: Any, metres: float) -> Any:
    """Grown on every side, or shrunk if `metres` is negative, by at least that much."""
    _, south, _, north = area.bounds
    scale = np.ravel(metres_per_degree(np.array([min(max(abs(south), abs(north)), 85)])))
    return shapely.transform(shapely.transform(area, lambda xy: xy * scale).buffer(metres), lambda xy: xy / scale)


def outline(spots: Floats) -> Any:
    return shapely.convex_hull(shapely.linestrings(np.concatenate([spots, spots[:1]])))


def estimate_coverage(shapes: Array, reach_m: float | None, box: Any = None) -> Any:
    """The places' outline with a margin, within the box that the file states.

    Few files state their area. A thousand stops trace it closely, while five stations say little of it.
    """
    hull = outline(shapely.get_coordinates(shapes))
    if reach_m is None:
        east, north = metres_per_degree(np.array([hull.centroid.y]))
        spacing = np.sqrt(hull.area * east[0] * north[0] / len(shapes))
        reach_m = max(3 * spacing, 50_000 / np.sqrt(len(shapes)), 1000)
    area = widened(hull, max(reach_m, 1))
    return area if box is None else area.intersection(box)
