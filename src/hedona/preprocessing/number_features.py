"""The numbers that a design is built from. A fitted model lists its own, so a new kind is only an addition."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from hedona.core.arrays import Floats
from hedona.core.homes import Homes
from hedona.text.measures import StatedArea, lengths


class NumberFeature(ABC):
    """One or more numbers about each home, NaN where unknown."""

    @abstractmethod
    def transform(self, homes: Homes, ngrams: Mapping[str, csr_array]) -> list[Floats]:
        """`ngrams` holds each text column's TF-IDF matrix."""


@dataclass(frozen=True)
class ColumnValues(NumberFeature):
    """Columns of numbers or dates, as they are."""

    columns: list[str]

    def transform(self, homes: Homes, ngrams: Mapping[str, csr_array]) -> list[Floats]:
        return [homes.columns[name].values for name in self.columns]


@dataclass(frozen=True)
class TextSummary(NumberFeature):
    """A text's length and its score on each topic. These can interact with the attributes, as n-grams cannot."""

    column: str
    topics: Floats

    def transform(self, homes: Homes, ngrams: Mapping[str, csr_array]) -> list[Floats]:
        length = lengths(ngrams[self.column])
        topic_scores = ngrams[self.column] @ self.topics
        topic_scores[np.isnan(length)] = np.nan
        return [length, *topic_scores.T]


@dataclass(frozen=True)
class AreaInText(NumberFeature):
    """The floor area that a home's texts state, for sales that have no column of areas."""

    columns: list[str]
    rule: StatedArea

    def transform(self, homes: Homes, ngrams: Mapping[str, csr_array]) -> list[Floats]:
        return [self.rule.transform([homes.columns[name].values for name in self.columns])]
