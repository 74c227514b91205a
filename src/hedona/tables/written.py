"""Cells as the user wrote them, kept for the reader of a report. No value depends on them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Ints
from hedona.core.options import Inputs
from hedona.tables.parsing.cells import filled, map_cells
from hedona.tables.roles.matching import match_columns
from hedona.tables.schema import ADDRESS_ROLES, Field, Role, Schema

_NUMBER_ROLES = (Role.AREA, Role.NUMBER, Role.GREEN, Role.GRADE, Role.DEAL)
# The model holds these in a form of its own: taken apart, ranked or respelled.
_RECAST_ROLES = ADDRESS_ROLES | {Role.COMPOUND, Role.CERTIFICATE, Role.POSTCODE}


def _row_in(rows: Ints, row: int) -> int | None:
    """The place of a row among rows in rising order."""
    place = int(np.searchsorted(rows, row))
    return place if place < len(rows) and rows[place] == row else None


@dataclass(frozen=True)
class TableCells:
    """The cells of homes that are being valued. Nothing is read until a home's are asked for.

    `rows` has the place of each of the table's rows in the user's whole table, as `Homes.rows` does.
    """

    table: pl.DataFrame
    rows: Ints
    schema: Schema
    inputs: Inputs

    @cached_property
    def _matches(self) -> dict[str, str]:
        return match_columns(self.schema, self.table.columns, self.inputs)

    def of(self, row: int) -> dict[str, str]:
        """A home's filled cells, under the headers of the model's sales."""
        place = _row_in(self.rows, row)
        if place is None:
            return {}
        cells = self.table.row(place, named=True)
        texts = {header: filled(cells[own_header]) for header, own_header in self._matches.items()}
        return {header: text for header, text in texts.items() if text is not None}


@dataclass(frozen=True)
class CodedCells:
    """A column as its distinct `texts`, and the place of each row's among them. A blank is an empty text."""

    texts: Array
    codes: Array

    @classmethod
    def of(cls, cells: pl.Series | list[str]) -> Self:
        places: dict[str, int] = {}
        codes = map_cells(cells, lambda cell: places.setdefault(filled(cell) or "", len(places)), int)
        return cls(np.array(list(places), object), codes.astype(np.min_scalar_type(len(places))))


@dataclass(frozen=True)
class SavedCells:
    """The cells of a model's sales that cannot be told from what the model holds, such as "2Story" or an address.

    Plain numbers, categories and free text are not among them. A model from an earlier release has none.
    """

    rows: Array = field(default_factory=lambda: np.empty(0, int))
    columns: Mapping[str, CodedCells] = field(default_factory=dict)

    @classmethod
    def of_table(cls, table: pl.DataFrame, rows: Ints, schema: Schema, matches: Mapping[str, str]) -> Self:
        """`matches` has the table's header for each of the schema's."""
        found = ((each, table[matches[each.header]]) for each in schema.fields if each.header in matches)
        columns = {each.header: CodedCells.of(cells) for each, cells in found if _is_recast(each, cells)}
        return cls(rows, columns) if columns else cls()

    def followed_by(self, later: "SavedCells", rows_before: int) -> Self:
        """These cells and those of a later table, whose rows are numbered on from `rows_before`."""
        is_earlier = self.rows < rows_before
        headers = {**self.columns, **later.columns}
        columns = {name: CodedCells.of([*self.texts(name)[is_earlier], *later.texts(name)]) for name in headers}
        return type(self)(np.concatenate([self.rows[is_earlier], later.rows + rows_before]), columns)

    def texts(self, header: str) -> Array:
        """A column's text for each of `rows`."""
        column = self.columns.get(header)
        return np.full(len(self.rows), "", object) if column is None else column.texts[column.codes]

    def of(self, row: int, headers: Iterable[str] | None = None) -> dict[str, str]:
        """The filled cells of the sale whose `Homes.rows` is `row`."""
        place = _row_in(self.rows, row)
        if place is None:
            return {}
        wanted = self.columns if headers is None else [header for header in headers if header in self.columns]
        texts = {header: self.columns[header].texts[self.columns[header].codes[place]] for header in wanted}
        return {header: text for header, text in texts.items() if text}


def _is_recast(of: Field, cells: pl.Series) -> bool:
    if of.role in _RECAST_ROLES:
        return True
    if of.role not in _NUMBER_ROLES or cells.dtype.is_numeric() or (of.number is None and of.scale is None):
        return False
    return cells.dtype != pl.String or cells.cast(pl.Float64, strict=False).null_count() > cells.null_count()
