"""An aerial picture cut from the user's own GeoTIFF, on the grid that a tile service would give."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from rasterio.enums import Resampling
from rasterio.errors import RasterioError
from rasterio.transform import Affine
from rasterio.vrt import WarpedVRT

from hedona.core.arrays import Array
from hedona.core.errors import HedonaError
from hedona.geo.imagery.collection import Fetched, Source
from hedona.geo.imagery.tiles import TILE, corner_of, if_covered

_EQUATOR_M = 2 * math.pi * 6_378_137
_SAMPLE_SIDE = 512


class Orthophoto(Source):
    """`dataset` is an open rasterio dataset."""

    def __init__(self, dataset: Any, zoom: int, size: int, credit: str | None) -> None:
        self._dataset = dataset
        self._zoom = zoom
        self._size = size
        name = Path(dataset.name).name
        self._credit = credit or f"Cut from {name}"
        self.settings = {"host": "GeoTIFF", "zoom": zoom, "size": size}
        roles = [role.name for role in dataset.colorinterp]
        if "palette" in roles:
            raise HedonaError(f"{name} has a palette. Convert it to red, green and blue first.")
        if {"red", "green", "blue"} <= set(roles):
            self._bands = [roles.index(colour) + 1 for colour in ("red", "green", "blue")]
        else:
            self._bands = [1, 2, 3] if dataset.count >= 3 else [1, 1, 1]
        self._has_alpha = "alpha" in roles
        self._low, self._high = (0.0, 255.0) if dataset.dtypes[0] == "uint8" else self._stretch()

    def _stretch(self) -> tuple[float, float]:
        """One stretch for the whole raster, so that pictures stay comparable."""
        sample = self._dataset.read(self._bands, out_shape=(3, _SAMPLE_SIDE, _SAMPLE_SIDE), masked=True).compressed()
        low, high = np.nanpercentile(sample, [1, 99]) if len(sample) else (0, 1)
        return float(low), float(high if high > low else low + 1)

    def _read(self, latitude: float, longitude: float) -> tuple[Array, Array]:
        left, top = corner_of(latitude, longitude, self._zoom, self._size)
        step = _EQUATOR_M / (TILE * 2**self._zoom)
        with WarpedVRT(
            self._dataset,
            crs="EPSG:3857",
            transform=Affine(step, 0, left * step - _EQUATOR_M / 2, 0, -step, _EQUATOR_M / 2 - top * step),
            width=self._size,
            height=self._size,
            resampling=Resampling.bilinear,
            add_alpha=not self._has_alpha,
        ) as view:
            alpha = [role.name for role in view.colorinterp].index("alpha") + 1
            return view.read(self._bands), view.read(alpha) > 0

    def pictures_at(self, latitude: float, longitude: float) -> list[Fetched]:
        try:
            bands, covered = self._read(latitude, longitude)
        except RasterioError as error:
            raise HedonaError(f"{self._dataset.name} cannot be read there: {error}") from error
        levels = np.nan_to_num((bands - self._low) / (self._high - self._low)).clip(0, 1)
        pixels = (255 * np.dstack([*levels, covered])).round().astype(np.uint8)
        return if_covered(Image.fromarray(pixels), self._credit)
