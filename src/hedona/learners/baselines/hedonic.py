"""The hedonic model: ordinary least squares on log price."""

from hedona.core.arrays import Floats
from hedona.learners.baselines.baseline import Baseline
from hedona.learners.baselines.ridge import Line


class Hedonic(Baseline[Line]):
    linear = True

    def regress(self, matrix: Floats, log_prices: Floats) -> Line:
        return Line.through(matrix, log_prices, 0)
