"""Shapley values of a game from few of its coalitions.

Coalitions come in complementary pairs, whose difference holds all that Shapley values depend on. A weighted
regression on the pairs is exact if they are all there, or if players interact only two at a time. Otherwise it
tells which players are strong, and a kernel that expects the strong to interact most fills in the other pairs.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import comb

import numpy as np

from hedona.core.arrays import Bools, Floats

TOTAL_STRENGTH = 0.7
LEAST_STRENGTH = 0.03
# How much more the kernel expects of a player alone than of its interactions.
ALONE = 30
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(4)


@dataclass(frozen=True)
class Plan:
    """The coalitions to evaluate, a row each. The first is empty, and the second half complements the first."""

    coalitions: Bools
    regression: Floats

    def shapley_values(self, worth: Floats) -> Floats:
        """From each coalition's worth. They add up to the full coalition's worth less the empty one's."""
        pairs = len(worth) // 2
        differences = worth[:pairs] - worth[pairs:]
        rough = self.regression @ differences
        if len(worth) == 2 ** len(rough) or not rough.any():
            return rough
        strengths = np.abs(rough) + LEAST_STRENGTH * np.abs(rough).max()
        strengths /= strengths.sum()
        values = _interpolate(2.0 * self.coalitions[:pairs] - 1, differences, TOTAL_STRENGTH * strengths)
        return np.asarray(values + (rough.sum() - values.sum()) * strengths)


def _interpolate(signs: Floats, differences: Floats, strengths: Floats) -> Floats:
    """The Shapley values of the interpolant whose kernel is the odd part of Π (1 + strength · sign · sign')."""
    scaled = signs * strengths
    kernel = np.sqrt(1 - strengths**2).prod() * np.sinh((signs * np.arctanh(strengths)) @ signs.T)
    kernel += ALONE * scaled @ signs.T + 1e-9 * np.eye(len(signs))
    # A product's Shapley values are its gradient, integrated from the empty coalition to the full one (Owen).
    factors = 1 + _NODES[:, None, None] * scaled
    gradients = np.tensordot(_NODE_WEIGHTS / 2, factors.prod(axis=2, keepdims=True) / factors, 1)
    return np.asarray(np.linalg.solve(kernel, differences) @ (scaled * (gradients + ALONE)))


def _draw(players: int, size: int, count: int, rng: np.random.Generator) -> Bools:
    """Distinct coalitions of one size, none the complement of another."""
    drawn: dict[tuple[int, ...], None] = {}
    halves = 2 * size == players
    if comb(players, size) <= 8 * count:
        every = [members for members in combinations(range(players), size) if not halves or 0 in members]
        drawn = dict.fromkeys(every[place] for place in rng.permutation(len(every))[:count])
    while len(drawn) < count:
        order = rng.permutation(players)
        members = order[size:] if halves and 0 not in order[:size] else order[:size]
        drawn[tuple(sorted(members.tolist()))] = None
    coalitions = np.zeros((count, players), bool)
    coalitions[np.arange(count)[:, None], list(drawn)] = True
    return coalitions


@lru_cache(maxsize=256)
def plan_for(players: int, evaluations: int) -> Plan:
    """About `evaluations` coalitions, and at least six a player. The same arguments give the same plan."""
    rng, sizes = np.random.default_rng(0), range(1, players // 2 + 1)
    parts, weights, left = [np.zeros((1, players), bool)], [0.0], max(evaluations // 2 - 1, 3 * players)
    for size in sizes:
        repeats = 2 if 2 * size == players else 1
        count = comb(players, size) // repeats
        if evaluations < 2**players and size > 1:
            count = min(count, max(round(left / (len(sizes) - size + 1)), 1))
        parts.append(_draw(players, size, count, rng))
        weights += [1 / (size * (players - size) * repeats * count)] * count
        left -= count
    half = np.vstack(parts)
    signs, root = 2.0 * half - 1, np.sqrt(weights)
    centred = signs - signs.mean(axis=1, keepdims=True)
    regression = np.linalg.pinv(centred * root[:, None], rcond=1e-9) * root
    # The first pair's difference is minus the total, which the values must add up to.
    regression[:, 0] = regression @ signs.mean(axis=1) - 1 / players
    return Plan(np.vstack([half, ~half]), regression)
