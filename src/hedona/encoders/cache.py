"""What encoders have found, by recipe and content. SQLite keeps it whole when a run is killed or two share it."""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeAlias

from hedona.core.arrays import Array
from hedona.core.errors import HedonaError, require_extra

Record: TypeAlias = dict[str, Array]

_TABLE = (
    "CREATE TABLE IF NOT EXISTS records (recipe TEXT, digest TEXT, crc INT, body BLOB, PRIMARY KEY (recipe, digest))"
)


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    require_extra("deep", "A pretrained encoder", "platformdirs", "safetensors")
    from platformdirs import user_cache_dir

    path = Path(os.environ.get("HEDONA_CACHE") or user_cache_dir("hedona"), "embeddings.sqlite")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=120)) as database, database:
            database.execute(_TABLE)
            yield database
    except (sqlite3.Error, OSError) as error:
        raise HedonaError(
            f"The cache {path} cannot be used ({error}). Delete it, or set HEDONA_CACHE to a writable folder."
        ) from error


def recall(recipe: str, digests: Iterable[str]) -> Iterator[tuple[str, Record]]:
    """The records that are there and undamaged."""
    with _database() as database:
        from safetensors.numpy import load

        for digest in digests:
            rows = database.execute("SELECT crc, body FROM records WHERE recipe = ? AND digest = ?", (recipe, digest))
            yield from ((digest, load(body)) for crc, body in rows.fetchall() if zlib.crc32(body) == crc)


def remember(recipe: str, records: Mapping[str, Record]) -> None:
    with _database() as database:
        from safetensors.numpy import save

        bodies = {digest: save(record) for digest, record in records.items()}
        rows = [(recipe, digest, zlib.crc32(body), body) for digest, body in bodies.items()]
        database.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", rows)
