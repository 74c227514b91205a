"""A home's id as part of a file's name."""

import re
import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from hedona.core.errors import HedonaError
from hedona.files.atomic import scratch_folder

_UNSAFE = re.compile(r'[\x00-\x1f/\\:*?"<>|%]|^\.|[. ]$')
# Windows takes these names for devices, with any suffix.
_DEVICE = re.compile(r"(?:CON|PRN|AUX|NUL|(?:COM|LPT)[0-9¹²³])(?:\.|$)", re.IGNORECASE)


def _escaped(character: str) -> str:
    return f"%{ord(character):02X}"


def file_stem(home: str) -> str:
    """What cannot stand in a name is written as in a URL, so that 12/3 becomes 12%2F3."""
    stem = _UNSAFE.sub(lambda found: _escaped(found[0]), unicodedata.normalize("NFC", home))
    if sys.platform == "win32" and _DEVICE.match(stem):
        return _escaped(stem[0]) + stem[1:]
    return stem


def _ignores_case(folder: Path) -> bool:
    with scratch_folder(folder, folder) as scratch:
        (scratch / "a").touch()
        return (scratch / "A").exists()


def refuse_shared_names(homes: Iterable[str], folder: Path) -> None:
    """Stop before one home's file replaces another's, as a1.jpg replaces A1.jpg on Windows and macOS."""
    by_name: dict[str, str] = {}
    for home in homes:
        other = by_name.setdefault(home.casefold(), home)
        if other == home:
            continue
        if _ignores_case(folder):
            raise HedonaError(f"The ids {other!r} and {home!r} would share a file in {folder}. Change one of them.")
        return
