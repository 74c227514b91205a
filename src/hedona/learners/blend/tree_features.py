"""What the default model's trees see. A fitted model lists its own features, so a new one is only an addition."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Column, Homes
from hedona.learners.blend.gaussian_process.model import PLAIN
from hedona.learners.blend.neighbourhoods import Neighbourhoods
from hedona.preprocessing.design_matrix import Design, DesignEncoder
from hedona.preprocessing.neighbours import Nearest
from hedona.tables.places.ladder import rungs

# The prices of a home's place add to what the process knows only where places are small, such as streets.
MAX_SALES_A_SMALL_PLACE = 30
MAX_RUNGS = 3
# With more sales than this, contrasts between near and far neighbours are worth more than the risk of `directions`.
MIN_SALES_FOR_FREE_NEIGHBOURS = 1500
MAX_NGRAMS = 600
MAX_NGRAM_CELLS = 50_000_000


@dataclass(frozen=True)
class FeatureInputs:
    """What features are made from, for some homes.

    Attributes:
        homes: The homes, or their rows if they are among the sales.
        design: Their design.
        fold: The fold whose sales must not count.
        nearest: Their nearest sales, with those of that fold and of their own property hidden.
        neighbourhoods: The sales.
        process: The Gaussian process's predictions.
    """

    homes: Homes | Ints
    design: Design
    fold: int
    nearest: Nearest
    neighbourhoods: Neighbourhoods
    process: Floats


class TreeFeature(ABC):
    """Some columns of the trees' matrix. Members list their inputs by `name`."""

    name: ClassVar[str]

    @abstractmethod
    def transform(self, inputs: FeatureInputs) -> Floats: ...

    def directions(self, neighbourhoods: Neighbourhoods) -> list[int] | None:
        """1 for each column that may only raise a value and 0 for the others, or None if all are free.

        Trees that may fall with a mean of other sales learn to work out a sale's price from the mean that lacks it.
        """
        return None


@dataclass(frozen=True)
class OwnAttributes(TreeFeature):
    """Each category's level, and each number's score. The categories at `hidden` places all read 0."""

    name: ClassVar[str] = "attributes"
    hidden: list[int] = field(default_factory=list)

    def transform(self, inputs: FeatureInputs) -> Floats:
        attributes = np.hstack([inputs.design.codes, inputs.design.scores], dtype=np.float32)
        attributes[:, self.hidden] = 0
        return attributes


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

    def directions(self, neighbourhoods: Neighbourhoods) -> list[int] | None:
        prices = neighbourhoods.prices
        if len(prices[0]) >= MIN_SALES_FOR_FREE_NEIGHBOURS:
            return None
        return [1] * (len(self.counts) * len(prices)) + [0] * len(prices)


@dataclass(frozen=True)
class PlacePrices(TreeFeature):
    """In each of some columns of places: the count and the mean prices of the sales there, and of those of its kind."""

    name: ClassVar[str] = "place_prices"
    columns: list[str]

    def transform(self, inputs: FeatureInputs) -> Floats:
        places = inputs.neighbourhoods.place_totals(self.columns)
        if isinstance(inputs.homes, Homes):
            totals = places.around(inputs.homes, inputs.neighbourhoods.kinds_of(inputs.homes), inputs.fold)
        else:
            totals = places.around_sales(inputs.homes, inputs.fold)
        counts = totals[..., :1]
        means = totals[..., 1:] / np.where(counts > 0, counts, np.nan)
        return np.concatenate([counts, means], axis=-1, dtype=np.float32).reshape(len(totals), -1)

    def directions(self, neighbourhoods: Neighbourhoods) -> list[int]:
        cell_count = neighbourhoods.place_totals(self.columns).cells_a_home
        return [0, *[1] * len(neighbourhoods.prices)] * cell_count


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


def _are_small(places: Column) -> bool:
    return len(places.values) <= MAX_SALES_A_SMALL_PLACE * len(set(places.values))


def fit_tree_features(sales: Homes, encoder: DesignEncoder, design: Design) -> list[TreeFeature]:
    """Today's features."""
    categories = list(encoder.categories.levels)
    large_categories = design.blocks.keys() & categories
    places = [name for name in rungs(sales) if name in large_categories and _are_small(sales.columns[name])][:MAX_RUNGS]
    return [
        # A place's code is its rank by number of sales, which would tell the trees whether a home sells again.
        OwnAttributes(hidden=[categories.index(name) for name in places]),
        RotatedCoordinates(degrees=[0, 45, 90, 135]),
        EmbeddingSummaries(),
        NgramPresence.fit(encoder, design),
        NeighbourPrices(counts=[4, 12, 32], variance_count=12, softening_m=50),
        NeighbourDistances(ranks=[1, 8, 28]),
        *([PlacePrices(places)] if places else []),
        ProcessPrediction(),
    ]
