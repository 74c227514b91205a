"""Gradient boosting with the settings of the rental paper's Table 3, grown by LightGBM."""

from typing import ClassVar

from hedona.core.arrays import Floats
from hedona.learners.baselines.baseline import Baseline
from hedona.learners.boosting import Trees

# LightGBM reserves memory for every leaf that it may grow, so deeper trees get no more leaves than this depth has.
MAX_FULL_DEPTH = 12


class Gbm(Baseline[Trees]):
    """Boosted trees of a limited depth, on the squared error."""

    defaults: ClassVar = {"trees": 200, "depth": 7, "learning_rate": 0.15, "min_leaf_size": 10, "column_share": 1.0}
    search_space: ClassVar = {"learning_rate": (0.02, 0.3), "depth": (2, 10), "min_leaf_size": (3, 60)}

    def regress(self, matrix: Floats, log_prices: Floats) -> Trees:
        settings = {
            "objective": "l2",
            "num_iterations": self.settings["trees"],
            "max_depth": self.settings["depth"],
            "num_leaves": 2 ** min(self.settings["depth"], MAX_FULL_DEPTH),
            "learning_rate": self.settings["learning_rate"],
            "min_data_in_leaf": self.settings["min_leaf_size"],
            "feature_fraction": self.settings["column_share"],
            "seed": self.seed,
        }
        return Trees.grow(matrix, log_prices, settings)
