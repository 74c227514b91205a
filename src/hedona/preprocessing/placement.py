"""Where a home lies, as a point on a plane in metres."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from typing import Self

import numpy as np

from hedona.core.arrays import Array, Floats
from hedona.core.coordinates import to_plane
from hedona.core.homes import POSITION, Homes, Tag

# The gap between postcodes that differ in their last character only. Each earlier character multiplies it.
LAST_CHARACTER_M = 1500.0
GROWTH_A_CHARACTER = 3.0
MAX_DIFFERING_CHARACTERS = 5


class Placement(ABC):
    """A way to put homes on a plane."""

    @abstractmethod
    def transform(self, homes: Homes) -> Floats:
        """Two columns of metres, NaN for a home whose place is unknown."""


@dataclass(frozen=True)
class MapPlane(Placement):
    """Metres east and north of the sales' centre."""

    centre: Floats

    def transform(self, homes: Homes) -> Floats:
        return to_plane(homes.columns[POSITION].values, self.centre)


@dataclass(frozen=True)
class PostcodeLine(Placement):
    """Postcodes as places along a line, for sales without coordinates. Codes that share a longer start are nearer."""

    column: str
    codes: list[str]
    places_m: Floats
    last_character_m: float
    growth_a_character: float
    max_differing_characters: int

    @classmethod
    def fit(cls, column: str, values: Array) -> Self:
        codes = sorted(set(values) - {None})
        line = cls(column, codes, np.empty(0), LAST_CHARACTER_M, GROWTH_A_CHARACTER, MAX_DIFFERING_CHARACTERS)
        gaps_m = [line._gap_m(first, second) for first, second in pairwise(codes)]
        return replace(line, places_m=np.cumsum([0, *gaps_m]))

    def transform(self, homes: Homes) -> Floats:
        return self.plane(homes.columns[self.column].values)

    def plane(self, codes: Array) -> Floats:
        """Each code's place along the line, and its distance from the line."""
        places = {code: self._place(code) for code in set(codes)}
        return np.array([places[code] for code in codes]).reshape(-1, 2)

    def _gap_m(self, first: str, second: str) -> float:
        shared = sum(takewhile(bool, map(str.__eq__, first, second)))
        differing = max(len(first), len(second)) - shared
        if not differing:
            return 0.0
        exponent = min(differing, self.max_differing_characters) - 1
        return self.last_character_m * self.growth_a_character**exponent

    def _place(self, code: str | None) -> tuple[float, float]:
        """An unseen code lies beside the seen one that is most like it."""
        if code is None:
            return np.nan, np.nan
        after = min(bisect_left(self.codes, code), len(self.codes) - 1)
        before = max(after - 1, 0)
        gap_m, nearest = min((self._gap_m(code, self.codes[place]), place) for place in (before, after))
        return float(self.places_m[nearest]), gap_m


def fit_placement(sales: Homes) -> Placement | None:
    """By coordinates if any sale has them, or else by postcode."""
    centre = sales.centre()
    if centre is not None:
        return MapPlane(centre)
    for name, column in sales.tagged(Tag.POSTCODE).items():
        if not column.missing.all():
            return PostcodeLine.fit(name, column.values)
    return None
