import numpy as np
import pytest


@pytest.fixture
def write_raster(tmp_path):
    """Write bands as a GeoTIFF, by default with 30 m pixels in UTM zone 32."""
    rasterio = pytest.importorskip("rasterio")

    def write(name, *bands, crs="EPSG:32632", transform=None, pixel=30, names=(), **profile):
        stack = np.array(bands)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        profile |= dict(zip(("count", "height", "width"), stack.shape, strict=True))
        transform = transform or rasterio.Affine(pixel, 0, 500_000, 0, -pixel, 5_200_000)
        with rasterio.open(path, "w", "GTiff", dtype=stack.dtype, crs=crs, transform=transform, **profile) as file:
            file.write(stack)
            for index, description in enumerate(names, 1):
                file.update_tags(index, DESCRIPTION=description)
        return path

    return write
