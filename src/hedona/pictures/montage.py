"""The rental paper's 2 × 2 montages (section 3.3.2)."""

from collections.abc import Sequence

import numpy as np

from hedona.core.arrays import Array
from hedona.pictures.decoding import read_pixels

# Top left, top right, bottom left, bottom right.
MONTAGE_ROOMS = ("bathroom", "living room", "kitchen", "exterior")


def make_montage(paths: Sequence[str], side: int = 224, shuffle: np.random.Generator | None = None) -> Array:
    """Four pictures as one uint8 (side, side, 3), in their order or a shuffled one. An empty path leaves black."""
    half = side // 2
    montage = np.zeros((side, side, 3), np.uint8)
    places = range(len(MONTAGE_ROOMS)) if shuffle is None else shuffle.permutation(len(MONTAGE_ROOMS))
    for path, place in zip(paths, places, strict=True):
        if path:
            top, left = half * (place // 2), half * (place % 2)
            montage[top : top + half, left : left + half] = read_pixels(path, half)
    return montage
