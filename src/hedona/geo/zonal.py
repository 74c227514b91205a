"""The mean of a scene's measures within a radius of each home.

A circle on the ground is an ellipse of pixels, and each of its rows is one subtraction of running sums.
"""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Self

import numpy as np
import rasterio

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.geo.projection import WGS84, metres_per_degree, transformer
from hedona.geo.scenes import BLOCK_CACHE_BYTES, OpenScene

_TILE = 512
_MAX_CELLS = 2**20
# Sums of whole numbers are exact, so a mean cannot depend on the window that a batch happens to need.
_QUANTUM = 2.0**-20


@dataclass(frozen=True)
class _Circles:
    """Centres in pixels, and the shape that a radius of one metre has there.

    It spans `tall` rows and `wide` columns each way. On the row v below its centre, its middle is `shear` × v
    columns to the right, and it is at most `chord` columns from there to its edge.
    """

    column: Floats
    row: Floats
    tall: Floats
    wide: Floats
    shear: Floats
    chord: Floats

    @classmethod
    def place(cls, scene: OpenScene, position: Floats) -> Self:
        latitude, longitude = position.T
        step = 10 / np.array(metres_per_degree(latitude))
        # Stepping towards the prime meridian never crosses the 180th.
        longitudes = np.stack([longitude, longitude - np.copysign(step[0], longitude), longitude])
        latitudes = np.stack([latitude, latitude, latitude + step[1]])
        x, y = transformer(WGS84, scene.crs).transform(longitudes, latitudes)
        with np.errstate(invalid="ignore", divide="ignore"):
            inverse = ~scene.grid.transform
            columns, rows = inverse.a * x + inverse.b * y + inverse.c, inverse.d * x + inverse.e * y + inverse.f
            across, down = (columns[1:] - columns[0]) / 10, (rows[1:] - rows[0]) / 10
            tall = np.hypot(*down)
            shear = (across * down).sum(axis=0) / tall**2
            chord = np.abs(across[0] * down[1] - across[1] * down[0]) / tall
        return cls(columns[0], rows[0], tall, np.hypot(*across), shear, chord)

    def take(self, homes: Ints) -> Self:
        return type(self)(*(values[homes] for values in vars(self).values()))

    def spans(self, radius: float, top: int, bottom: int) -> tuple[Ints, Ints, Ints]:
        """For each circle, its rows from `top` to `bottom`, with the first column inside and the first beyond."""
        half = (radius * self.tall)[:, None]
        first = np.maximum(np.ceil(self.row[:, None] - 0.5 - half), top)
        rows = first + np.arange(min(int(2 * half.max()) + 1, bottom - top))
        below = rows + 0.5 - self.row[:, None]
        width = (radius * self.chord)[:, None] * np.sqrt(np.maximum(1 - (below / half) ** 2, 0))
        middle = self.column[:, None] - 0.5 + self.shear[:, None] * below
        start = np.ceil(middle - width).astype(np.int64)
        stop = np.where(rows < bottom, np.ceil(middle + width).astype(np.int64), start)
        return np.minimum(rows, bottom - 1).astype(np.int64), start, stop


def radius_means(
    scene: OpenScene, position: Floats, radii: Sequence[int], min_clear_share: float
) -> tuple[dict[str, Floats], Bools]:
    """Each measure as (homes, radii), and which homes are on the raster.

    A pixel counts if its centre is in the circle. A circle with too much under cloud or off the raster has no mean.
    """
    circles = _Circles.place(scene, position)
    height, width = scene.grid.shape
    inside = (circles.row >= 0) & (circles.row < height) & (circles.column >= 0) & (circles.column < width)
    inside &= np.isfinite(circles.shear)
    means = {name: np.full((len(position), len(radii)), np.nan) for name in scene.scene.measures}
    with rasterio.Env(GDAL_CACHEMAX=BLOCK_CACHE_BYTES) if len(position) > 1 else nullcontext():
        for homes in _tiles(circles, np.flatnonzero(inside)):
            for name, values in _tile_means(scene, circles.take(homes), radii, min_clear_share).items():
                means[name][homes] = values
    return means, inside


def _tiles(circles: _Circles, homes: Ints) -> Iterator[Ints]:
    if len(homes):
        tile = (circles.row[homes] // _TILE) * 2**24 + circles.column[homes] // _TILE
        order = np.argsort(tile, kind="stable")
        yield from np.split(homes[order], np.flatnonzero(np.diff(tile[order])) + 1)


def _tile_means(scene: OpenScene, circles: _Circles, radii: Sequence[int], min_clear_share: float) -> dict[str, Floats]:
    height, width = scene.grid.shape
    size, reach = len(circles.row), max(radii)
    top, bottom = _extent(circles.row, reach * circles.tall)
    left, right = _extent(circles.column, reach * circles.wide)
    left, right = max(left, 0), min(right, width)
    pixels = np.zeros((size, len(radii)))
    totals = {name: np.zeros(pixels.shape, complex) for name in scene.scene.measures}
    underfoot = {name: np.full(size, np.nan) for name in totals}
    for place, radius in enumerate(radii):  # the parts of circles above and below the raster
        for outside in ((top, 0), (height, bottom)):
            for homes, (_, start, stop) in _chunked_spans(circles, radius, *outside):
                pixels[homes, place] += (stop - start).sum(axis=1)
    strip = max(_MAX_CELLS // (right - left), 1)
    for upper in range(max(top, 0), min(bottom, height), strip):
        lower = min(upper + strip, bottom, height)
        measures = scene.read(upper, lower, left, right)
        sums = {name: _running_sums(values) for name, values in measures.items()}
        here = (circles.row >= upper) & (circles.row < lower)
        for name, values in measures.items():
            underfoot[name][here] = values[
                circles.row[here].astype(int) - upper, circles.column[here].astype(int) - left
            ]
        for place, radius in enumerate(radii):
            for homes, (rows, start, stop) in _chunked_spans(circles, radius, upper, lower):
                pixels[homes, place] += (stop - start).sum(axis=1)
                begins = (rows - upper) * (right - left + 1) - left
                start, stop = (begins + np.minimum(np.maximum(edge, left), right) for edge in (start, stop))
                for name, running in sums.items():
                    totals[name][homes, place] += (running[stop] - running[start]).sum(axis=1)
    return {name: _means(total, pixels, underfoot[name], min_clear_share) for name, total in totals.items()}


def _extent(centres: Floats, reach: Floats) -> tuple[int, int]:
    return int(np.floor((centres - reach).min())), int((centres + reach).max()) + 1


def _chunked_spans(
    circles: _Circles, radius: float, top: int, bottom: int
) -> Iterator[tuple[Ints, tuple[Ints, Ints, Ints]]]:
    if top < bottom:
        size = len(circles.row)
        chunk = max(2**16 // min(int(2 * radius * circles.tall.max()) + 1, bottom - top), 1)
        for first in range(0, size, chunk):
            homes = np.arange(first, min(first + chunk, size))
            yield homes, circles.take(homes).spans(radius, top, bottom)


def _running_sums(values: Floats) -> Array:
    """Along each row, flattened: the real part sums the values and the imaginary part counts them."""
    clear = ~np.isnan(values)
    sums = np.zeros((len(values), values.shape[1] + 1), complex)
    sums.real[:, 1:] = np.where(clear, np.rint(values / _QUANTUM), 0)
    sums.imag[:, 1:] = clear
    return np.cumsum(sums, axis=1, out=sums).ravel()


def _means(total: Array, pixels: Floats, underfoot: Floats, min_clear_share: float) -> Floats:
    """A circle so small that it holds no pixel's centre takes the pixel that it lies in."""
    mean = np.where(total.imag >= min_clear_share * pixels, total.real * _QUANTUM / np.maximum(total.imag, 1), np.nan)
    return np.where(pixels == 0, underfoot[:, None], mean)
