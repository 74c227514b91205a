"""Writing tables, by the suffix of their name. Users' text never becomes a spreadsheet's formula."""

import gzip
import io
import logging
import math
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from hedona.core.errors import HedonaError
from hedona.files.atomic import atomic_file

log = logging.getLogger(__name__)

_FORMULA = r"^(?:\s*[=+\-@]|[\t\r])"
_PLAIN_NUMBER = r"^[-+]?\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?$|^-$"
# Excel's limits: rows below the header, columns, characters in a cell, and the digits that a number keeps.
_SHEET_ROWS = 1_048_575
_SHEET_COLUMNS = 16_384
_CELL_CHARACTERS = 32_767
_EXACT_DIGITS = 15
Frames = Iterator[pl.DataFrame]


def _defused(texts: pl.Series) -> pl.Series:
    risky = (texts.str.contains(_FORMULA) & ~texts.str.contains(_PLAIN_NUMBER)).fill_null(False)
    return ("'" + texts).zip_with(risky, texts).alias(texts.name) if risky.any() else texts


def defuse(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before each header or cell that a spreadsheet would run."""
    names = _defused(pl.Series(frame.columns, dtype=pl.String))
    columns = (_defused(c.cast(pl.String)) if c.dtype in (pl.String, pl.Categorical, pl.Enum) else c for c in frame)
    return pl.DataFrame([cells.alias(name) for name, cells in zip(names, columns, strict=True)])


def _open(path: Path) -> AbstractContextManager[Any]:
    return gzip.open(path, "wb", compresslevel=3) if path.suffix.lower() == ".gz" else path.open("wb")


def _write_csv(frames: Frames, path: Path, separator: str = ",") -> None:
    with _open(path) as file:
        for place, frame in enumerate(frames):
            file.write(defuse(frame).write_csv(separator=separator, include_header=place == 0).encode())


def _write_json_lines(frames: Frames, path: Path) -> None:
    with _open(path) as file:
        for frame in frames:
            file.write(frame.write_ndjson().encode())


@contextmanager
def _os_errors_of_polars() -> Iterator[None]:
    """Polars gives the system's error number only inside its message, as in "(os error 28)"."""
    try:
        yield
    except (OSError, pl.exceptions.PolarsError) as error:
        found = re.search(r"\(os error (\d+)\)", str(error))
        if found is None:
            raise
        number = int(found[1])
        raise OSError(number, os.strerror(number)) from error


def _write_parquet(frames: Frames, path: Path) -> None:
    """Each frame goes to disk first, since a later one may widen a column's type."""
    parts: list[pl.LazyFrame] = []
    for number, frame in enumerate(frames):
        part = path.with_name(f"{path.name}.{number}")
        with _os_errors_of_polars():
            frame.write_parquet(part, compression="lz4")
        parts.append(pl.scan_parquet(part, glob=False))
    with _os_errors_of_polars():
        pl.concat(parts, how="vertical_relaxed").sink_parquet(path)


def write_sheet(frames: Frames, path: Path, dress: Callable[[Any, Any, pl.DataFrame], None] | None = None) -> None:
    """Write a workbook in place. `dress(book, sheet, frame)` may set formats before the first frame is written."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    # The library keeps rows in temporary files, and leaves them behind when it fails.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".hedona-") as scratch:
        options = {
            "strings_to_formulas": False,
            "strings_to_urls": False,
            "default_date_format": "yyyy-mm-dd",
            "constant_memory": True,
            "remove_timezone": True,
            "tmpdir": scratch,
        }
        # Packed in memory: an archive that fails on disk fails again, noisily, when it is garbage collected.
        archive = io.BytesIO()
        book = xlsxwriter.Workbook(archive, options)
        sheet = book.add_worksheet()
        try:
            _fill_sheet(book, sheet, frames, dress)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            with suppress(OSError):
                sheet.row_data_fh.close()
    path.write_bytes(archive.getbuffer())


def _fill_sheet(book: Any, sheet: Any, frames: Frames, dress: Callable[[Any, Any, pl.DataFrame], None] | None) -> None:
    cut_texts = 0

    def write_text(_: Any, row: int, column: int, text: str, *style: Any) -> Any:
        """Always as text: the library takes "{=A1}" for a formula, and drops the rest of a row after a long text."""
        nonlocal cut_texts
        if len(text) > _CELL_CHARACTERS:
            cut_texts += 1
            text = text[: _CELL_CHARACTERS - 1] + "…"
        return sheet.write_string(row, column, text, *style)

    sheet.add_write_handler(str, write_text)
    sheet.freeze_panes(1, 0)
    row = 0
    for place, frame in enumerate(frames):
        if row + frame.height > _SHEET_ROWS:
            raise HedonaError(f"An Excel sheet holds {_SHEET_ROWS:,} rows. Write .csv or .parquet instead.")
        if frame.width > _SHEET_COLUMNS:
            raise HedonaError(f"An Excel sheet holds {_SHEET_COLUMNS:,} columns. Write .csv or .parquet instead.")
        if place == 0:
            if dress:
                dress(book, sheet, frame)
            sheet.write_row(0, 0, frame.columns)
        for cells in frame.iter_rows():
            row += 1
            sheet.write_row(row, 0, map(_for_excel, cells))
    if cut_texts:
        log.warning(
            "Texts cut to the %s characters that an Excel cell holds: %s. CSV and Parquet keep them whole.",
            f"{_CELL_CHARACTERS:,}",
            f"{cut_texts:,}",
        )


def _for_excel(cell: Any) -> Any:
    """A cell as Excel can hold it: it has no NaN or infinity, and would round a long whole number."""
    if isinstance(cell, float) and not math.isfinite(cell):
        return None
    if isinstance(cell, int) and abs(cell) >= 10**_EXACT_DIGITS:
        return str(cell)
    return cell


_WRITERS: dict[str, Callable[[Frames, Path], None]] = {
    ".csv": _write_csv,
    ".csv.gz": _write_csv,
    ".tsv": lambda frames, path: _write_csv(frames, path, "\t"),
    ".xlsx": write_sheet,
    ".parquet": _write_parquet,
    ".jsonl": _write_json_lines,
    ".jsonl.gz": _write_json_lines,
    ".ndjson": _write_json_lines,
}


def _writer_for(path: Path) -> Callable[[Frames, Path], None]:
    for suffix, write in _WRITERS.items():
        if path.name.lower().endswith(suffix):
            return write
    raise HedonaError(f"The name {path.name} should end in one of: {', '.join(_WRITERS)}.")


def check_table_name(path: Path) -> None:
    """Refuse, before the work starts, a name whose suffix is of no format that is written."""
    _writer_for(path)


def write_batches(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Write frames with the same columns as one table. The name is checked before the first frame is asked for."""
    write = _writer_for(path)
    frames = iter(frames)
    with atomic_file(path) as draft:
        write(chain([next(frames, pl.DataFrame())], frames), draft)


def write_table(frame: pl.DataFrame, path: Path) -> None:
    """Write one frame, whole or not at all."""
    write_batches([frame], path)
