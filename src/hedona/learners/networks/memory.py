"""Keeps decoded pictures and frozen layers' output across epochs and fits: they are costly, and never change."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

import torch
from torch import Tensor

from hedona.core.parallel import slices, thread_map
from hedona.learners.networks.image_inputs import PictureInput

Key = TypeVar("Key", bound=Hashable)
ITEMS_AT_ONCE = 32
DEFAULT_GIGABYTES = 4


class TensorCache:
    """Tensors by recipe and key. Past `max_bytes`, the longest unused are forgotten."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self._bytes = 0
        self._kept: OrderedDict[tuple[Hashable, Hashable], Tensor] = OrderedDict()
        self._lock = threading.RLock()

    def recall(
        self, recipe: Hashable, keys: Sequence[Key], compute: Callable[[list[Key]], Iterable[Tensor]]
    ) -> list[Tensor]:
        """A tensor for each key. Those not yet known are computed once each, a few at a time."""
        with self._lock:
            distinct = dict.fromkeys(keys)
            unknown = [key for key in distinct if (recipe, key) not in self._kept]
            for part in slices(len(unknown), ITEMS_AT_ONCE):
                for key, tensor in zip(unknown[part], compute(unknown[part]), strict=True):
                    # A copy, or a row would keep its whole batch alive.
                    self._kept[recipe, key] = tensor.to("cpu", copy=True)
                    self._bytes += tensor.nbytes
            for key in distinct:
                self._kept.move_to_end((recipe, key))
            tensors = [self._kept[recipe, key] for key in keys]
            while self._bytes > self.max_bytes:
                _, oldest = self._kept.popitem(last=False)
                self._bytes -= oldest.nbytes
            return tensors

    def forget(self) -> None:
        with self._lock:
            self._kept.clear()
            self._bytes = 0


_gigabytes = float(os.environ.get("HEDONA_NETWORK_MEMORY_GB") or DEFAULT_GIGABYTES)
SHARED = TensorCache(int(_gigabytes * 2**30))


def decode(pictures: Sequence[PictureInput], side: int) -> list[Tensor]:
    """Each picture's pixels, read from its file."""
    return [torch.tensor(pixels) for pixels in thread_map(lambda picture: picture.pixels(side), pictures)]


def pixels_of(pictures: Sequence[PictureInput], side: int) -> Tensor:
    """uint8 (n, side, side, 3). Each picture is decoded once."""
    return torch.stack(SHARED.recall(side, pictures, lambda unknown: decode(unknown, side)))
