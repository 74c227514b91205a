"""Finding the header in the first rows of a grid of text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hedona.core.errors import HedonaError
from hedona.core.spelling import spell
from hedona.tables.io.limits import check_width
from hedona.tables.parsing.cells import filled, text_of
from hedona.tables.parsing.dates import may_be_date
from hedona.tables.parsing.number_cells import read_amount
from hedona.tables.parsing.units import CURRENCY_SPELT, MEASURE_SPELT, measures
from hedona.tables.roles.headers import meaning_of
from hedona.text.words import fold

HEAD_ROWS = 60
_MAX_CANDIDATES = 12  # full rows among which the header is looked for
_MAX_SHARE_OF_VALUES = 0.2  # a header may name a few columns by a year
_MAX_CELLS_LOOKED_UP = 100
_ROWS_TRIED_FOR_PRICES = 5
_MIN_SHARE_OF_UNITS = 0.25
_ANY_UNIT = re.compile(r"\(.{1,12}\)|\[[^\"']{1,12}\]|%|°")


@dataclass(frozen=True)
class Layout:
    """A table's column `names`, its `header` cells as written, and the number of rows above its first home."""

    names: list[str]
    header: list[str]
    start: int


class _Row(NamedTuple):
    place: int
    cells: list[str]

    @property
    def filled_count(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def is_wordy(self) -> bool:
        return sum(map(_is_value, self.cells)) <= _MAX_SHARE_OF_VALUES * self.filled_count


def is_unnamed(header: str) -> bool:
    """Whether a header is one that `distinct_names` made up."""
    return re.fullmatch(r"column_\d+", header) is not None


def distinct_names(cells: Iterable[object]) -> list[str]:
    """Trimmed headers. A blank one is named for its place, and a repeated one is numbered."""
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        base = " ".join(text_of(cell).split()).lstrip("@") or f"column_{place}"
        name = base
        copies = 1
        while name in names:
            copies += 1
            name = f"{base}_{copies}"
        names[name] = None
    return list(names)


def commonest_width(widths: Sequence[int]) -> int:
    """The commonest number of cells in a row. A tie goes to the later rows, since titles come first."""
    return Counter(reversed(widths)).most_common(1)[0][0]


def find_layout(head: Sequence[Sequence[str]], names: str | None) -> Layout:
    """The layout of a table from its first rows. `names` are the user's own, separated by commas."""
    texts = [[text_of(cell) for cell in cells] for cells in head]
    rows = [_Row(place, cells) for place, cells in enumerate(texts) if any(cells)]
    if not rows:
        raise HedonaError("The file is empty.")
    widths = [len(row.cells) for row in rows]
    check_width(max(widths))
    width = commonest_width(widths)

    full_rows = _without_titles(rows)
    header = _find_header(full_rows, texts)
    if header is None:
        layout = Layout(distinct_names([""] * width), [], full_rows[0].place)
    else:
        layout = _layout_under(header, texts, width)
    if names is None:
        return layout
    given = names.split(",")
    if len(given) != len(layout.names):
        raise HedonaError(f"{spell('header')} names {len(given)} columns, but the file has {len(layout.names)}.")
    return Layout(distinct_names(given), layout.header, layout.start)


def _without_titles(rows: list[_Row]) -> list[_Row]:
    """The rows that are at least half as full as the fullest. Titles and notes are not."""
    fullest = max(row.filled_count for row in rows)
    enough = min(fullest, max(2, fullest / 2))
    return [row for row in rows if row.filled_count >= enough]


def _find_header(full_rows: list[_Row], texts: list[list[str]]) -> _Row | None:
    """Of the rows of words above the first home, the one most like a header."""
    candidates = full_rows[:_MAX_CANDIDATES]
    above = []
    for row in candidates:
        if row.is_wordy:
            above.append(row)
        elif len(row.cells) > 2:  # two cells may be a note, such as "Year", "2024"
            break
    if not above:
        # A header may hold years, or stand below a few figures. Then the price's name gives it away.
        above = [row for row in candidates if _names_prices(row, texts)]
    return max(above, key=_likeness_to_header, default=None)


def _layout_under(header: _Row, texts: list[list[str]], width: int) -> Layout:
    """A row of units below the header joins it."""
    below = header.place + 1
    if below == len(texts) or not _is_units(texts[below]):
        return Layout(distinct_names(header.cells), header.cells, below)
    units = texts[below] + [""] * width
    labels = [
        f"{name} ({unit.strip('()[]')})" if unit else name for name, unit in zip(header.cells, units, strict=False)
    ]
    return Layout(distinct_names(labels), header.cells, below + 1)


def _is_value(text: str) -> bool:
    """Whether a cell is a number, perhaps with a known unit, or a date."""
    amount = read_amount(text)
    if amount and (not amount.unit or measures(amount.unit)):
        return True
    return may_be_date(text)


def _is_units(row: Sequence[str]) -> bool:
    spellings = [fold(cell).strip("()[]").replace(" ", "") for cell in row if filled(cell)]
    known = sum(text in MEASURE_SPELT or text in CURRENCY_SPELT for text in spellings)
    bracketed = sum(bool(_ANY_UNIT.fullmatch(cell)) for cell in row)
    enough = max(1, _MIN_SHARE_OF_UNITS * len(spellings))
    return known + bracketed >= enough and not any(map(_is_value, row))


def _names_prices(row: _Row, texts: list[list[str]]) -> bool:
    """Whether a cell of the row names the price, and has a value soon below it."""
    rows_below = texts[row.place + 1 :][:_ROWS_TRIED_FOR_PRICES]
    for column, cell in enumerate(row.cells):
        if not _is_value(cell) and meaning_of(cell).concept == "price":
            cells_below = [cells[column] for cells in rows_below if column < len(cells)]
            if any(map(_is_value, cells_below)):
                return True
    return False


def _likeness_to_header(row: _Row) -> tuple[bool, int, int]:
    """A sort key: first words alone, then more names from the vocabulary, then more cells."""
    meanings = map(meaning_of, row.cells[:_MAX_CELLS_LOOKED_UP])
    concepts = {meaning.concept for meaning in meanings if meaning.is_exact}
    return not any(map(_is_value, row.cells)), len(concepts), row.filled_count
