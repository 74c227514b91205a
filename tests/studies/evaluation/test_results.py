import json

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import mean_absolute_error, r2_score

from hedona.core.errors import HedonaError
from hedona.demo.town import Effects, generate_town
from hedona.studies.evaluation import evaluate

QUICK = {"models": "hedonic", "ranges": False}


@pytest.fixture(scope="module")
def sales(town):
    """`assessed` is exact but for a fifth too much, and is missing for every tenth home."""
    assessed = pl.when(pl.int_range(pl.len()) % 10 > 0).then(1.2 * town.truth["value"])
    return town.sales.drop("description").with_columns(assessed=assessed)[:500]


@pytest.fixture(scope="module")
def result(sales):
    models = {"models": "hedonic,ridge", "settings": {"penalty": 500}, "estimate": "assessed"}
    return evaluate(sales, split="random", folds=3, repeats=2, by=["type", "energy_rating", "year_built"], **models)


def test_every_figure_follows_from_the_predictions(result):
    for row in result.metrics.to_dicts():
        own = result.predictions.filter(model=row["model"])
        assert row["n"] == own["row"].n_unique() == len(own) / 2
        assert row["log_mae"] == pytest.approx(mean_absolute_error(own["price"].log(), own["value"].log()), abs=1e-5)
        assert row["log_r2"] == pytest.approx(r2_score(own["price"].log(), own["value"].log()), abs=1e-5)
        assert row["log_mae_low"] < row["log_mae"] < row["log_mae_high"]
        assert row["coverage"] == pytest.approx(own["price"].is_between(own["low"], own["high"]).mean(), abs=0.002)


def test_training_errors_stand_beside_test_errors(result):
    hedonic = result.metrics.row(0, named=True)
    assert 0.8 * hedonic["log_mae"] < hedonic["train_log_mae"] < hedonic["log_mae"]


def test_estimates_are_scored_and_never_learned_from(result, sales):
    assessed = result.metrics.row(2, named=True)
    assert (assessed["model"], assessed["n"], assessed["median_ratio_pass"]) == ("assessed", 450, False)
    assert assessed["bias"] == pytest.approx(0.2, abs=0.02)
    unaware = evaluate(sales.drop("assessed"), split="random", folds=3, repeats=2, **QUICK)
    assert unaware.metrics["log_mae"][0] == pytest.approx(result.metrics["log_mae"][0])


def test_comparisons_are_paired_by_run_and_judged_by_the_bootstrap(result):
    row = result.comparisons.filter(model="ridge", measure="log_mse").row(0, named=True)
    ridge, hedonic = (result.by_fold.filter(model=name)["log_mse"] for name in ("ridge", "hedonic"))
    assert (row["t"], row["t_p"]) == pytest.approx(tuple(stats.ttest_rel(ridge, hedonic)))
    assert row["wilcoxon_p"] == pytest.approx(stats.wilcoxon(ridge, hedonic).pvalue)
    assert (row["verdict"], row["runs"], row["low"] > 0) == ("worse", 6, True)


def test_repeats_are_summarised_over_seeds(result):
    row = result.summary.filter(model="hedonic", measure="log_mae").row(0, named=True)
    assert (row["over"], row["runs"]) == ("seeds", 2)
    assert row["low"] < row["mean"] == pytest.approx(result.metrics["log_mae"][0])


def test_segments_divide_the_sales(result):
    segments = result.by_segment.filter(model="hedonic")
    totals = dict(segments.group_by("by").agg(pl.col("n").sum()).rows())
    usual = ["value tier", "area", "floor area", "market phase"]
    assert totals == dict.fromkeys([*usual, "type", "energy_rating", "year_built"], 500)
    assert segments.filter(by="energy_rating")["segment"].to_list() == list("GFEDCBA")
    flats = segments.filter(by="type", segment="flat")
    assert flats["n"][0] > 250


@pytest.mark.parametrize(("growth", "phase"), [(0.15, "rising"), (0, "stable"), (-0.15, "falling")])
def test_market_phases(growth, phase):
    sales = generate_town(500, effects=Effects(yearly_growth=growth)).sales.drop("description")
    phases = evaluate(sales, **QUICK).by_segment.filter(by="market phase")
    assert phases["segment"].to_list() == [phase]


def test_faulty_prices_are_scored_only_if_the_user_asks(sales):
    faults = pl.when(pl.int_range(pl.len()) % 100 == 1).then(pl.col("price") / 1000).otherwise("price")
    faulty = sales.drop("assessed").with_columns(price=faults)
    faulty[0, "price"] = None
    plain, screened = (evaluate(faulty, split="random", folds=2, screen_test=asked, **QUICK) for asked in (False, None))
    assert plain.metrics["n", "test_sales"].row(0) == (499, "all")
    assert "price: 1." in plain.facts["notes"][1]
    assert screened.metrics["test_sales"][0] == "screened"
    assert screened.metrics["log_rmse"][0] < 0.3 * plain.metrics["log_rmse"][0]
    assert "were screened" in screened.facts["notes"][0]
    assert screened.facts["notes"][0].endswith("not scored: 5.")
    assert screened.metrics["cod"][0] < 20


def test_the_validation_part_is_scored_apart(sales):
    found = evaluate(sales.drop("assessed"), split="spatial", grid=500, ratios="6:2:2", **QUICK)
    assert found.metrics["n"][0] == pytest.approx(100, abs=10)
    assert 0 < found.metrics["validation_log_mae"][0] != found.metrics["log_mae"][0]


def test_a_group_may_be_a_column_that_the_model_ignores(sales):
    cities = sales.with_columns(city=pl.when(pl.col("longitude") > 8).then(pl.lit("East")).otherwise(pl.lit("West")))
    found = evaluate(cities, split="group:City", ignore=["city", "assessed"], **QUICK)
    assert found.by_fold["fold", "n"].rows() == cities["city"].value_counts().sort("city").rows()


def test_a_folder_never_mixes_two_evaluations_nor_loses_a_users_file(result, sales, tmp_path):
    result.save(tmp_path / "results")
    evaluate(sales, tmp_path / "results", **QUICK)
    listed = json.loads((tmp_path / "results" / "evaluation.json").read_text())["files"]
    assert "comparisons.csv" not in listed
    assert {path.name for path in (tmp_path / "results").iterdir()} == {*listed, "evaluation.json", ".hedona"}
    sales.write_csv(tmp_path / "predictions.csv")
    with pytest.raises(HedonaError, match="also an input"):
        evaluate(tmp_path / "predictions.csv", tmp_path, **QUICK)
    assert np.array_equal(pl.read_csv(tmp_path / "predictions.csv")["price"], sales["price"])


def test_estimates_that_copy_the_last_prices_are_not_called_better_but_the_true_values_are(result, sales):
    is_recent = pl.col("date").dt.year() == pl.col("date").dt.year().max()
    chased = sales.with_columns(
        assessed=pl.when(is_recent).then(1.2 * (pl.col("price") / 1e4).round() * 1e4).otherwise("assessed")
    )
    found = evaluate(chased, split="random", folds=3, models="hedonic,ridge", ranges=False, estimate="assessed")
    assert "assessed" not in found.comparisons["model"]
    assert any("too closely" in note for note in found.facts["notes"])
    assert "assessed" in result.comparisons["model"]
    assert not any("too closely" in note for note in result.facts["notes"])
