"""Finding the columns that say which home a row is about."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hedona.core.arrays import Array
from hedona.tables.ids import read_ids, read_key
from hedona.tables.roles.headers import hints, names_a_property, names_a_record
from hedona.tables.roles.ladder_inference import addresses_in, as_texts
from hedona.tables.roles.rules import NAMED_BY_USER
from hedona.tables.roles.single_roles import RECURRING_CODES
from hedona.tables.schema import TIME_ROLES, Field, Role, Schema

_MIN_SHARE_KEYED = 0.5  # of the rows
_MAX_ROW_NUMBER_PER_ROW = 10  # the table may be a sample of a larger one
_MIN_SHARE_OFTEN_BLANK = 0.05

# A key is shared by the flats of a building if its rows show more floor areas or sales than one home has.
_MAX_AREAS_OF_A_HOME = 2  # before and after an extension
_MAX_SALES_OF_A_HOME = 8
_MAX_SHARE_IN_BUILDINGS = 0.05
_MIN_REPEATED_KEYS = 5  # fewer say nothing of what a repeat means
_MAX_SHARE_RESIZED = 0.5  # of the keys that are repeated
_MAX_SHARE_IN_TWO_DISTRICTS = 0.01
_MAX_NUMBERING_DISTRICTS = 200


def with_property_key(schema: Schema, table: pl.DataFrame, named: Sequence[str]) -> Schema:
    """The schema with the columns that the user `named` as a key of several, or else with the best that it has."""
    schema = replace(schema, doubts_ids=True)
    if len(named) > 1:
        return _with_named_key(schema, table, named)
    for key in (*_parcel_keys(schema, table), *_block_and_lot(schema, table)):
        if _is_one_home_each(_key_values(schema, table, key), schema, table):
            return _with_key(schema, key)

    own_id = _unexplained_id(schema, table)
    address = _address_key(schema)
    if address:
        homes = addresses_in(table, schema).homes
        # An id that never repeats, where addresses do, numbers the deeds.
        is_better = own_id is None or (_has_repeats(homes) and not _has_repeats(read_ids(table[own_id])))
        if is_better and _is_one_home_each(homes, schema, table):
            return replace(schema, property_key=address, ladder=replace(schema.ladder, identifies_homes=True))
    return schema if own_id is None else replace(schema, property_key=(own_id,))


def _with_named_key(schema: Schema, table: pl.DataFrame, named: Sequence[str]) -> Schema:
    """A part that is often blank is the flat's number, which a house lacks."""
    for header in named:
        field = schema.field(header)
        often_blank = np.mean([text is None for text in read_ids(table[header])]) > _MIN_SHARE_OFTEN_BLANK
        if field.role is Role.PROPERTY_ID and often_blank and header != named[0]:
            schema = schema.with_fields(replace(field, role=Role.FLAT))
    return replace(schema, property_key=tuple(named))


def _with_key(schema: Schema, key: tuple[str, ...]) -> Schema:
    """A parcel that needs its lot does not name a row by itself."""
    own_id = schema.singles.get(Role.ID)
    if len(key) > 1 and own_id and own_id.header in key:
        schema = schema.with_fields(replace(own_id, role=Role.PROPERTY_ID))
    return replace(schema, property_key=key)


def _key_values(schema: Schema, table: pl.DataFrame, key: tuple[str, ...]) -> Array:
    if len(key) == 1:
        return read_ids(table[key[0]])
    return read_key([schema.field(header) for header in key], table.to_dict())


def _is_lot(field: Field) -> bool:
    return hints(field.header, "lot number") or hints(field.header, "bare lot")


def _blocks(schema: Schema) -> list[str]:
    return [header for header in schema.headers_of(Role.DISTRICT) if hints(header, "block")]


def _is_parcel(field: Field) -> bool:
    return names_a_property(field.header) or field.rule == RECURRING_CODES


def _parcel_keys(schema: Schema, table: pl.DataFrame) -> list[tuple[str, ...]]:
    """Each column of parcels, with the flat's or lot's number if that tells its rows apart."""
    fields = [schema.field(header) for header in schema.headers_of(Role.PROPERTY_ID, Role.ID)]
    parts = [field for field in fields if field.role is Role.PROPERTY_ID]
    chosen = tuple(field.header for field in parts if field.rule == NAMED_BY_USER)
    if len(chosen) > 1:
        return [chosen]
    # Without blocks to be numbered in, a "particella" is the whole of the parcel's number.
    has_blocks = bool(_blocks(schema))
    lots = [field.header for field in parts if _is_lot(field) and (has_blocks or not _is_parcel(field))]
    flats = (*schema.headers_of(Role.FLAT), *lots)
    keys = []
    for field in fields:
        if field.header not in lots and (field.role is Role.PROPERTY_ID or _is_parcel(field)):
            alone = (field.header,)
            keys.append((*alone, *flats) if flats and _splits(alone, flats, schema, table) else alone)
    return keys


def _splits(key: tuple[str, ...], others: Sequence[str], schema: Schema, table: pl.DataFrame) -> bool:
    """Whether many rows share a key and differ in the other columns."""
    rows = pl.DataFrame({"key": as_texts(_key_values(schema, table, key)), "other": table.select(others).to_struct()})
    split = rows.drop_nulls("key").filter(pl.col("other").n_unique().over("key") > 1)
    return len(split) > _MAX_SHARE_IN_TWO_DISTRICTS * len(rows)


def _block_and_lot(schema: Schema, table: pl.DataFrame) -> list[tuple[str, ...]]:
    """Block and lot, after the borough or section if blocks are numbered anew in each."""
    blocks = _blocks(schema)
    lots = [header for header in schema.headers_of(Role.PROPERTY_ID) if _is_lot(schema.field(header))]
    if not blocks or not lots:
        return []
    key: tuple[str, ...] = (blocks[0], lots[0])
    districts = [field for field in schema.fields if field.role is Role.DISTRICT and field.header not in key]
    for field in sorted(districts, key=lambda field: len(field.levels)):
        if len(field.levels) <= _MAX_NUMBERING_DISTRICTS and _splits(key, [field.header], schema, table):
            key = (field.header, *key)
            break
    flats = schema.headers_of(Role.FLAT)
    return [(*key, *flats) if flats and _splits(key, flats, schema, table) else key]


def _address_key(schema: Schema) -> tuple[str, ...]:
    """The columns that make up a home's address, if they reach the house."""
    streets = schema.headers_of(Role.STREET, Role.ADDRESS)
    if not schema.headers_of(Role.HOUSE, Role.ADDRESS):
        return ()
    places = [schema.ladder.town, *streets] if streets else schema.headers_of(Role.POSTCODE)[:1]
    headers = [*filter(None, places), *schema.headers_of(Role.HOUSE), *schema.headers_of(Role.FLAT)]
    return tuple(dict.fromkeys(headers)) if places else ()


def _unexplained_id(schema: Schema, table: pl.DataFrame) -> str | None:
    """The id column, unless it numbers rows or deeds, or names buildings."""
    header = schema.id_column
    if header is None or names_a_record(header):
        return None
    ids = read_ids(table[header])
    if _is_counter(ids) or _repeats_are_one_deed(ids, schema, table) or _is_shared(ids, schema, table):
        return None
    return header


def _has_repeats(ids: Array) -> bool:
    return bool(as_texts(ids).drop_nulls().is_duplicated().any())


def _is_counter(ids: Array) -> bool:
    texts = [text for text in ids if text is not None]
    if not all(re.fullmatch(r"0|[1-9]\d{0,9}", text) for text in texts) or _has_repeats(ids):
        return False
    return max(map(int, texts), default=0) <= _MAX_ROW_NUMBER_PER_ROW * len(ids)


def _repeats_are_one_deed(ids: Array, schema: Schema, table: pl.DataFrame) -> bool:
    """Whether rows that share an id always share the date and price, yet differ otherwise, as a deed's parts do."""
    of_deed = schema.headers_of(Role.PRICE, *TIME_ROLES)
    if len(of_deed) < 2:
        return False
    rows = pl.DataFrame({"id": as_texts(ids), "deed": table.select(of_deed).to_struct(), "row": table.hash_rows()})
    by_id = rows.drop_nulls("id").group_by("id").agg(pl.col("deed", "row").n_unique()).filter(pl.col("row") > 1)
    return len(by_id) >= _MIN_REPEATED_KEYS and bool((by_id["deed"] == 1).all())


def _is_one_home_each(keys: Array, schema: Schema, table: pl.DataFrame) -> bool:
    is_given = as_texts(keys).is_not_null().sum() >= _MIN_SHARE_KEYED * len(keys)
    return is_given and not _is_shared(keys, schema, table)


def _is_shared(keys: Array, schema: Schema, table: pl.DataFrame) -> bool:
    """Whether a key often covers several homes. Floor areas show that best, and failing those the number of prices."""
    area = schema.header_of(Role.AREA)
    evidence = area or schema.price_column
    if evidence is None:
        return False
    rows = pl.DataFrame({"key": as_texts(keys), "fact": table[evidence]}).drop_nulls()
    by_key = rows.group_by("key").agg(rows=pl.len(), facts=pl.col("fact").n_unique())
    in_buildings = by_key.filter(pl.col("facts") > (_MAX_AREAS_OF_A_HOME if area else _MAX_SALES_OF_A_HOME))
    if in_buildings["rows"].sum() > _MAX_SHARE_IN_BUILDINGS * len(rows):
        return True
    repeated = by_key.filter(pl.col("rows") > 1)
    resized = repeated.filter(pl.col("facts") > 1)
    return bool(area) and len(repeated) >= _MIN_REPEATED_KEYS and len(resized) > _MAX_SHARE_RESIZED * len(repeated)
