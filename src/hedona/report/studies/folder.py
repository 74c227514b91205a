"""A study's tables, read back from its folder."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.report.formatting import BLANK, Money, is_known, number
from hedona.report.page import Table

Row: TypeAlias = dict[str, Any]
MAX_LISTED = 10
# Columns that are names though they may look like numbers.
_NAMES = (
    "home id model reference fold by segment source column attribute level from to per phrase detail certificate name"
)


@dataclass(frozen=True)
class StudyFolder:
    path: Path
    unit: str

    def frame(self, stem: str) -> pl.DataFrame:
        """Empty if the study has no such table."""
        file = self.path / f"{stem}.csv"
        if not file.is_file():
            return pl.DataFrame()
        types = dict.fromkeys(_NAMES.split(), pl.String)
        try:
            with file.open("rb") as stream:
                frame = pl.read_csv(stream, infer_schema_length=None, schema_overrides=types)
        except pl.exceptions.PolarsError as error:
            raise ValueError(f"{file.name} cannot be read") from error
        # The apostrophe kept a spreadsheet from running the cell.
        return frame.with_columns(pl.col(pl.String).str.replace(r"^'(\s*[=+\-@])", "$1"))

    def rows(self, stem: str) -> list[Row]:
        return self.frame(stem).to_dicts()

    def money(self, prices: Iterable[Any]) -> Money:
        known = [price for price in prices if is_known(price) and price > 0]
        return Money.of(known, self.unit) if known else Money(self.unit)


def grouped(rows: Iterable[Row], key: str) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[key], []).append(row)
    return groups


def figures(rows: Iterable[Row], *keys: str) -> Floats:
    """A column a key, with NaN for what is empty."""
    return np.array([[row[key] for key in keys] for row in rows], float).reshape(-1, len(keys))


def interval(low: Any, high: Any, places: int, unit: str = "", signed: bool = False) -> str:
    known = is_known(low) and is_known(high)
    return " to ".join(number(end, places, signed) + unit for end in (low, high)) if known else BLANK


def first_rows(title: str, header: list[str], rows: list[list[str]], total: int, stem: str, text: int) -> Table | None:
    """The head of a long table, with a pointer to the rest."""
    note = f"{len(rows)} of {total:,}. All are in {stem}.csv." if total > len(rows) else ""
    return Table(title, header, rows, note, text_columns=text, wide=True) if rows else None
