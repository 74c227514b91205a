"""The two contracts of a price model.

An `Estimator` is one fit to one set of sales, as in scikit-learn. A `Learner` is what valuing needs: that fit, and a
fit without each fold of the sales, so that any sale can be predicted by a model that never saw it. `FoldRefits` makes
a `Learner` of any `Estimator`, so a new model subclasses `Estimator` and takes a line in `registry.LEARNERS`. Only a
model that can leave out a fold more cheaply than by fitting again, as the default can, is a `Learner` itself.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Homes
from hedona.learners.settings import check_settings

NO_FOLD = -1


@dataclass(frozen=True)
class Prediction:
    """Log prices, and any features for the error model: a column each, higher where the learner knows less.

    A learner that can tell what the other homes of a sale's fold would add to its held-out prediction gives that as
    `fold_corrections`. With them, the sale is predicted from all the sales but those of its own home.
    """

    log_prices: Floats
    uncertainty_features: Floats
    fold_corrections: Floats | None = None


class Configurable:
    """A seed, and checked settings that override the class's defaults. Only fitting may read the settings."""

    defaults: ClassVar[Mapping[str, Any]] = {}
    # What tuning may vary: a list of choices, or a (low, high) tuple that is searched on a log scale.
    search_space: ClassVar[Mapping[str, list[Any] | tuple[float, float]]] = {}
    fold_count: int = 5
    # How many predictions `fit` may spend on finding what a missing column costs.
    probe_count: int = 12_000

    def __init__(self, seed: int = 0, settings: Mapping[str, Any] | None = None) -> None:
        check_settings(settings or {}, self.defaults)
        self.seed = seed
        self.settings = {**self.defaults, **(settings or {})}

    @property
    def reads_picture_files(self) -> bool:
        """Whether a fit with these settings needs the pictures themselves, and not only what was measured from them."""
        return False


class Estimator(Configurable, ABC):
    """One fit to one set of sales. `FoldRefits` makes it a `Learner`."""

    @abstractmethod
    def fit(self, homes: Homes, log_prices: Floats) -> None: ...

    @abstractmethod
    def predict(self, homes: Homes) -> Floats:
        """Each home's log price, whatever else is in the batch."""

    @abstractmethod
    def state(self) -> Any:
        """All that predicting needs, as a dataclass that has a record in `valuation.persistence.records`."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: Any) -> Self:
        """An estimator that predicts as the one that gave `state` did, whatever today's defaults are."""

    def describe(self) -> dict[str, str]:
        """The pretrained models that it uses, as name@revision by their part in it, for reports."""
        return {}


class LearnerState(ABC):
    """All that a fitted learner needs to predict, but for its sales. A subclass is a dataclass that can be saved."""

    @abstractmethod
    def restore(self, sales: Homes) -> "Learner": ...


class Learner(ABC):
    """Fits that can each leave out a fold of the sales: ranges need them, and so do homes that were sold."""

    fold_count: int
    probe_count: int
    gives_fold_corrections: bool = False

    @abstractmethod
    def fit(self, homes: Homes, log_prices: Floats, folds: Ints) -> Prediction:
        """Fit, and return each sale's prediction by a fit that saw nothing of its fold."""

    def fit_without_folds(self, homes: Homes, log_prices: Floats, folds: Ints) -> None:
        """Fit only so far as predicting with `NO_FOLD` needs."""
        self.fit(homes, log_prices, folds)

    @abstractmethod
    def predict(self, homes: Homes, without: Ints) -> Prediction:
        """Predict each home from all the sales but its fold in `without`, which may be `NO_FOLD`."""

    @abstractmethod
    def state(self) -> LearnerState: ...

    def describe(self) -> dict[str, str]:
        """The pretrained models that it uses, as name@revision by their part in it, for reports."""
        return {}
