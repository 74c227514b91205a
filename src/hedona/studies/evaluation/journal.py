"""Finished fits on disk, so that a run that was killed goes on where it stopped."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from hedona.core.arrays import Array
from hedona.core.homes import Homes, Kind
from hedona.core.version import VERSION
from hedona.files.atomic import atomic_file

Record = dict[str, Any]
_PATTERN = "fit-*.npz"


def _stamps(pictures: Array) -> list[tuple[int, int]]:
    files = [Path(path) for paths in pictures for path in paths or ()]
    return [(status.st_size, status.st_mtime_ns) for status in (file.stat() for file in files if file.exists())]


def fingerprint(sides: Iterable[Homes], recipe: Any) -> str:
    """A hash of everything that a fit's result depends on."""
    digest = hashlib.sha256(ascii((VERSION, recipe)).encode())
    for homes in sides:
        ids = None if homes.ids is None else homes.ids.tolist()
        digest.update(homes.rows.tobytes() + ascii((ids, homes.digest())).encode())
        for name, column in homes.columns.items():
            digest.update(ascii((name, column.kind, column.modality, column.source, sorted(column.tags))).encode())
            if column.kind is Kind.PICTURES:
                digest.update(ascii((column.values.tolist(), _stamps(column.values))).encode())
    return digest.hexdigest()[:32]


class Journal:
    """The finished fits of a run. Without a folder, it remembers nothing."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def recall(self, key: Callable[[], str], work: Callable[[], Record]) -> tuple[Record, bool]:
        """The work's arrays, and whether they came from an earlier run."""
        if self._folder is None:
            return work(), False
        path = self._folder / _PATTERN.replace("*", key())
        with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(path, allow_pickle=False) as stored:
            return dict(stored), True
        record = work()
        with atomic_file(path) as draft:
            np.savez(draft, allow_pickle=False, **record)
        return record, False

    def clear(self) -> None:
        if self._folder is not None:
            for path in self._folder.glob(_PATTERN):
                path.unlink()
            with suppress(OSError):
                self._folder.rmdir()
