"""Each home's picture files of one kind, from a folder and from paths in the table."""

import logging
from pathlib import Path

from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, Kind
from hedona.pictures.matching import example_name, match_files

logger = logging.getLogger(__name__)


def _from_folder(homes: Homes, kind: str, folder: Path) -> list[list[str]]:
    if homes.ids is None:
        raise HedonaError(f"The pictures in {folder} are matched to homes by id. Name the id column with --id.")
    ids = [None if home is None else str(home) for home in homes.ids]
    found = match_files(folder, filter(None, ids))
    # One home may well have no picture, and so may a later part of a long table.
    if not found and len(homes) > 1 and homes.rows[0] == 0:
        raise HedonaError(
            f"No picture in {folder} belongs to any of the homes. Their ids are such as '{ids[0]}', and it holds"
            f" {example_name(folder)}. Name pictures <id>.jpg, <id>_*.jpg or <id>/*, or leave out --{kind}."
        )
    groups = [found.get(home or "", []) for home in ids]
    files, matched = sum(map(len, found.values())), sum(map(bool, groups))
    logger.info("%s: %s files match %s of %s homes.", folder, f"{files:,}", f"{matched:,}", f"{len(homes):,}")
    return groups


def gather_files(homes: Homes, kind: str, folder: Path | None) -> list[list[str]]:
    groups = _from_folder(homes, kind, folder) if folder else [[] for _ in range(len(homes))]
    for column in homes.of_kind(Kind.PICTURES).values():
        if column.modality == kind:
            groups = [[*group, *filter(None, paths or ())] for group, paths in zip(groups, column.values, strict=True)]
    return groups
