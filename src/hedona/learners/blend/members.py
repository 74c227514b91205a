"""The members of a blend. A fitted model lists its own, so a new one is only an addition."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from hedona.core.arrays import Floats
from hedona.learners.blend.gaussian_process.model import PLAIN, ROBUST
from hedona.learners.boosting import Trees

# Each split considers this multiple of the root of the number of columns, and at most this share of them.
COLUMNS_A_SPLIT = 4.5
MAX_COLUMN_SHARE = 0.8
MAX_BINS = 127
# A tree has at most a leaf for so many sales. However few the sales, it can have this many leaves.
SALES_A_LEAF = 45
MIN_POSSIBLE_LEAVES = 6


class Member(ABC):
    """One prediction of log price."""

    @abstractmethod
    def predict(self, features: Mapping[str, Floats], process: Floats, fold: int) -> Floats:
        """From the trees' features by name and the Gaussian process's two predictions, all made without `fold`."""


@dataclass(frozen=True)
class RobustProcess(Member):
    """The Gaussian process under a Huber likelihood."""

    def predict(self, features: Mapping[str, Floats], process: Floats, fold: int) -> Floats:
        return process[:, ROBUST]


@dataclass(frozen=True)
class BoostedTrees(Member):
    """Trees on the features that `inputs` names, fitted without each fold and last to all the sales.

    They add to `process_share` times the plain prediction of the Gaussian process.
    """

    inputs: list[str]
    process_share: float
    fits: list[Trees]

    def predict(self, features: Mapping[str, Floats], process: Floats, fold: int) -> Floats:
        prediction = self.fits[fold].predict(_matrix(features, self.inputs))
        return self.process_share * process[:, PLAIN] + prediction


@dataclass(frozen=True)
class TreeRecipe:
    """How the trees of one member are grown.

    Attributes:
        process_share: The share of the Gaussian process's prediction that they add to. If it is above 0, they see that
            prediction too. Below 1, it leaves them room to flatten the process although they can only rise with it.
        tree_share: The number of trees, as a multiple of the setting.
        rate_share: The learning rate, as a multiple of the setting.
        huber_deviations: Where the loss turns linear, in median absolute deviations of the targets.
        random_splits_below: With fewer sales than this, thresholds are drawn at random, which tames noise.
    """

    process_share: float
    tree_share: float
    rate_share: float
    huber_deviations: float
    random_splits_below: float

    def inputs(self, names: list[str]) -> list[str]:
        return [name for name in names if self.process_share or name != "process"]

    def grow(
        self,
        features: Mapping[str, Floats],
        directions: Mapping[str, list[int]],
        log_prices: Floats,
        settings: Mapping[str, Any],
        seed: int,
    ) -> Trees:
        """`directions` has, for some features, 1 for each column that may only raise a value, -1 or else 0."""
        names = self.inputs(list(features))
        matrix = _matrix(features, names)
        targets = log_prices - self.process_share * features["process"][:, 0].astype(float)
        errors = log_prices - features["process"][:, 0] if self.process_share else targets
        deviation = float(np.median(np.abs(errors - np.median(errors))))
        constraints = [directions.get(name, [0] * features[name].shape[1]) for name in names]
        lightgbm_settings = {
            "objective": "huber",
            "alpha": max(self.huber_deviations * deviation, 1e-3),
            "num_iterations": max(round(settings["trees"] * self.tree_share), 1),
            "learning_rate": settings["learning_rate"] * self.rate_share,
            "extra_trees": len(targets) < self.random_splits_below,
            "num_leaves": min(settings["leaves"], max(len(targets) // SALES_A_LEAF, MIN_POSSIBLE_LEAVES)),
            "min_data_in_leaf": min(settings["min_leaf_size"], len(targets) // MIN_POSSIBLE_LEAVES + 1),
            "feature_fraction": min(MAX_COLUMN_SHARE, COLUMNS_A_SPLIT / matrix.shape[1] ** 0.5),
            "monotone_constraints": list(chain.from_iterable(constraints)),
            "max_bin": MAX_BINS,
            "seed": seed,
        }
        return Trees.grow(matrix, targets, lightgbm_settings)


def _matrix(features: Mapping[str, Floats], names: list[str]) -> Floats:
    return np.hstack([features[name] for name in names], dtype=np.float32)
