"""Generated rasters and places for the generated town."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.errors import require_extra
from hedona.demo.town import Landscape, Town, to_degrees

_MARGIN_M = 600
_PIXEL_M = 30
_BLOCK_M = 200


def write_surroundings(town: Town, folder: Path, seed: int = 0) -> dict[str, tuple[str, ...]]:
    """Write NDVI, surface temperature, parks, schools, stops and roads, and return the keywords that name them."""
    require_extra("geo", "Drawing the town's surroundings", "rasterio")
    folder.mkdir(parents=True, exist_ok=True)
    landscape = town.landscape
    rng = np.random.default_rng(seed)
    half = landscape.half_width_m + _MARGIN_M
    rasters = _write_rasters(landscape, half, folder, rng)
    km2 = (2 * half / 1000) ** 2
    sites = rng.uniform(-half, half, (int(20 * km2), 2))
    greenest = sites[np.argsort(-landscape.ndvi(*sites.T))[: int(km2)]]
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
    layers = {
        "park": ("Polygon", [[_spots(site + square * rng.uniform(30, 90, 2))] for site in greenest]),
        "school": ("Point", _spots(rng.uniform(-half, half, (int(km2 / 2), 2)))),
        "stop": ("Point", _spots(rng.uniform(-half, half, (int(4 * km2), 2)))),
        "road": ("LineString", [_spots(road) for road in _roads(half, rng)]),
    }
    for kind, (shape, items) in layers.items():
        _write_layer(folder / f"{kind}s.geojson", shape, items)
    return {"raster": rasters, "places": tuple(f"{kind}={folder / f'{kind}s.geojson'}" for kind in layers)}


def _write_rasters(landscape: Landscape, half: float, folder: Path, rng: np.random.Generator) -> tuple[str, ...]:
    import rasterio

    side = int(2 * half / _PIXEL_M)
    centres = (np.arange(side) + 0.5) * 2 * half / side - half
    ndvi = landscape.ndvi(centres[None, :], centres[::-1, None])
    surfaces = {"ndvi": ndvi, "lst": 38 - 14 * ndvi + rng.normal(0, 0.5, ndvi.shape)}
    (south, north), (west, east) = to_degrees(np.array([-half, half]), np.array([-half, half]))
    grid = {"width": side, "height": side, "crs": "EPSG:4326"}
    grid["transform"] = rasterio.Affine((east - west) / side, 0, west, 0, (south - north) / side, north)
    for name, values in surfaces.items():
        with rasterio.open(folder / f"{name}.tif", "w", driver="GTiff", count=1, dtype="float32", **grid) as file:
            file.write(values.astype(np.float32), 1)
    return tuple(f"{name}={folder / f'{name}.tif'}" for name in surfaces)


def _roads(half: float, rng: np.random.Generator) -> list[Floats]:
    """An uneven grid of streets."""
    eastings, northings = rng.uniform(-half, half, (2, int(2 * half / _BLOCK_M)))
    return [np.array([(x, -half), (x, half)]) for x in eastings] + [
        np.array([(-half, y), (half, y)]) for y in northings
    ]


def _spots(metres: Floats) -> list[Any]:
    latitude, longitude = to_degrees(*metres.T)
    return list(np.column_stack([longitude, latitude]).round(6).tolist())


def _write_layer(path: Path, shape: str, items: list[Any]) -> None:
    features = [{"type": "Feature", "properties": {}, "geometry": {"type": shape, "coordinates": i}} for i in items]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}), encoding="utf-8")
