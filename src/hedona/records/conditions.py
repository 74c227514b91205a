"""Choosing rows by a SQL condition."""

import re
from itertools import product

import polars as pl

from hedona.core.arrays import Bools
from hedona.core.errors import HedonaError
from hedona.core.spelling import spell
from hedona.tables.parsing.dates import read_dates
from hedona.tables.parsing.numbers import read_numbers
from hedona.tables.roles.column_profile import ColumnProfile
from hedona.tables.roles.matching import find_column

_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_QUERY = re.compile(r"\bselect\b|\(\s*(?:from|with|table|values)\b", re.IGNORECASE)
_FILE_READER = re.compile(r"read_(?:csv|parquet|ipc|json)", re.IGNORECASE)
MAX_READINGS_TRIED = 256


def rows_meeting(table: pl.DataFrame, condition: str) -> Bools:
    """The rows for which a condition holds. A column of text counts as numbers or dates where it is compared so.

    >>> rows_meeting(pl.DataFrame({"price": ["90,000", "250,000", None]}), "price > 100000").tolist()
    [False, True, False]
    """
    expression = _parse(condition)
    names = list(dict.fromkeys(expression.meta.root_names()))
    if not names:
        raise HedonaError(f"{spell('where')} names no column: {condition}. Single quotes are for text, not for names.")
    readings = [_readings(table[find_column(name, table.columns)].alias(name)) for name in names]

    faults = []
    for _, columns in zip(range(MAX_READINGS_TRIED), product(*readings), strict=False):
        try:
            holds = pl.DataFrame(columns).select(expression).to_series()
        except pl.exceptions.PolarsError as error:
            faults.append(str(error).partition("\n")[0])
            continue
        if holds.dtype != pl.Boolean or len(holds) != len(table):
            raise HedonaError(f"{spell('where')} takes a condition that is true or false for each row: {condition}")
        return holds.fill_null(False).to_numpy()
    raise HedonaError(f"{spell('where')} does not fit the table: {faults[0]}")


def _parse(condition: str) -> pl.Expr:
    # Polars runs a subquery wherever it stands, and a subquery can read files.
    if _QUERY.search(_QUOTED.sub("", condition)) or _FILE_READER.search(condition):
        raise HedonaError(f"{spell('where')} takes only a condition on the table's columns, and no query.")
    try:
        return pl.sql_expr(condition)
    except pl.exceptions.PolarsError as error:
        raise HedonaError(
            f"{spell('where')} is not a SQL condition: {error}."
            " Put text in 'single' and odd names in \"double\" quotes."
        ) from error


def _readings(cells: pl.Series) -> list[pl.Series]:
    """The ways to read a column, the likeliest first."""
    if cells.dtype.is_temporal():
        return [cells, cells.cast(pl.String)]
    if cells.dtype != pl.String:
        return [cells]
    column = ColumnProfile(cells)
    as_dates = column.is_spelt_date
    readings = []
    if as_dates or not column.counts:
        days = pl.Series(cells.name, read_dates(cells), nan_to_null=True)
        dates = days.floor().cast(pl.Int32).cast(pl.Date)
        # Against a quoted date it is text that is compared, and only ISO dates are in order as text.
        readings += [dates, dates.cast(pl.String)]
    if not as_dates and (column.amounts or not column.counts):
        readings.append(pl.Series(cells.name, read_numbers(cells), nan_to_null=True))
    return [*readings, cells] if as_dates or column.is_numeric else [cells, *readings]
