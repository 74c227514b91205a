"""Listing text as n-grams, in any script, with no markup and no amounts of money."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from html import unescape
from itertools import chain, pairwise
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from hedona.core.arrays import Array, Floats

MAX_TERMS = 8000
MAX_TEXTS_COUNTED = 20_000
MIN_TEXTS_A_TERM = 3
# Inflections and compounds share their start, in any language that has them.
STEM_LETTERS = 5

_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1>|$)|</?[a-z!][^<>]*>", re.IGNORECASE | re.DOTALL)
_DIGITS = r"\d+(?:[.,'’]\d+|[  ]\d{3}\b)*"
_CURRENCY = r"[$€£¥￥₹]|\b(?:chf|s?fr|eur|euros?|usd|gbp|cny|rmb)\b\.?"
_AFTER = r"[$€£¥万萬亿元块]|(?:k|mio|mn|millions?|milion[ei]|chf|fr|franken|francs?|eur|euros?|usd|dollars?|pounds?)\b"
_PRICE_WORD = r"\b(?:price|rent|asking|preis|miete|prix|loyer|prezzo|affitto|precio|alquiler)\b|[价租]金?格?"
_MONEY = re.compile(
    rf"(?:{_CURRENCY}|(?:{_PRICE_WORD})\W{{0,3}})\s?{_DIGITS}(?:\s?(?:{_AFTER}|m\b))?"
    rf"|(?<![\d.,'’]){_DIGITS}\s?(?:[.,]-+\s?)?(?:{_AFTER})"
    # A long bare number may be the price too. Years and areas are not.
    rf"|(?<![\d.,'’])(?!(?:1[89]|20)\d\d(?![\d.,'’]\d|\d))(?=\d{{3}}|\d+[.,'’ ]\d{{3}})"
    rf"(?>{_DIGITS})(?!\s?(?:m[2²]|㎡|平|qm|sq))",
    re.IGNORECASE,
)
# Scripts that are written without spaces give a token a character, so their bigrams stand in for words.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[^\W{_UNSPACED}]+|[{_UNSPACED}¤]")
_HAS_DIGIT = re.compile(r"\d")


def _clean(text: str | None) -> str:
    plain = unescape(_MARKUP.sub(" ", text or ""))
    return _MONEY.sub(" ¤ ", plain) if _HAS_DIGIT.search(plain) else plain


def clean_text(values: Array) -> pl.Series:
    """The texts without HTML, and with ¤ for each amount of money."""
    return pl.Series([None if text is None else _clean(text) for text in values], dtype=pl.String)


def words(text: str | None) -> list[str]:
    return _TOKEN.findall(_clean(text).lower())


def _terms(text: str | None) -> set[str]:
    found = words(text)
    stems = (word[:STEM_LETTERS] + "-" for word in found if len(word) >= STEM_LETTERS)
    return {*found, *stems, *map(" ".join, pairwise(found))}


@dataclass(frozen=True)
class Vocabulary:
    """A text column's commonest words, stems and word pairs, commonest first."""

    terms: list[str]
    rarity: Floats

    @classmethod
    def fit(cls, texts: Array) -> Self:
        sample = texts[:: len(texts) // MAX_TEXTS_COUNTED + 1]
        counts = Counter(chain.from_iterable(map(_terms, sample)))
        frequent = sorted((-count, term) for term, count in counts.items() if count >= MIN_TEXTS_A_TERM)[:MAX_TERMS]
        rarity = 1 + np.log(len(sample) / np.array([-count for count, _ in frequent], float))
        return cls([term for _, term in frequent], rarity.astype(np.float32))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.terms)}

    def weigh(self, texts: Array) -> csr_array:
        """TF-IDF rows of unit length. A term counts once, however often a listing repeats it."""
        places = self._places
        found = {text: sorted(map(places.__getitem__, places.keys() & _terms(text))) for text in set(texts)}
        rows = [found[text] for text in texts]
        lengths = np.fromiter(map(len, rows), np.int32, len(rows))
        columns = np.fromiter(chain.from_iterable(rows), np.int32, lengths.sum())
        weights, row_of = self.rarity[columns], np.repeat(np.arange(len(rows)), lengths)
        weights /= np.sqrt(np.bincount(row_of, weights**2))[row_of]
        starts = np.concatenate([[0], np.cumsum(lengths)])
        return csr_array((weights, columns, starts), shape=(len(rows), len(self.terms)))
