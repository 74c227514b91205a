"""Cells that hold numbers among words, such as "3室2厅1卫" or "1.5 shared baths"."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from hedona.tables.parsing.number_cells import read_digits
from hedona.text.words import fold

ONLY_NUMBER = "#"
_NUMBER = re.compile(r"(?:(?<![\w/])-)?(?<![a-z^])\d+(?:[.,]\d+)*")
_LABEL = re.compile(r"[\s-]*([a-z]+|[^\W\d]|%)?")
_PLURAL = re.compile(r"(?<=[a-z]{3})s\b")
_MAX_CELL_CHARACTERS = 200

# A compound has numbers in most cells, and a few short wordings. Anything freer is text.
_MIN_SHARE_NUMBERED = 0.7
_USUAL_WORDINGS = 8
_MIN_SHARE_USUAL = 0.9
_MAX_WORDING_CHARACTERS = 60
_MIN_SHARE_OF_PART = 0.05  # a rarer part is not worth a column
_MAX_PARTS = 6


class Compound(NamedTuple):
    """A cell's numbers by the word that follows each, and its wording with "#" in their places."""

    numbers: dict[str, float]
    wording: str


@lru_cache(maxsize=4096)
def split_cell(text: str) -> Compound:
    """A cell taken apart into its numbers and its wording."""
    plain = " ".join(fold(text.replace("½", ".5")).split())[:_MAX_CELL_CHARACTERS]
    numbers: dict[str, float] = {}
    for found in _NUMBER.finditer(plain):
        digits = read_digits(found[0].lstrip("-"))
        if digits is None:
            continue
        word = _LABEL.match(plain, found.end())
        label = word[1].removesuffix("s") if word and word[1] else "part"
        if label in numbers:
            label = f"{label} {len(numbers) + 1}"
        size = digits.value * 1000 if digits.doubtful else digits.value  # among words, 1.250 is thousands
        numbers[label] = -size if found[0].startswith("-") else size
    return Compound(numbers, _PLURAL.sub("", _NUMBER.sub("#", plain)))


def read_part(text: str | None, part: str, parts: Sequence[str]) -> float:
    """The number with the label `part`, or NaN. A plain number is the first of its column's `parts`."""
    numbers, wording = split_cell(text or "")
    is_plain = wording == ONLY_NUMBER and numbers.keys().isdisjoint(parts)
    if part == ONLY_NUMBER or (is_plain and part in parts[:1]):
        return next(iter(numbers.values()), math.nan)
    return numbers.get(part, math.nan)


def has_no_part(text: str | None, parts: Sequence[str]) -> bool:
    """Whether a cell is filled, and yet gives none of its column's numbers."""
    return text is not None and all(math.isnan(read_part(text, part, parts)) for part in parts)


def infer_parts(counts: Mapping[str, int]) -> tuple[str, ...]:
    """The labels of a column's numbers. There are none unless a few wordings cover nearly all its cells."""
    total = sum(counts.values())
    labels: Counter[str] = Counter()
    wordings: Counter[str] = Counter()
    with_a_number = 0
    with_several = 0
    for text, count in counts.items():
        numbers, wording = split_cell(text)
        wordings[wording if len(text) <= _MAX_WORDING_CHARACTERS else text] += count
        labels.update(dict.fromkeys(numbers, count))
        if numbers:
            with_a_number += count
        if len(numbers) > 1:
            with_several += count

    numbers_vary = len(counts) > len(wordings)
    if not numbers_vary or with_a_number < _MIN_SHARE_NUMBERED * total:
        return ()
    usual = wordings.most_common(_USUAL_WORDINGS)
    commonest_wording = usual[0][0]
    if sum(count for _, count in usual) < _MIN_SHARE_USUAL * total or len(commonest_wording) > _MAX_WORDING_CHARACTERS:
        return ()
    if with_several < _MIN_SHARE_OF_PART * total:
        return (ONLY_NUMBER,)
    return tuple(label for label, count in labels.most_common(_MAX_PARTS) if count >= _MIN_SHARE_OF_PART * total)
