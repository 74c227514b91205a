"""What the baselines share: one matrix of predictors, and saving."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Generic, Protocol, Self, TypeVar

from hedona.core.arrays import Floats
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


class Baseline(Estimator, Generic[Fitted]):
    """A regression on one matrix of predictors. A subclass supplies the regression."""

    linear: ClassVar[bool] = False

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
