"""What the sales cover, and flags for a home that lies outside it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hedona.core.arrays import Array, Bools, Floats
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import Homes, Kind
from hedona.tables.places.ladder import rungs

# How far past the sales' extremes is far, as a share of the span of their middle 98%.
OUTSIDE_MARGIN = 0.25
# The usual reach is the distance to the nearest other sale that this share of the sales keep within.
REACH_QUANTILE = 0.99
MIN_REACH_M = 50
FAR_REACHES = 2
MIN_FAR_M = 1000
FADING_REACHES = 4
# A new street or postcode is no surprise if more than this share of the sales are alone in theirs.
MAX_SHARE_ALONE = 0.01


@dataclass(frozen=True)
class TrainingRange:
    """The numbers, categories and places that the sales cover.

    Attributes:
        limits: For each number, the least and the most that is not far outside the sales.
        levels: For each category in which a new level is a surprise, the sales' levels.
        usual_reach_m: The distance to the nearest other sale that nearly all sales keep within.
        far_m: A home further than this from any sale is flagged.
        fading_reaches: Beyond the usual reach, what the sales say of a place fades over this many reaches.
    """

    limits: dict[str, list[float]]
    levels: dict[str, list[str]]
    usual_reach_m: float
    far_m: float
    fading_reaches: float

    @classmethod
    def fit(cls, sales: Homes, nearest_m: Floats) -> Self:
        """`nearest_m` is each sale's distance to the nearest other, NaN without a position."""
        limits = {
            name: _limits(column.values[~column.missing])
            for name, column in sales.of_kind(Kind.NUMBER).items()
            if not column.levels and not column.missing.all()
        }
        levels = {name: sorted(set(column.values) - {None}) for name, column in sales.of_kind(Kind.CATEGORY).items()}
        coarsest_first = rungs(sales)[::-1]
        # Without a pin, a home that is unknown even to the coarsest rung has no place at all.
        for name in coarsest_first[1:] if sales.position is None else coarsest_first:
            if _share_alone(sales.columns[name].values) > MAX_SHARE_ALONE:
                del levels[name]
        placed = nearest_m[~np.isnan(nearest_m)]
        reach_m = max(float(np.quantile(placed, REACH_QUANTILE)) if len(placed) else 0, MIN_REACH_M)
        return cls(limits, levels, reach_m, max(FAR_REACHES * reach_m, MIN_FAR_M), FADING_REACHES)

    def remoteness(self, nearest_m: Floats) -> Floats:
        """0 within the usual reach of a sale, rising to 1 where the sales say nothing of the place."""
        reaches_beyond = np.fmax(nearest_m / self.usual_reach_m - 1, 0)
        return np.asarray(1 - np.exp(-reaches_beyond / self.fading_reaches))

    def outside(self, homes: Homes) -> dict[Flag, Bools]:
        """A flag for each source of numbers that some homes have far outside the sales."""
        flags: dict[Flag, Bools] = {}
        for name, (low, high) in self.limits.items():
            values = homes.columns[name].values
            is_beyond = (values < low) | (values > high)
            if is_beyond.any():
                flag = Flag(FlagCode.OUTSIDE_SALES, homes.source_of(name))
                flags[flag] = is_beyond | flags.get(flag, False)
        return flags

    def unseen(self, homes: Homes) -> dict[Flag, Bools]:
        """A flag for each source of categories in which some homes have a level that no sale had."""
        flags: dict[Flag, Bools] = {}
        for name, seen in self._seen.items():
            values = homes.columns[name].values
            if not seen.issuperset(values):
                flag = Flag(FlagCode.UNSEEN_LEVEL, homes.source_of(name))
                flags[flag] = ~np.fromiter(map(seen.__contains__, values), bool) | flags.get(flag, False)
        return flags

    @cached_property
    def _seen(self) -> dict[str, set[str | None]]:
        return {name: {None, *levels} for name, levels in self.levels.items()}


def _limits(known: Floats) -> list[float]:
    least, low, high, most = np.quantile(known, [0, 0.01, 0.99, 1]).tolist()
    margin = OUTSIDE_MARGIN * ((high - low) or (most - least))
    # Half the least size is far outside too, though it is near on a scale that reaches the largest.
    lower_limit = max(least - margin, least / 2) if least > 0 else least - margin
    return [lower_limit, most + margin]


def _share_alone(values: Array) -> float:
    """Good and Turing's estimate of the chance that a new home has an unseen level."""
    return list(Counter(values).values()).count(1) / len(values)
