"""Inferring what was not told of a home from the sales that are most like it in what was.

The home is completed several times, each with the unknown facts of one such sale: a donor. The model values each
completion. A few donors are a noisy sample, so the linear surrogate serves as a control variate: it takes out what
each donor's own facts add, and puts in what the whole pool of like sales leads one to expect.

More area or a better rating must not lower a value by changing the donors. So ratings and grades play no part in
choosing them, and areas only at fixed steps: a home gets the donors of the steps below and above it, in proportion.
What the unknown facts add may fall between two steps, but only by a part of what the area itself adds.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.coordinates import distance_m
from hedona.core.homes import POSITION, RISING_TAGS, Homes, Tag
from hedona.core.parallel import slices
from hedona.valuation.facts.blanks import BlankRule
from hedona.valuation.facts.ladder import Ladder, PoolRule
from hedona.valuation.facts.surrogate import Regression, Surrogate

CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class FactInference:
    """All that inferring unknown facts rests on, but for the sales.

    Attributes:
        blanks: Which facts were not told.
        surrogate: What they are likely to add.
        pool: Which sales may be donors.
        max_donors: The most donors of a home at each step of area.
        area_step: The steps of area, as a difference in logs.
        same_building_m: A pin this near to a sale's is in that sale's building.
        deviation_a_donor: A home gets a donor for each time that this goes into the deviation of its unknown facts.
        likeness_scale: A sale that differs this much in log price, by the known facts, weighs a quarter.
        min_importance: Every known score counts for at least this much log price in that difference.
        variance_prior_sales: The market's variance counts as this many sales beside a pool's own.
        max_fall_a_step: How far the unknown facts may lower a log value from one step of area to the next, if bounded.
    """

    blanks: BlankRule
    surrogate: Surrogate
    pool: PoolRule
    max_donors: int
    area_step: float
    same_building_m: float
    deviation_a_donor: float
    likeness_scale: float
    min_importance: float
    variance_prior_sales: float
    max_fall_a_step: float | None = None

    @classmethod
    def fit(cls, sales: Homes, log_values: Floats) -> Self:
        blanks = BlankRule.fit(sales)
        return cls(
            blanks=blanks,
            surrogate=Surrogate.fit(sales, blanks.columns, log_values),
            pool=PoolRule(size=256, sales_from_above=0.5, half_weight_rank=4),
            max_donors=5,
            area_step=0.3,
            same_building_m=5,
            deviation_a_donor=0.02,
            likeness_scale=0.05,
            min_importance=0.01,
            max_fall_a_step=0.05,
            variance_prior_sales=10,
        )


@dataclass(frozen=True)
class Completions:
    """Homes with nothing untold: one for a home that was complete, and several for any other, in the homes' order.

    Attributes:
        homes: The completions.
        owners: The row of the home that each one completes.
        weights: How much each one counts. A home's add up to 1.
        shifts: What to add to each one's log value.
        scatter: For each home, the standard deviation that its unknown facts add to its log value.
    """

    homes: Homes
    owners: Ints
    weights: Floats
    shifts: Floats
    scatter: Floats

    def mean(self, figures: Floats) -> Floats:
        """For each home, the mean of a figure over its completions."""
        if len(self.owners) == len(self.scatter):
            return figures
        return np.asarray(np.bincount(self.owners, self.weights * figures))

    def central(self) -> Homes:
        """For each home, its middle completion."""
        if len(self.owners) == len(self.scatter):
            return self.homes
        counts = np.bincount(self.owners)
        return self.homes.take(np.cumsum(counts) - counts + counts // 2)


@dataclass(frozen=True)
class _Donors:
    """For some homes that lack the same facts: donors with weights and shifts, nearest sales and scatters."""

    sales: Ints
    weights: Floats
    shifts: Floats
    nearest: Ints
    scatter: Floats


class Completer:
    """Completes homes from a model's sales. `log_values` are the sales' held-out values, at one date."""

    def __init__(self, inference: FactInference, sales: Homes, log_values: Floats, folds: Ints) -> None:
        self._inference = inference
        self._sales = sales
        self._log_values = log_values
        self._folds = folds
        self.ladder = Ladder(sales, inference.pool)
        self.facts = inference.blanks.columns
        self._scored = [self.facts.index(name) for name in inference.surrogate.scalers]
        tags = [sales.columns[name].tags for name in inference.surrogate.scalers]
        self._is_area = np.array([Tag.AREA in each for each in tags], bool)
        self._is_rising = np.array([bool(each & RISING_TAGS) for each in tags], bool)
        # A grade runs the way that its slope does. The place's effect, which comes last, has no direction.
        is_grade = np.array([Tag.GRADE in each for each in tags], bool)
        self._directions = np.append(np.where(is_grade, np.sign(inference.surrogate.slopes[:-1]), self._is_rising), 0)
        self._is_district = np.array([name in sales.districts for name in self.facts], bool)

    @cached_property
    def _sale_scores(self) -> Floats:
        return self._inference.surrogate.scores(self._sales, self._log_values)

    def untold(self, homes: Homes) -> Bools:
        """For each home, which of `facts` it was not told."""
        return self._inference.blanks.untold(homes)

    @cached_property
    def finest_place(self) -> Bools:
        """The facts that place a home best: the position, or without one every rung but the coarsest."""
        names = [POSITION] if POSITION in self.facts else list(self.ladder.rungs)[:-1] or list(self.ladder.rungs)
        return np.array([name in names for name in self.facts], bool)

    def are_unplaced(self, untold: Bools) -> Bools:
        """Whether a home's place is inferred too."""
        return np.asarray(untold[..., self.finest_place].any(axis=-1))

    def complete(self, homes: Homes, untold: Bools, without: Ints) -> Completions:
        """No donor comes from a home's fold in `without`.

        A position that is untold but not blank is a rough one: the donors come from around it.
        """
        size = len(homes)
        if not untold.any():
            return Completions(homes, np.arange(size), np.ones(size), np.zeros(size), np.zeros(size))
        width = 2 * self._inference.max_donors
        donors = np.zeros((size, width), int)
        shifts = np.zeros((size, width))
        weights = np.ones((size, width))
        counts = np.ones(size, int)
        nearest = np.zeros(size, int)
        scatter = np.zeros(size)
        has_pin = ~homes.lacking([POSITION]) if POSITION in self.facts else np.zeros(size, bool)
        step = CELLS_AT_ONCE // (self._inference.pool.size * (len(self._scored) + 1)) + 1
        for alike in by_pattern(np.column_stack([untold, has_pin & untold.any(axis=1)])):
            regression = self.regression(untold[alike[0]])
            for part in slices(len(alike), step):
                rows = alike[part]
                found = self._find_donors(
                    homes.take(rows), untold[rows[0]], regression, has_pin[rows[0]], without[rows]
                )
                counts[rows] = found.sales.shape[1]
                donors[rows, : found.sales.shape[1]] = found.sales
                shifts[rows, : found.sales.shape[1]] = found.shifts
                weights[rows, : found.sales.shape[1]] = found.weights
                nearest[rows] = found.nearest
                scatter[rows] = found.scatter
        is_used = np.arange(width) < counts[:, None]
        owners = np.repeat(np.arange(size), counts)
        completed = self._filled(homes.take(owners), untold[owners], donors[is_used], nearest[owners])
        return Completions(completed, owners, weights[is_used], shifts[is_used], scatter)

    def regression(self, untold: Bools) -> Regression:
        """What one home's untold facts are likely to add."""
        surrogate = self._inference.surrogate
        is_unplaced = bool(self.are_unplaced(untold))
        covariance = surrogate.near_covariance
        if is_unplaced:
            has_district = not untold[self._is_district].all()
            covariance = surrogate.district_covariance if has_district else surrogate.market_covariance
        return surrogate.regression(np.append(untold[self._scored], is_unplaced), covariance, self._directions)

    def gains(self, untold: Bools) -> dict[str, float]:
        """For each of one home's untold facts, the variance in log value that knowing it would remove."""
        gains = self.regression(untold).gains.tolist()
        finest_places = [POSITION] if POSITION in self.facts else self.ladder.rungs
        place = [name for name in finest_places if untold[self.facts.index(name)]][:1]
        by_fact = zip([*self._inference.surrogate.scalers, *place], gains, strict=False)
        return {name: gain for name, gain in by_fact if untold[self.facts.index(name)]}

    def _find_donors(
        self, homes: Homes, untold: Bools, regression: Regression, has_pin: bool, without: Ints
    ) -> _Donors:
        """Donors are spread evenly over what the pool's unknown facts add. All these homes lack `untold`."""
        if has_pin and homes.position is not None:
            pools = self.ladder.around_pins(homes.position)
        else:
            pools = self.ladder.by_rungs(homes)
        # However little is left of a pool, it is not empty.
        place_weights = np.where(self._folds[pools.sales] == without[:, None], 1e-9, 1) * pools.weights
        scores = self._inference.surrogate.scores(homes)
        pool_scores = self._sale_scores[pools.sales]
        # What each sale's unknown facts would add to this home, allowing for how the two differ in the known ones.
        added = np.vecdot(pool_scores, (regression.effects - regression.slopes).astype(np.float32))
        added = added + np.vecdot(scores, regression.slopes)[:, None]
        order = np.argsort(added, axis=1, kind="stable")
        count = int(np.clip(regression.deviation / self._inference.deviation_a_donor, 1, self._inference.max_donors))

        shares, weights_by_step = self._likeness_at_steps(homes, scores, pool_scores, untold, regression)
        weights_by_step *= place_weights
        weights_by_step /= weights_by_step.sum(axis=2, keepdims=True)
        expected_by_step = np.vecdot(weights_by_step, added)
        bounded_by_step = _with_falls_bounded(expected_by_step, self._inference.max_fall_a_step)

        donors, donor_weights, shifts = [], [], []
        variance = np.zeros(len(homes))
        for step, share in shares.items():
            weights = weights_by_step[step]
            expected = expected_by_step[step]
            chosen = np.take_along_axis(pools.sales, _at_quantiles(order, weights, count), axis=1)
            donors.append(chosen)
            donor_weights.append(np.repeat(share[:, None] / count, count, axis=1))
            shifts.append(bounded_by_step[step, :, None] - np.vecdot(self._sale_scores[chosen], regression.effects))
            # The fewer sales a pool rests on, the more its variance is drawn towards the market's.
            pool_size = 1 / np.vecdot(weights, weights)
            pool_variance = np.vecdot(weights, (added - expected[:, None]) ** 2)
            prior_sales = self._inference.variance_prior_sales
            variance += (
                share * (pool_size * pool_variance + prior_sales * regression.deviation**2) / (pool_size + prior_sales)
            )
        nearest = pools.sales[np.arange(len(homes)), place_weights.argmax(axis=1)]
        return _Donors(np.hstack(donors), np.hstack(donor_weights), np.hstack(shifts), nearest, np.sqrt(variance))

    def _likeness_at_steps(
        self, homes: Homes, scores: Floats, pool_scores: Floats, untold: Bools, regression: Regression
    ) -> tuple[dict[int, Floats], Floats]:
        """The shares of the steps of area below and above each home, and how like it each sale is at each step.

        The step beyond on either side is given too. A known fact matters as far as the value and the unknown facts go
        with it.
        """
        importance = np.abs(self._inference.surrogate.slopes) + np.abs(regression.slopes)
        importance = ((importance + self._inference.min_importance) / self._inference.likeness_scale).astype(np.float32)
        is_known = ~untold[self._scored]
        is_compared = np.append(is_known & ~self._is_rising, False)
        gaps = pool_scores - scores[:, None]
        squares = np.vecdot(np.square(gaps, out=gaps), importance**2 * is_compared)
        areas = np.flatnonzero(is_known & self._is_area)
        if not len(areas):
            return {0: np.ones(len(scores))}, 1 / (1 + squares[None].astype(float)) ** 2
        area = areas[0]
        name, scaler = list(self._inference.surrogate.scalers.items())[area]
        log_areas = np.log(np.fmax(homes.columns[name].values, 1))
        step_below, share_above = np.divmod(log_areas / self._inference.area_step, 1)
        steps = step_below + np.arange(-1, 3)[:, None]
        step_scores = scaler.transform(np.exp(self._inference.area_step * steps)).astype(np.float32)
        area_gaps = importance[area] * (pool_scores[..., area] - step_scores[..., None])
        likeness = 1 / (1 + squares + area_gaps**2) ** 2
        return {1: 1 - share_above, 2: share_above}, likeness.astype(float)

    def _filled(self, homes: Homes, untold: Bools, donors: Ints, nearest: Ints) -> Homes:
        """A home with a pin takes its districts and surroundings from the nearest sale.

        It takes that sale's address only if it is in the same building.
        """
        has_pin = np.zeros(len(homes), bool)
        has_other_address = has_pin
        if POSITION in self.facts and homes.position is not None and self._sales.position is not None:
            has_pin = ~untold[:, self.facts.index(POSITION)]
            apart_m = distance_m(homes.position, self._sales.position[nearest])
            has_other_address = has_pin & ~(apart_m <= self._inference.same_building_m)
        columns = {}
        for place in np.flatnonzero(untold.any(axis=0)):
            name = self.facts[place]
            column = homes.columns[name]
            rows = untold[:, place]
            if column.tags & {Tag.BUILDING, Tag.STREET}:
                rows = rows & ~has_other_address
            givers = donors if column.modality == "attributes" else np.where(has_pin, nearest, donors)
            values = column.values.copy()
            values[rows] = self._sales.columns[name].values[givers[rows]]
            columns[name] = column.holding(values)
        return homes.with_columns(columns)


def by_pattern(patterns: Bools) -> list[Ints]:
    """The rows in which anything is true, in groups that are true in just the same columns."""
    rows = np.flatnonzero(patterns.any(axis=1))
    if not len(rows):
        return []
    packed = np.ascontiguousarray(np.packbits(patterns[rows], axis=1))
    groups = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
    order = np.argsort(groups, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(groups[order])) + 1)


def _with_falls_bounded(by_step: Floats, max_fall: float | None) -> Floats:
    """Figures with a row a step. Where they fall too far from one to the next, each of the two gives way by half."""
    if max_fall is None:
        return by_step
    excess = np.maximum(-np.diff(by_step, axis=0) - max_fall, 0)
    bounded = by_step.copy()
    bounded[:-1] -= excess / 2
    bounded[1:] += excess / 2
    return bounded


def _at_quantiles(order: Ints, weights: Floats, count: int) -> Ints:
    """In each row, the places in the middle of each of `count` equal shares of the weight, going by `order`."""
    cumulative = np.take_along_axis(weights, order, axis=1).cumsum(axis=1)
    middles = (np.arange(count) + 0.5) / count
    ranks = (cumulative[:, None, :] < middles[:, None]).sum(axis=2)
    return np.take_along_axis(order, ranks, axis=1)
