"""What every learner but the networks must do, through the calls that users make."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hedona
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
