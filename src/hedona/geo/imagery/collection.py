"""A folder of fetched pictures, with a ledger that holds their credits and lets a run resume."""

import io
import json
import logging
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.progress import track
from hedona.core.spelling import spell
from hedona.files.atomic import atomic_file, check_writable
from hedona.files.naming import file_stem, refuse_shared_names

logger = logging.getLogger(__name__)

LEDGER = "credits.jsonl"
_MAX_PIXELS = 4096 * 4096
_HOMES_AT_ONCE = 256


@dataclass(frozen=True)
class Fetched:
    """`ending` follows the home's id in the file's path."""

    ending: str
    jpeg: bytes
    credit: str


class PlaceRefusedError(HedonaError):
    """The source would not answer for one place, and may well for others."""


class Source(ABC):
    """`settings` tell one source from another in the ledger, and never hold a key."""

    settings: Mapping[str, str | float]
    threads = 1

    @abstractmethod
    def pictures_at(self, latitude: float, longitude: float) -> list[Fetched]: ...

    def cancel(self) -> None:  # noqa: B027
        """Make any threads that wait give up."""


def decode(body: bytes) -> Image.Image | None:
    """A downloaded picture, or None if it is not one."""
    with suppress(OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        picture = Image.open(io.BytesIO(body), formats=("JPEG", "PNG", "WEBP"))
        if picture.width * picture.height <= _MAX_PIXELS:
            return picture.convert("RGBA")
    return None


def as_jpeg(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.convert("RGB").save(buffer, "JPEG", quality=92)
    return buffer.getvalue()


def _sites(homes: Homes) -> dict[str, list[float]]:
    """Each home's position, neighbours together so that they share tiles."""
    if homes.ids is None or homes.position is None:
        raise HedonaError(
            "Fetching needs ids and coordinates. "
            f"Name their columns with {spell('id')}, {spell('latitude')} and {spell('longitude')}."
        )
    rows = np.lexsort(homes.position.round(3).T)
    known = [row for row in rows if homes.ids[row] is not None and not np.isnan(homes.position[row, 0])]
    if len(known) < len(homes):
        logger.warning("%s homes lack an id or a position, and get no picture.", f"{len(homes) - len(known):,}")
    return {str(homes.ids[row]): homes.position[row].round(6).tolist() for row in known}


class _Ledger:
    """The list of fetched files and their credits, a line a home, so that a stopped run can resume.

    A line is written before the home's files, so a file that it does not list is the user's own.
    """

    def __init__(self, folder: Path, settings: Mapping[str, str | float]) -> None:
        self.folder = folder
        self.settings = dict(settings)
        self.entries: dict[str, dict[str, Any]] = {}
        text = (folder / LEDGER).read_bytes() if (folder / LEDGER).exists() else b""
        self._line_break = "" if text.endswith(b"\n") or not text else "\n"
        for line in text.splitlines():
            with suppress(ValueError):  # a line that a killed run cut short
                entry = json.loads(line)
                if entry["source"] != self.settings:
                    raise HedonaError(f"{folder} holds pictures fetched with {entry['source']}. Name another folder.")
                self.entries[entry["id"]] = entry

    def has(self, home: str, position: list[float]) -> bool:
        entry = self.entries.get(home)
        if entry is None:
            return (self.folder / f"{file_stem(home)}.jpg").exists()
        return entry["position"] == position and all((self.folder / name).is_file() for name in entry["credits"])

    def add(self, home: str, position: list[float], pictures: list[Fetched]) -> None:
        files = {file_stem(home) + picture.ending: picture for picture in pictures}
        for name in self.entries.get(home, {}).get("credits", ()):
            if (self.folder / name).resolve().is_relative_to(self.folder.resolve()):
                (self.folder / name).unlink(missing_ok=True)
        if not files:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        owed = {name: picture.credit for name, picture in files.items()}
        entry = {"id": home, "position": position, "source": self.settings, "credits": owed}
        with (self.folder / LEDGER).open("a", encoding="utf-8") as ledger:
            ledger.write(self._line_break + json.dumps(entry, ensure_ascii=False) + "\n")
        self._line_break = ""
        for name, picture in files.items():
            with atomic_file(self.folder / name) as draft:
                draft.write_bytes(picture.jpeg)


def _pictures_unless_refused(source: Source, position: list[float]) -> list[Fetched] | None:
    try:
        return source.pictures_at(*position)
    except PlaceRefusedError:
        return None


def collect(homes: Homes, source: Source, folder: Path) -> dict[str, int]:
    """Fetch what `folder` lacks, and count the homes by outcome."""
    check_writable(folder, folder=True)
    check_writable(folder / LEDGER)
    sites = _sites(homes)
    refuse_shared_names(sites, folder)
    ledger = _Ledger(folder, source.settings)
    wanted = [home for home, position in sites.items() if not ledger.has(home, position)]
    counts = Counter({"fetched": 0, "already_there": len(sites) - len(wanted), "not_covered": 0})

    def fetch(home: str) -> list[Fetched] | None:
        return _pictures_unless_refused(source, sites[home])

    with ThreadPoolExecutor(source.threads) as pool:
        parts = (wanted[start : start + _HOMES_AT_ONCE] for start in range(0, len(wanted), _HOMES_AT_ONCE))
        results = (found for part in parts for found in pool.map(fetch, part))
        try:
            for home, pictures in zip(wanted, track(results, "Fetching", len(wanted)), strict=True):
                if pictures is None:
                    counts["refused"] += 1
                else:
                    ledger.add(home, sites[home], pictures)
                    counts["fetched" if pictures else "not_covered"] += 1
        finally:
            source.cancel()
            pool.shutdown(cancel_futures=True)
    if counts["refused"] and counts["refused"] == len(sites):
        raise HedonaError("The source refused the search for every home. It may be down: run again later.")
    if counts["refused"]:
        logger.warning("The source refused the search for %s homes. A second run tries them again.", counts["refused"])
    if not counts["fetched"] + counts["already_there"]:
        raise HedonaError("The source has no picture of any of these homes. Check its coverage and the settings.")
    return dict(counts)
