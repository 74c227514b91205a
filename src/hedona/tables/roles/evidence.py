"""What a column's cells say against its name, when they are set beside the price, the date and the rooms."""

import math

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.tables.parsing.dates import read_days
from hedona.tables.parsing.units import split_header
from hedona.tables.roles.column_profile import NEARLY_ALL, ColumnProfile
from hedona.tables.roles.rules import TableProfile
from hedona.tables.schema import Role

_MIN_ROWS = 60  # a correlation among fewer says little
_STANDARD_ERRORS = 3  # of a correlation that is only chance

_MAX_ZONES_PER_ROW = 0.15
_MIN_AREA_CORRELATION_WITH_ROOMS = 0.25
_MIN_AREA_CORRELATION_WITH_PRICE = 0.1

_MIN_CORRELATION_WITH_DATE = 0.98
_MIN_EXPECTED_TIES = 10  # a measure would repeat a value at least so often, and a serial number never does

_MIN_SHARE_AT_OTHER_DATES = 0.7
_MIN_REPEATED_CODES = 5
_LONG_CODE = 9  # characters; a shorter code that is mostly repeated names a street or a block


def rank_correlation(first: Floats, second: Floats) -> float:
    """Spearman's correlation over the rows that have both, or NaN if they are too few or do not vary."""
    known = np.isfinite(first) & np.isfinite(second)
    if known.sum() < _MIN_ROWS:
        return math.nan
    pairs = pl.DataFrame({"first": first[known], "second": second[known]})
    return float(pairs.select(pl.corr("first", "second", method="spearman")).item())


def _prices(table: TableProfile) -> Floats | None:
    for header in table.headers_of(Role.PRICE):
        prices = table.columns[header].numbers
        return np.where(prices > 0, prices, np.nan)
    return None


def _days(table: TableProfile) -> Floats | None:
    """The sales' days, near enough for ranking whichever of day and month comes first."""
    for header in table.headers_of(Role.DATE):
        cells = table.columns[header].rows
        return max((read_days(cells, order) for order in ("dmy", "mdy")), key=lambda days: np.isfinite(days).sum())
    return None


def _holds_whole_numbers(column: ColumnProfile) -> bool:
    has_unit = split_header(column.header).unit
    return not has_unit and column.share(str.isdigit) > NEARLY_ALL


def numbers_zones(column: ColumnProfile, table: TableProfile) -> bool:
    """Whether a bare "area" is a few whole numbers that do not rise with the rooms, or failing those the price."""
    if not column.hints("bare area") or not _holds_whole_numbers(column) or column.variety > _MAX_ZONES_PER_ROW:
        return False
    for other in table.columns.values():
        if other.meaning.concept in ("rooms", "bedrooms"):
            return rank_correlation(column.numbers, other.numbers) < _MIN_AREA_CORRELATION_WITH_ROOMS
    prices = _prices(table)
    return prices is not None and rank_correlation(column.numbers, prices) < _MIN_AREA_CORRELATION_WITH_PRICE


def runs_with_date(column: ColumnProfile, table: TableProfile) -> bool:
    """Whether whole numbers rise with the date of sale, as those of a register do. A price index is no such thing."""
    if (
        not _holds_whole_numbers(column)
        or column.hints("never zero")
        or column.hints("typical")
        or column.hints("price")
    ):
        return False
    days = _days(table)
    return days is not None and rank_correlation(column.numbers, days) > _MIN_CORRELATION_WITH_DATE


def is_serial_number(column: ColumnProfile, table: TableProfile) -> bool:
    """Whether whole numbers never repeat, though they lie so close that a measure would, and say nothing of price."""
    if column.variety < 1 or column.meaning.concept or not _holds_whole_numbers(column):
        return False
    numbers = column.numbers[np.isfinite(column.numbers)]
    if len(numbers) < _MIN_ROWS or len(np.unique(numbers)) < len(numbers):
        return False
    low, high = np.quantile(numbers, [0.25, 0.75])
    expected_ties = (len(numbers) / 2) ** 2 / (2 * (high - low))  # within the middle half
    prices = _prices(table)
    if expected_ties < _MIN_EXPECTED_TIES or prices is None:
        return False
    return abs(rank_correlation(column.numbers, prices)) < _STANDARD_ERRORS / math.sqrt(len(numbers))


def recurs_at_other_dates(column: ColumnProfile, table: TableProfile) -> bool:
    """Whether a code that is repeated mostly has several dates, as a home that sells again does and a deed does not."""
    dates = table.headers_of(Role.DATE) or table.headers_of(Role.YEAR)
    if not dates:
        return False
    rows = pl.DataFrame({"code": column.cells, "date": table.columns[dates[0]].cells}).drop_nulls()
    by_code = rows.group_by("code").agg(rows=pl.len(), dates=pl.col("date").n_unique())
    repeated = by_code.filter(pl.col("rows") > 1)
    at_other_dates = repeated.filter(pl.col("dates") > 1)
    is_mostly_single = (
        len(repeated) < len(by_code) / 2 or column.share(lambda text: len(text) >= _LONG_CODE) > NEARLY_ALL
    )
    return is_mostly_single and len(at_other_dates) >= max(
        _MIN_REPEATED_CODES, _MIN_SHARE_AT_OTHER_DATES * len(repeated)
    )
