"""What a column's name says about it, even when it is misspelt or abbreviated."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from hedona.tables.parsing.units import measures, split_header, words_of
from hedona.tables.roles.vocabulary import HINTS, NAMES

_MISSPELT_RANK = 5
_SHORTEST_MISSPELT = 5


class Meaning(NamedTuple):
    """A concept of the vocabulary. Among columns with one concept, the lowest `rank` has the best claim."""

    concept: str = ""
    rank: int = 99

    @property
    def is_exact(self) -> bool:
        return self.rank < _MISSPELT_RANK


_EXACT = {
    name: Meaning(concept, rank)
    for concept, lines in NAMES.items()
    for rank, line in enumerate(lines)
    for name in line.split()
}


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """What the spellings of one header share."""
    return words_of(header).replace(" ", "") or header


@lru_cache(maxsize=4096)
def bare_key(header: str) -> str:
    """The same without units, and without anything in brackets."""
    return re.sub(r"[\W_]", "", split_header(re.sub(r"[(\[（].*[)\]）]", "", header) or header)[0])


def _slips(word: str) -> set[str]:
    """Two words share one of these when a letter was dropped, added, changed or moved."""
    return {word, *(word[:place] + word[place + 1 :] for place in range(len(word)))}


@cache
def _misspellings() -> dict[str, Meaning]:
    long = [(name, meaning) for name, meaning in _EXACT.items() if len(name) >= _SHORTEST_MISSPELT and name.isascii()]
    return {slip: meaning for name, meaning in reversed(long) for slip in _slips(name) if slip[0] == name[0]}


@lru_cache(maxsize=4096)
def meaning_of(header: str) -> Meaning:
    key = bare_key(header)
    if hints(header, "unit price"):
        return Meaning()
    if key in _EXACT:
        return _EXACT[key]
    if not key.removeprefix("total") and measures(split_header(header)[1]) == "area":
        return Meaning("area", 1)
    near = [_misspellings()[slip] for slip in sorted(_slips(key[:40])) if slip in _misspellings()]
    return Meaning(near[0].concept, near[0].rank + _MISSPELT_RANK) if near else Meaning()


def hints(header: str, hint: str) -> bool:
    return re.search(HINTS[hint], words_of(header)) is not None


def is_floor_area(header: str) -> bool:
    return meaning_of(header).concept == "area" or hints(header, "floor area")
