"""Planted truths: what an honest test must not reward."""

from dataclasses import replace

import numpy as np
import pytest

from hedona.core.coordinates import centre_of, to_plane
from hedona.core.homes import DATE, Column, Kind
from hedona.core.options import Inputs
from hedona.extractors.pipeline import InputPipeline
from hedona.learners import LEARNERS, learner_class
from hedona.metrics.splits import Fold, Split
from hedona.studies.evaluation import Candidate, EvaluationPlan, evaluate_homes
from hedona.valuation.price_model import PriceModel

GBM = Candidate("gbm", "gbm", {"trees": 40})


@pytest.fixture(scope="module")
def homes(town):
    return InputPipeline.fit(town.sales.drop("description")[:600], Inputs())[1]


def r2(homes, candidate, split):
    plan = EvaluationPlan(split, ranges=False, screen=False)
    return evaluate_homes(homes, [candidate], plan).metrics["log_r2"][0]


def test_a_random_split_rewards_a_leak_that_the_grid_and_time_splits_remove(homes):
    """Each cell is a project, sold on one day at a price of its own, which says nothing of any other project."""
    rng = np.random.default_rng(0)
    cells = np.floor(to_plane(homes.position, centre_of(homes.position)) / 500) @ [1, 100]
    project = np.unique(cells, return_inverse=True)[1]
    days = homes.columns[DATE].holding(19_000.0 + 15 * rng.permutation(project.max() + 1)[project])
    names = Column(Kind.CATEGORY, project.astype(str).astype(object))
    prices = np.exp(12 + rng.normal(0, 0.3, project.max() + 1)[project] + rng.normal(0, 0.03, len(homes)))
    leaky = replace(homes.with_columns({DATE: days, "project": names}), prices=prices)
    assert r2(leaky, GBM, Split("random", folds=4)) > 0.8
    assert r2(leaky, GBM, Split("spatial", folds=4)) < 0.05
    assert r2(leaky, GBM, Split("time", folds=4)) < 0.05


@pytest.mark.parametrize("name", [name for name, home in LEARNERS.items() if not home.startswith("networks")])
def test_with_prices_shuffled_no_model_beats_the_mean(homes, name):
    if name == "xgboost":
        pytest.importorskip("xgboost")
    noise = replace(homes, prices=np.random.default_rng(0).permutation(homes.prices))
    quick = {"trees": 40} if name != "default" and "trees" in learner_class(name).defaults else {}
    assert r2(noise, Candidate(name, name, quick), Split("random", folds=2)) <= 0


def test_a_relisted_home_cannot_give_its_price_away(homes):
    noise = replace(homes, prices=np.random.default_rng(0).permutation(homes.prices)).take(np.arange(600) // 2)
    relisted = replace(noise, rows=homes.rows, ids=homes.ids)
    memoriser = Candidate("gbm", "gbm", {"trees": 60, "min_leaf_size": 1})
    first, again = relisted.take(np.arange(0, 600, 2)), relisted.take(np.arange(1, 600, 2))
    careless = PriceModel.fit(first, "gbm", settings=memoriser.settings, screen=False, ranges=False)
    assert np.var(careless.predict(again) - again.log_prices) < 0.3 * np.var(again.log_prices)
    assert r2(relisted, memoriser, Split("random", folds=2)) < 0


@pytest.mark.parametrize("name", ["default", "ridge"])
def test_nothing_about_the_other_test_sales_moves_a_value(homes, name):
    fold = Fold("test", np.arange(300), np.arange(400, 600), np.arange(300, 400))
    spoiled = np.arange(600) >= 500
    areas = homes.columns["area_m2"].holding(np.where(spoiled, 900.0, homes.columns["area_m2"].values))
    other = replace(homes.with_columns({"area_m2": areas}), prices=np.where(homes.rows >= 300, 7.0, homes.prices))
    before, after = (
        evaluate_homes(each, [Candidate(name, name)], folds=[fold]).predictions["value", "low", "high"][:100]
        for each in (homes, other)
    )
    assert before.to_numpy() == pytest.approx(after.to_numpy(), rel=2e-5)


def test_in_time_a_resold_home_is_valued_as_value_would_value_it(homes):
    resold = homes.take(np.r_[0:600, np.argsort(homes.days)[:50]])
    resold.days[600:] = homes.days.max() + 1
    resold = replace(resold, rows=np.arange(650))
    found = evaluate_homes(resold, [GBM], EvaluationPlan(Split("time"))).predictions
    tested = np.isin(resold.rows, found["row"] - 1)
    model = PriceModel.fit(resold.take(~tested), "gbm", settings=GBM.settings)
    assert found["value"].to_numpy() == pytest.approx(np.exp(model.appraise(resold.take(tested)).log_value), rel=1e-5)
    quick = evaluate_homes(resold, [GBM], EvaluationPlan(Split("time"), ranges=False)).predictions
    assert quick["value"].to_numpy() == pytest.approx(found["value"].to_numpy(), rel=1e-5)
