"""What a text claims: green themes and certificates, each with the phrase that says so."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import unescape
from typing import NamedTuple

import numpy as np
import polars as pl

from hedona.core.arrays import Array
from hedona.text import green_words as words
from hedona.text.certificates import ENERGY_LABEL, IRISH_BER, ITALIAN_APE, SCHEMES, Scheme

# One search for everything outgrows the cache of Polars' automaton, and is several times slower than two.
_SEARCHES = [
    pl.col("text").str.to_lowercase().str.extract_all("|".join(patterns)).alias(name)
    for name, patterns in {
        "energy": [words.THEMES["energy"]],
        "others": [words.THEMES["water"], words.THEMES["materials"], words.CERTIFICATE_CUES],
    }.items()
]
_DENIAL = f"{words.DENIAL}|{words.PROSPECT}"
_MAY_DENY = f"{_DENIAL}|[\u4e00-\u9fff]"
_CONTEXT = 70
_WORDS_DENIED = 4


class Claim(NamedTuple):
    """`topic` is a theme or a scheme's name. A certificate's `rank` indexes its scheme's levels."""

    topic: str
    phrase: str
    rank: float | None = None


class _Mention(NamedTuple):
    start: int
    end: int
    claim: Claim


def find_claims(texts: Iterable[str | None]) -> list[list[Claim]]:
    """Each text's claims in order, without those that it denies or only holds out."""
    return [
        [mention.claim for mention in mentions if _is_claimed(text, mention)] if mentions else []
        for text, mentions in _mentions(texts)
    ]


def without_claims(texts: Iterable[str | None]) -> Array:
    """The texts with every mention of a certificate or a green theme cut out, claimed or denied."""
    kept = np.array(list(texts), object)
    for row, (text, mentions) in enumerate(_mentions(kept.tolist())):
        for start, end, _ in reversed(mentions):
            kept[row] = text = f"{text[:start]} {text[end:]}"
    return kept


@lru_cache(maxsize=64)
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace(words.EDGE, ""), re.IGNORECASE)


def _mentions(texts: Iterable[str | None]) -> Iterator[tuple[str, list[_Mention]]]:
    plain = [unescape(text or "") for text in texts]
    found = pl.Series("text", plain, pl.String).to_frame().select(_SEARCHES)
    for text, energy, others in zip(plain, *(column.to_list() for column in found), strict=True):
        yield _locate(_without_markup(text), {*energy, *others}) if energy or others else (text, [])


def _without_markup(text: str) -> str:
    """Line breaks are kept, because they end the reach of a denial."""
    if "<" not in text:
        return text
    return _compiled(r"</?[a-z][^<>]*>").sub("", _compiled(r"</?(?:br|p|li|div|tr|h\d)\b[^<>]*>").sub("\n", text))


def _locate(text: str, found: set[str]) -> tuple[str, list[_Mention]]:
    """Where the phrases and cues that Polars found stand in the text. Of two that overlap, the first counts."""
    lower = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    mentions = []
    for phrase in found:
        theme, start = _theme_of(phrase), -1
        while (start := lower.find(phrase, start + 1)) >= 0:
            end = start + len(phrase)
            if theme is not None:
                mentions.append(_Mention(start, end, Claim(theme, text[start:end])))
            elif certificate := _certificate_at(text, start, end):
                mentions.append(certificate)
    apart: list[_Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if not apart or mention.start >= apart[-1].end:
            apart.append(mention)
    return text, apart


@lru_cache(maxsize=4096)
def _theme_of(phrase: str) -> str | None:
    return next((theme for theme, pattern in words.THEMES.items() if _compiled(pattern).fullmatch(phrase)), None)


def _certificate_at(text: str, start: int, end: int) -> _Mention | None:
    for scheme, pattern in _patterns_for(text[start:end].lower()):
        for found in pattern.finditer(text, max(start - 20, 0), end + _CONTEXT):
            if found.start() <= start < found.end():
                grade = found.groupdict().get("grade")
                named = _energy_scheme(found[0].lower(), grade or "") if scheme is ENERGY_LABEL else scheme
                rank = 1.0 if grade is None else _rank(named.name, grade)
                return None if rank is None else _Mention(*found.span(), Claim(named.name, found[0], rank))
    return None


@lru_cache(maxsize=64)
def _patterns_for(cue: str) -> list[tuple[Scheme, re.Pattern[str]]]:
    labels = [scheme for scheme, _ in words.CERTIFICATES if re.fullmatch(scheme.called, cue)]
    wanted = labels[0] if labels else ENERGY_LABEL
    return [(scheme, _compiled(pattern)) for scheme, pattern in words.CERTIFICATES if scheme is wanted]


@lru_cache(maxsize=256)
def _rank(scheme: str, grade: str) -> float | None:
    return SCHEMES[scheme].rank(grade)


def _energy_scheme(mention: str, grade: str) -> Scheme:
    """A1 is the best Irish grade and the least of the Italian A's, so the language decides."""
    if "energetica" in mention or mention.startswith("ape") or grade.upper() == "A4":
        return ITALIAN_APE
    return IRISH_BER if "ber" in mention or grade[-1].isdigit() else ENERGY_LABEL


def _is_claimed(text: str, mention: _Mention) -> bool:
    before = text[max(mention.start - _CONTEXT, 0) : mention.start].rpartition(". ")[2].lower()
    if _is_denied(before) or _compiled(words.DENIED_AFTER).match(text, mention.end):
        return False
    # A refrigerator has an energy class too.
    return mention.claim.rank is None or not _compiled(rf"(?:{words.APPLIANCE})[^.,;\n]{{0,25}}$").search(before)


@lru_cache(maxsize=4096)
def _is_denied(before: str) -> bool:
    if not _compiled(_MAY_DENY).search(before):
        return False
    clause = _compiled(words.FALSE_DENIAL).sub(" ", before)
    if _compiled(words.CHINESE_DENIAL).search(clause):
        return True
    clause = _compiled(words.CLAUSE_END).split(clause)[-1]
    *earlier, between = _compiled(_DENIAL).split(clause)
    if not earlier:
        return False
    # A denial runs through a list that ends in "or", but a comma alone starts a new item: "no pets, solar panels".
    if _compiled(r"\b(?:or|oder|noch|ou|o)\s+(?:\w+\s+)?$").search(between):
        return True
    is_verb = _compiled(r"\s*(?:yet )?(?:come|equipped|fitted|ausgestattet|[ée]quip|dotat|mit\b)").match(between)
    restarts = "," in between or (_compiled(words.AFFIRMATION).search(between) and not is_verb)
    return not restarts and len(between.split()) <= _WORDS_DENIED
