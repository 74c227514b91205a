"""Photos, aerial pictures and street pictures as embeddings, readable scores and the Green View Index."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np

from hedona.core.errors import HedonaError
from hedona.core.flags import PICTURE_NOUNS, Flag, FlagCode
from hedona.core.homes import Column, Homes, Kind
from hedona.core.options import Inputs
from hedona.extractors.base import Extractor
from hedona.extractors.picture_columns import blank_columns, fill_columns
from hedona.extractors.picture_files import gather_files
from hedona.extractors.placeholders import find_placeholders
from hedona.pictures.encoder import Encoder
from hedona.pictures.green_view import GreenView, write_mask
from hedona.pictures.library import PLACEHOLDER, Library, Picture
from hedona.pictures.sorting import Sorter

logger = logging.getLogger(__name__)


def _with_masks(homes: Iterable[list[Picture]], library: Library, folder: Path) -> Iterator[list[Picture]]:
    """The digest in a mask's name keeps apart files of one name, and keeps a mask from replacing its picture."""
    for pictures in homes:
        for picture in pictures:
            name = f"{Path(picture.path).stem[:200]}-{library.digests[picture.path][:8]}.jpg"
            write_mask(picture.path, picture.record, folder / name)
        yield pictures


@dataclass(frozen=True)
class PictureFeatures(Extractor):
    kinds: tuple[str, ...]
    encoder: Encoder
    sorter: Sorter | None
    green_view: GreenView | None
    placeholders: frozenset[str]

    @classmethod
    def fit(cls, homes: Homes, inputs: Inputs) -> tuple[Self, Homes] | None:
        in_table = {column.modality for column in homes.of_kind(Kind.PICTURES).values()}
        kinds = tuple(kind for kind in PICTURE_NOUNS if getattr(inputs, kind) or kind in in_table)
        if "street" not in kinds and (inputs.segmenter or inputs.green_masks):
            raise HedonaError("--segmenter and --green-masks work on street pictures. Name them with --street.")
        if not kinds:
            return None
        groups = {kind: gather_files(homes, kind, getattr(inputs, kind)) for kind in kinds}
        libraries = {kind: Library(chain(*groups[kind])) for kind in kinds}
        encoder = Encoder.pin(inputs.encoder, inputs.picture_size)
        features = cls(
            kinds,
            encoder,
            Sorter.of(encoder) if "photos" in kinds else None,
            GreenView.of(encoder, inputs.segmenter) if "street" in kinds else None,
            frozenset().union(*(find_placeholders(homes, groups[kind], libraries[kind].digests) for kind in kinds)),
        )
        for kind in kinds:
            homes = features._add_kind(homes, kind, groups[kind], libraries[kind], inputs.green_masks)
            if homes.columns[f"@{kind}"].missing.all():
                cause = ", ".join(sorted(set(libraries[kind].faults.values()))) or "not of a home"
                raise HedonaError(
                    f"No home has a usable {PICTURE_NOUNS[kind]}: they are {cause}. Mend them or leave them out."
                )
        return features, homes

    def add(self, homes: Homes, inputs: Inputs) -> Homes:
        features = self._relocated(inputs)
        for kind in self.kinds:
            groups = gather_files(homes, kind, getattr(inputs, kind))
            homes = features._add_kind(homes, kind, groups, Library(chain(*groups)), inputs.green_masks)
        return homes

    def options_used(self, inputs: Inputs) -> set[str]:
        used = {*self.kinds, "encoder", "picture_size", "segmenter"}
        if "street" in self.kinds:
            used.add("green_masks")
        return used

    def photo_columns(self, groups: Sequence[Sequence[str]]) -> dict[str, Column]:
        """The photo columns with a row for each group of files, such as one home's photos less each in turn."""
        return self._measure("photos", groups, Library(chain(*groups)))

    def _relocated(self, inputs: Inputs) -> Self:
        if inputs.picture_size not in (None, self.encoder.side):
            raise HedonaError(f"The model was fitted with --picture-size {self.encoder.side}. Leave the flag out.")
        encoder, view = replace(self.encoder, weights=self.encoder.weights.found_at(inputs.encoder)), self.green_view
        if view and view.segmenter:
            view = replace(view, segmenter=view.segmenter.found_at(inputs.segmenter))
        elif inputs.segmenter:
            raise HedonaError("The model was fitted without --segmenter. Leave the flag out, or fit again.")
        return replace(self, encoder=encoder, green_view=view)

    def _measure(
        self, kind: str, groups: Sequence[Sequence[str]], library: Library, masks: Path | None = None
    ) -> dict[str, Column]:
        columns = blank_columns(kind, len(groups), self.encoder.width)
        library.reject(dict.fromkeys(self.placeholders, PLACEHOLDER))
        if library.digests:
            jobs = self.green_view.jobs(self.encoder) if self.green_view and kind == "street" else [self.encoder.job()]
            measured = library.measure(jobs, groups)
            if masks and kind == "street":
                measured = _with_masks(measured, library, masks)
            fill_columns(columns, kind, measured, self.sorter)
        return columns

    def _add_kind(
        self, homes: Homes, kind: str, groups: Sequence[Sequence[str]], library: Library, masks: Path | None
    ) -> Homes:
        columns = self._measure(kind, groups, library, masks)
        for name in columns.keys() & homes.columns.keys():
            if homes.columns[name].modality != kind:
                raise HedonaError(
                    f"'{name}' is measured from the pictures and is in the table too. Pass --ignore {name}."
                )
        listed = [name for name, column in homes.of_kind(Kind.PICTURES).items() if column.modality == kind]
        homes = homes.without(listed).with_columns(columns)
        for fault, count in sorted(Counter(library.faults.values()).items()):
            paths = {path for path, found in library.faults.items() if found == fault}
            logger.warning("Left out %s %s %s(s), such as %s.", f"{count:,}", fault, PICTURE_NOUNS[kind], min(paths))
            homes = homes.flagged(
                Flag(FlagCode(f"picture_{fault}"), kind), np.array([not paths.isdisjoint(g) for g in groups])
            )
        code = FlagCode.NO_PHOTOS if kind == "photos" else FlagCode.NO_PICTURE
        return homes.flagged(Flag(code, kind), columns[f"@{kind}"].missing)

    def describe(self) -> dict[str, str]:
        encoder, view = self.encoder, self.green_view
        sizes = ", ".join(
            f"{kind} at {view.side if view and kind == 'street' else encoder.side} px" for kind in self.kinds
        )
        facts = {"picture encoder": str(encoder.weights), "picture preprocessing": f"{sizes}; {encoder.preprocessing}"}
        return facts | ({"segmenter": str(view.segmenter)} if view and view.segmenter else {})
