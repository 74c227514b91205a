import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

pytest.importorskip("rasterio")

from saving import saved_and_loaded

from hedona.core.errors import HedonaError
from hedona.core.homes import POSITION, Column, Homes, Kind, Tag
from hedona.core.options import Inputs
from hedona.demo.surroundings import write_surroundings
from hedona.extractors.surroundings import OFF_MAP, OFF_RASTER, Surroundings

METRES_A_MILLIDEGREE = 111.17  # of latitude, at 47° north
SCHOOLS = "name;Lat;Lon;rating;type\nNear;47,001;8,0;4,5;Primary\nGood;47,003;8,0;9;primary\nHigh;47,002;8,0;8;high\n"
STOPS = "stop_id,stop_lat,stop_lon,location_type\n1,47.001,8.0,2\n2,47.002,8.0,\n3,47.003,8.0,1\n"


def at(*position):
    return Homes(np.arange(len(position)), {POSITION: Column(Kind.POSITION, np.array(position, float), "location")})


def measure(name, **inputs):
    return Surroundings.fit(at((47, 8)), Inputs.of(**inputs))[1].columns[name].values[0]


def matrix(homes):
    return np.column_stack([column.values for column in homes.of_modality("surroundings").values()])


@pytest.fixture(scope="module")
def files(town, tmp_path_factory):
    return write_surroundings(town, tmp_path_factory.mktemp("surroundings"))


@pytest.fixture(scope="module")
def learned(town, files):
    return Surroundings.fit(at(*town.sales.select("latitude", "longitude").rows()), Inputs.of(**files))


def test_the_towns_planted_greenery_is_measured(town, learned):
    columns = learned[1].columns
    assert np.corrcoef(columns["ndvi_100m"].values, town.truth["ndvi"])[0, 1] > 0.98
    assert np.corrcoef(columns["lst_c_100m"].values, town.truth["ndvi"])[0, 1] < -0.95
    assert list(learned[1].tagged(Tag.GREEN)) == ["ndvi_100m", "ndvi_500m", "lst_c_100m", "lst_c_500m", "park_m"]
    assert np.isfinite(matrix(learned[1])).all()
    assert not learned[1].flags


def test_a_home_alone_or_on_any_thread_gets_its_batchs_figures(learned):
    surroundings, homes = learned
    with ThreadPoolExecutor(4) as pool:
        alone = pool.map(lambda row: surroundings.add(at(homes.position[row]), Inputs()), range(40))
        np.testing.assert_array_equal(np.vstack([matrix(home) for home in alone]), matrix(homes)[:40])


def test_a_home_far_away_is_flagged_and_one_without_a_position_is_only_missing(learned):
    homes = learned[0].add(at((49, 8), (np.nan, np.nan)), Inputs())
    assert np.isnan(matrix(homes)).all()
    assert {flag: applies.tolist() for flag, applies in homes.flags.items()} == {
        OFF_RASTER: [True, False],
        OFF_MAP: [True, False],
    }
    assert np.isnan(matrix(learned[0].add(at((np.nan, np.nan)), Inputs()))).all()


def test_a_saved_recipe_holds_its_places_and_finds_moved_rasters(town, tmp_path):
    inputs = Inputs.of(**write_surroundings(town, tmp_path / "here"))
    surroundings, homes = Surroundings.fit(at((47, 8), (47.01, 8.01)), inputs)
    shutil.copytree(tmp_path / "here", tmp_path / "there", ignore=shutil.ignore_patterns("*.geojson"))
    shutil.rmtree(tmp_path / "here")
    loaded = saved_and_loaded(surroundings)
    with pytest.raises(HedonaError, match=r"lst\.tif, ndvi\.tif"):
        loaded.add(homes, Inputs())
    again = loaded.add(at(*homes.position), Inputs.of(raster=tmp_path / "there"))
    np.testing.assert_array_equal(matrix(again), matrix(homes))


@pytest.mark.parametrize(
    ("conditions", "millidegrees"),
    [("", 1), (",rating>=8", 2), (",rating>5,type=primary", 3), (",name!=near|good", 2), (",rating=9.0", 3)],
)
def test_a_layer_can_be_filtered(tmp_path, conditions, millidegrees):
    (tmp_path / "schools.csv").write_text(SCHOOLS)
    metres = measure("school_m", places=f"schools={tmp_path / 'schools.csv'}{conditions}")
    assert metres == pytest.approx(millidegrees * METRES_A_MILLIDEGREE, abs=0.1)


def test_a_gtfs_feed_gives_stops_and_not_doors(tmp_path):
    with zipfile.ZipFile(tmp_path / "feed.zip", "w") as feed:
        feed.writestr("stops.txt", STOPS)
    assert measure("stop_m", places=f"stop={tmp_path / 'feed.zip'}") == pytest.approx(2 * METRES_A_MILLIDEGREE, abs=0.1)


def test_openstreetmap_can_be_filtered_and_ends_at_its_bounds(tmp_path):
    node = '<node id="{}" lat="{}" lon="8"><tag k="amenity" v="school"/><tag k="fee" v="{}"/></node>'
    bounds = '<bounds minlat="46.99" minlon="7.99" maxlat="47.01" maxlon="8.01"/>'
    path = tmp_path / "town.osm"
    path.write_text(f'<osm version="0.6">{bounds}{node.format(1, 47.001, "yes")}{node.format(2, 47.002, "no")}</osm>')
    homes = Surroundings.fit(at((47, 8), (47.011, 8)), Inputs.of(osm=path))[1]
    np.testing.assert_allclose(homes.columns["school_m"].values, [METRES_A_MILLIDEGREE, np.nan], atol=0.1)
    assert homes.columns["poi_per_km2"].values[0] == pytest.approx(2 / (np.pi * 0.5**2))
    assert measure("school_m", osm=path, places=f"school={path},fee=no") == pytest.approx(222.3, abs=0.1)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("{}", "KIND=FILE"),
        ("school={},rating>10", "holds no school"),
        ("school={},ratting>5", "rating"),
        ("school={},rating>good", "compare with a number"),
        ("road={}", "holds no road"),
    ],
)
def test_a_mistake_in_a_layer_is_named(tmp_path, spec, message):
    (tmp_path / "schools.csv").write_text(SCHOOLS)
    with pytest.raises(HedonaError, match=message):
        measure("school_m", places=spec.format(tmp_path / "schools.csv"))


def test_a_projected_layer_needs_its_system(tmp_path):
    (path := tmp_path / "shops.csv").write_text("x,y\n423975,5205750\n")
    with pytest.raises(HedonaError, match="crs"):
        measure("shop_m", places=f"shop={path}")
    assert measure("shop_m", places=f"shop={path},crs=EPSG:32632") == pytest.approx(100, abs=2)
