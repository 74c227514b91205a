"""From a table of records to sales. Every record keeps its row, and those that are no sale say why."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Floats
from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.core.options import Inputs
from hedona.core.spelling import spell
from hedona.records.deeds import Deeds, find_deeds, has_rows_per_part
from hedona.records.layout import RecordLayout
from hedona.records.marks import marked_cells, reasons_marked
from hedona.records.opening import OpenedTable
from hedona.records.vocabulary import header_says
from hedona.tables.homes import to_homes
from hedona.tables.parsing.categories import infer_levels
from hedona.tables.parsing.cells import count_texts
from hedona.tables.parsing.numbers import NumberFormat
from hedona.tables.roles.headers import header_key, hints
from hedona.tables.roles.inference import infer_schema
from hedona.tables.roles.matching import find_column
from hedona.tables.roles.overrides import read_overrides
from hedona.tables.roles.rules import NAMED_BY_USER
from hedona.tables.schema import SINGLE_ROLES, Field, Role, Schema

logger = logging.getLogger(__name__)

# Attributes that come from a deed's other rows. A home may state them, and else they are estimated.
OUTBUILDINGS = "outbuildings"
OTHER_LAND = "other_land"
FROM_THE_DEED = "from the deed's other rows"
# Where most deeds have no code, having none is the level of an ordinary sale.
NO_CODE = "(no code)"


@dataclass(frozen=True)
class Register:
    """A table of records as it was read: how, the records with their reasons, and the number of deeds."""

    schema: Schema
    layout: RecordLayout
    records: Homes
    deeds: int


def read_register(opened: OpenedTable, inputs: Inputs, source: Any) -> Register:
    """Learn the roles and the layout of a table with prices, and find its sales."""
    table = opened.table
    declined = [name for name in inputs.ignore if name in (OUTBUILDINGS, OTHER_LAND) and name not in table.columns]
    inputs = replace(inputs, ignore=tuple(name for name in inputs.ignore if name not in declined))
    chosen = {find_column(name, table.columns): role for name, role in read_overrides(inputs).roles.items()}
    layout = _find_layout(table, inputs, chosen)

    own_fields = {header: _mark_field(table[header]) for header in layout.marks}
    own_fields |= _later_estimates(opened.undated_headers)
    own_fields = {header: field for header, field in own_fields.items() if header not in chosen}
    schema = infer_schema(table, replace(inputs, ignore=(*inputs.ignore, *own_fields)))
    schema = schema.with_fields(*own_fields.values(), *_deed_id_fields(schema, layout))

    records = to_homes(table, schema, inputs, priced=True, source=source)
    layout = replace(layout, rows_per_part=has_rows_per_part(table, records, layout))
    records, deeds = _with_reasons(opened, _with_no_code(records, schema), layout)
    if layout.rows_per_part:
        is_sale = np.equal(np.asarray(records.left_out), np.array(None))
        derived = {
            name: values
            for name, values in _derived(deeds).items()
            if name not in (*table.columns, *declined) and len(np.unique(values[is_sale])) > 1
        }
        fields = [Field(name, Role.DEAL, number=NumberFormat(), rule=FROM_THE_DEED) for name in derived]
        schema = replace(schema, fields=(*schema.fields, *fields))
        records = _with_derived(records, derived)
    return Register(schema, layout, records, len(np.unique(deeds.numbers)))


def find_sales(opened: OpenedTable, records: Homes, schema: Schema, layout: RecordLayout) -> Homes:
    """The records of a later table with their reasons, by the layout of the first.

    A deed's id or a column of marks that the first table lacked is used too.
    """
    known = {header_key(field.header) for field in schema.fields}
    new = RecordLayout.find(opened.table, [header for header in opened.table.columns if header_key(header) in known])
    layout = replace(layout, deed=layout.deed or new.deed, marks=(*layout.marks, *new.marks))
    opened = replace(opened, table=_layout_columns(opened.table, layout))
    records, deeds = _with_reasons(opened, _with_no_code(records, schema), layout)
    names = [field.header for field in schema.fields if field.rule == FROM_THE_DEED]
    # A later table may have a row for each sale, and state these itself.
    stated = {name: records.columns[name] for name in names}
    derived = _derived(deeds)
    return _with_derived(
        records, {name: np.where(column.missing, derived[name], column.values) for name, column in stated.items()}
    )


def without_derived(schema: Schema) -> Schema:
    """The schema of the table's own columns."""
    return replace(schema, fields=tuple(field for field in schema.fields if field.rule != FROM_THE_DEED))


def _find_layout(table: pl.DataFrame, inputs: Inputs, chosen: Mapping[str, Role]) -> RecordLayout:
    """A file of roles lists a deed's id and its marks as ignored, so only the option itself sets a column aside."""
    layout = RecordLayout.find(table, {find_column(name, table.columns) for name in inputs.ignore})
    marks = [header for header in layout.marks if chosen.get(header, Role.DEAL) in (Role.DEAL, Role.IGNORE)]
    return replace(layout, marks=tuple(marks))


def _layout_columns(table: pl.DataFrame, layout: RecordLayout) -> pl.DataFrame:
    """The layout's columns under the layout's headers. Those that the table lacks are blank."""
    by_key = {header_key(header): table[header] for header in table.columns}
    blank = pl.repeat(None, len(table), dtype=pl.String, eager=True)
    return pl.DataFrame({header: by_key.get(header_key(header), blank) for header in layout.headers} or [blank])


def _with_reasons(opened: OpenedTable, records: Homes, layout: RecordLayout) -> tuple[Homes, Deeds]:
    unmatched = opened.unmatched_reasons
    is_unmatched = np.not_equal(unmatched, np.array(None))
    deeds = find_deeds(opened.table, records, layout, is_unmatched)
    left_out = np.where(is_unmatched, unmatched, deeds.left_out)
    for header in layout.marks:
        left_out = _or_else(left_out, reasons_marked(opened.table[header]))
    return replace(records, rows=opened.rows, prices=deeds.prices, left_out=left_out), deeds


def _or_else(first: Array, second: Array) -> Array:
    return np.where(np.equal(first, np.array(None)), second, first)


def _mark_field(cells: pl.Series) -> Field:
    """A column of marks stays as a fact of the deal if it also tells market sales apart."""
    marked = marked_cells(cells)
    counts = count_texts(cells)
    unmarked = {text: count for text, count in counts.items() if text not in marked}
    blanks = len(cells) - sum(counts.values())
    if blanks > max(unmarked.values(), default=blanks):
        unmarked[NO_CODE] = blanks
    rule = "names the kind of deed" if header_says(cells.name, "kind of deed") else "marks valid sales"
    if len(unmarked) > 1:
        # The first level is that of an ordinary sale, so it must not be a marked one.
        commonest_first = dict(sorted(unmarked.items(), key=lambda pair: -pair[1]))
        levels = infer_levels(commonest_first | dict.fromkeys(marked, 0))
        return Field(cells.name, Role.DEAL, levels=levels, rule=rule)
    return Field(cells.name, Role.IGNORE, "it only tells market sales from others", rule=rule)


def _with_no_code(records: Homes, schema: Schema) -> Homes:
    coded = {field.header: records.columns[field.header] for field in schema.fields if NO_CODE in field.levels}
    filled = {name: column.holding(np.where(column.missing, NO_CODE, column.values)) for name, column in coded.items()}
    return records.with_columns(filled)


def _later_estimates(headers: tuple[str, ...]) -> dict[str, Field]:
    """Today's assessment was made knowing past prices, so a model that leans on it looks better than it is."""
    fields = {}
    for header in headers:
        if hints(header, "estimate"):
            note = (
                "it is an estimate from a file without dates, and may have been made after the sales."
                f" If it was not, pass {spell('number', header)}"
            )
            logger.info("Column '%s' is left out: %s.", header, note)
            fields[header] = Field(header, Role.IGNORE, note, rule="an estimate that may be later")
    return fields


def _deed_id_fields(schema: Schema, layout: RecordLayout) -> list[Field]:
    """A deed's id may name the rows, but it says nothing of the home."""
    fields = [schema.field(header) for header in layout.deed if header not in schema.property_key]
    return [
        Field(field.header, Role.IGNORE, "it identifies the deed", rule="a deed's id")
        for field in fields
        if field.role not in SINGLE_ROLES and field.rule != NAMED_BY_USER
    ]


def _derived(deeds: Deeds) -> dict[str, Floats]:
    return {OUTBUILDINGS: deeds.outbuildings, OTHER_LAND: deeds.other_land}


def _with_derived(records: Homes, derived: Mapping[str, Floats]) -> Homes:
    tags = frozenset({Tag.DEAL})
    return records.with_columns({name: Column(Kind.NUMBER, values, tags=tags) for name, values in derived.items()})
