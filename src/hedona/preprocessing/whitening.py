"""Embeddings on the scale of the other features."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Floats

COMPONENTS = 8
MAX_VECTORS_USED = 5000


def _sample(vectors: Floats) -> Floats:
    return vectors[:: len(vectors) // MAX_VECTORS_USED + 1].astype(float)


def principal_axes(vectors: Floats) -> tuple[Floats, Floats]:
    """The variance along each principal axis, least first, and the axes as columns."""
    sample = _sample(vectors)
    centred = sample - sample.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred / len(sample))
    return variances.clip(0), directions


@dataclass(frozen=True)
class Whitening:
    """Centres an embedding and gives it unit variance in all. `directions` are its leading principal components."""

    mean: Floats
    spread: float
    directions: Floats

    @classmethod
    def fit(cls, vectors: Floats) -> Self:
        mean = _sample(vectors).mean(axis=0)
        variances, directions = principal_axes(vectors)
        spread = float(np.sqrt(max(variances.sum(), 1e-12)))
        return cls(mean, spread, directions[:, -COMPONENTS:].copy())

    def transform(self, vectors: Floats) -> Floats:
        """A missing embedding becomes a row of zeros."""
        return np.nan_to_num((vectors - self.mean) / self.spread).astype(np.float32)
