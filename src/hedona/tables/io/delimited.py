"""CSV and its relatives, whole or a block at a time."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import polars as pl

from hedona.core.errors import HedonaError
from hedona.tables.io.layout import HEAD_ROWS, Layout, commonest_width, find_layout
from hedona.tables.io.limits import MAX_CELL_CHARACTERS, check_cell
from hedona.tables.io.tidying import tidy

_SEPARATORS = ("\t", ";", "|", ",", "，")
_HEAD_CHARACTERS = 1 << 20
_SEPARATOR_SAMPLE_CHARACTERS = 1 << 16
# Spaces also part the words of a title, so they need more evidence than other separators.
_MIN_EVENNESS_OF_SPACES = 0.7
_MIN_WIDTH_WITH_SPACES = 3


class _Cut(NamedTuple):
    """How a separator cuts the first rows: the share of them that get the commonest width, and that width."""

    evenness: float = 0.0
    width: int = 0


def _records(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), 1 << 30))
    lines: Iterable[str] = io.StringIO(text, newline="")
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _cut(head: str, separator: str) -> _Cut:
    widths = [len(row) for row in islice(_records(head, separator), HEAD_ROWS) if any(row)]
    width = commonest_width(widths) if widths else 1
    return _Cut(widths.count(width) / len(widths), width) if width > 1 else _Cut()


def _find_separator(head: str) -> str:
    """The separator that cuts the most rows into one number of cells. Decimal commas do not cut the header."""
    declared = re.match(r'"?sep=(.)"?\s', head)
    if declared:
        return declared[1]
    cuts = {separator: _cut(head, separator) for separator in _SEPARATORS if separator in head}
    best = max(cuts, key=lambda separator: cuts[separator], default=",")
    may_be_decimal_commas = best == "," and " " in head and not re.search(r"\D,|,\D", head)
    if cuts.get(best, _Cut()).evenness and not may_be_decimal_commas:
        return best
    by_spaces = _cut(head, " ")
    if by_spaces.evenness > _MIN_EVENNESS_OF_SPACES and by_spaces.width >= _MIN_WIDTH_WITH_SPACES:
        return " "
    return best


def _parse_leniently(text: str, separator: str, width: int, first_line: int) -> pl.DataFrame:
    """Slower than Polars, but it takes inch marks, padding and spare separators, and can name a bad line."""
    rows: list[list[str | None]] = []
    records = _records(text, separator, strict=text.count('"') % 2 == 1)
    try:
        for row in records:
            is_too_long = any(cell.strip() for cell in row[width:])
            is_too_short = separator == " " and 0 < len(row) < width  # spaces cannot show which cell is blank
            if is_too_long or is_too_short:
                raise HedonaError(
                    f"Row {first_line + len(rows)} has {len(row)} cells where the header has {width}: "
                    f"{separator.join(row)[:80]!r}. Put quotation marks around any cell that holds '{separator}'."
                )
            check_cell("", max(map(len, row), default=0))
            rows.append([cell or None for cell in row[:width]] + [None] * (width - len(row)))
    except csv.Error as error:
        line = first_line + len(rows)
        raise HedonaError(f"Row {line} opens a quotation mark that is not closed. Close or remove it.") from error
    return pl.DataFrame(rows, {str(place): pl.String for place in range(width)}, orient="row")


def _parse(text: str, separator: str, width: int, first_line: int) -> pl.DataFrame:
    is_plain = separator.isascii() and separator != " " and f'{separator} "' not in text[:MAX_CELL_CHARACTERS]
    if is_plain:
        # The made-up first line sets the width, whatever the first row holds.
        content = (separator.join("x" * width) + "\n" + text).encode()
        try:
            return pl.read_csv(content, separator=separator, has_header=False, infer_schema=False).slice(1)
        except pl.exceptions.PolarsError:
            pass
    return _parse_leniently(text, separator, width, first_line)


def _split_head(text: str, names: str | None) -> tuple[str, Layout, str]:
    """The separator, the layout, and the text from the first home on."""
    head = text[:_HEAD_CHARACTERS]
    separator = _find_separator(head[:_SEPARATOR_SAMPLE_CHARACTERS])
    layout = find_layout(list(islice(_records(head, separator), HEAD_ROWS)), names)
    records = _records(head, separator)
    for _ in islice(records, layout.start):
        pass
    lines_above = islice(io.StringIO(head, newline=""), records.line_num)  # type: ignore[attr-defined]
    return separator, layout, text[sum(map(len, lines_above)) :]


def read_delimited(blocks: Iterator[str], names: str | None) -> Iterator[pl.DataFrame]:
    """A frame of text for each block of whole rows."""
    blocks = (block.replace("\r\n", "\n").replace("\r", "\n") if "\r" in block else block for block in blocks)
    text: str | None
    separator, layout, text = _split_head(next(blocks, ""), names)
    line = layout.start + 1
    while text is not None:
        grid = _parse(text, separator, len(layout.names), line)
        line += grid.height
        text = next(blocks, None)
        yield tidy(grid, layout, is_last=text is None)
