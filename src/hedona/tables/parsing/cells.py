"""Cells of any type, and how a rule for one cell is applied to a whole column."""

import math
import re
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Bools

# A few rows are quicker as Python's own values than as a series.
Cells: TypeAlias = pl.Series | list[Any]
# So few rows are read faster as Python's own values.
MAX_ROWS_AS_LISTS = 64

_BLANK_SPELLINGS = (
    "|-|--|---|–|—|−|.|?|??|/|n/a|n.a.|n.a|na|nan|nat|<na>|null|(null)|\\n"
    "|unknown|missing|no data|not available|not known|tbc|tbd|k.a.|k. a.|k.a|keine angabe|unbekannt|n.c.|n/c|inconnu"
    "|non renseigné|n.d.|n/d|sconosciuto|non disponibile|desconocido|sin datos|s/d|未知|暂无|暂无数据|不详"
)
_BLANKS = frozenset(_BLANK_SPELLINGS.split("|"))
_MAX_BLANK_CHARACTERS = 15  # longer cells need not be lowered and looked up
# A spreadsheet's errors in any language end in ! or ?, but for "not available" and a column that was too narrow.
_ERROR = r"(?i)^#(?:[¡¿]?[^\W\d][\w/]{1,12}[!?]|n/?[ad]|nv|#{2,})$"
_INVISIBLE = "\0\u200b\u200e\u200f\ufeff"


def cells_of(texts: Array) -> Cells:
    """An array of texts and None, in whichever form is read faster."""
    listed: list[Any] = texts.tolist()
    return listed if len(listed) <= MAX_ROWS_AS_LISTS else pl.Series(values=listed, dtype=pl.String)


def text_of(cell: Any) -> str:
    """A cell as trimmed text, empty where there is nothing. A whole number has no ".0"."""
    if isinstance(cell, str):
        text = cell.strip().strip(_INVISIBLE)
        return text[2:-1] if text.startswith('="') and text.endswith('"') else text  # how exports guard zeros
    if isinstance(cell, float):
        if math.isnan(cell):
            return ""
        return str(int(cell)) if cell.is_integer() else repr(cell)
    if isinstance(cell, list | tuple):
        return "; ".join(map(text_of, cell))
    return "" if cell is None else str(cell)


def filled(cell: Any) -> str | None:
    """A cell's text, or None where it only says that there is nothing to say."""
    text = text_of(cell)
    is_blank = len(text) <= _MAX_BLANK_CHARACTERS and text.lower() in _BLANKS
    return None if is_blank or _is_error(text) else text


def _is_error(cell: Any) -> bool:
    return isinstance(cell, str) and cell.startswith("#") and re.match(_ERROR, cell) is not None


def error_cells(cells: Cells) -> Bools | None:
    """The cells that hold a spreadsheet's error, such as #DIV/0!, or None if there is none. They read as blank."""
    if isinstance(cells, list):
        return np.array(list(map(_is_error, cells))) if any(map(_is_error, cells)) else None
    if cells.dtype != pl.String or not cells.str.starts_with("#").any():
        return None
    return cells.str.contains(_ERROR).fill_null(False).to_numpy()


def map_cells(cells: Cells, rule: Callable[[Any], Any], dtype: Any = object) -> Array:
    """Apply `rule` to every cell, calling it once for each distinct value."""
    if isinstance(cells, list):
        return np.fromiter(map(rule, cells), dtype, len(cells))
    if cells.dtype.is_nested():
        return map_cells(cells.to_list(), rule, dtype)
    distinct = cells.drop_nulls().unique()
    results = map_cells([*distinct.to_list(), None], rule, dtype)
    if distinct.is_empty():
        return results[np.zeros(len(cells), int)]
    if cells.dtype == pl.String:
        places = cells.cast(pl.Enum(distinct)).to_physical().cast(pl.UInt32)
    else:
        places = cells.replace_strict(distinct, pl.Series(np.arange(len(distinct))), default=None)
    return results.take(places.fill_null(len(distinct)).to_numpy(), axis=0)


def map_texts(cells: Cells, rule: Callable[[str], str | None]) -> Array:
    """Apply `rule` to the text of every filled cell. A blank cell or an empty result gives None."""

    def of_cell(cell: Any) -> str | None:
        text = filled(cell)
        return (rule(text) or None) if text else None

    return map_cells(cells, of_cell)


def count_texts(cells: pl.Series) -> dict[str, int]:
    """How often each filled cell occurs, commonest first, whatever the order of the rows."""
    counts: dict[str, int] = {}
    for cell, count in cells.alias("cell").value_counts().iter_rows():
        text = filled(cell)
        if text is not None:
            counts[text] = counts.get(text, 0) + count
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))


def sample_cells(cells: pl.Series, max_cells: int) -> pl.Series:
    """At most `max_cells` of the cells that are not null, at even steps over the column."""
    present = cells.drop_nulls()
    if len(present) <= max_cells:
        return present
    return present.gather_every(math.ceil(len(present) / max_cells))
