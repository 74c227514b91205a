import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest
from PIL import Image

from hedona import HedonaError, Valuer
from hedona.demo.pictures import draw_pictures
from hedona.extractors.pictures import PictureFeatures


@pytest.fixture(scope="module")
def photos(town, tmp_path_factory):
    pytest.importorskip("transformers")
    return draw_pictures(town, tmp_path_factory.mktemp("drawn"), 6, ["photos"])["photos"]


@pytest.fixture(scope="module")
def pictured(town, photos):
    """Its sales named their photos in a column."""
    paths = [f"{home}_2.jpg" if row < 6 else None for row, home in enumerate(town.sales["id"][:60])]
    sales = town.sales[:60].drop("description").with_columns(picture=pl.Series(paths))
    return Valuer("ridge").fit(sales, picture="picture", photos=photos)


@pytest.fixture(scope="module")
def client(client_of, pictured):
    with client_of(pictured) as running:
        yield running


@pytest.fixture
def homes(town):
    return json.loads(town.sales[:2].drop("description").write_json())


def post(client, homes, files):
    return client.post("/v1/value", data={"request": json.dumps({"homes": homes})}, files=files)


def test_uploaded_photos_give_the_figures_of_a_folder(client, pictured, photos, homes):
    files = [(f"photos.{row}", path.read_bytes()) for row in (0, 1) for path in photos.glob(f"{homes[row]['id']}_*")]
    served = post(client, homes, files).json()["values"]
    rows = [{name: cell for name, cell in row.items() if name != "flag_codes"} for row in served]
    assert rows == json.loads(pictured.value(homes, photos=photos).write_json())
    without = client.post("/v1/value", json={"homes": homes}).json()["values"]
    assert "no photos" in without[0]["flags"]
    assert without[0]["value"] != served[0]["value"]


def test_a_broken_photo_costs_only_a_flag(client, homes):
    [row] = post(client, homes[:1], [("photos", ("../../front.jpg", b"not a picture"))]).json()["values"]
    assert row["value"] > 0
    assert "unreadable photo" in row["flags"]


def test_a_photo_that_is_left_out_is_named_with_the_reason(client, photos, homes):
    kept = (photos / f"{homes[0]['id']}_2.jpg").read_bytes()
    blank = io.BytesIO()
    Image.new("RGB", (400, 300), "white").save(blank, "JPEG")
    files = {"room.jpg": kept, "broken.jpg": b"not a picture", "white.jpg": blank.getvalue(), "again.jpg": kept}
    parts = [("photos", file) for file in files.items()]
    summary = client.post("/v1/summary", data={"request": json.dumps({"homes": homes[:1]})}, files=parts).json()
    left_out = [(each["place"], each["name"], each["reason"].split(" as ")[1]) for each in summary["pictures_left_out"]]
    assert left_out == [
        (1, "broken.jpg", "unreadable."),
        (2, "white.jpg", "blank."),
        (3, "again.jpg", "a copy of another."),
    ]


@pytest.mark.parametrize("part", ["photos", "photos.2", "aerial", "file"])
def test_a_picture_that_belongs_nowhere_is_named(client, homes, part):
    answer = post(client, homes, [(part, b"picture")])
    assert (answer.status_code, answer.json()["detail"][0]["loc"]) == (422, ["body", part])


def test_a_fault_of_the_service_goes_to_its_log_and_not_to_the_visitor(client, homes, monkeypatch, caplog):
    def moved(*_):
        raise HedonaError("The encoder in /srv/weights has moved. Pass --encoder.")

    monkeypatch.setattr(PictureFeatures, "add", moved)
    answer = post(client, homes[:1], [("photos", b"picture")])
    assert answer.status_code == 503
    assert "/srv" not in answer.text
    assert "/srv/weights" in caplog.text


def test_a_request_cannot_name_a_file(client, photos, homes):
    path = str(photos / f"{homes[0]['id']}_1.jpg")
    table = pl.DataFrame(homes).with_columns(Picture=pl.lit(path)).write_csv()
    answers = [
        client.post("/v1/value", json={"homes": [homes[0] | {"picture": path}]}),
        client.post("/v1/table", files={"file": ("homes.csv", table)}),
        post(client, homes[:1], [("photos", (None, path))]),
    ]
    for answer, words in zip(answers, ("names files", "names files", "should be a file"), strict=True):
        assert answer.status_code == 422
        assert words in answer.text


def test_a_slow_request_with_photos_holds_up_no_other(client, homes, monkeypatch):
    started, released, add, stored = threading.Event(), threading.Event(), PictureFeatures.add, []

    def slow(self, batch, inputs):
        if paths := batch.columns["@photos"].values[0]:
            stored.extend(paths)
            started.set()
            assert released.wait(60)
        return add(self, batch, inputs)

    monkeypatch.setattr(PictureFeatures, "add", slow)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(post, client, homes[:1], [("photos", b"picture")])
        assert started.wait(60)
        quick = client.post("/v1/value", json={"homes": homes})
        assert (quick.status_code, waiting.done()) == (200, False)
        released.set()
        assert waiting.result().status_code == 200
    assert not Path(stored[0]).parent.exists()
