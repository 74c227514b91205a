"""Split conformal ranges: quantiles of held-out errors, each divided by the size that was expected of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import stdtrit

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError

MAX_SCORES_KEPT = 4000
# Errors of home values have tails about as heavy as Student's t with this many degrees of freedom.
TAIL_DEGREES = 4
# The share of a normal distribution within one standard deviation.
ONE_DEVIATION = 0.6827
MIN_DEVIATION = 0.1


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise HedonaError(f"The level is a share between 0 and 1, such as 0.9, not {level:g}.")


@dataclass(frozen=True)
class Calibration:
    """The distribution of the scores: some of them in order, and the chance that a new score falls below each."""

    scores: Floats
    chances: Floats
    tail_degrees: float

    @classmethod
    def fit(cls, scores: Floats) -> Self:
        ranks = np.unique(np.linspace(0, len(scores) - 1, MAX_SCORES_KEPT).round().astype(int))
        return cls(np.sort(scores)[ranks], (ranks + 1) / (len(scores) + 1), TAIL_DEGREES)

    def bounds(self, level: float) -> tuple[float, float]:
        """The multiples of a home's error scale, below and above 0, that hold its price at `level`.

        A user has one set of n sales, and not the average of many. Their share of misses, m, has a relative standard
        error of sqrt((1 - m) / (m n)), and the misses that are aimed at are lowered by that much.
        """
        check_level(level)
        one_over_count = self.chances[0]
        relative_error = np.sqrt(level / (1 - level) * one_over_count)
        miss = (1 - level) * np.exp(-relative_error)
        return min(self._quantile(miss / 2), 0), max(self._quantile(1 - miss / 2), 0)

    @cached_property
    def deviation(self) -> float:
        """The multiple of a home's error scale that plays the part of one standard deviation."""
        low, high = self.bounds(ONE_DEVIATION)
        return max((high - low) / 2, MIN_DEVIATION)

    def _quantile(self, chance: float) -> float:
        """Past the scores that were seen, the tail is Student's."""
        seen = min(max(chance, self.chances[0]), self.chances[-1])
        score = float(np.interp(seen, self.chances, self.scores))
        if seen == chance:
            return score
        return score * float(stdtrit(self.tail_degrees, chance) / stdtrit(self.tail_degrees, seen))
