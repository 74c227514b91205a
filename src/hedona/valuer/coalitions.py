"""Shapley values of a game from few of its coalitions."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import comb

import numpy as np

from hedona.core.arrays import Bools, Floats


@dataclass(frozen=True)
class Plan:
    """The coalitions to evaluate, a row each. The first is empty, and the second half complements the first."""

    coalitions: Bools
    solver: Floats

    def shapley_values(self, worth: Floats) -> Floats:
        """From each coalition's worth. They add up to the full coalition's worth less the empty one's."""
        half = len(worth) // 2
        return self.solver @ (worth[:half] - worth[half:])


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
    rng, sizes = np.random.default_rng(0), range(1, players // 2 + 1)
    mass = np.array([(1 if 2 * size < players else 0.5) / (size * (players - size)) for size in sizes])
    parts, weights, left = [np.zeros((1, players), bool)], [0.0], max(evaluations // 2 - 1, 2 * players)
    for place, size in enumerate(sizes):
        count = comb(players, size) // (2 if 2 * size == players else 1)
        if evaluations < 2**players and size > 1:
            count = min(count, max(round(left / (len(sizes) - place)), 1))
        parts.append(_draw(players, size, count, rng))
        weights += [mass[place] / count] * count
        left -= count
    half = np.vstack(parts)
    signs, root = 2.0 * half - 1, np.sqrt(weights)
    centred = signs - signs.mean(axis=1, keepdims=True)
    solver = np.linalg.pinv(centred * root[:, None], rcond=1e-9) * root
    solver[:, 0] = solver @ signs.mean(axis=1) - 1 / players
    return Plan(np.vstack([half, ~half]), solver)
