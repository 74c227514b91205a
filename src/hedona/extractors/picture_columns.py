"""From each home's measured pictures to its columns."""

from collections.abc import Iterable

import numpy as np

from hedona.core.flags import FlagCode
from hedona.core.homes import Column, Kind, Tag
from hedona.core.picture_kinds import PictureKind
from hedona.pictures.green_view import GreenView
from hedona.pictures.library import Picture, embeddings_of
from hedona.pictures.sorting import KEPT, Sorter

OUTDOOR_EMBEDDING = "@photos_outdoor_embedding"
_MONTAGE = "@rooms"
_GREEN_VIEW_INDEX = "gvi"


class PictureColumns:
    """The columns of one kind of picture, missing for each of `size` homes until they are filled.

    Photos are sorted and scored, and with a `green_view` pictures get their Green View Index. `dropped` gives
    the reason for each path that sorting drops. `outdoor_embedding` is the mean of the photos from outdoors alone.
    """

    def __init__(self, kind: str, size: int, width: int, sorter: Sorter | None, green_view: GreenView | None) -> None:
        self._sorter = sorter if kind == PictureKind.PHOTOS else None
        self._green_view = green_view
        self.dropped: dict[str, FlagCode] = {}
        self._paths = np.full(size, None)
        self._embeddings = np.full((size, width), np.nan, np.float32)
        self.outdoor_embedding = Column(Kind.EMBEDDING, np.full_like(self._embeddings, np.nan), kind, kind)
        self.columns = {
            f"@{kind}": Column(Kind.PICTURES, self._paths, kind, kind),
            f"@{kind}_embedding": Column(Kind.EMBEDDING, self._embeddings, kind, kind),
        }
        if self._sorter is not None:
            self.columns[_MONTAGE] = Column(Kind.PICTURES, np.full(size, None), kind, kind)
            for score in self._sorter.rules.scores:
                self.columns[f"photo_{score}"] = Column(Kind.NUMBER, np.full(size, np.nan), kind, f"photos: {score}")
        if self._green_view is not None:
            tags = frozenset({Tag.GREEN})
            self.columns[_GREEN_VIEW_INDEX] = Column(Kind.NUMBER, np.full(size, np.nan), kind, tags=tags)

    def fill(self, homes: Iterable[list[Picture]]) -> None:
        """Fill the columns a home at a time, so that no home's figures depend on another's."""
        for row, pictures in enumerate(homes):
            kept = self._sort(row, pictures, self._sorter) if pictures and self._sorter is not None else pictures
            if not kept:
                continue
            self._paths[row] = tuple(picture.path for picture in kept)
            self._embeddings[row] = embeddings_of(kept).mean(axis=0)
            if self._green_view is not None:
                indices = [self._green_view.index(picture.record) for picture in kept]
                self.columns[_GREEN_VIEW_INDEX].values[row] = np.mean(indices)

    def _sort(self, row: int, photos: list[Picture], sorter: Sorter) -> list[Picture]:
        """Note a home's montage, scores and outdoor embedding, and give the photos that are kept."""
        embeddings = embeddings_of(photos)
        found = sorter.sort(embeddings)
        for at in np.flatnonzero(found.dropped_at != KEPT):
            reason = "no_building" if found.labels[at] in sorter.rules.no_building else found.labels[at]
            self.dropped[photos[at].path] = FlagCode(f"picture_{reason}")
        kept = np.flatnonzero(found.dropped_at == KEPT)
        if len(kept) == 0:
            return []
        montage = tuple("" if at is None else photos[at].path for at in found.montage_rows())
        self.columns[_MONTAGE].values[row] = montage if any(montage) else None
        scores = found.scores[found.scored_rows()].mean(axis=0)
        for score, value in zip(sorter.rules.scores, scores, strict=True):
            self.columns[f"photo_{score}"].values[row] = value
        outdoors = found.outdoor_rows()
        if len(outdoors):
            self.outdoor_embedding.values[row] = embeddings[outdoors].mean(axis=0)
        return [photos[at] for at in kept]
