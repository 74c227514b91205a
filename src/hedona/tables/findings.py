"""What a user is told about a table's columns and cells."""

import logging

import polars as pl

from hedona.core.flags import FlagCode
from hedona.core.homes import Homes
from hedona.tables.parsing.categories import level_key
from hedona.tables.parsing.cells import count_texts
from hedona.tables.places.addresses import number_key, street_key
from hedona.tables.schema import Field, Role

logger = logging.getLogger(__name__)

UNREADABLE_DATES = "unreadable dates"
_ADDRESS_KEYS = {Role.STREET: street_key, Role.HOUSE: number_key, Role.FLAT: number_key}
_UNUSED_CELLS = frozenset(
    {
        FlagCode.UNREADABLE,
        FlagCode.WRONG_UNIT,
        FlagCode.IMPLAUSIBLE,
        FlagCode.PLACEHOLDER_DATE,
        FlagCode.STRAY_POSITION,
    }
)


def count_distinct(field: Field, cells: pl.Series) -> int:
    """A column's distinct values as the model sees them, so that the spellings of one level count once."""
    texts = count_texts(cells)
    if field.role in _ADDRESS_KEYS:
        return len(set(map(_ADDRESS_KEYS[field.role], texts)))
    if field.postcode and field.levels:
        return len(set(map(field.postcode.full_code, texts)) - {None})
    if field.scale:
        return len(set(map(field.scale.rank, texts)) - {None})
    if field.scheme:
        return len(set(map(field.scheme.rank, texts)) - {None})
    return len(set(map(level_key, texts))) if field.levels else len(texts)


def report_unused_cells(sales: Homes) -> None:
    """Say in one message which of the sales' cells were filled, and count as unknown all the same."""
    counts = [f"{flag.phrase} ({rows.sum():,})" for flag, rows in sales.flags.items() if flag.code in _UNUSED_CELLS]
    if counts:
        logger.warning("Some cells count as unknown: %s. `hedona inspect` lists their rows.", ", ".join(counts))
