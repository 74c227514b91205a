"""The machine learning of double machine learning: what the controls lead one to expect of a sale."""

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.parallel import thread_map
from hedona.studies.green.areas import Areas
from hedona.studies.green.controls import Controls

# The least is the weight of ten sales. With less, two columns that differ in only a few sales get large opposite
# slopes, and a held-out sale in which they differ gets a wild residual.
PENALTIES = np.geomspace(10, 1e5, 13)
# One area in so many of those learned from says when the trees should stop.
WATCHED = 6
PATIENCE = 10
MIN_FOR_TREES = 200
_TREES = {
    "num_iterations": 300,
    "learning_rate": 0.1,
    "num_leaves": 12,
    "min_data_in_leaf": 30,
    "max_bin": 63,
    "early_stopping_round": PATIENCE,
    "verbosity": -1,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
}


def _ridge(matrix: Floats, targets: Floats) -> Floats:
    """Slopes for each target, with the penalty that generalised cross-validation prefers."""
    variances, directions = np.linalg.eigh(matrix.T @ matrix)
    variances = np.maximum(variances, 0)
    loads = directions.T @ (matrix.T @ targets)
    damped = 1 / (variances + PENALTIES[:, None])
    errors = np.square(targets).sum(axis=0) - (damped * (2 - variances * damped)) @ loads**2
    freedom = np.maximum(len(matrix) - damped @ variances, 1e-3)
    return np.asarray(directions @ (damped[np.argmin(errors / freedom[:, None] ** 2, axis=0)].T * loads))


def _trees(features: Floats, categories: int, targets: Floats, watched: Bools, unseen: Floats) -> Floats:
    import lightgbm

    learned = lightgbm.Dataset(features[~watched], targets[~watched], categorical_feature=list(range(categories)))
    check = learned.create_valid(features[watched], targets[watched])
    return np.asarray(lightgbm.train(_TREES, learned, valid_sets=[check]).predict(unseen, num_threads=1))


def expect(controls: Controls, areas: Areas, seen: Bools, targets: Floats, trees: bool = True) -> Floats:
    """Learn the `seen` sales' targets, a column each and taken within areas, and predict the other sales'.

    A ridge regression takes what is smooth, and boosted `trees` take what it leaves.
    """
    smooth = controls.curves @ _ridge(controls.curves[seen].astype(float), targets)
    watched = np.unique(areas.labels[seen], return_inverse=True)[1] % WATCHED == 0
    rough = np.zeros(smooth.shape)
    if trees and (~watched).sum() >= MIN_FOR_TREES and controls.features.shape[1]:
        features = controls.features[seen]
        unseen = controls.features[~seen]
        for place, left in enumerate((targets - smooth[seen]).T):
            rough[~seen, place] = _trees(features, controls.categories, left, watched, unseen)
    return np.asarray((smooth + (areas.within(rough) if areas.absorbed else rough))[~seen])


def cross_fitted_residuals(
    controls: Controls, areas: Areas, folds: Ints, targets: Floats, trees: bool = True
) -> Floats:
    """What is left of each column of `targets` after its area, and after a fit that saw nothing of its fold."""
    targets = areas.within(targets)
    residuals = targets.copy()
    masks = [folds != fold for fold in np.unique(folds)]
    by_fold = thread_map(lambda seen: expect(controls, areas, seen, targets[seen], trees), masks)
    for seen, expected in zip(masks, by_fold, strict=True):
        residuals[~seen] -= expected
    return residuals
