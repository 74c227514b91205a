"""Each home's picture files of one kind, from a folder and from paths in the table."""

import logging
from pathlib import Path

from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, Kind
from hedona.core.spelling import spell
from hedona.pictures.matching import example_name, match_files

logger = logging.getLogger(__name__)


def _from_table(homes: Homes, kind: str) -> list[list[str]]:
    cells = [column.values for column in homes.of_kind(Kind.PICTURES).values() if column.modality == kind]
    return [[path for values in cells for path in values[row] or () if path] for row in range(len(homes))]


def _refuse_no_match(homes: Homes, kind: str, folder: Path) -> None:
    if homes.ids is None:
        raise HedonaError(
            f"The pictures in {folder} are matched to homes by id. Name the id column with {spell('id')}."
        )
    # One home may well have no picture, and so may a later part of a long table.
    if len(homes) > 1 and homes.rows[0] == 0:
        raise HedonaError(
            f"No picture in {folder} belongs to any of the homes. Their ids are such as '{homes.ids[0]}', and it holds"
            f" {example_name(folder)}. Name pictures <id>.jpg, <id>_*.jpg or <id>/*, or leave out {spell(kind)}."
        )


def gather_files(homes: Homes, kind: str, folder: Path | None) -> list[list[str]]:
    """The paths of each home's pictures: those in its row, then those that its id matches in `folder`."""
    groups = _from_table(homes, kind)
    if folder is not None:
        ids = [] if homes.ids is None else ["" if home is None else str(home) for home in homes.ids]
        found = match_files(folder, filter(None, ids))
        for group, home in zip(groups, ids, strict=False):
            group.extend(found.get(home, ()))
        if not any(groups):
            _refuse_no_match(homes, kind, folder)
    if folder is not None or any(groups):
        files = len({path for group in groups for path in group})
        matched = sum(map(bool, groups))
        logger.info(
            "%s: %s files match %s of %s homes.", kind.capitalize(), f"{files:,}", f"{matched:,}", f"{len(homes):,}"
        )
    return groups
