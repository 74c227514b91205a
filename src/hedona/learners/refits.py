"""Makes a `Learner` of any `Estimator`, by fitting it again without each fold."""

from pathlib import Path
from typing import Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Homes
from hedona.core.progress import track
from hedona.learners.base import NO_FOLD, Estimator, Learner, Prediction


def _folder_name(fold: int) -> str:
    return "all" if fold == NO_FOLD else f"without-{fold}"


class FoldRefits(Learner):
    """`whole` is the fit to all the sales."""

    def __init__(self, whole: Estimator) -> None:
        self.whole = whole
        self.fold_count, self.probe_count = whole.fold_count, whole.probe_count
        self._fits = {NO_FOLD: whole}

    def _new(self) -> Estimator:
        return type(self.whole)(self.whole.seed, self.whole.settings)

    def fit_without_folds(self, homes: Homes, log_prices: Floats, folds: Ints) -> None:
        self.whole.fit(homes, log_prices)

    def fit(self, homes: Homes, log_prices: Floats, folds: Ints) -> Prediction:
        self.fit_without_folds(homes, log_prices, folds)
        for fold in track(np.unique(folds).tolist(), "Fitting without each fold"):
            self._fits[fold] = self._new()
            self._fits[fold].fit(homes.take(folds != fold), log_prices[folds != fold])
        return self.predict(homes, folds)

    def predict(self, homes: Homes, without: Ints) -> Prediction:
        log_prices = np.empty(len(homes))
        for fold in np.unique(without).tolist():
            log_prices[without == fold] = self._fits[fold].predict(homes.take(without == fold))
        return Prediction(log_prices, np.empty((len(homes), 0)))

    def save(self, folder: Path) -> None:
        for fold, estimator in self._fits.items():
            (folder / _folder_name(fold)).mkdir()
            estimator.save(folder / _folder_name(fold))

    def load(self, folder: Path, sales: Homes) -> Self:
        folds = [NO_FOLD, *range(len(list(folder.glob("without-*"))))]
        self._fits = {fold: self._new().load(folder / _folder_name(fold)) for fold in folds}
        self.whole = self._fits[NO_FOLD]
        return self
