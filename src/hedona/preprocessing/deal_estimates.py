"""What a sale of a home would likely include, such as a cellar and a parking space, where that is not stated."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Floats
from hedona.preprocessing.linear import solve_ridge

RIDGE_PENALTY = 10.0
MAX_SALES_USED = 50_000


@dataclass(frozen=True)
class DealEstimate:
    """The score at `place` among the dense columns, as a linear function of the others."""

    place: int
    intercept: float
    slopes: Floats

    @classmethod
    def fit(cls, dense: Floats, place: int, unused: list[int]) -> Self:
        """The columns at `unused` get no slope."""
        sample = dense[:: len(dense) // MAX_SALES_USED + 1].astype(np.float64)
        means = sample.mean(axis=0)
        predictors = sample - means
        predictors[:, [place, *unused]] = 0
        slopes = solve_ridge(predictors, sample[:, place], RIDGE_PENALTY)
        return cls(place, float(means[place] - means @ slopes), slopes)

    def fill(self, scores: Floats, dense: Floats) -> None:
        """Put the estimate in both arrays, for the homes whose score is missing."""
        rows = np.isnan(scores[:, self.place])
        estimates = self.intercept + np.vecdot(dense[rows], self.slopes)
        scores[rows, self.place] = estimates
        dense[rows, self.place] = estimates
