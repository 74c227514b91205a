"""An aerial picture centred on a home, stitched from a Web Mercator tile service (XYZ or WMTS)."""

import hashlib
import math
import os
import re
from functools import lru_cache
from urllib.parse import quote

from PIL import Image

from hedona.core.errors import HedonaError
from hedona.files.download import Downloader, StatusError, host_of
from hedona.geo.imagery.collection import Fetched, Source, as_jpeg, decode

TILE = 256
KEY_VARIABLE = "HEDONA_TILE_KEY"
PRESETS = {
    "swisstopo": (
        "https://wmts.geo.admin.ch/1.0.0/ch.swisstopo.swissimage/default/current/3857/{z}/{x}/{y}.jpeg",
        "© swisstopo",
    )
}
_WMTS_NAMES = {"TileMatrix": "z", "TileCol": "x", "TileRow": "y"}
# WMTS answers 400 for a tile out of its range.
_NO_TILE = (204, 400, 404)
_MIN_COVER = 0.9


def corner_of(latitude: float, longitude: float, zoom: int, size: int) -> tuple[int, int]:
    """The top left pixel, on the world's map at `zoom`, of a square centred on a position."""
    world = TILE * 2**zoom
    down = 0.5 - math.asinh(math.tan(math.radians(latitude))) / (2 * math.pi)
    return round((longitude / 360 + 0.5) * world - size / 2), round(down * world - size / 2)


def if_covered(picture: Image.Image, credit: str) -> list[Fetched]:
    """An RGBA picture as a home's aerial picture, unless much of it lies beyond the imagery."""
    empty = picture.getchannel("A").histogram()[0] / (picture.width * picture.height)
    return [Fetched(".jpg", as_jpeg(picture), credit)] if empty <= 1 - _MIN_COVER else []


class TileService(Source):
    threads = 4

    def __init__(self, downloader: Downloader, address: str, zoom: int, size: int, credit: str | None) -> None:
        address, usual_credit = PRESETS.get(address, (address, None))
        self._template = re.sub(r"\{(\w+)\}", lambda found: f"{{{_WMTS_NAMES.get(found[1], found[1])}}}", address)
        self._host = host_of(address)
        self._downloader = downloader
        self._zoom = zoom
        self._size = size
        names = set(re.findall(r"\{([^{}]*)\}", self._template))
        if names - {"key"} not in ({"z", "x", "y"}, {"z", "x", "-y"}):
            raise HedonaError(
                "The address needs {z}, {x} and {y} (or {TileMatrix}, {TileCol} and {TileRow}), and may hold {key}."
                " Write out any other part in braces."
            )
        if "key" in names and not os.environ.get(KEY_VARIABLE):
            raise HedonaError(f"The address holds {{key}}. Put the key in the environment variable {KEY_VARIABLE}.")
        self._credit = credit or usual_credit or f"© {self._host}"
        layer = hashlib.sha256(address.encode()).hexdigest()[:4]
        self.settings = {"host": self._host, "layer": layer, "zoom": zoom, "size": size}
        self._tile = lru_cache(256)(self._download)

    def _download(self, x: int, y: int) -> Image.Image | None:
        across = 2**self._zoom
        if not 0 <= y < across:
            return None
        key = quote(os.environ.get(KEY_VARIABLE, ""), safe="")
        parts = {"z": self._zoom, "x": x % across, "y": y, "-y": across - 1 - y, "key": key}
        try:
            body = self._downloader.get(re.sub(r"\{([^{}]*)\}", lambda found: str(parts[found[1]]), self._template))
        except StatusError as error:
            if error.status in _NO_TILE:
                return None
            raise
        tile = decode(body)
        if tile is None:
            raise HedonaError(f"{self._host} sent something that is not a picture. Check the address and the key.")
        return tile.resize((TILE, TILE), Image.Resampling.LANCZOS)

    def pictures_at(self, latitude: float, longitude: float) -> list[Fetched]:
        left, top = corner_of(latitude, longitude, self._zoom, self._size)
        picture = Image.new("RGBA", (self._size, self._size))
        for x in range(left // TILE, (left + self._size - 1) // TILE + 1):
            for y in range(top // TILE, (top + self._size - 1) // TILE + 1):
                tile = self._tile(x, y)
                if tile is not None:
                    picture.paste(tile, (x * TILE - left, y * TILE - top))
        return if_covered(picture, self._credit)

    def cancel(self) -> None:
        self._downloader.cancel()
