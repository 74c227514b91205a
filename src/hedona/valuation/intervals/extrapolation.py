"""What the sales cover, and flags for a home that lies outside it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hedona.core.arrays import Bools, Floats
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import Homes, Kind

FAR_FROM_SALES = Flag(FlagCode.FAR_FROM_SALES)
NEVER_FAR_WITHIN_M = 1000
FAR_MULTIPLE = 2
# How far past the sales' extremes is far, as a share of the span of their middle 98%.
OUTSIDE_MARGIN = 0.25


@dataclass(frozen=True)
class TrainingRange:
    """`usual_reach_m` is the distance to the nearest other sale that 99% of the sales keep within."""

    limits: dict[str, list[float]]
    levels: dict[str, list[str]]
    usual_reach_m: float

    @classmethod
    def fit(cls, sales: Homes, nearest_m: Floats) -> Self:
        limits = {}
        for name, column in sales.of_kind(Kind.NUMBER).items():
            if len(known := column.values[~column.missing]) and not column.levels:
                least, low, high, most = np.quantile(known, [0, 0.01, 0.99, 1])
                margin = OUTSIDE_MARGIN * ((high - low) or (most - least))
                # Half the least size is far outside too, though it is near on a scale that reaches the largest.
                limits[name] = [
                    float(max(least - margin, least / 2) if least > 0 else least - margin),
                    float(most + margin),
                ]
        levels = {name: sorted(set(c.values) - {None}) for name, c in sales.of_kind(Kind.CATEGORY).items()}
        placed = nearest_m[~np.isnan(nearest_m)]
        return cls(limits, levels, max(float(np.quantile(placed, 0.99)) if len(placed) else 0, 50))

    @cached_property
    def _seen(self) -> dict[str, set[str | None]]:
        return {name: {None, *levels} for name, levels in self.levels.items()}

    def remoteness(self, nearest_m: Floats) -> Floats:
        """0 within the usual reach of a sale, rising to 1 where the sales say nothing of the place."""
        return np.asarray(1 - np.exp(-np.fmax(nearest_m / self.usual_reach_m - 1, 0) / 4))

    def far(self, nearest_m: Floats) -> Bools:
        return nearest_m > max(FAR_MULTIPLE * self.usual_reach_m, NEVER_FAR_WITHIN_M)

    def outside(self, homes: Homes) -> dict[Flag, Bools]:
        flags: dict[Flag, Bools] = {}
        for name, (low, high) in self.limits.items():
            values = homes.columns[name].values
            if (beyond := (values < low) | (values > high)).any():
                flag = Flag(FlagCode.OUTSIDE_SALES, homes.source_of(name))
                flags[flag] = beyond | flags.get(flag, False)
        return flags

    def unseen(self, homes: Homes) -> dict[Flag, Bools]:
        flags = {}
        for name, seen in self._seen.items():
            if not seen.issuperset(values := homes.columns[name].values):
                flags[Flag(FlagCode.UNSEEN_LEVEL, homes.source_of(name))] = ~np.fromiter(
                    map(seen.__contains__, values), bool
                )
        return flags
