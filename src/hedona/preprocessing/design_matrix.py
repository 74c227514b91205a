"""Every modality of some homes as the arrays that the default model's members share."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.homes import RISING_TAGS, Column, Homes, Kind, Tag
from hedona.core.picture_kinds import PictureKind
from hedona.preprocessing.attributes import UNSEEN, Attributes
from hedona.preprocessing.deal_estimates import DealEstimate
from hedona.preprocessing.number_features import AreaInText, ColumnValues, NumberFeature, TextSummary
from hedona.preprocessing.picture_basis import PictureBasis
from hedona.preprocessing.placement import Placement, fit_placement
from hedona.preprocessing.scaling import RankScaler
from hedona.preprocessing.whitening import Whitening
from hedona.text.measures import StatedArea, fit_topics
from hedona.text.tfidf import MAX_TERMS, MIN_TEXTS_A_TERM, Vocabulary

# A category with more levels than this is a block of its own, and stays out of distances between homes.
MAX_DENSE_LEVELS = 16
MAX_LEVELS = 4000
MIN_SALES_A_LEVEL = 2
# Rare terms tell of a host, an agent or a building. Every tile keeps a slope for each, so a large market gets fewer.
# In a very small one they only dilute the common terms.
MIN_SALES_FOR_RARE_TERMS = 2000
MAX_TERMS_IN_SMALL_MARKET = 40_000
MAX_TERMS_TIMES_SALES = 400_000_000
# Making a sparse matrix takes longer than multiplying so few dense rows.
MAX_ROWS_IN_DENSE_BLOCKS = 10
# A number gets a mark for being missing once this many sales lack it.
MIN_SALES_TO_MARK_MISSING = 3
# If more of the sales than this have a place name of several words to themselves, the names are read word by word.
MAX_SHARE_OF_LONE_NAMES = 0.25
PICTURE_MODALITIES = tuple(kind.value for kind in PictureKind)


@dataclass(frozen=True)
class Design:
    """Homes as arrays, with a row for each home.

    Attributes:
        scores: The numbers and the date as scores, NaN where missing.
        codes: Each category's level.
        dense: The scores with 0 for missing, marks of what is missing, and small categories one-hot.
        blocks: Wide matrices that act linearly: large categories, n-grams and embeddings. Missing is a row of 0.
        summaries: A few numbers from each embedding.
        plane: Metres east and north, NaN where unknown.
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
        return Design(
            scores=self.scores[rows],
            codes=self.codes[rows],
            dense=self.dense[rows],
            blocks={name: block[rows] for name, block in self.blocks.items()},
            summaries=self.summaries[rows],
            plane=self.plane[rows],
        )


@dataclass(frozen=True)
class DesignEncoder:
    """Turns homes into a `Design`. It is fitted on the sales' columns, and never on their prices.

    Attributes:
        numbers: The features that give the design's numbers, in order.
        scalers: A scaler for each of those numbers.
        marked_missing: The numbers that get a mark where they are missing.
        categories: The levels of each category.
        max_dense_levels: A category with no more levels than this is one-hot, and a larger one is a block.
        placement: What puts a home on the plane, if anything does.
        vocabularies: The n-grams of each text column, and of place names that seldom repeat.
        whitenings: The scale of each embedding.
        picture_scalers: For each kind of picture, a scaler for each score that is read from it.
        deal_estimates: What stands in for each number that every sale's deed gives, and a home need not.
        picture_bases: For each embedding of pictures, the blocks that take its place.
    """

    numbers: list[NumberFeature]
    scalers: list[RankScaler]
    marked_missing: list[int]
    categories: Attributes
    max_dense_levels: int
    placement: Placement | None
    vocabularies: dict[str, Vocabulary]
    whitenings: dict[str, Whitening]
    picture_scalers: dict[str, dict[str, RankScaler]]
    deal_estimates: list[DealEstimate] = field(default_factory=list)
    picture_bases: dict[str, PictureBasis] = field(default_factory=dict)

    @classmethod
    def fit(cls, homes: Homes) -> tuple[Self, Design]:
        """The encoder, and the design of the homes that it was fitted on."""
        vocabularies = _fit_vocabularies(homes)
        plain = homes.without([*homes.of_modality(*PICTURE_MODALITIES), *vocabularies])
        attributes = Attributes.fit(plain, MAX_LEVELS, MIN_SALES_A_LEVEL)
        ngrams = _ngrams(homes, vocabularies)
        features: list[NumberFeature] = [ColumnValues([*attributes.numbers, *homes.of_kind(Kind.DATE)])]
        texts = [name for name in ngrams if name in homes.of_kind(Kind.TEXT)]
        features += [TextSummary(name, fit_topics(ngrams[name])) for name in texts]
        if texts and not homes.tagged(Tag.AREA):
            features.append(AreaInText(texts, StatedArea.default()))
        numbers = _numbers(homes, features, ngrams)
        whitenings = _fit_whitenings(homes)
        encoder = cls(
            numbers=features,
            scalers=[RankScaler.fit(values) for values in numbers],
            marked_missing=_distinct_missing_patterns(numbers),
            categories=Attributes([], attributes.levels),
            max_dense_levels=MAX_DENSE_LEVELS,
            placement=fit_placement(homes),
            vocabularies=vocabularies,
            whitenings=whitenings,
            picture_scalers=_fit_picture_scalers(homes),
            picture_bases=_fit_picture_bases(homes, whitenings),
        )
        design = encoder._assemble(homes, ngrams, numbers)
        return replace(encoder, deal_estimates=_fit_deal_estimates(homes, encoder.places, design)), design

    def transform(self, homes: Homes) -> Design:
        ngrams = _ngrams(homes, self.vocabularies)
        return self._assemble(homes, ngrams, _numbers(homes, self.numbers, ngrams))

    @cached_property
    def dense_groups(self) -> Ints:
        """For each dense column, which attribute it belongs to: a category's columns share one."""
        widths = [1] * (len(self.scalers) + len(self.marked_missing))
        widths += map(len, self._small_categories.levels.values())
        return np.repeat(np.arange(len(widths)), widths)

    @cached_property
    def places(self) -> dict[str, int]:
        """Where each column of numbers or dates stands among the scores, and so among the dense columns."""
        columns = self.numbers[0]
        assert isinstance(columns, ColumnValues)
        return {name: place for place, name in enumerate(columns.columns)}

    @cached_property
    def _is_small(self) -> Bools:
        return np.array([len(levels) <= self.max_dense_levels for levels in self.categories.levels.values()], bool)

    @cached_property
    def _small_categories(self) -> Attributes:
        levels = self.categories.levels
        return Attributes([], {name: levels[name] for name, small in zip(levels, self._is_small, strict=True) if small})

    def _assemble(self, homes: Homes, ngrams: dict[str, csr_array], numbers: list[Floats]) -> Design:
        scores = np.empty((len(homes), len(self.scalers)), np.float32)
        for place, (values, scaler) in enumerate(zip(numbers, self.scalers, strict=True)):
            scores[:, place] = scaler.transform(values)
        missing = np.isnan(scores)
        codes = self.categories.code_matrix(homes)
        one_hot = self._small_categories.one_hot(codes[:, self._is_small])
        dense = np.hstack([np.where(missing, 0, scores), missing[:, self.marked_missing], one_hot], dtype=np.float32)
        for estimate in self.deal_estimates:
            estimate.fill(scores, dense)
        blocks = self._category_blocks(codes) | self._picture_and_embedding_blocks(homes) | ngrams
        summaries = [np.zeros((len(homes), 0))]
        summaries += [blocks[modality] for modality in self.picture_scalers]
        summaries += [blocks[name] @ whitening.directions for name, whitening in self.whitenings.items()]
        for name, basis in self.picture_bases.items():
            blocks[name], kernel_features = basis.transform(blocks[name])
            if kernel_features.shape[1]:
                blocks[f"{name} kernel"] = kernel_features
        plane = np.full((len(homes), 2), np.nan) if self.placement is None else self.placement.transform(homes)
        # Whole metres keep the kernel's sums exact, so that a home's value cannot depend on its batch.
        return Design(scores, codes, dense, blocks, np.hstack(summaries, dtype=np.float32), np.rint(plane))

    def _category_blocks(self, codes: Ints) -> dict[str, Any]:
        """Each large category as a one-hot matrix, which is sparse unless the homes are few."""
        blocks = {}
        for place, (name, levels) in enumerate(self.categories.levels.items()):
            if self._is_small[place]:
                continue
            if len(codes) <= MAX_ROWS_IN_DENSE_BLOCKS:
                blocks[name] = (codes[:, [place]] == np.arange(len(levels))).astype(np.float32)
                continue
            seen = codes[:, place] != UNSEEN
            ones = np.ones(seen.sum(), np.float32)
            row_starts = np.concatenate([[0], np.cumsum(seen)])
            blocks[name] = csr_array((ones, codes[seen, place], row_starts), shape=(len(codes), len(levels)))
        return blocks

    def _picture_and_embedding_blocks(self, homes: Homes) -> dict[str, Any]:
        """Scores of pictures act linearly, so that a home without pictures drops their term exactly."""
        blocks = {name: whitening.transform(homes.columns[name].values) for name, whitening in self.whitenings.items()}
        for modality, scalers in self.picture_scalers.items():
            scores = np.column_stack([scaler.transform(homes.columns[name].values) for name, scaler in scalers.items()])
            blocks[modality] = (np.nan_to_num(scores) / np.sqrt(len(scalers))).astype(np.float32)
        return blocks


def _ngrams(homes: Homes, vocabularies: dict[str, Vocabulary]) -> dict[str, csr_array]:
    return {name: vocabulary.weigh(homes.columns[name].values) for name, vocabulary in vocabularies.items()}


def _numbers(homes: Homes, features: list[NumberFeature], ngrams: dict[str, csr_array]) -> list[Floats]:
    return [values for feature in features for values in feature.transform(homes, ngrams)]


def _distinct_missing_patterns(numbers: list[Floats]) -> list[int]:
    """The numbers to mark as missing. Those that are missing in just the same sales share the mark of the last."""
    by_pattern = {}
    for place, values in enumerate(numbers):
        missing = np.isnan(values)
        if missing.sum() >= MIN_SALES_TO_MARK_MISSING:
            by_pattern[np.packbits(missing).tobytes()] = place
    return sorted(by_pattern.values())


def _fit_deal_estimates(homes: Homes, places: dict[str, int], design: Design) -> list[DealEstimate]:
    """Areas and grades play no part, since more of them must not lower a value by way of an estimate."""
    unused = [place for name, place in places.items() if homes.columns[name].tags & {*RISING_TAGS, Tag.DEAL}]
    always_given = [name for name, column in homes.tagged(Tag.DEAL).items() if not column.missing.any()]
    return [DealEstimate.fit(design.dense, places[name], unused) for name in always_given if name in places]


def _is_told_by_words(places: Column) -> bool:
    """Whether places are long names that seldom repeat, such as "Kendal Cumbria England". Their words do repeat."""
    if places.tags & {Tag.BUILDING, Tag.STREET, Tag.POSTCODE}:
        return False
    counts = Counter(places.values)
    alone = sum(count == 1 and " " in (place or "") for place, count in counts.items())
    return alone > MAX_SHARE_OF_LONE_NAMES * len(places.values)


def _fit_vocabularies(homes: Homes) -> dict[str, Vocabulary]:
    place_names = {name: column for name, column in homes.districts.items() if _is_told_by_words(column)}
    columns = homes.of_kind(Kind.TEXT) | place_names
    min_texts = MIN_SALES_A_LEVEL if len(homes) >= MIN_SALES_FOR_RARE_TERMS else MIN_TEXTS_A_TERM
    max_terms = int(np.clip(MAX_TERMS_TIMES_SALES / len(homes), MAX_TERMS, MAX_TERMS_IN_SMALL_MARKET))
    vocabularies = {name: Vocabulary.fit(column.values, max_terms, min_texts) for name, column in columns.items()}
    return {name: vocabulary for name, vocabulary in vocabularies.items() if vocabulary.terms}


def _fit_whitenings(homes: Homes) -> dict[str, Whitening]:
    known = {name: column.values[~column.missing] for name, column in homes.of_kind(Kind.EMBEDDING).items()}
    return {name: Whitening.fit(vectors) for name, vectors in known.items() if len(vectors) > 1}


def _fit_picture_bases(homes: Homes, whitenings: dict[str, Whitening]) -> dict[str, PictureBasis]:
    bases = {}
    for name, column in homes.of_modality(*PICTURE_MODALITIES).items():
        if name in whitenings:
            bases[name] = PictureBasis.fit(whitenings[name].transform(column.values[~column.missing]))
    return bases


def _fit_picture_scalers(homes: Homes) -> dict[str, dict[str, RankScaler]]:
    scalers: dict[str, dict[str, RankScaler]] = {}
    for modality in PICTURE_MODALITIES:
        for name, column in homes.of_modality(modality).items():
            if column.kind is Kind.NUMBER:
                scalers.setdefault(modality, {})[name] = RankScaler.fit(column.values)
    return scalers
