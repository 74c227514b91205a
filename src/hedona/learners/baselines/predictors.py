"""Every modality as one plain matrix without gaps, which is all that a classical model can take."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Array, Floats
from hedona.core.coordinates import centre_of, to_plane
from hedona.core.homes import Homes, Kind, Tag
from hedona.preprocessing.attributes import Attributes
from hedona.preprocessing.design_matrix import Whitening
from hedona.text.tfidf import Vocabulary

MAX_LEVELS = 300
MIN_SALES_A_LEVEL = 3
MAX_TOPICS = 24
SALES_A_TOPIC = 20


@dataclass(frozen=True)
class Topics:
    """The leading directions of a text column's TF-IDF matrix."""

    vocabulary: Vocabulary
    directions: Floats

    @classmethod
    def fit(cls, texts: Array) -> Self:
        vocabulary = Vocabulary.fit(texts)
        weights = vocabulary.weigh(texts)
        count = min(MAX_TOPICS, len(texts) // SALES_A_TOPIC, len(vocabulary.terms))
        directions = np.random.default_rng(0).normal(size=(len(vocabulary.terms), count))
        for _ in range(4 if count else 0):
            directions = np.linalg.qr(weights.T @ (weights @ directions)).Q
        return cls(vocabulary, directions.astype(np.float32))

    def transform(self, texts: Array) -> Floats:
        return np.asarray(self.vocabulary.weigh(texts) @ self.directions)


def _level_means(values: Array, levels: list[str | None], log_prices: Floats) -> Floats:
    """Each level's mean, drawn towards the market's. The last entry serves a rare or unseen level."""
    prices_of = defaultdict(list)
    for level, price in zip(values, log_prices - log_prices.mean(), strict=True):
        prices_of[level].append(price)
    return np.array([sum(prices_of[level]) / (len(prices_of[level]) + 5) for level in levels] + [0.0])


@dataclass(frozen=True)
class Predictors:
    """A missing number is the sales' median, with a mark if some of them lacked it too.

    Linear models get a column a category level, and log floor areas. Trees get a category as one column of its
    levels' mean prices, which is the order in which R's tree packages split it.
    """

    linear: bool
    attributes: Attributes
    level_means: list[Floats]
    centre: Floats | None
    topics: dict[str, Topics]
    whitenings: dict[str, Whitening]
    medians: Floats
    marked: Array

    @classmethod
    def fit(cls, homes: Homes, log_prices: Floats, linear: bool) -> tuple[Self, Floats]:
        """Also returns the sales' matrix."""
        attributes = Attributes.fit(homes, MAX_LEVELS, MIN_SALES_A_LEVEL)
        categories = {} if linear else attributes.levels
        means = [_level_means(homes.columns[name].values, levels, log_prices) for name, levels in categories.items()]
        position = homes.position
        centre = None if position is None or np.isnan(position[:, 0]).all() else centre_of(position)
        topics = {name: Topics.fit(column.values) for name, column in homes.of_kind(Kind.TEXT).items()}
        embeddings = {name: c.values[~c.missing] for name, c in homes.of_kind(Kind.EMBEDDING).items()}
        whitenings = {name: Whitening.fit(vectors) for name, vectors in embeddings.items() if len(vectors) > 1}
        parts = (linear, attributes, means, centre, topics, whitenings)
        numbers = cls(*parts, np.empty(0), np.empty(0))._numbers(homes)
        missing = np.isnan(numbers)
        medians = np.nanmedian(np.where(missing.all(axis=0), 0, numbers), axis=0)
        learned = cls(*parts, medians, np.flatnonzero(missing.sum(axis=0) >= MIN_SALES_A_LEVEL))
        return learned, learned._completed(numbers, homes)

    def _numbers(self, homes: Homes) -> Floats:
        numbers = self.attributes.number_matrix(homes)
        if self.linear:
            areas = [
                place for place, name in enumerate(self.attributes.numbers) if Tag.AREA in homes.columns[name].tags
            ]
            numbers[:, areas] = np.log1p(np.maximum(numbers[:, areas], 0))
        # The constant keeps a matrix from being empty, as it is when an ablation leaves nothing.
        parts = [numbers if numbers.size else np.zeros((len(homes), 1))]
        if homes.days is not None:
            parts.append(homes.days)
        if self.centre is not None and homes.position is not None:
            parts.append(to_plane(homes.position, self.centre))
        parts += [topics.transform(homes.columns[name].values) for name, topics in self.topics.items()]
        parts += [w.transform(homes.columns[name].values) @ w.directions for name, w in self.whitenings.items()]
        return np.column_stack(parts)

    def _completed(self, numbers: Floats, homes: Homes) -> Floats:
        missing, codes = np.isnan(numbers), self.attributes.code_matrix(homes)
        if self.linear:
            categories = [self.attributes.one_hot(codes)]
        else:
            categories = [means[column] for means, column in zip(self.level_means, codes.T, strict=True)]
        known = np.clip(np.where(missing, self.medians, numbers), -1e30, 1e30)
        return np.column_stack([known, missing[:, self.marked], *categories]).astype(np.float32)

    def transform(self, homes: Homes) -> Floats:
        return self._completed(self._numbers(homes), homes)
