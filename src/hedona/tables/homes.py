"""Reading a table as `Homes`, in the way that a schema lays down."""

import os
from collections.abc import Mapping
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
from hedona.tables.parsing.dates import day_from_parts, distinct_cells, read_days, read_month, settle_order
from hedona.tables.parsing.numbers import NumberFormat
from hedona.tables.parsing.picture_paths import find_pictures
from hedona.tables.parsing.positions import mend, read_position, refuse_projected
from hedona.tables.roles.headers import header_key
from hedona.tables.roles.matching import match_columns, refuse_missing, spare_header
from hedona.tables.roles.overrides import read_overrides
from hedona.tables.schema import SINGLE_ROLES, TIME_ROLES, Role, Schema

PHOTOS = "@photos"
UNREADABLE = Flag(FlagCode.EMPTY_ROW)
LOST_PICTURE = Flag(FlagCode.PICTURE_NOT_IN_FOLDER)
_MAX_ROWS_AS_LISTS = 64  # so few rows are read faster as Python's own values
_NOT_ATTRIBUTES = (SINGLE_ROLES - {Role.AREA}) | {Role.IGNORE, Role.PICTURE}
_DATE_PARTS = (Role.YEAR, Role.MONTH, Role.DAY)


def to_homes(
    table: pl.DataFrame, schema: Schema, inputs: Inputs, *, priced: bool, first_row: int = 0, source: Any = None
) -> Homes:
    """A home for each row, with every column of the schema.

    `source` is what the table was read from. Picture paths start from a file's folder, and records may omit keys.
    """
    size = table.height
    overrides = read_overrides(inputs)
    matches = match_columns(schema, table.columns, inputs)
    matches |= _waived(schema, matches, overrides.roles)
    if not isinstance(source, list | tuple | dict):
        refuse_missing(schema, table.columns, matches, priced)
    by_header, blank = _cells_by_header(table)
    cells = {field.header: by_header.get(matches.get(field.header, ""), blank) for field in schema.fields}
    singles = _single_cells(schema, by_header, matches, inputs, blank)

    flags: Flags = {}
    columns: dict[str, Column] = {}
    for field in schema.fields:
        if field.role not in _NOT_ATTRIBUTES:
            header = matches.get(field.header, "")
            columns |= read_attribute(field, cells[field.header], header, flags, decimal=overrides.decimal, sold=priced)
    if schema.centre:
        columns[POSITION] = _position(schema, cells, flags)
    pictures = [cells[field.header] for field in schema.fields if field.role is Role.PICTURE]
    if pictures:
        columns[PHOTOS] = _photos(pictures, _picture_folders(inputs, source), flags)
    if not (inputs.photos or inputs.aerial or inputs.street):
        flags[UNREADABLE] = _all_missing(columns, size)
    if _is_dated(schema):
        columns[DATE] = _date(schema, singles, size, overrides.date_order, flags)

    prices = _prices(schema, cells, overrides.decimal) if priced else None
    ids = _ids(singles[Role.ID]) if Role.ID in singles else None
    raised = {flag: applies for flag, applies in flags.items() if applies.any()}
    return Homes(np.arange(first_row, first_row + size), columns, ids, prices, raised)


def _is_dated(schema: Schema) -> bool:
    return not TIME_ROLES.isdisjoint(schema.singles)


def _waived(schema: Schema, matches: Mapping[str, str], roles: Mapping[str, Role]) -> dict[str, str]:
    """The schema's columns that the user has asked to ignore. They match no header, and are not missed."""
    ignored = {header_key(name) for name, role in roles.items() if role is Role.IGNORE}
    if not ignored:
        return {}
    return {name: "" for name in schema.headers if header_key(matches.get(name, name)) in ignored}


def _cells_by_header(table: pl.DataFrame) -> tuple[Mapping[str, Cells], Cells]:
    """The table's columns, and a blank one to stand in for any that it lacks."""
    if table.height <= _MAX_ROWS_AS_LISTS:
        return table.to_dict(as_series=False), [None] * table.height
    return table.to_dict(), pl.repeat(None, table.height, dtype=pl.String, eager=True)


def _single_cells(
    schema: Schema, by_header: Mapping[str, Cells], matches: dict[str, str], inputs: Inputs, blank: Cells
) -> dict[Role, Cells]:
    """The cells of each single role that the table has. It may have an id or a date in a form that the sales lacked."""
    singles = {}
    for role, field in schema.singles.items():
        if field.header in matches:
            singles[role] = by_header.get(matches[field.header], blank)
    sought = [] if Role.ID in singles else [Role.ID]
    if _is_dated(schema) and TIME_ROLES.isdisjoint(singles):
        sought += [Role.DATE, *_DATE_PARTS]
    for role in sought:
        header = spare_header(role, list(by_header), matches, inputs)
        if header:
            singles[role] = by_header[header]
    return singles


def _prices(schema: Schema, cells: Mapping[str, Cells], decimal: str | None) -> Floats | None:
    field = schema.singles.get(Role.PRICE)
    if field is None:
        return None
    prices = read_number(field, cells[field.header], "", decimal)
    usable = np.isfinite(prices) & (prices > 0)
    prices[~usable] = np.nan
    return prices


def _ids(cells: Cells) -> Array:
    if isinstance(cells, list) or not (cells.dtype == pl.String or cells.dtype.is_integer()):
        return map_cells(cells, filled)
    texts = cells.cast(pl.String)
    ids: Array = texts.to_numpy(writable=True)
    # A run of visible ASCII that ends in a digit needs no trimming, and is no spelling of "blank".
    is_plain = texts.str.contains(r"^[!-~]*\d$").fill_null(True).to_numpy()
    others = np.flatnonzero(~is_plain)
    ids[others] = map_cells(texts.gather(others), filled)
    return ids


def _all_missing(columns: dict[str, Column], size: int) -> Bools:
    """The rows with nothing in them. A deal's columns do not count, since they are filled in for every home."""
    missing = np.full(size, bool(columns))
    for column in columns.values():
        if Tag.DEAL not in column.tags:
            rows = np.flatnonzero(missing)
            if not len(rows):
                break
            missing[rows] = column.take(rows).missing
    return missing


def _position(schema: Schema, cells: Mapping[str, Cells], flags: Flags) -> Column:
    headers = schema.position_headers
    position = read_position([cells[header] for header in headers])
    refuse_projected(position, headers)
    position, problems = mend(position, schema.centre, schema.reach_m)
    flags |= problems
    return Column(Kind.POSITION, position, "location", "location")


def _date(schema: Schema, singles: dict[Role, Cells], size: int, order: str | None, flags: Flags) -> Column:
    header = schema.header_of(Role.DATE) or "date"
    if Role.DATE in singles:
        dates = singles[Role.DATE]
        days = read_days(dates, order or settle_order(header, distinct_cells(dates), schema.date_order))
    elif Role.YEAR in singles:
        days = _days_from_parts(singles, size)
    else:
        days = np.full(size, np.nan)
    return Column(Kind.DATE, blank_unusable(days, header, flags), "time", header)


def _days_from_parts(singles: Mapping[Role, Cells], size: int) -> Floats:
    """Days since 1970 from a column of years, and any of months and days. A part that is 0 is unknown."""
    parts = np.full((size, len(_DATE_PARTS)), np.nan)
    for place, role in enumerate(_DATE_PARTS):
        if role in singles:
            cells = singles[role]
            parts[:, place] = map_cells(cells, read_month, float) if role is Role.MONTH else NumberFormat().read(cells)
    parts[parts == 0] = np.nan
    # Each distinct date is worked out once. Blank and illegible parts get codes, so that they compare equal.
    codes = np.nan_to_num(parts, nan=-1, posinf=-2, neginf=-2)
    keys = codes @ [1e6, 1e3, 1]
    _, first_rows, places = np.unique(keys, return_index=True, return_inverse=True)
    distinct_days = np.array([day_from_parts(*parts[row]) for row in first_rows], float)
    return distinct_days[places]


def _picture_folders(inputs: Inputs, source: Any) -> list[Path]:
    beside = Path(source).parent if isinstance(source, str | os.PathLike) else None
    return [folder.resolve() for folder in (inputs.photos, beside) if folder]


def _photos(columns: list[Cells], folders: list[Path], flags: Flags) -> Column:
    size = len(columns[0])
    photos = np.full(size, None, object)
    lost = np.zeros(size, bool)
    for cells in columns:
        found = map_cells(cells, lambda cell: find_pictures(filled(cell), folders))
        for row, (paths, some_lost) in enumerate(found):
            lost[row] |= some_lost
            if paths:
                photos[row] = (photos[row] or ()) + paths
    flags[LOST_PICTURE] = lost
    return Column(Kind.PICTURES, photos, "photos", "photos")
