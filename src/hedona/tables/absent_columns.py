"""Columns that the sales had and a table of homes lacks."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from hedona.core.arrays import Bools
from hedona.core.errors import HedonaError, OptionNeededError
from hedona.core.flags import Flag, FlagCode
from hedona.core.spelling import spell
from hedona.tables.roles.headers import header_key
from hedona.tables.roles.matching import lookalike
from hedona.tables.schema import EARLIER_SALE_ROLES, TIME_ROLES, Role, Schema

logger = logging.getLogger(__name__)

# These do not describe the home, so no value is the worse for lacking them.
_NEVER_MISSED = (
    TIME_ROLES
    | EARLIER_SALE_ROLES
    | {Role.ID, Role.PROPERTY_ID, Role.HOUSE, Role.FLAT, Role.PRICE, Role.DEAL, Role.PICTURE, Role.IGNORE}
)
_MAX_HEADERS_LISTED = 12


def _facts(schema: Schema) -> list[str]:
    return [field.header for field in schema.fields if field.role not in _NEVER_MISSED]


def _listed(headers: Sequence[str]) -> str:
    listed = ", ".join(f"'{header}'" for header in headers[:_MAX_HEADERS_LISTED])
    others = len(headers) - _MAX_HEADERS_LISTED
    return f"{listed} and {others} more" if others > 0 else listed


def refuse_mismatch(schema: Schema, spare: Sequence[str], matches: Mapping[str, str], priced: bool) -> None:
    """Stop if a missing column seems to be there under another name, or if the table is about something else.

    `spare` are the table's headers that were given no use.
    """
    price = schema.price_column
    missing = [header for header in _facts(schema) if header not in matches]
    if priced and price is not None and price not in matches:
        raise HedonaError(
            f"The table lacks the prices, which were in '{price}'. Name them with {spell('price', 'COL')}."
        )
    if missing and not any(matches.get(header) for header in schema.headers):
        raise HedonaError(f"The table has none of the model's columns, which are {_listed(schema.headers)}.")
    lookalikes = {header: lookalike(header, spare) for header in missing}
    named = [f"'{header}' (is it '{other}'?)" for header, other in lookalikes.items() if other]
    if named:
        raise OptionNeededError(
            f"The table lacks {'a column' if len(named) == 1 else 'columns'} that the model uses: {', '.join(named)}.",
            f"Rename yours, or pass {spell('ignore', 'COL')} to treat one as unknown.",
            "If yours is the same thing, give it the model's name. If it is not, remove it.",
        )


def report_absent(schema: Schema, matches: Mapping[str, str]) -> None:
    """Name, in one message, the facts that the table lacks. The user knows of those that they asked to ignore."""
    missing = [header for header in _facts(schema) if header not in matches]
    if missing:
        logger.warning("The table lacks %s. Its homes are read without, and flagged.", _listed(missing))


def flag_absent(
    schema: Schema, table: pl.DataFrame, matches: Mapping[str, str], records: Sequence[Any] | None
) -> dict[Flag, Bools]:
    """For each fact, the rows that do not give it. Of `records`, these are the ones that omit its key."""
    flags = {}
    null_counts = {} if records is None or not table.width else table.null_count().row(0, named=True)
    for header in _facts(schema):
        own_header = matches.get(header)
        if not own_header:
            flags[Flag(FlagCode.NOT_GIVEN, header)] = np.ones(table.height, bool)
        elif records is not None and null_counts[own_header]:
            flags[Flag(FlagCode.NOT_GIVEN, header)] = _omitting(records, table[own_header])
    return flags


def _omitting(records: Sequence[Any], cells: pl.Series) -> Bools:
    sought = header_key(cells.name)
    omitting = np.zeros(len(cells), bool)
    for row in cells.is_null().arg_true():
        record = records[row]
        omitting[row] = cells.name not in record and all(header_key(str(key)) != sought for key in record)
    return omitting
