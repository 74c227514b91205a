"""Reading a scene: how its bands' stored numbers become NDVI and surface temperature."""

import threading
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.vrt import WarpedVRT
from rasterio.windows import Window

from hedona.core.arrays import Bools, Floats
from hedona.core.errors import HedonaError
from hedona.geo import indicators
from hedona.geo.indicators import CLOUD_MASKS, ZERO_CELSIUS_K
from hedona.geo.sources import Band, Scene

# GDAL would otherwise keep what it has read, up to a twentieth of the machine's memory.
BLOCK_CACHE_BYTES = 128 * 2**20
_SAMPLE_SIDE = 500
_MASK_BAND = 0  # GDAL's mask is not among a file's bands, which count from 1


def open_raster(path: str | Path) -> Any:
    try:
        with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            dataset = rasterio.open(path)
    except RasterioError as error:
        raise HedonaError(f"{path} cannot be read as a raster. Unpack it if it is an archive. ({error})") from error
    if dataset.crs is None or dataset.transform.is_identity:
        dataset.close()
        raise HedonaError(f"{path} does not say where it is. Keep its .aux.xml file beside it, or georeference it.")
    return dataset


def _read(dataset: Any, index: int, mask: int | None, **part: Any) -> tuple[Any, Bools]:
    """A band's stored numbers, and which of them the file hides. `mask` is what `_mask_of` gave."""
    try:
        stored = dataset.read(index, **part)
        if mask is None:
            return stored, np.zeros(stored.shape, bool)
        shown = dataset.read_masks(index, **part) if mask == _MASK_BAND else dataset.read(mask, **part)
    except RasterioError as error:
        raise HedonaError(f"{dataset.name} is damaged or cut short. Download it again.") from error
    return stored, shown == 0


def _mask_of(dataset: Any, bands: Iterable[Band]) -> int | None:
    """What hides a file's pixels: the number of its alpha band, `_MASK_BAND`, or None for nothing.

    GDAL calls the fourth band of any 8-bit picture alpha, so one that holds near infrared does not count.
    """
    if ColorInterp.alpha in dataset.colorinterp:
        alpha = int(dataset.colorinterp.index(ColorInterp.alpha)) + 1
        if all(band.index != alpha for band in bands):
            return alpha
    return _MASK_BAND if [MaskFlags.per_dataset] in dataset.mask_flag_enums else None


def _values(dataset: Any, band: Band, mask: int | None, **part: Any) -> Floats:
    stored, hidden = _read(dataset, band.index, mask, **part)
    values: Floats = stored.astype(np.float32) * np.float32(band.scale) + np.float32(band.offset)
    values[hidden] = np.nan
    for fill in {band.fill, dataset.nodatavals[band.index - 1]} - {None}:
        values[stored == fill] = np.nan
    return values


def sample(band: Band) -> Floats:
    """The band's values on a coarse grid over the whole scene."""
    with rasterio.Env(GDAL_CACHEMAX=BLOCK_CACHE_BYTES), open_raster(band.path) as dataset:
        shape = tuple(min(side, _SAMPLE_SIDE) for side in dataset.shape)
        return _values(dataset, band, _mask_of(dataset, [band]), out_shape=shape)


class OpenScene:
    """A scene's files, held open and aligned to the finest of their grids. Threads take turns to read."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        files = {band.path: open_raster(band.path) for band in scene.bands.values()}
        self.grid = max(files.values(), key=lambda dataset: dataset.width)
        self.crs: str = self.grid.crs.to_wkt()
        self._datasets = {path: self._aligned(path, dataset) for path, dataset in files.items()}
        self._lock = threading.Lock()

    def _aligned(self, path: str, dataset: Any) -> tuple[Any, int | None]:
        """A file on the scene's grid, and what hides its pixels there."""
        mask = _mask_of(dataset, [band for band in self.scene.bands.values() if band.path == path])
        grid = {name: getattr(self.grid, name) for name in ("crs", "transform", "width", "height")}
        if all(getattr(dataset, name) == grid[name] for name in grid):
            return dataset, mask
        if mask == _MASK_BAND:
            # Warping drops a mask band, unless it may turn it into an alpha band.
            return WarpedVRT(dataset, add_alpha=True, **grid), dataset.count + 1
        return WarpedVRT(dataset, **grid), mask

    def read(self, top: int, bottom: int, left: int, right: int) -> dict[str, Floats]:
        """Each of the scene's measures in a window, NaN under cloud, fill and the files' own masks."""
        window = Window(left, top, right - left, bottom - top)
        layers, clear = {}, np.ones((bottom - top, right - left), bool)
        with self._lock:
            for role, band in self.scene.bands.items():
                dataset, mask = self._datasets[band.path]
                if role in CLOUD_MASKS:
                    stored, hidden = _read(dataset, band.index, mask, window=window)
                    clear &= CLOUD_MASKS[role](np.nan_to_num(stored, nan=1).astype(np.int32)) & ~hidden
                else:
                    layers[role] = _values(dataset, band, mask, window=window)
        if "red" in layers and "nir" in layers:
            layers["ndvi"] = indicators.ndvi(layers["red"], layers["nir"])
        if self.scene.thermal is not None and "ndvi" in layers:
            surface = self.scene.thermal.surface_k(layers["radiance"], indicators.emissivity(layers["ndvi"]))
            layers["lst"] = surface - ZERO_CELSIUS_K
        # Beyond these bounds a pixel is an undeclared filler, such as -9999.
        bounded = {"ndvi": (layers.get("ndvi"), 1.001), "lst_c": (layers.get("lst"), 99.5)}
        return {
            name: np.where(clear & (np.abs(values) <= bound), values, np.nan)
            for name, (values, bound) in bounded.items()
            if values is not None
        }
