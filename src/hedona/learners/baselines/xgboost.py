"""XGBoost with the settings of the rental paper's Table 3."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from hedona.core.arrays import Array, Floats
from hedona.core.errors import require_extra
from hedona.learners.baselines.baseline import Baseline

if TYPE_CHECKING:
    from xgboost import Booster


@dataclass(frozen=True)
class XgboostModel:
    """XGBoost's trees, as the bytes of its own binary JSON."""

    encoded: Array

    @cached_property
    def _booster(self) -> "Booster":
        import xgboost

        return xgboost.Booster(model_file=bytearray(self.encoded.tobytes()))

    def predict(self, matrix: Floats) -> Floats:
        return np.asarray(self._booster.inplace_predict(matrix), float)


class Xgboost(Baseline[XgboostModel]):
    """Boosted trees from XGBoost, which valuing needs too."""

    defaults: ClassVar = {
        "trees": 150,
        "depth": 15,
        "learning_rate": 0.15,
        "gamma": 0.0,
        "column_share": 0.75,
        "min_child_weight": 1.0,
        "row_share": 1.0,
    }
    search_space: ClassVar = {"learning_rate": (0.03, 0.3), "depth": (3, 15), "min_child_weight": (1.0, 40.0)}

    def __init__(self, seed: int = 0, settings: Mapping[str, Any] | None = None) -> None:
        require_extra("studies", "The xgboost model", "xgboost")
        super().__init__(seed, settings)

    def regress(self, matrix: Floats, log_prices: Floats) -> XgboostModel:
        import xgboost

        settings = {
            "max_depth": self.settings["depth"],
            "eta": self.settings["learning_rate"],
            "gamma": self.settings["gamma"],
            "colsample_bytree": self.settings["column_share"],
            "min_child_weight": self.settings["min_child_weight"],
            "subsample": self.settings["row_share"],
            "seed": self.seed,
        }
        booster = xgboost.train(settings, xgboost.DMatrix(matrix, log_prices), self.settings["trees"])
        return XgboostModel(np.frombuffer(booster.save_raw("ubj"), np.uint8))
