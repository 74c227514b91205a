"""Numbers on one scale, whatever their unit and skew."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from hedona.core.arrays import Floats

KNOTS = 101
SKEWED = 0.7
FURTHEST = 4.5
# Ranks keep values apart where standard scores are clipped or bunched.
RANK_SHARE = 0.25


def _standard_scores(knots: Floats, known: Floats) -> Floats:
    """Of the logarithm if the values are skewed. A few wild values do not set the scale."""
    tamed = np.clip(known, *np.quantile(known, [0.001, 0.999], method="nearest"))
    if known[0] >= 0 and np.mean((tamed - tamed.mean()) ** 3) > SKEWED * tamed.std() ** 3 > 0:
        shift = 0 if known[0] > 0 else np.median(known[known > 0]) / 3
        knots, tamed = np.log(knots + shift), np.log(tamed + shift)
    return np.asarray(np.clip((knots - tamed.mean()) / (tamed.std() or 1), -FURTHEST, FURTHEST))


@dataclass(frozen=True)
class RankScaler:
    """Maps a number to a score with a mean near 0 and a spread near 1. Values past the sales' score as the last."""

    knots: Floats
    scores: Floats

    @classmethod
    def fit(cls, values: Floats) -> Self:
        known = np.sort(values[np.isfinite(values)])
        if not len(known):
            return cls(np.zeros(1), np.zeros(1))
        shares = np.concatenate([[0], 1 / (1 + np.exp(-np.linspace(-7, 7, KNOTS))), [1]])
        knots = np.unique(known[np.rint((len(known) - 1) * shares).astype(int)])
        ranks = (np.searchsorted(known, knots, "left") + np.searchsorted(known, knots, "right")) / (2 * len(known))
        return cls(knots, RANK_SHARE * ndtri(ranks) + (1 - RANK_SHARE) * _standard_scores(knots, known))

    def transform(self, values: Floats) -> Floats:
        """NaN stays NaN."""
        return np.interp(values, self.knots, self.scores) + 0 * values
