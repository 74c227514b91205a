"""From a user's table, and whatever comes with it, to `Homes`. What `fit` learns here, `value` repeats."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import DATE, Homes, Tag
from hedona.core.options import Inputs
from hedona.core.spelling import spell
from hedona.extractors.base import Extractor
from hedona.extractors.unused_inputs import unused_options
from hedona.geo import frames as geo_frames
from hedona.records.layout import RecordLayout
from hedona.records.opening import OpenedTable, join_and_filter
from hedona.tables.homes import to_homes
from hedona.tables.io.reading import read_batches, read_table
from hedona.tables.parsing.numbers import read_numbers
from hedona.tables.schema import Schema
from hedona.tables.written import SavedCells

logger = logging.getLogger(__name__)

EMPTY_ROW = Flag(FlagCode.EMPTY_ROW)
ROW = "@row"
# In the order in which they run.
EXTRACTORS = {
    "pictures": "PictureFeatures",
    "text_embeddings": "TextEmbeddings",
    "surroundings": "Surroundings",
    "green_text": "GreenText",
    "series": "Series",
}


def _extractor_class(name: str) -> type[Extractor]:
    found: type[Extractor] = getattr(import_module(f"hedona.extractors.{name}"), EXTRACTORS[name])
    return found


def file_names(source: Any) -> tuple[str, ...]:
    """The name of a table's file without its folder, which is no business of a report's reader. A frame has none."""
    return (Path(source).name,) if isinstance(source, str | os.PathLike) else ()


def _is_map(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and geo_frames.is_geo_file(Path(source))


def _read_whole(source: Any, inputs: Inputs) -> pl.DataFrame:
    return geo_frames.read_geo_table(Path(source), inputs.crs) if _is_map(source) else read_table(source, inputs)


def _joined_and_filtered(batches: Iterable[pl.DataFrame], inputs: Inputs) -> Iterator[OpenedTable]:
    # A header or a sheet that the user named is the table's own.
    for_joined_files = Inputs(crs=inputs.crs, encoding=inputs.encoding)
    return join_and_filter(batches, inputs, lambda path: _read_whole(path, for_joined_files))


def open_records(source: Any, inputs: Inputs) -> OpenedTable:
    """A file of any supported kind, a frame or a list of dicts, after its joins and its condition."""
    (opened,) = _joined_and_filtered([_read_whole(source, inputs)], inputs)
    return opened


def open_table(source: Any, inputs: Inputs) -> pl.DataFrame:
    """The table of `open_records`."""
    return open_records(source, inputs).table


def open_batches(source: Any, inputs: Inputs, rows: int) -> Iterator[pl.DataFrame]:
    """The table in parts of about `rows` rows. Under a condition, the column `ROW` has each row's place in it."""
    batches = read_batches(_read_whole(source, inputs) if _is_map(source) else source, inputs, rows)
    for opened in _joined_and_filtered(batches, inputs):
        yield opened.table.with_columns(pl.Series(ROW, opened.rows)) if inputs.where else opened.table


def in_degrees(table: pl.DataFrame, inputs: Inputs, source: Any, remembered_crs: str | None = None) -> pl.DataFrame:
    """The table with projected coordinates turned into degrees. Under a remembered system, degrees stay as they are."""
    crs = inputs.crs or remembered_crs
    if crs is None or _is_map(source):
        return table
    from hedona.tables.roles.inference import coordinate_headers

    headers = coordinate_headers(table.columns, inputs)
    if headers is None:
        if inputs.crs:
            raise HedonaError(
                f"{spell('crs')} needs two columns of coordinates."
                f" Name them with {spell('latitude')} and {spell('longitude')}."
            )
        return table
    north, east = (read_numbers(table[header]) for header in headers)
    position = geo_frames.from_projected(east, north, crs)
    if inputs.crs:
        geo_frames.check_region(position, crs)
    else:
        already_degrees = (np.abs(north) <= 180) & (np.abs(east) <= 180)
        position[already_degrees] = np.column_stack([north, east])[already_degrees]
    return table.with_columns(
        pl.Series(name, axis, nan_to_null=True) for name, axis in zip(headers, position.T, strict=True)
    )


def _opened(table: pl.DataFrame | OpenedTable, first_row: int = 0) -> OpenedTable:
    if isinstance(table, OpenedTable):
        return table
    if ROW in table.columns:
        return OpenedTable(table.drop(ROW), table[ROW].to_numpy())
    return OpenedTable.of(table, first_row)


def _with_empty_rows_flagged(homes: Homes) -> Homes:
    """A row is empty if nothing describes the home. Its date, what follows from that, and the kind of deal do not."""
    descriptive = [
        column for column in homes.columns.values() if column.modality != "time" and Tag.DEAL not in column.tags
    ]
    empty = np.full(len(homes), bool(descriptive))
    for column in descriptive:
        # Most rows are settled by the first column, so later ones are read only where there is still doubt.
        rows = np.flatnonzero(empty)
        if len(rows) == 0:
            break
        empty[rows] = column.take(rows).missing
    other_flags = {flag: applies for flag, applies in homes.flags.items() if flag != EMPTY_ROW}
    return replace(homes, flags=other_flags).flagged(EMPTY_ROW, empty)


@dataclass(frozen=True)
class InputPipeline:
    """The one path from a table to `Homes`: coordinates, typed columns, the valuation date, then the extractors.

    `crs` is the system of the sales' projected coordinates. `latest_day` is the date of a home that has none.
    `layout` says how records with prices become sales, and `written` has the sales' cells for reports.
    `files` are the names of the files that the sales came from.
    """

    schema: Schema
    crs: str | None
    latest_day: float | None
    extractors: dict[str, Extractor]
    layout: RecordLayout = field(default_factory=RecordLayout)
    written: SavedCells = field(default_factory=SavedCells)
    files: tuple[str, ...] = ()

    @classmethod
    def fit(cls, source: Any, inputs: Inputs, priced: bool = True) -> tuple[Self, Homes]:
        """Settle how `source` is read and what is measured, and give its homes.

        There is one for each row of `open_table`. With prices, `Homes.left_out` names those that are not sales.
        """
        pipeline, homes = cls.infer(open_records(source, inputs), source, inputs, priced=priced)
        pipeline, homes = pipeline.fit_extractors(homes, inputs)
        return pipeline.dated_by(homes), homes

    @classmethod
    def infer(
        cls, table: pl.DataFrame | OpenedTable, source: Any, inputs: Inputs, *, priced: bool
    ) -> tuple[Self, Homes]:
        """The first half of `fit`: the roles of the table's columns, and its homes with nothing measured yet."""
        from hedona.records.sales import read_register
        from hedona.tables.roles.inference import infer_schema

        opened = _opened(table)
        opened = replace(opened, table=in_degrees(opened.table, inputs, source))
        if priced:
            register = read_register(opened, inputs, source)
            headers = {header: header for header in opened.table.columns}
            written = SavedCells.of_table(opened.table, opened.rows, register.schema, headers)
            pipeline = cls(register.schema, inputs.crs, None, {}, register.layout, written, file_names(source))
            return pipeline, _with_empty_rows_flagged(register.records)
        schema = infer_schema(opened.table, inputs, priced=False)
        homes = to_homes(opened.table, schema, inputs, priced=False, source=source)
        return cls(schema, inputs.crs, None, {}), _with_empty_rows_flagged(replace(homes, rows=opened.rows))

    def fit_extractors(self, homes: Homes, inputs: Inputs) -> tuple[Self, Homes]:
        """The second half of `fit`: the extractors that have something to measure, and the homes with their columns."""
        extractors = {}
        for name in EXTRACTORS:
            fitted = _extractor_class(name).fit(homes, inputs)
            if fitted is not None:
                extractors[name], homes = fitted
        pipeline = replace(self, extractors=extractors)
        pipeline.check_inputs(inputs)
        return pipeline, _with_empty_rows_flagged(homes)

    def dated_by(self, sales: Homes) -> Self:
        """The pipeline that values a home without a date at the last of these sales."""
        latest_day = None
        if sales.days is not None and not np.isnan(sales.days).all():
            latest_day = float(np.nanmax(sales.days))
        return self._changed(latest_day=latest_day)

    def reading_by(self, schema: Schema) -> Self:
        return self._changed(schema=schema)

    def _changed(self, **fields: Any) -> Self:
        """The same pipeline but for some fields. It does not repeat the warnings that this one gave."""
        changed = replace(self, **fields)
        changed._warned_of.update(self._warned_of)
        return changed

    @cached_property
    def _warned_of(self) -> set[str]:
        return set()

    def check_inputs(self, inputs: Inputs) -> None:
        """Warn, once for each, of the inputs that this pipeline cannot use. `homes_in` does so itself."""
        for option in unused_options(self.extractors.values(), inputs):
            if option not in self._warned_of:
                self._warned_of.add(option)
                logger.warning("%s is not used: the model measures nothing with it.", spell(option))

    def read(self, source: Any, inputs: Inputs, *, priced: bool = False, as_of: float | None = None) -> Homes:
        """The homes of a whole file, frame or list of dicts."""
        return self.homes_in(open_records(source, inputs), source, inputs, priced=priced, as_of=as_of)

    def homes_in(
        self,
        table: pl.DataFrame | OpenedTable,
        source: Any,
        inputs: Inputs,
        *,
        priced: bool = False,
        as_of: float | None = None,
        first_row: int = 0,
        before_extractors: Callable[[Homes], Homes] | None = None,
    ) -> Homes:
        """The homes of one batch of `source`, all at the day `as_of` if it is given.

        `before_extractors` gets the homes with the table's own columns, before any costly measuring. It may refuse
        them, drop columns, or add uploaded pictures.
        """
        self.check_inputs(inputs)
        opened = _opened(table, first_row)
        cells = in_degrees(opened.table, inputs, source, self.crs)
        homes = to_homes(cells, self.schema, inputs, priced=priced, first_row=first_row, source=source)
        homes = replace(homes, rows=opened.rows)
        if priced:
            from hedona.records.sales import find_sales

            homes = find_sales(opened, homes, self.schema, self.layout)
        homes = self._at_valuation_date(homes, as_of)
        if before_extractors is not None:
            homes = before_extractors(homes)
        for extractor in self.extractors.values():
            homes = extractor.add(homes, inputs)
        return _with_empty_rows_flagged(homes)

    def _at_valuation_date(self, homes: Homes, as_of: float | None) -> Homes:
        if self.latest_day is None:
            if as_of is not None:
                raise HedonaError(
                    f"The model's sales have no dates, so it cannot value at a date. Leave out {spell('as_of')}."
                )
            return homes
        dates = homes.columns[DATE]
        days = np.where(dates.missing, self.latest_day, dates.values) if as_of is None else np.full(len(homes), as_of)
        return homes.with_columns({DATE: dates.holding(days)})
