"""What a column's name says about it, even when it is misspelt or abbreviated."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from hedona.tables.parsing.units import measures, split_header, words_of
from hedona.tables.roles.vocabulary import HINTS, NAMES

_MIN_MISSPELT_LETTERS = 5  # a shorter name is one slip away from too many words
_MAX_MISSPELT_LETTERS = 40


class Meaning(NamedTuple):
    """What a header names: a `concept` of the vocabulary, such as "price", in a `sense`, such as "rent"."""

    concept: str = ""
    sense: str = ""
    misspelt: bool = False

    @property
    def is_exact(self) -> bool:
        return bool(self.concept) and not self.misspelt


_EXACT = {
    name: Meaning(concept, sense)
    for concept, senses in NAMES.items()
    for sense, names in senses.items()
    for name in names.split()
}


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """What the spellings of one header share."""
    return words_of(header).replace(" ", "") or header


@lru_cache(maxsize=4096)
def bare_key(header: str) -> str:
    """The same without units, and without anything in brackets."""
    unbracketed = re.sub(r"[(\[（].*[)\]）]", "", header) or header
    return re.sub(r"[\W_]", "", split_header(unbracketed).words)


def _slips(word: str) -> set[str]:
    """Two words share one of these when a letter was dropped, added, changed or moved."""
    return {word, *(word[:place] + word[place + 1 :] for place in range(len(word)))}


@cache
def _misspellings() -> dict[str, Meaning]:
    """The meaning of each slip of a name that keeps its first letter. Earlier names win."""
    meanings: dict[str, Meaning] = {}
    for name, meaning in _EXACT.items():
        if len(name) >= _MIN_MISSPELT_LETTERS and name.isascii():
            for slip in _slips(name):
                if slip[0] == name[0]:
                    meanings.setdefault(slip, meaning._replace(misspelt=True))
    return meanings


@lru_cache(maxsize=4096)
def meaning_of(header: str) -> Meaning:
    """What a whole header names, if it is in the vocabulary or one slip away from it."""
    if hints(header, "unit price"):
        return Meaning()
    key = bare_key(header)
    if key in _EXACT:
        return _EXACT[key]
    is_only_a_unit = key in ("", "total")  # such as "sqft" or "total m²"
    if is_only_a_unit and measures(split_header(header).unit) == "area":
        return Meaning("area", "area")
    for slip in sorted(_slips(key[:_MAX_MISSPELT_LETTERS])):
        if slip in _misspellings():
            return _misspellings()[slip]
    return Meaning()


@lru_cache(maxsize=1 << 15)
def hints(header: str, hint: str) -> bool:
    """Whether part of a header matches one of the vocabulary's hints."""
    return re.search(HINTS[hint], words_of(header)) is not None


def names_a_property(header: str) -> bool:
    """Whether an id under this header is plainly a parcel's or a home's."""
    return meaning_of(header).sense == "property id" or hints(header, "property id")


def names_a_record(header: str) -> bool:
    """Whether an id under this header is plainly a deed's or a row's."""
    is_deeds = meaning_of(header).sense == "deed id" or hints(header, "deed id") or hints(header, "index")
    return is_deeds and not names_a_property(header)


@lru_cache(maxsize=4096)
def names_earlier_price(header: str) -> bool:
    """Whether a header may name a price that was paid before, and not one that was asked, assessed or lent."""
    if not hints(header, "earlier") or hints(header, "unit price") or hints(header, "not paid"):
        return False
    return hints(header, "price") or hints(header, "amount")


@lru_cache(maxsize=4096)
def names_earlier_date(header: str) -> bool:
    if not hints(header, "earlier") or names_earlier_price(header) or hints(header, "not paid"):
        return False
    return hints(header, "date") or hints(header, "year")


def is_floor_area(header: str) -> bool:
    return meaning_of(header).concept == "area" or hints(header, "floor area")
