import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from hedona.core.homes import Column, Homes, Kind
from hedona.learners import learner_class
from hedona.learners.baselines.forest import ForestNodes

RNG = np.random.default_rng(0)
MATRIX = (RNG.normal(size=(400, 4)) * [1, 10, 1000, 0.01]).astype(np.float32)
LOG_PRICES = 12 + MATRIX @ [0.3, 0.02, 1e-4, 5] + RNG.normal(0, 0.1, 400)


@pytest.mark.parametrize(("name", "peer"), [("hedonic", LinearRegression()), ("ridge", Ridge(10))])
def test_linear_models_agree_with_scikit_learn(name, peer):
    expected = make_pipeline(StandardScaler(), peer).fit(MATRIX.astype(float), LOG_PRICES).predict(MATRIX.astype(float))
    assert learner_class(name)().regress(MATRIX, LOG_PRICES).predict(MATRIX) == pytest.approx(expected, abs=1e-6)


def test_node_arrays_predict_as_scikit_learns_forest():
    forest = RandomForestRegressor(20, random_state=0).fit(MATRIX[:300], LOG_PRICES[:300])
    trees = [tree.tree_ for tree in forest.estimators_]
    on_thresholds = MATRIX[: len(trees)].copy()
    for row, tree in zip(on_thresholds, trees, strict=True):
        row[tree.feature[0]] = tree.threshold[0]
    matrix = np.vstack([MATRIX, on_thresholds])
    assert ForestNodes.of(trees).predict(matrix) == pytest.approx(forest.predict(matrix), abs=1e-5)


@pytest.mark.parametrize("name", ["hedonic", "gbm"])
@pytest.mark.parametrize("kind", [Kind.NUMBER, Kind.CATEGORY, Kind.TEXT, Kind.EMBEDDING])
def test_every_kind_of_column_is_learned_from(name, kind):
    dear = np.arange(200) % 2
    words = np.array(["by the motorway", "by the lake"], object)[dear]
    vectors = (np.eye(16)[dear] + np.random.default_rng(0).normal(0, 0.05, (200, 16))).astype(np.float32)
    values = {Kind.NUMBER: dear.astype(float), Kind.EMBEDDING: vectors}.get(kind, words)
    homes, model = Homes(np.arange(200), {"fact": Column(kind, values)}), learner_class(name)()
    model.fit(homes.take(slice(150)), dear[:150].astype(float))
    assert np.abs(model.predict(homes.take(slice(150, None))) - dear[150:]).mean() < 0.1
