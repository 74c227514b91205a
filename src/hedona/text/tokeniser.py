"""Cutting listing text, in any script, into words, stems and word pairs."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

from hedona.text.cleaning import TextCleaner

# Inflections and compounds share their start, in any language that has them.
STEM_LETTERS = 5
# Scripts that are written without spaces give a token a character, so their bigrams stand in for words.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
TOKEN = rf"[^\W{_UNSPACED}]+|[{_UNSPACED}¤]"


@dataclass(frozen=True)
class Tokeniser:
    """How a model cuts text: `token` matches a word of the cleaned text, and a stem is its first `stem_letters`."""

    cleaner: TextCleaner
    token: str
    stem_letters: int

    @classmethod
    def default(cls) -> Self:
        """The tokeniser that a new model gets."""
        return cls(TextCleaner.default(), TOKEN, STEM_LETTERS)

    @cached_property
    def _token(self) -> re.Pattern[str]:
        return re.compile(self.token)

    def words(self, text: str | None) -> list[str]:
        """The words in order, in lower case."""
        return self._token.findall(self.cleaner.clean(text or "").lower())

    def terms(self, text: str | None) -> set[str]:
        """The distinct words, stems and pairs of neighbouring words."""
        words = self.words(text)
        letters = self.stem_letters
        stems = (word[:letters] + "-" for word in words if len(word) >= letters)
        pairs = map(" ".join, pairwise(words))
        return {*words, *stems, *pairs}
