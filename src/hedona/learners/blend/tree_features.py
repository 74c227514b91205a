"""What the default model's trees see. A fitted model lists its own features, so a new one is only an addition."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.learners.blend.gaussian_process.model import PLAIN
from hedona.learners.blend.neighbourhoods import Neighbourhoods
from hedona.preprocessing.design_matrix import Design, DesignEncoder
from hedona.preprocessing.neighbours import Nearest

MAX_NGRAMS = 600
MAX_NGRAM_CELLS = 50_000_000


@dataclass(frozen=True)
class FeatureInputs:
    """What features are made from, for some homes: their design, their nearest sales and the process's predictions."""

    design: Design
    nearest: Nearest
    neighbourhoods: Neighbourhoods
    process: Floats


class TreeFeature(ABC):
    """Some columns of the trees' matrix. Members list their inputs by `name`."""

    name: ClassVar[str]

    @abstractmethod
    def transform(self, inputs: FeatureInputs) -> Floats: ...


@dataclass(frozen=True)
class OwnAttributes(TreeFeature):
    """Each category's level, and each number's score."""

    name: ClassVar[str] = "attributes"

    def transform(self, inputs: FeatureInputs) -> Floats:
        return np.hstack([inputs.design.codes, inputs.design.scores], dtype=np.float32)


@dataclass(frozen=True)
class RotatedCoordinates(TreeFeature):
    """The position along several bearings, since trees cut along one axis at a time."""

    name: ClassVar[str] = "coordinates"
    degrees: list[float]

    def transform(self, inputs: FeatureInputs) -> Floats:
        angles = np.radians(self.degrees)
        east = inputs.design.plane[:, :1]
        north = inputs.design.plane[:, 1:]
        return np.asarray(east * np.cos(angles) + north * np.sin(angles))


@dataclass(frozen=True)
class EmbeddingSummaries(TreeFeature):
    """The scores of pictures, and each embedding's principal components."""

    name: ClassVar[str] = "embeddings"

    def transform(self, inputs: FeatureInputs) -> Floats:
        return inputs.design.summaries


@dataclass(frozen=True)
class NgramPresence(TreeFeature):
    """Whether a text has each of some n-grams. `ngrams` holds their places in each text column's vocabulary."""

    name: ClassVar[str] = "ngrams"
    ngrams: dict[str, Ints]

    @classmethod
    def fit(cls, encoder: DesignEncoder, design: Design) -> Self:
        """Keeps the n-grams that split the sales most evenly. Prices play no part."""
        count = min(MAX_NGRAMS, MAX_NGRAM_CELLS // len(design)) // max(len(encoder.vocabularies), 1)
        ngrams: dict[str, Ints] = {}
        for name in encoder.vocabularies:
            present = design.blocks[name] > 0
            # The words of a stock phrase always come together, and one stands for them all.
            signatures = np.random.default_rng(0).integers(2**40, size=len(design)) @ present
            distinct = np.unique(signatures, return_index=True)[1]
            shares = np.bincount(present.indices)[distinct] / len(design)
            evenest_first = np.lexsort((distinct, np.abs(shares - 0.5)))
            ngrams[name] = np.sort(distinct[evenest_first[:count]])
        return cls(ngrams)

    def transform(self, inputs: FeatureInputs) -> Floats:
        present = [inputs.design.blocks[name][:, terms].toarray() > 0 for name, terms in self.ngrams.items()]
        return np.hstack([np.zeros((len(inputs.design), 0)), *present], dtype=np.float32)


@dataclass(frozen=True)
class NeighbourPrices(TreeFeature):
    """The mean prices of each of `counts` nearest sales, and their variance among `variance_count` (one of those)."""

    name: ClassVar[str] = "neighbour_prices"
    counts: list[int]
    variance_count: int
    softening_m: float

    def transform(self, inputs: FeatureInputs) -> Floats:
        prices = inputs.neighbourhoods.prices
        means = inputs.nearest.averages(prices, self.counts, self.softening_m)
        mean_squares = inputs.nearest.averages(inputs.neighbourhoods.squares, [self.variance_count], self.softening_m)
        first = self.counts.index(self.variance_count) * len(prices)
        variances = mean_squares - means[:, first : first + len(prices)] ** 2
        return np.hstack([means, variances])


@dataclass(frozen=True)
class NeighbourDistances(TreeFeature):
    """The distance to the nearest sale at each of `ranks`, which tells town from country."""

    name: ClassVar[str] = "neighbour_distances"
    ranks: list[int]

    def transform(self, inputs: FeatureInputs) -> Floats:
        return np.column_stack([inputs.nearest.distance_to(rank) for rank in self.ranks])


@dataclass(frozen=True)
class ProcessPrediction(TreeFeature):
    """The Gaussian process's plain prediction."""

    name: ClassVar[str] = "process"

    def transform(self, inputs: FeatureInputs) -> Floats:
        return inputs.process[:, [PLAIN]]


def fit_tree_features(encoder: DesignEncoder, design: Design) -> list[TreeFeature]:
    """Today's features."""
    return [
        OwnAttributes(),
        RotatedCoordinates(degrees=[0, 45, 90, 135]),
        EmbeddingSummaries(),
        NgramPresence.fit(encoder, design),
        NeighbourPrices(counts=[4, 12, 32], variance_count=12, softening_m=50),
        NeighbourDistances(ranks=[1, 8, 28]),
        ProcessPrediction(),
    ]
