"""Taking arrays of shapes apart."""

import numpy as np
import shapely

from hedona.core.arrays import Array, Floats, Ints


def simple_parts(shapes: Array) -> tuple[Array, Array, Array]:
    """The single points, lines and polygons among the shapes."""
    while (shapely.get_type_id(shapes) >= shapely.GeometryType.MULTIPOINT).any():
        shapes = shapely.get_parts(shapes)
    shapes = shapes[~shapely.is_empty(shapes)]
    dimension = shapely.get_dimensions(shapes)
    return shapes[dimension == 0], shapes[dimension == 1], shapes[dimension == 2]


def segments(lines: Array) -> tuple[Floats, Floats, Ints]:
    """The first and last point of each straight stretch, and the line that it is on."""
    corners, line = shapely.get_coordinates(lines, return_index=True)
    joined = line[:-1] == line[1:]
    return corners[:-1][joined], corners[1:][joined], line[1:][joined]


def subdivide(counts: Ints) -> tuple[Ints, Ints]:
    """For items cut into `counts` pieces: each piece's item, and its place in that item."""
    item = np.repeat(np.arange(len(counts)), counts)
    return item, np.arange(len(item)) - (np.cumsum(counts) - counts)[item]
