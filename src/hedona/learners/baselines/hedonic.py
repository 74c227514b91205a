"""The hedonic model: ordinary least squares on log price."""

from hedona.core.arrays import Floats
from hedona.learners.baselines.baseline import Baseline
from hedona.learners.baselines.ridge import LinearModel


class Hedonic(Baseline[LinearModel]):
    """A linear model without a penalty."""

    linear = True

    def regress(self, matrix: Floats, log_prices: Floats) -> LinearModel:
        return LinearModel.fit(matrix, log_prices, penalty=0)
