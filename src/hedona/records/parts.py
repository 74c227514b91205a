"""What each row of a deed is about: a dwelling, an outbuilding, a plot of land, or other premises."""

from enum import IntEnum
from typing import Any

import numpy as np
import polars as pl

from hedona.core.arrays import Bools, Ints
from hedona.records.vocabulary import cell_says, header_says
from hedona.tables.parsing.cells import count_texts, filled, map_cells, sample_cells

SAMPLE_SIZE = 20_000
MAX_KINDS = 300  # a column with more levels describes something else
MIN_SHARE_OF_DWELLINGS = 0.1  # of the filled cells: a flat often comes with a cellar and two parking spaces


class Part(IntEnum):
    """A kind of property. `UNNAMED` is a blank cell, and `UNKNOWN` a word that is not in the vocabulary."""

    DWELLING = 0
    OUTBUILDING = 1
    LAND = 2
    PREMISES = 3
    UNNAMED = 4
    UNKNOWN = 5


# The first that matches counts: "vacant residential lot" is land, and "condo parking" an outbuilding.
_TOPICS = {
    "bare land": Part.LAND,
    "outbuilding": Part.OUTBUILDING,
    "premises": Part.PREMISES,
    "dwelling": Part.DWELLING,
    "land": Part.LAND,
}


def part_named(cell: Any) -> Part:
    """The kind of property that a cell names.

    >>> [part_named(cell).name for cell in ("Maison avec garage", "Detached garage", "Vacant residential lot")]
    ['DWELLING', 'OUTBUILDING', 'LAND']
    """
    text = filled(cell)
    if text is None:
        return Part.UNNAMED
    if cell_says(text, "dwelling") and cell_says(text, "together with") and not cell_says(text, "bare land"):
        return Part.DWELLING
    return next((part for topic, part in _TOPICS.items() if cell_says(text, topic)), Part.UNKNOWN)


def find_kind_column(table: pl.DataFrame) -> str | None:
    """The column that says what kind of property each row is. Of several, the one whose words are best known."""
    known_cells = {}
    for header in table.columns:
        if not header_says(header, "kind of property") or header_says(header, "kind of part"):
            continue
        counts = count_texts(sample_cells(table[header], SAMPLE_SIZE))
        if not 0 < len(counts) <= MAX_KINDS:
            continue
        parts = np.array([part_named(text) for text in counts])
        sizes = np.array(list(counts.values()))
        if sizes[parts == Part.DWELLING].sum() >= MIN_SHARE_OF_DWELLINGS * sizes.sum():
            known_cells[header] = sizes[parts != Part.UNKNOWN].sum()
    return max(known_cells, key=known_cells.__getitem__, default=None)


def parts_of(kinds: pl.Series | None, has_floor_area: Bools | None, size: int) -> Ints:
    """Each row's `Part`. Where no word tells, a row with a floor area is a dwelling, and one without is `UNNAMED`."""
    parts = np.full(size, Part.UNKNOWN, int) if kinds is None else map_cells(kinds, part_named, int)
    if has_floor_area is None:
        return np.where(parts == Part.UNKNOWN, Part.DWELLING, parts)
    is_untold = (parts == Part.UNKNOWN) | (parts == Part.UNNAMED)
    return np.where(is_untold, np.where(has_floor_area, Part.DWELLING, Part.UNNAMED), parts)
