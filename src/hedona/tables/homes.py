"""Reading a table as `Homes`, in the way that a schema lays down."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Bools, Floats
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import DATE, POSITION, Column, Homes, Kind, Tag
from hedona.core.options import Inputs
from hedona.tables.columns import Flags, blank_unusable, read_attribute, read_number
from hedona.tables.parsing.cells import Cells, filled, map_cells
from hedona.tables.parsing.dates import day_of, distinct_cells, read_days, read_month, settle_order
from hedona.tables.parsing.numbers import NumberFormat
from hedona.tables.parsing.picture_paths import find_pictures
from hedona.tables.parsing.positions import mend, read_angles, read_pair, refuse_projected
from hedona.tables.roles.headers import header_key
from hedona.tables.roles.matching import match_columns, refuse_missing, spare_header
from hedona.tables.roles.overrides import read_overrides
from hedona.tables.schema import SINGLE_ROLES, TIME_ROLES, Role, Schema

PHOTOS = "@photos"
UNREADABLE = Flag(FlagCode.EMPTY_ROW)
LOST_PICTURE = Flag(FlagCode.PICTURE_NOT_IN_FOLDER)
_FEW_ROWS = 64
_NOT_ATTRIBUTES = (SINGLE_ROLES - {Role.AREA}) | {Role.IGNORE, Role.PICTURE}
_DATE_PARTS = (Role.YEAR, Role.MONTH, Role.DAY)


def to_homes(
    table: pl.DataFrame, schema: Schema, inputs: Inputs, *, priced: bool, first_row: int = 0, source: Any = None
) -> Homes:
    """A home for each row, with every column of the schema.

    `source` is what the table was read from. Picture paths start from a file's folder, and records may omit keys.
    """
    headers, size, given = table.columns, table.height, read_overrides(inputs)
    matches = match_columns(schema, headers, inputs)
    ignored = {header_key(name) for name, role in given.roles.items() if role is Role.IGNORE}
    waived = {name: "" for name in schema.headers if header_key(matches.get(name, name)) in ignored} if ignored else {}
    matches |= waived
    if not isinstance(source, list | tuple | dict):
        refuse_missing(schema, headers, matches, priced)
    by_header: dict[str, Cells] = dict(table.to_dict(as_series=False) if size <= _FEW_ROWS else table.to_dict())
    blank: Cells = [None] * size if size <= _FEW_ROWS else pl.repeat(None, size, dtype=pl.String, eager=True)
    cells = {field.header: by_header.get(matches.get(field.header, ""), blank) for field in schema.fields}
    singles = {role: cells[field.header] for role, field in schema.singles.items() if field.header in matches}
    dated = not TIME_ROLES.isdisjoint(schema.singles)
    sought = [Role.ID] if Role.ID not in singles else []
    sought += [Role.DATE, *_DATE_PARTS] if dated and TIME_ROLES.isdisjoint(singles) else []
    singles |= {role: by_header[name] for role in sought if (name := spare_header(role, headers, matches, inputs))}

    flags: Flags = {}
    columns: dict[str, Column] = {}
    for field in schema.fields:
        if field.role not in _NOT_ATTRIBUTES:
            header = matches.get(field.header, "")
            columns |= read_attribute(field, cells[field.header], header, flags, decimal=given.decimal, sold=priced)
    if schema.centre:
        columns[POSITION] = _position(schema, cells, flags)
    if pictures := [cells[field.header] for field in schema.fields if field.role is Role.PICTURE]:
        columns[PHOTOS] = _photos(pictures, _picture_folders(inputs, source), flags)
    if not (inputs.photos or inputs.aerial or inputs.street):
        flags[UNREADABLE] = _all_missing(columns, size)
    if dated:
        columns[DATE] = _date(schema, singles, size, given.date_order, flags)
    prices = None
    if priced and (price := schema.singles.get(Role.PRICE)):
        prices = read_number(price, cells[price.header], "", given.decimal)
        prices[~(np.isfinite(prices) & (prices > 0))] = np.nan
    ids = _ids(singles[Role.ID]) if Role.ID in singles else None
    raised = {flag: applies for flag, applies in flags.items() if applies.any()}
    return Homes(np.arange(first_row, first_row + size), columns, ids, prices, raised)


def _ids(cells: Cells) -> Array:
    if isinstance(cells, list) or not (cells.dtype == pl.String or cells.dtype.is_integer()):
        return map_cells(cells, filled)
    texts = cells.cast(pl.String)
    ids: Array = texts.to_numpy(writable=True)
    odd = np.flatnonzero(~texts.str.contains(r"^[!-~]*\d$").fill_null(True).to_numpy())
    ids[odd] = map_cells(texts.gather(odd), filled)
    return ids


def _all_missing(columns: dict[str, Column], size: int) -> Bools:
    missing = np.full(size, bool(columns))
    for column in columns.values():
        if Tag.DEAL not in column.tags:
            rows = np.flatnonzero(missing)
            if not len(rows):
                break
            missing[rows] = column.take(rows).missing
    return missing


def read_position(cells: Sequence[Cells]) -> Floats:
    """From a column of latitudes and one of longitudes, or from one column of both."""
    if len(cells) == 1:
        return map_cells(cells[0], read_pair, (float, 2))
    return np.column_stack([read_angles(angles) for angles in cells])


def _position(schema: Schema, cells: dict[str, Cells], flags: Flags) -> Column:
    roles = [Role.POSITION] if Role.POSITION in schema.singles else [Role.LATITUDE, Role.LONGITUDE]
    headers = [schema.singles[role].header for role in roles]
    position = read_position([cells[header] for header in headers])
    refuse_projected(position, " and ".join(f"'{header}'" for header in headers))
    position, problems = mend(position, schema.centre, schema.reach_m)
    flags |= problems
    return Column(Kind.POSITION, position, "location", "location")


def _date(schema: Schema, singles: dict[Role, Cells], size: int, order: str | None, flags: Flags) -> Column:
    header = schema.header_of(Role.DATE) or "date"
    if (dates := singles.get(Role.DATE)) is not None:
        days = read_days(dates, order or settle_order(header, distinct_cells(dates), schema.date_order))
    elif Role.YEAR in singles:
        parts = np.full((3, size), np.nan)
        for place, role in enumerate(_DATE_PARTS):
            if (part := singles.get(role)) is not None:
                parts[place] = map_cells(part, read_month, float) if role is Role.MONTH else NumberFormat().read(part)
        parts[parts == 0] = np.nan
        keys = np.nan_to_num(parts, nan=-1, posinf=-2, neginf=-2).T @ [1e6, 1e3, 1]
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        days = np.array([day_of(*parts[:, row]) for row in firsts], float)[places]
    else:
        days = np.full(size, np.nan)
    return Column(Kind.DATE, blank_unusable(days, header, flags), "time", header)


def _picture_folders(inputs: Inputs, source: Any) -> list[Path]:
    beside = Path(source).parent if isinstance(source, str | os.PathLike) else None
    return [folder.resolve() for folder in (inputs.photos, beside) if folder]


def _photos(columns: list[Cells], folders: list[Path], flags: Flags) -> Column:
    found = [map_cells(cells, lambda cell: find_pictures(filled(cell), folders)) for cells in columns]
    rows = list(zip(*found, strict=True))
    flags[LOST_PICTURE] = np.array([any(lost for _, lost in row) for row in rows], bool)
    paths = (tuple(path for paths, _ in row for path in paths or ()) or None for row in rows)
    return Column(Kind.PICTURES, np.fromiter(paths, object, len(rows)), "photos", "photos")
