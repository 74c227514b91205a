"""`hedona photos`: sort a folder of listing photos, and write a table, montages and a contact sheet."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from PIL import Image

from hedona.core.progress import track
from hedona.files.atomic import atomic_file
from hedona.files.naming import file_stem
from hedona.pictures.encoder import Encoder
from hedona.pictures.library import Library, Picture, embeddings_of
from hedona.pictures.montage import MONTAGE_ROOMS, make_montage
from hedona.pictures.prompts import SCORES
from hedona.pictures.sorting import KEPT, Sorter

_SCHEMA = {
    "id": pl.String,
    "file": pl.String,
    "kept": pl.Boolean,
    "dropped_at_stage": pl.Int8,
    "label": pl.String,
    "probability": pl.Float64,
    "best": pl.Boolean,
    "montage_place": pl.String,
} | dict.fromkeys(SCORES, pl.Float64)


def _sorted_rows(photos: list[Picture], sorter: Sorter) -> Iterator[dict[str, Any]]:
    found = sorter.sort(embeddings_of(photos))
    best = found.best_of_each_room().values()
    places = dict(zip(found.montage_rows(), MONTAGE_ROOMS, strict=True))
    for at, photo in enumerate(photos):
        row = {"file": photo.path, "label": found.labels[at], "kept": bool(found.dropped_at[at] == KEPT)}
        if not row["kept"]:
            yield row | {"dropped_at_stage": int(found.dropped_at[at])}
            continue
        if found.labels[at] in sorter.rules.rooms:
            row["probability"] = found.rooms[at].max().round(3)
        scores = dict(zip(SCORES, found.scores[at].round(3), strict=True))
        yield row | {"best": at in best, "montage_place": places.get(at)} | scores


def sort_photos(groups: Mapping[str, list[str]], encoder: Encoder) -> pl.DataFrame:
    """A row for each file of each home. A file that was not sorted has its fault as its label."""
    library = Library(chain(*groups.values()))
    sorter = Sorter.of(encoder)
    rows = []
    for home, photos in zip(groups, library.measure([encoder.job()], list(groups.values())), strict=True):
        found = {row["file"]: row for row in _sorted_rows(photos, sorter)} if photos else {}
        for path in groups[home]:
            unsorted = {"file": path, "label": library.faults.get(path, "duplicate"), "kept": False}
            rows.append({"id": home, "best": False} | found.get(path, unsorted))
    return pl.DataFrame(rows, _SCHEMA)


def montage_files(home: str) -> tuple[str, str]:
    """Where a home's organised and shuffled montages go in the output folder."""
    return f"organised/{file_stem(home)}.jpg", f"shuffled/{file_stem(home)}.jpg"


def write_montages(photos: pl.DataFrame, folder: Path, seed: int) -> int:
    """An organised and a shuffled montage for each home that has a photo for one. Returns how many homes."""
    homes = photos.filter(pl.col("montage_place").is_not_null()).group_by("id").agg("montage_place", "file")
    for home, places, files in track(homes.iter_rows(), "Making montages", len(homes)):
        paths = [files[places.index(room)] if room in places else "" for room in MONTAGE_ROOMS]
        rng = np.random.default_rng([seed, *hashlib.sha256(home.encode()).digest()])
        for name, shuffle in zip(montage_files(home), (None, rng), strict=True):
            with atomic_file(folder / name) as draft:
                Image.fromarray(make_montage(paths, shuffle=shuffle)).save(draft, quality=92)
    return len(homes)
