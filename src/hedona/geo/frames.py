"""Tables of homes that come as map layers or in projected coordinates, and tables that leave as map layers."""

import io
from pathlib import Path

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Floats
from hedona.core.errors import HedonaError, require_extra
from hedona.core.spelling import spell
from hedona.files.atomic import atomic_file
from hedona.geo.projection import WGS84, transformer

_DRIVERS = {".geojson": "GeoJSON", ".gpkg": "GPKG"}


def is_geo_file(path: Path) -> bool:
    return path.suffix.lower() in {*_DRIVERS, ".shp", ".fgb"}


def read_geo_table(path: Path, crs: str | None = None) -> pl.DataFrame:
    """A layer's attributes with the `latitude` and `longitude` of a point on each shape."""
    require_extra("geo", f"Reading {path.name}", "pyogrio", "shapely")
    import shapely

    from hedona.geo.vectors import read_vectors

    frame, shapes = read_vectors(path, crs)
    longitude, latitude = shapely.bounds(shapely.point_on_surface(shapes))[:, :2].T
    position = pl.DataFrame({"latitude": latitude, "longitude": longitude}, nan_to_null=True)
    return frame.with_columns(position) if frame.width else position


def from_projected(east: Floats, north: Floats, crs: str) -> Floats:
    """Latitudes and longitudes, a row a point. The point 0, 0 stands for an unknown position."""
    longitude, latitude = transformer(crs, WGS84).transform(east, north)
    position = np.column_stack([latitude, longitude])
    position[~np.isfinite(position).all(axis=1) | ((east == 0) & (north == 0))] = np.nan
    return position


def check_region(position: Floats, crs: str) -> None:
    """Swapped axes or a wrong code put every home far from the region that the system is made for."""
    system = transformer(crs, WGS84).source_crs
    if system is None or system.area_of_use is None:
        return
    west, south, east, north = system.area_of_use.bounds
    latitude, longitude = position.T
    margin = 12  # countries use one UTM zone well beyond its edges
    along = (longitude - west + margin) % 360 <= (east - west if east > west else east - west + 360) + 2 * margin
    if not (along & (latitude > south - 2) & (latitude < north + 2)).any():
        raise HedonaError(f"No home lies in the region of {crs}. Check {spell('crs')}, and that x is the easting.")


def write_geo_table(frame: pl.DataFrame, position: Floats | None, path: Path) -> None:
    """Write a point a row, at its latitude and longitude. A row without a position keeps its place."""
    require_extra("geo", f"Writing {path.name}", "pyogrio", "shapely")
    import pyogrio
    import shapely
    from pyogrio.errors import DataLayerError, DataSourceError

    if path.suffix.lower() not in _DRIVERS:
        raise HedonaError(f"Map layers are written as .geojson or .gpkg, not as {path.suffix}.")
    if position is None:
        raise HedonaError(f"{path.name} needs coordinates, and these homes have none. Write a .csv instead.")
    points = np.where(np.isnan(position).any(axis=1), None, shapely.points(position[:, ::-1]))
    driver = _DRIVERS[path.suffix.lower()]
    # A GeoPackage would take a column called fid for its own key, and sort the rows by it.
    options = {"FID": "hedona_fid", "GEOMETRY_NAME": "hedona_geom"} if driver == "GPKG" else {"RFC7946": "YES"}
    # GDAL ignores a failure of its last write, which would leave a cut file, so the layer is made in memory.
    layer = io.BytesIO()
    try:
        pyogrio.raw.write(
            layer,
            shapely.to_wkb(points),
            [_field(column) for column in frame],
            frame.columns,
            field_mask=[column.is_null().to_numpy() for column in frame],
            layer=path.stem,
            driver=driver,
            geometry_type="Point",
            crs=WGS84,
            layer_options=options,
        )
    except (DataSourceError, DataLayerError) as error:
        raise HedonaError(f"{path} cannot be written: {error}") from error
    with atomic_file(path) as draft:
        draft.write_bytes(layer.getbuffer())


def _field(column: pl.Series) -> Array:
    if column.dtype.is_integer() or column.dtype == pl.Boolean:
        return column.fill_null(strategy="zero").to_numpy()
    if column.dtype.is_float() or column.dtype == pl.Date:
        return column.to_numpy()
    return np.array([None if value is None else str(value) for value in column.to_list()], object)
