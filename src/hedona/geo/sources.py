"""Scenes and layers of places as a model keeps them. They are plain data, and need none of the geo extra."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Self

from hedona.core.arrays import Array
from hedona.files.atomic import checksum
from hedona.geo.indicators import Thermal


@dataclass(frozen=True)
class Band:
    """One band of a file. Its value is the stored number × `scale` + `offset`.

    `fill` is a missing pixel that the file may not declare.
    """

    path: str
    index: int = 1
    scale: float = 1.0
    offset: float = 0.0
    fill: float | None = None


@dataclass(frozen=True)
class Scene:
    """The bands of one acquisition.

    `bands` are by role: red, nir, ndvi, lst (°C), radiance (with `thermal`), and the names of `CLOUD_MASKS`.
    """

    name: str
    product: str
    bands: dict[str, Band]
    thermal: Thermal | None = None
    top_of_atmosphere: bool = False

    @property
    def measures(self) -> dict[str, str]:
        """What it gives, each with its level of processing. Figures of different levels are not comparable."""
        found = {}
        if "ndvi" in self.bands or {"red", "nir"} <= self.bands.keys():
            found["ndvi"] = "Level-1" if self.top_of_atmosphere else "surface"
        if "lst" in self.bands:
            found["lst_c"] = "surface"
        elif self.thermal is not None and found:
            found["lst_c"] = "Level-1" if self.thermal.atmosphere is None else "Level-1 with an atmosphere"
        return found


@dataclass(frozen=True)
class Fingerprint:
    """What tells a file by its content, wherever it lies."""

    size: int
    sha256: str

    @classmethod
    def of(cls, path: Path) -> Self:
        return cls(path.stat().st_size, checksum(path))

    def matches(self, path: Path) -> bool:
        return path.is_file() and path.stat().st_size == self.size and checksum(path) == self.sha256


@dataclass(frozen=True)
class RasterRecipe:
    """A model's scenes and their files. A circle of which less than `min_clear_share` is clear has no mean."""

    scenes: list[Scene]
    files: dict[str, Fingerprint]
    min_clear_share: float


class PlaceMeasure(StrEnum):
    """What a layer gives for a home."""

    DISTANCE = "distance"
    POINT_DENSITY = "point_density"
    LINE_DENSITY = "line_density"


_UNITS = {PlaceMeasure.DISTANCE: "m", PlaceMeasure.POINT_DENSITY: "per km²", PlaceMeasure.LINE_DENSITY: "km per km²"}


@dataclass(frozen=True)
class Layer:
    """The places of one kind, and the `column` that is measured from them.

    `shapes` and `coverage` are well-known binary, in longitude and latitude. For a density of lines, they are
    counted as `beads_per_radius` points to each radius of their length.
    """

    kind: str
    source: str
    shapes: Array
    coverage: Array
    measure: PlaceMeasure
    column: str
    beads_per_radius: int

    @property
    def unit(self) -> str:
        """The unit of the measure."""
        return _UNITS[self.measure]
