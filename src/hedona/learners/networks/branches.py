"""Branches turn a home's pictures or text into a vector. These two are trained from nothing."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from hedona.core.arrays import Array
from hedona.learners.networks.hardware import on_device
from hedona.learners.networks.image_inputs import View
from hedona.learners.networks.memory import SHARED, Memory, pixels_of
from hedona.text.tfidf import words

_REMEMBERED_BYTES = 2**24
_PADDING, _UNKNOWN_WORD = 0, 1


class Branch(nn.Module):
    """Takes a hashable item a home, or None, for which it gives its typical output.

    Outside training each distinct item is encoded once, because explanations ask about the same ones many times.
    """

    typical: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.register_buffer("typical", torch.zeros(width))
        self._outputs = Memory(_REMEMBERED_BYTES)

    def encode(self, items: list[Any]) -> Tensor:
        raise NotImplementedError

    def train(self, mode: bool = True) -> Self:
        self._outputs.forget()
        return super().train(mode)

    def forward(self, items: Array) -> Tensor:
        present = np.flatnonzero([item is not None for item in items])
        outputs = self.typical.repeat(len(items), 1)
        # Batch normalisation cannot learn from one row.
        if self.training and len(present) > 1:
            encoded = self.encode(items[present].tolist()).float()
            self.typical.lerp_(encoded.detach().mean(dim=0), 0.1)
        elif not self.training and len(present):
            encoded = on_device(torch.stack(self._outputs.recall(None, items[present].tolist(), self.encode)))
        else:
            return outputs
        return outputs.index_copy(0, on_device(present), encoded)


def padded(groups: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """Groups of unequal length as one tensor, and where in it they are."""
    lengths = torch.tensor([len(group) for group in groups])
    return pad_sequence(list(groups), batch_first=True), on_device(torch.arange(int(lengths.max())) < lengths[:, None])


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


class Cnn(Branch):
    """The rental paper's picture branch (its Figure 8). A home with several pictures gets their mean."""

    def __init__(self, side: int, hidden: int = 16, width: int = 4) -> None:
        super().__init__(width)
        self.side, blocks = side, []
        for before, after in ((3, 16), (16, 32), (32, 64)):
            blocks += [nn.Conv2d(before, after, 3, padding="same"), nn.ReLU(), nn.BatchNorm2d(after), nn.MaxPool2d(2)]
        self.layers = nn.Sequential(
            *blocks,
            nn.Flatten(),
            *(nn.Linear(64 * (side // 8) ** 2, hidden), nn.ReLU(), nn.BatchNorm1d(hidden), nn.Dropout(0.5)),
            *(nn.Linear(hidden, width), nn.ReLU()),
        )

    def encode(self, items: list[tuple[View, ...]]) -> Tensor:
        pixels = on_device(pixels_of([view for views in items for view in views], self.side))
        outputs = self.layers(pixels.permute(0, 3, 1, 2) / 255)
        return masked_mean(*padded(outputs.split([len(views) for views in items])))


class Lstm(Branch):
    """Word embeddings, an LSTM, and the mean of its states."""

    def __init__(self, vocabulary: list[str], tokens: int, width: int = 64) -> None:
        super().__init__(width)
        self.numbers = {word: number for number, word in enumerate(vocabulary, _UNKNOWN_WORD + 1)}
        self.tokens = tokens
        self.embedding = nn.Embedding(len(vocabulary) + 2, width, _PADDING)
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.dropout = nn.Dropout(0.2)
        self._recipe = ("words", tokens, "\n".join(vocabulary))

    def _number(self, texts: list[str]) -> list[Tensor]:
        rows = ([self.numbers.get(word, _UNKNOWN_WORD) for word in words(text)[: self.tokens]] for text in texts)
        return [torch.tensor(row or [_UNKNOWN_WORD]) for row in rows]

    def encode(self, items: list[str]) -> Tensor:
        numbers, mask = padded(SHARED.recall(self._recipe, items, self._number))
        states, _ = self.lstm(self.dropout(self.embedding(on_device(numbers))))
        return masked_mean(states, mask)


def dense_stack(width: int, sizes: Sequence[int], dropout: float) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in zip([width, *sizes], sizes, strict=False):
        layers += [nn.Linear(before, after), nn.ReLU(), nn.Dropout(dropout)]
    return nn.Sequential(*layers)


def price_head(width: int) -> nn.Sequential:
    """The green value paper's MLP: 512, 256 and 128 wide, with a dropout of 0.3."""
    return dense_stack(width, (512, 256, 128), 0.3).append(nn.Linear(128, 1)).append(nn.Flatten(0))
