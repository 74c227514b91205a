"""From a user's table, and whatever comes with it, to `Homes`. What `fit` learns here, `value` repeats."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.homes import DATE, Homes
from hedona.core.options import Inputs
from hedona.extractors.base import Extractor
from hedona.geo import frames as geo_frames
from hedona.tables.homes import to_homes
from hedona.tables.io.reading import read_batches, read_table
from hedona.tables.parsing.numbers import read_numbers
from hedona.tables.schema import Schema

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


def fit_extractors(homes: Homes, inputs: Inputs) -> tuple[dict[str, Extractor], Homes]:
    """Those that have something to measure, and the homes with their columns."""
    extractors = {}
    for name in EXTRACTORS:
        if learned := _extractor_class(name).fit(homes, inputs):
            extractors[name], homes = learned
    return extractors, homes


def _is_map(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and geo_frames.is_geo_file(Path(source))


def open_table(source: Any, inputs: Inputs) -> pl.DataFrame:
    """A table from a file of any supported kind, a frame or a list of dicts."""
    return geo_frames.read_geo_table(Path(source), inputs.crs) if _is_map(source) else read_table(source, inputs)


def open_batches(source: Any, inputs: Inputs, rows: int) -> Iterator[pl.DataFrame]:
    return read_batches(open_table(source, inputs) if _is_map(source) else source, inputs, rows)


def in_degrees(table: pl.DataFrame, inputs: Inputs, source: Any, remembered_crs: str | None = None) -> pl.DataFrame:
    """The table with projected coordinates turned into degrees. Under a remembered system, degrees stay as they are."""
    crs = inputs.crs or remembered_crs
    if crs is None or _is_map(source):
        return table
    from hedona.tables.roles.inference import coordinate_headers

    if (headers := coordinate_headers(table.columns, inputs)) is None:
        if inputs.crs:
            raise HedonaError("--crs needs two columns of coordinates. Name them with --latitude and --longitude.")
        return table
    north, east = (read_numbers(table[header]) for header in headers)
    position = geo_frames.from_projected(east, north, crs)
    if inputs.crs:
        geo_frames.check_region(position, crs)
    else:
        degrees = (np.abs(north) <= 180) & (np.abs(east) <= 180)
        position[degrees] = np.column_stack([north, east])[degrees]
    return table.with_columns(
        pl.Series(name, axis, nan_to_null=True) for name, axis in zip(headers, position.T, strict=True)
    )


@dataclass(frozen=True)
class InputPipeline:
    """`latest_day` is the date of a home that has none."""

    schema: Schema
    crs: str | None
    latest_day: float | None
    extractors: dict[str, Extractor]

    @classmethod
    def fit(cls, source: Any, inputs: Inputs, priced: bool = True) -> tuple[Self, Homes]:
        from hedona.tables.roles.inference import infer_schema

        table = in_degrees(open_table(source, inputs), inputs, source)
        schema = infer_schema(table, inputs, priced=priced)
        homes = to_homes(table, schema, inputs, priced=priced, source=source)
        extractors, homes = fit_extractors(homes, inputs)
        return cls(schema, inputs.crs, None, extractors).dated_by(homes), homes

    def dated_by(self, sales: Homes) -> Self:
        dated = sales.days is not None and not np.isnan(sales.days).all()
        return replace(self, latest_day=float(np.nanmax(sales.columns[DATE].values)) if dated else None)

    def read(self, source: Any, inputs: Inputs, *, priced: bool = False, as_of: float | None = None) -> Homes:
        return self.homes_in(open_table(source, inputs), source, inputs, priced=priced, as_of=as_of)

    def homes_in(
        self,
        table: pl.DataFrame,
        source: Any,
        inputs: Inputs,
        *,
        priced: bool = False,
        as_of: float | None = None,
        first_row: int = 0,
    ) -> Homes:
        """The homes of one batch of `source`, all at the day `as_of` if it is given."""
        table = in_degrees(table, inputs, source, self.crs)
        homes = to_homes(table, self.schema, inputs, priced=priced, first_row=first_row, source=source)
        if self.latest_day is not None:
            dates = homes.columns[DATE]
            days = (
                np.where(dates.missing, self.latest_day, dates.values) if as_of is None else np.full(len(homes), as_of)
            )
            homes = homes.with_columns({DATE: dates.holding(days)})
        elif as_of is not None:
            raise HedonaError("The model's sales have no dates, so it cannot value at a date. Leave out --as-of.")
        for extractor in self.extractors.values():
            homes = extractor.add(homes, inputs)
        return homes
