"""Settling which rungs of the ladder of places a table's addresses give."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from hedona.core.arrays import Array
from hedona.tables.places.ladder import BUILDING, STREET, TOWN, Addresses
from hedona.tables.places.postcodes import infer_postcode_format
from hedona.tables.roles.headers import hints
from hedona.tables.schema import Field, Ladder, Role, Schema

_MIN_SHARE_GIVEN = 0.5  # of the rows, for a part of the address to be relied on
_MIN_SHARE_IN_SHARED_BUILDINGS = 0.05  # with fewer, a building is only another name for a home


def addresses_in(table: pl.DataFrame, schema: Schema) -> Addresses:
    return Addresses(schema, table.to_dict(), table.height)


def with_ladder(schema: Schema, table: pl.DataFrame) -> Schema:
    """The schema with the rungs that add something: neither constant, nor one to one with another."""
    if not schema.headers_of(Role.STREET, Role.ADDRESS, Role.HOUSE):
        return schema
    schema = _with_postcodes_in_line(schema, table)
    schema = _with_town(schema, table)
    addresses = addresses_in(table, schema)
    rungs = []
    if _holds_several_homes(addresses):
        rungs.append(BUILDING)
    if _adds_places(addresses.streets, [addresses.postcodes, addresses.towns]):
        rungs.append(STREET)
    if schema.ladder.town in schema.headers_of(Role.ADDRESS) and _adds_places(addresses.towns, []):
        rungs.append(TOWN)
    return replace(schema, ladder=replace(schema.ladder, rungs=tuple(rungs)))


def _with_postcodes_in_line(schema: Schema, table: pl.DataFrame) -> Schema:
    """Postcodes are taken from one-line addresses where no column has them."""
    lines = schema.headers_of(Role.ADDRESS)
    if not lines or schema.headers_of(Role.POSTCODE):
        return schema
    counts = Counter(filter(None, addresses_in(table, schema).postcodes_in_line()))
    if len(counts) < 2 or counts.total() < _MIN_SHARE_GIVEN * table.height:
        return schema
    return schema.with_fields(replace(schema.field(lines[0]), postcode=infer_postcode_format(counts)))


def _town_candidates(schema: Schema) -> list[Field]:
    towns = [field for field in schema.fields if field.role is Role.DISTRICT and hints(field.header, "town")]
    lines = [field for field in schema.fields if field.role is Role.ADDRESS][:1]
    postcodes = [field for field in schema.fields if field.role is Role.POSTCODE and field.postcode]
    return [*towns, *lines, *postcodes]


def _with_town(schema: Schema, table: pl.DataFrame) -> Schema:
    """The schema with the column that tells streets of one name apart, if the sales lie in several towns."""
    if not schema.headers_of(Role.STREET, Role.ADDRESS):
        return schema
    if any(field.rule == "constant" and hints(field.header, "town") for field in schema.fields):
        return schema
    for field in _town_candidates(schema):
        addresses = addresses_in(table, replace(schema, ladder=Ladder(town=field.header)))
        if np.mean([town is not None for town in addresses.towns]) < _MIN_SHARE_GIVEN:
            continue
        places = pl.DataFrame({"street": as_texts(addresses.street_names), "town": as_texts(addresses.towns)})
        places = places.drop_nulls().unique().sort("street")
        if places["town"].n_unique() < 2:
            return schema
        in_one_town = places.filter(pl.col("street").is_unique())
        return replace(schema, ladder=Ladder(town=field.header, street_towns=dict(in_one_town.iter_rows())))
    return schema


def as_texts(values: Array) -> pl.Series:
    return pl.Series(values.tolist(), dtype=pl.String)


def _holds_several_homes(addresses: Addresses) -> bool:
    """Whether enough buildings have several flats, or several floor areas where flats are not numbered."""
    area = addresses.schema.header_of(Role.AREA)
    homes = as_texts(addresses.flats)
    if homes.null_count() == len(homes) and area:
        homes = pl.Series(addresses.cells[area])
    rows = pl.DataFrame({"building": as_texts(addresses.buildings), "home": homes}).drop_nulls()
    in_shared_buildings = rows.filter(pl.col("home").n_unique().over("building") > 1)
    is_common = len(in_shared_buildings) >= _MIN_SHARE_IN_SHARED_BUILDINGS * addresses.size
    return is_common and _adds_places(addresses.buildings, [addresses.streets, addresses.postcodes])


def _adds_places(places: Array, other_rungs: list[Array]) -> bool:
    count = len(set(places) - {None})
    for other in other_rungs:
        pairs = {pair for pair in zip(places, other, strict=True) if None not in pair}
        if len(pairs) == count == len(set(other) - {None}):
            return False
    return count > 1
