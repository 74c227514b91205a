"""A layer of places in the form that a model keeps, and its measure for each home."""

import threading
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import shapely

from hedona.core.arrays import Array, Bools, Floats
from hedona.geo.coverage import outline, widened
from hedona.geo.density import Density
from hedona.geo.nearest import Nearest

DENSITIES = {"poi": ("poi_per_km2", "per km²"), "road": ("road_km_per_km2", "km per km²")}
_KEPT_AROUND_SALES_M = 20_000


@dataclass(frozen=True)
class Layer:
    """`shapes` and `coverage` are well-known binary, in longitude and latitude."""

    kind: str
    source: str
    shapes: Array
    coverage: Array

    @classmethod
    def of(cls, kind: str, source: str, shapes: Array, coverage: Any, sales: Floats, radius_m: float) -> Self:
        """A density needs only the places around the sales. The nearest of a kind may be anywhere, so all are kept."""
        if kind in DENSITIES:
            coverage = coverage.intersection(widened(outline(sales[:, ::-1]), _KEPT_AROUND_SALES_M + radius_m))
            shapes = shapely.centroid(shapes) if kind == "poi" else shapes
            shapely.prepare(coverage)
            shapes = shapes[shapely.intersects(coverage, shapes)]
        packed = (shapely.GeometryCollection(list(shapes)), coverage)
        return cls(kind, source, *(np.frombuffer(shapely.to_wkb(shape), np.uint8) for shape in packed))

    @property
    def column(self) -> tuple[str, str]:
        """The measure's name and unit."""
        return DENSITIES.get(self.kind, (f"{self.kind}_m", "m"))


class LayerIndex:
    def __init__(self, layer: Layer, radius_m: float) -> None:
        self.layer = layer
        shapes = shapely.get_parts(shapely.from_wkb(layer.shapes.tobytes()))
        self._coverage = shapely.from_wkb(layer.coverage.tobytes())
        shapely.prepare(self._coverage)
        self._lock = threading.Lock()
        if layer.kind not in DENSITIES:
            self._measure = Nearest(shapes).metres
        elif not self._coverage.is_empty:
            own_copy = shapely.from_wkb(layer.coverage.tobytes())
            self._measure = Density(shapes, own_copy, radius_m, by_length=layer.kind == "road").per_km2

    def measure(self, position: Floats) -> tuple[Floats, Bools]:
        """The measure, and which homes the layer covers."""
        with self._lock:
            covered = shapely.contains_xy(self._coverage, position[:, 1], position[:, 0])
        values = np.full(len(position), np.nan)
        if covered.any():
            values[covered] = self._measure(position[covered])
        return values, covered
