"""Moving between latitude and longitude, other coordinate systems and metres on the WGS 84 ellipsoid."""

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError, require_extra

if TYPE_CHECKING:
    from pyproj import Transformer

WGS84 = "EPSG:4326"
_EQUATORIAL_RADIUS_M = 6_378_137.0
_ECCENTRICITY_SQUARED = 6.69437999014e-3


@lru_cache(maxsize=32)
def transformer(source: str, target: str) -> "Transformer":
    """Takes and gives x before y, and so longitude before latitude. It can be shared between threads."""
    require_extra("geo", "Converting coordinates", "pyproj")
    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    given = target if source == WGS84 else source
    # PROJ would match a bare name loosely, and so pick a system that was not meant.
    if given.isdecimal() or any(mark in given for mark in ":=["):
        with suppress(ProjError):
            return Transformer.from_crs(source, target, always_xy=True)
    raise HedonaError(f"'{given[:60]}' is not a known coordinate system. Give a code such as EPSG:2056.")


def metres_per_degree(latitude: Floats) -> tuple[Floats, Floats]:
    """The length of a degree of longitude and of a degree of latitude."""
    angle = np.radians(latitude)
    bulge = 1 - _ECCENTRICITY_SQUARED * np.sin(angle) ** 2
    across = np.radians(_EQUATORIAL_RADIUS_M) / np.sqrt(bulge)
    return across * np.cos(angle), across * (1 - _ECCENTRICITY_SQUARED) / bulge


def to_space(longitude: Floats, latitude: Floats) -> Floats:
    """Earth-centred points. Distances that are reported need the ellipsoid: a sphere is out by up to 0.6%."""
    around, up = np.radians(longitude), np.radians(latitude)
    sine = np.sin(up)
    radius = _EQUATORIAL_RADIUS_M / np.sqrt(1 - _ECCENTRICITY_SQUARED * sine**2)
    ring = radius * np.cos(up)
    return np.column_stack([ring * np.cos(around), ring * np.sin(around), radius * (1 - _ECCENTRICITY_SQUARED) * sine])
