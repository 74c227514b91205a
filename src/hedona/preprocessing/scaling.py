"""Numbers on one scale, whatever their unit and skew."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from hedona.core.arrays import Floats

# The knots are quantiles at evenly spaced log-odds, so that the tails are drawn as finely as the middle.
KNOT_COUNT = 101
MAX_LOG_ODDS = 7
# A column with more skewness than this is standardised in logs.
MAX_SKEWNESS = 0.7
# The share at each end that is winsorised, so that a few wild values do not set the scale.
WILD_SHARE = 0.001
MAX_STANDARD_SCORE = 4.5
# Normal scores of the ranks keep values apart where standard scores are clipped or bunched.
RANK_SHARE = 0.25


@dataclass(frozen=True)
class RankScaler:
    """A rising, piecewise linear map from a number to a score with a mean near 0 and a spread near 1.

    It mixes a standard score with the normal score of the rank. A value past the sales' extremes scores as the extreme.
    """

    knots: Floats
    scores: Floats

    @classmethod
    def fit(cls, values: Floats) -> Self:
        known = np.sort(values[np.isfinite(values)])
        if not len(known):
            return cls(np.zeros(1), np.zeros(1))
        log_odds = np.linspace(-MAX_LOG_ODDS, MAX_LOG_ODDS, KNOT_COUNT)
        shares = np.concatenate([[0], 1 / (1 + np.exp(-log_odds)), [1]])
        knots = np.unique(known[np.rint((len(known) - 1) * shares).astype(int)])
        count_below = np.searchsorted(known, knots, "left")
        count_up_to = np.searchsorted(known, knots, "right")
        mid_ranks = (count_below + count_up_to) / (2 * len(known))
        return cls(knots, RANK_SHARE * ndtri(mid_ranks) + (1 - RANK_SHARE) * _standard_scores(knots, known))

    def transform(self, values: Floats) -> Floats:
        """NaN stays NaN."""
        if len(self.knots) == 1:
            return np.where(np.isnan(values), np.nan, self.scores[0])
        return np.asarray(np.interp(values, self.knots, self.scores))


def _standard_scores(knots: Floats, known: Floats) -> Floats:
    """The knots' standard scores among the sorted values `known`, in logs if those are skewed."""
    winsorised = np.clip(known, *np.quantile(known, [WILD_SHARE, 1 - WILD_SHARE], method="nearest"))
    third_moment = np.mean((winsorised - winsorised.mean()) ** 3)
    is_skewed = third_moment > MAX_SKEWNESS * winsorised.std() ** 3 > 0
    if is_skewed and known[0] >= 0:
        # Zeros, as for no basement, get a place a little below the smaller values.
        shift = 0 if known[0] > 0 else np.median(known[known > 0]) / 3
        knots = np.log(knots + shift)
        winsorised = np.log(winsorised + shift)
    scores = (knots - winsorised.mean()) / (winsorised.std() or 1)
    return np.asarray(np.clip(scores, -MAX_STANDARD_SCORE, MAX_STANDARD_SCORE))
