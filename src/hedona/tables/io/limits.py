"""The limits on a table. They lie above what real files need, and docs/data.md states them."""

import polars as pl

from hedona.core.errors import HedonaError

MAX_FILE_BYTES = 16 << 30
MAX_WHOLE_BYTES = 2 << 30  # of a file that is held in memory at once
MAX_COLUMNS = 2_000
MAX_CELL_CHARACTERS = 100_000
MAX_SHEET_CELLS = 100_000_000
MAX_PACKING = 200  # tables pack about tenfold
_ANY_PACKING_BYTES = 64 << 20


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HedonaError(f"The table is larger than the limit of {limit >> 30} GB. Split it into several files.")


def check_unpacked(unpacked: int, packed: int) -> None:
    if unpacked > max(_ANY_PACKING_BYTES, MAX_PACKING * packed):
        raise HedonaError(f"The file unpacks to over {MAX_PACKING} times its size, which is the limit. Save it as CSV.")


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise HedonaError(f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Remove some.")


def check_cell(header: str, length: int) -> None:
    if length > MAX_CELL_CHARACTERS:
        raise HedonaError(
            f"Column '{header[:80]}' has a cell of {length:,} characters, and the limit is {MAX_CELL_CHARACTERS:,}. "
            "Shorten it, or look for a quotation mark that is never closed."
        )


def check_table(table: pl.DataFrame) -> None:
    check_width(table.width)
    for column in table:
        if column.dtype == pl.String and column.estimated_size() > MAX_CELL_CHARACTERS:
            long = column.filter(column.str.len_bytes() > MAX_CELL_CHARACTERS)
            check_cell(column.name, max(map(len, long), default=0))
