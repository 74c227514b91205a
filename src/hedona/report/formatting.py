"""Figures, names and flags as a client reads them."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any, Self, TypeAlias

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.flags import Flag
from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.report.labels import label as label

# How a name is shown: as words in a report, and as it is typed in the terminal.
Naming: TypeAlias = Callable[[str], str]

BLANK = "–"
NOT_GIVEN = "not given"
MINUS = "−"
# A valuer states a value to three figures, such as 487,000 or 1,240,000.
VALUE_DIGITS = 3
# Below this, the prices of a market are given with cents.
MIN_PRICE_WITHOUT_CENTS = 20
MAX_ENTRY_DIGITS = 6
FIRST_YEAR, LAST_YEAR = 1800, 2100
# The days that a date is given where its cell names only a month or a year.
_MIDDLE_OF_MONTH = 15
_MIDDLE_OF_YEAR = (7, 1)


def is_known(value: Any) -> bool:
    return value is not None and not (isinstance(value, float | np.floating) and not math.isfinite(value))


def number(value: Any, places: int | None = None, signed: bool = False) -> str:
    """With no `places`, three significant digits or all the whole ones."""
    if not is_known(value):
        return BLANK
    size = abs(value)
    text = f"{size:,.{places}f}" if places is not None else f"{size:,.0f}" if size >= 100 else f"{size:.3g}"
    return ("" if not text.strip("0.") else MINUS if value < 0 else "+" * signed) + text


def percent(share: Any, places: int = 1, signed: bool = False) -> str:
    return number(100 * share, places, signed) + "%" if is_known(share) else BLANK


def listed(items: Sequence[str]) -> str:
    """Some items as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def width_in_letters(text: str) -> int:
    """A Chinese character takes the room of two letters."""
    return sum(2 if letter >= "\u2e80" else 1 for letter in text)


def distance(metres: Any) -> str:
    if not is_known(metres):
        return BLANK
    return f"{metres:,.0f} m" if metres < 995 else f"{metres / 1000:,.1f} km"


def _as_date(when: date | float) -> date:
    return when if isinstance(when, date) else date(1970, 1, 1) + timedelta(math.floor(when))


def day(when: date | float | None) -> str:
    """From a date, or from days since 1970."""
    if when is None or not is_known(when):
        return BLANK
    shown = _as_date(when)
    return f"{shown.day} {shown:%b %Y}"


@dataclass(frozen=True)
class Calendar:
    """Dates as exactly as a market records them. `precision` is day, month or year."""

    precision: str = "day"

    @classmethod
    def of(cls, days: Floats | None) -> Self:
        dates = [] if days is None else [_as_date(when) for when in np.unique(days[~np.isnan(days)]).tolist()]
        if not dates:
            return cls()
        if all((when.month, when.day) == _MIDDLE_OF_YEAR for when in dates):
            return cls("year")
        is_monthly = all(when.day == _MIDDLE_OF_MONTH or (when.month, when.day) == _MIDDLE_OF_YEAR for when in dates)
        return cls("month" if is_monthly else "day")

    def __call__(self, when: date | float | None) -> str:
        """A date that the user did give to the day, such as that of a valuation, keeps its day."""
        if when is None or not is_known(when) or self.precision == "day":
            return day(when)
        shown = _as_date(when)
        if self.precision == "year" and (shown.month, shown.day) == _MIDDLE_OF_YEAR:
            return str(shown.year)
        return f"{shown:%b %Y}" if shown.day == _MIDDLE_OF_MONTH else day(shown)

    def month(self, when: float) -> str:
        """A date to the month at most, as in "May 2010"."""
        return self(when) if self.precision == "year" else f"{_as_date(when):%b %Y}"


def sales_period(sales: Homes) -> str:
    if sales.days is None or np.isnan(sales.days).all():
        return ""
    calendar = Calendar.of(sales.days)
    return f"{calendar(float(np.nanmin(sales.days)))} to {calendar(float(np.nanmax(sales.days)))}"


def unit_of(column: Column) -> str:
    """Units are kept in lower case, and an index has none."""
    return column.unit.replace("kwh", "kWh").replace("m2", "m²").replace("NDVI", "")


def is_year(column: Column, value: float) -> bool:
    """Whether a number is the year of building, or a whole one without a unit that may well be a year."""
    if Tag.BUILT in column.tags:
        return True
    known = column.values[~column.missing]
    return column.unit in ("", "年") and value % 1 == 0 and bool(np.all((known >= FIRST_YEAR) & (known < LAST_YEAR)))


def entry(column: Column, value: Any, *, exact: bool = False) -> str:
    """One home's value in a column of numbers or categories. An `exact` number keeps the decimals that it has."""
    if not is_known(value):
        return NOT_GIVEN
    if column.kind is not Kind.NUMBER:
        return str(value)
    if column.levels:
        return column.levels[round(float(value))]
    if is_year(column, value):
        text = f"{value:.0f}"  # a year takes no separator
    elif exact and 0 < abs(value) < 10 ** (MAX_ENTRY_DIGITS - 1):
        text = f"{value:,.{MAX_ENTRY_DIGITS}g}".replace("-", MINUS)
    else:
        text = number(value)
    return f"{text}\u00a0{unit_of(column)}".rstrip()


def flag_sentences(flags: Iterable[Flag], name: Naming = label) -> list[str]:
    """A home's flags as sentences. Two flags that say the same are said once."""
    return list(dict.fromkeys(flag.sentence(name) for flag in flags))


@dataclass(frozen=True)
class Money:
    """Amounts in one market's unit, with as many decimals as its prices call for."""

    unit: str = ""
    places: int = 0

    @classmethod
    def of(cls, prices: Any, unit: str = "") -> Self:
        median = float(np.nanmedian(prices))
        places = 0 if median >= MIN_PRICE_WITHOUT_CENTS else max(2 - math.floor(math.log10(median)), 2)
        return cls(unit.replace("yuan", "¥"), places)

    def __call__(self, amount: Any, signed: bool = False) -> str:
        text = number(amount, self.places, signed)
        return self._with_unit(text) if is_known(amount) else text

    def rounded(self, amount: Any, signed: bool = False) -> str:
        """An estimate or the end of a range, to as many figures as a valuer would state."""
        return self(self.stated(amount) if is_known(amount) else amount, signed)

    def stated(self, amount: float) -> float:
        """The number that `rounded` shows. It is rounded only once, or 89.47 would become 90."""
        whole_digits = math.floor(math.log10(abs(amount) or 1)) + 1
        return round(float(amount), min(VALUE_DIGITS - whole_digits, self.places))

    def rate(self, amount: float) -> str:
        """An amount for one unit of something, which may be a fraction of a cent."""
        decimals = np.format_float_positional(abs(amount), trim="-").partition(".")[2]
        return replace(self, places=max(len(decimals), 2) if decimals else 0)(amount)

    def short(self, amount: float, _tick: object = None) -> str:
        """For an axis: 1.2M or 450k."""
        scale, suffix = (1e6, "M") if abs(amount) >= 1e6 else (1e3, "k") if abs(amount) >= 1e4 else (1, "")
        return self._with_unit(f"{MINUS * int(amount < 0)}{float(f'{abs(amount) / scale:.4g}'):,g}{suffix}")

    def _with_unit(self, text: str) -> str:
        digits = text.lstrip("+" + MINUS)
        return text.removesuffix(digits) + self.unit + ("\u00a0" if self.unit[-1:].isalpha() else "") + digits
