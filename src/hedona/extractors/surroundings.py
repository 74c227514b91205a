"""Columns measured around a home's position: NDVI, surface temperature, distances to places and their density."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hedona.core.arrays import Array, Bools, Floats
from hedona.core.errors import HedonaError, require_extra
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.core.options import Inputs
from hedona.extractors.base import Extractor

if TYPE_CHECKING:
    from hedona.geo.layers import LayerIndex
    from hedona.geo.rasters import Rasters

logger = logging.getLogger(__name__)

RADII_M = (100, 500)
MAX_RADIUS_M = 5000
OFF_RASTER = Flag(FlagCode.OUTSIDE_RASTER)
NO_CLEAR_VIEW = Flag(FlagCode.NO_CLEAR_VIEW)
OFF_MAP = Flag(FlagCode.OUTSIDE_MAP)
_UNITS = {"ndvi": "NDVI", "lst_c": "°C"}


@dataclass(frozen=True)
class Surroundings(Extractor):
    """Raster means and distances to places. `rasters` is a `RasterRecipe`, and `layers` are `Layer`s.

    Those classes need the geo extra, so they are not named here.
    """

    radii: list[int]
    rasters: Any
    layers: list[Any]
    places_given: list[str]

    @cached_property
    def _rasters(self) -> "Rasters | None":
        from hedona.geo.rasters import Rasters

        return None if self.rasters is None else Rasters(self.rasters)

    @cached_property
    def _layers(self) -> "list[LayerIndex]":
        from hedona.geo.layers import LayerIndex

        return [LayerIndex(layer, self.radii[-1]) for layer in self.layers]

    @cached_property
    def _expected(self) -> set[tuple[str, ...]]:
        return {(), tuple(self.places_given)}

    @classmethod
    def fit(cls, homes: Homes, inputs: Inputs) -> tuple[Self, Homes] | None:
        if not (inputs.raster or inputs.places or inputs.osm):
            return None
        _require_geo()
        from hedona.extractors.place_layers import read_layers
        from hedona.geo.rasters import Rasters

        if homes.position is None or not (known := np.isfinite(homes.position[:, 0])).any():
            raise HedonaError(
                "--raster, --osm and --places need the homes' latitude and longitude, or x and y with --crs."
            )
        radii = _radii(inputs)
        rasters = Rasters.find(inputs.raster) if inputs.raster else None
        layers = read_layers(inputs, homes.position[known], radii[-1])
        surroundings = cls(radii, rasters and rasters.recipe, layers, _places_given(inputs))
        measured = surroundings.add(homes, inputs)
        _report(homes, measured, known)
        return surroundings, measured

    def add(self, homes: Homes, inputs: Inputs) -> Homes:
        given = tuple(_places_given(inputs))
        if self.layers and given not in self._expected:
            self._expected.add(given)
            logger.warning("The model keeps the places that it was fitted on. To use %s, fit again.", ", ".join(given))
        position = np.full((len(homes), 2), np.nan) if homes.position is None else homes.position
        known = np.isfinite(position[:, 0] + position[:, 1])
        flags = {flag: np.zeros(int(known.sum()), bool) for flag in (OFF_RASTER, NO_CLEAR_VIEW, OFF_MAP)}
        columns = {}
        for name, unit, values in self._measures(position[known], inputs, flags):
            tags = frozenset({Tag.GREEN} if unit in _UNITS.values() or name == "park_m" else ())
            columns[name] = Column(Kind.NUMBER, _spread(values, known, np.nan), "surroundings", tags=tags, unit=unit)
        for flag, applies in flags.items():
            homes = homes.flagged(flag, _spread(applies, known, False))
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

    def _measures(
        self, position: Floats, inputs: Inputs, flags: dict[Flag, Bools]
    ) -> Iterator[tuple[str, str, Floats]]:
        """Each column's name, unit and values. Sets `flags` on the way."""
        if self._rasters is not None:
            means, inside = self._rasters.measure(position, self.radii, inputs.raster)
            flags[OFF_RASTER] |= ~inside
            for measure, values in means.items():
                flags[NO_CLEAR_VIEW] |= inside & np.isnan(values).any(axis=1)
                for place, radius in enumerate(self.radii):
                    yield f"{measure}_{radius}m", _UNITS[measure], values[:, place]
        for index in self._layers:
            values, covered = index.measure(position)
            flags[OFF_MAP] |= ~covered
            yield *index.layer.column, values

    def describe(self) -> dict[str, str]:
        files = {} if self._rasters is None else self._rasters.recipe.files
        rasters = {f"raster {Path(path).name}": f"SHA-256 {file.sha256}" for path, file in files.items()}
        return rasters | {index.layer.column[0]: index.layer.source for index in self._layers}


def _require_geo() -> None:
    require_extra("geo", "Measuring the surroundings", "rasterio", "shapely", "pyproj", "pyogrio", "osmium")


def _radii(inputs: Inputs) -> list[int]:
    if any(not 1 <= radius <= MAX_RADIUS_M or radius % 1 for radius in inputs.radius):
        raise HedonaError(f"--radius takes whole metres from 1 to {MAX_RADIUS_M}.")
    if inputs.reach is not None and not 0 <= inputs.reach <= 1e6:
        raise HedonaError("--reach takes metres from 0 to 1000000.")
    return sorted({int(radius) for radius in inputs.radius or RADII_M})


def _places_given(inputs: Inputs) -> list[str]:
    return [Path(source).name for source in (inputs.osm, *inputs.places) if source is not None]


def _spread(values: Array, known: Bools, filler: float) -> Array:
    spread = np.full(len(known), filler, values.dtype)
    spread[known] = values
    return spread


def _report(homes: Homes, measured: Homes, known: Bools) -> None:
    for name, column in measured.of_modality("surroundings").items():
        if name in homes.columns:
            logger.warning("The measured %s is used in place of the table's column of that name.", name)
        if missing := int(column.missing[known].sum()):
            cause = "outside the raster, or under cloud" if column.unit in _UNITS.values() else "outside the layer"
            logger.warning("%s is missing for %d of %d homes: %s.", name, missing, known.sum(), cause)
