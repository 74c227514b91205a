"""Ridge regression on standardised predictors."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from hedona.core.arrays import Floats
from hedona.learners.baselines.baseline import Baseline
from hedona.preprocessing.linear import solve_ridge

# Directions with less than this share of the largest variance are collinear but for rounding.
_COLLINEAR = 1e-9


def _slopes(scores: Floats, targets: Floats, penalty: float) -> Floats:
    """A category's levels are collinear. Where no penalty settles their slopes, the smallest that fit are taken."""
    if penalty > _COLLINEAR * len(scores):
        return solve_ridge(scores, targets, penalty)
    return np.linalg.lstsq(scores.T @ scores, scores.T @ targets, rcond=_COLLINEAR)[0]


@dataclass(frozen=True)
class LinearModel:
    """A linear regression. Predictors are held to the sales' range, so that a typo cannot give an absurd value."""

    lowest: Floats
    highest: Floats
    slopes: Floats
    intercept: float

    @classmethod
    def fit(cls, matrix: Floats, log_prices: Floats, penalty: float) -> Self:
        """Least squares, with a penalty on the slopes of the z-scores."""
        means = matrix.mean(axis=0, dtype=float)
        deviations = matrix.std(axis=0, dtype=float)
        # An infinite deviation gives a constant column the slope 0.
        deviations[np.ptp(matrix, axis=0) == 0] = np.inf
        scores = (matrix - means) / deviations
        slopes = _slopes(scores, log_prices - log_prices.mean(), penalty) / deviations
        intercept = float(log_prices.mean() - means @ slopes)
        return cls(matrix.min(axis=0), matrix.max(axis=0), slopes, intercept)

    def predict(self, matrix: Floats) -> Floats:
        return np.asarray(np.clip(matrix, self.lowest, self.highest) @ self.slopes + self.intercept)


class Ridge(Baseline[LinearModel]):
    """A linear model with a penalty on its squared slopes."""

    linear = True
    defaults: ClassVar = {"penalty": 10.0}
    search_space: ClassVar = {"penalty": (0.01, 1000.0)}

    def regress(self, matrix: Floats, log_prices: Floats) -> LinearModel:
        return LinearModel.fit(matrix, log_prices, self.settings["penalty"])
