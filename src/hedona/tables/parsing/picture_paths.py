"""Paths to photos in a table's cells. They never lead out of their folder."""

import re
from pathlib import Path

PICTURE_PATH = re.compile(r"\.(?:jpe?g|png|webp|tiff?|bmp|gif|hei[cf]|avif)\b", re.IGNORECASE)
_BETWEEN = re.compile(r"\s*[;|\n]\s*|(?<=\.\w{3})['\"]?,\s*|(?<=\.\w{4})['\"]?,\s*")


def find_pictures(text: str | None, folders: list[Path]) -> tuple[tuple[str, ...] | None, bool]:
    """The files that a cell names inside any of `folders` (resolved ones), and whether some were not there."""
    names = [part.strip("[]'\" ") for part in _BETWEEN.split(text or "")]
    paths = [_inside(name.replace("\\", "/"), folders) for name in names if name]
    found = tuple(path for path in paths if path)
    return found or None, len(found) < len(paths)


def _inside(name: str, folders: list[Path]) -> str | None:
    for folder in folders:
        try:
            path = (folder / name).resolve()
            if path.is_relative_to(folder) and path.is_file():
                return str(path)
        except (OSError, ValueError, RuntimeError):  # too long, a null byte, or a loop of links
            return None
    return None
