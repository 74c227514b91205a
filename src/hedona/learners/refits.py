"""Makes a `Learner` of any `Estimator`, by fitting it again without each fold."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Homes
from hedona.core.progress import track
from hedona.learners.base import NO_FOLD, Estimator, Learner, LearnerState, Prediction
from hedona.learners.registry import learner_class


@dataclass(frozen=True)
class FoldRefitsState(LearnerState):
    """The name of an estimator, its state when fitted to all the sales, and its state without each fold."""

    estimator: str
    whole: Any
    without_fold: list[Any]

    def restore(self, sales: Homes) -> "FoldRefits":
        estimator_class = learner_class(self.estimator)
        assert issubclass(estimator_class, Estimator)
        learner = FoldRefits(self.estimator, estimator_class.from_state(self.whole))
        learner.without_fold = [estimator_class.from_state(state) for state in self.without_fold]
        return learner


class FoldRefits(Learner):
    """An estimator that is fitted to all the sales (`whole`), and once more without each fold."""

    def __init__(self, name: str, whole: Estimator) -> None:
        self.name = name
        self.whole = whole
        self.without_fold: list[Estimator] = []
        self.fold_count = whole.fold_count
        self.probe_count = whole.probe_count

    def fit_without_folds(self, homes: Homes, log_prices: Floats, folds: Ints) -> None:
        self.whole.fit(homes, log_prices)

    def fit(self, homes: Homes, log_prices: Floats, folds: Ints) -> Prediction:
        self.fit_without_folds(homes, log_prices, folds)
        self.without_fold = []
        for fold in track(range(int(folds.max()) + 1), "Fitting without each fold"):
            estimator = type(self.whole)(self.whole.seed, self.whole.settings)
            training = folds != fold
            estimator.fit(homes.take(training), log_prices[training])
            self.without_fold.append(estimator)
        return self.predict(homes, folds)

    def predict(self, homes: Homes, without: Ints) -> Prediction:
        log_prices = np.empty(len(homes))
        for fold in np.unique(without).tolist():
            estimator = self.whole if fold == NO_FOLD else self.without_fold[fold]
            rows = without == fold
            log_prices[rows] = estimator.predict(homes.take(rows))
        return Prediction(log_prices, np.empty((len(homes), 0)))

    def state(self) -> FoldRefitsState:
        return FoldRefitsState(self.name, self.whole.state(), [estimator.state() for estimator in self.without_fold])

    def describe(self) -> dict[str, str]:
        return self.whole.describe()
