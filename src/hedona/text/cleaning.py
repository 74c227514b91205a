"""Listing text without its markup, and without amounts of money, which would give the price away."""

import re
from dataclasses import dataclass
from functools import cached_property
from html import unescape
from typing import Self

import polars as pl

from hedona.core.arrays import Array

MARKUP = r"(?is)<(script|style)\b.*?(?:</\1>|$)|</?[a-z!][^<>]*>"

_DIGITS = r"\d+(?:[.,'’]\d+|[  ]\d{3}\b)*"
_CURRENCY = r"[$€£¥￥₹]|\b(?:chf|s?fr|eur|euros?|usd|gbp|cny|rmb)\b\.?"
_AFTER = r"[$€£¥万萬亿元块]|(?:k|mio|mn|millions?|milion[ei]|chf|fr|franken|francs?|eur|euros?|usd|dollars?|pounds?)\b"
_PRICE_WORD = r"\b(?:price|rent|asking|preis|miete|prix|loyer|prezzo|affitto|precio|alquiler)\b|[价租]金?格?"
MONEY = (
    "(?i)"
    rf"(?:{_CURRENCY}|(?:{_PRICE_WORD})\W{{0,3}})\s?{_DIGITS}(?:\s?(?:{_AFTER}|m\b))?"
    rf"|(?<![\d.,'’]){_DIGITS}\s?(?:[.,]-+\s?)?(?:{_AFTER})"
    # A long bare number may be the price too. Years and areas are not.
    rf"|(?<![\d.,'’])(?!(?:1[89]|20)\d\d(?![\d.,'’]\d|\d))(?=\d{{3}}|\d+[.,'’ ]\d{{3}})"
    rf"(?>{_DIGITS})(?!\s?(?:m[2²]|㎡|平|qm|sq))"
)
_HAS_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class TextCleaner:
    """Replaces each match of `markup` by a space, and in a text with digits each match of `money` by `money_mark`.

    A model saves its cleaner, so it reads text as it did when it was fitted.
    """

    markup: str
    money: str
    money_mark: str

    @classmethod
    def default(cls) -> Self:
        """The cleaner that a new model gets."""
        return cls(MARKUP, MONEY, " ¤ ")

    @cached_property
    def _markup(self) -> re.Pattern[str]:
        return re.compile(self.markup)

    @cached_property
    def _money(self) -> re.Pattern[str]:
        return re.compile(self.money)

    def without_markup(self, text: str) -> str:
        """The text as a browser would show it, with its amounts of money."""
        return unescape(self._markup.sub(" ", text))

    def clean(self, text: str) -> str:
        """The text without markup or amounts of money."""
        plain = self.without_markup(text)
        # The search for money is the slow step, and many texts have no number at all.
        return self._money.sub(self.money_mark, plain) if _HAS_DIGIT.search(plain) else plain

    def transform(self, texts: Array) -> pl.Series:
        """Each text cleaned. A missing one stays missing."""
        return pl.Series([None if text is None else self.clean(text) for text in texts], dtype=pl.String)


def clean_text(texts: Array) -> pl.Series:
    """The texts cleaned by today's rules, for display. What a model reads goes through its own `TextCleaner`."""
    return TextCleaner.default().transform(texts)
