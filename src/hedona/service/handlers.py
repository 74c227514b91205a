"""Answers to orders, by the same calls that the command line makes. Nothing here knows of HTTP."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import Column, Homes, Tag
from hedona.core.options import Inputs
from hedona.report.valuation import value_in_full
from hedona.report.workbook import write_workbook
from hedona.service.request_errors import MAX_PROBLEMS, RequestError
from hedona.service.value_requests import NO_PATHS, ValueRequest
from hedona.tables.homes import UNREADABLE
from hedona.tables.io.reading import read_table
from hedona.tables.parsing.dates import parse_day
from hedona.tables.parsing.positions import NO_POSITION
from hedona.tables.roles.matching import id_header, match_columns
from hedona.tables.schema import PLACE_ROLES, TIME_ROLES, Role
from hedona.valuation.valuer import Valuer

EXPLAINED_COMPARABLES = 5
_LONGEST_EXCEL_CELL = 32_767
_PLAIN_NUMBER = r"^-?(?:0|[1-9]\d{0,14})(?:\.\d{1,2}|\.\d{4,})?$"


def _with_numbers(table: pl.DataFrame) -> pl.DataFrame:
    """Cells were read as text. Columns that can only be numbers become numbers again."""
    plain = (c.cast(pl.Float64) for c in table if c.dtype == pl.String and c.str.contains(_PLAIN_NUMBER).all())
    return table.with_columns(plain).with_columns(pl.col(pl.String).str.head(_LONGEST_EXCEL_CELL))


class Handlers:
    def __init__(self, valuer: Valuer, inputs: Inputs) -> None:
        self._valuer, self._inputs, self._schema = valuer, inputs, valuer.pipeline.schema
        self._tables_only = replace(valuer.pipeline, extractors={})
        fields = self._schema.fields
        self.picture_columns = [field.header for field in fields if field.role is Role.PICTURE]
        self._faults = {Flag(FlagCode.UNREADABLE, f.header): ([f.header], "cannot be read") for f in fields}
        if dates := [field.header for field in fields if field.role in TIME_ROLES]:
            self._faults.setdefault(Flag(FlagCode.UNREADABLE, "date"), (dates, "cannot be read as a date"))
        self._faults[NO_POSITION] = ([f.header for f in fields if f.role in PLACE_ROLES], "does not give a real place")

    def warm_up(self, typical: Mapping[str, Any]) -> None:
        """Build the indexes now, and find a moved raster before any visitor does."""
        home = self._valuer.read([typical], **vars(self._inputs))
        value_in_full(self._valuer, home, None, 0.9, EXPLAINED_COMPARABLES)

    def _refuse_faults(self, homes: Homes) -> None:
        """What a file would get a flag for, and go on, is refused in a request: its sender can put it right."""
        faults = [(*self._faults[flag], applies) for flag, applies in homes.flags.items() if flag in self._faults]
        faults += [([name], "cannot be below 0", area.values < 0) for name, area in homes.tagged(Tag.AREA).items()]
        problems = [
            (("homes", row, name), f"'{name}' {fault}.")
            for names, fault, applies in faults
            for row in np.flatnonzero(applies)[:MAX_PROBLEMS].tolist()
            for name in names
        ]
        if problems:
            raise RequestError(problems)

    def _read(self, order: ValueRequest, pictures: Mapping[str, Column]) -> tuple[Homes, str | None]:
        """Fields are checked before any picture is encoded."""
        if order.as_of and self._valuer.pipeline.latest_day is None:
            raise RequestError.of("The model's sales have no dates, so it cannot value at 'as_of'.", "as_of")
        table, day = read_table(order.homes, self._inputs), parse_day(order.as_of) if order.as_of else None
        homes = self._tables_only.homes_in(table, order.homes, self._inputs, as_of=day)
        self._refuse_faults(homes)
        if pictures and UNREADABLE in homes.flags:
            unseen = np.all([column.missing for column in pictures.values()], axis=0)
            homes = replace(homes, flags={**homes.flags, UNREADABLE: homes.flags[UNREADABLE] & unseen})
        homes = homes.with_columns(pictures)
        for extractor in self._valuer.pipeline.extractors.values():
            homes = extractor.add(homes, self._inputs)
        return homes, id_header(self._schema, table.columns, self._inputs)

    def values(self, order: ValueRequest, pictures: Mapping[str, Column]) -> dict[str, Any]:
        if not order.homes:
            return {"values": []}
        frame = self._valuer.tabulate(*self._read(order, pictures), order.level, order.comparables or 0, order.drivers)
        return {"values": frame.to_dicts()}

    def explanations(self, order: ValueRequest, pictures: Mapping[str, Column]) -> dict[str, Any]:
        count = EXPLAINED_COMPARABLES if order.comparables is None else order.comparables
        found = value_in_full(self._valuer, *self._read(order, pictures), order.level, count) if order.homes else []
        return {
            "explanations": [
                each.figures
                | {"notes": each.notes, "typical_value": each.typical_value}
                | {"drivers": list(map(asdict, each.drivers)), "comparables": each.comparables}
                for each in found
            ]
        }

    def workbook(self, table: pl.DataFrame, as_of: date | None, folder: Path) -> bytes:
        """The values, then the table's own columns."""
        matches = match_columns(self._schema, table.columns, self._inputs)
        for header in (matches[name] for name in self.picture_columns if name in matches):
            if (table[header].cast(pl.String).str.strip_chars() != "").any():
                raise RequestError.of(f"Column '{header}' {NO_PATHS}", "file")
        values = self._valuer.value(table, as_of=as_of, **vars(self._inputs))
        own = _with_numbers(table.drop(id_header(self._schema, table.columns, self._inputs) or []))
        taken = {*values.columns, *own.columns}
        renamed = {name: f"{name} (given)" for name in own.columns if name in values.columns}
        own = own.drop(name for name, new in renamed.items() if new in taken).rename(renamed, strict=False)
        write_workbook([values.hstack(own)], folder / "values.xlsx")
        return (folder / "values.xlsx").read_bytes()
