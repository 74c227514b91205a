"""What the default model's trees see: the home itself, and the sales around it."""

from dataclasses import dataclass

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Homes, Tag
from hedona.preprocessing.design_matrix import Design, DesignEncoder
from hedona.preprocessing.neighbours import Nearest, NeighbourIndex

NEIGHBOURS = 40
NEIGHBOUR_COUNTS = (4, 12, 32)
DEFAULT_AREA_ELASTICITY = 0.7
MAX_NGRAMS = 600
MAX_NGRAM_CELLS = 50_000_000
_ANGLES = np.radians([0, 45, 90, 135])


@dataclass(frozen=True)
class OwnFeatures:
    """Attributes, rotated coordinates, summaries of embeddings and common n-grams."""

    ngrams: dict[str, Ints]

    @classmethod
    def fit(cls, design_encoder: DesignEncoder, design: Design) -> "OwnFeatures":
        """Keeps the n-grams that split the sales most evenly. Prices play no part."""
        most = min(MAX_NGRAMS, MAX_NGRAM_CELLS // len(design)) // max(len(design_encoder.vocabularies), 1)
        ngrams: dict[str, Ints] = {}
        for name in design_encoder.vocabularies:
            present = design.blocks[name] > 0
            # The words of a stock phrase always come together, and one stands for them all.
            distinct = np.unique(
                np.random.default_rng(0).integers(2**40, size=len(design)) @ present, return_index=True
            )[1]
            shares = np.bincount(present.indices)[distinct] / len(design)
            ngrams[name] = np.sort(distinct[np.lexsort((distinct, np.abs(shares - 0.5)))[:most]])
        return cls(ngrams)

    def transform(self, design: Design) -> Floats:
        rotated = design.plane[:, :1] * np.cos(_ANGLES) + design.plane[:, 1:] * np.sin(_ANGLES)
        present = [design.blocks[name][:, terms].toarray() > 0 for name, terms in self.ngrams.items()]
        return np.hstack([design.codes, design.scores, rotated, design.summaries, *present], dtype=np.float32)


class Neighbourhoods:
    """Prices and sizes of the sales around a home."""

    def __init__(self, sales: Homes, plane: Floats, log_prices: Floats, folds: Ints, properties: Ints) -> None:
        self._index = NeighbourIndex(plane)
        self._plane, self._folds, self._properties = plane, folds, properties
        quantities = [log_prices]
        for column in sales.tagged(Tag.AREA).values():
            known = column.values > 0
            if known.any():
                log_areas = np.log(np.where(known, column.values, np.median(column.values[known])))
                quantities.append(log_prices - DEFAULT_AREA_ELASTICITY * log_areas)
        # Trees that never met a home without neighbours read its NaN as 0, so 0 has to be typical.
        self._quantities = [(values - np.median(values).round(1)).astype(np.float32) for values in quantities]
        self._squares = [values**2 for values in self._quantities]

    @property
    def around_sales(self) -> Nearest:
        """Each sale's neighbours, but for the sales of its own property."""
        nearest = self._index.nearest(self._plane, NEIGHBOURS)
        return nearest.without(self._properties[nearest.rows] == self._properties[:, None])

    def nearest(self, design: Design) -> Nearest:
        return self._index.nearest(design.plane, NEIGHBOURS)

    def features(self, nearest: Nearest, view: int) -> Floats:
        """From the sales outside the fold `view`. Their mean prices, how much those vary, and how far away they are."""
        seen = nearest.without(self._folds[nearest.rows] == view)
        means = seen.averages(self._quantities, NEIGHBOUR_COUNTS)
        middle = means[:, len(self._quantities) : 2 * len(self._quantities)]
        variances = seen.averages(self._squares, NEIGHBOUR_COUNTS[1:2]) - middle**2
        return np.column_stack([means, variances, *map(seen.distance_to, (1, 8, 28))])
