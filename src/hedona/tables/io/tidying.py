"""Dropping the rows and columns of a grid of text that are not part of its table."""

import logging
import re

import numpy as np
import polars as pl

from hedona.tables.io.layout import Layout, is_unnamed
from hedona.tables.parsing.cells import text_of
from hedona.tables.parsing.number_cells import read_amount
from hedona.tables.parsing.numbers import read_numbers
from hedona.text.words import fold

logger = logging.getLogger(__name__)

_MIN_SUMMED = 4  # a sum of fewer numbers may match a home's by chance
_MIN_WIDTH_WITH_FOOTER = 3  # in a narrower table, a row of one cell may be a home
_NOTE = re.compile(r"[:：©#*]|\S \S+ \S|rows|^\W+$")
_TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?totals?|totale|totaux|gesamt(?:summe|ergebnis)?|(?:zwischen)?summe|sum|suma|average|mean"
    r"|mittelwert|durchschnitt|moyenne|promedio|合计|总计|小计|平均值?)(?: general| generale)?(?:\W*|\W+\d.*)"
)
_TOTAL_SIEVE = r"(?i)^\W*(?:grand|sub|tot|ges|zwi|sum|ave|mea|mit|dur|moy|pro|合计|总计|小计|平均)"


def tidy(grid: pl.DataFrame, layout: Layout, *, is_last: bool = True) -> pl.DataFrame:
    """Name the columns, and drop empty rows, repeats of the header, totals and footnotes."""
    grid.columns = [str(place) for place in range(grid.width)]
    # A quick sieve on each row's first cell, so that few rows are looked at one by one.
    lead = _first_filled_cells(grid)
    first_name = next((name for name in layout.header if name), "")
    repeats_header = lead.str.strip_chars("\ufeff ") == first_name
    suspects = lead.is_null() | lead.str.contains(_TOTAL_SIEVE) | repeats_header
    places = suspects.fill_null(True).arg_true()
    dropped = [
        place
        for place, cells in zip(places, grid[places].iter_rows(), strict=True)
        if _is_not_a_home([text_of(cell) for cell in cells], layout.header)
    ]
    if dropped:
        grid = grid.filter(pl.Series(np.isin(np.arange(grid.height), dropped, invert=True)))
    if is_last:
        grid = _without_footer(grid)
    grid.columns = layout.names
    return grid


def _first_filled_cells(grid: pl.DataFrame) -> pl.Series:
    first_column = grid["0"]
    if not first_column.null_count() and not first_column.str.contains(r"^\s*$").any():
        return first_column
    return grid.select(pl.coalesce(pl.all().str.strip_chars().replace("", None))).to_series()


def _is_not_a_home(row: list[str], header: list[str]) -> bool:
    texts = [cell for cell in row if cell]
    if not texts or texts == [name for name in header if name]:
        return True
    if not _TOTAL.fullmatch(fold(texts[0]).lstrip("*- ")):
        return False
    # A home may be called "Total", but it would have more in it than numbers.
    is_total = len(texts) < len(row) or _all_numbers(texts[1:])
    if is_total:
        logger.info("A row of totals ('%s') is left out.", texts[0])
    return is_total


def _all_numbers(texts: list[str]) -> bool:
    return all(map(read_amount, texts))


def _without_footer(grid: pl.DataFrame) -> pl.DataFrame:
    """Drop the notes under a table, and a last row that has no label but holds a column's sum."""
    while grid.height > 1 and grid.width >= _MIN_WIDTH_WITH_FOOTER:
        last = [text_of(cell) for cell in grid.row(-1)]
        if not _is_note(grid, last) and not _holds_sum(grid, last):
            break
        first_text = next(cell for cell in last if cell)
        logger.info("The last row ('%s') is a note or a total, and is left out.", first_text[:40])
        grid = grid.head(-1)
    return grid


def _is_note(grid: pl.DataFrame, last: list[str]) -> bool:
    texts = [cell for cell in last if cell]
    starts_at_left = bool(last[0]) or not grid["0"].count()
    return len(texts) == 1 and starts_at_left and _NOTE.search(texts[0]) is not None


def _holds_sum(grid: pl.DataFrame, last: list[str]) -> bool:
    texts = [cell for cell in last if cell]
    if grid.height <= _MIN_SUMMED or len(texts) == len(last) or not _all_numbers(texts):
        return False
    for cells, cell in zip(grid, last, strict=True):
        if cell:
            values = read_numbers(cells)
            above = np.nan_to_num(values[:-1])
            if np.count_nonzero(above) >= _MIN_SUMMED and np.isclose(above.sum(), values[-1], rtol=1e-6):
                return True
    return False


def without_blank_columns(table: pl.DataFrame) -> pl.DataFrame:
    """Drop the columns that have neither a name nor a value."""
    kept = [cells for cells in table if not is_unnamed(cells.name) or cells.null_count() < len(cells)]
    return table if len(kept) == table.width else pl.DataFrame(kept)
