"""Inputs that describe the surroundings."""

from dataclasses import dataclass
from pathlib import Path

from hedona.core.options.option import option


@dataclass(frozen=True, kw_only=True)
class PlaceInputs:
    """Surroundings"""

    osm: Path | None = option("An OpenStreetMap extract (.pbf or .osm).", "FILE")
    places: tuple[str, ...] = option(
        "A layer of places, such as park=parks.geojson or 'school=schools.csv,rating>=8'.", "KIND=FILE", ()
    )
    raster: tuple[str, ...] = option(
        "A Landsat or Sentinel-2 scene, ndvi=FILE, lst=FILE, or a GeoTIFF as FILE,red=3,nir=4.", "PATH", ()
    )
    radius: tuple[int, ...] = option(
        "A radius to average rasters over (100 and 500 unless given). Densities use the largest.", "METRES", ()
    )
    reach: float | None = option("How far beyond its outermost places a layer counts as complete.", "METRES")
    series: tuple[str, ...] = option("Interest rates or other figures by date, as FILE or FILE,lag=DAYS.", "FILE", ())
    crs: str | None = option("The system of projected coordinates in the table, such as EPSG:2056.", "CRS")
