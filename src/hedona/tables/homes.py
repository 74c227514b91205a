"""Reading a table as `Homes`, in the way that a schema lays down."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hedona.core.arrays import Bools, Floats
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import DATE, POSITION, Column, Homes, Kind, Tag
from hedona.core.options import Inputs
from hedona.tables.absent_columns import flag_absent, refuse_mismatch, report_absent
from hedona.tables.columns import Flags, blank_unusable, read_attribute, read_number
from hedona.tables.earlier_sales import report_undated_price, with_earlier_sale
from hedona.tables.findings import report_unused_cells
from hedona.tables.ids import read_ids, read_property_ids
from hedona.tables.implausible import is_placeholder_day, outside, stray_positions
from hedona.tables.parsing.cells import MAX_ROWS_AS_LISTS, Cells, error_cells, filled, map_cells
from hedona.tables.parsing.dates import day_from_parts, distinct_cells, read_days, read_month, settle_order
from hedona.tables.parsing.numbers import NumberFormat
from hedona.tables.parsing.picture_paths import find_pictures
from hedona.tables.parsing.positions import mend, read_position, refuse_projected
from hedona.tables.places.ladder import Addresses, address_columns
from hedona.tables.roles.headers import header_key
from hedona.tables.roles.matching import id_header, match_columns, spare_header
from hedona.tables.roles.overrides import Overrides, read_overrides
from hedona.tables.schema import ADDRESS_ROLES, SINGLE_ROLES, TIME_ROLES, Role, Schema

PHOTOS = "@photos"
UNREADABLE = Flag(FlagCode.EMPTY_ROW)
LOST_PICTURE = Flag(FlagCode.PICTURE_NOT_IN_FOLDER)
_NOT_ATTRIBUTES = (SINGLE_ROLES - {Role.AREA}) | ADDRESS_ROLES | {Role.PROPERTY_ID, Role.IGNORE, Role.PICTURE}
_DATE_PARTS = (Role.YEAR, Role.MONTH, Role.DAY)


def to_homes(
    table: pl.DataFrame,
    schema: Schema,
    inputs: Inputs,
    *,
    priced: bool,
    first_row: int = 0,
    source: Any = None,
    report: bool = True,
) -> Homes:
    """A home for each row, with every column of the schema.

    `source` is what the table was read from. Picture paths start from a file's folder, and records may omit keys.
    With `priced` the rows are sales, whose cells that cannot be true count as unknown and are named if `report`.
    """
    size = table.height
    overrides = read_overrides(inputs)
    schema = with_earlier_sale(schema, table.columns, overrides.roles, priced)
    matches = match_columns(schema, table.columns, inputs)
    matches |= _waived(schema, matches, overrides.roles)
    records = _records_in(source, first_row, size)
    if records is None:
        _check_columns(schema, table.columns, matches, overrides.roles, priced=priced, report=report and first_row == 0)
    by_header, blank = _cells_by_header(table)
    cells = {field.header: by_header.get(matches.get(field.header, ""), blank) for field in schema.fields}
    singles = _single_cells(schema, by_header, matches, inputs, blank)

    flags = flag_absent(schema, table, matches, records)
    columns: dict[str, Column] = {}
    for field in schema.fields:
        if field.role not in _NOT_ATTRIBUTES:
            header = matches.get(field.header, "")
            columns |= read_attribute(field, cells[field.header], header, flags, decimal=overrides.decimal, sold=priced)
    addresses = Addresses(schema, cells, size)
    columns |= address_columns(addresses)
    if schema.centre:
        columns[POSITION] = _position(schema, cells, flags)
    pictures = [cells[field.header] for field in schema.fields if field.role is Role.PICTURE]
    if pictures:
        columns[PHOTOS] = _photos(pictures, _picture_folders(inputs, source), flags)
    if not (inputs.photos or inputs.aerial or inputs.street):
        flags[UNREADABLE] = _all_missing(columns, size)
    if _is_dated(schema):
        columns[DATE] = _date(schema, singles, size, overrides.date_order, flags)

    prices = _prices(schema, cells, overrides.decimal, flags) if priced else None
    prior_prices, prior_days = _earlier_sale(schema, singles, matches, overrides, flags)
    _flag_errors(schema, cells, flags, priced)
    if prices is not None:
        _blank_implausible(schema, columns, flags)
        _blank_copies(schema, columns, prior_prices, prices)
    property_ids = read_property_ids(schema, cells, matches, addresses, first_row)
    id_column = id_header(schema, table.columns, inputs, matches)
    homes = Homes(
        rows=np.arange(first_row, first_row + size),
        columns=columns,
        ids=read_ids(by_header[id_column]) if id_column else property_ids,
        prices=prices,
        flags={flag: applies for flag, applies in flags.items() if applies.any()},
        property_ids=property_ids,
        prior_prices=prior_prices,
        prior_days=None if prior_prices is None else np.where(np.isnan(prior_prices), np.nan, prior_days),
    )
    if priced and report:
        report_unused_cells(homes)
    return homes


def _records_in(source: Any, first_row: int, size: int) -> Sequence[Any] | None:
    """The dicts that the table's rows were read from, if they were."""
    if isinstance(source, dict):
        return [source] * size
    return source[first_row : first_row + size] if isinstance(source, list | tuple) else None


def _check_columns(
    schema: Schema,
    headers: Sequence[str],
    matches: Mapping[str, str],
    roles: Mapping[str, Role],
    *,
    priced: bool,
    report: bool,
) -> None:
    """Stop at a table that cannot be meant for this model, and say once what it lacks."""
    used = {header_key(header) for header in (*matches.values(), *roles)}
    spare = [header for header in headers if header_key(header) not in used]
    refuse_mismatch(schema, spare, matches, priced)
    if report:
        report_absent(schema, matches)
        report_undated_price(spare)


def _earlier_sale(
    schema: Schema, singles: Mapping[Role, Cells], matches: Mapping[str, str], overrides: Overrides, flags: Flags
) -> tuple[Floats | None, Floats]:
    """The earlier prices, or None if the table has none, and their days. A price without a day is unknown."""
    if Role.PRIOR_PRICE not in singles or Role.PRIOR_DATE not in singles:
        return None, np.empty(0)
    price = schema.singles[Role.PRIOR_PRICE]
    prices = read_number(price, singles[Role.PRIOR_PRICE], matches[price.header], overrides.decimal)
    prices = blank_unusable(prices, price.header, flags)
    date_header = schema.singles[Role.PRIOR_DATE].header
    dates = singles[Role.PRIOR_DATE]
    order = overrides.date_order or settle_order(date_header, distinct_cells(dates), schema.date_order)
    days = blank_unusable(read_days(dates, order), date_header, flags)
    placeholders = is_placeholder_day(days)
    flags[Flag(FlagCode.PLACEHOLDER_DATE, date_header)] = placeholders & (prices > 0)
    days[placeholders] = np.nan
    prices[(prices <= 0) | np.isnan(days)] = np.nan
    return prices, days


def _flag_errors(schema: Schema, cells: Mapping[str, Cells], flags: Flags, priced: bool) -> None:
    """A spreadsheet's error reads as a blank, but the user meant the cell to hold something."""
    for field in schema.fields:
        is_read = field.role is not Role.IGNORE and (priced or field.role is not Role.PRICE)
        errors = error_cells(cells[field.header]) if is_read else None
        if errors is not None:
            flag = Flag(FlagCode.UNREADABLE, field.header)
            flags[flag] = errors | flags.get(flag, False)


def _blank_implausible(schema: Schema, columns: Mapping[str, Column], flags: Flags) -> None:
    def blank(values: Floats, rows: Bools, flag: Flag) -> None:
        values[rows] = np.nan
        flags[flag] = rows

    for field in schema.fields:
        if field.limits:
            is_date = field.role is Role.DATE
            values = columns[DATE if is_date else field.header].values
            code = FlagCode.PLACEHOLDER_DATE if is_date else FlagCode.IMPLAUSIBLE
            blank(values, outside(values, field.limits), Flag(code, field.header))
    if POSITION in columns:
        position = columns[POSITION].values
        blank(position, stray_positions(position, schema.centre, schema.reach_m), Flag(FlagCode.STRAY_POSITION))


def _blank_copies(schema: Schema, columns: Mapping[str, Column], prior_prices: Floats | None, prices: Floats) -> None:
    """Make the sales' cells unknown that only repeat the price, in the columns where many do."""
    for field in schema.fields:
        if field.copied_share:
            values = prior_prices if field.role is Role.PRIOR_PRICE else columns[field.header].values
            if values is not None:
                low, high = field.copied_share
                values[(values >= low * prices) & (values <= high * prices)] = np.nan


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
    if table.height <= MAX_ROWS_AS_LISTS:
        return table.to_dict(as_series=False), [None] * table.height
    return table.to_dict(), pl.repeat(None, table.height, dtype=pl.String, eager=True)


def _single_cells(
    schema: Schema, by_header: Mapping[str, Cells], matches: dict[str, str], inputs: Inputs, blank: Cells
) -> dict[Role, Cells]:
    """The cells of each single role that the table has. It may have a date in a form that the sales lacked."""
    singles = {}
    for role, field in schema.singles.items():
        if field.header in matches:
            singles[role] = by_header.get(matches[field.header], blank)
    if _is_dated(schema) and TIME_ROLES.isdisjoint(singles):
        for role in (Role.DATE, *_DATE_PARTS):
            header = spare_header(role, list(by_header), matches, inputs)
            if header:
                singles[role] = by_header[header]
    return singles


def _prices(schema: Schema, cells: Mapping[str, Cells], decimal: str | None, flags: Flags) -> Floats | None:
    field = schema.singles.get(Role.PRICE)
    if field is None:
        return None
    prices = blank_unusable(read_number(field, cells[field.header], "", decimal), field.header, flags)
    prices[prices <= 0] = np.nan
    return prices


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
