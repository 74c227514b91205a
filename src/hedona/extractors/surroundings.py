"""Columns measured around a home's position: NDVI, surface temperature, distances to places and their density."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from hedona.core.arrays import Array, Bools, Floats
from hedona.core.errors import HedonaError, require_extra
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.core.options import Inputs
from hedona.core.spelling import spell
from hedona.extractors.base import Extractor
from hedona.geo.sources import Layer, RasterRecipe

if TYPE_CHECKING:
    from hedona.geo.layers import LayerIndex
    from hedona.geo.rasters import Rasters

logger = logging.getLogger(__name__)

RADII_M = (100, 500)
MAX_RADIUS_M = 5000
OFF_RASTER = Flag(FlagCode.OUTSIDE_RASTER)
NO_CLEAR_VIEW = Flag(FlagCode.NO_CLEAR_VIEW)
OFF_MAP = Flag(FlagCode.OUTSIDE_MAP)
MAX_REACH_M = 1_000_000
_RASTER_UNITS = {"ndvi": "NDVI", "lst_c": "°C"}


class _Measure(NamedTuple):
    """One column for the homes that have a position, with the flags that explain its gaps."""

    name: str
    unit: str
    is_green: bool
    values: Floats
    flags: dict[Flag, Bools]


@dataclass(frozen=True)
class Surroundings(Extractor):
    """Raster means within each of `radii` metres, and distances to places or their density within the largest.

    `places_given` names the files that the layers came from.
    """

    radii: list[int]
    rasters: RasterRecipe | None
    layers: list[Layer]
    places_given: list[str]

    def __post_init__(self) -> None:
        # A model that cannot measure says so when it is opened, and not at its first home.
        _require_geo()

    @cached_property
    def _open_rasters(self) -> "Rasters | None":
        from hedona.geo.rasters import Rasters

        return None if self.rasters is None else Rasters(self.rasters)

    @cached_property
    def _layer_indexes(self) -> "list[LayerIndex]":
        from hedona.geo.layers import LayerIndex

        return [LayerIndex(layer, self.radii[-1]) for layer in self.layers]

    @cached_property
    def _places_needing_no_warning(self) -> set[tuple[str, ...]]:
        return {(), tuple(self.places_given)}

    @classmethod
    def fit(cls, homes: Homes, inputs: Inputs) -> tuple[Self, Homes] | None:
        if not (inputs.raster or inputs.places or inputs.osm):
            return None
        _require_geo()
        from hedona.extractors.place_layers import read_layers
        from hedona.geo.rasters import Rasters

        position, placed = _positions(homes)
        if not placed.any():
            raise HedonaError(
                f"{spell('raster')}, {spell('osm')} and {spell('places')} need the homes' latitude and longitude,"
                f" or x and y with {spell('crs')}."
            )
        _check_distances(inputs)
        radii = sorted({int(radius) for radius in inputs.radius or RADII_M})
        rasters = Rasters.find(inputs.raster).recipe if inputs.raster else None
        layers = read_layers(inputs, position, radii[-1])
        surroundings = cls(radii, rasters, layers, _places_given(inputs))
        measured = surroundings.add(homes, inputs)
        _warn_of_gaps(homes, measured, placed)
        return surroundings, measured

    def add(self, homes: Homes, inputs: Inputs) -> Homes:
        self._warn_of_other_places(inputs)
        position, placed = _positions(homes)
        columns = {}
        for measure in (*self._raster_means(position, inputs), *self._place_measures(position)):
            values = _for_all_homes(measure.values, placed, np.nan)
            tags = frozenset({Tag.GREEN} if measure.is_green else ())
            columns[measure.name] = Column(Kind.NUMBER, values, "surroundings", tags=tags, unit=measure.unit)
            for flag, applies in measure.flags.items():
                homes = homes.flagged(flag, _for_all_homes(applies, placed, False))
        return homes.with_columns(columns)

    def options_used(self, inputs: Inputs) -> set[str]:
        used = set()
        if self.rasters is not None:
            used.add("raster")
        if self.layers:
            used |= {"osm", "places"}
        if self.layers and _places_given(inputs):
            used.add("reach")
        if set(inputs.radius) == set(self.radii):
            used.add("radius")
        return used

    def _warn_of_other_places(self, inputs: Inputs) -> None:
        given = tuple(_places_given(inputs))
        if self.layers and given not in self._places_needing_no_warning:
            self._places_needing_no_warning.add(given)
            logger.warning("The model keeps the places that it was fitted on. To use %s, fit again.", ", ".join(given))

    def _raster_means(self, position: Floats, inputs: Inputs) -> Iterator[_Measure]:
        if self._open_rasters is None:
            return
        means, inside = self._open_rasters.measure(position, self.radii, inputs.raster)
        for name, by_radius in means.items():
            for radius, values in zip(self.radii, by_radius.T, strict=True):
                flags = {OFF_RASTER: ~inside, NO_CLEAR_VIEW: inside & np.isnan(values)}
                yield _Measure(f"{name}_{radius}m", _RASTER_UNITS[name], True, values, flags)

    def _place_measures(self, position: Floats) -> Iterator[_Measure]:
        for index in self._layer_indexes:
            layer = index.layer
            values, covered = index.measure(position)
            yield _Measure(layer.column, layer.unit, layer.kind == "park", values, {OFF_MAP: ~covered})

    def describe(self) -> dict[str, str]:
        files = {} if self.rasters is None else self.rasters.files
        rasters = {f"raster {Path(path).name}": f"SHA-256 {file.sha256}" for path, file in files.items()}
        return rasters | {layer.column: layer.source for layer in self.layers}


def _require_geo() -> None:
    require_extra("geo", "Measuring the surroundings", "rasterio", "shapely", "pyproj", "pyogrio", "osmium")


def _check_distances(inputs: Inputs) -> None:
    if any(not 1 <= radius <= MAX_RADIUS_M or radius % 1 for radius in inputs.radius):
        raise HedonaError(f"{spell('radius')} takes whole metres from 1 to {MAX_RADIUS_M}.")
    if inputs.reach is not None and not 0 <= inputs.reach <= MAX_REACH_M:
        raise HedonaError(f"{spell('reach')} takes metres from 0 to {MAX_REACH_M}.")


def _places_given(inputs: Inputs) -> list[str]:
    return [Path(source).name for source in (inputs.osm, *inputs.places) if source is not None]


def _positions(homes: Homes) -> tuple[Floats, Bools]:
    """The positions that are known, and which homes they are of."""
    position = np.full((len(homes), 2), np.nan) if homes.position is None else homes.position
    placed = np.isfinite(position[:, 0]) & np.isfinite(position[:, 1])
    return position[placed], placed


def _for_all_homes(values: Array, placed: Bools, filler: float) -> Array:
    """The `values` of the homes that have a position, with `filler` for the others."""
    filled = np.full(len(placed), filler, values.dtype)
    filled[placed] = values
    return filled


def _warn_of_gaps(homes: Homes, measured: Homes, placed: Bools) -> None:
    for name, column in measured.of_modality("surroundings").items():
        if name in homes.columns:
            logger.warning("The measured %s is used in place of the table's column of that name.", name)
        missing = int(column.missing[placed].sum())
        if missing:
            is_raster = column.unit in _RASTER_UNITS.values()
            cause = "outside the raster, or under cloud" if is_raster else "outside the layer"
            logger.warning("%s is missing for %d of %d homes: %s.", name, missing, placed.sum(), cause)
