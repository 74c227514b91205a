"""The compact recipe's branch: one narrow layer on vectors that were measured once, before training.

A few thousand prices cannot teach an encoder to see or read. So pictures come as the embeddings that every model
gets, and text as the leading directions of its n-grams, with its embedding if there is one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from hedona.core.arrays import Floats
from hedona.core.homes import Homes, Kind
from hedona.learners.baselines.predictors import Topics
from hedona.learners.networks.hardware import on_device
from hedona.preprocessing.whitening import Whitening

WIDTH = 16


def _vectors(homes: Homes, name: str, topics: dict[str, Topics]) -> Floats:
    """A column as vectors, with a row of NaN where it is missing."""
    column = homes.columns[name]
    if name not in topics:
        return column.values
    return np.where(column.missing[:, None], np.nan, topics[name].transform(column.values))


@dataclass(frozen=True)
class FrozenLayout:
    """How each column becomes a centred vector of length about 1, and the width that they are reduced to."""

    topics: dict[str, Topics]
    whitenings: dict[str, Whitening]
    noise: float
    width: int

    @classmethod
    def fit(cls, sales: Homes, noise: float) -> Self | None:
        """From every embedding and text of `sales`. None if they have none that could vary."""
        topics = {name: Topics.fit(column.values) for name, column in sales.of_kind(Kind.TEXT).items()}
        topics = {name: found for name, found in topics.items() if found.directions.size}
        whitenings = {}
        for name in [*sales.of_kind(Kind.EMBEDDING), *topics]:
            present = _vectors(sales, name, topics)[~sales.columns[name].missing]
            if len(present) > 1:
                whitenings[name] = Whitening.fit(present)
        return cls(topics, whitenings, noise, WIDTH) if whitenings else None

    @property
    def input_width(self) -> int:
        return sum(len(whitening.mean) for whitening in self.whitenings.values())

    def matrix(self, homes: Homes) -> Floats:
        """The vectors side by side. One that is missing is zeros, which stands for the sales' mean."""
        whitenings = self.whitenings.items()
        return np.hstack([whitening.transform(_vectors(homes, name, self.topics)) for name, whitening in whitenings])


class FrozenBranch(nn.Module):
    """A linear layer that is trained on noisy input.

    Noise acts as a ridge penalty (Bishop, 1995): it drowns the weak directions, where sales can be told apart and
    their prices memorised, and leaves the strong ones. So the branch does not overfit while the table is learned.
    """

    def __init__(self, layout: FrozenLayout) -> None:
        super().__init__()
        self.noise = layout.noise
        self.width = layout.width
        self.reduce = nn.Linear(layout.input_width, layout.width)

    def forward(self, matrix: Floats) -> Tensor:
        vectors = on_device(matrix)
        if self.training:
            vectors = vectors + self.noise * torch.randn_like(vectors)
        reduced: Tensor = self.reduce(vectors)
        return reduced
