"""Listing text as TF-IDF weights of its n-grams."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from hedona.core.arrays import Array, Floats
from hedona.text.tokeniser import Tokeniser

MAX_TERMS = 8000
MAX_TEXTS_COUNTED = 20_000
MIN_TEXTS_A_TERM = 3


@dataclass(frozen=True)
class Vocabulary:
    """A text column's commonest terms, commonest first. `rarity` is each one's inverse document frequency."""

    terms: list[str]
    rarity: Floats
    tokeniser: Tokeniser

    @classmethod
    def fit(cls, texts: Array, max_terms: int = MAX_TERMS, min_texts: int = MIN_TEXTS_A_TERM) -> Self:
        """Count the terms of an evenly spaced sample of the texts."""
        tokeniser = Tokeniser.default()
        sample = texts[:: len(texts) // MAX_TEXTS_COUNTED + 1]
        counts = Counter(chain.from_iterable(map(tokeniser.terms, sample)))
        frequent = [term for term, count in counts.items() if count >= min_texts]
        terms = sorted(frequent, key=lambda term: (-counts[term], term))[:max_terms]
        texts_with_term = np.array([counts[term] for term in terms], float)
        rarity = 1 + np.log(len(sample) / texts_with_term)
        return cls(terms, rarity.astype(np.float32), tokeniser)

    @cached_property
    def _column_of_term(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    def _columns_in(self, text: str | None) -> list[int]:
        known_terms = self._column_of_term.keys() & self.tokeniser.terms(text)
        return sorted(map(self._column_of_term.__getitem__, known_terms))

    def weigh(self, texts: Array) -> csr_array:
        """TF-IDF rows of unit length. A term counts once, however often a listing repeats it."""
        columns_of_text = {text: self._columns_in(text) for text in set(texts)}
        rows = [columns_of_text[text] for text in texts]
        lengths = np.fromiter(map(len, rows), np.int32, len(rows))
        columns = np.fromiter(chain.from_iterable(rows), np.int32, lengths.sum())

        weights = self.rarity[columns]
        row_of_weight = np.repeat(np.arange(len(rows)), lengths)
        row_norms = np.sqrt(np.bincount(row_of_weight, weights**2))
        weights /= row_norms[row_of_weight]

        row_starts = np.concatenate([[0], np.cumsum(lengths)])
        return csr_array((weights, columns, row_starts), shape=(len(rows), len(self.terms)))
