import json
import shutil
from dataclasses import replace

import numpy as np
import polars as pl
from PIL import Image, ImageDraw, ImageFont

from hedona.core.flags import Flag, FlagCode
from hedona.extractors.picture_columns import PictureColumns
from hedona.pictures.library import Picture
from hedona.pictures.montage import MONTAGE_ROOMS
from hedona.pictures.prompts import ROOMS
from hedona.pictures.sorting import DEFAULT_RULES, Sorted, Sorter


def found(*photos):
    rooms = np.array([[photo.get(room, 0) for room in ROOMS] for photo in photos])
    return Sorted(
        np.zeros(len(photos), int), [max(photo, key=photo.get) for photo in photos], rooms, rooms[:, :4], DEFAULT_RULES
    )


def test_the_likeliest_photo_wins_and_a_tie_goes_to_the_weaker_alternative():
    torn = {"kitchen": 0.8, "dining room": 0.2}
    assert found(torn, {"kitchen": 0.7, "bedroom": 0.15, "bathroom": 0.15}).best_of_each_room() == {"kitchen": 0}
    assert found(torn, {"kitchen": 0.796, "bedroom": 0.104, "bathroom": 0.1}).best_of_each_room() == {"kitchen": 1}


def test_a_missing_room_takes_the_next_best_indoor_photo():
    photos = found({"exterior": 1}, {"exterior": 0.9}, {"kitchen": 1}, {"kitchen": 0.9}, {"bedroom": 0.6})
    assert photos.montage_rows() == [4, 3, 2, 0]
    assert found({"exterior": 1}, {"exterior": 0.9}).montage_rows() == [None, None, None, 0]


def sorter_of(*labels, rules=DEFAULT_RULES):
    """A photo whose embedding is the nth unit vector gets the nth label. Only the first label has high scores."""
    directions = np.tile(np.eye(len(labels))[0], (len(rules.scores), 1))
    return Sorter(np.eye(len(labels)), labels, directions, rules)


def filled(sorter, *homes):
    columns = PictureColumns("photos", len(homes), len(sorter.labels), sorter, None)
    embeddings = dict(zip(sorter.labels, sorter.prompts, strict=True))
    columns.fill([Picture(label, {"embedding": embeddings[label][None]}) for label in home] for home in homes)
    return columns


def test_grounds_and_views_are_kept_but_stay_out_of_the_montage():
    found = filled(sorter_of("kitchen", "pool", "view", "logo"), ["kitchen", "pool", "logo"], ["view"])
    assert found.columns["@photos"].values.tolist() == [("kitchen", "pool"), ("view",)]
    assert found.columns["@rooms"].values.tolist() == [("", "", "kitchen", ""), None]
    np.testing.assert_allclose(found.columns["photo_condition"].values, [1, 0.5])


def test_outdoor_photos_are_also_pooled_on_their_own():
    sorter = sorter_of("kitchen", "exterior", "pool", "logo")
    found = filled(sorter, ["kitchen", "exterior", "pool", "logo"], ["kitchen", "logo"])
    np.testing.assert_array_equal(found.outdoor_embedding.values, [[0, 0.5, 0.5, 0], [np.nan] * 4])


def test_every_dropped_photo_has_its_reason():
    rules = replace(DEFAULT_RULES, grounds=(), no_building=("landscape",))
    sorter = sorter_of("kitchen", "landscape", *rules.not_the_property, rules=rules)
    assert sorter.sort(sorter.prompts).dropped_at.tolist() == [0, 2, *[1] * len(rules.not_the_property)]
    dropped = filled(sorter, sorter.labels).dropped
    assert dropped.pop("landscape") == FlagCode.PICTURE_NO_BUILDING
    assert [label for label, code in dropped.items() if label in Flag(code).phrase] == list(rules.not_the_property)


def test_the_command_sorts_picks_and_draws(cli, drawn, tmp_path):
    photos, output = tmp_path / "photos", tmp_path / "out"
    shutil.copytree(drawn["photos"], photos)
    logo = Image.new("RGBA", (300, 200))
    ImageDraw.Draw(logo).text((20, 70), "ACME Realty", "navy", ImageFont.load_default(44))
    logo.save(photos / "G00001_logo.png")
    (photos / "G00001_cut.jpg").write_bytes(b"\xff\xd8")
    shutil.copy(photos / "G00001_1.jpg", photos / "G00001_again.jpg")

    summary = json.loads(cli("photos", photos, "-o", output, "--json").out)
    assert summary["kept"] == dict.fromkeys(MONTAGE_ROOMS, 6)
    assert summary["dropped"] == {"logo": 1, "unreadable": 1, "duplicate": 1}
    table = pl.read_csv(output / "photos.csv").filter("best", id="G00002").sort("file")
    assert tuple(table["montage_place"]) == MONTAGE_ROOMS
    assert [len(list((output / name).iterdir())) for name in ("organised", "shuffled")] == [6, 6]
    assert Image.open(output / "contact-sheet.jpg").height > 6 * 126


def test_the_command_keeps_its_results_out_of_the_photos(cli, drawn):
    run = cli("photos", drawn["photos"], "-o", drawn["photos"] / "out")
    assert run.code == 2
    assert "outside" in run.err
