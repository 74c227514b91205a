"""Each step's own premium on a certificate's scale."""

from collections.abc import Sequence

import numpy as np

from hedona.core.arrays import Floats
from hedona.studies.green.clustered_ols import ClusteredOls
from hedona.studies.green.partially_linear import PartiallyLinearModel

# A level with fewer sales is thin, and its steps lean on the mean. Below the second count it gives no evidence.
MIN_A_LEVEL = 30
MIN_FOR_EVIDENCE = 5
# Two levels make one step, and that is the premium itself.
MIN_LEVELS = 3
# Steps are taken to differ by at least their own mean and at least 1%, so that one which is well measured keeps its
# figure however even the others are. The sales may show that they differ by up to 50%.
MIN_SPREAD = 0.01
MAX_SPREAD = 0.5
_SPREADS_TRIED = 30
# A variance so large that it leaves the steps' mean to the sales.
_FREE_MEAN = 1.0


def steps_below(ranks: Floats | Sequence[int], steps: int) -> Floats:
    """For each rank, 1 for every step that leads up to it. A row of NaN for an unknown rank."""
    return np.asarray(np.clip(np.subtract.outer(ranks, np.arange(steps, dtype=float)), 0, 1))


def count_by_level(comparison: PartiallyLinearModel) -> list[int]:
    """The sales at each of the scale's levels."""
    counts: list[int] = np.bincount(comparison.steps.astype(int), minlength=len(comparison.attribute.levels)).tolist()
    return counts


def own_step_premiums(comparison: PartiallyLinearModel, mean_step: float) -> ClusteredOls | None:
    """A premium for each step of the scale, or None if too few levels have enough sales.

    Each is drawn towards their mean as far as its error warrants, or a thin level's luck would be promised. A step
    without evidence gets the mean, and an interval as wide as steps differ.
    """
    counts = count_by_level(comparison)
    if sum(count >= MIN_A_LEVEL for count in counts) < MIN_LEVELS:
        return None
    sold = [rank for rank, count in enumerate(counts) if count >= MIN_FOR_EVIDENCE]
    ranks, effects = comparison.by_level()
    gaps = np.diff(np.equal.outer(sold, ranks[1:]).astype(float), axis=0)
    measured = gaps @ effects.slopes
    errors = gaps @ effects.covariance @ gaps.T
    steps = len(counts) - 1
    spanned = np.diff(steps_below(sold, steps), axis=0)

    def surprise(prior: Floats) -> float:
        covariance = spanned @ prior @ spanned.T + errors
        return float(np.linalg.slogdet(covariance)[1] + measured @ np.linalg.solve(covariance, measured))

    spreads = np.geomspace(max(abs(mean_step), MIN_SPREAD), MAX_SPREAD, _SPREADS_TRIED)
    prior = min((spread**2 * np.eye(steps) + _FREE_MEAN for spread in spreads), key=surprise)
    gain = np.linalg.solve(spanned @ prior @ spanned.T + errors, spanned @ prior).T
    return ClusteredOls(gain @ measured, prior - gain @ spanned @ prior, effects.freedom)
