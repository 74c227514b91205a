"""Postcodes as places along a line, for sales without coordinates: codes that share a longer start are nearer."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Self

import numpy as np

from hedona.core.arrays import Array, Floats

# Between codes that differ in their last character only. Each earlier one multiplies it.
STEP_M = 1500.0
GROWTH = 3.0
MAX_DIFFERING = 5


def _gap(first: str, second: str) -> float:
    shared = sum(takewhile(bool, map(str.__eq__, first, second)))
    differing = max(len(first), len(second)) - shared
    return STEP_M * GROWTH ** (min(differing, MAX_DIFFERING) - 1) if differing else 0


@dataclass(frozen=True)
class PostcodeLine:
    column: str
    codes: list[str]
    places_m: Floats

    @classmethod
    def fit(cls, column: str, values: Array) -> Self:
        codes = sorted(set(values) - {None})
        return cls(column, codes, np.cumsum([0, *(_gap(*pair) for pair in pairwise(codes))]))

    def _place(self, code: str | None) -> tuple[float, float]:
        """An unseen code lies beside the seen one that is most like it."""
        if code is None:
            return np.nan, np.nan
        after = min(bisect_left(self.codes, code), len(self.codes) - 1)
        gap, nearest = min((_gap(code, self.codes[place]), place) for place in (max(after - 1, 0), after))
        return float(self.places_m[nearest]), gap

    def plane(self, values: Array) -> Floats:
        places = {code: self._place(code) for code in set(values)}
        return np.array([places[code] for code in values]).reshape(-1, 2)
