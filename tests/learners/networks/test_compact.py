"""The recipe for a few thousand homes."""

from dataclasses import replace

import numpy as np
import pytest
from saving import saved_and_loaded

from hedona.core.errors import HedonaError
from hedona.core.homes import Column, Kind
from hedona.learners import learner_class
from hedona.valuation.intervals.missing_data import hiding

NETWORKS = ["rental-net", "green-net"]
EMBEDDING = "@photos_embedding"


def with_embeddings(homes, town):
    """Generated embeddings: one of their directions is the home's condition, and the rest is noise."""
    vectors = np.random.default_rng(0).normal(size=(len(town.sales), 48))
    vectors[:, :8] += town.truth["condition"].to_numpy()[:, None]
    return homes.with_columns({EMBEDDING: Column(Kind.EMBEDDING, vectors[homes.rows].astype(np.float32), "photos")})


@pytest.fixture(scope="module", params=NETWORKS)
def fitted(request, market):
    sales = with_embeddings(market.train, market.town)
    network = learner_class(request.param)(0)
    network.fit(sales, sales.log_prices)
    return network, with_embeddings(market.test, market.town)


def test_it_finds_what_is_planted_in_embeddings_and_text(fitted, found):
    network, homes = fitted
    shares = found(network, homes)
    assert min(shares["photos"], shares["text"], shares["attributes"]) > 0.45, shares
    assert abs(shares["aerial"]) < 0.25, shares


def test_a_value_needs_no_picture_file_and_survives_saving_in_any_batch(fitted):
    network, homes = fitted
    loaded = type(network).from_state(saved_and_loaded(network.state()))
    no_files = hiding(homes, list(homes.of_kind(Kind.PICTURES)), np.ones(len(homes), bool))
    alone = [loaded.predict(no_files.take([row]))[0] for row in range(5)]
    np.testing.assert_allclose(alone, network.predict(homes)[:5], atol=1e-5)
    assert loaded.predict(homes.take(slice(0, 0))).shape == (0,)


@pytest.mark.parametrize(
    ("given", "recipe", "epochs"),
    [
        ({}, "compact", 50),
        ({"side": 224}, "paper", 350),
        ({"variant": "T"}, "paper", 350),
        ({"epochs": 3}, "compact", 3),
    ],
)
def test_a_setting_of_the_papers_encoders_brings_the_papers_recipe(given, recipe, epochs):
    network = learner_class("rental-net")(0, given)
    assert (network.settings["recipe"], network.settings["epochs"]) == (recipe, epochs)
    assert type(network)(0, network.settings).settings == network.settings


def test_what_the_compact_recipe_cannot_heed_is_refused(market):
    with pytest.raises(HedonaError, match="no setting 'tuned_layers'"):
        learner_class("green-net")(0, {"recipe": "compact", "tuned_layers": 4})
    with pytest.raises(HedonaError, match="has no RPI"):
        learner_class("rental-net")(0, {"recipe": "compact", "variant": "T+RPI"}).fit_layout(market.few)


def test_the_green_network_with_pictures_keeps_its_last_epoch(market):
    """The validation sales' prices are mirrored, so that their error grows as the network learns."""
    sales = with_embeddings(market.train, market.town)
    network = learner_class("green-net")(0, {"epochs": 5})
    held = network._held_back(sales)
    log_prices = np.where(held, 2 * sales.log_prices.mean() - sales.log_prices, sales.log_prices)
    network.fit(sales, log_prices)
    error = np.square(network.predict(sales.take(held)) - log_prices[held]).mean()
    assert error == pytest.approx(network.validation_errors[-1], rel=1e-3)
    assert error > 1.01 * min(network.validation_errors)


def test_a_price_per_square_metre_is_not_divided_by_the_area_again(market):
    per_m2 = replace(market.train, prices=market.train.prices / market.train.columns["area_m2"].values)
    for sales, area in ((market.train, "area_m2"), (per_m2, None)):
        network = learner_class("green-net")(0, {"epochs": 1, "modalities": "spatial"})
        network.fit(sales, sales.log_prices)
        assert network.target.area == area


def test_a_named_part_without_its_embeddings_is_refused(market):
    """Picture files alone, as SRED has them, would otherwise give the table's network under the name T+SI."""
    with pytest.raises(HedonaError, match="T\\+SI needs"):
        learner_class("rental-net")(0, {"recipe": "compact", "variant": "T+SI"}).fit_layout(market.few)
