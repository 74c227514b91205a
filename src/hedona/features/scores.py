"""Numbers on one scale, whatever their unit and skew."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from hedona.core.arrays import Floats

KNOTS = 101


@dataclass(frozen=True)
class NormalScores:
    """Maps a number to the normal score of its rank among the sales. Values past the sales' score as the last."""

    knots: Floats
    scores: Floats

    @classmethod
    def learn(cls, values: Floats) -> Self:
        known = np.sort(values[~np.isnan(values)])
        if not len(known):
            return cls(np.zeros(1), np.zeros(1))
        steps = np.linspace(-3.5, 3.5, KNOTS)
        knots = np.unique(known[np.rint((len(known) - 1) / (1 + np.exp(-2 * steps))).astype(int)])
        ranks = np.searchsorted(known, knots, "left") + np.searchsorted(known, knots, "right")
        return cls(knots, ndtri(ranks / (2 * len(known))))

    def of(self, values: Floats) -> Floats:
        """NaN stays NaN."""
        return np.interp(values, self.knots, self.scores) + 0 * values
