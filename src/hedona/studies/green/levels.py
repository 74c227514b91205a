"""A certificate's premium at each of its levels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Floats
from hedona.studies.green.clustered_ols import ClusteredOls
from hedona.studies.green.partially_linear import PartiallyLinearModel

MIN_A_LEVEL = 30
# Steps are worth different amounts only where a straight line through the levels is this unlikely.
BENT = 0.01
SPREADS_OF_STEPS = np.geomspace(0.002, 0.5, 40)


def steps_below(ranks: Floats | Sequence[int], steps: int) -> Floats:
    """For each rank, 1 for every step that leads up to it. A row of NaN for an unknown rank."""
    return np.asarray(np.clip(np.subtract.outer(ranks, np.arange(steps, dtype=float)), 0, 1))


@dataclass(frozen=True)
class Levels:
    """`ranks` index the certificate's levels, commonest first. `effects` are of the later ones against the first."""

    ranks: list[int]
    counts: list[int]
    effects: ClusteredOls

    @classmethod
    def estimate(cls, comparison: PartiallyLinearModel) -> Self:
        ranks, effects = comparison.by_level()
        return cls(ranks.tolist(), [int((comparison.steps == rank).sum()) for rank in ranks], effects)

    @property
    def common(self) -> list[int]:
        """Those with enough sales for a premium of their own, worst to best."""
        return sorted(rank for rank, count in zip(self.ranks, self.counts, strict=True) if count >= MIN_A_LEVEL)

    def weights(self, ranks: Sequence[int]) -> Floats:
        return np.asarray(np.equal.outer(ranks, self.ranks[1:]), float)

    def uneven_steps(self, steps: int) -> ClusteredOls | None:
        """Each step's own premium, or None if one premium fits them all.

        They are drawn towards their mean as far as their errors warrant, or a thin level's luck would be promised.
        """
        common = self.common
        if len(common) < 3:
            return None
        gaps = np.diff(self.weights(common), axis=0)
        if self.effects.p_value(np.diff(gaps / np.diff(common)[:, None], axis=0)) >= BENT:
            return None
        found = gaps @ self.effects.slopes
        errors = gaps @ self.effects.covariance @ gaps.T
        spanned = np.diff(steps_below(common, steps), axis=0)

        def surprise(prior: Floats) -> float:
            covariance = spanned @ prior @ spanned.T + errors
            return float(np.linalg.slogdet(covariance)[1] + found @ np.linalg.solve(covariance, found))

        # The 1 leaves the steps' mean free.
        prior = min((spread**2 * np.eye(steps) + 1 for spread in SPREADS_OF_STEPS), key=surprise)
        gain = np.linalg.solve(spanned @ prior @ spanned.T + errors, spanned @ prior).T
        return ClusteredOls(gain @ found, prior - gain @ spanned @ prior, self.effects.freedom)
