import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest

pytest.importorskip("pyogrio")

import pyogrio
import shapely

from hedona.geo.frames import read_geo_table
from hedona.geo.osm import read_osm

PARCELS = [123456789012345677, None, 123456789012345679]


def write_geopackage(path, name, values, key="fid", spot=(8.5, 47.4)):
    points = shapely.to_wkb(shapely.points([spot] * len(values)))
    pyogrio.raw.write(
        path,
        points,
        [np.array([value or 0 for value in values])],
        [name],
        field_mask=[np.array([value is None for value in values])],
        geometry_type="Point",
        crs="EPSG:4326",
        layer_options={"FID": key, "SPATIAL_INDEX": "NO"},
    )
    return path


def write_geojson(path, members):
    point = {"type": "Point", "coordinates": [8.5, 47.4]}
    features = [{"type": "Feature", "geometry": point, "properties": {"rooms": 3}} | each for each in members]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


def test_a_geopackages_key_is_a_column_unless_it_numbers_the_rows(tmp_path):
    keyed = write_geopackage(tmp_path / "keyed.gpkg", "parcel", [7, 40, 52], key="parcel")
    assert read_geo_table(keyed)["parcel"].to_list() == [7, 40, 52]
    numbered = write_geopackage(tmp_path / "numbered.gpkg", "rooms", [3, 4])
    assert read_geo_table(numbered).columns == ["rooms", "latitude", "longitude"]


@pytest.mark.parametrize("ids", [[52, 7, 40], [0, 1, 2]])
def test_a_geojson_features_number_is_its_id(tmp_path, ids):
    assert read_geo_table(write_geojson(tmp_path / "a.geojson", [{"id": each} for each in ids]))["id"].to_list() == ids
    assert "id" not in read_geo_table(write_geojson(tmp_path / "b.geojson", [{}, {}])).columns


def test_long_whole_numbers_keep_their_digits_beside_a_missing_one(tmp_path):
    package = write_geopackage(tmp_path / "a.gpkg", "parcel no", PARCELS)
    collection = write_geojson(tmp_path / "a.geojson", [{"properties": {"parcel no": each}} for each in PARCELS])
    for path in (package, collection):
        assert read_geo_table(path)["parcel no"].to_list() == PARCELS
    empty = write_geopackage(tmp_path / "empty.gpkg", "parcel", [None, None])
    assert read_geo_table(empty)["parcel"].to_list() == [None, None]


@pytest.mark.parametrize("undefined", [0, -1])
def test_the_users_system_serves_for_a_geopackages_undefined_one(tmp_path, undefined):
    path = write_geopackage(tmp_path / "bern.gpkg", "rooms", [3], spot=(2_600_000, 1_200_000))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE gpkg_geometry_columns SET srs_id = ?", [undefined])
        database.execute("UPDATE gpkg_contents SET srs_id = ?", [undefined])
    assert read_geo_table(path, "EPSG:2056")["latitude", "longitude"].row(0) == pytest.approx((46.951, 7.439), abs=1e-3)


def test_ways_that_carry_their_own_coordinates_are_kept(tmp_path):
    corners = [(1, 47.0, 8.0), (2, 47.0, 8.001), (3, 47.001, 8.001), (1, 47.0, 8.0)]
    nodes = "".join(f'<nd ref="{ref}" lat="{lat}" lon="{lon}"/>' for ref, lat, lon in corners)
    (tmp_path / "overpass.osm").write_text(
        f"""<osm version="0.6">
        <way id="8">{nodes}<tag k="amenity" v="school"/></way><way id="9">{nodes}</way>
        <relation id="5"><member type="way" ref="9" role="outer"/>
        <tag k="type" v="multipolygon"/><tag k="leisure" v="park"/></relation></osm>"""
    )
    shapes = read_osm(tmp_path / "overpass.osm").shapes
    assert [shape.area for shape in (*shapes["school"], *shapes["park"])] == pytest.approx([5e-7, 5e-7])
