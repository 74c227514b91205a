"""The one place where tables come in. A file's kind is told from its content, not from its name."""

import gzip
import json
import os
import re
import zlib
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
from hedona.tables.io.tidying import without_blank_columns
from hedona.tables.io.workbooks import read_workbook
from hedona.tables.parsing.dates import carry_order
from hedona.tables.roles.overrides import read_overrides

# With "ascii" in the list, the library takes sound UTF-8 without weighing the others.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "gb18030"]
_JSON_START = re.compile(r'(?:(?://|#|```).*\n)?[\s\[]*\{\s*["}]')
_BLOCK_BYTES = 16 << 20
_PARQUET, _GZIP, _WORKBOOKS = b"PAR1", b"\x1f\x8b", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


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
    for part in chain(parts, [None]):
        while held.height > rows:
            yield held.head(rows)
            held = held.slice(rows)
        if part is not None:
            held = pl.concat([held, part])
    yield held


def _read_file(path: Path, inputs: TableInputs, rows: int | None) -> Iterator[pl.DataFrame]:
    if not path.is_file():
        raise HedonaError(f"{path} is a folder, not a table." if path.is_dir() else f"There is no file {path}.")
    limits.check_size(path.stat().st_size, limits.MAX_FILE_BYTES if rows else limits.MAX_WHOLE_BYTES)
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == _PARQUET:
        parts = _read_parquet(path, rows)
    elif magic in _WORKBOOKS:
        parts = iter([read_workbook(path, inputs)])
    else:
        parts = _read_text(_blocks(_chunks(path, magic.startswith(_GZIP)), rows is not None), inputs)
    for part in parts:
        limits.check_table(part)
        yield part


def _read_parquet(path: Path, rows: int | None) -> Iterator[pl.DataFrame]:
    try:
        scan = pl.scan_parquet(path, glob=False)
        limits.check_width(width := len(scan.collect_schema()))
        height = scan.select(pl.len()).collect().item()
        limits.check_size(4 * height * width, limits.MAX_FILE_BYTES if rows else limits.MAX_WHOLE_BYTES)
        step = max(rows or height, 250_000)
        for start in range(0, max(height, 1), step):
            yield from_polars(scan.slice(start, step).collect())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise HedonaError(f"{path} is a damaged Parquet file. Export it again.") from error


def _chunks(path: Path, packed: bool) -> Iterator[bytes]:
    size = 0
    try:
        with gzip.open(path) if packed else path.open("rb") as file:
            while chunk := file.read(_BLOCK_BYTES):
                size += len(chunk)
                limits.check_unpacked(size, path.stat().st_size)
                limits.check_size(size, limits.MAX_FILE_BYTES)
                yield chunk
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise HedonaError(f"{path} is a damaged or incomplete gzip file. Copy or pack it again.") from error


def _blocks(chunks: Iterator[bytes], split: bool) -> Iterator[bytes]:
    """Runs of whole rows if `split`, as far as rows can be told apart before decoding. Otherwise everything."""
    held: list[bytes] = []
    quotes = size = 0
    for chunk in chunks:
        split = split and b"\0" not in chunk  # as in UTF-16
        if split and held and (end := _end_of_row(chunk, quotes)):
            yield b"".join([*held, chunk[:end]])
            held, quotes, size, chunk = [], 0, 0, chunk[end:]
        held.append(chunk)
        quotes, size = quotes + (chunk.count(b'"') if split else 0), size + len(chunk)
        limits.check_size(size, limits.MAX_WHOLE_BYTES)
    if block := b"".join(held):
        yield block


def _end_of_row(chunk: bytes, quotes: int) -> int:
    """Just past the first line end that is outside quotation marks, or 0."""
    start = 0
    while end := chunk.find(b"\n", start, 1 << 20) + 1:
        quotes += chunk.count(b'"', start, end)
        if quotes % 2 == 0:
            return end
        start = end
    return 0


def _decode(content: bytes, encoding: str | None) -> str:
    from charset_normalizer import from_bytes

    encodings = [encoding] if encoding else _ENCODINGS
    text = from_bytes(content, cp_isolation=encodings, threshold=1.0, preemptive_behaviour=False).best()
    if text is None:
        raise HedonaError(f"The file is not text in {', '.join(encodings)}. Save it as UTF-8, or pass --encoding NAME.")
    return str(text)


def _read_text(blocks: Iterator[bytes], inputs: TableInputs) -> Iterator[pl.DataFrame]:
    texts = (_decode(block, inputs.encoding) for block in blocks)
    first = next(texts, "")
    if first[:4096].count("\0") > len(first[:4096]) / 50:
        raise HedonaError("The file is not a table. Hedona reads CSV, Excel, Parquet and JSON Lines.")
    if _JSON_START.match(first):
        return iter([_read_json("".join([first, *texts]))])
    return read_delimited(chain([first], texts), inputs.header)


def _read_json(text: str) -> pl.DataFrame:
    """A list of objects, or an object a line. Python's parser keeps 19 digits and takes columns of mixed types."""
    if not text.lstrip().startswith("["):
        lines = (line.rstrip(", ") + "," if line.strip() else "" for line in re.split(r"\r\n?|\n", text))
        text = "[" + "\n".join(lines).rstrip(",\n") + "]"
    try:
        return from_records(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise HedonaError(f"The file is not valid JSON Lines: {error}.") from error
