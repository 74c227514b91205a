"""How large an error to expect for each home, learned from the errors on held-out sales."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.parallel import thread_map
from hedona.learners.boosting import Trees

MAX_SALES_USED = 60_000
# Sizes of errors are held between these, so that neither an exact hit nor a wrong price has much pull.
MIN_SIZE = 1e-3
MAX_SIZE_QUANTILE = 0.99

# The gamma regression: its ridge penalty, and its steps of Fisher scoring, which are damped and bounded.
SHRINKAGE = 60
SCORING_STEPS = 12
STEP_SHARE = 0.7
MAX_WORKING_RESIDUAL = 10

MIN_SALES_FOR_TREES = 1500
MAX_RATIO_FOR_TREES = 5
TREE_SETTINGS = {
    "num_iterations": 70,
    "learning_rate": 0.05,
    "num_leaves": 12,
    "min_data_in_leaf": 80,
    "feature_fraction": 0.5,
    "max_bin": 63,
}


@dataclass(frozen=True)
class ErrorScaleModel:
    """The expected size of an error: a gamma regression, which extrapolates, times trees on what it leaves.

    Attributes:
        centres: The mean of each feature.
        scales: Its standard deviation.
        slopes: The intercept, and the slope of the log size on each standardised feature.
        trees: A multiple of that size, from the features and the attributes. None in a small market.
        max_score: A standardised feature is held within this many deviations.
        min_multiple: The least that the trees' multiple can be.
    """

    centres: Floats
    scales: Floats
    slopes: Floats
    trees: Trees | None
    max_score: float
    min_multiple: float

    @classmethod
    def fit(cls, features: Floats, attributes: Floats, errors: Floats) -> Self:
        sample = slice(None, None, len(errors) // MAX_SALES_USED + 1)
        features = features[sample]
        max_size = max(np.quantile(np.abs(errors), MAX_SIZE_QUANTILE), MIN_SIZE)
        sizes = np.clip(np.abs(errors[sample]), MIN_SIZE, max_size)
        known = np.ma.masked_invalid(features)
        centres = known.mean(axis=0).filled(0)
        scales = known.std(axis=0).filled(1) + 1e-6
        model = cls(centres, scales, np.empty(0), None, max_score=4, min_multiple=0.4)
        matrix = model._standardised(features)
        model = replace(model, slopes=_gamma_regression(matrix, sizes))
        if len(sizes) < MIN_SALES_FOR_TREES:
            return model
        ratios = np.minimum(sizes / np.exp(matrix @ model.slopes), MAX_RATIO_FOR_TREES)
        return replace(model, trees=Trees.grow(np.hstack([features, attributes[sample]]), ratios, TREE_SETTINGS))

    def predict(self, features: Floats, attributes: Floats) -> Floats:
        sizes: Floats = np.exp(np.vecdot(self._standardised(features), self.slopes))
        if self.trees:
            sizes *= np.maximum(self.trees.predict(np.hstack([features, attributes])), self.min_multiple)
        return sizes

    def _standardised(self, features: Floats) -> Floats:
        """With a column of ones first. An unknown feature counts as average."""
        scores = np.clip((features - self.centres) / self.scales, -self.max_score, self.max_score)
        return np.column_stack([np.ones(len(features)), np.where(np.isnan(scores), 0, scores)])


def cross_fit(features: Floats, attributes: Floats, errors: Floats, folds: Ints) -> tuple[ErrorScaleModel, Floats]:
    """The model of all the sales, and each sale's expected error from a model that did not see its fold."""
    fold_count = int(folds.max()) + 1

    def fit_without(fold: int) -> ErrorScaleModel:
        seen = folds != fold
        return ErrorScaleModel.fit(features[seen], attributes[seen], errors[seen])

    *fits, whole = thread_map(fit_without, range(fold_count + 1))
    sizes = np.empty(len(errors))
    for fold, fit in enumerate(fits):
        unseen = folds == fold
        sizes[unseen] = fit.predict(features[unseen], attributes[unseen])
    return whole, sizes


def _gamma_regression(matrix: Floats, sizes: Floats) -> Floats:
    """With a log link. The first column is the intercept, which is not penalised."""
    penalty = np.diag([0.0] + [SHRINKAGE] * (matrix.shape[1] - 1))
    information = matrix.T @ matrix + penalty
    slopes = np.zeros(matrix.shape[1])
    slopes[0] = np.log(sizes.mean())
    for _ in range(SCORING_STEPS):
        working_residuals = np.minimum(sizes / np.exp(matrix @ slopes) - 1, MAX_WORKING_RESIDUAL)
        slopes += STEP_SHARE * np.linalg.solve(information, matrix.T @ working_residuals - penalty @ slopes)
    return slopes
