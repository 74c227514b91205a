"""Keeps decoded pictures and frozen layers' output across epochs and fits: they are costly, and never change."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

import torch
from torch import Tensor

from hedona.core.parallel import slices, thread_map
from hedona.learners.networks.image_inputs import View

Key = TypeVar("Key", bound=Hashable)
ITEMS_AT_ONCE = 32


class Memory:
    """Tensors by recipe and key. Past `most_bytes`, the longest unused are forgotten."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes, self._bytes = most_bytes, 0
        self._kept: OrderedDict[tuple[Hashable, Hashable], Tensor] = OrderedDict()
        self._lock = threading.RLock()

    def recall(
        self, recipe: Hashable, keys: Sequence[Key], compute: Callable[[list[Key]], Iterable[Tensor]]
    ) -> list[Tensor]:
        """A tensor for each key. Those not yet known are computed once each, a few at a time."""
        with self._lock:
            found = {key: self._kept.get((recipe, key)) for key in keys}
            unknown = [key for key, tensor in found.items() if tensor is None]
            for part in slices(len(unknown), ITEMS_AT_ONCE):
                for key, tensor in zip(unknown[part], compute(unknown[part]), strict=True):
                    # A copy, or a row would keep its whole batch alive.
                    self._kept[recipe, key] = tensor.to("cpu", copy=True)
                    self._bytes += tensor.nbytes
            for key in found:
                self._kept.move_to_end((recipe, key))
            tensors = [self._kept[recipe, key] for key in keys]
            while self._bytes > self.most_bytes:
                self._bytes -= self._kept.popitem(last=False)[1].nbytes
            return tensors

    def forget(self) -> None:
        with self._lock:
            self._kept.clear()
            self._bytes = 0


SHARED = Memory(int(float(os.environ.get("HEDONA_NETWORK_MEMORY_GB") or 4) * 2**30))


def decode(views: Sequence[View], side: int) -> list[Tensor]:
    return [torch.tensor(pixels) for pixels in thread_map(lambda view: view.pixels(side), views)]


def pixels_of(views: Sequence[View], side: int) -> Tensor:
    """uint8 (n, side, side, 3). Each view is decoded once."""
    return torch.stack(SHARED.recall(side, views, lambda unknown: decode(unknown, side)))
