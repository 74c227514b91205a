"""Numbers and categories as a matrix, in the forms that learners ask for."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Self

import numpy as np

from hedona.core.arrays import Array, Floats, Ints
from hedona.core.homes import Homes, Kind

UNSEEN = -1


class Levels:
    """A category's levels, numbered in order."""

    def __init__(self, levels: Iterable[str | None]) -> None:
        self._places = {level: place for place, level in enumerate(levels)}

    def __len__(self) -> int:
        return len(self._places)

    def codes(self, values: Array) -> Ints:
        """Each value's number, or `UNSEEN`."""
        return np.fromiter(map(self._places.get, values, repeat(UNSEEN)), np.int32, len(values))


def category_codes(values: Array, levels: list[str | None]) -> Ints:
    """Each value's place among `levels`, or `UNSEEN`."""
    return Levels(levels).codes(values)


def common_levels(values: Array, most: int | None = None, least_count: int = 1) -> list[str | None]:
    """A category's levels, commonest first. Being missing is a level like any other."""
    counts = sorted(Counter(values).items(), key=lambda pair: (-pair[1], pair[0] or ""))
    return [level for level, count in counts[:most] if count >= least_count]


@dataclass(frozen=True)
class Attributes:
    """Which numbers and category levels the sales have."""

    numbers: list[str]
    levels: dict[str, list[str | None]]

    @classmethod
    def fit(cls, homes: Homes, most_levels: int | None = None, least_count: int = 1) -> Self:
        numbers = [name for name, column in homes.of_kind(Kind.NUMBER).items() if not column.missing.all()]
        categories = homes.of_kind(Kind.CATEGORY).items()
        return cls(numbers, {name: common_levels(c.values, most_levels, least_count) for name, c in categories})

    def number_matrix(self, homes: Homes) -> Floats:
        """A column a number, NaN where it is missing."""
        matrix = np.empty((len(homes), len(self.numbers)))
        for place, name in enumerate(self.numbers):
            matrix[:, place] = homes.columns[name].values
        return matrix

    def code_matrix(self, homes: Homes) -> Ints:
        """A column a category."""
        matrix = np.empty((len(homes), len(self.levels)), np.int32)
        for place, (name, levels) in enumerate(self._numbered_levels.items()):
            matrix[:, place] = levels.codes(homes.columns[name].values)
        return matrix

    @cached_property
    def _numbered_levels(self) -> dict[str, Levels]:
        return {name: Levels(levels) for name, levels in self.levels.items()}

    def one_hot(self, codes: Ints) -> Floats:
        """A column a level. An unseen or rare level has none."""
        starts = np.cumsum([0, *map(len, self.levels.values())])
        matrix = np.zeros((len(codes), starts[-1]), np.float32)
        rows, places = np.nonzero(codes != UNSEEN)
        matrix[rows, starts[places] + codes[rows, places]] = 1
        return matrix
