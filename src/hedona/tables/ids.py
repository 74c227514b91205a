"""What names a table's rows, and what says which home a row is about."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from hedona.core.arrays import Array
from hedona.tables.parsing.cells import MAX_ROWS_AS_LISTS, Cells, filled, map_cells, map_texts
from hedona.tables.places.addresses import number_key, street_key
from hedona.tables.places.ladder import Addresses, joined
from hedona.tables.roles.headers import names_a_property, names_a_record
from hedona.tables.schema import Field, Role, Schema


def read_ids(cells: Cells) -> Array:
    """Ids as trimmed text, with their leading zeros."""
    if isinstance(cells, list) or len(cells) <= MAX_ROWS_AS_LISTS:
        return map_cells(list(cells), filled)
    if not (cells.dtype == pl.String or cells.dtype.is_integer()):
        return map_cells(cells, filled)
    texts = cells.cast(pl.String)
    ids: Array = texts.to_numpy(writable=True)
    # A run of visible ASCII that ends in a digit needs no trimming, and is no spelling of "blank".
    is_plain = texts.str.contains(r"^[!-~]*\d$").fill_null(True).to_numpy()
    others = np.flatnonzero(~is_plain)
    ids[others] = map_cells(texts.gather(others), filled)
    return ids


def read_property_ids(
    schema: Schema, cells: Mapping[str, Cells], matches: Mapping[str, str], addresses: Addresses, first_row: int
) -> Array | None:
    """Which home each row is about, or None if the table has no column of the schema's key.

    `matches` gives the table's own header for each of the schema's.
    """
    if not any(matches.get(header) for header in schema.property_key):
        return None
    if schema.ladder.identifies_homes:
        return addresses.homes
    if len(schema.property_key) > 1:
        return read_key([schema.field(header) for header in schema.property_key], cells)

    header = schema.property_key[0]
    own_header = matches[header]
    ids = read_ids(cells[header])
    is_a_deeds = own_header != header and names_a_record(own_header)
    if schema.doubts_ids and (is_a_deeds or (not names_a_property(own_header) and _are_row_numbers(ids, first_row))):
        return None
    return ids


def read_key(fields: list[Field], cells: Mapping[str, Cells]) -> Array:
    """Several columns as one id. Only a flat's number may be blank, since a house has none."""
    ordered = sorted(fields, key=lambda field: field.role is Role.FLAT)
    required = sum(field.role is not Role.FLAT for field in fields)
    return joined([_key_part(field, cells[field.header]) for field in ordered], "/", required)


def _key_part(field: Field, cells: Cells) -> Array:
    if field.postcode and field.role is Role.POSTCODE:
        return map_texts(cells, field.postcode.full_code)
    return map_texts(cells, street_key if field.role in (Role.STREET, Role.ADDRESS) else number_key)


def _are_row_numbers(ids: Array, first_row: int) -> bool:
    """Whether the ids count the table's rows, from 0 or from 1."""
    starts = (first_row, first_row + 1)
    return any(all(text == str(number) for number, text in enumerate(ids, start)) for start in starts)
