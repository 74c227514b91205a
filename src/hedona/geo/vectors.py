"""Reading GeoJSON, GeoPackage, Shapefile and the other vector formats that GDAL knows."""

from pathlib import Path

import numpy as np
import polars as pl
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from hedona.core.arrays import Array
from hedona.core.errors import HedonaError
from hedona.core.spelling import spell
from hedona.geo.projection import WGS84, transformer


def read_vectors(path: Path, crs: str | None = None, layer: str | None = None) -> tuple[pl.DataFrame, Array]:
    """A file's attributes, and its shapes in longitude and latitude. `crs` is for a file that states none."""
    if not path.exists():
        raise HedonaError(f"There is no file {path}.")
    try:
        layers = [name for name, shape in pyogrio.list_layers(path) if shape is not None]
        if layer not in layers and (layer is not None or len(layers) != 1):
            raise HedonaError(
                f"{path} has these layers of shapes: {', '.join(layers) or 'none'}. "
                f"Save the one you mean as a file of its own, or with {spell('places')} add ,layer=NAME."
            )
        about, _, wkb, fields = pyogrio.raw.read(path, layer=layer or layers[0], force_2d=True, datetime_as_string=True)
    except (DataSourceError, DataLayerError) as error:
        raise HedonaError(f"{path} cannot be read as a map layer: {error}") from error
    shapes = shapely.from_wkb(wkb, on_invalid="fix")
    columns = [_column(*parts) for parts in zip(about["fields"], fields, about["dtypes"], strict=True)]
    # GDAL takes GeoJSON for WGS 84 even where its numbers cannot be degrees.
    stated = None if about["crs"] == WGS84 and not _could_be_degrees(shapes) else about["crs"]
    return pl.DataFrame(columns), reproject_to_wgs84(shapes, stated or crs, path)


def reproject_to_wgs84(shapes: Array, crs: str | None, path: Path) -> Array:
    if crs not in (None, WGS84):
        shapes = shapely.transform(shapes, transformer(crs, WGS84).transform, interleaved=False)
    if not _could_be_degrees(shapes):
        raise HedonaError(
            f"{path} has coordinates that are not longitudes and latitudes. Name their system with {spell('crs')}."
        )
    return shapes


def _could_be_degrees(shapes: Array) -> bool:
    return bool((np.abs(shapely.get_coordinates(shapes)) <= (360, 90)).all())


def _column(name: str, values: Array, declared: str) -> pl.Series:
    if values.dtype == object:
        return pl.Series(name, [None if value is None else str(value) for value in values], pl.String)
    column = pl.Series(name, values, nan_to_null=True)
    # Whole numbers arrive as floats when one is missing, which would turn the id 7 into "7.0".
    return column.cast(pl.Int64) if declared.startswith("int") else column
