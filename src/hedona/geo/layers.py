"""Making a layer of places, and taking its measure for each home."""

import threading
from typing import Any

import numpy as np
import shapely

from hedona.core.arrays import Array, Bools, Floats
from hedona.geo.coverage import outline, widened
from hedona.geo.density import BEADS_PER_RADIUS, Density
from hedona.geo.nearest import DistanceIndex
from hedona.geo.sources import Layer, PlaceMeasure

# The kinds of place that are counted, with their columns. Of any other kind, the distance to the nearest is taken.
DENSITIES = {
    "poi": (PlaceMeasure.POINT_DENSITY, "poi_per_km2"),
    "road": (PlaceMeasure.LINE_DENSITY, "road_km_per_km2"),
}
_KEPT_AROUND_SALES_M = 20_000


def make_layer(kind: str, source: str, shapes: Array, coverage: Any, sales: Floats, radius_m: float) -> Layer:
    """The layer that a model keeps of these places. `sales` are the positions of its sales."""
    measure, column = DENSITIES.get(kind, (PlaceMeasure.DISTANCE, f"{kind}_m"))
    # A density needs only the places around the sales. The nearest of a kind may be anywhere, so all are kept.
    if measure is not PlaceMeasure.DISTANCE:
        around_sales = widened(outline(sales[:, ::-1]), _KEPT_AROUND_SALES_M + radius_m)
        coverage = coverage.intersection(around_sales)
        if measure is PlaceMeasure.POINT_DENSITY:
            shapes = shapely.centroid(shapes)
        shapely.prepare(coverage)
        shapes = shapes[shapely.intersects(coverage, shapes)]
    collection = shapely.GeometryCollection(list(shapes))
    return Layer(kind, source, _packed(collection), _packed(coverage), measure, column, BEADS_PER_RADIUS)


def _packed(shape: Any) -> Array:
    return np.frombuffer(shapely.to_wkb(shape), np.uint8)


class LayerIndex:
    """A layer with the search trees that measure it."""

    def __init__(self, layer: Layer, radius_m: float) -> None:
        self.layer = layer
        shapes = shapely.get_parts(shapely.from_wkb(layer.shapes.tobytes()))
        self._coverage = shapely.from_wkb(layer.coverage.tobytes())
        shapely.prepare(self._coverage)
        self._lock = threading.Lock()
        if layer.measure is PlaceMeasure.DISTANCE:
            self._measure = DistanceIndex(shapes).metres
        elif not self._coverage.is_empty:
            own_copy = shapely.from_wkb(layer.coverage.tobytes())
            by_length = layer.measure is PlaceMeasure.LINE_DENSITY
            density = Density(shapes, own_copy, radius_m, by_length=by_length, beads_per_radius=layer.beads_per_radius)
            self._measure = density.per_km2

    def measure(self, position: Floats) -> tuple[Floats, Bools]:
        """The measure, and which homes the layer covers."""
        with self._lock:
            covered = shapely.contains_xy(self._coverage, position[:, 1], position[:, 0])
        values = np.full(len(position), np.nan)
        if covered.any():
            values[covered] = self._measure(position[covered])
        return values, covered
