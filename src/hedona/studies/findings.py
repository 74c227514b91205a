"""A study's tables, and the folder that holds them."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import polars as pl

from hedona.core.errors import HedonaError
from hedona.files.atomic import refuse_overwriting
from hedona.tables.io.writing import write_table


@dataclass(frozen=True)
class Findings:
    """`STEMS` names every table that the study may have. It always has the first."""

    STEMS: ClassVar[tuple[str, ...]] = ()
    tables: dict[str, pl.DataFrame]

    @classmethod
    def check_folder(cls, folder: Path, *sources: Path | None) -> None:
        """Stop before the work is done if it could not be written, or would replace an input."""
        if folder.exists() and not folder.is_dir():
            raise HedonaError(f"{folder} is a file. Name a folder to write the tables in.")
        for stem in cls.STEMS:
            refuse_overwriting(folder / f"{stem}.csv", *sources)

    def write(self, folder: str | os.PathLike[str]) -> None:
        """A CSV file a table. An earlier run's other tables are removed, so that they cannot pass for this one's."""
        is_rerun = Path(folder, f"{self.STEMS[0]}.csv").exists()
        for stem in self.STEMS:
            if stem in self.tables:
                write_table(self.tables[stem], Path(folder, f"{stem}.csv"))
            elif is_rerun:
                Path(folder, f"{stem}.csv").unlink(missing_ok=True)
