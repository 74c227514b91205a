"""Cells that hold numbers among words, such as "3室2厅1卫" or "1.5 shared baths"."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from hedona.tables.parsing.cells import fold
from hedona.tables.parsing.number_cells import read_digits

ONLY_NUMBER = "#"
_NUMBER = re.compile(r"(?:(?<![\w/])-)?(?<![a-z^])\d+(?:[.,]\d+)*")
_LABEL = re.compile(r"[\s-]*([a-z]+|[^\W\d]|%)?")
_MAX_PARTS = 6


@lru_cache(maxsize=4096)
def split_cell(text: str) -> tuple[dict[str, float], str]:
    """A cell's numbers by the word that follows each, and its wording with "#" in their places."""
    plain = " ".join(fold(text.replace("½", ".5")).split())[:200]
    numbers: dict[str, float] = {}
    for found in _NUMBER.finditer(plain):
        word = _LABEL.match(plain, found.end())
        label = ((word and word[1]) or "part").removesuffix("s")
        if digits := read_digits(found[0].lstrip("-")):
            value = digits[0] * (1000 if digits[2] else 1) * (-1 if found[0].startswith("-") else 1)
            numbers[f"{label} {len(numbers) + 1}" if label in numbers else label] = value
    return numbers, re.sub(r"(?<=[a-z]{3})s\b", "", _NUMBER.sub("#", plain))


def read_part(text: str | None, part: str) -> float:
    numbers = split_cell(text)[0] if text else {}
    return next(iter(numbers.values()), float("nan")) if part == ONLY_NUMBER else numbers.get(part, float("nan"))


def infer_parts(counts: Mapping[str, int]) -> tuple[str, ...]:
    """The labels of a column's numbers. There are none unless a few wordings cover nearly all its cells."""
    total = sum(counts.values())
    labels: Counter[str] = Counter()
    wordings: Counter[str] = Counter()
    numbered = several = 0
    for text, count in counts.items():
        numbers, wording = split_cell(text)
        wordings[wording if len(text) <= 60 else text] += count
        labels.update(dict.fromkeys(numbers, count))
        numbered += count * bool(numbers)
        several += count * (len(numbers) > 1)
    usual = wordings.most_common(8)
    if numbered < 0.7 * total or sum(count for _, count in usual) < 0.9 * total or len(counts) <= len(wordings):
        return ()
    if len(usual[0][0]) > 60:
        return ()
    if several < 0.05 * total:
        return (ONLY_NUMBER,)
    return tuple(label for label, count in labels.most_common(_MAX_PARTS) if count >= 0.05 * total)
