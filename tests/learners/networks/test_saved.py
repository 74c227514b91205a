"""A saved network gives its values, whatever has changed in the code since."""

import json
import zipfile
from importlib import import_module
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from saving import saved_and_loaded

torch = pytest.importorskip("torch")

import hedona  # noqa: E402
from hedona.learners import learner_class  # noqa: E402
from hedona.learners.networks import memory  # noqa: E402
from hedona.valuation.intervals.missing_data import hiding  # noqa: E402

FIXTURES = Path(__file__).parents[2] / "fixtures" / "format-1"
NETWORKS = ["cnn-lstm-mlp", "rental-net", "green-net"]
MODULES = (
    "baselines branches estimator frozen green green_layout image_inputs rental spatial_graph table_inputs text_inputs"
)


def change_the_code(monkeypatch, name):
    """Give the network no setting of today's, and every public number of the networks' modules another value."""
    monkeypatch.setattr(learner_class(name), "defaults", {"renamed": 1})
    for module_name in MODULES.split():
        module = import_module(f"hedona.learners.networks.{module_name}")
        constants = {key: value for key, value in vars(module).items() if key.isupper() and not key.startswith("_")}
        for key, value in constants.items():
            if isinstance(value, int | float):
                monkeypatch.setattr(module, key, 1)
            elif isinstance(value, tuple) and isinstance(value[0], int):
                monkeypatch.setattr(module, key, (3,))
    memory.SHARED.forget()


@pytest.mark.parametrize("name", NETWORKS)
def test_a_new_network_outlives_todays_defaults_and_constants(name, fit, market, monkeypatch):
    network = fit(name, market.few)
    homes = hiding(market.test, ["year_built"], np.arange(len(market.test)) % 2 == 0)
    expected = network.predict(homes)
    state = saved_and_loaded(network.state())
    change_the_code(monkeypatch, name)
    np.testing.assert_allclose(type(network).from_state(state).predict(homes), expected, atol=1e-6)


def test_a_format_1_network_outlives_todays_defaults_and_constants(tmp_path, monkeypatch):
    """This fixture has no pretrained encoder, whose precision would need a process of its own."""
    fixture = FIXTURES / "network-cnn-lstm-mlp"
    with zipfile.ZipFile(fixture / "model.zip") as archive:
        archive.extractall(tmp_path / "model")
    monkeypatch.chdir(fixture)
    monkeypatch.setenv("HEDONA_FLOAT32", "1")
    change_the_code(monkeypatch, "cnn-lstm-mlp")
    inputs = json.loads(Path("inputs.json").read_bytes())
    values = hedona.load(tmp_path / "model").value("homes.csv", blind=True, **inputs)
    expected = pl.read_csv("values.csv")
    # What a home lacks is inferred before the network sees it, which format 1 did not do.
    facts = pl.read_csv("homes.csv").drop("id", "date", "description")
    has_all_facts = facts.select(pl.all_horizontal(pl.all().is_not_null())).to_series()
    assert has_all_facts.sum() >= 10
    np.testing.assert_allclose(values["value"].filter(has_all_facts), expected["value"].filter(has_all_facts), 1e-4)


def test_bfloat16_weights_are_saved_exactly(fit, market):
    network = fit("mlp", market.few)
    network.network.to(torch.bfloat16)
    loaded = type(network).from_state(saved_and_loaded(network.state()))
    for before, after in zip(network.network.parameters(), loaded.network.parameters(), strict=True):
        assert torch.equal(before.float(), after)


def test_weights_that_share_memory_are_saved_as_copies(fit, market):
    """An LSTM on a GPU keeps its weights in one block."""
    network = fit("lstm-mlp", market.few)
    lstm = network.network.branches["text"].lstm
    block = torch.stack([lstm.weight_ih_l0, lstm.weight_hh_l0]).detach()
    lstm.weight_ih_l0.data = block[0]
    lstm.weight_hh_l0.data = block[1]
    expected = network.predict(market.test)
    state = network.state()
    block.zero_()
    loaded = type(network).from_state(saved_and_loaded(state))
    np.testing.assert_allclose(loaded.predict(market.test), expected, atol=1e-6)
