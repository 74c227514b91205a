"""Inferring a table's schema: the user's word first, then names and cells."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.homes import Kind
from hedona.core.options import Inputs
from hedona.tables.homes import read_position, to_homes
from hedona.tables.parsing.dates import distinct_cells, settle_order
from hedona.tables.parsing.numbers import commonest
from hedona.tables.parsing.positions import infer_region, refuse_projected
from hedona.tables.roles.column_profile import ColumnProfile
from hedona.tables.roles.formats import infer_field
from hedona.tables.roles.headers import hints
from hedona.tables.roles.leaks import find_leaks
from hedona.tables.roles.matching import find_column
from hedona.tables.roles.overrides import read_overrides
from hedona.tables.roles.rules import CLAIMS, best_claimant, coordinate_claim, guess_attribute, no_price_error
from hedona.tables.schema import PLACE_ROLES, SINGLE_ROLES, Field, Role, Schema

logger = logging.getLogger(__name__)

ESTIMATE_NOTE = "kept, but it looks like an asking price or an earlier estimate, so homes to be valued need it too"
_LEAK_ROWS = 2000
_REGION_ROWS = 20_000
# A role is not looked for when one of its rivals is taken, and is given up without its partner.
_RIVALS = {Role.POSITION: {Role.LATITUDE}, Role.YEAR: {Role.DATE}}
_PARTNERS = {Role.LATITUDE: Role.LONGITUDE, Role.LONGITUDE: Role.LATITUDE, Role.MONTH: Role.YEAR, Role.DAY: Role.MONTH}


def infer_schema(table: pl.DataFrame, inputs: Inputs, *, priced: bool = True) -> Schema:
    """Learn each column's role and format. Unless `priced`, the table need not have prices."""
    if table.is_empty():
        raise HedonaError("The table has no rows.")
    given = read_overrides(inputs)
    chosen = {find_column(name, table.columns): role for name, role in given.roles.items()}
    columns = {cells.name: ColumnProfile(cells) for cells in table}
    roles = _single_roles(columns, chosen, priced)
    marks = [c.mark for name, c in columns.items() if c.mark and roles.get(name) not in PLACE_ROLES | {Role.DATE}]
    file_mark = commonest((mark, 1) for mark in marks) or None
    fields = []
    for name, column in columns.items():
        role, reason = (roles[name], "") if name in roles else guess_attribute(column)
        fields.append(Field(name, role, reason) if reason else infer_field(column, role, given.decimal, file_mark))
    schema = _with_region(Schema(tuple(fields)), table)
    if dates := schema.header_of(Role.DATE):
        schema = replace(schema, date_order=given.date_order or settle_order(dates, distinct_cells(table[dates])))
    if schema.price_column:
        schema = _without_leaks(schema, table, inputs, chosen)
    for field in schema.fields:
        if field.role is Role.IGNORE and field.note:
            logger.info("Column '%s' is left out: %s.", field.header, field.note)
        elif field.note.startswith("kept"):
            logger.warning("Column '%s' is %s.", field.header, field.note)
    return schema


def coordinate_headers(headers: Sequence[str], inputs: Inputs) -> tuple[str, str] | None:
    """The columns that run north and east, going by flags and names alone."""
    found = []
    for concept in ("latitude", "longitude"):
        claims = [(claim, name) for name in headers if (claim := coordinate_claim(name, concept)) is not None]
        if (name := getattr(inputs, concept)) is not None:
            found.append(find_column(name, headers))
        elif claims:
            found.append(min(claims)[1])
    return (found[0], found[1]) if len(found) == 2 else None


def _single_roles(columns: dict[str, ColumnProfile], chosen: dict[str, Role], priced: bool) -> dict[str, Role]:
    roles = dict(chosen)
    for role in SINGLE_ROLES:
        if len(named := [name for name in roles if roles[name] is role]) > 1:
            raise HedonaError(f"Only one column can be the {role}, but '{named[0]}' and '{named[1]}' both are.")
    for role in CLAIMS:
        free = [column for name, column in columns.items() if name not in roles]
        if role is Role.DATE and _date_is_split(free, roles):
            continue
        if {role, *_RIVALS.get(role, ())}.isdisjoint(roles.values()):
            best = best_claimant(role, free, must_be_clear=priced and role is Role.PRICE)
            roles |= {best.header: role} if best else {}
    for role, partner in _PARTNERS.items():
        for name in [name for name in roles if roles[name] is role and partner not in roles.values()]:
            if name in chosen:
                raise HedonaError(f"Column '{name}' is the {role}, but no column is the {partner}. Name that too.")
            del roles[name]
    if priced and Role.PRICE not in roles.values():
        raise no_price_error(list(columns.values()))
    return _without_false_friends(roles, columns, chosen)


def _date_is_split(free: list[ColumnProfile], roles: dict[str, Role]) -> bool:
    """Whether a year of sale has a better claim than some other date, such as that of the listing."""
    year, date = best_claimant(Role.YEAR, free), best_claimant(Role.DATE, free)
    by_name = year and date and year.meaning.rank == 0 and date.meaning.concept != "date" and not date.hints("sale")
    return Role.YEAR in roles.values() or bool(by_name)


def _without_false_friends(
    roles: dict[str, Role], columns: dict[str, ColumnProfile], chosen: dict[str, Role]
) -> dict[str, Role]:
    """A bare "year" is often the year of building, and "x" and "y" or "Länge" and "Breite" need not be angles."""
    kept = dict(roles)
    for name in roles.keys() - chosen.keys():
        column, role = columns[name], roles[name]
        if role is Role.YEAR and column.meaning.rank > 0 and Role.MONTH not in roles.values():
            years = [amount.value for amount, _ in column.amounts if amount.value > 0]
            if max(years) - min(years) > 30:
                del kept[name]
        elif role in (Role.LATITUDE, Role.LONGITUDE) and column.meaning.rank == 2 and _is_coarse(column):
            kept = {other: role for other, role in kept.items() if role not in PLACE_ROLES}
    return kept


def _is_coarse(column: ColumnProfile) -> bool:
    """Too small for projected coordinates, with too few decimals for degrees."""
    return column.within(-1000, 1000) and column.share(lambda text: re.search(r"[.,]\d{3}", text)) < 0.5


def _with_region(schema: Schema, table: pl.DataFrame) -> Schema:
    roles = [Role.POSITION] if Role.POSITION in schema.singles else [Role.LATITUDE, Role.LONGITUDE]
    headers = [header for role in roles if (header := schema.header_of(role))]
    if not headers:
        return schema
    sample = pl.DataFrame([table[header] for header in headers]).drop_nulls()
    position = read_position(sample.gather_every(1 + len(sample) // _REGION_ROWS).get_columns())
    refuse_projected(position, " and ".join(f"'{header}'" for header in headers))
    centre, reach_m = infer_region(position)
    if not centre:
        return _leaving_out(schema, dict.fromkeys(headers, "it holds no real position"))
    return replace(schema, centre=centre, reach_m=reach_m)


def _leaving_out(schema: Schema, reasons: dict[str, str]) -> Schema:
    fields = (Field(f.header, Role.IGNORE, reasons[f.header]) if f.header in reasons else f for f in schema.fields)
    return replace(schema, fields=tuple(fields))


def _without_leaks(schema: Schema, table: pl.DataFrame, inputs: Inputs, chosen: dict[str, Role]) -> Schema:
    unread = {f.header: "" for f in schema.fields if f.role in (Role.TEXT, Role.PICTURE)}
    sales = to_homes(
        table.gather_every(1 + len(table) // _LEAK_ROWS), _leaving_out(schema, unread), inputs, priced=True
    )
    assert sales.prices is not None
    sales = sales.take(np.isfinite(sales.prices))
    if sales.prices is None or not len(sales):
        return schema
    numbers = {name: column.values for name, column in sales.of_kind(Kind.NUMBER).items()}
    categories = {name: column.values for name, column in sales.of_kind(Kind.CATEGORY).items()}
    leaks = {sales.source_of(name): why for name, why in find_leaks(sales.prices, numbers, categories).items()}
    leaks.pop(schema.header_of(Role.AREA) or "", None)
    notes = {name: ESTIMATE_NOTE for name in numbers if hints(name, "estimate")}
    notes |= {name: f"kept as asked, although {why}" for name, why in leaks.items()}
    fields = (replace(field, note=notes.get(field.header, field.note)) for field in schema.fields)
    left_out = {name: f"it gives the price away ({why})" for name, why in leaks.items() if name not in chosen}
    return _leaving_out(replace(schema, fields=tuple(fields)), left_out)
