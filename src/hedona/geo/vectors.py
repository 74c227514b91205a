"""Reading GeoJSON, GeoPackage, Shapefile and the other vector formats that GDAL knows."""

import re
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

# GDAL's names for a GeoPackage's systems 0 and -1, which say that the system is not known.
_UNDEFINED_CRS = re.compile(r'^\w+\["Undefined (?:geographic |Cartesian )?SRS"', re.IGNORECASE)
# GDAL counts GeoJSON features from 0, so only the text tells ids that do the same from none.
_FIRST_ID_IS_ZERO = re.compile(rb'"id"\s*:\s*0\s*[,}]')
_HEAD_BYTES = 2**20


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
        layer = layer or layers[0]
        about, keys, wkb, fields = pyogrio.raw.read(
            path, layer=layer, force_2d=True, datetime_as_string=True, return_fids=True
        )
        columns = [
            _whole_numbers(path, layer, name, keys) if _is_rounded(values, declared) else _column(name, values)
            for name, values, declared in zip(about["fields"], fields, about["dtypes"], strict=True)
        ]
        key_name = _key_name(path, layer, keys)
    except (DataSourceError, DataLayerError) as error:
        raise HedonaError(f"{path} cannot be read as a map layer: {error}") from error
    shapes = shapely.from_wkb(wkb, on_invalid="fix")
    if key_name and key_name not in about["fields"]:
        columns.insert(0, pl.Series(key_name, keys))
    return pl.DataFrame(columns), reproject_to_wgs84(shapes, _stated_crs(about["crs"], shapes) or crs, path)


def _stated_crs(crs: str | None, shapes: Array) -> str | None:
    if crs is None or _UNDEFINED_CRS.search(crs):
        return None
    # GDAL takes GeoJSON for WGS 84 even where its numbers cannot be degrees.
    return None if crs == WGS84 and not _could_be_degrees(shapes) else crs


def _key_name(path: Path, layer: str, keys: Array) -> str | None:
    """The name of the features' own ids, which GDAL keeps apart from their attributes. None if it only counted them."""
    if path.suffix.lower() in (".geojson", ".json"):
        if not np.array_equal(keys, np.arange(len(keys))):
            return "id"
        with path.open("rb") as file:
            return "id" if _FIRST_ID_IS_ZERO.search(file.read(_HEAD_BYTES)) else None
    name: str = pyogrio.read_info(path, layer=layer)["fid_column"]
    is_row_number = name.lower().endswith("fid") and np.array_equal(keys, np.arange(1, len(keys) + 1))
    return None if is_row_number else name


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


def _is_rounded(values: Array, declared: str) -> bool:
    """Whole numbers arrive as floats when one is missing, which changes a long id and turns 7 into "7.0"."""
    return declared.startswith("int") and values.dtype.kind == "f"


def _whole_numbers(path: Path, layer: str, name: str, keys: Array) -> pl.Series:
    """A column read again without its missing values, so that it keeps every digit."""
    quoted = '"' + name.replace('"', '""') + '"'
    _, filled_keys, _, (values,) = pyogrio.raw.read(
        path, layer=layer, columns=[name], where=f"{quoted} IS NOT NULL", read_geometry=False, return_fids=True
    )
    return pl.Series(name, keys).replace_strict(filled_keys, values, default=None, return_dtype=pl.Int64)


def _column(name: str, values: Array) -> pl.Series:
    if values.dtype == object:
        return pl.Series(name, [None if value is None else str(value) for value in values], pl.String)
    return pl.Series(name, values, nan_to_null=True)
