"""Smoothing a noisy series of price levels, and carrying it forward with a damped trend.

The level is a Gaussian process: a random walk, plus a growth rate that wanders and fades, plus seasons once
two years have been seen. Its settings are averaged by their likelihood.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from hedona.core.arrays import Floats

WALKS = (0.005, 0.02, 0.06)  # standard deviation after a year
GROWTHS = (0.03, 0.08, 0.2)  # standard deviation of the yearly rate
MEMORIES = (0.5, 2.0)  # years for a rate to fade
SEASONS = (0.0, 0.015)
YEARS_TO_SEE_SEASONS = 1.9


@dataclass(frozen=True)
class Trend:
    """The level at some times, and the standard error of its change since the last observation."""

    levels: Floats
    errors: Floats


def _covariance(first: Floats, second: Floats, walk: float, growth: float, memory: float, season: float) -> Floats:
    early, gap = np.minimum.outer(first, second), np.abs(np.subtract.outer(first, second))
    fading = np.add.outer(np.exp(-first / memory), np.exp(-second / memory)) - np.exp(-gap / memory) - 1
    seasons = season**2 * np.exp(-2 * np.sin(np.pi * gap) ** 2)
    return np.asarray(1 + walk**2 * early + (growth * memory) ** 2 * (2 * early / memory + fading) + seasons)


def _backtest(factor: Floats, shocks: Floats) -> float:
    """Forecast every later level from each origin in turn: how many times larger are the errors than claimed?"""
    errors = np.cumsum((factor * shocks)[:, ::-1], axis=1)[:, ::-1]
    variances = np.cumsum(factor[:, ::-1] ** 2, axis=1)[:, ::-1]
    targets, origins = np.tril_indices(len(shocks))
    judged = (targets[origins >= len(shocks) // 3], origins[origins >= len(shocks) // 3])
    return float(np.sqrt(np.mean(errors[judged] ** 2 / variances[judged])))


def smooth(years: Floats, levels: Floats, variances: Floats, wanted: Floats, last: int) -> Trend:
    """`years` and `wanted` are not negative and ascend. `wanted[last]` is the end of the observations."""
    seasons = SEASONS if np.ptp(years) > YEARS_TO_SEE_SEASONS else SEASONS[:1]
    likelihoods, means, spreads = [], [], []
    for settings in product(WALKS, GROWTHS, MEMORIES, seasons):
        factor = np.linalg.cholesky(_covariance(years, years, *settings) + np.diag(variances))
        solved = np.linalg.solve(factor, np.column_stack([levels, _covariance(years, wanted, *settings)]))
        shocks, loadings = solved[:, 0], solved[:, 1:]
        prior = _covariance(wanted, wanted, *settings)
        change = prior.diagonal() + prior[last, last] - 2 * prior[last]
        change -= np.square(loadings - loadings[:, [last]]).sum(axis=0)
        likelihoods.append(-shocks @ shocks / 2 - np.log(factor.diagonal()).sum())
        means.append(shocks @ loadings)
        spreads.append(np.maximum(change, 0) * max(_backtest(factor, shocks), 1) ** 2)
    weights = np.exp(np.array(likelihoods) - max(likelihoods))
    weights /= weights.sum()
    changes = np.array(means) - np.array(means)[:, [last]]
    return Trend(weights @ means, np.sqrt(weights @ (np.array(spreads) + (changes - weights @ changes) ** 2)))
