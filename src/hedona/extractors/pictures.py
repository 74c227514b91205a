"""Photos, aerial pictures and street pictures as embeddings, readable scores and the Green View Index."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np

from hedona.core.errors import HedonaError
from hedona.core.flags import PICTURE_NOUNS, Flag, FlagCode
from hedona.core.homes import Column, Homes, Kind
from hedona.core.options import Inputs
from hedona.core.picture_kinds import PictureKind
from hedona.core.spelling import spell
from hedona.extractors.base import Extractor
from hedona.extractors.picture_columns import OUTDOOR_EMBEDDING, PictureColumns
from hedona.extractors.picture_files import gather_files
from hedona.extractors.placeholders import find_placeholders
from hedona.pictures.encoder import Encoder
from hedona.pictures.green_view import GreenView
from hedona.pictures.library import PLACEHOLDER, Library, Picture
from hedona.pictures.sorting import Sorter

logger = logging.getLogger(__name__)


# With the digest and the suffix, a mask's name stays within the 255 that file systems allow.
_MAX_STEM_LETTERS = 200
# Outdoor photos get an embedding of their own if this share of the sales with photos have both them and indoor ones.
_MIN_SHARE_INDOORS_AND_OUT = 0.25


def _with_masks(
    homes: Iterable[list[Picture]], green_view: GreenView, library: Library, folder: Path
) -> Iterator[list[Picture]]:
    """Each home's pictures, with their masks written on the way."""
    for pictures in homes:
        for picture in pictures:
            # The digest keeps apart files of one name, and keeps a mask from replacing its picture.
            name = f"{Path(picture.path).stem[:_MAX_STEM_LETTERS]}-{library.digests[picture.path][:8]}.jpg"
            green_view.write_mask(picture.path, picture.record, folder / name)
        yield pictures


def _with_faults_flagged(homes: Homes, kind: str, groups: Sequence[Sequence[str]], library: Library) -> Homes:
    for fault in sorted(set(library.faults.values())):
        paths = {path for path, found in library.faults.items() if found == fault}
        logger.warning("Left out %s %s %s(s), such as %s.", f"{len(paths):,}", fault, PICTURE_NOUNS[kind], min(paths))
        affected = np.array([not paths.isdisjoint(group) for group in groups])
        homes = homes.flagged(Flag(FlagCode(f"picture_{fault}"), kind), affected)
    return homes


def _with_dropped_flagged(homes: Homes, groups: Sequence[Sequence[str]], dropped: Mapping[str, FlagCode]) -> Homes:
    """Listings often hold plans and logos, so unlike a fault this is no warning."""
    for code in sorted(set(dropped.values())):
        paths = {path for path, reason in dropped.items() if reason == code}
        flag = Flag(code, PictureKind.PHOTOS.value)
        logger.info("Sorting: %s × %s, such as %s.", f"{len(paths):,}", flag.phrase, min(paths))
        homes = homes.flagged(flag, np.array([not paths.isdisjoint(group) for group in groups]))
    return homes


def _often_show_indoors_and_out(homes: Homes) -> bool:
    """Whether the mean of the outdoor photos is often there, and not just the mean of all the photos again."""
    outdoors = homes.columns[OUTDOOR_EMBEDDING]
    of_all = homes.columns[f"@{PictureKind.PHOTOS.value}_embedding"]
    shows_both = ~outdoors.missing & (outdoors.values != of_all.values).any(axis=1)
    return bool(shows_both[~of_all.missing].mean() >= _MIN_SHARE_INDOORS_AND_OUT)


@dataclass(frozen=True)
class PictureFeatures(Extractor):
    """The columns of each of the `kinds` of picture that the sales had.

    `placeholders` are the digests of the files that stood in for a picture in many listings. With
    `outdoors_apart`, the outdoor photos are also pooled on their own: they tell of the plot and the surroundings,
    which a mean with many rooms would drown.
    """

    kinds: tuple[str, ...]
    encoder: Encoder
    sorter: Sorter | None
    green_view: GreenView | None
    placeholders: frozenset[str]
    outdoors_apart: bool = False

    @classmethod
    def fit(cls, homes: Homes, inputs: Inputs) -> tuple[Self, Homes] | None:
        in_table = {column.modality for column in homes.of_kind(Kind.PICTURES).values()}
        kinds = tuple(kind.value for kind in PictureKind if getattr(inputs, kind) or kind in in_table)
        if PictureKind.STREET not in kinds and (inputs.segmenter or inputs.green_masks):
            raise HedonaError(
                f"{spell('segmenter')} and {spell('green_masks')} work on street pictures."
                f" Name them with {spell('street')}."
            )
        if not kinds:
            return None
        groups = {kind: gather_files(homes, kind, getattr(inputs, kind)) for kind in kinds}
        libraries = {kind: Library(chain(*groups[kind])) for kind in kinds}
        placeholders = [find_placeholders(homes, groups[kind], libraries[kind].digests) for kind in kinds]
        encoder = Encoder.pin(inputs.encoder, inputs.picture_size)
        sorter = Sorter.of(encoder) if PictureKind.PHOTOS in kinds else None
        green_view = GreenView.of(encoder, inputs.segmenter) if PictureKind.STREET in kinds else None
        features = cls(kinds, encoder, sorter, green_view, frozenset(chain(*placeholders)), sorter is not None)
        for kind in kinds:
            homes = features._add_kind(homes, kind, groups[kind], libraries[kind], inputs.green_masks)
            if homes.columns[f"@{kind}"].missing.all():
                cause = ", ".join(sorted(set(libraries[kind].faults.values()))) or "not of a home"
                raise HedonaError(
                    f"No home has a usable {PICTURE_NOUNS[kind]}: they are {cause}. Mend them or leave them out."
                )
        if features.outdoors_apart and not _often_show_indoors_and_out(homes):
            return replace(features, outdoors_apart=False), homes.without([OUTDOOR_EMBEDDING])
        return features, homes

    def add(self, homes: Homes, inputs: Inputs) -> Homes:
        features = self._relocated(inputs)
        for kind in self.kinds:
            groups = gather_files(homes, kind, getattr(inputs, kind))
            homes = features._add_kind(homes, kind, groups, Library(chain(*groups)), inputs.green_masks)
        return homes

    def options_used(self, inputs: Inputs) -> set[str]:
        used = {*self.kinds, "encoder", "picture_size", "segmenter"}
        if PictureKind.STREET in self.kinds:
            used.add("green_masks")
        return used

    def photo_columns(self, groups: Sequence[Sequence[str]]) -> dict[str, Column]:
        """The photo columns with a row for each group of files, such as one home's photos less each in turn."""
        return self._measure(PictureKind.PHOTOS.value, groups, Library(chain(*groups))).columns

    def _relocated(self, inputs: Inputs) -> Self:
        """The same features, with the weights where `inputs` says that they are now."""
        if inputs.picture_size not in (None, self.encoder.side):
            raise HedonaError(f"The model was fitted with {spell('picture_size', self.encoder.side)}. Leave it out.")
        encoder = replace(self.encoder, weights=self.encoder.weights.found_at(inputs.encoder))
        green_view = self.green_view
        if green_view and green_view.segmenter:
            green_view = replace(green_view, segmenter=green_view.segmenter.found_at(inputs.segmenter))
        elif inputs.segmenter:
            raise HedonaError(f"The model was fitted without {spell('segmenter')}. Leave it out.")
        return replace(self, encoder=encoder, green_view=green_view)

    def _green_view_of(self, kind: str) -> GreenView | None:
        return self.green_view if kind == PictureKind.STREET else None

    def _measure(
        self, kind: str, groups: Sequence[Sequence[str]], library: Library, masks: Path | None = None
    ) -> PictureColumns:
        green_view = self._green_view_of(kind)
        found = PictureColumns(kind, len(groups), self.encoder.width, self.sorter, green_view)
        library.reject(dict.fromkeys(self.placeholders, PLACEHOLDER))
        if library.digests:
            jobs = green_view.jobs(self.encoder) if green_view else [self.encoder.job()]
            measured = library.measure(jobs, groups)
            if masks and green_view:
                measured = _with_masks(measured, green_view, library, masks)
            found.fill(measured)
        if self.outdoors_apart and kind == PictureKind.PHOTOS:
            found.columns[OUTDOOR_EMBEDDING] = found.outdoor_embedding
        return found

    def _add_kind(
        self, homes: Homes, kind: str, groups: Sequence[Sequence[str]], library: Library, masks: Path | None
    ) -> Homes:
        found = self._measure(kind, groups, library, masks)
        columns = found.columns
        for name in columns.keys() & homes.columns.keys():
            if homes.columns[name].modality != kind:
                raise HedonaError(
                    f"'{name}' is measured from the pictures and is in the table too. Pass {spell('ignore', name)}."
                )
        listed = [name for name, column in homes.of_kind(Kind.PICTURES).items() if column.modality == kind]
        homes = homes.without(listed).with_columns(columns)
        homes = _with_faults_flagged(homes, kind, groups, library)
        homes = _with_dropped_flagged(homes, groups, found.dropped)
        code = FlagCode.NO_PHOTOS if kind == PictureKind.PHOTOS else FlagCode.NO_PICTURE
        return homes.flagged(Flag(code, kind), columns[f"@{kind}"].missing)

    def describe(self) -> dict[str, str]:
        sizes = [f"{kind} at {(self._green_view_of(kind) or self.encoder).side} px" for kind in self.kinds]
        facts = {
            "picture encoder": str(self.encoder.weights),
            "picture preprocessing": f"{', '.join(sizes)}; {self.encoder.preprocessing.name}",
        }
        if self.green_view and self.green_view.segmenter:
            facts["segmenter"] = str(self.green_view.segmenter)
        return facts
