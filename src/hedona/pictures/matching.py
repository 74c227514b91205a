"""Which files belong to which home: DIR/<id>/*, DIR/<id>.jpg or DIR/<id>_*.jpg."""

import logging
import os
import time
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from hedona.core.errors import HedonaError
from hedona.files.naming import file_stem

logger = logging.getLogger(__name__)

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif", ".avif", ".tif", ".tiff", ".bmp", ".gif")
_SETTLED_NS = 3 * 10**9


def _entries(folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Pictures and folders with their names less any suffix. macOS decomposes accents in names, and tables do not."""
    with os.scandir(folder) as entries:
        for entry in entries:
            name = unicodedata.normalize("NFC", entry.name)
            if name.startswith("."):
                continue
            if entry.is_dir():
                yield name, entry
            elif name.lower().endswith(SUFFIXES):
                yield name.rpartition(".")[0], entry


def _files_at(path: str) -> list[str]:
    return sorted(entry.path for _, entry in _entries(path) if not entry.is_dir()) if Path(path).is_dir() else [path]


def _unpadded(name: str) -> str:
    return name.lstrip("0") if name.isdecimal() else name


def _owners(name: str, is_folder: bool) -> list[str]:
    """The ids that an entry could belong to, longest first."""
    parts = [name] if is_folder else name.split("_")
    return ["_".join(parts[:count]) for count in range(len(parts), 0, -1)]


@lru_cache(maxsize=6)
def _index(folder: str, _version: int) -> dict[str, list[tuple[str, list[str]]]]:
    """By unpadded id: each path, with all the ids that it could belong to."""
    index = defaultdict(list)
    for name, entry in _entries(folder):
        owners = _owners(name, entry.is_dir())
        for owner in owners:
            index[_unpadded(owner)].append((entry.path, owners))
    return dict(index)


def _checked(folder: Path) -> str:
    if not folder.is_dir():
        raise HedonaError(f"{folder} is not a folder. Name the folder that holds the pictures.")
    return str(folder.absolute())


def match_files(folder: Path, ids: Iterable[str]) -> dict[str, list[str]]:
    """The pictures of each id that has any. A file that two ids could claim goes to the more exact one."""
    path, changed, now = _checked(folder), folder.stat().st_mtime_ns, time.time_ns()
    # A service reuses the listing until the folder changes. Just after a change, its clock may hide a second one.
    index = _index(path, changed if now - changed > _SETTLED_NS else now)
    homes = {file_stem(home): home for home in ids}
    found, padded = {}, []
    for name, home in homes.items():
        claims = [
            (entry, next((owner for owner in owners if owner in homes), None))
            for entry, owners in index.get(_unpadded(name), ())
        ]
        entries = [entry for entry, owner in claims if owner == name]
        if not entries and (entries := [entry for entry, owner in claims if owner is None]):
            padded.append(f"{home} and {Path(entries[0]).name}")
        if files := [file for entry in sorted(entries) for file in _files_at(entry)]:
            found[home] = files
    if padded:
        logger.warning("%s ids match pictures only without leading zeros, such as %s.", len(padded), padded[0])
    return found


def _likely_id(name: str) -> str:
    """12_living_room belongs to 12, and flat_12_3 to flat_12."""
    candidates = reversed(_owners(name, is_folder=False)[1:])
    return next((owner for owner in candidates if any(map(str.isdecimal, owner))), name.partition("_")[0] or name)


def group_files(folder: Path) -> dict[str, list[str]]:
    """The pictures by home, where there is no table to give the ids."""
    groups = defaultdict(list)
    for name, entry in sorted(_entries(_checked(folder)), key=lambda pair: pair[1].name):
        groups[name if entry.is_dir() else _likely_id(name)].extend(_files_at(entry.path))
    return {home: files for home, files in groups.items() if files}


def example_name(folder: Path) -> str:
    """For a message: what the folder does hold."""
    return next((f"names such as {entry.name}" for _, entry in _entries(str(folder))), "no pictures")
