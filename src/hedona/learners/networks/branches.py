"""Branches turn a home's pictures or text into a vector. These two are trained from nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from hedona.core.arrays import Array
from hedona.core.homes import Homes
from hedona.learners.networks.hardware import on_device
from hedona.learners.networks.image_inputs import MAX_PICTURES, PictureInput
from hedona.learners.networks.memory import SHARED, TensorCache, pixels_of
from hedona.learners.networks.text_inputs import common_words, passages, text_columns
from hedona.text.tokeniser import Tokeniser

# The rental paper's Figure 8.
CNN_CHANNELS = (16, 32, 64)
CNN_DROPOUT = 0.5
# The green value paper's MLP.
HEAD_WIDTHS = (512, 256, 128)
HEAD_DROPOUT = 0.3
# Neither paper gives its LSTM's layers.
LSTM_WIDTH = 64
LSTM_DROPOUT = 0.2

# How far each batch moves a branch's typical output: batch normalisation's own momentum.
_TYPICAL_MOMENTUM = 0.1
_CACHED_BYTES = 2**24
_PADDING = 0
_UNKNOWN_WORD = 1
_FIRST_WORD = 2


class Branch(nn.Module):
    """An encoder of one hashable item a home. For None it gives its typical output.

    Outside training each distinct item is encoded once, because explanations ask about the same ones many times.
    """

    typical: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.register_buffer("typical", torch.zeros(width))
        self._outputs = TensorCache(_CACHED_BYTES)

    def encode(self, items: list[Any]) -> Tensor:
        """A row of `width` numbers for each item."""
        raise NotImplementedError

    def train(self, mode: bool = True) -> Self:
        self._outputs.forget()
        return super().train(mode)

    def forward(self, items: Array) -> Tensor:
        present = np.flatnonzero([item is not None for item in items])
        outputs = self.typical.repeat(len(items), 1)
        # Batch normalisation cannot learn from one row.
        min_items = 2 if self.training else 1
        if len(present) < min_items:
            return outputs
        present_items = items[present].tolist()
        if self.training:
            encoded = self.encode(present_items).float()
            self.typical.lerp_(encoded.detach().mean(dim=0), _TYPICAL_MOMENTUM)
        else:
            rows = self._outputs.recall(None, present_items, self.encode)
            encoded = on_device(torch.stack(rows))
        return outputs.index_copy(0, on_device(present), encoded)


def padded(groups: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """Groups of unequal length as one tensor, and a mask of the places that are not padding."""
    lengths = torch.tensor([len(group) for group in groups])
    mask = torch.arange(int(lengths.max())) < lengths[:, None]
    return pad_sequence(list(groups), batch_first=True), on_device(mask)


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    """The mean of each group of `padded`."""
    totals = (states * mask[..., None]).sum(dim=1)
    return totals / mask.sum(dim=1, keepdim=True)


@dataclass(frozen=True)
class CnnLayout:
    """A CNN's layers, the side of its pictures in pixels, and how many of a home's pictures it looks at."""

    side: int
    max_pictures: int
    channels: list[int]
    hidden_width: int
    width: int

    @classmethod
    def create(cls, side: int, hidden_width: int, width: int) -> Self:
        return cls(side, MAX_PICTURES, list(CNN_CHANNELS), hidden_width, width)


class Cnn(Branch):
    """The rental paper's picture branch (its Figure 8). A home with several pictures gets their mean."""

    def __init__(self, layout: CnnLayout) -> None:
        super().__init__(layout.width)
        self.side = layout.side
        blocks: list[nn.Module] = []
        for before, after in pairwise([3, *layout.channels]):
            blocks += [nn.Conv2d(before, after, 3, padding="same"), nn.ReLU(), nn.BatchNorm2d(after), nn.MaxPool2d(2)]
        pooled_side = layout.side // 2 ** len(layout.channels)
        self.layers = nn.Sequential(
            *blocks,
            nn.Flatten(),
            nn.Linear(layout.channels[-1] * pooled_side**2, layout.hidden_width),
            nn.ReLU(),
            nn.BatchNorm1d(layout.hidden_width),
            nn.Dropout(CNN_DROPOUT),
            nn.Linear(layout.hidden_width, layout.width),
            nn.ReLU(),
        )

    def encode(self, items: list[tuple[PictureInput, ...]]) -> Tensor:
        pictures = [picture for of_home in items for picture in of_home]
        pixels = on_device(pixels_of(pictures, self.side))
        outputs = self.layers(pixels.permute(0, 3, 1, 2) / 255)
        by_home = outputs.split([len(of_home) for of_home in items])
        return masked_mean(*padded(by_home))


@dataclass(frozen=True)
class LstmLayout:
    """An LSTM's text columns, how it splits them into words, the words that it knows, and its width."""

    columns: list[str]
    tokeniser: Tokeniser
    vocabulary: list[str]
    max_tokens: int
    width: int

    @classmethod
    def fit(cls, sales: Homes, max_tokens: int) -> Self:
        columns = text_columns(sales)
        tokeniser = Tokeniser.default()
        vocabulary = common_words(passages(sales, columns, tokeniser), tokeniser)
        return cls(columns, tokeniser, vocabulary, max_tokens, LSTM_WIDTH)

    def passages(self, homes: Homes) -> Array:
        """Each home's text, or None."""
        return passages(homes, self.columns, self.tokeniser)


class Lstm(Branch):
    """Word embeddings, an LSTM, and the mean of its states."""

    def __init__(self, layout: LstmLayout) -> None:
        super().__init__(layout.width)
        self.layout = layout
        self.word_numbers = {word: number for number, word in enumerate(layout.vocabulary, _FIRST_WORD)}
        self.embedding = nn.Embedding(_FIRST_WORD + len(layout.vocabulary), layout.width, _PADDING)
        self.lstm = nn.LSTM(layout.width, layout.width, batch_first=True)
        self.dropout = nn.Dropout(LSTM_DROPOUT)
        self._cache_key = (repr(layout.tokeniser), layout.max_tokens, "\n".join(layout.vocabulary))

    def _numbered(self, texts: list[str]) -> list[Tensor]:
        rows = []
        for text in texts:
            words = self.layout.tokeniser.words(text)[: self.layout.max_tokens]
            numbers = [self.word_numbers.get(word, _UNKNOWN_WORD) for word in words]
            rows.append(torch.tensor(numbers or [_UNKNOWN_WORD]))
        return rows

    def encode(self, items: list[str]) -> Tensor:
        numbers, mask = padded(SHARED.recall(self._cache_key, items, self._numbered))
        embedded = self.embedding(on_device(numbers))
        states, _ = self.lstm(self.dropout(embedded))
        return masked_mean(states, mask)


def dense_stack(input_width: int, widths: Sequence[int], dropout: float) -> nn.Sequential:
    """Linear layers, each followed by ReLU and dropout."""
    layers: list[nn.Module] = []
    for before, after in pairwise([input_width, *widths]):
        layers += [nn.Linear(before, after), nn.ReLU(), nn.Dropout(dropout)]
    return nn.Sequential(*layers)


def price_head(input_width: int, widths: Sequence[int]) -> nn.Sequential:
    """The green value paper's MLP, which gives one number a home."""
    head = dense_stack(input_width, widths, HEAD_DROPOUT)
    head.append(nn.Linear(widths[-1], 1))
    head.append(nn.Flatten(0))
    return head
