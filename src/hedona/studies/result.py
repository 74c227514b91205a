"""A study's result: named frames and a few facts, saved in a folder and loaded again with their types."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.options.keywords import PathLike
from hedona.files.output_folder import RECORDS, OutputFolder
from hedona.tables.io.writing import write_table

FORMAT_VERSION = 1
_RECORD = "study.json"


def csv_files(*tables: str) -> dict[str, str]:
    """The file of each table, where it has the table's own name."""
    return {name: f"{name}.csv" for name in tables}


def _records(folder: PathLike, kind: str) -> Path:
    return Path(folder, RECORDS, kind)


def saved_record(folder: PathLike, kind: str) -> dict[str, Any] | None:
    """The facts and the table names of a saved study, or None if the folder holds none of this kind."""
    file = _records(folder, kind) / _RECORD
    if not file.is_file():
        return None
    try:
        record: dict[str, Any] = json.loads(file.read_bytes())
    except ValueError as error:
        raise _damaged(folder) from error
    if record["format_version"] > FORMAT_VERSION:
        raise HedonaError(f"The study in {folder} is from a newer Hedona. Upgrade this one.")
    return record


def _damaged(folder: PathLike) -> HedonaError:
    return HedonaError(f"The study in {folder} is changed or incomplete. Run it again.")


@dataclass(frozen=True)
class StudyResult:
    """What a study found: Polars frames by name in `tables`, and plain values in `facts`.

    A saved study has a CSV file a table, for people. `load` reads typed copies of them, so a CSV file may be edited.
    """

    # Studies of different kinds can share a folder.
    KIND: ClassVar[str]
    # The file of every table that the study may have, and the other files that `_documents` gives.
    FILES: ClassVar[Mapping[str, str]]
    DOCUMENTS: ClassVar[tuple[str, ...]] = ()

    tables: dict[str, pl.DataFrame]
    facts: dict[str, Any] = field(default_factory=dict)

    @property
    def price_unit(self) -> str:
        """The currency of its sums of money, if the sales named one."""
        return str(self.facts.get("price_unit", ""))

    def rows(self, table: str) -> list[dict[str, Any]]:
        """A table's rows, or none if the study lacks it."""
        return self.tables[table].to_dicts() if table in self.tables else []

    def _documents(self) -> dict[str, str]:
        """The text of each file that is not a table."""
        return {}

    @classmethod
    def check_folder(cls, folder: PathLike, *sources: object, without: Collection[str] = ()) -> None:
        """Refuse, before the work starts, a folder where saving would fail or would replace a user's file.

        `sources` are the study's inputs, of which only paths count. `without` names tables that it will not have.
        """
        files = [file for name, file in cls.FILES.items() if name not in without]
        paths = [source for source in sources if isinstance(source, str | Path)]
        OutputFolder(Path(folder), cls.KIND).check([*files, *cls.DOCUMENTS], *paths)

    def save(self, folder: PathLike) -> None:
        """Write the tables in a folder, in place of all those of an earlier study of this kind."""
        with OutputFolder(Path(folder), self.KIND).writing() as draft:
            records = _records(draft, self.KIND)
            records.mkdir(parents=True)
            for name, table in self.tables.items():
                write_table(table, draft / self.FILES[name])
                write_table(table, records / f"{name}.parquet")
            record = {"format_version": FORMAT_VERSION, "tables": list(self.tables), "facts": self.facts}
            (records / _RECORD).write_text(json.dumps(record), encoding="utf-8")
            for name, text in self._documents().items():
                (draft / name).write_text(text, encoding="utf-8")

    write = save

    @classmethod
    def is_saved_in(cls, folder: PathLike) -> bool:
        """Whether the folder holds a study of this kind."""
        return (_records(folder, cls.KIND) / _RECORD).is_file()

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        """The result that `save` wrote in a folder."""
        record = saved_record(folder, cls.KIND)
        if record is None:
            raise HedonaError(f"{folder} holds no {cls.KIND}.")
        records = _records(folder, cls.KIND)
        try:
            tables = {name: pl.read_parquet(records / f"{name}.parquet", glob=False) for name in record["tables"]}
        except (FileNotFoundError, pl.exceptions.PolarsError) as error:
            raise _damaged(folder) from error
        return cls(tables, record["facts"])
