"""Where the page's map gets its streets. Only the browser ever asks a tile server for anything."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from hedona.core.errors import HedonaError
from hedona.core.spelling import spell

_ORIGIN = re.compile(r"https?://(?:[A-Za-z0-9.-]+|\[[0-9a-f:]+\])(?::\d+)?(?=/)")


@dataclass(frozen=True)
class Credit:
    """Words in the corner of the map, which link to `address` if there is one."""

    words: str
    address: str = ""


# The address, the attribution and the link for corrections are those of
# https://operations.osmfoundation.org/policies/tiles/. The policy also asks for a Referer, which the guard's
# Referrer-Policy allows, and forbids fetching tiles that are not in view, which the page never does.
OPENSTREETMAP = "openstreetmap"
_OPENSTREETMAP_ADDRESS = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
_OPENSTREETMAP_CREDITS = (
    Credit("© OpenStreetMap contributors", "https://www.openstreetmap.org/copyright"),
    Credit("Report a map error", "https://www.openstreetmap.org/fixthemap"),
)


@dataclass(frozen=True)
class Tiles:
    """A tile server. Its `origin` is the one other host that the page may load pictures from."""

    address: str
    origin: str
    credits: tuple[Credit, ...]

    @classmethod
    def named(cls, choice: str, credit: str) -> Self:
        """From "openstreetmap" or an XYZ address. OpenStreetMap's own server is credited however it is named."""
        address = _OPENSTREETMAP_ADDRESS if choice.lower() in (OPENSTREETMAP, "osm") else choice
        origin = _ORIGIN.match(address)
        if not origin or not all(f"{{{axis}}}" in address for axis in "zxy"):
            raise HedonaError(
                f"{spell('tiles')} takes {OPENSTREETMAP}, or an address such as https://HOST/{{z}}/{{x}}/{{y}}.png."
            )
        host = urlsplit(address).hostname or ""
        given = (Credit(credit),) if credit else ()
        if f".{host}".endswith(".tile.openstreetmap.org"):
            return cls(address, origin[0], _OPENSTREETMAP_CREDITS + given)
        return cls(address, origin[0], given or (Credit(f"Tiles: {host}"),))
