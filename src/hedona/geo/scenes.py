"""Reading a scene: how its bands' stored numbers become NDVI and surface temperature."""

import threading
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.vrt import WarpedVRT
from rasterio.windows import Window

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.geo import indicators
from hedona.geo.indicators import CLOUD_MASKS, ZERO_CELSIUS_K
from hedona.geo.sources import Band, Scene

# GDAL would otherwise keep what it has read, up to a twentieth of the machine's memory.
BLOCK_CACHE_BYTES = 128 * 2**20
_SAMPLE_SIDE = 500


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


def _read(dataset: Any, index: int, **part: Any) -> Any:
    try:
        return dataset.read(index, **part)
    except RasterioError as error:
        raise HedonaError(f"{dataset.name} is damaged or cut short. Download it again.") from error


def _values(dataset: Any, band: Band, **part: Any) -> Floats:
    stored = _read(dataset, band.index, **part)
    values: Floats = stored.astype(np.float32) * np.float32(band.scale) + np.float32(band.offset)
    for fill in {band.fill, dataset.nodatavals[band.index - 1]} - {None}:
        values[stored == fill] = np.nan
    return values


def sample(band: Band) -> Floats:
    """The band's values on a coarse grid over the whole scene."""
    with rasterio.Env(GDAL_CACHEMAX=BLOCK_CACHE_BYTES), open_raster(band.path) as dataset:
        return _values(dataset, band, out_shape=tuple(min(side, _SAMPLE_SIDE) for side in dataset.shape))


class OpenScene:
    """A scene's files, held open and aligned to the finest of their grids. Threads take turns to read."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        files = {band.path: open_raster(band.path) for band in scene.bands.values()}
        self.grid = max(files.values(), key=lambda dataset: dataset.width)
        self.crs: str = self.grid.crs.to_wkt()
        self._datasets = {path: self._aligned(dataset) for path, dataset in files.items()}
        self._lock = threading.Lock()

    def _aligned(self, dataset: Any) -> Any:
        grid = {name: getattr(self.grid, name) for name in ("crs", "transform", "width", "height")}
        return dataset if all(getattr(dataset, name) == grid[name] for name in grid) else WarpedVRT(dataset, **grid)

    def read(self, top: int, bottom: int, left: int, right: int) -> dict[str, Floats]:
        """Each of the scene's measures in a window, NaN under cloud and fill."""
        window = Window(left, top, right - left, bottom - top)
        layers, clear = {}, np.ones((bottom - top, right - left), bool)
        with self._lock:
            for role, band in self.scene.bands.items():
                dataset = self._datasets[band.path]
                if role in CLOUD_MASKS:
                    quality = np.nan_to_num(_read(dataset, band.index, window=window), nan=1).astype(np.int32)
                    clear &= CLOUD_MASKS[role](quality)
                else:
                    layers[role] = _values(dataset, band, window=window)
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
