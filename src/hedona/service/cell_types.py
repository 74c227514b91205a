"""Giving an uploaded table's cells their types again. Tables are read as text, and go back out as a workbook."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

import polars as pl

from hedona.tables.parsing.cells import map_cells
from hedona.tables.parsing.numbers import restore_numbers

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d:\d\d(?:\.\d+)?)?")
_TRUTHS = {"true": True, "false": False}
# A spreadsheet has no earlier dates.
_FIRST_YEAR = 1900


def _moment(text: str) -> date | None:
    """A date in ISO form, with its time unless that is midnight."""
    if _MOMENT.fullmatch(text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            if moment.year >= _FIRST_YEAR:
                return moment.date() if moment.time() == time() else moment
    return None


def _typed(text: str) -> Any:
    with suppress(ValueError):
        return float(text)
    return _TRUTHS.get(text, _moment(text) or text)


def _as_stored(cells: pl.Series, texts: Collection[str]) -> pl.Series:
    typed = map_cells(cells, lambda cell: cell if cell is None or cell in texts else _typed(cell))
    return pl.Series(cells.name, typed.tolist(), pl.Object)


def _with_dates(cells: pl.Series) -> pl.Series:
    is_dates = cells.dtype == pl.String and cells.str.contains(f"^{_MOMENT.pattern}$").all()
    return _as_stored(cells, ()) if is_dates else cells


def with_types(table: pl.DataFrame, stored_as_text: Sequence[Collection[str]] | None) -> pl.DataFrame:
    """A workbook's cells as they were stored. A text file stores no types, so a whole column must show its own."""
    if stored_as_text is None:
        return pl.DataFrame([_with_dates(cells) for cells in restore_numbers(table)])
    return pl.DataFrame([_as_stored(cells, texts) for cells, texts in zip(table, stored_as_text, strict=True)])
