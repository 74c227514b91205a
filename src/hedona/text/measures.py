"""A few numbers from listing text, which can interact with the attributes as single n-grams cannot."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from hedona.core.arrays import Array, Floats

TOPICS = 6
_TOPIC_ROUNDS = 8
_MAX_TEXTS_FOR_TOPICS = 20_000
SQUARE_FOOT_M2 = 0.092903
STATED_AREA = (
    r"(?i)(?<![\d.,])(?P<number>\d{2,4})(?:[.,]\d\d?)?\s?"
    r"(?:(?P<metric>m[2²]|㎡|平|qm|mq|sq\.? ?m|square m|quadratm)|sq\.? ?f|square f|ft²)"
)


def lengths(ngrams: csr_array) -> Floats:
    """The length of each text. It is counted in known terms, so that markup and amounts of money play no part."""
    counts = np.diff(ngrams.indptr)
    return np.where(counts > 0, counts, np.nan)


@dataclass(frozen=True)
class StatedArea:
    """Finds the first area that a home's texts state.

    In `pattern`, the group `number` is in square metres if the group `metric` matched, and in square feet otherwise.
    """

    pattern: str
    square_foot_m2: float

    @classmethod
    def default(cls) -> Self:
        """The rule that a new model gets."""
        return cls(STATED_AREA, SQUARE_FOOT_M2)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def transform(self, columns: list[Array]) -> Floats:
        """Each home's area in square metres, or NaN. `columns` holds an array for each column of text."""
        return np.array([self._area_in(texts) for texts in zip(*columns, strict=True)], float)

    def _area_in(self, texts: tuple[str | None, ...]) -> float:
        found = self._pattern.search("\n".join(filter(None, texts)))
        if found is None:
            return np.nan
        unit_m2 = 1 if found["metric"] else self.square_foot_m2
        return float(found["number"]) * unit_m2


def leading_directions(matrix: csr_array, count: int, rounds: int, centred: bool) -> Floats:
    """The leading right singular vectors of a matrix, a column each, by `rounds` of subspace iteration.

    If `centred`, they are those of the matrix less its mean row: the directions in which the rows differ most.
    """
    directions = np.random.default_rng(0).normal(size=(matrix.shape[1], count))
    if count == 0:
        return directions
    for _ in range(rounds):
        scores = matrix @ directions
        if centred:
            scores = scores - scores.mean(axis=0)
        directions = np.linalg.qr(matrix.T @ scores).Q
    return np.ascontiguousarray(directions)


def fit_topics(ngrams: csr_array) -> Floats:
    """The directions in which the texts differ most, a column each."""
    sample = ngrams[:: ngrams.shape[0] // _MAX_TEXTS_FOR_TOPICS + 1]
    return leading_directions(sample, TOPICS, _TOPIC_ROUNDS, centred=True)
