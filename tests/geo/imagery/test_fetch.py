import io
import json
import logging
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from PIL import Image

from hedona.pictures.matching import match_files

# The middle of the map, where four tiles meet, is at 0° 0°. At zoom 19 a pixel there is 360 / 2**27 degrees.
PIXEL = 360 / 2**27


def picture(colour):
    Image.new("RGB", (256, 256), colour).save(buffer := io.BytesIO(), "JPEG")
    return buffer.getvalue()


def chequered(path):
    """Red tells a tile's column, and green its row."""
    zoom, x, y = map(int, urlsplit(path).path.strip("/").split("/"))
    return picture((255 * (x % 2), 255 * (y % 2), 0)) if zoom == 19 else (404, {}, b"")


def aerial(cli, homes, source, *more):
    return cli(
        "fetch", "aerial", homes, "-o", homes.parent / "out", "--source", source, "--rate", 1000, "--json", *more
    )


def test_tiles_are_stitched_around_the_home_and_the_key_stays_out(cli, server, table, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("HEDONA_TILE_KEY", "SECRET")
    server.answer = chequered
    homes = table(("a/1", 552 * PIXEL, 5100 * PIXEL))
    run = aerial(cli, homes, server.url + "/{TileMatrix}/{TileCol}/{TileRow}?key={key}", "--credit", "© Survey")
    (path,) = match_files(tmp_path / "out", ["a/1"])["a/1"]
    pixels = np.asarray(Image.open(path)) > 128
    # The home is 20 pixels west of one edge of a tile, and 40 north of another.
    assert (pixels[0, :, 0].sum(), pixels[:, 0, 1].sum()) == (128 + 20, 128 + 40)
    ledger = (tmp_path / "out/credits.jsonl").read_text(encoding="utf-8")
    assert "© Survey" in ledger
    assert server.seen[0][0].endswith("key=SECRET")
    assert "SECRET" not in run.out + run.err + caplog.text + ledger


def test_a_second_run_fetches_only_what_is_new_lost_or_moved(cli, server, table, tmp_path):
    server.answer, source = chequered, server.url + "/{z}/{x}/{y}"
    aerial(cli, table(("kept", 47.1, 8.1), ("lost", 47.2, 8.1), ("moved", 47.3, 8.1)), source)
    (tmp_path / "out/lost.jpg").unlink()
    (tmp_path / "out/own.jpg").write_bytes(b"the user's")
    with (tmp_path / "out/credits.jsonl").open("a") as ledger:
        ledger.write('{"id": "cut sh')
    homes = table(
        ("kept", 47.1, 8.1), ("lost", 47.2, 8.1), ("moved", 47.4, 8.1), ("new", 47.5, 8.1), ("own", 47.6, 8.1)
    )
    assert json.loads(aerial(cli, homes, source).out) == {"fetched": 3, "already_there": 2, "not_covered": 0}
    assert json.loads(aerial(cli, homes, source).out)["already_there"] == 5
    assert (tmp_path / "out/own.jpg").read_bytes() == b"the user's"
    assert "another folder" in aerial(cli, homes, source, "--zoom", 18).err


@pytest.mark.parametrize(("path", "words"), [("/{z}/{x}/{y}", "no picture of any"), ("/{z}/{x}", "needs {z}")])
def test_a_useless_source_is_an_error(cli, server, table, path, words):
    server.answer = chequered
    run = aerial(cli, table(("a", 47.1, 8.1)), server.url + path, "--zoom", 18)
    assert (run.code, words in run.err) == (2, True)


@pytest.mark.parametrize(("dtype", "bright"), [("uint8", 255), ("uint16", 4000)])
def test_pictures_are_cut_from_a_geotiff_in_any_system(cli, table, tmp_path, dtype, bright):
    rasterio = pytest.importorskip("rasterio")
    bands = np.ones((3, 400, 400), dtype)
    bands[0, :, 200:] = bands[1, 200:] = bright
    transform = rasterio.Affine(0.5, 0, 2_599_900, 0, -0.5, 1_200_100)
    with rasterio.open(tmp_path / "a.tif", "w", "GTiff", 400, 400, 3, "EPSG:2056", transform, dtype) as file:
        file.write(bands)
    # The origin of the Swiss grid, in the raster's middle.
    run = aerial(cli, table(("bern", 46.951083, 7.438632), ("far", 47.5, 8.5)), tmp_path / "a.tif")
    assert json.loads(run.out) == {"fetched": 1, "already_there": 0, "not_covered": 1}
    pixels = np.asarray(Image.open(tmp_path / "out/bern.jpg")) > 128
    assert (pixels[10, :, 0].sum(), pixels[:, 10, 1].sum()) == pytest.approx((128, 128), abs=4)


def test_street_pictures_are_spread_within_the_radius(cli, server, table, tmp_path, monkeypatch):
    # Metres north of the home: a huddle, two ends of the road, and one too far.
    north = {"1": 0, "2": 2, "3": 4, "4": 480, "5": -470, "6": 520}

    def answer(path):
        if path.startswith("/thumb"):
            return picture("green")
        west, south, east, top = map(float, parse_qs(urlsplit(path).query)["bbox"][0].split(","))
        if max(east - west, top - south) >= 0.01:
            return 400, {}, b""
        images = [
            {
                "id": name,
                "geometry": {"type": "Point", "coordinates": [8.1, 47.1 + metres / 111_195]},
                "creator": {"username": "mapper"},
                "thumb_1024_url": f"{server.url}/thumb/{name}",
            }
            for name, metres in north.items()
            if west <= 8.1 <= east
        ]
        return json.dumps({"data": images}).encode()

    server.answer = answer
    command = ["fetch", "street", table(("a", 47.1, 8.1)), "-o", tmp_path / "out", "--url", server.url]
    monkeypatch.delenv("MAPILLARY_TOKEN", raising=False)
    assert "MAPILLARY_TOKEN" in cli(*command).err
    monkeypatch.setenv("MAPILLARY_TOKEN", "SECRET")
    assert cli(*command, "--within", 500, "--rate", 1000).code == 0
    assert sorted(path.stem for path in (tmp_path / "out/a").iterdir()) == ["1", "4", "5"]
    sent = {(path[:6], headers["Authorization"]) for path, headers, _ in server.seen}
    assert sent == {("/image", "OAuth SECRET"), ("/thumb", None)}
    ledger = (tmp_path / "out/credits.jsonl").read_text()
    assert "mapper on Mapillary, CC BY-SA 4.0" in ledger
    assert "SECRET" not in ledger


def test_a_crowded_box_is_split_and_a_home_that_stays_refused_is_counted(cli, server, table, tmp_path, monkeypatch):
    homes = {"crowded": 47.1, "refused": 47.2, "quiet": 47.3}
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "JPEG")

    def answer(path):
        if path.startswith("/thumb"):
            return picture.getvalue()
        west, south, east, north = map(float, parse_qs(urlsplit(path).query)["bbox"][0].split(","))
        latitude = round(south, 1)
        if latitude == homes["refused"] or (latitude == homes["crowded"] and north - south > 0.001):
            return 500, {}, b""
        spot = [8.0001, latitude + 0.0001]
        image = {"id": "1", "geometry": {"coordinates": spot}, "thumb_1024_url": f"{server.url}/thumb"}
        return json.dumps({"data": [image] if west < spot[0] < east and south < spot[1] < north else []}).encode()

    server.answer = answer
    monkeypatch.setenv("MAPILLARY_TOKEN", "SECRET")
    path = table(*((name, latitude, 8.0) for name, latitude in homes.items()))
    run = cli("fetch", "street", path, "-o", tmp_path / "out", "--url", server.url, "--rate", 1000, "--json")
    assert json.loads(run.out) == {"fetched": 2, "already_there": 0, "not_covered": 0, "refused": 1}
    searches = [path for path, _, _ in server.seen if path.startswith("/images")]
    assert len(searches) == len(set(searches)) == 5 + 21 + 1
