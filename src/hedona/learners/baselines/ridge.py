"""Ridge regression on standardised predictors."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from hedona.core.arrays import Floats
from hedona.learners.baselines.baseline import Baseline


@dataclass(frozen=True)
class Line:
    """Predictors are held to the sales' range, so that a typing error cannot give an absurd value."""

    least: Floats
    most: Floats
    slopes: Floats
    intercept: float

    @classmethod
    def through(cls, matrix: Floats, log_prices: Floats, penalty: float) -> Self:
        means, spreads = matrix.mean(axis=0, dtype=float), matrix.std(axis=0, dtype=float)
        spreads[np.ptp(matrix, axis=0) == 0] = np.inf
        scaled = (matrix - means) / spreads
        gram = scaled.T @ scaled + penalty * np.eye(len(means))
        slopes = np.linalg.lstsq(gram, scaled.T @ (log_prices - log_prices.mean()), rcond=1e-9)[0] / spreads
        return cls(matrix.min(axis=0), matrix.max(axis=0), slopes, float(log_prices.mean() - means @ slopes))

    def predict(self, matrix: Floats) -> Floats:
        return np.asarray(np.clip(matrix, self.least, self.most) @ self.slopes + self.intercept)


class Ridge(Baseline[Line]):
    linear = True
    defaults: ClassVar = {"penalty": 10.0}
    search_space: ClassVar = {"penalty": (0.01, 1000.0)}

    def regress(self, matrix: Floats, log_prices: Floats) -> Line:
        return Line.through(matrix, log_prices, self.settings["penalty"])
