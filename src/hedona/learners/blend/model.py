"""A Gaussian process, boosted trees, and boosted trees on the process's residuals."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Homes
from hedona.core.parallel import slices, thread_map
from hedona.core.properties import property_keys
from hedona.learners.base import NO_FOLD, Configurable, Learner, LearnerState, Prediction
from hedona.learners.blend.gaussian_process.fitting import Sales, fit_process
from hedona.learners.blend.gaussian_process.model import GaussianProcess, GaussianProcessState
from hedona.learners.blend.tree_features import Neighbourhoods, OwnFeatures
from hedona.learners.boosting import Trees
from hedona.preprocessing.design_matrix import Design, DesignEncoder

HOMES_A_TASK = 4096
# The rest still reach the trees, as neighbours and through the process.
MAX_SALES_FOR_TREES = 200_000
# Multiples of the settings, and of the targets' median deviation for the Huber loss. Random splits tame noise.
PRICE_TREES = {"trees": 1.0, "learning_rate": 1.0, "huber": 0.5, "random_splits_below": 10_000}
RESIDUAL_TREES = {"trees": 0.4, "learning_rate": 0.6, "huber": 0.7, "random_splits_below": np.inf}
# Weights start from these, as strongly as this many sales would hold them.
DEFAULT_WEIGHTS = np.array([0.35, 0.25, 0.4])
DEFAULT_WEIGHTS_SALES = 30


@dataclass(frozen=True)
class BlendState(LearnerState):
    """The lists hold a fit without each fold, and last the fit to all the sales."""

    design_encoder: DesignEncoder
    own_features: OwnFeatures
    log_prices: Floats
    folds: Ints
    properties: Ints
    process: GaussianProcessState
    price_trees: list[Trees]
    residual_trees: list[Trees]
    weights: Floats

    def restore(self, sales: Homes) -> "Blend":
        blend = Blend()
        blend._adopt(self, sales)
        return blend


def _blend_weights(members: Floats, log_prices: Floats) -> Floats:
    """Non-negative, with a sum of 1, and the least absolute error."""
    steps = np.linspace(0, 1, 21)
    choices = np.array([(a, b, max(1 - a - b, 0)) for a in steps for b in steps if a + b < 1.001])
    errors = (members - log_prices[:, None])[:: len(members) // 20_000 + 1]
    losses = np.array([np.abs(errors @ weights).mean() for weights in choices])
    pull = DEFAULT_WEIGHTS_SALES / len(errors) * np.square(choices - DEFAULT_WEIGHTS).sum(axis=1) / 2
    return np.asarray(choices[np.argmin(losses / max(losses.min(), 1e-9) + pull)])


class Blend(Configurable, Learner):
    """Each member is fitted once on all the sales, and once without each fold."""

    DOUBTS = 2
    defaults: ClassVar = {"kernel_steps": 70, "trees": 600, "learning_rate": 0.1, "leaves": 32, "min_leaf_size": 6}
    search_space: ClassVar = {"learning_rate": (0.03, 0.2), "leaves": [16, 32, 64], "min_leaf_size": [3, 6, 20]}

    def _grow(self, matrix: Floats, targets: Floats, member: dict[str, float]) -> Trees:
        centre = float(np.median(targets))
        settings: dict[str, Any] = {
            "objective": "huber",
            "alpha": max(member["huber"] * float(np.median(np.abs(targets - centre))), 1e-3),
            "num_iterations": max(round(self.settings["trees"] * member["trees"]), 1),
            "learning_rate": self.settings["learning_rate"] * member["learning_rate"],
            "extra_trees": len(targets) < member["random_splits_below"],
            "num_leaves": self.settings["leaves"],
            "min_data_in_leaf": min(self.settings["min_leaf_size"], len(targets) // 6 + 1),
            "feature_fraction": min(0.8, 4.5 / matrix.shape[1] ** 0.5),
            "max_bin": 127,
            "seed": self.seed,
        }
        return Trees.grow(matrix, targets, settings)

    def fit(self, homes: Homes, log_prices: Floats, folds: Ints) -> Prediction:
        (design_encoder, design), properties = DesignEncoder.fit(homes), property_keys(homes)
        steps = self.settings["kernel_steps"]
        process, fitted = fit_process(Sales(design, log_prices, folds, properties), design_encoder, steps, self.seed)
        own_features = OwnFeatures.fit(design_encoder, design)
        around = Neighbourhoods(homes, design.plane, log_prices, folds, properties)
        own, nearest = own_features.transform(design), around.around_sales
        members = np.empty((len(homes), 3))

        def grow(view: int) -> tuple[Trees, Trees]:
            def matrix(rows: Ints) -> Floats:
                return np.column_stack([own[rows], around.features(nearest.take(rows), view), fitted[view, rows, 0]])

            seen, unseen = np.flatnonzero(folds != view), np.flatnonzero(folds == view)
            seen = np.sort(np.random.default_rng(self.seed).permutation(seen)[:MAX_SALES_FOR_TREES])
            known = matrix(seen)
            price_trees = self._grow(known[:, :-1], log_prices[seen], PRICE_TREES)
            residual_trees = self._grow(known, log_prices[seen] - known[:, -1], RESIDUAL_TREES)
            if len(unseen):
                members[unseen] = _members(matrix(unseen), fitted[view, unseen, 1], price_trees, residual_trees)
            return price_trees, residual_trees

        price_trees, residual_trees = map(list, zip(*thread_map(grow, range(len(fitted))), strict=True))
        weights = _blend_weights(members, log_prices)
        state = BlendState(
            design_encoder, own_features, log_prices, folds, properties, process, price_trees, residual_trees, weights
        )
        self._adopt(state, homes)
        noise = np.stack([self._process.noise(design, view) for view in range(len(fitted))])
        return self._blended(members, noise[folds, np.arange(len(folds))])

    def _adopt(self, state: BlendState, sales: Homes) -> None:
        self._state = state
        self._process = GaussianProcess(state.process)
        self._around = Neighbourhoods(sales, state.process.plane, state.log_prices, state.folds, state.properties)

    def _blended(self, members: Floats, noise: Floats) -> Prediction:
        uncertainty_features = np.column_stack([np.log(noise), np.sqrt(np.ptp(members, axis=1))])
        return Prediction(np.vecdot(members, self._state.weights), uncertainty_features)

    def _predict_view(self, design: Design, view: int) -> Floats:
        state, by_process = self._state, self._process.predict(design, view)

        def predict_some(rows: slice) -> Floats:
            some = design.take(rows)
            around = self._around.features(self._around.nearest(some), view)
            matrix = np.column_stack(
                [state.own_features.transform(some), around, by_process[rows, 0].astype(np.float32)]
            )
            return _members(matrix, by_process[rows, 1], state.price_trees[view], state.residual_trees[view])

        return np.concatenate(thread_map(predict_some, slices(len(design), HOMES_A_TASK)))

    def predict(self, homes: Homes, without: Ints) -> Prediction:
        design = self._state.design_encoder.design(homes)
        views = np.where(without == NO_FOLD, len(self._state.price_trees) - 1, without)
        members, noise = np.empty((len(homes), 3)), np.empty(len(homes))
        for view in np.unique(views).tolist():
            rows = views == view
            some = design if rows.all() else design.take(np.flatnonzero(rows))
            members[rows], noise[rows] = self._predict_view(some, view), self._process.noise(some, view)
        return self._blended(members, noise)

    def dissimilarity(self, homes: Homes, candidates: Ints) -> Floats:
        return self._process.dissimilarity(self._state.design_encoder.design(homes), candidates)

    def state(self) -> BlendState:
        return self._state


def _members(matrix: Floats, robust: Floats, price_trees: Trees, residual_trees: Trees) -> Floats:
    """The matrix's last column is the process's plain prediction."""
    return np.column_stack(
        [robust, price_trees.predict(matrix[:, :-1]), matrix[:, -1] + residual_trees.predict(matrix)]
    )
