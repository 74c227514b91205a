"""CSV and its relatives, whole or a block at a time."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import polars as pl

from hedona.core.errors import HedonaError
from hedona.tables.io.limits import MAX_CELL_CHARACTERS, check_cell
from hedona.tables.io.tidying import HEAD_ROWS, Layout, find_layout, tidy

_SEPARATORS = ("\t", ";", "|", ",", "，", " ")
_HEAD_CHARACTERS = 1 << 20


def _records(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), 1 << 30))
    lines: Iterable[str] = io.StringIO(text, newline="")
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_separator(head: str) -> str:
    """The separator that cuts the most rows into one number of cells. Decimal commas do not cut the header."""
    if declared := re.match(r'"?sep=(.)"?\s', head):
        return declared[1]

    def evenness(separator: str) -> tuple[float, int]:
        widths = [len(row) for row in islice(_records(head, separator), HEAD_ROWS) if any(row)]
        width, rows = Counter(reversed(widths)).most_common(1)[0] if widths else (1, 0)
        return (rows / len(widths), width) if width > 1 else (0, 0)

    scores = {separator: evenness(separator) for separator in _SEPARATORS[:-1] if separator in head}
    best = max(scores, key=lambda separator: scores[separator], default=",")
    if scores.get(best, (0, 0))[0] and (best != "," or re.search(r"\D,|,\D", head) or " " not in head):
        return best
    return " " if evenness(" ")[0] > 0.7 and evenness(" ")[1] > 2 else best


def _parse_leniently(text: str, separator: str, width: int, first_line: int) -> pl.DataFrame:
    """Slower than Polars, but it takes inch marks, padding and spare separators, and can name a bad line."""
    rows: list[list[str | None]] = []
    records = _records(text, separator, strict=text.count('"') % 2 == 1)
    try:
        for row in records:
            if any(cell.strip() for cell in row[width:]) or (separator == " " and 0 < len(row) < width):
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
    head = text[:_HEAD_CHARACTERS]
    separator = _find_separator(head[: 1 << 16])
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
        text, line = next(blocks, None), line + grid.height
        yield tidy(grid, layout, is_last=text is None)
