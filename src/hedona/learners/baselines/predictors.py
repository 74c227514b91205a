"""Every modality as one plain matrix without gaps, which is all that a classical model can take."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hedona.core.arrays import Array, Floats
from hedona.core.coordinates import to_plane
from hedona.core.homes import Homes, Kind, Tag
from hedona.preprocessing.attributes import Attributes
from hedona.preprocessing.whitening import Whitening
from hedona.text.measures import leading_directions
from hedona.text.tfidf import Vocabulary

MAX_LEVELS = 300
MIN_SALES_A_LEVEL = 3
MAX_TOPICS = 24
SALES_A_TOPIC = 20
TOPIC_ROUNDS = 4
# A level's mean price is drawn towards the market's as if by this many typical sales.
PRIOR_SALES = 5
# Keeps any number finite in float32.
_FLOAT32_LIMIT = 1e30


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
        directions = leading_directions(weights, count, TOPIC_ROUNDS, centred=False)
        return cls(vocabulary, directions.astype(np.float32))

    def transform(self, texts: Array) -> Floats:
        return np.asarray(self.vocabulary.weigh(texts) @ self.directions)


def _level_means(values: Array, levels: list[str | None], log_prices: Floats) -> Floats:
    """Each level's mean, drawn towards the market's. The last entry serves a rare or unseen level."""
    prices_of = defaultdict(list)
    for level, price in zip(values, log_prices - log_prices.mean(), strict=True):
        prices_of[level].append(price)
    means = [sum(prices_of[level]) / (len(prices_of[level]) + PRIOR_SALES) for level in levels]
    return np.array([*means, 0.0])


@dataclass(frozen=True)
class Predictors:
    """The encoder of homes as a baseline's matrix.

    A missing number is the sales' median, with a mark if some of them lacked it too.

    Linear models get a column a category level, and with `logs_area` log floor areas. Trees get a category as one
    column of its levels' mean prices, which is the order in which R's tree packages split it.
    """

    linear: bool
    attributes: Attributes
    level_means: list[Floats]
    centre: Floats | None
    topics: dict[str, Topics]
    whitenings: dict[str, Whitening]
    medians: Floats
    marked: Array
    logs_area: bool = True

    @classmethod
    def fit(cls, homes: Homes, log_prices: Floats, linear: bool, logs_area: bool = True) -> tuple[Self, Floats]:
        """The encoder, and the sales' matrix."""
        attributes = Attributes.fit(homes, MAX_LEVELS, MIN_SALES_A_LEVEL)
        level_means = []
        if not linear:
            for name, levels in attributes.levels.items():
                level_means.append(_level_means(homes.columns[name].values, levels, log_prices))
        whitenings = {}
        for name, column in homes.of_kind(Kind.EMBEDDING).items():
            vectors = column.values[~column.missing]
            if len(vectors) > 1:
                whitenings[name] = Whitening.fit(vectors)
        without_medians = cls(
            linear=linear,
            attributes=attributes,
            level_means=level_means,
            centre=homes.centre(),
            topics={name: Topics.fit(column.values) for name, column in homes.of_kind(Kind.TEXT).items()},
            whitenings=whitenings,
            medians=np.empty(0),
            marked=np.empty(0),
            logs_area=logs_area,
        )
        numbers = without_medians._numbers(homes)
        missing = np.isnan(numbers)
        is_empty = missing.all(axis=0)
        medians = np.nanmedian(np.where(is_empty, 0, numbers), axis=0)
        marked = np.flatnonzero(missing.sum(axis=0) >= MIN_SALES_A_LEVEL)
        predictors = replace(without_medians, medians=medians, marked=marked)
        return predictors, predictors._completed(numbers, homes)

    def _numbers(self, homes: Homes) -> Floats:
        """All but the categories, with NaN for a gap."""
        numbers = self.attributes.number_matrix(homes)
        if self.linear and self.logs_area:
            is_area = np.array([Tag.AREA in homes.columns[name].tags for name in self.attributes.numbers], bool)
            numbers[:, is_area] = np.log1p(np.maximum(numbers[:, is_area], 0))
        # The constant keeps a matrix from being empty, as it is when an ablation leaves nothing.
        parts = [numbers if numbers.size else np.zeros((len(homes), 1))]
        if homes.days is not None:
            parts.append(homes.days)
        if self.centre is not None and homes.position is not None:
            parts.append(to_plane(homes.position, self.centre))
        for name, topics in self.topics.items():
            parts.append(topics.transform(homes.columns[name].values))
        for name, whitening in self.whitenings.items():
            parts.append(whitening.transform(homes.columns[name].values) @ whitening.directions)
        return np.column_stack(parts)

    def _completed(self, numbers: Floats, homes: Homes) -> Floats:
        """The numbers with their gaps filled and marked, and the categories."""
        codes = self.attributes.code_matrix(homes)
        if self.linear:
            categories = [self.attributes.one_hot(codes)]
        else:
            categories = [means[column] for means, column in zip(self.level_means, codes.T, strict=True)]
        missing = np.isnan(numbers)
        filled = np.where(missing, self.medians, numbers).clip(-_FLOAT32_LIMIT, _FLOAT32_LIMIT)
        return np.column_stack([filled, missing[:, self.marked], *categories]).astype(np.float32)

    def transform(self, homes: Homes) -> Floats:
        return self._completed(self._numbers(homes), homes)
