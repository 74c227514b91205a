"""Figures, names and flags as a client reads them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Self

import numpy as np

from hedona.core.flags import Flag
from hedona.core.homes import DATE, Column, Homes, Kind

BLANK = "–"
NOT_GIVEN = "not given"
MINUS = "−"
_NAMES = {
    "gvi": "Green View Index",
    "aerial": "Aerial picture",
    "street": "Street pictures",
    "time": "Date",
    "park_m": "Distance to a park",
    "school_m": "Distance to a school",
    "subway_m": "Distance to the subway",
    "rail_m": "Distance to a station",
    "stop_m": "Distance to a stop",
    "poi_per_km2": "Amenities per km²",
    "road_km_per_km2": "Road density",
    "green_energy": "Listing claims energy savings",
    "green_water": "Listing claims water savings",
    "green_materials": "Listing claims green materials",
    "green_label": "Listing claims a green label",
}
_ACRONYMS = ("id", "ber", "epc", "epi", "dpe", "ndvi", "leed", "gvi", "lst")
_WORDS = {"m2": "m²", "yr": "year", "lat": "latitude", "lon": "longitude", "lng": "longitude"}
_WORDS |= {word: word.upper() for word in _ACRONYMS}
_AROUND = re.compile(r"(ndvi|lst_c)_(\d+)m")


def is_known(value: Any) -> bool:
    return value is not None and not (isinstance(value, float | np.floating) and not math.isfinite(value))


def label(name: str) -> str:
    """A header as words: `year_built` becomes Year built."""
    if name in _NAMES:
        return _NAMES[name]
    if around := _AROUND.fullmatch(name):
        return f"{'NDVI' if around[1] == 'ndvi' else 'Heat'} within {around[2]}\u00a0m"
    spaced = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda capital: " " + capital[0].lower(), name.replace("_", " "))
    words = " ".join(_WORDS.get(word, word) for word in spaced.split())
    return words[:1].upper() + re.sub(r"(?<!per) m²$", " (m²)", words[1:])


def number(value: Any, places: int | None = None, signed: bool = False) -> str:
    """With no `places`, three significant digits or all the whole ones."""
    if not is_known(value):
        return BLANK
    size = abs(value)
    text = f"{size:,.{places}f}" if places is not None else f"{size:,.0f}" if size >= 100 else f"{size:.3g}"
    return ("" if not text.strip("0.") else MINUS if value < 0 else "+" * signed) + text


def percent(share: Any, places: int = 1, signed: bool = False) -> str:
    return number(100 * share, places, signed) + "%" if is_known(share) else BLANK


def distance(metres: Any) -> str:
    if not is_known(metres):
        return BLANK
    return f"{metres:,.0f} m" if metres < 995 else f"{metres / 1000:,.1f} km"


def day(when: date | float | None) -> str:
    """From a date, or from days since 1970."""
    if when is None or not is_known(when):
        return BLANK
    shown = when if isinstance(when, date) else date(1970, 1, 1) + timedelta(math.floor(when))
    return f"{shown.day} {shown:%b %Y}"


def sales_period(sales: Homes) -> str:
    if sales.days is None or np.isnan(sales.days).all():
        return ""
    return f"{day(float(np.nanmin(sales.days)))} to {day(float(np.nanmax(sales.days)))}"


def unit_of(column: Column) -> str:
    """Units are kept in lower case, and an index has none."""
    return column.unit.replace("kwh", "kWh").replace("m2", "m²").replace("NDVI", "")


def entry(column: Column, value: Any) -> str:
    """One home's value in a column of numbers or categories."""
    if not is_known(value):
        return NOT_GIVEN
    if column.kind is not Kind.NUMBER:
        return str(value)
    if column.levels:
        return column.levels[round(float(value))]
    # A year takes no separator.
    text = f"{value:.0f}" if 1000 <= abs(value) < 2200 and column.unit in ("", "年") else number(value)
    return f"{text}\u00a0{unit_of(column)}".rstrip()


def entry_of(home: Homes, name: str) -> str:
    """What a home has under `name`, or nothing if that is not a single number or category."""
    column = home.columns.get(name)
    return entry(column, column.values[0]) if column and column.kind in (Kind.NUMBER, Kind.CATEGORY) else ""


def entry_under(source: str, home: Homes) -> str:
    """What one home has under a driver's name, where that can be said in a word or two."""
    if home.days is not None and source == home.source_of(DATE):
        return day(float(home.days[0]))
    if source == "location":
        # Beside a position, a district's name would pass for the whole of the location.
        return "" if home.position is not None else entry_of(home, next(iter(home.of_modality(source)), ""))
    return entry_of(home, source)


def source_label(source: str, homes: Homes) -> str:
    """A driver's name as words."""
    return "Date" if homes.days is not None and source == homes.source_of(DATE) else label(source)


def flag_sentences(flags: Iterable[Flag]) -> list[str]:
    """A home's flags as sentences. Two flags that say the same are said once."""
    return list(dict.fromkeys(flag.sentence(label) for flag in flags))


@dataclass(frozen=True)
class Money:
    """Amounts in one market's unit, with as many decimals as its prices call for."""

    unit: str = ""
    places: int = 0

    @classmethod
    def of(cls, prices: Any, unit: str = "") -> Self:
        return cls(unit.replace("yuan", "¥"), max(2 - math.floor(math.log10(np.nanmedian(prices))), 0))

    def __call__(self, amount: Any, signed: bool = False) -> str:
        text = number(amount, self.places, signed)
        return self._with_unit(text) if is_known(amount) else text

    def short(self, amount: float, _tick: object = None) -> str:
        """For an axis: 1.2M or 450k."""
        scale, suffix = (1e6, "M") if abs(amount) >= 1e6 else (1e3, "k") if abs(amount) >= 1e4 else (1, "")
        return self._with_unit(f"{MINUS * int(amount < 0)}{float(f'{abs(amount) / scale:.4g}'):,g}{suffix}")

    def _with_unit(self, text: str) -> str:
        digits = text.lstrip("+" + MINUS)
        return text.removesuffix(digits) + self.unit + ("\u00a0" if self.unit[-1:].isalpha() else "") + digits
