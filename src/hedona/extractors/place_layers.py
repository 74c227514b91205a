"""Reading the layers that `osm` and `places` name, and keeping the places that meet their conditions."""

import logging
import operator
import re
import tempfile
import zipfile
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import shapely

from hedona.core.arrays import Array, Bools, Floats
from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.core.spelling import spell
from hedona.geo import osm
from hedona.geo.coverage import estimate_coverage
from hedona.geo.frames import is_geo_file
from hedona.geo.layers import make_layer
from hedona.geo.sources import Layer
from hedona.geo.specs import Clause, Spec
from hedona.geo.vectors import read_vectors, reproject_to_wgs84
from hedona.tables.io.reading import read_table
from hedona.tables.parsing.numbers import read_numbers
from hedona.tables.parsing.positions import read_angles
from hedona.tables.roles.inference import coordinate_headers
from hedona.tables.roles.matching import find_column

logger = logging.getLogger(__name__)

_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_SETTINGS = ("layer", "crs")
_OSM_CREDIT = "© OpenStreetMap contributors, ODbL"


@dataclass(frozen=True)
class _Places:
    """The shapes of one kind from one file, and the area in which that file is complete."""

    source: str
    shapes: Array
    coverage: Any


def read_layers(inputs: Inputs, sales: Floats, radius_m: float) -> list[Layer]:
    """A layer a kind. Files of one kind are merged, and replace that kind of the OpenStreetMap extract."""
    by_kind: dict[str, list[_Places]] = defaultdict(list)
    for given in inputs.places:
        spec = Spec.parse(given)
        if spec.kind is None:
            raise HedonaError(f"{spell('places')} takes KIND=FILE, as in park={spec.path.name}.")
        singular = spec.kind.removesuffix("s")
        kind = singular if singular in osm.KINDS else spec.kind
        by_kind[kind].append(_read(replace(spec, kind=kind), inputs))
    if inputs.osm is not None:
        extract, coverage = _read_extract(inputs.osm, [], inputs.reach)
        for kind in (kind for kind in osm.KINDS if kind not in by_kind):
            if shapes := extract.shapes[kind]:
                by_kind[kind] = [_Places(f"{inputs.osm.name}, {_OSM_CREDIT}", np.array(shapes, object), coverage)]
            else:
                logger.info("%s holds no %s, so that measure is left out.", inputs.osm.name, kind)
    return [
        make_layer(
            kind,
            "; ".join(part.source for part in parts),
            np.concatenate([part.shapes for part in parts]),
            shapely.union_all([part.coverage for part in parts]),
            sales,
            radius_m,
        )
        for kind, parts in by_kind.items()
    ]


def _read(spec: Spec, inputs: Inputs) -> _Places:
    conditions = [clause for clause in spec.clauses if clause.name not in _SETTINGS]
    source = spec.path.name + "".join(f",{''.join(clause)}" for clause in conditions)
    if osm.is_osm_file(spec.path):
        source = f"{source}, {_OSM_CREDIT}"
        frame, shapes, coverage = _read_kind_of_extract(spec, conditions, inputs.reach)
    else:
        frame, shapes = _read_file(spec, spec.setting("crs") or inputs.crs)
        frame, shapes = _with_positions(frame, shapes, spec.path)
        # Before the conditions: a district without a good school is still on the map.
        coverage = estimate_coverage(shapes, inputs.reach)
    if conditions:
        shapes = shapes[np.all([_meets(frame, clause) for clause in conditions], axis=0)]
    if spec.kind == "road":
        shapes = shapes[shapely.length(shapes) > 0]
    if not len(shapes):
        raise HedonaError(f"{source} holds no {spec.kind}. Check the file, and any conditions on it.")
    return _Places(source, shapes, coverage)


def _read_kind_of_extract(spec: Spec, conditions: list[Clause], reach: float | None) -> tuple[pl.DataFrame, Array, Any]:
    """The tags that the conditions ask about, the shapes, and the extract's coverage."""
    if spec.kind not in osm.KINDS:
        raise HedonaError(f"OpenStreetMap gives {', '.join(osm.KINDS)}, and no kind '{spec.kind}'.")
    tags = sorted({clause.name for clause in conditions})
    extract, coverage = _read_extract(spec.path, tags, reach)
    rows = extract.tags[spec.kind] if tags else None
    frame = pl.DataFrame(rows, dict.fromkeys(tags, pl.String), orient="row")
    return frame, np.array(extract.shapes[spec.kind], object), coverage


def _with_positions(frame: pl.DataFrame, shapes: Array, path: Path) -> tuple[pl.DataFrame, Array]:
    placed = ~shapely.is_missing(shapes) & ~shapely.is_empty(shapes)
    if not placed.any():
        raise HedonaError(f"{path} holds no place with a position.")
    if not placed.all():
        logger.warning("%d places of %s have no position, and are left out.", (~placed).sum(), path.name)
    if frame.width:
        frame = frame.filter(placed)
    return frame, shapes[placed]


def _read_extract(path: Path, tags: list[str], reach: float | None) -> tuple[osm.Extract, Any]:
    extract = osm.read_osm(path, tags)
    everything = [shape for shapes in extract.shapes.values() for shape in shapes]
    if not everything:
        raise HedonaError(f"{path} holds none of: {', '.join(osm.KINDS)}.")
    return extract, estimate_coverage(np.array(everything, object), reach, extract.box)


def _read_file(spec: Spec, crs: str | None) -> tuple[pl.DataFrame, Array]:
    path = spec.path
    if path.is_dir() and (path / "stops.txt").exists():
        return _read_points(path / "stops.txt", None)
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as feed, tempfile.TemporaryDirectory() as scratch:
            stops = [name for name in feed.namelist() if Path(name).name == "stops.txt"]
            if stops:
                return _read_points(Path(feed.extract(stops[0], scratch)), None)
    if is_geo_file(path) or path.is_dir() or path.suffix.lower() in (".json", ".zip", ".kml", ".gml"):
        return read_vectors(path, crs, spec.setting("layer"))
    return _read_points(path, crs)


def _read_points(path: Path, crs: str | None) -> tuple[pl.DataFrame, Array]:
    frame = read_table(path, Inputs())
    if {"stop_lat", "stop_lon", "location_type"} <= set(frame.columns):
        # GTFS lists doors, corridors and boarding areas beside its stops and stations.
        frame = frame.filter(~(read_numbers(frame["location_type"]) > 1))
    drawn = [name for name in frame.columns if re.fullmatch("wkt|geometry|(?:the_)?geom", name, re.IGNORECASE)]
    if drawn:
        shapes = shapely.from_wkt(frame[drawn[0]].cast(pl.String).to_numpy(), on_invalid="ignore")
        if not shapely.is_missing(shapes).all():
            return frame, reproject_to_wgs84(shapes, crs, path)
    is_gtfs = {"stop_lat", "stop_lon"} <= set(frame.columns)
    headers = ("stop_lat", "stop_lon") if is_gtfs else coordinate_headers(frame.columns, Inputs())
    if headers is None:
        raise HedonaError(f"{path} has no columns of coordinates. Call them latitude and longitude, or x and y.")
    crs = None if "lat" in headers[0].lower() else crs
    read_axis = read_numbers if crs else read_angles
    north = read_axis(frame[headers[0]])
    east = read_axis(frame[headers[1]])
    placed = np.isfinite(north) & np.isfinite(east) & ((north != 0) | (east != 0))
    points = shapely.points(east, north)
    points[~placed] = None
    return frame, reproject_to_wgs84(points, crs, path)


def _meets(frame: pl.DataFrame, condition: Clause) -> Bools:
    column = frame[find_column(condition.name, frame.columns)]
    wanted = pl.Series(condition.value.split("|")).str.strip_chars().str.to_lowercase()
    numbers = wanted.cast(pl.Float64, strict=False).to_numpy()
    if condition.operator in _COMPARISONS:
        if len(numbers) != 1 or np.isnan(numbers[0]):
            raise HedonaError(f"'{''.join(condition)}' must compare with a number. For words, write = or !=.")
        meets: Bools = _COMPARISONS[condition.operator](read_numbers(column), numbers[0])
        return meets
    equal = column.cast(pl.String).str.strip_chars().str.to_lowercase().fill_null("").is_in(wanted.to_list()).to_numpy()
    if np.isfinite(numbers).all():
        equal = equal | np.isin(read_numbers(column), numbers)
    return equal if condition.operator == "=" else ~equal
