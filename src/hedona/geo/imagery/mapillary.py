"""Street pictures near a home from Mapillary's API, version 4."""

import json
import math
import os
from itertools import pairwise, product
from typing import Any, TypeAlias
from urllib.parse import urlencode

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.coordinates import EARTH_RADIUS_M, distance_m
from hedona.core.errors import HedonaError
from hedona.files.download import Downloader, StatusError, host_of
from hedona.geo.imagery.collection import Fetched, PlaceRefusedError, Source, decode

API = "https://graph.mapillary.com"
TOKEN_VARIABLE = "MAPILLARY_TOKEN"
_FIELDS = "id,geometry,computed_geometry,is_pano,creator,thumb_1024_url,thumb_2048_url"
# A search takes a box under 0.01° a side, and gives at most 2,000 pictures with no paging.
_WIDEST_BOX = 0.009
_MAX_RESULTS = 2000
_MIN_GAP_M = 10
_GONE = (403, 404, 410)
# Mapillary answers so for a box with too many pictures, whatever the limit that is asked for.
_TOO_CROWDED = 500
# Twice quartered, the box of the default radius is 50 m wide, and a home has cost at most 21 searches.
_MAX_SPLITS = 2

Box: TypeAlias = tuple[float, float, float, float]  # west, south, east and north
Sighting: TypeAlias = tuple[dict[str, Any], list[float]]  # a picture's record, and its latitude and longitude


def _boxes(latitude: float, longitude: float, radius_m: float) -> list[Box]:
    """Boxes that cover the circle."""
    tall = math.degrees(radius_m / EARTH_RADIUS_M)
    wide = tall / max(math.cos(math.radians(latitude)), 0.1)

    def spans(middle: float, reach: float, limit: float) -> list[tuple[float, float]]:
        edges = np.linspace(middle - reach, middle + reach, math.ceil(2 * reach / _WIDEST_BOX) + 1)
        return list(pairwise(edges.clip(-limit, limit).tolist()))

    across = spans(longitude, wide, 180)
    up = spans(latitude, tall, 90)
    return [(west, south, east, north) for (west, east), (south, north) in product(across, up) if west < east]


def _quarters(box: Box) -> list[Box]:
    west, south, east, north = box
    across = pairwise((west, (west + east) / 2, east))
    up = pairwise((south, (south + north) / 2, north))
    return [(left, bottom, right, top) for (left, right), (bottom, top) in product(across, up)]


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

    def _search(self, box: Box) -> list[Sighting]:
        query = urlencode({"bbox": ",".join(f"{edge:.6f}" for edge in box), "fields": _FIELDS, "limit": _MAX_RESULTS})
        body = self._downloader.get(f"{self._api}/images?{query}", headers=self._authorization, final=[_TOO_CROWDED])
        try:
            images = [image for image in json.loads(body)["data"] if image.get("thumb_1024_url")]
            return [(image, _position(image)) for image in images if str(image["id"]).isdecimal()]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise HedonaError(f"{host_of(self._api)} did not answer as Mapillary's API does.") from error

    def _search_in_parts(self, boxes: list[Box]) -> list[Sighting]:
        """A crowded box is quartered. The parts that stay too crowded are passed over, if others have pictures."""
        found: list[Sighting] = []
        for _ in range(_MAX_SPLITS + 1):
            crowded = []
            for box in boxes:
                try:
                    found += self._search(box)
                except StatusError as error:
                    if error.status != _TOO_CROWDED:
                        raise
                    crowded.append(box)
            boxes = [quarter for box in crowded for quarter in _quarters(box)]
        if boxes and not found:
            raise PlaceRefusedError(f"{host_of(self._api)} refuses to search here.")
        return found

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
        found = self._search_in_parts(_boxes(latitude, longitude, self._radius_m))
        found.sort(key=lambda pair: str(pair[0]["id"]))
        positions = np.array([position for _, position in found]).reshape(-1, 2)
        near = np.flatnonzero(distance_m(positions, home) <= self._radius_m)
        chosen = farthest_points(positions[near], home, self._count) if len(near) else []
        pictures = [self._download(found[near[at]][0]) for at in chosen]
        return [picture for picture in pictures if picture]

    def cancel(self) -> None:
        self._downloader.cancel()
