import numpy as np
import pytest
from sklearn import metrics

from hedona.metrics.accuracy import log_errors, percentage_errors, range_quality


def test_log_errors_agree_with_scikit_learn():
    prices, noise = np.random.default_rng(0).normal(size=(2, 300))
    values = prices + 0.3 * noise + 0.05
    assert log_errors(prices, values) == pytest.approx(
        {
            "log_mae": metrics.mean_absolute_error(prices, values),
            "log_rmse": metrics.root_mean_squared_error(prices, values),
            "log_mse": metrics.mean_squared_error(prices, values),
            "log_r2": metrics.r2_score(prices, values),
        },
        rel=1e-12,
    )


def test_r2_is_unknown_where_prices_do_not_vary():
    assert np.isnan(log_errors(np.full(3, 0.1), np.arange(3.0))["log_r2"])


def test_percentage_errors_are_shares_of_the_price_and_include_their_limit():
    found = percentage_errors(np.full(5, 100.0), np.array([110, 95, 120, 70, 104.0]))
    assert found == pytest.approx({"mdape": 0.1, "ppe10": 0.6, "ppe20": 0.8, "bias": 0.04})


def test_coverage_and_width():
    prices, values = np.array([80, 90, 100, 131.0]), np.full(4, 100.0)
    assert range_quality(prices, values, values - 10, values + 30) == pytest.approx({"coverage": 0.5, "width": 0.4})
    assert np.isnan(range_quality(prices, values, values * np.nan, values * np.nan)["coverage"])
