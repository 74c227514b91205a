"""One spelling for each level of a category."""

import re
from collections.abc import Mapping
from functools import lru_cache

from hedona.text.words import fold

_PUNCTUATION = re.compile(r"[\s_]+|(?<=\w)[-–—－](?=\w)|\.$")
_WHOLE_NUMBER = re.compile(r"'?0*(\d+)(?:[.,]0+)?")


@lru_cache(maxsize=1 << 14)
def level_key(text: str) -> str:
    """What the spellings of one level share. A spreadsheet turns the code 02134 into 2134 or 2134.0."""
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else _PUNCTUATION.sub("", fold(text))


def infer_levels(counts: Mapping[str, int]) -> tuple[str, ...]:
    """Each level in its commonest spelling, commonest level first."""
    spellings: dict[str, str] = {}
    totals: dict[str, int] = {}
    for text, count in counts.items():
        key = level_key(text)
        spellings.setdefault(key, " ".join(text.split()))
        totals[key] = totals.get(key, 0) + count
    return tuple(spellings[key] for key in sorted(totals, key=lambda key: (-totals[key], key)))
