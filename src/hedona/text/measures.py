"""A few numbers from listing text, which can interact with the attributes as single n-grams cannot."""

import re

import numpy as np
from scipy.sparse import csr_array

from hedona.core.arrays import Array, Floats

TOPICS = 6
_TOPIC_ROUNDS = 8
_MAX_TEXTS_FOR_TOPICS = 20_000
SQUARE_FOOT_M2 = 0.092903
_AREA = re.compile(
    r"(?<![\d.,])(\d{2,4})(?:[.,]\d\d?)?\s?(?:(m[2²]|㎡|平|qm|mq|sq\.? ?m|square m|quadratm)|sq\.? ?f|square f|ft²)",
    re.IGNORECASE,
)


def lengths(ngrams: csr_array) -> Floats:
    """Counted in known terms, so that markup and amounts of money play no part."""
    counts = np.diff(ngrams.indptr)
    return np.where(counts > 0, counts, np.nan)


def _stated_area(texts: tuple[str | None, ...]) -> float:
    found = _AREA.search("\n".join(filter(None, texts)))
    return np.nan if found is None else float(found[1]) * (1 if found[2] else SQUARE_FOOT_M2)


def stated_areas(columns: list[Array]) -> Floats:
    """The first area that each home's texts state, in square metres."""
    return np.array([_stated_area(texts) for texts in zip(*columns, strict=True)], float)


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
