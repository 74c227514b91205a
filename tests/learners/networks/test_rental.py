import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from hedona.core.homes import POSITION, Column, Kind
from hedona.learners.networks import image_inputs
from hedona.valuation.intervals.missing_data import hiding

ALL_ROOMS = ["bathroom", "living room", "kitchen", "exterior"]


def test_the_layers_have_the_published_sizes(create, market):
    estimator = create("rental-net", variant="T+OPI+SI", side=224)
    sales = market.few.without(["year_built", "type", "energy_rating"])
    network = estimator.build(estimator.fit_layout(sales))
    table = (4 + 1) * 256 + 257 * 128 + 129 * 128 + 129 * 64
    convolutions = (27 + 3) * 16 + (144 + 3) * 32 + (288 + 3) * 64
    picture = convolutions + (28 * 28 * 64 + 3) * 16 + 17 * 4
    assert sum(weight.numel() for weight in network.parameters()) == table + 2 * picture + (64 + 4 + 4 + 1)


@pytest.mark.parametrize(
    ("settings", "branches", "sees"),
    [
        ({"variant": "T"}, [], set()),
        ({"variant": "T+OPI"}, ["OPI"], {"photos"}),
        ({"variant": "T+RPI"}, ["RPI"], {"photos"}),
        ({"variant": "T+CI"}, ["CI"], set()),
        ({"variant": "T+SI"}, ["SI"], {"aerial"}),
        ({"variant": "T+ONE"}, ["ONE"], {"photos"}),
        ({"variant": "T+ROOMS"}, ALL_ROOMS, {"photos"}),
        ({"variant": "T+ROOMS", "rooms": "kitchen,bathroom"}, ["bathroom", "kitchen"], {"photos"}),
        ({}, ["OPI", "SI", "TEXT"], {"photos", "aerial", "text"}),
    ],
)
def test_a_variant_sees_only_its_own_inputs(settings, branches, sees, fit, market):
    network, homes = fit("rental-net", market.few, unrelated=market.folders["aerial"], **settings), market.few
    assert list(network.network.branches) == branches
    hidden = {m: hiding(homes, list(homes.of_modality(m)), np.ones(40, bool)) for m in ("photos", "aerial", "text")}
    assert {m for m in hidden if not np.allclose(network.predict(hidden[m]), network.predict(homes), 0, 1e-6)} == sees


def test_one_picture_at_a_time_repeats_the_price(fit, market):
    network = fit("rental-net", market.few, variant="T+ONE").network
    examples = network.examples(market.few, np.arange(40.0))
    np.testing.assert_array_equal(examples.targets, np.repeat(np.arange(40), 4))
    assert [seen[0].paths[0] for seen in examples.feed["ONE"][:4]] == list(market.few.columns["@rooms"].values[0])


def test_a_shuffled_montage_has_the_same_rooms_in_its_own_order(market):
    organised, shuffled = image_inputs.montages(market.few, 1), image_inputs.shuffled_montages(market.few, 1)
    orders = {tuple(map(a.paths.index, b.paths)) for (a,), (b,) in zip(organised, shuffled, strict=True)}
    assert len(orders) > 10
    assert all(sorted(order) == [0, 1, 2, 3] for order in orders)
    assert image_inputs.shuffled_montages(market.few.take(slice(7, 8)), 1)[0] == shuffled[7]


def test_a_ready_montage_is_cut_into_its_rooms(market, tmp_path):
    home = market.few.take(slice(0, 1))
    Image.fromarray(image_inputs.montages(home, 1)[0][0].pixels(32)).save(tmp_path / "montage.png")
    ready = Column(Kind.PICTURES, np.fromiter([(str(tmp_path / "montage.png"),)], object), "photos")
    for cut, own in zip(
        image_inputs.rooms(home.with_columns({"@montage": ready}))[0], image_inputs.rooms(home)[0], strict=True
    ):
        np.testing.assert_array_equal(cut.pixels(16), own.pixels(16))


def test_a_replaced_file_is_read_again(fit, market, tmp_path):
    network, path = fit("rental-net", market.few, variant="T+SI"), tmp_path / "upload.jpg"
    home, values = market.test.take(slice(0, 1)), []
    home = home.with_columns({"@aerial": home.columns["@aerial"].holding(np.fromiter([(str(path),)], object))})
    for column in ("@aerial", "@photos"):
        shutil.copy(market.few.columns[column].values[0][0], path)
        values.append(network.predict(home)[0])
    assert values[0] != values[1]


def test_inclusion_rules_are_an_option(create, market):
    sales = replace(market.few.take(np.arange(7)), prices=np.array([199.0, 7501, *[1500] * 5]))
    sales.columns["year_built"].values[:] = [2019, 2019, 2020, 2019, 2019, 2019, np.nan]
    sales.columns["area_m2"].values[3] = 17
    sales.columns[POSITION].values[4] = (44.9, 8)
    sales.columns["@photos"].values[5] = sales.columns["@photos"].values[5][:3]
    assert create("rental-net").included(sales).all()
    assert np.flatnonzero(create("rental-net", inclusion_rules=True).included(sales)).tolist() == [6]
