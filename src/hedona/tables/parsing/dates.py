"""Dates in any usual spelling, as days since 1970."""

import math
import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError, OptionNeededError
from hedona.core.spelling import spell
from hedona.tables.parsing.cells import Cells, filled, map_cells
from hedona.tables.parsing.numbers import ILLEGIBLE
from hedona.text.words import fold

ORDERS = ("dmy", "mdy", "ymd")
_EPOCH = date(1970, 1, 1).toordinal()
_EXCEL_EPOCH = 25_569  # Excel's serial number for 1 January 1970
_SECONDS_PER_DAY = 86_400
_YEARS = range(1800, 2200)
_CENTURY_PIVOT = 60  # 59 is 2059, and 60 is 1960
_MINGUO_YEAR_ZERO = 1911
_MINGUO_NUMBERS = range(1_000_101, 1_400_000)  # with two digits for the year, it could be one of ours
_MINGUO = re.compile(r"(?:民[国國] ?|(?=[01]\d\d\D))(\d{2,3})[-/.年](\d\d?)[-/.月](\d\d?)日?|(0\d\d)(\d\d)(\d\d)")
_MAX_DATE_CHARACTERS = 60
_MIN_MONTHLY_DATES = 4  # fewer may fall on the first by chance
_ROWS_TRIED_FOR_DATES = 100
_MONTH_NAMES = (
    "january januar janner janvier gennaio enero",
    "february februar fevrier febbraio febrero",
    "march marz maerz mrz mars marzo",
    "april avril aprile abril",
    "may mai maggio mayo",
    "june juni juin giugno junio",
    "july juli juillet luglio julio",
    "august aout agosto",
    "september septembre settembre septiembre",
    "october oktober octobre ottobre octubre",
    "november novembre noviembre",
    "december dezember decembre dicembre diciembre",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, 5, None)
    if name[:length] != "jui"  # juin or juillet
}
_TIME = re.compile(r"(?:(?<=\d)t|[ ,]+)(?:\d{1,2}:\d\d|\d{6}(?!\d)).*$")
_WEEKDAY = re.compile(r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|[a-z]+(?:tag|woch|di|che|nes|tes|les|ves))\.?,? ")
_JOINERS = frozenset({"st", "nd", "rd", "th", "er", "de", "del", "of", "年", "月", "日", "号", "月份"})
_SLASHED = r"^\s*(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b"
_QUARTER = re.compile(r"(?:(\d{4})\W?[qt]([1-4])|[qt]([1-4])\W{0,2}(\d{4})|(\d{4})年第?([1-4])季度)")

_ONE_NUMBER = re.compile(r"\d{4,13}(?:[.,]\d+)?")
_YEAR_DOT_MONTH = re.compile(r"\d{4}\.(?:0[1-9]|1[0-2])")

# The day that a cell names, or what it would be in each of `ORDERS`.
Readings: TypeAlias = float | tuple[float, float, float]


def day_from_parts(year: float, month: float = math.nan, day: float = math.nan) -> float:
    """Days since 1970. A missing month or day is taken from the middle of the year or month."""
    if math.isnan(year):
        return math.nan
    try:
        full_year = int(year)
        if year < 100:
            full_year += 2000 if year < _CENTURY_PIVOT else 1900
        if math.isnan(month):
            when = date(full_year, 7, 1)
        else:
            when = date(full_year, int(month), 15 if math.isnan(day) else int(day))
    except (ValueError, OverflowError):
        return ILLEGIBLE
    return float(when.toordinal() - _EPOCH) if full_year in _YEARS else ILLEGIBLE


def read_month(cell: Any) -> float:
    """A month's number from its number or name: NaN where blank, and `ILLEGIBLE` where it is neither."""
    text = filled(cell)
    if text is None:
        return math.nan
    plain = fold(text).rstrip(".月").removesuffix(".0")
    if plain.isdecimal() and len(plain) <= 2:
        return float(plain)
    return _MONTHS.get(plain, ILLEGIBLE)


def _from_minguo(year: float, month: float, day: float) -> float:
    """A date in Taiwan's calendar."""
    return day_from_parts(year + _MINGUO_YEAR_ZERO, month, day)


def _from_number(number: float) -> float:
    """A date written as one number. Its size tells which kind it is."""
    if _YEARS.start <= number < _YEARS.stop:  # 2024, or 2024.25
        fraction = number % 1
        days_from_midyear = round((fraction - 0.5) * 365) if fraction else 0
        return day_from_parts(number) + days_from_midyear
    if 10_000 <= number < 80_000:  # an Excel serial
        return float(math.floor(number) - _EXCEL_EPOCH)
    if 180_001 <= number < 220_000:  # 202403
        return day_from_parts(number // 100, number % 100)
    if _MINGUO_NUMBERS.start <= number < _MINGUO_NUMBERS.stop:  # 1130315
        return _from_minguo(number // 10_000, number // 100 % 100, number % 100)
    if 18_000_101 <= number < 22_000_000:  # 20240315
        return day_from_parts(number // 10_000, number // 100 % 100, number % 100)
    if 3e8 <= number < 5e9:  # Unix time in seconds
        return float(number // _SECONDS_PER_DAY)
    if 3e11 <= number < 5e12:  # and in milliseconds
        return float(number // (1000 * _SECONDS_PER_DAY))
    return ILLEGIBLE


def _from_named_month(numbers: list[str], month: int) -> float:
    if len(numbers) == 1:
        return day_from_parts(int(numbers[0]), month)
    first, second = map(int, numbers)
    if len(numbers[0]) == 4:
        return day_from_parts(first, month, second)
    return day_from_parts(second, month, first)


def _from_numbers(numbers: list[str]) -> Readings:
    values = [int(number) for number in numbers]
    if len(numbers) == 2 and 4 in map(len, numbers):
        return day_from_parts(year=max(values), month=min(values))
    if len(numbers) != 3 or len(numbers[2]) == 3:  # 1.250.000 is a number
        return ILLEGIBLE
    first, second, third = values
    year_first = day_from_parts(first, second, third)
    if len(numbers[0]) == 4:
        return year_first
    day_first = day_from_parts(third, second, first)
    month_first = day_from_parts(third, first, second)
    return day_first, month_first, year_first


@lru_cache(maxsize=1 << 15)
def _readings(text: str) -> Readings:
    plain = _WEEKDAY.sub("", _TIME.sub("", fold(text)))
    minguo = _MINGUO.fullmatch(plain)
    if minguo:
        return _from_minguo(*(int(group) for group in minguo.groups() if group))
    if _ONE_NUMBER.fullmatch(plain) and not _YEAR_DOT_MONTH.fullmatch(plain):
        return _from_number(float(plain.replace(",", ".")))
    quarter = _QUARTER.fullmatch(plain)
    if quarter:
        number, year = sorted(int(group) for group in quarter.groups() if group)
        middle_month = 3 * number - 1
        return day_from_parts(year, middle_month)
    numbers = re.findall(r"\d+", plain)
    if re.fullmatch(r"\d{4}年", plain):
        return day_from_parts(int(numbers[0]))
    words = [word for word in re.findall(r"[^\W\d]+", plain) if word not in _JOINERS]
    if not words:
        return _from_numbers(numbers)
    if len(words) == 1 and words[0] in _MONTHS and len(numbers) in (1, 2):
        return _from_named_month(numbers, _MONTHS[words[0]])
    return ILLEGIBLE


def readings_of(cell: Any) -> Readings:
    """What a cell may mean as a date: NaN where it is blank, and `ILLEGIBLE` where it is no date."""
    if isinstance(cell, date):
        return float(cell.toordinal() - _EPOCH)
    text = filled(cell)
    if text is None or text == "0":
        return math.nan
    return ILLEGIBLE if len(text) > _MAX_DATE_CHARACTERS else _readings(text)


def may_be_date(cell: Any) -> bool:
    """Whether a cell is a date in any order."""
    readings = readings_of(cell)
    return math.isfinite(min(readings) if isinstance(readings, tuple) else readings)


def settle_order(header: str, cells: Iterable[Any], usual: str = "") -> str:
    """The order of day and month in a whole column: its own, else `usual`. Empty where no cell depends on it."""
    ambiguous = {}
    for cell in cells:
        readings = readings_of(cell)
        if isinstance(readings, tuple):
            ambiguous[cell] = readings
    if not ambiguous:
        return ""
    legible_counts = np.isfinite(list(ambiguous.values())).sum(axis=0)
    best = [order for order, count in zip(ORDERS, legible_counts, strict=True) if count == legible_counts.max()]
    if usual in best:
        return usual
    if not ("dmy" in best and "mdy" in best):
        return best[0]

    doubtful = sorted(cell for cell, (day_first, month_first, _) in ambiguous.items() if day_first != month_first)
    if all("." in cell[:3] for cell in doubtful):  # nobody puts the month first in a dotted date
        return "dmy"
    # Monthly figures are all dated the first.
    if len(ambiguous) >= _MIN_MONTHLY_DATES:
        for place_of_day, order in enumerate(("dmy", "mdy")):
            if all(int(re.findall(r"\d+", cell)[place_of_day]) == 1 for cell in ambiguous):
                return order
    raise OptionNeededError(
        f"Column '{header}' has dates such as {doubtful[0]}, and none shows whether the day or the month comes first.",
        f"Pass {spell('date_order', 'dmy')} or {spell('date_order', 'mdy')}.",
        "Write them as year-month-day, such as 2024-03-31.",
    )


def carry_order(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Once a batch has shown a column's order, spell out later ones' dates, which may be too few to show it again."""
    orders: dict[str, str] = {}
    for batch in batches:
        in_iso = [_in_iso(batch[name], order) for name, order in orders.items()]
        yield batch.with_columns(in_iso) if in_iso else batch
        for cells in batch:
            order = None if cells.name in orders else _shown_order(cells)
            if order:
                orders[cells.name] = order


def _shown_order(cells: pl.Series) -> str | None:
    """The order of a column of dates such as 25/01/2024, if its cells allow only one."""
    if cells.dtype != pl.String or not cells.head(_ROWS_TRIED_FOR_DATES).str.contains(_SLASHED).any():
        return None
    orders = {settle_order(cells.name, distinct_cells(cells), usual) for usual in ("dmy", "mdy")}
    return orders.pop() if orders in ({"dmy"}, {"mdy"}) else None


def _in_iso(cells: pl.Series, order: str) -> pl.Series:
    return cells.str.replace(_SLASHED, "${3}-${2}-${1}" if order == "dmy" else "${3}-${1}-${2}")


def distinct_cells(cells: Cells) -> list[Any]:
    return cells if isinstance(cells, list) else cells.unique().to_list()


def read_days(cells: Cells, order: str) -> Floats:
    """Days since 1970: NaN where blank, and `ILLEGIBLE` where a cell is no date."""
    place = ORDERS.index(order or "dmy")

    def read_day(cell: Any) -> float:
        readings = readings_of(cell)
        return readings[place] if isinstance(readings, tuple) else readings

    return map_cells(cells, read_day, float)


def read_dates(cells: pl.Series, order: str | None = None) -> Floats:
    """Any column as days since 1970, NaN where a cell is not a date."""
    days = read_days(cells, order or settle_order(cells.name, distinct_cells(cells)))
    return np.where(np.isfinite(days), days, np.nan)


def parse_day(when: str | date) -> float:
    """One date that a user typed, as days since 1970. It must be the same whether the day or the month is first."""
    readings = readings_of(when)
    candidates = readings[:2] if isinstance(readings, tuple) else (readings,)
    days = {day for day in candidates if math.isfinite(day)}
    if len(days) != 1:
        raise HedonaError(f"'{when}' is not a clear date. Write it as year-month-day, such as 2024-03-31.")
    return days.pop()
