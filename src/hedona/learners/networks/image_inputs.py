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
READY_MONTAGE = "@montage"
READY_SHUFFLED = "@shuffled_montage"
# Of one kind, for one home. Each costs a pass through the network in every epoch.
MAX_PICTURES = 8


@dataclass(frozen=True, slots=True)
class PictureInput:
    """One square that a network looks at: a file, a quarter of a file, or a montage of several files.

    The files' sizes and times are part of it, so that nothing cached of a file outlives a change to it.
    """

    paths: tuple[str, ...]
    sizes: tuple[int, ...]
    times: tuple[int, ...]
    quarter: int | None = None

    @classmethod
    def of(cls, *paths: str, quarter: int | None = None) -> Self:
        sizes = [0] * len(paths)
        times = [0] * len(paths)
        for place, path in enumerate(paths):
            # Reading the file will say what is wrong with it.
            with suppress(OSError):
                if path:
                    status = Path(path).stat()
                    sizes[place] = status.st_size
                    times[place] = status.st_mtime_ns
        return cls(paths, tuple(sizes), tuple(times), quarter)

    def pixels(self, side: int) -> Array:
        """uint8 (side, side, 3)."""
        if len(self.paths) > 1:
            return make_montage(self.paths, side)
        if self.quarter is None:
            return read_pixels(self.paths[0], side)
        top = side * (self.quarter // 2)
        left = side * (self.quarter % 2)
        return read_pixels(self.paths[0], 2 * side)[top : top + side, left : left + side]


def has(homes: Homes, name: str) -> bool:
    """Whether any home has something in this column."""
    return name in homes.columns and not homes.columns[name].missing.all()


def _for_each(homes: Homes, name: str, pictures: Callable[[tuple[str, ...]], Sequence[PictureInput]]) -> Array:
    """For each home a tuple of pictures, or None."""
    cells = homes.columns[name].values if name in homes.columns else [None] * len(homes)
    found = {paths: tuple(pictures(paths)) or None for paths in set(cells) if paths}
    return np.fromiter(map(found.get, cells), object, len(homes))


def single_pictures(homes: Homes, name: str, max_pictures: int) -> Array:
    """Each home's first pictures in a column."""
    return _for_each(homes, name, lambda paths: [PictureInput.of(path) for path in paths[:max_pictures]])


def montages(homes: Homes, max_pictures: int) -> Array:
    """Each home's montage, with the rooms in their places."""
    if READY_MONTAGE in homes.columns:
        return single_pictures(homes, READY_MONTAGE, max_pictures)
    return _for_each(homes, ROOMS, lambda paths: [PictureInput.of(*paths)])


def shuffled_montages(homes: Homes, max_pictures: int) -> Array:
    """Each home's montage, with the rooms in random places.

    The order is drawn from the files' sizes, so a home has the same one in any batch and any folder.
    """
    if READY_SHUFFLED in homes.columns:
        return single_pictures(homes, READY_SHUFFLED, max_pictures)

    def shuffled(paths: tuple[str, ...]) -> list[PictureInput]:
        order = np.random.default_rng(PictureInput.of(*paths).sizes).permutation(len(paths))
        return [PictureInput.of(*(paths[place] for place in order))]

    return _for_each(homes, ROOMS, shuffled)


def rooms(homes: Homes, wanted: Sequence[str] = MONTAGE_ROOMS) -> Array:
    """Some of the montage's rooms, each as a picture of its own."""
    places = [MONTAGE_ROOMS.index(room) for room in wanted]
    if READY_MONTAGE in homes.columns:
        return _for_each(
            homes, READY_MONTAGE, lambda paths: [PictureInput.of(paths[0], quarter=place) for place in places]
        )
    return _for_each(homes, ROOMS, lambda paths: [PictureInput.of(paths[place]) for place in places if paths[place]])


def all_pictures(homes: Homes, names: Sequence[str], max_pictures: int) -> Array:
    """For each home a tuple of (its column's place in `names`, picture), or None."""
    columns = [single_pictures(homes, name, max_pictures) for name in names]
    found = np.full(len(homes), None, object)
    for home, cells in enumerate(zip(*columns, strict=True)):
        marked = tuple((place, picture) for place, cell in enumerate(cells) for picture in cell or ())
        found[home] = marked or None
    return found


def picture_columns(homes: Homes) -> list[str]:
    """The columns that between them hold each picture once."""
    return [name for name in ("@street", "@aerial", "@photos", READY_MONTAGE) if has(homes, name)]
