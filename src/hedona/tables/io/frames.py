"""Tables that are already in memory: Polars and pandas frames, and lists of records."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.tables.io.layout import distinct_names
from hedona.tables.io.limits import check_cell, check_width
from hedona.tables.parsing.cells import MAX_ROWS_AS_LISTS, text_of


def _as_text(cell: Any) -> str | None:
    if isinstance(cell, dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    text = text_of(cell.tolist() if isinstance(cell, np.ndarray | np.generic) else cell)
    # A fourth decimal keeps the number 1.125 from being taken for 1125.
    if isinstance(cell, float) and re.search(r"\.\d{3}$", text):
        return text + "0"
    return text or None


def _series(name: str, cells: list[Any]) -> pl.Series:
    """Numbers stay numbers if the column has nothing else. Anything mixed becomes text."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {int, float} and all(abs(cell) < 2**53 for cell in cells if type(cell) is int):
        return pl.Series(name, cells, pl.Float64 if float in kinds else pl.Int64, strict=False)
    texts = cells if kinds == {str} else [_as_text(cell) for cell in cells]
    check_cell(name, max(map(len, filter(None, texts)), default=0))
    try:
        return pl.Series(name, texts, pl.String)
    except (UnicodeError, TypeError) as error:
        raise HedonaError(f"Column {name!a} holds text that is not valid Unicode.") from error


def from_records(records: Sequence[Any]) -> pl.DataFrame:
    """A list of dicts as a frame. A key that a record lacks is blank."""
    if not all(isinstance(record, Mapping) for record in records):
        raise HedonaError("Each home in a list must be a mapping from column names to values.")
    keys = list({key: None for record in records for key in record})
    check_width(len(keys))
    if not keys:
        return pl.DataFrame([_series("column_1", [None] * len(records))])
    names = zip(distinct_names(keys), keys, strict=True)
    return pl.DataFrame([_series(name, [record.get(key) for record in records]) for name, key in names])


def from_pandas(frame: Any) -> pl.DataFrame:
    """A pandas frame, converted column by column, since objects may be of mixed types and PyArrow may be absent."""
    check_width(frame.shape[1])
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = distinct_names(frame.columns.tolist())
    if len(frame) <= MAX_ROWS_AS_LISTS and all(dtype.kind in "iufO" for dtype in frame.dtypes.tolist()):
        # Taking a column out of pandas costs more than reading so few cells.
        by_column = frame.to_numpy(object, na_value=None).T.tolist()
        return pl.DataFrame([_series(name, cells) for name, cells in zip(names, by_column, strict=True)])
    return pl.DataFrame(
        [_from_pandas_column(name, cells) for name, (_, cells) in zip(names, frame.items(), strict=True)]
    )


def _from_pandas_column(name: str, cells: Any) -> pl.Series:
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biufM":
        values = cells.to_numpy()
        return pl.Series(name, values.astype("datetime64[D]") if cells.dtype.kind == "M" else values)
    if cells.dtype.type is str and getattr(cells.dtype, "storage", None) == "pyarrow" and len(cells):
        texts = pl.Series(name, cells.array.__arrow_array__())
        check_cell(name, texts.str.len_chars().fill_null(0).top_k(1).item())
        return texts
    return _series(name, cells.to_numpy(object, na_value=None).tolist())


def from_polars(frame: pl.DataFrame) -> pl.DataFrame:
    """The same frame with tidy names, and with only numbers, text and dates in it."""
    names = distinct_names(frame.columns)
    usual = [kind.is_numeric() or kind in (pl.String, pl.Date, pl.Boolean, pl.Datetime) for kind in frame.dtypes]
    if all(usual) and names == frame.columns:
        return frame
    columns = []
    for name, cells, is_usual in zip(names, frame, usual, strict=True):
        if cells.dtype in (pl.Categorical, pl.Enum, pl.Null):
            columns.append(cells.cast(pl.String).alias(name))
        else:
            columns.append(cells.alias(name) if is_usual else _series(name, cells.to_list()))
    return pl.DataFrame(columns)


def in_kind(frame: pl.DataFrame, source: Any, keep_index: bool = True) -> Any:
    """A pandas frame, on the same index, if that is what came in. Otherwise the Polars frame."""
    if not hasattr(source, "iloc"):
        return frame
    import pandas as pd

    columns = {column.name: column.to_numpy(writable=True) for column in frame}
    return pd.DataFrame(columns, source.index if keep_index else None, copy=False)
