import numpy as np
import pytest

from hedona.core.homes import Column, Kind
from hedona.core.options import Inputs
from hedona.extractors.pipeline import InputPipeline
from hedona.metrics.splits import Split
from hedona.studies.evaluation import Candidate, EvaluationPlan, evaluate_homes


@pytest.fixture(scope="module")
def result(town):
    """Two modalities that the package has never heard of: one tells the homes' condition, and one is noise."""
    homes = InputPipeline.fit(town.sales.drop("description"), Inputs())[1]
    new = {
        "survey": Column(Kind.NUMBER, town.truth["condition"].to_numpy(), "inspection"),
        "stars": Column(Kind.NUMBER, np.random.default_rng(0).normal(size=len(homes)), "horoscope"),
    }
    plan = EvaluationPlan(Split("random", folds=2), ranges=False, screen=False, ablate=True, importance=True)
    return evaluate_homes(homes.with_columns(new), [Candidate("hedonic", "hedonic")], plan)


def test_ablation_covers_new_modalities_and_tells_signal_from_noise(result):
    verdicts = dict(result.ablation["modality", "verdict"].rows())
    assert verdicts.pop("horoscope") != "helps"
    assert verdicts == dict.fromkeys(["attributes", "location", "time", "inspection"], "helps")


def test_the_shuffled_control_is_as_bad_as_lacking_the_modality(result):
    row = result.ablation.filter(modality="inspection").row(0, named=True)
    assert row["log_mae"] == pytest.approx(result.metrics["log_mae"][0])
    assert row["gain_low"] < row["gain"] == pytest.approx(row["log_mae_without"] - row["log_mae"])
    assert row["gain_over_shuffled"] == pytest.approx(row["gain"], rel=0.2)


def test_the_gain_is_given_in_rmse_too(result):
    row = result.ablation.filter(modality="inspection").row(0, named=True)
    assert row["log_rmse"] == pytest.approx(result.metrics["log_rmse"][0])
    assert row["rmse_gain"] == pytest.approx(row["log_rmse_without"] - row["log_rmse"])
    assert 0 < row["rmse_gain_low"] < row["rmse_gain"] < row["rmse_gain_high"]


def test_permutation_importance_ranks_the_planted_effects(result):
    rises = dict(result.importance["column", "importance"].rows())
    assert next(iter(rises)) == "area_m2"
    assert rises["survey"] > 10 * abs(rises["stars"])
