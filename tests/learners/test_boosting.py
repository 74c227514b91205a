import lightgbm
import numpy as np
import pytest

from hedona.learners.boosting import Trees


@pytest.mark.parametrize("leaves", [2, 32, 50, 200])
def test_predictions_equal_lightgbms_own(leaves):
    rng = np.random.default_rng(leaves)
    matrix = rng.normal(size=(3000, 5)).astype(np.float32)
    matrix[:, 4] = rng.integers(-1, 3, 3000)
    targets = matrix[:, 0] * matrix[:, 1] + np.sin(matrix[:, 2:]).sum(axis=1)
    matrix[::7, 2] = np.nan
    settings = {"num_leaves": leaves, "num_iterations": 15, "min_data_in_leaf": 3, "verbosity": -1, "num_threads": 1}
    booster = lightgbm.train(settings, lightgbm.Dataset(matrix, targets))
    matrix[::5, 3], matrix[::11, 0], matrix[::13, 1], matrix[::17, 4] = np.nan, 1e30, -np.inf, -0.0
    expected = booster.predict(matrix, num_threads=1)
    assert Trees.from_text(booster.model_to_string()).predict(matrix) == pytest.approx(expected, abs=1e-12)


def test_trees_with_nothing_to_split_predict_the_mean():
    assert Trees.grow(np.ones((50, 2)), np.arange(50.0), {}).predict(np.zeros((3, 2))) == pytest.approx([24.5] * 3)
