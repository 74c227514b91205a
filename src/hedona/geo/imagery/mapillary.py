"""Street pictures near a home from Mapillary's API, version 4."""

import json
import math
import os
from itertools import pairwise, product
from typing import Any
from urllib.parse import urlencode

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.coordinates import EARTH_RADIUS_M, distance_m
from hedona.core.errors import HedonaError
from hedona.files.download import Downloader, StatusError, host_of
from hedona.geo.imagery.collection import Fetched, Source, decode

API = "https://graph.mapillary.com"
TOKEN_VARIABLE = "MAPILLARY_TOKEN"
_FIELDS = "id,geometry,computed_geometry,is_pano,creator,thumb_1024_url,thumb_2048_url"
# A search takes a box under 0.01° a side, and gives at most 2,000 pictures with no paging.
_WIDEST_BOX = 0.009
_MAX_RESULTS = 2000
_MIN_GAP_M = 10
_GONE = (403, 404, 410)


def _boxes(latitude: float, longitude: float, radius_m: float) -> list[tuple[float, float, float, float]]:
    """West, south, east and north of boxes that cover the circle."""
    tall = math.degrees(radius_m / EARTH_RADIUS_M)
    wide = tall / max(math.cos(math.radians(latitude)), 0.1)

    def spans(middle: float, reach: float, limit: float) -> list[tuple[float, float]]:
        edges = np.linspace(middle - reach, middle + reach, math.ceil(2 * reach / _WIDEST_BOX) + 1)
        return list(pairwise(edges.clip(-limit, limit).tolist()))

    across = spans(longitude, wide, 180)
    up = spans(latitude, tall, 90)
    return [(west, south, east, north) for (west, east), (south, north) in product(across, up) if west < east]


def farthest_points(positions: Floats, home: Floats, count: int) -> list[int]:
    """The nearest point, then each time the farthest from those taken. Cameras follow roads, so these do too."""
    chosen = [int(distance_m(positions, home).argmin())]
    gaps = distance_m(positions, positions[chosen[0]])
    while len(chosen) < count and gaps.max() >= _MIN_GAP_M:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, distance_m(positions, positions[chosen[-1]]))
    return chosen


def _position(image: dict[str, Any]) -> list[float]:
    longitude, latitude = (image.get("computed_geometry") or image["geometry"])["coordinates"][:2]
    return [float(latitude), float(longitude)]


class Mapillary(Source):
    threads = 4

    def __init__(self, downloader: Downloader, radius_m: float, count: int, api: str = API) -> None:
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not token:
            raise HedonaError(f"Set {TOKEN_VARIABLE} to a client token from mapillary.com/dashboard/developers.")
        self._downloader = downloader
        self._api = api.rstrip("/")
        self._radius_m = radius_m
        self._count = count
        self._authorization = {"Authorization": f"OAuth {token}"}
        self.settings = {"host": host_of(api), "radius": radius_m, "count": count}

    def _search(self, box: tuple[float, ...]) -> list[tuple[dict[str, Any], list[float]]]:
        query = urlencode({"bbox": ",".join(f"{edge:.6f}" for edge in box), "fields": _FIELDS, "limit": _MAX_RESULTS})
        body = self._downloader.get(f"{self._api}/images?{query}", headers=self._authorization)
        try:
            images = [image for image in json.loads(body)["data"] if image.get("thumb_1024_url")]
            return [(image, _position(image)) for image in images if str(image["id"]).isdecimal()]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise HedonaError(f"{host_of(self._api)} did not answer as Mapillary's API does.") from error

    def _download(self, image: dict[str, Any]) -> Fetched | None:
        """Links expire, so they are used at once and never kept. They need no token, and get none."""
        url = (image.get("is_pano") and image.get("thumb_2048_url")) or image["thumb_1024_url"]
        if not url.startswith(("https://", f"{self._api}/")):
            return None
        try:
            body = self._downloader.get(url)
        except StatusError as error:
            if error.status in _GONE:
                return None
            raise
        author = (image.get("creator") or {}).get("username", "a contributor")
        credit = f"{author} on Mapillary, CC BY-SA 4.0, https://www.mapillary.com/app/?pKey={image['id']}"
        return Fetched(f"/{image['id']}.jpg", body, credit) if decode(body) else None

    def pictures_at(self, latitude: float, longitude: float) -> list[Fetched]:
        home = np.array([latitude, longitude])
        found = [pair for box in _boxes(latitude, longitude, self._radius_m) for pair in self._search(box)]
        found.sort(key=lambda pair: str(pair[0]["id"]))
        positions = np.array([position for _, position in found]).reshape(-1, 2)
        near = np.flatnonzero(distance_m(positions, home) <= self._radius_m)
        chosen = farthest_points(positions[near], home, self._count) if len(near) else []
        pictures = [self._download(found[near[at]][0]) for at in chosen]
        return [picture for picture in pictures if picture]

    def cancel(self) -> None:
        self._downloader.cancel()
