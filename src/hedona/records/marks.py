"""The columns in which a registry marks a sale as not at the market price."""

from typing import Any

import numpy as np
import polars as pl

from hedona.core.arrays import Array
from hedona.records.reasons import marked_by
from hedona.records.vocabulary import cell_says, header_says
from hedona.tables.parsing.cells import count_texts, filled, map_cells, sample_cells
from hedona.tables.parsing.number_cells import YES_NO
from hedona.text.words import fold

SAMPLE_SIZE = 20_000
MAX_LEVELS = 200  # lists of validity codes run to about a hundred
_TOPICS = ("valid", "invalid", "why invalid", "count of parcels", "kind of deed")
_ANSWERS = YES_NO | {"0": 0.0, "1": 1.0}


def is_mark_column(cells: pl.Series) -> bool:
    """Whether a column says if a sale is valid, or what kind of deed it is."""
    if not any(header_says(cells.name, topic) for topic in _TOPICS):
        return False
    return 0 < len(count_texts(sample_cells(cells, SAMPLE_SIZE))) <= MAX_LEVELS


def marked_cells(cells: pl.Series) -> tuple[str, ...]:
    """The cells of a column that mark a sale as not at the market price."""
    texts = list(count_texts(cells))
    # Among many codes, 0 and 1 are codes too, and 0 is as likely to mean a valid sale.
    is_coded = sum(text.isdigit() for text in texts) > len({"0", "1"} & set(texts))
    return tuple(text for text in texts if _is_marked(cells.name, text, is_coded))


def _is_marked(header: str, text: str, is_coded: bool) -> bool:
    if header_says(header, "count of parcels"):
        return text.isdigit() and int(text) > 1
    if header_says(header, "why invalid"):
        return not cell_says(text, "no reason") and _ANSWERS.get(fold(text)) != 0
    answer = None if is_coded else _ANSWERS.get(fold(text))
    if header_says(header, "invalid") and answer is not None:
        return answer == 1
    if header_says(header, "valid") and (answer == 0 or cell_says(text, "not valid")):
        return True
    return cell_says(text, "not market")


def reasons_marked(cells: pl.Series) -> Array:
    """For each row, how this column marks it as not a market sale, or None."""
    marked = set(marked_cells(cells))
    if not marked:
        return np.full(len(cells), None, object)

    def reason(cell: Any) -> str | None:
        text = filled(cell)
        return marked_by(cells.name, text) if text is not None and text in marked else None

    return map_cells(cells, reason)
