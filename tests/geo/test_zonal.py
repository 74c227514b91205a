import numpy as np
import pytest

pytest.importorskip("rasterio")

import rasterio
from pyproj import Geod

from hedona.core.errors import HedonaError
from hedona.geo import zonal
from hedona.geo.projection import WGS84, transformer
from hedona.geo.rasters import Rasters

Affine = rasterio.Affine
UTM = Affine(30, 0, 500_000, 0, -30, 5_200_000)


def positions(columns, rows, transform=UTM, crs="EPSG:32632"):
    x, y = rasterio.transform.xy(transform, rows, columns, offset="ul")
    longitude, latitude = transformer(crs, WGS84).transform(x, y)
    return np.column_stack([latitude, longitude])


@pytest.mark.parametrize(
    ("crs", "transform"),
    [
        ("EPSG:32632", UTM),
        ("EPSG:32632", Affine(26, 22.5, 500_000, 15, -39, 5_200_000)),
        ("EPSG:4326", Affine(0.0004, 0, 18, 0, -0.0003, 70)),
        ("EPSG:3857", Affine(50, 0, 2_700_000, 0, -50, 8_400_000)),
        ("EPSG:2285", Affine(100, 0, 1_260_000, 0, -100, 240_000)),
    ],
)
def test_means_equal_a_count_of_pixels_by_geodesic_distance(write_raster, monkeypatch, crs, transform):
    monkeypatch.setattr(zonal, "_MAX_CELLS", 1500)
    rng = np.random.default_rng(0)
    values = rng.uniform(-1, 1, (80, 80)).astype(np.float32)
    rasters = Rasters.find([write_raster("ndvi.tif", values, crs=crs, transform=transform)])
    homes = positions(*rng.uniform(12, 68, (2, 12)), transform, crs)
    pixels = positions(*(np.indices(values.shape)[::-1].reshape(2, -1) + 0.5), transform, crs)
    for home, means in zip(homes, rasters.measure(homes, (100, 400))[0]["ndvi"], strict=True):
        metres = Geod(ellps="WGS84").inv(*np.tile(home[::-1], (len(pixels), 1)).T, *pixels.T[::-1])[2]
        assert means == pytest.approx([values.ravel()[metres <= radius].mean() for radius in (100, 400)], abs=2e-3)
        assert (rasters.measure(home[None], (100, 400))[0]["ndvi"] == means).all()


def test_cloud_and_outside_are_missing_and_scenes_give_their_median(write_raster):
    cloudy = np.full((60, 60), 0.9, np.float32)
    cloudy[:, :30] = np.nan
    files = [write_raster(f"ndvi{n}.tif", np.full_like(cloudy, value)) for n, value in enumerate((0.2, 0.3))]
    homes = positions([10, 50, -1, 30], [30, 30, 30, 9000])
    means, inside = Rasters.find([write_raster("ndvi.tif", cloudy)]).measure(homes, [100])
    np.testing.assert_allclose(means["ndvi"][:, 0], [np.nan, 0.9, np.nan, np.nan], 1e-5)
    assert inside.tolist() == [True, True, False, False]
    means, _ = Rasters.find([files[0].parent]).measure(homes, [100])
    np.testing.assert_allclose(means["ndvi"][:, 0], [0.25, 0.3, np.nan, np.nan], 1e-5)


def test_a_radius_within_one_pixel_takes_that_pixel(write_raster):
    rasters = Rasters.find([write_raster("ndvi.tif", np.array([[0.1, 0.2], [0.3, 0.4]], np.float32))])
    assert rasters.measure(positions([1.05], [0.05]), [5])[0]["ndvi"] == pytest.approx(0.2)


def test_a_moved_raster_is_asked_for_by_name_and_known_by_checksum(write_raster, tmp_path):
    path, home = write_raster("ndvi.tif", np.full((20, 20), 0.5, np.float32)), positions([10], [10])
    recipe = Rasters.find([path]).recipe
    moved = path.rename(tmp_path / "elsewhere.tif")
    write_raster("ndvi.tif", np.full((20, 20), 0.7, np.float32))
    with pytest.raises(HedonaError, match=r"needs ndvi\.tif"):
        Rasters(recipe).measure(home, [100])
    assert Rasters(recipe).measure(home, [100], [f"ndvi={moved}"])[0]["ndvi"] == pytest.approx(0.5)
