"""From each home's measured pictures to its columns."""

from collections.abc import Iterable

import numpy as np

from hedona.core.homes import Column, Kind, Tag
from hedona.pictures.green_view import green_cover
from hedona.pictures.library import Picture, embeddings_of
from hedona.pictures.prompts import SCORES
from hedona.pictures.sorting import KEPT, Sorter


def blank_columns(kind: str, size: int, width: int) -> dict[str, Column]:
    """The columns of one kind of picture, for homes that have none."""
    columns = {
        f"@{kind}": Column(Kind.PICTURES, np.full(size, None), kind, kind),
        f"@{kind}_embedding": Column(Kind.EMBEDDING, np.full((size, width), np.nan, np.float32), kind, kind),
    }
    if kind == "photos":
        columns["@rooms"] = Column(Kind.PICTURES, np.full(size, None), kind, kind)
        for score in SCORES:
            columns[f"photo_{score}"] = Column(Kind.NUMBER, np.full(size, np.nan), kind, f"photos: {score}")
    if kind == "street":
        columns["gvi"] = Column(Kind.NUMBER, np.full(size, np.nan), kind, tags=frozenset({Tag.GREEN}))
    return columns


def fill_columns(columns: dict[str, Column], kind: str, homes: Iterable[list[Picture]], sorter: Sorter | None) -> None:
    """Fill `blank_columns` in place, a home at a time, so that no home's figures depend on another's."""
    for row, pictures in enumerate(homes):
        if pictures and kind == "photos":
            assert sorter
            pictures = _sort(columns, row, pictures, sorter)
        if not pictures:
            continue
        columns[f"@{kind}"].values[row] = tuple(picture.path for picture in pictures)
        columns[f"@{kind}_embedding"].values[row] = embeddings_of(pictures).mean(axis=0)
        if kind == "street":
            columns["gvi"].values[row] = np.mean([green_cover(picture.record).mean() for picture in pictures])


def _sort(columns: dict[str, Column], row: int, photos: list[Picture], sorter: Sorter) -> list[Picture]:
    found = sorter.sort(embeddings_of(photos))
    kept = np.flatnonzero(found.dropped_at == KEPT)
    if len(kept):
        columns["@rooms"].values[row] = tuple("" if at is None else photos[at].path for at in found.montage_rows())
        for score, value in zip(SCORES, found.scores[kept].mean(axis=0), strict=True):
            columns[f"photo_{score}"].values[row] = value
    return [photos[at] for at in kept]
