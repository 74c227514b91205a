import numpy as np
import polars as pl
import pytest

pytest.importorskip("shapely")

import shapely
from pyproj import Geod

from hedona.core.errors import HedonaError
from hedona.geo.density import Density
from hedona.geo.frames import check_region, from_projected, read_geo_table, write_geo_table
from hedona.geo.nearest import TOLERANCE_M, DistanceIndex
from hedona.geo.osm import read_osm
from hedona.geo.projection import WGS84, transformer


def local(latitude, longitude):
    """From metres east and north of a point to longitude and latitude."""
    plane = transformer(f"+proj=aeqd +lat_0={latitude} +lon_0={longitude} +ellps=WGS84", WGS84)
    return lambda shapes: shapely.transform(shapes, plane.transform, interleaved=False)


def position_of(points):
    return shapely.get_coordinates(points)[:, ::-1]


@pytest.mark.parametrize("latitude", [0, -34, 69])
def test_distances_equal_plane_geometry_at_any_latitude(latitude, monkeypatch):
    monkeypatch.setattr("hedona.geo.nearest._CHUNK", 300)
    rng, to_degrees = np.random.default_rng(0), local(latitude, 20)
    sites = shapely.points(rng.uniform(-1500, 1500, (12, 2)))
    ring = shapely.Point(0, 0).buffer(300) - shapely.Point(0, 0).buffer(150)
    shapes = np.array(
        [*sites[:4], *shapely.buffer(sites[4:], 120, quad_segs=1), ring, shapely.box(0, 0, 900, 9).boundary]
    )
    homes = shapely.points(rng.uniform(-2000, 2000, (2000, 2)))
    expected = shapely.distance(homes[:, None], shapes).min(axis=1)
    index, position = DistanceIndex(to_degrees(shapely.segmentize(shapes, 200))), position_of(to_degrees(homes))
    measured = index.metres(position)
    assert (expected == 0).any()
    assert measured == pytest.approx(expected, abs=TOLERANCE_M + 0.01)
    assert [index.metres(home[None])[0] for home in position[:30]] == measured[:30].tolist()


def test_distance_crosses_the_180th_meridian():
    measured = DistanceIndex(np.array([shapely.Point(-179.9, -17)])).metres(np.array([[-17, 179.9]]))
    assert measured == pytest.approx(Geod(ellps="WGS84").inv(-179.9, -17, 179.9, -17)[2], abs=0.01)


def test_a_grid_has_its_density_in_the_middle_and_at_the_edge():
    to_degrees, steps = local(60, 25), np.arange(-1975, 2000, 50)
    coverage = to_degrees(shapely.box(-2000, -2000, 2000, 2000))
    homes = position_of(to_degrees(shapely.points([(3, 7), (1900, 20)])))
    shops = to_degrees(shapely.points(*np.meshgrid(steps, steps)).ravel())
    roads = to_degrees(np.array([shapely.LineString([(-2500, y), (2500, y)]) for y in steps]))
    assert Density(shops, coverage, 500, by_length=False).per_km2(homes) == pytest.approx(400, rel=0.03)
    assert Density(roads, coverage, 500, by_length=True).per_km2(homes) == pytest.approx(20, rel=0.03)


def test_openstreetmap_tags_relations_and_cut_parks(tmp_path):
    def tags(text):
        return "".join('<tag k="{}" v="{}"/>'.format(*pair.split("=")) for pair in text.split())

    def way(number, nodes, text=""):
        references = "".join(f'<nd ref="{node}"/>' for node in nodes)
        return f'<way id="{number}">{references}{tags(text)}</way>'

    nodes = [
        *("", "", "", "railway=station station=subway", "railway=subway_entrance", "railway=halt"),
        *("highway=bus_stop", "railway=tram_stop", "education=school", "amenity=bench", "shop=bakery"),
    ]
    parts = [
        way(1, [1, 2, 3, 99, 1], "leisure=park"),
        way(2, [1, 2, 3]),
        way(3, [3, 1]),
        way(4, [1, 2], "railway=subway"),
        way(5, [1, 2], "highway=residential"),
        way(6, [1, 2], "highway=footway"),
        *(f'<node id="{n}" lat="{n * n / 1e4}" lon="{n / 1e3}">{tags(text)}</node>' for n, text in enumerate(nodes, 1)),
        '<relation id="1"><member type="way" ref="2" role="outer"/><member type="way" ref="3" role="outer"/>',
        tags("type=multipolygon leisure=park") + "</relation>",
    ]
    (tmp_path / "town.osm").write_text(f'<osm version="0.6">{"".join(parts)}</osm>')
    shapes = read_osm(tmp_path / "town.osm").shapes
    counts = {kind: len(found) for kind, found in shapes.items()}
    assert counts == {"park": 2, "subway": 1, "rail": 1, "stop": 2, "school": 1, "poi": 1, "road": 1}
    assert shapely.get_dimensions(shapes["park"]).tolist() == [1, 2]


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg"])
def test_a_table_survives_as_a_map_layer(tmp_path, suffix):
    frame = pl.DataFrame({"id": ["007", "é", None], "fid": [3, None, 1], "value": [1.5, None, 2.0]})
    position = np.array([[47.1, 8.2], [np.nan, np.nan], [-33.0, 151.0]])
    write_geo_table(frame, position, tmp_path / f"homes{suffix}")
    read = read_geo_table(tmp_path / f"homes{suffix}")
    assert read.select(frame.columns).equals(frame)
    np.testing.assert_allclose(read.select("latitude", "longitude").to_numpy(), position)


def test_projected_coordinates_become_degrees_and_swapped_ones_are_refused():
    east, north = np.array([2_600_000.0, 0]), np.array([1_200_000.0, 0])
    position = from_projected(east, north, "EPSG:2056")
    np.testing.assert_allclose(position, [[46.95108, 7.43863], [np.nan, np.nan]], atol=1e-5)
    check_region(position, "EPSG:2056")
    with pytest.raises(HedonaError, match="easting"):
        check_region(from_projected(north, east, "EPSG:2056"), "EPSG:2056")
    with pytest.raises(HedonaError, match="not a known coordinate system"):
        from_projected(east, north, "Swiss")
