"""Smoothing a noisy series of price levels, and carrying it forward with a damped trend.

The level is a Gaussian process: a random walk, plus a growth rate that wanders and fades, plus seasons. Its settings
are averaged by their posterior weight. A short history cannot tell a spring from a boom, so the prior says that seasons
are usual and that booms are not.
"""

from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from hedona.core.arrays import Floats
from hedona.metrics.smoothing import season_covariance, trend_covariance

# Each setting that is tried, with its prior weight.
WALKS = {0.005: 1.0, 0.02: 1.0, 0.06: 0.3}  # the standard deviation after a year
GROWTHS = {0.03: 1.0, 0.08: 1.0, 0.2: 0.15}  # the standard deviation of the yearly rate
MEMORIES = {0.5: 0.3, 2.0: 1.0}  # the years that a rate takes to fade
SEASONS = {0.015: 1.0, 0.03: 1.0}  # the standard deviation over the year
# Forecasts are checked from every period after this share of them.
BACKTEST_START = 1 / 3


@dataclass(frozen=True)
class Trend:
    """The level at some times, and the standard error of its change since the last observation."""

    levels: Floats
    errors: Floats


def smooth(years: Floats, levels: Floats, variances: Floats, wanted: Floats, last: int) -> Trend:
    """`years` and `wanted` are not negative and ascend. `wanted[last]` is the end of the observations."""
    log_weights = []
    means = []
    change_variances = []
    for choices in product(WALKS.items(), GROWTHS.items(), MEMORIES.items(), SEASONS.items()):
        settings = [setting for setting, _ in choices]
        factor = np.linalg.cholesky(_covariance(years, years, *settings) + np.diag(variances))
        solved = np.linalg.solve(factor, np.column_stack([levels, _covariance(years, wanted, *settings)]))
        shocks = solved[:, 0]
        loadings = solved[:, 1:]
        log_likelihood = -shocks @ shocks / 2 - np.log(factor.diagonal()).sum()
        log_weights.append(log_likelihood + np.log(prod(weight for _, weight in choices)))
        means.append(shocks @ loadings)

        prior = _covariance(wanted, wanted, *settings)
        prior_change = prior.diagonal() + prior[last, last] - 2 * prior[last]
        explained_change = np.square(loadings - loadings[:, [last]]).sum(axis=0)
        understatement = max(_backtest(factor, shocks), 1)
        change_variances.append(np.maximum(prior_change - explained_change, 0) * understatement**2)

    weights = np.exp(np.array(log_weights) - max(log_weights))
    weights /= weights.sum()
    changes = np.array(means) - np.array(means)[:, [last]]
    disagreement = (changes - weights @ changes) ** 2
    return Trend(weights @ means, np.sqrt(weights @ (np.array(change_variances) + disagreement)))


def _covariance(first: Floats, second: Floats, walk: float, growth: float, memory: float, season: float) -> Floats:
    return 1 + trend_covariance(first, second, walk, growth, memory) + season_covariance(first, second, season)


def _backtest(factor: Floats, shocks: Floats) -> float:
    """Forecast every later level from each origin in turn: how many times larger are the errors than claimed?

    With the Cholesky factor, the error of a forecast is the sum of the shocks that come after its origin.
    """
    errors = np.cumsum((factor * shocks)[:, ::-1], axis=1)[:, ::-1]
    variances = np.cumsum(factor[:, ::-1] ** 2, axis=1)[:, ::-1]
    targets, origins = np.tril_indices(len(shocks))
    is_judged = origins >= int(BACKTEST_START * len(shocks))
    judged = targets[is_judged], origins[is_judged]
    return float(np.sqrt(np.mean(errors[judged] ** 2 / variances[judged])))
