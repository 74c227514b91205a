"""Writing tables, by the suffix of their name. Users' text never becomes a spreadsheet's formula."""

import gzip
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from hedona.core.errors import HedonaError
from hedona.files.atomic import atomic_file

_FORMULA = r"^(?:\s*[=+\-@]|[\t\r])"
_PLAIN_NUMBER = r"^[-+]?\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?$|^-$"
_SHEET_ROWS = 1_048_575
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


def _write_parquet(frames: Frames, path: Path) -> None:
    parts: list[Path] = []
    for frame in frames:
        parts.append(path.with_name(f"{path.name}.{len(parts)}"))
        frame.write_parquet(parts[-1], compression="lz4")
    pl.concat([pl.scan_parquet(part, glob=False) for part in parts], how="vertical_relaxed").sink_parquet(path)


def write_sheet(frames: Frames, path: Path, dress: Callable[[Any, Any, pl.DataFrame], None] | None = None) -> None:
    """Write a workbook in place. `dress(book, sheet, frame)` may set formats before the first frame is written."""
    import xlsxwriter

    options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(path, options | {"constant_memory": True, "remove_timezone": True}) as book:
        sheet, row = book.add_worksheet(), 0
        # Text is always written as text: the library would take "{=A1}" for a formula whatever its options say.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        for place, frame in enumerate(frames):
            if row + frame.height > _SHEET_ROWS:
                raise HedonaError(f"An Excel sheet holds {_SHEET_ROWS:,} rows. Write .csv or .parquet instead.")
            if place == 0:
                if dress:
                    dress(book, sheet, frame)
                sheet.write_row(0, 0, frame.columns)
            for cells in frame.iter_rows():
                row += 1
                sheet.write_row(row, 0, map(_for_excel, cells))


def _for_excel(cell: Any) -> Any:
    """Excel has no NaN, and keeps only 15 digits of a number."""
    if isinstance(cell, float):
        return cell if cell - cell == 0 else None
    return str(cell) if isinstance(cell, int) and abs(cell) >= 10**15 else cell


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


def write_batches(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Write frames with the same columns as one table. The name is checked before the first frame is asked for."""
    write = next((write for suffix, write in _WRITERS.items() if path.name.lower().endswith(suffix)), None)
    if write is None:
        raise HedonaError(f"The name {path.name} should end in one of: {', '.join(_WRITERS)}.")
    frames = iter(frames)
    with atomic_file(path) as draft:
        write(chain([next(frames, pl.DataFrame())], frames), draft)


def write_table(frame: pl.DataFrame, path: Path) -> None:
    write_batches([frame], path)
