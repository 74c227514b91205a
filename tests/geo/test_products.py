import json

import numpy as np
import pytest

pytest.importorskip("rasterio")

import rasterio

from hedona.core.errors import HedonaError
from hedona.geo.indicators import CLOUD_MASKS, Atmosphere, Thermal
from hedona.geo.products import find_scenes
from hedona.geo.rasters import Rasters
from hedona.geo.scenes import OpenScene

LEVEL_1 = "LC08_L1TP_195025_20200707_20200903_02_T1"
LEVEL_2 = "LC08_L2SP_195025_20200707_20200903_02_T1"
CLEAR = 21824
MTL = """SUN_ELEVATION = 30.0
REFLECTANCE_MULT_BAND_4 = 2.0000E-05
REFLECTANCE_MULT_BAND_5 = 2.0000E-05
REFLECTANCE_ADD_BAND_4 = -0.100000
REFLECTANCE_ADD_BAND_5 = -0.100000
RADIANCE_MULT_BAND_10 = 3.3420E-04
RADIANCE_ADD_BAND_10 = 0.10000
K1_CONSTANT_BAND_10 = 774.8853
K2_CONSTANT_BAND_10 = 1321.0789
"""


def flat(value, dtype=np.uint16, side=4):
    return np.full((side, side), value, dtype)


def read(spec):
    (scene,) = find_scenes(spec)
    return OpenScene(scene).read(0, 4, 0, 4)


@pytest.fixture
def level_1(write_raster, tmp_path):
    for part, value in {"B4": 10_000, "B5": 20_000, "B10": 30_000, "QA_PIXEL": CLEAR}.items():
        write_raster(f"one/{LEVEL_1}_{part}.TIF", flat(value))
    (tmp_path / "one" / f"{LEVEL_1}_MTL.txt").write_text(MTL)
    return tmp_path / "one"


@pytest.fixture
def level_2(write_raster, tmp_path):
    quality = flat(CLEAR)
    quality[0, 0] |= 1 << 4  # shadow, with the "clear" bit still set
    for part, values in {"SR_B4": flat(10_000), "SR_B5": flat(20_000), "ST_B10": flat(45_000)}.items():
        write_raster(f"two/{LEVEL_2}_{part}.TIF", values)
    return write_raster(f"two/{LEVEL_2}_QA_PIXEL.TIF", quality).parent


def test_level_1_temperature_matches_the_worked_example():
    thermal, radiance = Thermal(774.8853, 1321.0789, 10.895), np.array([30_000 * 3.342e-4 + 0.1])
    assert thermal.brightness_k(radiance) == pytest.approx(303.655, abs=1e-3)
    assert thermal.surface_k(radiance, np.array([0.97])) == pytest.approx(305.797, abs=1e-3)


def test_a_known_atmosphere_gives_the_planted_temperature_back():
    emitted = 774.8853 / np.expm1(1321.0789 / 310)
    at_sensor = 0.8 * (0.97 * emitted + 0.03 * 2.5) + 1.5
    thermal = Thermal(774.8853, 1321.0789, 10.895, Atmosphere(0.8, 1.5, 2.5))
    assert thermal.surface_k(np.array([at_sensor]), np.array([0.97])) == pytest.approx(310)


def test_level_1_is_calibrated_from_its_mtl(level_1):
    measures = read(level_1)
    assert measures["ndvi"] == pytest.approx(0.5)
    assert measures["lst_c"] == pytest.approx(31.208, abs=0.01)
    assert (read(f"{level_1},transmittance=0.8,upwelling=1.5,downwelling=2.5")["lst_c"] > 34).all()


def test_level_2_is_masked_and_scaled_before_the_ratio(level_2):
    measures = read(level_2 / f"{LEVEL_2}_SR_B4.TIF")
    assert np.isnan(measures["ndvi"]).sum() == np.isnan(measures["lst_c"]).sum() == 1
    assert measures["ndvi"][1, 1] == pytest.approx((0.35 - 0.075) / (0.35 + 0.075))
    assert measures["lst_c"][1, 1] == pytest.approx(29.661, abs=1e-3)


def test_levels_are_never_mixed(level_1, level_2):
    with pytest.raises(HedonaError, match="cannot mix levels"):
        Rasters.find([level_1, level_2])


def test_collection_1_has_its_own_bits():
    assert CLOUD_MASKS["bqa"](np.array([2720, 2800, 2976, 3744, 6816, 1])).tolist() == [True] + [False] * 5


@pytest.mark.parametrize(("name", "stored"), [(f"{LEVEL_2}_ST_B10.TIF", 31.5), ("city_lst.tif", 304.65)])
def test_degrees_are_not_scaled_again(write_raster, name, stored):
    assert read(write_raster(name, flat(stored, np.float32)))["lst_c"] == pytest.approx(31.5, abs=1e-3)


@pytest.mark.parametrize(
    ("baseline", "red", "nir"), [("05.09", 1500, 5500), ("03.01", 500, 4500), ("05.09", 500, 4500), (None, 500, 4500)]
)
def test_sentinel_offset_follows_the_baseline_unless_it_was_removed(write_raster, baseline, red, nir):
    write_raster("B04.tif", flat(red), pixel=10)
    write_raster("B08.tif", flat(nir), pixel=10)
    folder = write_raster("SCL.tif", np.array([[9, 4], [4, 4]], np.uint8), pixel=20).parent
    if baseline:
        (folder / "item.json").write_text(json.dumps({"s2:processing_baseline": baseline, "href": "B04.tif"}))
    ndvi = read(folder)["ndvi"]
    assert np.isnan(ndvi[:2, :2]).all()
    assert ndvi[2:] == pytest.approx(0.8)


def test_a_safe_folder_is_read_by_its_name(write_raster, tmp_path):
    product = "S2B_MSIL2A_20230813T095559_N0509_R122_T33TWM_20230813T130536.SAFE"
    for part, value in {"B04_10m": 1500, "B08_10m": 5500, "B04_20m": 9000, "SCL_20m": 4}.items():
        write_raster(f"{product}/GRANULE/L2A/IMG_DATA/R{part[-3:]}/T33TWM_20230813T095559_{part}.tif", flat(value))
    for mask in ("DETFOO_B04", "DETFOO_B08", "QUALIT_B04", "QUALIT_B08"):
        write_raster(f"{product}/GRANULE/L2A/QI_DATA/MSK_{mask}.tif", flat(3, np.uint8))
    assert read(tmp_path / product)["ndvi"] == pytest.approx(0.8)


def hide_top_half(path):
    with rasterio.open(path, "r+") as file:
        shown = np.full(file.shape, 255, np.uint8)
        shown[: file.height // 2] = 0
        file.write_mask(shown)
    return path


@pytest.mark.parametrize("hidden_by", ["mask", "alpha", "the mask of a coarser file"])
def test_pixels_that_a_file_hides_are_missing(write_raster, tmp_path, hidden_by):
    red, nir = flat(10, np.uint8), flat(90, np.uint8)
    if hidden_by == "mask":
        spec = f"{hide_top_half(write_raster('a.tif', red, nir))},red=1,nir=2"
    elif hidden_by == "alpha":
        alpha = np.repeat([0, 255], 8).reshape(4, 4).astype(np.uint8)
        spec = f"{write_raster('a.tif', red, nir, red, alpha, photometric='RGB', alpha='YES')},red=1,nir=2"
    else:
        write_raster("a.tif", red)
        hide_top_half(write_raster("b.tif", nir[:2, :2], pixel=60))
        spec = f"{tmp_path},red=a.tif,nir=b.tif"
    ndvi = read(spec)["ndvi"]
    assert np.isnan(ndvi[:2]).all()
    assert ndvi[2:] == pytest.approx(0.8)


def test_an_unknown_sentinel_offset_is_asked_for(write_raster):
    path = write_raster("s2.tif", flat(1500), flat(5500), flat(4), names=("B04", "B08", "SCL"))
    with pytest.raises(HedonaError, match="baseline"):
        read(path)
    assert read(f"{path},offset=-0.1")["ndvi"] == pytest.approx(0.8)


def test_named_bands_leave_the_zeros_of_a_clip_missing(write_raster):
    red, nir = flat(10, np.uint8), flat(250, np.uint8)
    red[0] = nir[0] = 0
    ndvi = read(f"{write_raster('a,b.tif', nir, red)},red=2,nir=1")["ndvi"]
    assert np.isnan(ndvi[0]).all()
    assert ndvi[1:] == pytest.approx(240 / 260)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("{}", "which is which"),
        ("ndvi={}", "scale=0.0001"),
        ("lst={}", "not degrees"),
        ("height={}", "ndvi=FILE"),
        ("{},red=1,nir=2", "no band '2'"),
        ("{},green=1", "no setting"),
        ("{}.missing", "no file"),
    ],
)
def test_what_cannot_be_known_is_not_guessed(write_raster, spec, message):
    path = write_raster("plain.tif", flat(6000))
    with pytest.raises(HedonaError, match=message):
        read(spec.format(path))
    assert read(f"ndvi={path},scale=0.0001")["ndvi"] == pytest.approx(0.6)


def test_a_folder_gives_scenes_of_every_kind(write_raster, level_2):
    write_raster(f"two/{LEVEL_2}_ST_EMIS.TIF", flat(9800))
    write_raster("more/ndvi.tif", flat(0.5, np.float32))
    assert [scene.name for scene in find_scenes(level_2.parent)] == [LEVEL_2, "ndvi.tif"]
