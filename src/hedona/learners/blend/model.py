"""A weighted blend of a Gaussian process, boosted trees, and boosted trees on the process's residuals."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Homes, Kind
from hedona.core.parallel import slices, thread_map
from hedona.core.properties import stable_hashes, strict_properties
from hedona.learners.base import NO_FOLD, Configurable, Learner, LearnerState, Prediction
from hedona.learners.blend.directions import rising_columns, tree_directions
from hedona.learners.blend.gaussian_process.fitting import WITH_OWN_FOLD, Sales, fit_process
from hedona.learners.blend.gaussian_process.marginal_likelihood import KernelForm
from hedona.learners.blend.gaussian_process.model import PLAIN, GaussianProcess, GaussianProcessState
from hedona.learners.blend.members import BoostedTrees, Member, RobustProcess, TreeRecipe
from hedona.learners.blend.neighbourhoods import Neighbourhoods, NeighbourSearch
from hedona.learners.blend.tree_features import FeatureInputs, TreeFeature, fit_tree_features
from hedona.learners.boosting import Trees
from hedona.preprocessing.design_matrix import Design, DesignEncoder

HOMES_A_TASK = 4096
# The rest still reach the trees, as neighbours and through the process.
MAX_SALES_FOR_TREES = 200_000
TREE_RECIPES = (
    TreeRecipe(process_share=0, tree_share=0.5, rate_share=1.4, huber_deviations=0.5, random_splits_below=10_000),
    TreeRecipe(process_share=0.85, tree_share=0.4, rate_share=0.6, huber_deviations=0.7, random_splits_below=np.inf),
)
# The members' weights start from these, as strongly as this many sales would hold them.
PRIOR_WEIGHTS = np.array([0.35, 0.25, 0.4])
PRIOR_WEIGHT_SALES = 30
WEIGHT_STEPS = 20
MAX_SALES_FOR_WEIGHTS = 20_000


@dataclass(frozen=True)
class BlendState(LearnerState):
    """A fitted blend. `log_prices`, `folds` and `properties` have a row for each sale, and `weights` one a member."""

    encoder: DesignEncoder
    log_prices: Floats
    folds: Ints
    properties: Ints
    process: GaussianProcessState
    neighbour_search: NeighbourSearch
    features: list[TreeFeature]
    members: list[Member]
    weights: Floats

    def restore(self, sales: Homes) -> "Blend":
        blend = Blend()
        blend.adopt(self, sales)
        return blend


class Blend(Configurable, Learner):
    """Each member is fitted once without each fold, and once on all the sales."""

    UNCERTAINTY_FEATURES = 2
    defaults: ClassVar = {"kernel_steps": 70, "trees": 600, "learning_rate": 0.1, "leaves": 32, "min_leaf_size": 6}
    search_space: ClassVar = {"learning_rate": (0.03, 0.2), "leaves": [16, 32, 64], "min_leaf_size": [3, 6, 20]}

    def fit(self, homes: Homes, log_prices: Floats, folds: Ints) -> Prediction:
        encoder, design = DesignEncoder.fit(homes)
        properties = strict_properties(homes)
        rising = rising_columns(homes, encoder, design, log_prices)
        form = KernelForm.suited_to(homes, encoder, design, rising)
        sales = Sales(design, log_prices, folds, properties, stable_hashes(homes, self.seed))
        process, by_process = fit_process(sales, form, self.settings["kernel_steps"])
        search = NeighbourSearch.suited_to(homes, encoder, design, log_prices)
        features = fit_tree_features(homes, encoder, design)
        neighbourhoods = Neighbourhoods(search, homes, design.plane, log_prices, folds, properties)
        directions = tree_directions(design, rising, features, neighbourhoods)
        nearest = neighbourhoods.around_sales()
        fold_count = int(folds.max()) + 1

        def features_of(rows: Ints, without: int, predictions: Floats) -> dict[str, Floats]:
            neighbours = neighbourhoods.without_fold(nearest.take(rows), without)
            inputs = FeatureInputs(rows, design.take(rows), without, neighbours, neighbourhoods, predictions)
            return {feature.name: feature.transform(inputs) for feature in features}

        def grow_without(fold: int) -> list[Trees]:
            rows = sales.sample(MAX_SALES_FOR_TREES, among=folds != fold)
            known = features_of(rows, fold, by_process[fold, rows])
            return [
                recipe.grow(known, directions, log_prices[rows], self.settings, self.seed) for recipe in TREE_RECIPES
            ]

        grown = thread_map(grow_without, range(fold_count + 1))
        members: list[Member] = [RobustProcess()]
        for place, recipe in enumerate(TREE_RECIPES):
            inputs = recipe.inputs([feature.name for feature in features])
            members.append(BoostedTrees(inputs, recipe.process_share, [trees[place] for trees in grown]))

        without_fold = np.empty((len(homes), len(members)))
        without_property = np.empty((len(homes), len(members)))
        noise = np.empty(len(homes))
        fitted_process = GaussianProcess(process)

        def predict_fold(fold: int) -> None:
            """The trees that never saw the fold value it twice: from the sales outside it, and from all other homes."""
            rows = np.flatnonzero(folds == fold)
            from_outside = by_process[fold, rows, :WITH_OWN_FOLD]
            known = features_of(rows, fold, from_outside)
            without_fold[rows] = _predict_members(members, known, from_outside, fold)
            from_all = from_outside + by_process[fold, rows, WITH_OWN_FOLD, None] - from_outside[:, [PLAIN]]
            without_property[rows] = _predict_members(members, features_of(rows, fold_count, from_all), from_all, fold)
            noise[rows] = fitted_process.noise(design.take(rows), fold)

        thread_map(predict_fold, range(fold_count))
        weights = _blend_weights(without_property, log_prices)
        state = BlendState(encoder, log_prices, folds, properties, process, search, features, members, weights)
        self.adopt(state, homes)
        held_out = self._blended(without_fold, noise)
        return replace(held_out, fold_corrections=np.vecdot(without_property - without_fold, weights))

    def adopt(self, state: BlendState, sales: Homes) -> None:
        """Predict by `state` from now on."""
        self._state = state
        self._all_sales = int(state.folds.max()) + 1
        self._process = GaussianProcess(state.process)
        self._neighbourhoods = Neighbourhoods(
            state.neighbour_search, sales, state.process.plane, state.log_prices, state.folds, state.properties
        )

    def state(self) -> BlendState:
        return self._state

    def predict(self, homes: Homes, without: Ints) -> Prediction:
        design = self._state.encoder.transform(homes)
        named = Homes(homes.rows, homes.of_kind(Kind.CATEGORY))
        folds = np.where(without == NO_FOLD, self._all_sales, without)
        by_member = np.empty((len(homes), len(self._state.members)))
        noise = np.empty(len(homes))
        for fold in np.unique(folds).tolist():
            rows = folds == fold
            some = design if rows.all() else design.take(np.flatnonzero(rows))
            by_member[rows] = self._predict_without(named if rows.all() else named.take(rows), some, fold)
            noise[rows] = self._process.noise(some, fold)
        return self._blended(by_member, noise)

    def _predict_without(self, homes: Homes, design: Design, fold: int) -> Floats:
        """Each member's prediction, a column each."""
        by_process = self._process.predict(design, fold)

        def predict_some(rows: slice) -> Floats:
            some = design.take(rows)
            nearest = self._neighbourhoods.without_fold(self._neighbourhoods.around(some.plane), fold)
            inputs = FeatureInputs(homes.take(rows), some, fold, nearest, self._neighbourhoods, by_process[rows])
            features = {feature.name: feature.transform(inputs) for feature in self._state.features}
            return _predict_members(self._state.members, features, by_process[rows], fold)

        return np.concatenate(thread_map(predict_some, slices(len(design), HOMES_A_TASK)))

    def _blended(self, by_member: Floats, noise: Floats) -> Prediction:
        disagreement = np.sqrt(np.ptp(by_member, axis=1))
        return Prediction(np.vecdot(by_member, self._state.weights), np.column_stack([np.log(noise), disagreement]))


def _predict_members(members: list[Member], features: dict[str, Floats], process: Floats, fold: int) -> Floats:
    return np.column_stack([member.predict(features, process, fold) for member in members])


def _blend_weights(held_out: Floats, log_prices: Floats) -> Floats:
    """The weights of the three members that give the least absolute error. They are not negative, and add up to 1."""
    steps = np.linspace(0, 1, WEIGHT_STEPS + 1)
    choices = np.array(
        [(first, second, max(1 - first - second, 0)) for first in steps for second in steps if first + second < 1.001]
    )
    errors = (held_out - log_prices[:, None])[:: len(held_out) // MAX_SALES_FOR_WEIGHTS + 1]
    losses = np.array([np.abs(errors @ weights).mean() for weights in choices])
    pull_to_prior = PRIOR_WEIGHT_SALES / len(errors) * np.square(choices - PRIOR_WEIGHTS).sum(axis=1) / 2
    return np.asarray(choices[np.argmin(losses / max(losses.min(), 1e-9) + pull_to_prior)])
