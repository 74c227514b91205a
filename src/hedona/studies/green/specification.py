"""One way to take the controls out of an attribute and the price, and the effects that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.properties import deal_folds
from hedona.studies.green.areas import Areas
from hedona.studies.green.clustered_ols import ClusteredOls, effective_areas
from hedona.studies.green.controls import Controls
from hedona.studies.green.nuisance import cross_fitted_residuals

FOLDS = 5
MIN_AREAS = 6


@dataclass(frozen=True)
class Specification:
    """Controls and areas, with what they leave of the attribute (`steps`) and of log price."""

    controls: Controls
    areas: Areas
    folds: Ints
    steps: Floats
    log_prices: Floats

    @classmethod
    def fit(cls, controls: Controls, areas: Areas, steps_and_prices: Floats, seed: int, trees: bool = True) -> Self:
        folds = deal_folds(areas.labels, FOLDS, seed)
        steps, log_prices = cross_fitted_residuals(controls, areas, folds, steps_and_prices, trees).T
        return cls(controls, areas, folds, steps, log_prices)

    def effect_among(self, rows: Bools) -> ClusteredOls | None:
        """The slope between the residuals of some sales. None if a handful of areas hold all their variation."""
        steps = self.steps[rows]
        labels = self.areas.labels[rows]
        if effective_areas(steps**2, labels) < MIN_AREAS:
            return None
        return ClusteredOls.fit(steps, self.log_prices[rows], labels)

    def effects_by_group(self, raw_steps: Floats, groups: Sequence[Bools]) -> list[ClusteredOls | None]:
        """Each group's own effect. No sale is in two groups.

        A residual holds a part of the other sales in its area, so the slope within a group leans towards the other
        groups'. Here the attribute is a cause of its own in each group, with the group's residuals as its instrument.
        """
        alone = [self.effect_among(rows) for rows in groups]
        members = [rows for rows, effect in zip(groups, alone, strict=True) if effect]
        if not members:
            return alone
        is_member = np.column_stack([*members, ~np.any(members, axis=0)])
        by_group = is_member * (raw_steps - raw_steps.mean())[:, None]
        causes = cross_fitted_residuals(self.controls, self.areas, self.folds, by_group, trees=False)
        instruments = is_member * self.steps[:, None]
        bread = np.linalg.pinv(instruments.T @ causes)
        slopes = bread @ (instruments.T @ self.log_prices)
        errors = self.log_prices - causes @ slopes
        scores = np.column_stack([np.bincount(self.areas.labels, each * errors) for each in instruments.T])
        variances = np.square(scores @ bread.T).sum(axis=0)

        effects = list(alone)
        measured = [(place, effect.freedom) for place, effect in enumerate(alone) if effect]
        for (place, freedom), slope, variance in zip(measured, slopes, variances, strict=False):
            effects[place] = ClusteredOls(np.array([slope]), np.array([[variance * (freedom + 1) / freedom]]), freedom)
        return effects
