"""Conformal ranges: quantiles of held-out errors, each divided by the size that was expected of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import stdtrit

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError

MAX_KEPT = 4000
TAIL_DEGREES = 4
ONE_DEVIATION = 0.6827


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise HedonaError(f"The level is a share between 0 and 1, such as 0.9, not {level:g}.")


@dataclass(frozen=True)
class Calibration:
    """Sorted scores, and the chance that a new score falls below each."""

    scores: Floats
    chances: Floats

    @classmethod
    def of(cls, scores: Floats) -> Self:
        ranks = np.unique(np.linspace(0, len(scores) - 1, MAX_KEPT).round().astype(int))
        return cls(np.sort(scores)[ranks], (ranks + 1) / (len(scores) + 1))

    def _quantile(self, chance: float) -> float:
        """Past the scores that were seen, the tail is Student's."""
        seen = min(max(chance, self.chances[0]), self.chances[-1])
        stretch = stdtrit(TAIL_DEGREES, chance) / stdtrit(TAIL_DEGREES, seen) if seen != chance else 1
        return float(np.interp(seen, self.chances, self.scores) * stretch)

    def bounds(self, level: float) -> tuple[float, float]:
        """Multiples of a home's spread that hold its price at `level`, on either side of 0."""
        check_level(level)
        # A user has one set of sales, not the average of many, so the level gains its own standard error.
        miss = (1 - level) * np.exp(-np.sqrt(level / (1 - level) * self.chances[0]))
        return min(self._quantile(miss / 2), 0), max(self._quantile(1 - miss / 2), 0)

    @cached_property
    def deviation(self) -> float:
        """The multiple of a home's spread that plays the part of one standard deviation."""
        low, high = self.bounds(ONE_DEVIATION)
        return max((high - low) / 2, 0.1)
