"""The scales of green certificates, from `schemes.toml`, and which of them a column holds.

There is no official conversion between schemes, so each keeps its own levels.
"""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

from hedona.core.errors import HedonaError
from hedona.core.spelling import spell
from hedona.text.words import NO_WORDS, YES_WORDS, fold

UNCERTIFIED = "uncertified"
OWN_SCALE = "the scale given"
MAX_GRADES = 200  # distinct spellings: a column with more is something else
_MIN_SHARE_GRADED = 0.7  # of a column's distinct cells; the rest may be remarks
_MAX_BER_LEVELS_ABSENT = 3  # no other scale has so many of A0 to E2, so these need no header
_NOT_CERTIFIED = (*NO_WORDS, "0", "none", "notcertified", "unclassified", "keine", "aucun", "nessuna")
_CERTIFIED = (*YES_WORDS, "1")
_NOTHING = "(?!)"

_FILLER = (
    r"\b(?:class|classe|klasse|klass|clase|rating|rated|grade|label|level|band|standard|eco|energ\w*|v\d(?:\.\d)?)\b"
    r"|绿色建筑|绿建|标识|认证|能效"
    r"|\(\s*\d[^)]*\)"  # the score behind a grade, as in "C (72)"
    r"|(?:-\s*)?\b(?:rød|oransje|gul|(?:lyse|mørke)?grønn)\b"  # Norway's colour, which grades the heating
)
_NO_GRADE = re.compile(
    r"exempt|pending|progress|await|applied|unknown|required|befreit|ausstehend|beantragt|vierge|encours|nonsoumis"
    r"|esente|incorso|attesa|isento|exento|tramite|onbekend|待|豁免|^si666$|^(?:na|nc|ns|nd|tbc|tbd|none|null|)$"
)
# A hyphen is a sign only straight after a lone letter: "B-", but not "Minergie-A-ECO".
_ENDS_IN_MINUS = re.compile(r"(?:^|[\s:])[a-j] ?(?:[-−–]|minus)\s*$")
_LETTER_GRADE = re.compile(r"([a-j])\1?(?:\d|\d{4})?(?:\+*|-)")
_SOME_GREEN_LABEL = r"(?:green|sustainab|\beco|nachhaltig|绿色).*(?:cert|zert|label|rating|认证|等级|星级)"


def _plain(text: str) -> str:
    return fold(text.replace("®", "").replace("™", "")).replace("_", " ").strip()


def _key(words: str) -> str:
    """What the spellings of one grade share: its letters, digits and signs."""
    minus = "-" if _ENDS_IN_MINUS.search(words) else ""
    return re.sub(r"[^\w+]|minus\s*$", "", words.replace("plus", "+")) + minus


@dataclass(frozen=True)
class Scheme:
    """A certificate's scale.

    `levels` run from worst to best, and `spellings` gives the level of each other way to write one. `called` matches
    the scheme's names, in lower case without accents.
    """

    name: str
    levels: tuple[str, ...]
    called: str
    spellings: Mapping[str, str] = field(default_factory=dict, compare=False)
    filler: str = _FILLER  # matches the words around a grade that say nothing, such as "class"

    def rank(self, text: str) -> float | None:
        """The place in `levels` of a grade as people write it, or None for anything else, such as "exempt".

        On a scale without minus grades, a B- is a B.
        """
        key = self.key_of(text)
        return self._ranks.get(key, self._ranks.get(key.removesuffix("-")))

    def has(self, text: str) -> bool:
        """Whether the scale has this very grade."""
        return self.key_of(text) in self._ranks

    def key_of(self, text: str) -> str:
        """A cell without the scheme's name and the other words around its grade."""
        plain = _plain(text)
        words = re.sub(self.filler, " ", plain)
        for key in (plain, _key(words)):
            if key in self._ranks:
                return key
        return _key(re.sub(self.called, " ", words))

    @property
    def is_voluntary(self) -> bool:
        return self.levels[0] == UNCERTIFIED

    @cached_property
    def _ranks(self) -> dict[str, float]:
        spellings = {level: level for level in self.levels} | dict(self.spellings)
        ranks = {_key(_plain(text)): float(self.levels.index(level)) for text, level in spellings.items()}
        # A user's scale may tell levels apart by marks that keys drop, as in A and A*.
        return ranks | {_plain(level): float(rank) for rank, level in enumerate(self.levels)}


def _read_schemes(entries: list[dict[str, Any]]) -> dict[str, Scheme]:
    schemes: dict[str, Scheme] = {}
    for entry in entries:
        levels = tuple(entry["levels"])
        mixed = [schemes[name] for name in entry.get("mixes", ())]
        called = entry.get("called") or "|".join(scheme.called for scheme in mixed)
        spellings = {}
        if entry.get("voluntary"):
            spellings = dict.fromkeys(_NOT_CERTIFIED, UNCERTIFIED) | dict.fromkeys(_CERTIFIED, levels[0])
            levels = (UNCERTIFIED, *levels)
        for scheme in mixed:
            spellings |= scheme.spellings
        spellings |= entry.get("spellings", {}) | entry.get("coarse", {})
        schemes[entry["name"]] = Scheme(entry["name"], levels, called, spellings)
    return schemes


_ENTRIES = tomllib.loads(Path(__file__).with_name("schemes.toml").read_text(encoding="utf-8"))["scheme"]
_COARSE_GRADES = {entry["name"]: {_plain(grade) for grade in entry.get("coarse", ())} for entry in _ENTRIES}
SCHEMES = _read_schemes(_ENTRIES)
ENERGY_LABEL = SCHEMES["energy label"]
IRISH_BER = SCHEMES["Irish BER"]
ITALIAN_APE = SCHEMES["Italian APE"]
MINERGIE = SCHEMES["Minergie"]
LEED = SCHEMES["LEED"]
BREEAM = SCHEMES["BREEAM"]
DGNB = SCHEMES["DGNB"]
CHINA_GREEN = SCHEMES["China Green Building Label"]


def own_scale(grades: str | Sequence[str]) -> Scheme:
    """The scheme of a user's own grades, from worst to best. One text separates them by commas."""
    levels = tuple(str(grade).strip() for grade in (grades.split(",") if isinstance(grades, str) else grades))
    if len(levels) < 2 or not all(levels) or len(set(map(_plain, levels))) < len(levels):
        raise HedonaError(
            f"{spell('scale')} takes two or more different grades, from worst to best, "
            f"as in {spell('scale', 'G,F,E,D,C,B,A')}."
        )
    return Scheme(OWN_SCALE, levels, _NOTHING)


def scheme_of(levels: tuple[str, ...]) -> Scheme:
    """What reads grades for a column with these levels, which may be a user's own or an older model's."""
    return next((scheme for scheme in SCHEMES.values() if scheme.levels == levels), None) or own_scale(levels)


def says_no_grade(text: str) -> bool:
    """Whether a cell says that there is no certificate to read, as "exempt" and "pending" do."""
    return _NO_GRADE.search(_key(_plain(text))) is not None


def holds_grades(column_name: str, distinct_values: Iterable[object]) -> bool:
    """Whether a column holds certificates. Letters and words grade many things, so the header or cells must say so."""
    cells = _cells(distinct_values)
    return bool(_grades(cells, _candidates(column_name, cells)))


def is_on_scale(scheme: Scheme, distinct_values: Iterable[object]) -> bool:
    """Whether most of a column's distinct cells are this scheme's grades."""
    cells = _cells(distinct_values)
    return bool(cells) and sum(map(scheme.has, cells)) >= _MIN_SHARE_GRADED * len(cells)


def levels_among(scheme: Scheme, cells: Iterable[str]) -> list[str]:
    """The levels that some cell has, from worst to best."""
    return [scheme.levels[int(rank)] for rank in sorted(set(_ranks(scheme, cells)))]


def detect_scheme(column_name: str, distinct_values: Iterable[object], is_named: bool = False) -> Scheme | None:
    """The scheme that a column holds, or None if it holds no certificates.

    The scheme has every grade of the column. If none has, or if two have and their orders differ, this raises.
    A column that `is_named` as a certificate by the user needs no header that says so.
    """
    cells = _cells(distinct_values)
    candidates = _candidates(column_name, cells, is_named)
    grades = _grades(cells, candidates)
    if not grades:
        return None
    fitting = [scheme for scheme in candidates if all(map(scheme.has, grades))]
    if not fitting:
        raise _no_scheme_fits(column_name, grades, candidates)

    # The general scale goes by every name, so its being named says nothing.
    words = _words(column_name, cells)
    named = [scheme for scheme in fitting if scheme is not ENERGY_LABEL and re.search(scheme.called, words)]
    fewest_coarse = min(_count_coarse(scheme, grades) for scheme in fitting)
    likeliest = named or [scheme for scheme in fitting if _count_coarse(scheme, grades) == fewest_coarse]
    for first, second in combinations(likeliest, 2):
        if reversed_pair := _reversed_pair(first, second, grades):
            raise _schemes_disagree(column_name, first, second, reversed_pair, grades)

    # A to G lie on many scales. The plainest of those that agree has no steps that these sales never take.
    agreeing = [scheme for scheme in fitting if not _reversed_pair(scheme, likeliest[0], grades)]
    if named and named[0].is_voluntary:
        agreeing = named
    return min(agreeing, key=lambda scheme: (_count_coarse(scheme, grades), _count_skipped(scheme, grades)))


def _cells(distinct_values: Iterable[object]) -> list[str]:
    texts = [str(value) for value in distinct_values if value is not None]
    return [text for text in texts if not says_no_grade(text)] if len(texts) <= MAX_GRADES else []


def _words(column_name: str, cells: list[str]) -> str:
    parted_name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", column_name)
    return " ".join(map(_plain, [parted_name, *cells]))


def _candidates(column_name: str, cells: list[str], is_named: bool = False) -> list[Scheme]:
    """The schemes that a column could hold, in the table's order."""
    words = _words(column_name, cells)
    names_some_label = is_named or re.search(_SOME_GREEN_LABEL, _words(column_name, [])) is not None
    names_energy = any(re.search(scheme.called, words) for scheme in SCHEMES.values() if not scheme.is_voluntary)

    def is_candidate(scheme: Scheme) -> bool:
        if scheme.is_voluntary:
            return bool(re.search(scheme.called, words)) or (names_some_label and _has_own_words(scheme, cells))
        is_plainly_irish = scheme is IRISH_BER and len(set(scheme.levels) - set(cells)) <= _MAX_BER_LEVELS_ABSENT
        return names_energy or names_some_label or is_plainly_irish

    return list(filter(is_candidate, SCHEMES.values()))


def _has_own_words(scheme: Scheme, cells: list[str]) -> bool:
    """Whether the cells spell the scheme's levels out, which "yes" and "1" do not."""
    return bool({cell.casefold() for cell in cells} & {level.casefold() for level in scheme.levels[1:]})


def _grades(cells: list[str], candidates: list[Scheme]) -> list[str]:
    """The cells that a scheme must account for: all but remarks. There are none unless some scheme has most cells."""
    if not any(is_on_scale(scheme, cells) for scheme in candidates):
        return []

    def is_grade(cell: str) -> bool:
        return any(
            scheme.has(cell) or (not scheme.is_voluntary and _LETTER_GRADE.fullmatch(scheme.key_of(cell)))
            for scheme in candidates
        )

    return list(filter(is_grade, cells))


def _ranks(scheme: Scheme, grades: Iterable[str]) -> list[float]:
    return [rank for rank in map(scheme.rank, grades) if rank is not None]


def _count_coarse(scheme: Scheme, grades: list[str]) -> int:
    return len({scheme.key_of(grade) for grade in grades} & _COARSE_GRADES[scheme.name])


def _count_skipped(scheme: Scheme, grades: list[str]) -> int:
    """The levels between the column's worst and best grades that it does not have."""
    ranks = set(_ranks(scheme, grades))
    return int(max(ranks) - min(ranks)) + 1 - len(ranks)


def _reversed_pair(first: Scheme, second: Scheme, grades: list[str]) -> tuple[str, str] | None:
    """Two grades, the worse and the better by `first`, that `second` has the other way round."""
    ranked = sorted(zip(_ranks(first, grades), _ranks(second, grades), grades, strict=True))
    for (_, lower, worse), (_, higher, better) in combinations(ranked, 2):
        if lower > higher:
            return worse, better
    return None


def _in_order(scheme: Scheme, grades: list[str]) -> str:
    return ",".join(levels_among(scheme, grades))


def _no_scheme_fits(column_name: str, grades: list[str], candidates: list[Scheme]) -> HedonaError:
    nearest = max(candidates, key=lambda scheme: sum(map(scheme.has, grades)))
    strays = sorted(grade for grade in grades if not nearest.has(grade))
    return HedonaError(
        f"No known scale has every grade in column '{column_name}'. The nearest, {nearest.name} "
        f"({','.join(nearest.levels)}), lacks {', '.join(strays)}. Correct those cells, or give the order from worst "
        f"to best with {spell('scale')}, or read the column without an order with {spell('category', column_name)}."
    )


def _schemes_disagree(
    column_name: str, first: Scheme, second: Scheme, pair: tuple[str, str], grades: list[str]
) -> HedonaError:
    worse, better = pair
    return HedonaError(
        f"Column '{column_name}' fits two scales that disagree: {better} is better than {worse} in {first.name}, and "
        f"worse in {second.name}. Give the order from worst to best: {spell('scale', _in_order(first, grades))} "
        f"or {spell('scale', _in_order(second, grades))}."
    )
