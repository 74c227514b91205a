"""One attribute's premium, by cross-fitted double machine learning in a partially linear model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from hedona.core.arrays import Array, Bools, Floats
from hedona.core.homes import Homes
from hedona.core.properties import deal_folds
from hedona.studies.green.areas import LARGER, SMALLER, Areas, draw_areas, redraw_areas
from hedona.studies.green.attributes import Attribute
from hedona.studies.green.clustered_ols import ClusteredOls
from hedona.studies.green.controls import Controls, kept_out, not_controlled
from hedona.studies.green.nuisance import cross_fitted_residuals
from hedona.studies.green.premium import Premium
from hedona.studies.green.specification import FOLDS, MIN_AREAS, Specification

MIN_SALES = 50
MIN_UNUSUAL = 15
MIN_VARIATION_LEFT = 0.03
# The quantiles that bound each side for the overlap, so that one odd sale does not stretch it.
COMMON_SUPPORT = (0.005, 0.995)

MAIN = "ridge and trees within areas"


def _has_variety(steps: Floats) -> bool:
    counts = np.unique(steps, return_counts=True)[1]
    return len(steps) >= MIN_SALES and len(steps) - counts.max() >= MIN_UNUSUAL


def _premium_of(effects: Mapping[str, ClusteredOls | None]) -> Premium | None:
    return Premium({name: effect for name, effect in effects.items() if effect}) if effects[MAIN] else None


class PartiallyLinearModel:
    """Sales that differ in one attribute. `sales` have been through `with_topics`; `rows` are those that count."""

    def __init__(self, sales: Homes, attribute: Attribute, insisted: Collection[str] = (), seed: int = 0) -> None:
        self.attribute = attribute
        self._seed = seed
        self.kept_out = kept_out(sales, attribute, insisted)
        steps = attribute.steps(sales)
        known = np.flatnonzero(~np.isnan(steps))
        placed, self.areas = draw_areas(sales.take(known), steps[known], attribute.scale_m)
        self.rows = known[placed]
        self.steps = steps[self.rows]
        self.unplaced = len(known) - len(self.rows)
        self._others = sales.without([attribute.name, *self.kept_out]).take(self.rows)
        self.log_prices = self._others.log_prices
        self.folds = deal_folds(self.areas.labels, FOLDS, seed)

    def _controls_in(self, areas: Areas) -> Controls:
        return Controls.of(self._others, areas, coarse=self.attribute.scale_m is not None and self.areas.absorbed)

    @property
    def not_controlled(self) -> list[str]:
        """Which of place, age and condition the sales do not record."""
        return [*([] if self.areas.absorbed else ["place"]), *not_controlled(self._others)]

    @cached_property
    def controls(self) -> Controls:
        return self._controls_in(self.areas)

    def _residuals_of(self, *columns: Floats) -> Floats:
        return cross_fitted_residuals(self.controls, self.areas, self.folds, np.column_stack(columns).astype(float))

    def _specification(self, controls: Controls, areas: Areas, trees: bool = True) -> Specification:
        return Specification.fit(controls, areas, np.column_stack([self.steps, self.log_prices]), self._seed, trees)

    @cached_property
    def residuals(self) -> Specification:
        """The main specification."""
        return self._specification(self.controls, self.areas)

    @cached_property
    def specifications(self) -> dict[str, Specification]:
        """The main one, and then others that an analyst might as well have chosen."""
        found = {MAIN: self.residuals, "ridge alone": self._specification(self.controls, self.areas, trees=False)}
        for name, size in {"ridge in smaller areas": SMALLER, "ridge in larger areas": LARGER}.items():
            areas = redraw_areas(self.areas, self._others, self.steps, self.attribute.scale_m, size)
            if areas is not None and areas.count >= MIN_AREAS:
                found[name] = self._specification(self._controls_in(areas), areas, trees=False)
        # Trees can learn a map from coordinates. Hundreds of named places they cannot, so nobody would ask them to.
        if self.areas.plane is not None:
            found["coordinates as controls, without areas"] = self._without_areas
        return found

    @cached_property
    def _without_areas(self) -> Specification:
        """The learners get place as they get any other control. Errors are still clustered by area."""
        clusters = replace(self.areas, absorbed=False)
        return self._specification(self._controls_in(clusters), clusters) if self.areas.absorbed else self.residuals

    @cached_property
    def can_be_fitted(self) -> bool:
        return _has_variety(self.steps) and self.areas.count >= MIN_AREAS

    @cached_property
    def variation_left(self) -> float:
        """The share of the attribute's variance that the controls do not account for."""
        if not self.can_be_fitted:
            return np.nan
        # A learner's own noise is not variation, so what the areas alone leave is the most that can be left.
        return float(min(self.residuals.steps.var(), self.areas.within(self.steps).var()) / self.steps.var())

    @cached_property
    def premium(self) -> Premium | None:
        """The effect of one step. None if too little variation is left to tell."""
        if not self.variation_left >= MIN_VARIATION_LEFT:
            return None
        everyone = np.ones(len(self.rows), bool)
        return _premium_of({name: each.effect_among(everyone) for name, each in self.specifications.items()})

    def premiums_by_group(self, groups: Sequence[Bools]) -> list[Premium | None]:
        """Each group marks some of the sales that count. One with too little variation gets None."""
        varied = [rows & _has_variety(self.steps[rows]) for rows in groups]
        effects = {name: each.effects_by_group(self.steps, varied) for name, each in self.specifications.items()}
        return [_premium_of({name: own[place] for name, own in effects.items()}) for place in range(len(groups))]

    def by_level(self) -> tuple[Array, ClusteredOls]:
        """The levels that occur, commonest first, and the effect of each later one against the first."""
        levels, counts = np.unique(self.steps, return_counts=True)
        levels = levels[np.argsort(-counts, kind="stable")]
        has_level = self._residuals_of(*(self.steps == level for level in levels[1:]))
        effects = ClusteredOls.fit(has_level, self.residuals.log_prices, self.areas.labels)
        # A few sales can agree by luck, so no level's error may be below what so many sales usually have.
        noise = np.var(self.residuals.log_prices - has_level @ effects.slopes)
        usual = noise * np.diag(np.linalg.pinv(has_level.T @ has_level, hermitian=True))
        shortfall = np.maximum(usual - np.diag(effects.covariance), 0)
        return levels.astype(int), replace(effects, covariance=effects.covariance + np.diag(shortfall))

    def raw_gap(self) -> ClusteredOls:
        return ClusteredOls.fit(
            self.steps - self.steps.mean(), self.log_prices - self.log_prices.mean(), self.areas.labels
        )

    def hedonic(self) -> ClusteredOls:
        """Linear in the same numbers and categories, with a level for each of a few districts in place of the areas."""
        matrix = self.controls.plain.astype(float)
        both = np.column_stack([self.steps, self.log_prices])
        slopes = np.linalg.lstsq(matrix.T @ matrix, matrix.T @ both, rcond=1e-10)[0]
        steps, log_prices = (both - matrix @ slopes).T
        return ClusteredOls.fit(steps, log_prices, self.areas.labels)

    def overlap(self) -> float:
        """The share of sales that have look-alikes among both the greener and the less green."""
        # An area's own level would hold each sale's attribute, and so make the two sides seem further apart.
        expected = self.steps - self._without_areas.steps
        median = np.median(self.steps)
        greener = self.steps > median if median < self.steps.max() else self.steps == median
        green_low, green_high = np.quantile(expected[greener], COMMON_SUPPORT)
        other_low, other_high = np.quantile(expected[~greener], COMMON_SUPPORT)
        return float(((expected >= max(green_low, other_low)) & (expected <= min(green_high, other_high))).mean())

    def placebo(self) -> ClusteredOls:
        """The premium of an invented attribute that follows the controls as the real one does, and is worth nothing."""
        left = self.residuals.steps
        invented = self.steps - left + np.random.default_rng(self._seed).permutation(left)
        # The real attribute is held fixed, since the invented one shares some of its errors of fit.
        both = ClusteredOls.fit(
            np.column_stack([self._residuals_of(invented), left]), self.residuals.log_prices, self.areas.labels
        )
        return ClusteredOls(both.slopes[:1], both.covariance[:1, :1], both.freedom)
