"""What every learner but the networks must do, through the calls that users make."""

import sys

import numpy as np
import polars as pl
import pytest
from markets.city import generate_city
from polars.testing import assert_frame_equal

import hedona
from hedona.core.errors import HedonaError
from hedona.learners import LEARNERS, learner_class

NAMES = [name for name, home in LEARNERS.items() if not home.startswith("networks")]


def fit(name, sales):
    if name == "xgboost":
        pytest.importorskip("xgboost")
    quick = {"trees": 40} if name != "default" and "trees" in learner_class(name).defaults else {}
    return hedona.Valuer(name, settings=quick).fit(sales)


@pytest.fixture(scope="module", params=NAMES)
def fitted(request, town):
    return fit(request.param, town.sales[:300])


@pytest.fixture(scope="module")
def homes(town):
    return town.sales[900:]


def test_it_beats_the_mean_and_its_ranges_hold(fitted, homes):
    values, prices = fitted.value(homes), homes["price"]
    assert (values["value"] / prices).log().std() < 0.55 * prices.log().std()
    assert 0.82 < prices.is_between(values["low"], values["high"]).mean() < 0.98


def test_the_default_beats_the_hedonic_baseline():
    sales = generate_city(1000, seed=1).sales.sample(fraction=1, shuffle=True, seed=0)
    training, testing = sales[:500], sales[500:]

    def log_error(name, **settings):
        values = hedona.Valuer(name, settings=settings).fit(training).value(testing.drop("price"))
        return (values["value"] / testing["price"]).log().abs().mean()

    assert log_error("default", kernel_steps=25, trees=80) < 0.9 * log_error("hedonic")


def test_a_saved_model_whose_extra_is_absent_names_it(town, tmp_path, monkeypatch):
    fit("xgboost", town.sales[:100]).save(tmp_path / "model")
    monkeypatch.setitem(sys.modules, "xgboost", None)
    with pytest.raises(HedonaError, match="The xgboost model needs the 'studies' extra"):
        hedona.load(tmp_path / "model")


def test_a_saved_model_outlives_its_settings_names(fitted, homes, tmp_path, monkeypatch):
    fitted.save(tmp_path / "model")
    monkeypatch.setattr(learner_class(fitted.name), "defaults", {"renamed": 1})
    assert_frame_equal(hedona.load(tmp_path / "model").value(homes), fitted.value(homes), check_exact=True)


def test_it_is_saved_in_plain_formats_and_loads_unchanged(fitted, homes, tmp_path):
    fitted.save(tmp_path / "model")
    assert {path.suffix for path in (tmp_path / "model").rglob("*.*")} == {".json", ".npz", ".csv"}
    assert_frame_equal(hedona.load(tmp_path / "model").value(homes), fitted.value(homes), check_exact=True)


def test_a_value_does_not_depend_on_its_batch(fitted, homes):
    singly = [fitted.value(homes[row])["value"][0] for row in range(4)]
    assert singly == pytest.approx(fitted.value(homes)["value"][:4].to_list(), rel=1e-4)


def test_the_same_seed_gives_the_same_model(fitted, town, homes):
    assert_frame_equal(fit(fitted.name, town.sales[:300]).value(homes), fitted.value(homes), check_exact=True)


def test_gaps_new_levels_and_typing_errors_give_sane_values(fitted, homes):
    odd = homes[:20].with_columns(type=pl.lit("castle"), rooms=3300.0, latitude=None, longitude=None, description=None)
    shifts = np.log(fitted.value(odd)["value"] / fitted.value(homes[:20])["value"])
    assert (shifts.abs() < 1).all()
