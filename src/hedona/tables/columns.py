"""Turning one column's cells into the typed columns of `Homes`."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from hedona.core.arrays import Array, Bools, Floats
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import Column, Kind, Tag
from hedona.tables.parsing.categories import level_key
from hedona.tables.parsing.cells import Cells, filled, map_cells
from hedona.tables.parsing.compounds import ONLY_NUMBER, has_no_part, read_part, split_cell
from hedona.tables.parsing.dates import read_days
from hedona.tables.parsing.grades import GradeScale, is_ungraded
from hedona.tables.parsing.numbers import ILLEGIBLE, WRONG_UNIT, NumberFormat
from hedona.tables.parsing.units import CURRENCY_SPELT, split_header
from hedona.tables.places.ladder import postcode_columns
from hedona.tables.schema import Field, Role
from hedona.text.certificates import Scheme, says_no_grade

_TAGS = {
    role: frozenset({Tag(role.value)})
    for role in (Role.AREA, Role.POSTCODE, Role.CERTIFICATE, Role.DEAL, Role.GREEN, Role.GRADE)
}
_DAYS_PER_YEAR = 365.2425
_NEW_YEAR_MARGIN = 0.001  # in years: keeps most 1 Januaries from rounding down
_NO_TAGS: frozenset[Tag] = frozenset()
_MODALITIES = {Role.POSTCODE: "location", Role.DISTRICT: "location", Role.TEXT: "text"}

Flags = dict[Flag, Bools]


def blank_unusable(values: Floats, header: str, flags: Flags) -> Floats:
    """Make the cells that could not be used missing, and flag their homes."""
    if np.isinf(values).any():
        for marker, code in ((ILLEGIBLE, FlagCode.UNREADABLE), (WRONG_UNIT, FlagCode.WRONG_UNIT)):
            flag = Flag(code, header)
            flags[flag] = values == marker
            values[flags[flag]] = np.nan
    return values


def read_number(field: Field, cells: Cells, header: str, decimal: str | None) -> Floats:
    """A field's numbers. `header` is the table's own, whose unit may differ from the sales'."""
    if field.as_year:
        return np.floor(1970 + _NEW_YEAR_MARGIN + read_days(cells, "") / _DAYS_PER_YEAR)
    return (field.number or NumberFormat()).read(cells, split_header(header).unit, decimal)


def _levels(field: Field, cells: Cells, text_of: Callable[[Any], str | None], default: str | None = None) -> Array:
    def rule(cell: Any) -> str | None:
        text = text_of(cell)
        if text is None:
            return default
        as_in_sales = field.spellings.get(level_key(text))
        return as_in_sales or " ".join(text.casefold().split())

    return map_cells(cells, rule)


def _wording(cell: Any, field: Field) -> str | None:
    """A plain number leaves the wording unknown, unless the sales have plain numbers too."""
    text = filled(cell)
    wording = text and split_cell(text).wording
    return None if wording == ONLY_NUMBER and wording not in field.levels else wording


def _compound(field: Field, cells: Cells, flags: Flags) -> dict[str, Column]:
    def numbers(part: str) -> Column:
        values = map_cells(cells, lambda cell: read_part(filled(cell), part, field.parts), float)
        if part in CURRENCY_SPELT:  # a quoted price of 0 is an unknown one
            values[values == 0] = np.nan
        return Column(Kind.NUMBER, values, source=field.header)

    columns = {}
    for part in field.parts:
        name = field.header if part == ONLY_NUMBER else f"{field.header} ({part})"
        columns[name] = numbers(part)
    if field.levels:
        wordings = _levels(field, cells, lambda cell: _wording(cell, field))
        columns[f"{field.header} (wording)"] = Column(Kind.CATEGORY, wordings, source=field.header)
    else:
        is_illegible = map_cells(cells, lambda cell: has_no_part(filled(cell), field.parts), bool)
        flags[Flag(FlagCode.UNREADABLE, field.header)] = is_illegible
    return columns


def _certificate(scheme: Scheme, cells: Cells, header: str, flags: Flags) -> Column:
    def rule(cell: Any) -> float:
        text = filled(cell)
        if text is None:
            return math.nan
        rank = scheme.rank(text)
        if rank is None:
            return math.nan if says_no_grade(text) else ILLEGIBLE
        return rank

    ranks = blank_unusable(map_cells(cells, rule, float), header, flags)
    return Column(Kind.NUMBER, ranks, tags=_TAGS[Role.CERTIFICATE], levels=scheme.levels)


def _grades(scale: GradeScale, cells: Cells, header: str, flags: Flags) -> Column:
    def rule(cell: Any) -> float:
        text = filled(cell)
        if text is None or is_ungraded(text):
            return math.nan
        rank = scale.rank(text)
        return ILLEGIBLE if rank is None else rank

    ranks = blank_unusable(map_cells(cells, rule, float), header, flags)
    return Column(Kind.NUMBER, ranks, tags=_TAGS[Role.GRADE], levels=scale.levels)


def read_attribute(
    field: Field, cells: Cells, header: str, flags: Flags, *, decimal: str | None, sold: bool
) -> dict[str, Column]:
    """The columns that one attribute yields. A home that is not `sold` gets the deal of an ordinary sale."""
    if field.role is Role.COMPOUND:
        return _compound(field, cells, flags)
    if field.scheme:
        return {field.header: _certificate(field.scheme, cells, field.header, flags)}
    if field.scale:
        return {field.header: _grades(field.scale, cells, field.header, flags)}
    if field.postcode:
        return postcode_columns(field.postcode, cells, field.header, field.header)
    modality = _MODALITIES.get(field.role, "attributes")
    tags = frozenset({Tag.BUILT}) if field.is_year_built else _TAGS.get(field.role, _NO_TAGS)
    ordinary = field.role is Role.DEAL and not sold
    if field.number:
        values = blank_unusable(read_number(field, cells, header, decimal), field.header, flags)
        if ordinary and field.usual is not None:
            values[np.isnan(values)] = field.usual
        return {field.header: Column(Kind.NUMBER, values, modality, tags=tags, unit=field.unit)}
    if field.role is Role.TEXT:
        return {field.header: Column(Kind.TEXT, map_cells(cells, filled), modality)}
    default = field.levels[0] if ordinary and field.levels else None
    values = _levels(field, cells, filled, default)
    return {field.header: Column(Kind.CATEGORY, values, modality, tags=tags)}
