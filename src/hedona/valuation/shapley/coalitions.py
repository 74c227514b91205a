"""Shapley values of a game from few of its coalitions.

Coalitions come in complementary pairs, whose differences hold all that Shapley values depend on. A Gaussian
process over the pairs both chooses those that tell most, and fills in the rest. Its kernel is the odd part of
Π (1 + strength · sign · sign'), so it expects strong players to interact most, and few at a time.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import comb

import numpy as np

from hedona.core.arrays import Bools, Floats

PLANNING_STRENGTH = 2.5
TOTAL_STRENGTH = 1.0
MIN_STRENGTH = 0.03
# How much more the kernel expects of a player alone than of its interactions.
ALONE = 100
MIN_CANDIDATES = 2000
_JITTER = 1e-8
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(4)


def _signs(coalitions: Bools) -> Floats:
    """Coalitions as rows of signs: 1 for a member, and -1 for the other players."""
    return 2.0 * coalitions - 1


def _kernel(signs: Floats, others: Floats, strengths: Floats) -> Floats:
    """The prior covariance between two sets of pairs."""
    interactions = np.sqrt(1 - strengths**2).prod() * np.sinh(signs @ (others * np.arctanh(strengths)).T)
    return np.asarray(interactions + ALONE * signs @ (others * strengths).T)


def _kernel_values(signs: Floats, strengths: Floats) -> Floats:
    """The Shapley values of each coalition's kernel: its gradient, integrated from no player to all (Owen)."""
    factors = 1 + _NODES[:, None, None] * signs * strengths
    gradients = np.tensordot(_NODE_WEIGHTS / 2, factors.prod(axis=2, keepdims=True) / factors, 1)
    return np.asarray(signs * strengths * (gradients + ALONE))


def _solve(signs: Floats, strengths: Floats, known: Floats) -> Floats:
    return np.linalg.solve(_kernel(signs, signs, strengths) + _JITTER * np.eye(len(signs)), known)


@dataclass(frozen=True)
class CoalitionSample:
    """The coalitions to evaluate, a row each. The first is empty, and the second half complements the first.

    `weights` turn the pairs' differences into Shapley values: exactly, or as if all players were equally strong.
    """

    coalitions: Bools
    weights: Floats

    @property
    def full_coalition(self) -> int:
        """The row of the coalition of all players, which complements the first."""
        return len(self.coalitions) // 2

    def shapley_values(self, worth: Floats) -> Floats:
        """From each coalition's worth. They add up to the full coalition's worth less the empty one's."""
        pairs = len(worth) // 2
        differences = worth[:pairs] - worth[pairs:]
        rough = differences @ self.weights
        if len(worth) == 2 ** len(rough) or not rough.any():
            return rough
        shares = np.abs(rough) + MIN_STRENGTH * np.abs(rough).max()
        shares /= shares.sum()
        signs = _signs(self.coalitions[:pairs])
        strengths = TOTAL_STRENGTH * shares
        values = _solve(signs, strengths, differences) @ _kernel_values(signs, strengths)
        return np.asarray(values - (differences[0] + values.sum()) * shares)


def _every_pair(players: int) -> Bools:
    return (np.arange(2 ** (players - 1))[:, None] >> np.arange(players) & 1).astype(bool)


def _exact_weights(half: Bools) -> Floats:
    """Shapley's own weights, for when every pair is evaluated."""
    players = half.shape[1]
    sizes = half.sum(axis=1, keepdims=True)
    by_others = np.array([1 / (players * comb(players - 1, others)) for others in range(players)])
    return np.asarray(np.where(half, by_others[sizes - 1], -by_others[sizes]))


def _most_telling(candidates: Bools, count: int, strengths: Floats) -> Bools:
    """The first candidate, and then each time the one that most lowers the variance of the Shapley values."""
    signs = _signs(candidates)
    chosen = [0]
    covariances = _kernel_values(signs, strengths)
    variances = np.full(len(signs), _kernel(signs[:1], signs[:1], strengths).item() + _JITTER)
    factor = np.empty((count, len(signs)))
    for step in range(count - 1):
        # One step of a pivoted Cholesky factorisation conditions every candidate on the last choice.
        last = chosen[-1]
        deviation = np.sqrt(variances[last])
        factor[step] = (_kernel(signs, signs[last], strengths) - factor[:step, last] @ factor[:step]) / deviation
        covariances -= np.outer(factor[step], covariances[last] / deviation)
        variances -= factor[step] ** 2
        variances[last] = np.inf
        chosen.append(int(np.argmax(np.vecdot(covariances, covariances) / variances)))
    return np.asarray(candidates[chosen])


@lru_cache(maxsize=256)
def sample_coalitions(players: int, evaluations: int) -> CoalitionSample:
    """`evaluations` coalitions, but at least four a player. The same arguments give the same sample."""
    pairs = max(evaluations // 2, 2 * players)
    if 2**players <= 2 * pairs:
        half = _every_pair(players)
        return CoalitionSample(np.vstack([half, ~half]), _exact_weights(half))
    rng = np.random.default_rng(0)
    count = MIN_CANDIDATES + 2 * pairs
    if 2 ** (players - 1) <= 2 * count:
        candidates = _every_pair(players)
    else:
        drawn = rng.random((count, players)) < rng.random((count, 1))
        drawn = np.vstack([np.zeros(players, bool), np.eye(players, dtype=bool), drawn])
        # Each pair is named by its coalition without the last player.
        candidates = np.unique(drawn ^ drawn[:, -1:], axis=0)
    # Many candidates tie, and rounding must not be what parts them, or machines would differ in their samples.
    strengths = PLANNING_STRENGTH / players * rng.uniform(0.95, 1, players)
    half = _most_telling(candidates, pairs, strengths)
    signs = _signs(half)
    return CoalitionSample(np.vstack([half, ~half]), _solve(signs, strengths, _kernel_values(signs, strengths)))
