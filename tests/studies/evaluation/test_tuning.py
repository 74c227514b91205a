import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hedona.core.errors import HedonaError
from hedona.studies.evaluation import evaluate
from hedona.valuation.price_model import PriceModel

pytest.importorskip("optuna")
TUNE = {"models": "ridge", "tune": True, "trials": 5, "trial_repeats": 2, "ranges": False, "screen": False}


@pytest.fixture
def sales(town):
    return town.sales.drop("description")[:300]


class Fits(list):
    most = None


@pytest.fixture
def fits(monkeypatch):
    """The rows and settings of each fit. Past `fits.most`, the run is interrupted."""
    seen, fit = Fits(), PriceModel.fit

    def watched(homes, *arguments, **options):
        if len(seen) == seen.most:
            raise KeyboardInterrupt
        seen.append((set(homes.rows + 1), options["settings"]))
        return fit(homes, *arguments, **options)

    monkeypatch.setattr(PriceModel, "fit", watched)
    return seen


def test_a_grid_then_tpe_and_the_best_trial_is_fitted(sales, fits):
    found = evaluate(sales, **TUNE)
    assert found.tuning["stage"].to_list() == ["defaults", "grid", "grid", "tpe", "tpe"]
    chosen = found.tuning.filter("chosen").row(0, named=True)
    assert chosen["log_mse"] == found.tuning["log_mse"].min() < found.tuning["log_mse"].max()
    assert (len(fits), fits[-1][1]) == (11, json.loads(chosen["settings"]))


@pytest.mark.parametrize("split", [{}, {"split": "spatial", "ratios": "8:2"}, {"split": "random", "ratios": "7:2:1"}])
def test_tuning_never_sees_the_test_side(sales, fits, split):
    found = evaluate(sales, **TUNE, **split)
    tested = found.predictions["row"].to_list()
    assert all(rows.isdisjoint(tested) for rows, _ in fits)
    is_tested = pl.int_range(1, pl.len() + 1).is_in(tested)
    spoiled = sales.with_columns(price=pl.when(is_tested).then(pl.col("price") * 3).otherwise("price"))
    assert_frame_equal(evaluate(spoiled, **TUNE, **split).tuning, found.tuning)


def test_a_killed_run_resumes_to_the_same_result(sales, fits, tmp_path):
    fits.most = 8
    with pytest.raises(KeyboardInterrupt):
        evaluate(sales, tmp_path, **TUNE)
    fits.most = None
    resumed = evaluate(sales, tmp_path, **TUNE)
    assert len(fits) == 11
    assert not (tmp_path / ".unfinished").exists()
    whole = evaluate(sales, **TUNE)
    assert_frame_equal(resumed.tuning, whole.tuning)
    assert_frame_equal(resumed.predictions, whole.predictions)


def test_fits_to_other_data_are_not_resumed(sales, fits, tmp_path):
    fits.most = 4
    with pytest.raises(KeyboardInterrupt):
        evaluate(sales, tmp_path, **TUNE)
    fits.most = None
    evaluate(sales.with_columns(pl.col("rooms") + 1), tmp_path, **TUNE)
    assert len(fits) == 4 + 11


def test_a_setting_that_the_user_gave_is_not_tuned(sales):
    with pytest.raises(HedonaError, match="left to tune"):
        evaluate(sales, settings={"penalty": 3}, **TUNE)
