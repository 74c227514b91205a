"""Inferring a table's schema: the user's word first, then names and cells."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, Kind
from hedona.core.options import Inputs
from hedona.tables.findings import UNREADABLE_DATES
from hedona.tables.homes import to_homes
from hedona.tables.implausible import day_limits
from hedona.tables.parsing.dates import distinct_cells, read_days, settle_order
from hedona.tables.parsing.numbers import commonest
from hedona.tables.parsing.positions import infer_region, read_position, refuse_projected
from hedona.tables.roles.attribute_roles import choose_attribute_role
from hedona.tables.roles.column_profile import ColumnProfile
from hedona.tables.roles.formats import certificate_field, infer_field
from hedona.tables.roles.given_scale import given_schemes
from hedona.tables.roles.headers import hints
from hedona.tables.roles.ladder_inference import with_ladder
from hedona.tables.roles.leaks import copied_share, find_leaks
from hedona.tables.roles.matching import find_column
from hedona.tables.roles.overrides import as_presented, read_overrides
from hedona.tables.roles.property_key import with_property_key
from hedona.tables.roles.rules import NAMED_BY_USER, Choice, TableProfile
from hedona.tables.roles.single_roles import assign_single_roles, best_header
from hedona.tables.schema import ADDRESS_ROLES, PLACE_ROLES, Field, Role, Schema
from hedona.text.certificates import Scheme

logger = logging.getLogger(__name__)

ESTIMATE_NOTE = "kept, but it looks like an asking price or an earlier estimate, so homes to be valued need it too"
COPIED_NOTE = "kept, but many of its cells only repeat the price or one share of it, and those count as unknown"
_MAX_LEAK_ROWS = 2000
_MAX_REGION_ROWS = 20_000


def infer_schema(table: pl.DataFrame, inputs: Inputs, *, priced: bool = True) -> Schema:
    """Learn each column's role and format. Unless `priced`, the table need not have prices."""
    if table.is_empty():
        raise HedonaError("The table has no rows.")
    overrides = read_overrides(inputs)
    chosen = {find_column(name, table.columns): role for name, role in overrides.roles.items()}
    columns = {cells.name: ColumnProfile(cells) for cells in table}
    schemes = given_schemes(inputs.scale, columns, chosen)
    chosen |= dict.fromkeys(schemes, Role.CERTIFICATE)
    profile = assign_single_roles(columns, chosen, priced)
    key = [find_column(name, table.columns) for name in inputs.id]
    profile = _with_key_parts(profile, key)
    schema = Schema(_infer_fields(profile, overrides.decimal, schemes))
    schema = _with_region(schema, table)
    schema = _with_dates(schema, table, overrides.date_order)

    cautions: dict[str, str] = {}
    if schema.price_column:
        sales = _sample_of_sales(schema, table, inputs)
        leaks = _leaking_columns(schema, sales)
        cautions = {name: ESTIMATE_NOTE for name in sales.of_kind(Kind.NUMBER) if hints(name, "estimate")}
        cautions |= {header: f"kept as asked, although {how}" for header, how in leaks.items()}
        reasons = {header: f"it gives the price away ({how})" for header, how in leaks.items() if header not in chosen}
        schema = _with_notes(schema, cautions)
        schema = _leaving_out(schema, "gives the price away", reasons)
        copied = _copied_fields(schema, sales, spared=leaks.keys())
        cautions |= {field.header: field.note for field in copied}
        schema = schema.with_fields(*copied)
    schema = with_ladder(schema, table)
    schema = with_property_key(schema, table, key)
    for name in overrides.labels:
        find_column(name, table.columns)  # a misspelt header is named, as it is under [columns]
    schema = as_presented(replace(schema, quoted=schema.quotation.with_cells_of(table)), inputs)

    _report(schema, cautions.keys())
    return schema


def _report(schema: Schema, cautioned: Collection[str]) -> None:
    for field in schema.fields:
        if field.role is Role.IGNORE and field.note:
            level = logging.WARNING if field.rule == UNREADABLE_DATES else logging.INFO
            logger.log(level, "Column '%s' is left out: %s.", field.header, field.note)
        elif field.header in cautioned:
            logger.warning("Column '%s' is %s.", field.header, field.note)
        elif field.role is Role.PRICE and field.number and field.number.has_unknown_unit:
            logger.warning("Column '%s': %s.", field.header, field.note)


def coordinate_headers(headers: Sequence[str], inputs: Inputs) -> tuple[str, str] | None:
    """The columns that run north and east, going by options and names alone."""

    def header_of(role: Role, named: str | None) -> str | None:
        return best_header(role, headers) if named is None else find_column(named, headers)

    north = header_of(Role.LATITUDE, inputs.latitude)
    east = header_of(Role.LONGITUDE, inputs.longitude)
    return None if north is None or east is None else (north, east)


def _with_key_parts(profile: TableProfile, key: Sequence[str]) -> TableProfile:
    """The parts of a key of several columns describe nothing, unless they name a place."""
    if len(key) < 2:
        return profile
    unassigned = TableProfile(profile.columns, {name: own for name, own in profile.choices.items() if name not in key})
    parts = {}
    for header in key:
        choice = choose_attribute_role(profile.columns[header], unassigned)
        names_a_place = choice.role in {*ADDRESS_ROLES, Role.POSTCODE, Role.DISTRICT}
        parts[header] = choice if names_a_place else Choice(Role.PROPERTY_ID, NAMED_BY_USER)
    return TableProfile(profile.columns, profile.choices | parts)


def _copied_fields(schema: Schema, sales: Homes, spared: Collection[str]) -> list[Field]:
    """The fields in which many cells, but not all, are the price or one share of it."""
    assert sales.prices is not None
    numbers = {name: column.values for name, column in sales.of_kind(Kind.NUMBER).items() if not column.source}
    if sales.prior_prices is not None:
        numbers[schema.singles[Role.PRIOR_PRICE].header] = sales.prior_prices
    copied = []
    for field in schema.fields:
        if field.header in numbers and field.header not in spared and field.role is not Role.AREA:
            share = copied_share(numbers[field.header], sales.prices)
            if share:
                copied.append(replace(field, copied_share=share, note=COPIED_NOTE))
    return copied


def _infer_fields(profile: TableProfile, decimal: str | None, schemes: Mapping[str, Scheme]) -> tuple[Field, ...]:
    file_mark = _file_mark(profile)
    fields = []
    for header, column in profile.columns.items():
        choice = profile.choices.get(header) or choose_attribute_role(column, profile)
        if header in schemes:
            field = certificate_field(column, schemes[header])
        else:
            field = infer_field(column, choice.role, decimal, file_mark)
        fields.append(replace(field, rule=choice.rule, note=choice.note or field.note))
    return tuple(fields)


def _file_mark(profile: TableProfile) -> str | None:
    """The decimal mark that most columns show. Coordinates and dates have points whatever the file's language."""
    exempt = {header for role in (*PLACE_ROLES, Role.DATE) for header in profile.headers_of(role)}
    marks = [column.mark for header, column in profile.columns.items() if header not in exempt]
    return commonest((mark, 1) for mark in marks if mark) or None


def _with_region(schema: Schema, table: pl.DataFrame) -> Schema:
    headers = schema.position_headers
    if not headers:
        return schema
    placed = pl.DataFrame([table[header] for header in headers]).drop_nulls()
    sample = placed.gather_every(1 + len(placed) // _MAX_REGION_ROWS)
    position = read_position(sample.get_columns())
    refuse_projected(position, headers)
    centre, reach_m = infer_region(position)
    if not centre:
        return _leaving_out(schema, "no real position", dict.fromkeys(headers, "it holds no real position"))
    return replace(schema, centre=centre, reach_m=reach_m)


def _with_dates(schema: Schema, table: pl.DataFrame, given_order: str | None) -> Schema:
    header = schema.header_of(Role.DATE)
    if header is None:
        return schema
    order = given_order or settle_order(header, distinct_cells(table[header]))
    dates = replace(schema.field(header), limits=day_limits(read_days(table[header], order)))
    return replace(schema, date_order=order).with_fields(dates)


def _with_notes(schema: Schema, notes: Mapping[str, str]) -> Schema:
    fields = (replace(field, note=notes.get(field.header, field.note)) for field in schema.fields)
    return replace(schema, fields=tuple(fields))


def _leaving_out(schema: Schema, rule: str, reasons: Mapping[str, str]) -> Schema:
    fields = (
        Field(field.header, Role.IGNORE, reasons[field.header], rule=rule) if field.header in reasons else field
        for field in schema.fields
    )
    return replace(schema, fields=tuple(fields))


def _sample_of_sales(schema: Schema, table: pl.DataFrame, inputs: Inputs) -> Homes:
    """Priced rows from all over the table, without the text and pictures that take long to read."""
    unread = {field.header: "" for field in schema.fields if field.role in (Role.TEXT, Role.PICTURE)}
    sample = table.gather_every(1 + len(table) // _MAX_LEAK_ROWS)
    sales = to_homes(sample, _leaving_out(schema, "", unread), inputs, priced=True, report=False)
    assert sales.prices is not None
    return sales.take(np.isfinite(sales.prices))


def _leaking_columns(schema: Schema, sales: Homes) -> dict[str, str]:
    """The headers of the columns that give the price away, and how each does. The floor area is never one."""
    if sales.prices is None or not len(sales):
        return {}
    numbers = {name: column.values for name, column in sales.of_kind(Kind.NUMBER).items()}
    categories = {name: column.values for name, column in sales.of_kind(Kind.CATEGORY).items()}
    leaks = {sales.source_of(name): how for name, how in find_leaks(sales.prices, numbers, categories).items()}
    return {header: how for header, how in leaks.items() if header != schema.header_of(Role.AREA)}
