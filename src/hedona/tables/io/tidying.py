"""Finding the table in a grid of text: its header, and the rows and columns that are not part of it."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.tables.io.limits import check_width
from hedona.tables.parsing.cells import filled, fold, text_of
from hedona.tables.parsing.dates import readings_of
from hedona.tables.parsing.number_cells import read_amount
from hedona.tables.parsing.numbers import read_numbers
from hedona.tables.parsing.units import CURRENCY_SPELT, MEASURE_SPELT, measures
from hedona.tables.roles.headers import meaning_of

logger = logging.getLogger(__name__)

HEAD_ROWS = 60
_TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?totals?|totale|totaux|gesamt(?:summe|ergebnis)?|(?:zwischen)?summe|sum|suma|average|mean"
    r"|mittelwert|durchschnitt|moyenne|promedio|合计|总计|小计|平均值?)(?: general| generale)?(?:\W*|\W+\d.*)"
)
_TOTAL_SIEVE = r"(?i)^\W*(?:grand|sub|tot|ges|zwi|sum|ave|mea|mit|dur|moy|pro|合计|总计|小计|平均)"


@dataclass(frozen=True)
class Layout:
    """`header` is the header's cells as written, and `start` the number of rows above the first home."""

    names: list[str]
    header: list[str]
    start: int


def is_unnamed(header: str) -> bool:
    return re.fullmatch(r"column_\d+", header) is not None


def distinct_names(cells: Iterable[object]) -> list[str]:
    """Trimmed headers. A blank one is named for its place, and a repeated one is numbered."""
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        name = base = " ".join(text_of(cell).split()).lstrip("@") or f"column_{place}"
        copies = 1
        while name in names:
            copies += 1
            name = f"{base}_{copies}"
        names[name] = None
    return list(names)


def _is_value(text: str) -> bool:
    amount = read_amount(text)
    return bool(amount and (not amount.unit or measures(amount.unit))) or bool(np.isfinite(readings_of(text)).any())


def _is_units(row: Sequence[str]) -> bool:
    cells = [fold(cell).strip("()[]").replace(" ", "") for cell in row if filled(cell)]
    known = sum(cell in MEASURE_SPELT or cell in CURRENCY_SPELT for cell in cells)
    known += sum(bool(re.fullmatch(r"\(.{1,12}\)|\[[^\"']{1,12}\]|%|°", cell)) for cell in row)
    return known > 0 and known >= len(cells) / 4 and not any(map(_is_value, row))


def find_layout(head: Sequence[Sequence[str]], names: str | None) -> Layout:
    """The header is the last row of words above the values. Titles and notes above it are passed over."""
    rows = [(place, row) for place, cells in enumerate(head) if any(row := [text_of(cell) for cell in cells])]
    if not rows:
        raise HedonaError("The file is empty.")
    width = Counter(len(row) for _, row in reversed(rows)).most_common(1)[0][0]
    check_width(max(len(row) for _, row in rows))
    fullest = max(sum(map(bool, row)) for _, row in rows)
    full = [(place, row) for place, row in rows if sum(map(bool, row)) >= min(fullest, max(2, fullest / 2))]
    wordy = [(place, row) for place, row in full[:12] if sum(map(_is_value, row)) <= 0.2 * sum(map(bool, row))]
    first_home = next((place for place, row in full if len(row) > 2 and (place, row) not in wordy), HEAD_ROWS)
    above = [(place, row) for place, row in wordy if place < first_home]
    # A header may hold years, or stand below a few figures. Then the price's name gives it away.
    above = above or [(place, row) for place, row in full[:12] if _names_prices(row, head[place + 1 : place + 6])]
    if not above:
        layout = Layout(distinct_names([""] * width), [], full[0][0])
    else:
        place, header = max(above, key=lambda pair: _likeness_to_header(pair[1]))
        labels = list(header)
        if place + 1 < len(head) and _is_units(units := [text_of(cell) for cell in head[place + 1]]):
            place += 1
            labels = [
                f"{a} ({b.strip('()[]')})" if b else a for a, b in zip(header, units + [""] * width, strict=False)
            ]
        layout = Layout(distinct_names(labels), header, place + 1)
    if names is None:
        return layout
    if len(given := names.split(",")) != len(layout.names):
        raise HedonaError(f"--header names {len(given)} columns, but the file has {len(layout.names)}.")
    return Layout(distinct_names(given), layout.header, layout.start)


def _names_prices(row: list[str], below: Sequence[Sequence[str]]) -> bool:
    places = [place for place, cell in enumerate(row) if not _is_value(cell) and meaning_of(cell).concept == "price"]
    return any(_is_value(text_of(cells[place])) for place in places for cells in below if place < len(cells))


def _likeness_to_header(row: list[str]) -> tuple[bool, int, int]:
    concepts = {meaning.concept for cell in row[:100] if (meaning := meaning_of(cell)).is_exact}
    return not any(map(_is_value, row)), len(concepts), sum(map(bool, row))


def tidy(grid: pl.DataFrame, layout: Layout, *, is_last: bool = True) -> pl.DataFrame:
    """Name the columns, and drop empty rows, repeats of the header, totals and footnotes."""
    grid.columns = [str(place) for place in range(grid.width)]
    lead = (
        grid.select(pl.coalesce(pl.all().str.strip_chars().replace("", None)).alias("lead"))["lead"]
        if (_has_ragged_edge(grid))
        else grid["0"]
    )
    first_name = next((name for name in layout.header if name), None)
    suspects = (
        lead.is_null() | lead.str.contains(_TOTAL_SIEVE) | (lead.str.strip_chars("\ufeff ") == (first_name or ""))
    )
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


def _has_ragged_edge(grid: pl.DataFrame) -> bool:
    """Whether some row's first cell is blank, so that its first filled cell must be looked for."""
    return grid["0"].null_count() > 0 or grid["0"].str.contains(r"^\s*$").any()


def _is_not_a_home(row: list[str], header: list[str]) -> bool:
    texts = [cell for cell in row if cell]
    if not texts or texts == [name for name in header if name]:
        return True
    # A home may be called "Total", but it would have more in it than numbers.
    is_total = _TOTAL.fullmatch(fold(texts[0]).lstrip("*- ")) and (len(texts) < len(row) or _all_numbers(texts[1:]))
    if is_total:
        logger.info("A row of totals ('%s') is left out.", texts[0])
    return bool(is_total)


def _all_numbers(texts: list[str]) -> bool:
    return all(map(read_amount, texts))


def _without_footer(grid: pl.DataFrame) -> pl.DataFrame:
    """Drop the notes under a table, and a last row that has no label but holds a column's sum."""
    while grid.height > 1 and grid.width > 2:
        last = [text_of(cell) for cell in grid.row(-1)]
        texts = [cell for cell in last if cell]
        is_note = (
            len(texts) == 1
            and (last[0] or not grid["0"].count())
            and re.search(r"[:：©#*]|\S \S+ \S|rows|^\W+$", texts[0])
        )
        if not is_note and not (grid.height > 4 and len(texts) < len(last) and _holds_sum(grid, last)):
            break
        logger.info("The last row ('%s') is a note or a total, and is left out.", texts[0][:40])
        grid = grid.head(-1)
    return grid


def _holds_sum(grid: pl.DataFrame, last: list[str]) -> bool:
    if not _all_numbers([cell for cell in last if cell]):
        return False
    for cells, cell in zip(grid, last, strict=True):
        values = read_numbers(cells) if cell else np.zeros(1)
        if np.count_nonzero(np.nan_to_num(values[:-1])) > 3 and np.isclose(np.nansum(values[:-1]), values[-1], 1e-6):
            return True
    return False


def without_blank_columns(table: pl.DataFrame) -> pl.DataFrame:
    """Drop the columns that have neither a name nor a value."""
    kept = [cells for cells in table if not is_unnamed(cells.name) or cells.null_count() < len(cells)]
    return table if len(kept) == table.width else pl.DataFrame(kept)
