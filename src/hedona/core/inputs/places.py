"""Inputs that describe the surroundings."""

from dataclasses import dataclass
from pathlib import Path

from hedona.core.inputs.option import option


@dataclass(frozen=True, kw_only=True)
class PlaceInputs:
    """Surroundings"""

    osm: Path | None = option("An OpenStreetMap extract (.pbf or .osm).", "FILE")
    places: tuple[str, ...] = option("A layer of places, such as park=parks.geojson.", "KIND=FILE", ())
    raster: tuple[str, ...] = option("A satellite scene or a GeoTIFF.", "PATH", ())
    crs: str | None = option("The system of projected coordinates in the table, such as EPSG:2056.", "CRS")
