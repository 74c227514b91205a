import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from saving import saved_and_loaded

from hedona.core.errors import HedonaError
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import POSITION, Column, Homes, Kind
from hedona.core.options import Inputs
from hedona.extractors.picture_columns import OUTDOOR_EMBEDDING
from hedona.extractors.pictures import PictureFeatures
from hedona.extractors.text_embeddings import TextEmbeddings
from hedona.pictures.street_crops import DEFAULT_CROPPER

COLUMN = "@text_embedding:advert"


@pytest.fixture(scope="module")
def homes(town):
    position = Column(Kind.POSITION, town.sales["latitude", "longitude"][:7].to_numpy(), "location")
    return Homes(np.arange(7), {POSITION: position}, town.sales["id"][:7].to_numpy())


@pytest.fixture(scope="module")
def learned(homes, drawn):
    return PictureFeatures.fit(homes, Inputs(**drawn))


def flags_of(homes, row):
    return {flag.phrase for flag, applies in homes.flags.items() if applies[row]}


def test_nothing_is_learned_without_pictures(homes):
    assert PictureFeatures.fit(homes, Inputs()) is None
    assert TextEmbeddings.fit(homes, Inputs()) is None


def test_scores_and_the_green_view_follow_what_was_drawn(learned, town):
    columns = learned[1].columns
    for name, truth in {"photo_condition": "condition", "gvi": "street_trees"}.items():
        assert np.corrcoef(columns[name].values[:6], town.truth[truth][:6])[0, 1] > 0.7
    assert [path[-5] for path in columns["@rooms"].values[0]] == ["1", "2", "3", "4"]


def test_a_home_without_pictures_has_missing_values_and_flags(learned):
    measured = learned[1]
    assert all(column.missing[6] for column in measured.of_modality("photos", "aerial", "street").values())
    assert flags_of(measured, 6) == {"no photos", "no aerial picture", "no street picture"}
    assert not flags_of(measured, 0)


def test_a_saved_recipe_repeats_itself_from_the_cache(learned, homes, drawn, tmp_path, encoded):
    again = saved_and_loaded(learned[0]).add(homes.take([2]), Inputs(**drawn))
    for name, column in learned[1].take([2]).columns.items():
        np.testing.assert_array_equal(again.columns[name].values, column.values)
    assert encoded == []
    assert len(learned[0].describe()["picture encoder"].partition("@")[2]) == 40


def test_names_order_copies_and_broken_files_change_nothing(learned, homes, drawn, tmp_path):
    for name, number in zip("dcbae", (1, 2, 3, 4, 4), strict=True):
        shutil.copy(drawn["photos"] / f"G00001_{number}.jpg", tmp_path / f"G00001_{name}.jpg")
    (tmp_path / "G00001_cut.jpg").write_bytes((tmp_path / "G00001_a.jpg").read_bytes()[:2000])
    Image.new("RGB", (99, 99), "grey").save(tmp_path / "G00001_grey.png")
    again = learned[0].add(homes, Inputs(photos=tmp_path))
    for name in ("@photos_embedding", "photo_luxury"):
        np.testing.assert_array_equal(again.columns[name].values[0], learned[1].columns[name].values[0])
    assert {"unreadable photo", "blank photo"} <= flags_of(again, 0)


def test_outdoor_photos_get_a_column_only_beside_indoor_ones(learned, homes, drawn, tmp_path):
    assert learned[1].columns[OUTDOOR_EMBEDDING].missing.tolist() == 6 * [False] + [True]
    for front in drawn["photos"].glob("*_4.jpg"):
        shutil.copy(front, tmp_path)
    features, measured = PictureFeatures.fit(homes, Inputs(photos=tmp_path))
    assert OUTDOOR_EMBEDDING not in measured.columns
    assert features.add(homes, Inputs(photos=drawn["photos"])).columns.keys() == measured.columns.keys()


def test_a_home_whose_photo_is_dropped_is_told_why(learned, homes, tmp_path):
    logo = Image.new("RGBA", (300, 200))
    ImageDraw.Draw(logo).text((20, 70), "ACME Realty", "navy", ImageFont.load_default(44))
    logo.save(tmp_path / "G00001.png")
    measured = learned[0].add(homes, Inputs(photos=tmp_path))
    assert flags_of(measured, 0) - flags_of(measured, 1) == {"logo left out"}


def test_paths_in_a_column_work_and_a_photo_can_be_left_out(learned, homes):
    features, measured = learned
    paths = measured.columns["@photos"].values[0]
    cells = np.fromiter([(*paths, "gone.jpg")], object)
    listed = features.add(homes.take([0]).with_columns({"pics": Column(Kind.PICTURES, cells, "photos")}), Inputs())
    whole, fewer = features.photo_columns([paths, paths[1:]])["photo_light"].values
    assert listed.columns["photo_light"].values[0] == whole != fewer
    assert Flag(FlagCode.PICTURE_MISSING, "photos") in listed.flags


def test_a_picture_is_a_placeholder_only_across_distant_homes(homes, drawn, tmp_path):
    shutil.copy(drawn["photos"] / "G00001_1.jpg", tmp_path)
    for home in homes.ids:
        shutil.copy(drawn["photos"] / "G00001_4.jpg", tmp_path / f"{home}.jpg")
    features, measured = PictureFeatures.fit(homes, Inputs(photos=tmp_path))
    assert measured.columns["@photos"].missing.tolist() == [False] + 6 * [True]
    assert flags_of(features.add(homes.take([3]), Inputs(photos=tmp_path)), 0) == {"placeholder photo", "no photos"}
    one_block = homes.with_columns({POSITION: homes.columns[POSITION].take([0] * 7)})
    assert not PictureFeatures.fit(one_block, Inputs(photos=tmp_path))[1].flags


def test_a_folder_that_matches_nobody_is_an_error(homes, noise, tmp_path):
    noise("other.jpg")
    with pytest.raises(HedonaError, match=r"G00001.*other\.jpg"):
        PictureFeatures.fit(homes, Inputs(photos=tmp_path))
    with pytest.raises(HedonaError, match="id="):
        PictureFeatures.fit(replace(homes, ids=None), Inputs(photos=tmp_path))


def test_street_pictures_are_screened_and_panoramas_measured(learned, homes, drawn, tmp_path):
    street, sphere = Image.open(drawn["street"] / "G00001_1.jpg"), Image.new("RGB", (896, 448), "green")
    for view in range(4):
        sphere.paste(street, (224 * view, 112))
    sphere.save(tmp_path / "G00001.png")
    street.filter(ImageFilter.GaussianBlur(3)).save(tmp_path / "G00002.jpg")
    street.resize((200, 200)).save(tmp_path / "G00003.jpg")
    measured = learned[0].add(homes, Inputs(street=tmp_path, green_masks=tmp_path / "masks"))
    assert measured.columns["gvi"].values[0] == pytest.approx(learned[1].columns["gvi"].values[0], abs=0.002)
    assert "blurred street picture" in flags_of(measured, 1)
    assert "tiny street picture" in flags_of(measured, 2)
    assert [Image.open(mask).size for mask in (tmp_path / "masks").iterdir()] == [(2048, 512)]
    assert [len(DEFAULT_CROPPER.cut(Image.new("L", size))) for size in [(16, 9), (50, 10)]] == [1, 5]


def test_a_named_segmenter_counts_its_vegetation_classes(homes, drawn, tiny):
    def index(name):
        inputs = Inputs(street=drawn["street"], segmenter=str(tiny / name))
        return PictureFeatures.fit(homes.take([0]), inputs)[1].columns["gvi"].values[0]

    assert (index("trees"), index("lamps")) == (1, 0)
    with pytest.raises(HedonaError, match="none of its classes is vegetation"):
        index("cats")


def test_text_is_embedded_clean_and_once(tiny, tmp_path, encoded):
    texts = np.array(["lake view", "<b>lake view</b>", "dark flat " * 99, None], object)
    homes = Homes(np.arange(4), {"advert": Column(Kind.TEXT, texts, "text")})
    embeddings, measured = TextEmbeddings.fit(homes, Inputs(text_encoder=str(tiny / "bert")))
    values = measured.columns[COLUMN].values
    assert measured.columns[COLUMN].missing.tolist() == [False, False, False, True]
    assert (values[0] == values[1]).all()
    assert values[0] @ values[2] < 0.99 < values[0] @ values[0]
    batches = len(encoded)
    np.testing.assert_array_equal(saved_and_loaded(embeddings).add(homes, Inputs()).columns[COLUMN].values, values)
    assert len(encoded) == batches
