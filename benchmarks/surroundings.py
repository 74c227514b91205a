"""Time the surroundings against rasterstats and GeoPandas, on a generated full-size raster and generated places.

    pip install rasterstats geopandas
    python benchmarks/surroundings.py [--homes 100000] [--sample 1000]

Hedona's times include reading its files, their checksums and its indexes. The peers' exclude reading vector files
and building buffers. rasterstats is timed on a sample and scaled up. The exit status is 1 if a target is missed.
"""

import argparse
import resource
import sys
import tempfile
import time
from pathlib import Path

import geopandas
import numpy as np
import pyproj
import rasterio
import shapely
from rasterio.windows import Window
from rasterstats import zonal_stats

import hedona.extractors.place_layers
import hedona.geo.rasters  # noqa: F401  (imports are not timed, for Hedona or its peers)
from hedona.core.homes import POSITION, Column, Homes, Kind
from hedona.core.options import Inputs
from hedona.extractors.surroundings import Surroundings

CRS, SIDE, PIXEL = "EPSG:32632", 7800, 30
WEST, NORTH = 383_000, 5_320_000
CITY_M = 40_000


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def write_raster(path, rng):
    profile = {"width": SIDE, "height": SIDE, "count": 1, "dtype": "float32", "crs": CRS, "nodata": -9999}
    transform = rasterio.Affine(PIXEL, 0, WEST, 0, -PIXEL, NORTH)
    with (
        rasterio.Env(GDAL_CACHEMAX=2**26),
        rasterio.open(path, "w", transform=transform, tiled=True, **profile) as file,
    ):
        for top in range(0, SIDE, 256):
            rows = np.arange(top, min(top + 256, SIDE))[:, None]
            waves = 0.4 + 0.2 * np.sin(rows / 17) * np.cos(np.arange(SIDE) / 23)
            values = (waves + rng.uniform(-0.2, 0.2, waves.shape)).astype(np.float32)
            file.write(values, 1, window=Window(0, top, SIDE, len(rows)))


def scatter(rng, size, width):
    """Points in a square at the middle of the raster."""
    middle = np.array([WEST + SIDE * PIXEL / 2, NORTH - SIDE * PIXEL / 2])
    return geopandas.GeoSeries(shapely.points(middle + rng.uniform(-width / 2, width / 2, (size, 2))), crs=CRS)


def as_homes(points):
    position = shapely.get_coordinates(points.to_crs(4326).values)[:, ::-1]
    return Homes(np.arange(len(position)), {POSITION: Column(Kind.POSITION, position, "location")})


def grid_scale(homes):
    """A metre on the ground in the projection's metres, which the peers work in."""
    return pyproj.Proj(CRS).get_factors(*homes.position.T[::-1]).meridional_scale


def one_home_ms(surroundings, homes):
    singles = [homes.take(slice(row, row + 1)) for row in range(200)]
    return 1000 * np.median([timed(lambda home=home: surroundings.add(home, Inputs()))[1] for home in singles])


def compare_rasters(folder, rng, size, sample):
    write_raster(path := folder / "ndvi.tif", rng)
    homes = as_homes(points := scatter(rng, size, SIDE * PIXEL - 2000))
    (surroundings, measured), ours = timed(lambda: Surroundings.fit(homes, Inputs.of(raster=path)))
    theirs, gaps = 0.0, []
    for radius in (100, 500):
        buffers = points[:sample].buffer(radius * grid_scale(homes)[:sample], 64)
        stats, seconds = timed(lambda buffers=buffers: zonal_stats(buffers, path, stats="mean"))
        theirs += seconds * size / sample
        gaps.append(np.abs(measured.columns[f"ndvi_{radius}m"].values[:sample] - [row["mean"] for row in stats]))
    print(f"raster: {ours:.2f} s, rasterstats {theirs:.0f} s, {theirs / ours:.0f} times as fast")
    print(f"  {np.mean(np.array(gaps) < 1e-5):.1%} of means equal; largest difference {np.max(gaps):.4f}")
    print(f"  one home: {one_home_ms(surroundings, homes):.2f} ms")
    return theirs >= 10 * ours and np.mean(gaps) < 1e-4


def compare_distances(folder, rng, size):
    homes = as_homes(points := scatter(rng, size, CITY_M))
    parks = scatter(rng, 2000, CITY_M).buffer(rng.uniform(20, 200, 2000), 6)
    layers = {"park": parks, "school": scatter(rng, 500, CITY_M), "stop": scatter(rng, 8000, CITY_M)}
    met = True
    for kind, shapes in layers.items():
        shapes.to_file(path := folder / f"{kind}.gpkg")
        inputs, places = Inputs.of(places=f"{kind}={path}"), shapes.to_frame("geometry")
        runs = [timed(lambda inputs=inputs: Surroundings.fit(homes, inputs)) for _ in range(3)]
        (surroundings, measured), ours = min(runs, key=lambda run: run[1])
        left = points.to_frame("geometry")
        runs = [timed(lambda a=left, b=places: a.sjoin_nearest(b, distance_col="metres")) for _ in range(3)]
        joined, theirs = min(runs, key=lambda run: run[1])
        expected = joined["metres"].groupby(level=0).min().to_numpy() / grid_scale(homes)
        gap = np.abs(measured.columns[f"{kind}_m"].values - expected).max()
        print(f"{len(shapes)} {kind}s: {ours:.2f} s, sjoin_nearest {theirs:.2f} s, {theirs / ours:.1f} times as fast")
        print(f"  largest difference {gap:.3f} m; one home: {one_home_ms(surroundings, homes):.2f} ms")
        met &= theirs >= 2 * ours and gap < 0.1
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--homes", type=int, default=100_000)
    parser.add_argument("--sample", type=int, default=1000)
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        met = compare_rasters(Path(folder), rng, arguments.homes, min(arguments.sample, arguments.homes))
        met &= compare_distances(Path(folder), rng, arguments.homes)
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    print(f"peak memory, peers included: {peak_gb:.2f} GB")
    sys.exit(0 if met and peak_gb < 2 else 1)


if __name__ == "__main__":
    main()
