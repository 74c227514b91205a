"""What a network looks at: a picture, a montage of four, or a quarter of a ready montage."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from hedona.core.arrays import Array
from hedona.core.homes import Homes
from hedona.pictures.decoding import read_pixels
from hedona.pictures.montage import MONTAGE_ROOMS, make_montage

ROOMS = "@rooms"
# A data set may come with its montages made, and without the photos in them.
READY_MONTAGE, READY_SHUFFLED = "@montage", "@shuffled_montage"
MAX_VIEWS = 8


@dataclass(frozen=True, slots=True)
class View:
    """The files' sizes and times are part of it, so that nothing remembered of a file outlives a change to it."""

    paths: tuple[str, ...]
    sizes: tuple[int, ...]
    times: tuple[int, ...]
    quarter: int | None = None

    @classmethod
    def of(cls, *paths: str, quarter: int | None = None) -> Self:
        sizes, times = [0] * len(paths), [0] * len(paths)
        for place, path in enumerate(paths):
            # Reading the file will say what is wrong with it.
            with suppress(OSError):
                if path:
                    status = Path(path).stat()
                    sizes[place], times[place] = status.st_size, status.st_mtime_ns
        return cls(paths, tuple(sizes), tuple(times), quarter)

    def pixels(self, side: int) -> Array:
        if len(self.paths) > 1:
            return make_montage(self.paths, side)
        if self.quarter is None:
            return read_pixels(self.paths[0], side)
        top, left = side * (self.quarter // 2), side * (self.quarter % 2)
        return read_pixels(self.paths[0], 2 * side)[top : top + side, left : left + side]


def has(homes: Homes, name: str) -> bool:
    return name in homes.columns and not homes.columns[name].missing.all()


def _for_each(homes: Homes, name: str, views: Callable[[tuple[str, ...]], Sequence[View]]) -> Array:
    """For each home a tuple of views, or None."""
    cells = homes.columns[name].values if name in homes.columns else [None] * len(homes)
    found = {paths: tuple(views(paths)) or None for paths in set(cells) if paths}
    return np.fromiter(map(found.get, cells), object, len(homes))


def single_pictures(homes: Homes, name: str) -> Array:
    return _for_each(homes, name, lambda paths: [View.of(path) for path in paths[:MAX_VIEWS]])


def montages(homes: Homes) -> Array:
    if READY_MONTAGE in homes.columns:
        return single_pictures(homes, READY_MONTAGE)
    return _for_each(homes, ROOMS, lambda paths: [View.of(*paths)])


def shuffled_montages(homes: Homes) -> Array:
    """The order is drawn from the files' sizes, so a home has the same one in any batch and any folder."""
    if READY_SHUFFLED in homes.columns:
        return single_pictures(homes, READY_SHUFFLED)

    def shuffled(paths: tuple[str, ...]) -> list[View]:
        order = np.random.default_rng(View.of(*paths).sizes).permutation(len(paths))
        return [View.of(*(paths[place] for place in order))]

    return _for_each(homes, ROOMS, shuffled)


def rooms(homes: Homes, wanted: Sequence[str] = MONTAGE_ROOMS) -> Array:
    """Some of the montage's rooms, each as a picture of its own."""
    places = [MONTAGE_ROOMS.index(room) for room in wanted]
    if READY_MONTAGE in homes.columns:
        return _for_each(homes, READY_MONTAGE, lambda paths: [View.of(paths[0], quarter=place) for place in places])
    return _for_each(homes, ROOMS, lambda paths: [View.of(paths[place]) for place in places if paths[place]])


def all_pictures(homes: Homes, names: Sequence[str]) -> Array:
    """For each home a tuple of (place in `names`, view), or None."""
    kinds = [single_pictures(homes, name) for name in names]
    found = (
        tuple((kind, view) for kind, views in enumerate(row) for view in views or ()) or None
        for row in zip(*kinds, strict=True)
    )
    return np.fromiter(found, object, len(homes))


def picture_columns(homes: Homes) -> list[str]:
    """The columns that between them hold each picture once."""
    return [name for name in ("@street", "@aerial", "@photos", READY_MONTAGE) if has(homes, name)]
