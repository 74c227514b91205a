"""Every modality of some homes as the arrays that the default model's members share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from hedona.core.arrays import Array, Floats, Ints
from hedona.core.coordinates import centre_of, to_plane
from hedona.core.homes import Homes, Kind, Tag
from hedona.preprocessing.attributes import UNSEEN, Attributes
from hedona.preprocessing.postcodes import PostcodeLine
from hedona.preprocessing.scaling import RankScaler
from hedona.text.measures import fit_topics, lengths, stated_areas
from hedona.text.tfidf import Vocabulary

# A category with more levels than this is a block of its own, and stays out of distances between homes.
MAX_DENSE_LEVELS = 16
MAX_LEVELS = 4000
COMPONENTS = 8
PICTURE_MODALITIES = ("photos", "aerial", "street")


@dataclass(frozen=True)
class Design:
    """A row a home.

    `scores`: numbers and the date as scores, NaN where missing. `codes`: categories.
    `dense`: the scores with 0 for missing, marks of what is missing, and small categories one-hot.
    `blocks`: wide matrices that act linearly (large categories, n-grams, embeddings); missing is a row of 0.
    `summaries`: a few numbers from each embedding. `plane`: metres east and north, NaN where unknown.
    """

    scores: Floats
    codes: Ints
    dense: Floats
    blocks: dict[str, Any]
    summaries: Floats
    plane: Floats

    def __len__(self) -> int:
        return len(self.dense)

    def take(self, rows: Array | slice) -> "Design":
        if isinstance(rows, slice) and rows.stop - rows.start == len(self):
            return self
        blocks = {name: block[rows] for name, block in self.blocks.items()}
        return Design(
            self.scores[rows], self.codes[rows], self.dense[rows], blocks, self.summaries[rows], self.plane[rows]
        )


@dataclass(frozen=True)
class Whitening:
    """Centres an embedding, gives it unit variance in all, and knows its leading directions."""

    mean: Floats
    spread: float
    directions: Floats

    @classmethod
    def fit(cls, vectors: Floats) -> Self:
        sample = vectors[:: len(vectors) // 5000 + 1].astype(float)
        centred = sample - sample.mean(axis=0)
        variances, directions = np.linalg.eigh(centred.T @ centred / len(sample))
        return cls(sample.mean(axis=0), float(np.sqrt(max(variances.sum(), 1e-12))), directions[:, -COMPONENTS:].copy())

    def transform(self, vectors: Floats) -> Floats:
        return np.nan_to_num((vectors - self.mean) / self.spread).astype(np.float32)


def _ngrams(homes: Homes, vocabularies: dict[str, Vocabulary]) -> dict[str, csr_array]:
    return {name: vocabulary.weigh(homes.columns[name].values) for name, vocabulary in vocabularies.items()}


def _numbers(
    homes: Homes, attributes: Attributes, ngrams: dict[str, csr_array], topics: dict[str, Floats]
) -> list[Floats]:
    numbers = [homes.columns[name].values for name in [*attributes.numbers, *homes.of_kind(Kind.DATE)]]
    for name, block in ngrams.items():
        length = lengths(block)
        numbers += [length, *(block @ topics[name] + 0 * length[:, None]).T]
    if ngrams and not homes.tagged(Tag.AREA):
        numbers.append(stated_areas([homes.columns[name].values for name in ngrams]))
    return numbers


@dataclass(frozen=True)
class DesignEncoder:
    """What is learned from the sales' columns, and never from their prices, to make a `Design`."""

    attributes: Attributes
    scales: list[RankScaler]
    sometimes_missing: list[int]
    postcodes: PostcodeLine | None
    vocabularies: dict[str, Vocabulary]
    topics: dict[str, Floats]
    whitenings: dict[str, Whitening]
    picture_scales: dict[str, dict[str, RankScaler]]
    centre: Floats | None
    dated: bool

    @classmethod
    def fit(cls, homes: Homes) -> tuple[Self, Design]:
        """The designer, and the design of the homes that it learned from."""
        # Scores of pictures act linearly, so that a home without pictures drops their term exactly.
        of_pictures = {
            modality: {n: RankScaler.fit(c.values) for n, c in columns.items() if c.kind is Kind.NUMBER}
            for modality in PICTURE_MODALITIES
            if (columns := homes.of_modality(modality))
        }
        plain = homes.without(homes.of_modality(*PICTURE_MODALITIES))
        attributes = Attributes.fit(plain, MAX_LEVELS, least_count=2)
        position = homes.position
        centre = None if position is None or np.isnan(position[:, 0]).all() else centre_of(position)
        codes = [(name, c.values) for name, c in homes.tagged(Tag.POSTCODE).items() if not c.missing.all()]
        postcodes = PostcodeLine.fit(*codes[0]) if centre is None and codes else None
        vocabularies = {name: Vocabulary.fit(c.values) for name, c in homes.of_kind(Kind.TEXT).items()}
        vocabularies = {name: vocabulary for name, vocabulary in vocabularies.items() if vocabulary.terms}
        ngrams = _ngrams(homes, vocabularies)
        topics = {name: fit_topics(block) for name, block in ngrams.items()}
        numbers = _numbers(homes, attributes, ngrams, topics)
        embeddings = {name: c.values[~c.missing] for name, c in homes.of_kind(Kind.EMBEDDING).items()}
        design_encoder = cls(
            attributes,
            [RankScaler.fit(values) for values in numbers],
            sorted(
                {
                    np.packbits(gaps).tobytes(): p for p, gaps in enumerate(map(np.isnan, numbers)) if gaps.sum() > 2
                }.values()
            ),
            postcodes,
            vocabularies,
            topics,
            {name: Whitening.fit(vectors) for name, vectors in embeddings.items() if len(vectors) > 1},
            {modality: scales for modality, scales in of_pictures.items() if scales},
            centre,
            homes.days is not None,
        )
        return design_encoder, design_encoder._design(homes, ngrams, numbers)

    @cached_property
    def _is_small(self) -> Array:
        return np.array([len(levels) <= MAX_DENSE_LEVELS for levels in self.attributes.levels.values()], bool)

    @cached_property
    def _small_categories(self) -> Attributes:
        pairs = zip(self.attributes.levels.items(), self._is_small, strict=True)
        return Attributes([], dict(pair for pair, is_small in pairs if is_small))

    @cached_property
    def dense_groups(self) -> Ints:
        """For each dense column, which attribute it belongs to: a category's columns share one."""
        widths = [1] * (len(self.scales) + len(self.sometimes_missing))
        widths += map(len, self._small_categories.levels.values())
        return np.repeat(np.arange(len(widths)), widths)

    @property
    def date_columns(self) -> list[int]:
        """Where the date is among the dense columns: after the numbers, if there is one."""
        return [len(self.attributes.numbers)] if self.dated else []

    def design(self, homes: Homes) -> Design:
        ngrams = _ngrams(homes, self.vocabularies)
        return self._design(homes, ngrams, _numbers(homes, self.attributes, ngrams, self.topics))

    def _design(self, homes: Homes, ngrams: dict[str, csr_array], numbers: list[Floats]) -> Design:
        scores = np.empty((len(homes), len(self.scales)), np.float32)
        for place, (values, scale) in enumerate(zip(numbers, self.scales, strict=True)):
            scores[:, place] = scale.transform(values)
        codes, missing = self.attributes.code_matrix(homes), np.isnan(scores)
        one_hot = self._small_categories.one_hot(codes[:, self._is_small])
        dense = np.hstack([np.where(missing, 0, scores), missing[:, self.sometimes_missing], one_hot], dtype=np.float32)
        blocks = self._blocks(homes, codes) | ngrams
        summaries = [np.zeros((len(homes), 0))] + [blocks[modality] for modality in self.picture_scales]
        summaries += [blocks[name] @ whitening.directions for name, whitening in self.whitenings.items()]
        return Design(scores, codes, dense, blocks, np.hstack(summaries, dtype=np.float32), np.rint(self._plane(homes)))

    def _plane(self, homes: Homes) -> Floats:
        if self.centre is not None and homes.position is not None:
            return to_plane(homes.position, self.centre)
        if self.postcodes is not None:
            return self.postcodes.plane(homes.columns[self.postcodes.column].values)
        return np.full((len(homes), 2), np.nan)

    def _blocks(self, homes: Homes, codes: Ints) -> dict[str, Any]:
        blocks: dict[str, Any] = {}
        for place, (name, levels) in enumerate(self.attributes.levels.items()):
            if not self._is_small[place]:
                seen = codes[:, place] != UNSEEN
                parts = (np.ones(seen.sum(), np.float32), codes[seen, place], np.concatenate([[0], np.cumsum(seen)]))
                blocks[name] = csr_array(parts, shape=(len(homes), len(levels)))
        for name, whitening in self.whitenings.items():
            blocks[name] = whitening.transform(homes.columns[name].values)
        for modality, scales in self.picture_scales.items():
            scores = np.column_stack([scale.transform(homes.columns[name].values) for name, scale in scales.items()])
            blocks[modality] = (np.nan_to_num(scores) / np.sqrt(len(scales))).astype(np.float32)
        return blocks
