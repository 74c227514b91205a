"""What every network promises."""

import numpy as np
import polars as pl
import pytest
from saving import saved_and_loaded

import hedona
from hedona.core.errors import HedonaError
from hedona.valuation.intervals.missing_data import hiding

NETWORKS = ["mlp", "cnn-mlp", "lstm-mlp", "cnn-lstm-mlp", "rental-net", "green-net"]


@pytest.mark.parametrize("name", NETWORKS)
def test_a_value_survives_saving_and_ignores_the_batch(name, fit, market):
    network = fit(name, market.few)
    together = network.predict(market.test)
    loaded = type(network).from_state(saved_and_loaded(network.state()))
    alone = [loaded.predict(market.test.take(slice(row, row + 1)))[0] for row in range(5)]
    np.testing.assert_allclose(alone, together[:5], atol=1e-5)
    assert loaded.predict(market.test.take(slice(0, 0))).shape == (0,)


@pytest.mark.parametrize("name", ["cnn-lstm-mlp", "rental-net", "green-net"])
def test_the_seed_decides_the_fit(name, fit, market):
    first, again, other = (fit(name, market.few, seed=seed).predict(market.few) for seed in (0, 0, 1))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize("name", ["cnn-lstm-mlp", "rental-net", "green-net"])
def test_sales_and_homes_may_lack_anything(name, fit, market):
    sales, rng = market.few, np.random.default_rng(0)
    for modality in sales.modalities:
        sales = hiding(sales, list(sales.of_modality(modality)), rng.random(len(sales)) < 0.3)
    bare = hiding(market.test, list(market.test.columns), np.ones(len(market.test), bool))
    values = fit(name, sales).predict(bare)
    assert np.abs(values - np.median(sales.log_prices)).max() < 0.5


@pytest.mark.parametrize("name", ["rental-net", "green-net"])
def test_fit_save_and_value_with_ranges(name, cli, town, encoders, tmp_path):
    town.sales[:120].write_csv(tmp_path / "sales.csv")
    # Barely trained, the folds' fits lag far behind the whole fit, and the ranges come out too wide.
    settings = ["--set", "epochs=8", "--set", "batch_size=16", "--set", "tokens=16"]
    settings += ["--set", f"bert={encoders['bert']}"] if name == "green-net" else []
    assert cli("fit", tmp_path / "sales.csv", "-o", tmp_path / "model", "--model", name, *settings).code == 0
    values = hedona.load(tmp_path / "model").value(town.sales[120:520].drop("price"))
    assert values.select((pl.col("low") < pl.col("value")) & (pl.col("value") < pl.col("high"))).to_series().all()
    # Ranges that are calibrated on 120 errors cover 90%, give or take 3 points.
    assert 0.81 < town.sales["price"][120:520].is_between(values["low"], values["high"]).mean() < 0.98


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("mlp", {"epochs": 0}, "'epochs' must be a whole number above 0"),
        ("mlp", {"epochs": "many"}, "'epochs' must be a whole number"),
        ("mlp", {"side": 100_000}, "from 16 to 1024"),
        ("mlp", {"iqr_rule": "yes"}, "true or false"),
        ("mlp", {"learning_rate": 1e30, "mixed_precision": False}, "diverged"),
        ("rental-net", {"variant": "T+XYZ"}, "has no 'XYZ'"),
        ("rental-net", {"variant": "OPI"}, "has the table"),
        ("rental-net", {"variant": "T+STREET"}, "needs street="),
        ("rental-net", {"variant": "T+CI", "unrelated": "nowhere"}, "no pictures in nowhere"),
        ("rental-net", {"inclusion_rules": True}, "rule of a rent"),
        ("green-net", {"self_loops": "yes"}, "one of separate, shared, none"),
        ("green-net", {"modalities": ""}, "nothing for modalities"),
        ("green-net", {"tuned_layers": 6}, "has 5 layers"),
        ("green-net", {"side": 20}, "multiple of 8"),
    ],
)
def test_bad_settings_are_named(name, settings, message, fit, market):
    with pytest.raises(HedonaError, match=message):
        fit(name, market.few, **settings)
