"""LightGBM, on one thread a task and with the same result every time."""

from functools import cached_property
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hedona.core.arrays import Floats

if TYPE_CHECKING:
    from lightgbm import Booster

_QUIET_AND_REPEATABLE = {"verbosity": -1, "num_threads": 1, "deterministic": True, "force_col_wise": True}


@dataclass(frozen=True)
class Trees:
    """Boosted trees in LightGBM's own text format, parsed when first used."""

    text: str

    @classmethod
    def grow(
        cls, matrix: Floats, targets: Floats, settings: dict[str, Any], categorical: list[int] | None = None
    ) -> Self:
        import lightgbm

        data = lightgbm.Dataset(matrix, targets, categorical_feature=categorical or [])
        return cls(lightgbm.train(_QUIET_AND_REPEATABLE | settings, data, keep_training_booster=True).model_to_string())

    @cached_property
    def _booster(self) -> "Booster":
        import lightgbm

        return lightgbm.Booster(model_str=self.text)

    def predict(self, matrix: Floats) -> Floats:
        return np.asarray(self._booster.predict(matrix, num_threads=1))
