"""Dates in any usual spelling, as days since 1970."""

import math
import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.tables.parsing.cells import Cells, filled, fold, map_cells
from hedona.tables.parsing.numbers import ILLEGIBLE

ORDERS = ("dmy", "mdy", "ymd")
_EPOCH = date(1970, 1, 1).toordinal()
_EXCEL_EPOCH = 25_569
_YEARS = range(1800, 2200)
_CENTURY_PIVOT = 60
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
    if name[:length] != "jui"
}
_TIME = re.compile(r"(?:(?<=\d)t|[ ,]+)(?:\d{1,2}:\d\d|\d{6}(?!\d)).*$")
_WEEKDAY = re.compile(r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|[a-z]+(?:tag|woch|di|che|nes|tes|les|ves))\.?,? ")
_JOINERS = frozenset({"st", "nd", "rd", "th", "er", "de", "del", "of", "年", "月", "日", "号", "月份"})
_SLASHED = r"^\s*(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b"
_QUARTER = re.compile(r"(?:(\d{4})\W?[qt]([1-4])|[qt]([1-4])\W{0,2}(\d{4})|(\d{4})年第?([1-4])季度)")


def day_of(year: float, month: float = math.nan, day: float = math.nan) -> float:
    """A missing month or day is taken from the middle of the year or month."""
    if year != year:
        return math.nan
    try:
        full = int(year) + (0 if year >= 100 else 2000 if year < _CENTURY_PIVOT else 1900)
        when = date(full, int(month), 15 if day != day else int(day)) if month == month else date(full, 7, 1)
    except (ValueError, OverflowError):
        return ILLEGIBLE
    return float(when.toordinal() - _EPOCH) if full in _YEARS else ILLEGIBLE


def read_month(cell: Any) -> float:
    text = fold(filled(cell) or "nan").rstrip(".月").removesuffix(".0")
    return float(text) if text == "nan" or (text.isdecimal() and len(text) < 3) else _MONTHS.get(text, ILLEGIBLE)


def _from_number(number: float) -> float:
    """A year, an Excel serial, 202403, 20240315, or Unix time in seconds or milliseconds."""
    if 1800 <= number < 2200:
        return day_of(number) + (0 if number % 1 == 0 else round((number % 1 - 0.5) * 365))
    if 10_000 <= number < 80_000:
        return float(math.floor(number) - _EXCEL_EPOCH)
    if 180_001 <= number < 220_000:
        return day_of(*divmod(number, 100))
    if 18_000_101 <= number < 22_000_000:
        return day_of(number // 10_000, number // 100 % 100, number % 100)
    if 3e8 <= number < 5e9 or 3e11 <= number < 5e12:
        return float(number // (86_400 if number < 5e9 else 86_400_000))
    return ILLEGIBLE


def _from_words(numbers: list[str], month: int) -> float:
    if len(numbers) == 1:
        return day_of(int(numbers[0]), month)
    year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    return day_of(int(year), month, int(day))


def _from_numbers(numbers: list[str]) -> tuple[float, float, float] | float:
    values = [int(number) for number in numbers]
    if len(numbers) == 2 and 4 in map(len, numbers):
        return day_of(max(values), min(values))
    if len(numbers) != 3 or len(numbers[2]) == 3:
        return ILLEGIBLE
    first, second, third = values
    if len(numbers[0]) == 4:
        return day_of(first, second, third)
    return day_of(third, second, first), day_of(third, first, second), day_of(first, second, third)


@lru_cache(maxsize=1 << 15)
def _readings(text: str) -> tuple[float, float, float] | float:
    """The day that a text names, or what it would be in each of `ORDERS`."""
    plain = _WEEKDAY.sub("", _TIME.sub("", fold(text)))
    if re.fullmatch(r"\d{4,13}(?:[.,]\d+)?", plain) and not re.fullmatch(r"\d{4}\.(?:0[1-9]|1[0-2])", plain):
        return _from_number(float(plain.replace(",", ".")))
    if quarter := _QUARTER.fullmatch(plain):
        number, year = sorted(int(group) for group in quarter.groups() if group)
        return day_of(year, 3 * number - 1)
    numbers = re.findall(r"\d+", plain)
    words = [word for word in re.findall(r"[^\W\d]+", plain) if word not in _JOINERS]
    if not words:
        return day_of(int(numbers[0])) if re.fullmatch(r"\d{4}年", plain) else _from_numbers(numbers)
    if len(words) == 1 and words[0] in _MONTHS and len(numbers) in (1, 2):
        return _from_words(numbers, _MONTHS[words[0]])
    return ILLEGIBLE


def readings_of(cell: Any) -> tuple[float, float, float] | float:
    if isinstance(cell, date):
        return float(cell.toordinal() - _EPOCH)
    text = filled(cell)
    return math.nan if text is None or text == "0" else ILLEGIBLE if len(text) > 60 else _readings(text)


def settle_order(header: str, cells: Iterable[Any], usual: str = "") -> str:
    """The order of day and month in a whole column: its own, else `usual`. Empty where no cell depends on it."""
    open_cells = {cell: days for cell in cells if isinstance(days := readings_of(cell), tuple)}
    if not open_cells:
        return ""
    legible = dict(zip(ORDERS, np.isfinite(list(open_cells.values())).sum(axis=0), strict=True))
    best = [order for order in ORDERS if legible[order] == max(legible.values())]
    if usual in best:
        return usual
    if best[:2] != ["dmy", "mdy"]:
        return best[0]
    doubtful = sorted(cell for cell, days in open_cells.items() if days[0] != days[1])
    if not doubtful or all("." in cell[:3] for cell in doubtful):
        return "dmy"
    # Monthly figures are all dated the first.
    for place, order in enumerate(("dmy", "mdy")):
        if len(open_cells) > 3 and all(int(re.findall(r"\d+", cell)[place]) == 1 for cell in open_cells):
            return order
    raise HedonaError(
        f"Column '{header}' has dates such as {doubtful[0]}, and none shows whether the day or the month comes first. "
        "Pass --date-order dmy or --date-order mdy."
    )


def carry_order(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Once a batch has shown a column's order, spell out later ones' dates, which may be too few to show it again."""
    orders: dict[str, str] = {}
    for batch in batches:
        yield batch.with_columns(_in_iso(batch[name], order) for name, order in orders.items()) if orders else batch
        for cells in batch:
            if cells.name not in orders and cells.dtype == pl.String and cells.head(100).str.contains(_SLASHED).any():
                shown = {settle_order(cells.name, distinct_cells(cells), usual) for usual in ("dmy", "mdy")}
                orders |= {cells.name: shown.pop()} if shown in ({"dmy"}, {"mdy"}) else {}


def _in_iso(cells: pl.Series, order: str) -> pl.Series:
    return cells.str.replace(_SLASHED, "${3}-${2}-${1}" if order == "dmy" else "${3}-${1}-${2}")


def distinct_cells(cells: Cells) -> list[Any]:
    return cells if isinstance(cells, list) else cells.unique().to_list()


def read_days(cells: Cells, order: str) -> Floats:
    """Days since 1970: NaN where blank, and `ILLEGIBLE` where a cell is no date."""
    place = ORDERS.index(order or "dmy")
    return map_cells(cells, lambda cell: days[place] if isinstance(days := readings_of(cell), tuple) else days, float)


def read_dates(cells: pl.Series, order: str | None = None) -> Floats:
    """Any column as days since 1970, NaN where a cell is not a date."""
    days = read_days(cells, order or settle_order(cells.name, distinct_cells(cells)))
    return np.where(np.isfinite(days), days, np.nan)


def parse_day(when: str | date) -> float:
    """One date that a user typed."""
    days = readings_of(when)
    readings = {day for day in (days[:2] if isinstance(days, tuple) else [days]) if math.isfinite(day)}
    if len(readings) != 1:
        raise HedonaError(f"'{when}' is not a clear date. Write it as year-month-day, such as 2024-03-31.")
    return readings.pop()
