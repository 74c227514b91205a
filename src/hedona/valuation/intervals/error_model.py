"""How large an error to expect for each home, learned from errors on held-out sales."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.parallel import thread_map
from hedona.learners.boosting import Trees

SMALLEST = 1e-3
SHRINKAGE = 60
TREES_FROM = 1500
MAX_SALES_USED = 60_000
TREE_SETTINGS = {
    "num_iterations": 70,
    "learning_rate": 0.05,
    "num_leaves": 12,
    "min_data_in_leaf": 80,
    "feature_fraction": 0.5,
    "max_bin": 63,
}


def _standardised(signs: Floats, centres: Floats, scales: Floats) -> Floats:
    scores = (signs - centres) / scales
    return np.column_stack([np.ones(len(signs)), np.where(np.isnan(scores), 0, np.clip(scores, -4, 4))])


@dataclass(frozen=True)
class ErrorScaleModel:
    """A log-linear fit to the signs of doubt, which extrapolates, times trees on those and the attributes."""

    centres: Floats
    scales: Floats
    slopes: Floats
    trees: Trees | None

    @classmethod
    def fit(cls, signs: Floats, attributes: Floats, errors: Floats) -> Self:
        step = len(errors) // MAX_SALES_USED + 1
        signs, attributes = signs[::step], attributes[::step]
        sizes = np.clip(np.abs(errors[::step]), SMALLEST, max(np.quantile(np.abs(errors), 0.99), SMALLEST))
        known = np.ma.masked_invalid(signs)
        centres, scales = known.mean(axis=0).filled(0), known.std(axis=0).filled(1) + 1e-6
        matrix = _standardised(signs, centres, scales)
        penalty = np.diag([0.0] + [SHRINKAGE] * signs.shape[1])
        slopes = np.log(sizes.mean()) * np.eye(matrix.shape[1])[0]
        for _ in range(12):  # Fisher scoring for a gamma regression
            gradient = matrix.T @ np.minimum(sizes / np.exp(matrix @ slopes) - 1, 10) - penalty @ slopes
            slopes += 0.7 * np.linalg.solve(matrix.T @ matrix + penalty, gradient)
        if len(sizes) < TREES_FROM:
            return cls(centres, scales, slopes, None)
        left = np.minimum(sizes / np.exp(matrix @ slopes), 5)
        return cls(centres, scales, slopes, Trees.grow(np.hstack([signs, attributes]), left, TREE_SETTINGS))

    def predict(self, signs: Floats, attributes: Floats) -> Floats:
        spread: Floats = np.exp(np.vecdot(_standardised(signs, self.centres, self.scales), self.slopes))
        if self.trees:
            spread *= np.maximum(self.trees.predict(np.hstack([signs, attributes])), 0.4)
        return spread


def cross_fit_spread(signs: Floats, attributes: Floats, errors: Floats, folds: Ints) -> tuple[ErrorScaleModel, Floats]:
    """The spread, and each sale's own from a fit that did not see its error."""
    count = int(folds.max()) + 1
    fits = thread_map(
        lambda fold: ErrorScaleModel.fit(signs[folds != fold], attributes[folds != fold], errors[folds != fold]),
        range(count + 1),
    )
    held_out = np.empty(len(errors))
    for fold, fit in enumerate(fits[:count]):
        held_out[folds == fold] = fit.predict(signs[folds == fold], attributes[folds == fold])
    return fits[count], held_out
