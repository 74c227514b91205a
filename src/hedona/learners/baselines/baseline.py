"""What the baselines share: one matrix of predictors, checked settings, and saving."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.learners.base import Estimator
from hedona.learners.baselines.predictors import Predictors


class Regression(Protocol):
    """A dataclass that has a record in the saved format."""

    def predict(self, matrix: Floats) -> Floats: ...


Fitted = TypeVar("Fitted", bound=Regression)


@dataclass(frozen=True)
class BaselineState:
    """A fitted baseline."""

    predictors: Predictors
    regression: Regression


def _check(name: str, value: Any, default: Any) -> None:
    """A setting is a whole number if its default is one, may be 0 if its default is, and is a share if so named."""
    whole, is_share = isinstance(default, int), name.endswith("_share")
    is_number = isinstance(value, int if whole else int | float) and not isinstance(value, bool)
    if not (is_number and (value > 0 or value == default) and (value <= 1 if is_share else math.isfinite(value))):
        wanted = "a share above 0 and up to 1" if is_share else f"a positive {'whole ' * whole}number"
        raise HedonaError(f"The setting '{name}' takes {wanted}, not {value!r}.")


class Baseline(Estimator, Generic[Fitted]):
    linear: ClassVar[bool] = False

    def __init__(self, seed: int = 0, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(seed, settings)
        for name, value in self.settings.items():
            _check(name, value, self.defaults[name])

    @abstractmethod
    def regress(self, matrix: Floats, log_prices: Floats) -> Fitted: ...

    def fit(self, homes: Homes, log_prices: Floats) -> None:
        self.predictors, matrix = Predictors.fit(homes, log_prices, self.linear)
        self.regression: Regression = self.regress(matrix, log_prices)

    def predict(self, homes: Homes) -> Floats:
        return self.regression.predict(self.predictors.transform(homes))

    def state(self) -> BaselineState:
        return BaselineState(self.predictors, self.regression)

    @classmethod
    def from_state(cls, state: BaselineState) -> Self:
        baseline = cls()
        baseline.predictors = state.predictors
        baseline.regression = state.regression
        return baseline
