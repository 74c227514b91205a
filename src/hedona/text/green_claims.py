"""What a text claims: green themes and certificates, each with the phrase that says so."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import unescape
from typing import NamedTuple

import numpy as np
import polars as pl

from hedona.core.arrays import Array
from hedona.text.green_lexicon import CertificatePattern, Denials, GreenLexicon, lower_case
from hedona.text.green_words import EDGE

_CHINESE_CHARACTER = "[\u4e00-\u9fff]"
_LOWEST_CERTIFIED_RANK = 1.0


class Claim(NamedTuple):
    """A theme or a certificate that a text claims.

    `topic` is the theme or the scheme's name. A certificate's `rank` indexes its scheme's levels.
    """

    topic: str
    phrase: str
    rank: float | None = None


class _Mention(NamedTuple):
    start: int
    end: int
    claim: Claim


def find_claims(texts: Iterable[str | None], lexicon: GreenLexicon | None = None) -> list[list[Claim]]:
    """Each text's claims in order, without those that it denies or only holds out. The lexicon is today's if none."""
    lexicon = lexicon or GreenLexicon.default()
    return [
        [mention.claim for mention in mentions if _is_claimed(text, mention, lexicon)] if mentions else []
        for text, mentions in _mentions(texts, lexicon)
    ]


def without_claims(texts: Iterable[str | None]) -> Array:
    """The texts with every mention of a certificate or a green theme cut out, claimed or denied."""
    kept = np.array(list(texts), object)
    for row, (text, mentions) in enumerate(_mentions(kept.tolist(), GreenLexicon.default())):
        shortened = text
        for start, end, _ in reversed(mentions):
            shortened = f"{shortened[:start]} {shortened[end:]}"
        if mentions:
            kept[row] = shortened
    return kept


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> re.Pattern[str]:
    """Compiled when first needed, since most texts need few of the patterns. `re` does not know Polars' word edge."""
    return re.compile(pattern.replace(EDGE, ""), re.IGNORECASE)


@lru_cache(maxsize=8)
def _searches(lexicon: GreenLexicon) -> list[pl.Expr]:
    """One search for everything outgrows the cache of Polars' automaton, and is several times slower than two."""
    first_theme, *other_themes = lexicon.themes.values()
    patterns = {"first": first_theme, "others": "|".join([*other_themes, lexicon.certificate_cues])}
    lower = pl.col("text").str.to_lowercase()
    return [lower.str.extract_all(pattern).alias(name) for name, pattern in patterns.items()]


def _mentions(texts: Iterable[str | None], lexicon: GreenLexicon) -> Iterator[tuple[str, list[_Mention]]]:
    """Each text with its mentions. A text in which something is found comes without its markup."""
    unescaped = [unescape(text or "") for text in texts]
    found = pl.Series("text", unescaped, pl.String).to_frame().select(_searches(lexicon))
    for text, first, others in zip(unescaped, found["first"].to_list(), found["others"].to_list(), strict=True):
        if first or others:
            plain = _without_markup(text, lexicon)
            yield plain, _locate(plain, {*first, *others}, lexicon)
        else:
            yield text, []


def _without_markup(text: str, lexicon: GreenLexicon) -> str:
    if "<" not in text:
        return text
    with_line_breaks = _compiled(lexicon.line_break_tag).sub("\n", text)
    return _compiled(lexicon.tag).sub("", with_line_breaks)


def _locate(text: str, phrases: set[str], lexicon: GreenLexicon) -> list[_Mention]:
    """Where the phrases and cues that Polars found stand in the text. Of two that overlap, the first counts."""
    lower = lower_case(text)
    mentions = []
    for phrase in phrases:
        theme = _theme_of(phrase, lexicon)
        start = lower.find(phrase)
        while start >= 0:
            end = start + len(phrase)
            if theme is not None:
                mentions.append(_Mention(start, end, Claim(theme, text[start:end])))
            elif certificate := _certificate_at(text, start, end, lexicon):
                mentions.append(certificate)
            start = lower.find(phrase, start + 1)

    apart: list[_Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if not apart or mention.start >= apart[-1].end:
            apart.append(mention)
    return apart


@lru_cache(maxsize=4096)
def _theme_of(phrase: str, lexicon: GreenLexicon) -> str | None:
    """None for a certificate's cue."""
    for theme, pattern in lexicon.themes.items():
        if _compiled(pattern).fullmatch(phrase):
            return theme
    return None


def _certificate_at(text: str, start: int, end: int, lexicon: GreenLexicon) -> _Mention | None:
    """The mention of a certificate around the cue from `start` to `end`, if it has a grade on its scale."""
    window_start = max(start - lexicon.grade_before_cue, 0)
    window_end = end + lexicon.context
    for certificate in _patterns_for(text[start:end].lower(), lexicon):
        for found in _compiled(certificate.pattern).finditer(text, window_start, window_end):
            if found.start() <= start < found.end():
                return _graded(found, certificate.scheme, lexicon)
    return None


@lru_cache(maxsize=256)
def _patterns_for(cue: str, lexicon: GreenLexicon) -> list[CertificatePattern]:
    named = (each.scheme for each in lexicon.certificates if re.fullmatch(lexicon.scales[each.scheme].called, cue))
    scheme = next(named, lexicon.energy_scheme)
    return [each for each in lexicon.certificates if each.scheme == scheme]


def _graded(found: re.Match[str], scheme: str, lexicon: GreenLexicon) -> _Mention | None:
    phrase = found[0]
    grade = found.groupdict().get("grade")
    if scheme == lexicon.energy_scheme:
        scheme = _national_scheme(phrase, grade or "", lexicon)
    rank = _LOWEST_CERTIFIED_RANK if grade is None else lexicon.scales[scheme].rank(grade)
    if rank is None:
        return None
    return _Mention(found.start(), found.end(), Claim(scheme, phrase, rank))


@lru_cache(maxsize=1024)
def _national_scheme(phrase: str, grade: str, lexicon: GreenLexicon) -> str:
    for national in lexicon.national_scales:
        if _compiled(national.mention).search(phrase) or _compiled(national.grade).search(grade):
            return national.scheme
    return lexicon.energy_scheme


def _is_claimed(text: str, mention: _Mention, lexicon: GreenLexicon) -> bool:
    denials = lexicon.denials
    context = text[max(mention.start - lexicon.context, 0) : mention.start]
    sentence_so_far = context.rpartition(". ")[2].lower()
    if _is_denied(sentence_so_far, denials) or _compiled(denials.denied_after).match(text, mention.end):
        return False
    is_certificate = mention.claim.rank is not None
    return not (is_certificate and _compiled(denials.appliance).search(sentence_so_far))


@lru_cache(maxsize=4096)
def _is_denied(before: str, denials: Denials) -> bool:
    """Whether the words before a mention deny it."""
    # Most mentions have no denial near them, and one search settles that.
    if not _compiled(f"{denials.denial}|{_CHINESE_CHARACTER}").search(before):
        return False
    before = _compiled(denials.false_denial).sub(" ", before)
    if _compiled(denials.chinese_denial).search(before):
        return True
    clause = _compiled(denials.clause_end).split(before)[-1]
    *earlier, since_denial = _compiled(denials.denial).split(clause)
    if not earlier:
        return False
    if _compiled(denials.list_end).search(since_denial):
        return True
    affirms = _compiled(denials.affirmation).search(since_denial)
    follows_verb = _compiled(denials.equipped).match(since_denial)
    starts_anew = "," in since_denial or (affirms and not follows_verb)
    return not starts_anew and len(since_denial.split()) <= denials.max_words
