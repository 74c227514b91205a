"""The one place where tables come in. A file's kind is told from its content, not from its name."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.options.table import TableInputs
from hedona.tables.io import limits
from hedona.tables.io.delimited import read_delimited
from hedona.tables.io.frames import from_pandas, from_polars, from_records
from hedona.tables.io.text_files import read_text
from hedona.tables.io.tidying import without_blank_columns
from hedona.tables.io.workbooks import read_workbook
from hedona.tables.parsing.dates import carry_order
from hedona.tables.roles.overrides import read_overrides

_JSON_START = re.compile(r'(?:(?://|#|```).*\n)?[\s\[]*\{\s*["}]')
_PARQUET_START = b"PAR1"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MIN_PARQUET_ROWS_AT_ONCE = 250_000  # each read has a fixed cost
_MIN_BYTES_PER_CELL = 4
_HEAD_CHARACTERS = 4096
_MAX_SHARE_OF_NULS = 0.02  # exports leave a stray one, and binary files many


def read_table(source: Any, inputs: TableInputs) -> pl.DataFrame:
    """A path, a pandas or Polars frame, or a list of dicts. Cells from text files and workbooks stay text."""
    if isinstance(source, str | os.PathLike):
        return without_blank_columns(pl.concat(_read_file(Path(source), inputs, None), how="vertical"))
    if isinstance(source, list | tuple):
        return from_records(source)
    if isinstance(source, Mapping):
        return from_records([source])
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        table = from_polars(source.collect() if isinstance(source, pl.LazyFrame) else source)
        limits.check_table(table)
        return table
    if type(source).__name__.endswith("DataFrame") and hasattr(source, "iloc"):
        return from_pandas(source)
    raise HedonaError(f"A table is a path, a pandas or Polars frame, or a list of dicts, not {type(source).__name__}.")


def read_batches(source: Any, inputs: TableInputs, rows: int) -> Iterator[pl.DataFrame]:
    """The same table, at most `rows` at a time. There is always a first batch, though it may be empty."""
    batches = _batches(source, inputs, rows)
    first = next(batches)
    if first.height < rows or read_overrides(inputs).date_order:
        return chain([first], batches)
    return carry_order(chain([first], batches))


def _batches(source: Any, inputs: TableInputs, rows: int) -> Iterator[pl.DataFrame]:
    is_file = isinstance(source, str | os.PathLike)
    parts = _read_file(Path(source), inputs, rows) if is_file else iter([read_table(source, inputs)])
    held = next(parts)
    while True:
        while held.height > rows:
            yield held.head(rows)
            held = held.slice(rows)
        part = next(parts, None)
        if part is None:
            break
        held = pl.concat([held, part])
    yield held


def _max_bytes(rows: int | None) -> int:
    """A table that is read `rows` at a time may be larger than one that is held whole."""
    return limits.MAX_FILE_BYTES if rows else limits.MAX_WHOLE_BYTES


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def is_workbook(path: Path) -> bool:
    return _first_bytes(path) in _WORKBOOK_STARTS


def _read_file(path: Path, inputs: TableInputs, rows: int | None) -> Iterator[pl.DataFrame]:
    if not path.is_file():
        raise HedonaError(f"{path} is a folder, not a table." if path.is_dir() else f"There is no file {path}.")
    limits.check_size(path.stat().st_size, _max_bytes(rows))
    if _first_bytes(path) == _PARQUET_START:
        parts = _read_parquet(path, rows)
    elif is_workbook(path):
        parts = iter([read_workbook(path, inputs)])
    else:
        parts = _parse_text(read_text(path, inputs.encoding, in_blocks=rows is not None), inputs)
    for part in parts:
        limits.check_table(part)
        yield part


def _read_parquet(path: Path, rows: int | None) -> Iterator[pl.DataFrame]:
    try:
        scan = pl.scan_parquet(path, glob=False)
        width = len(scan.collect_schema())
        limits.check_width(width)
        height = scan.select(pl.len()).collect().item()
        limits.check_size(_MIN_BYTES_PER_CELL * height * width, _max_bytes(rows))
        step = max(rows or height, _MIN_PARQUET_ROWS_AT_ONCE)
        for start in range(0, max(height, 1), step):
            yield from_polars(scan.slice(start, step).collect())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise HedonaError(f"{path} is a damaged Parquet file. Export it again.") from error


def _parse_text(blocks: Iterator[str], inputs: TableInputs) -> Iterator[pl.DataFrame]:
    first = next(blocks, "")
    head = first[:_HEAD_CHARACTERS]
    if head.count("\0") > _MAX_SHARE_OF_NULS * len(head):
        raise HedonaError("The file is not a table. Hedona reads CSV, Excel, Parquet and JSON Lines.")
    if _JSON_START.match(first):
        return iter([_read_json("".join([first, *blocks]))])
    return read_delimited(chain([first], blocks), inputs.header)


def _read_json(text: str) -> pl.DataFrame:
    """A list of objects, or an object a line. Python's parser keeps 19 digits and takes columns of mixed types."""
    if not text.lstrip().startswith("["):
        lines = (line.rstrip(", ") + "," if line.strip() else "" for line in re.split(r"\r\n?|\n", text))
        text = "[" + "\n".join(lines).rstrip(",\n") + "]"
    try:
        return from_records(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise HedonaError(f"The file is not valid JSON Lines: {error}.") from error
