"""Reading a file of figures by date, and working out the day on which each became known."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Floats
from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.geo.specs import Spec
from hedona.tables.io.reading import read_table
from hedona.tables.parsing.dates import day_from_parts, distinct_cells, read_dates, read_month, settle_order
from hedona.tables.parsing.numbers import read_numbers

_PUBLISHED = re.compile(r"publish|publication|release|announce|realtime_start|vintage|veröffentl|发布", re.IGNORECASE)
_DATE = re.compile(r"date|datum|p[ée]riod|日期", re.IGNORECASE)
_YEAR = re.compile(r"year|jahr|ann[ée]e|anno|年份?", re.IGNORECASE)
_MONTH = re.compile(r"month|monat|mois|mese|月份?", re.IGNORECASE)
# The spellings of a bare year and a bare quarter, by their length in months.
_BARE_PERIODS = {12: r"^\d{4}(?:\.0|年)?$", 3: r"^(?:\d{4}\W?[QqTt]\d|[QqTt]\d\W*\d{4})$|季度"}
# A column of dates may have a footnote or two below it.
_MIN_SHARE_DATED = 0.9
_PERIOD_MONTHS = (1, 3, 6, 12)
# Months end from the 28th to the 31st, so the dates of a regular series differ by 3 days within their months.
_MAX_DAYS_APART_IN_MONTH = 3
_MIN_DAYS_INTO_MONTH_AT_END = 27
_DAYS_A_WEEK = 7
# A series is out of date when twice its longest gap has passed.
_GAPS_UNTIL_STALE = 2


@dataclass(frozen=True)
class Figures:
    """One series, in the order in which its values became known.

    `known` is the first day on which each value could be used. After `fresh_until` a newer one is overdue.
    """

    known: Floats
    values: Floats
    fresh_until: float


@dataclass(frozen=True)
class PublicationDelays:
    """The days until a figure is known, where its file does not say.

    `periodic` counts from the end of a month, quarter or year. The others count from the figure's date.
    """

    periodic: int
    weekly: int
    daily: int


DEFAULT_DELAYS = PublicationDelays(periodic=31, weekly=7, daily=1)


def read_series(inputs: Inputs, delays: PublicationDelays) -> dict[str, Figures]:
    """Every series of the files that `inputs` names, by its name."""
    figures: dict[str, Figures] = {}
    for spec in map(Spec.parse, inputs.series):
        found = _read_file(spec, inputs.date_order or "", delays)
        repeated = found.keys() & figures.keys()
        if repeated:
            raise HedonaError(
                f"Two series are called '{min(repeated)}'. Name one otherwise, as in NAME={spec.path.name}."
            )
        figures |= found
    return figures


def _read_file(spec: Spec, usual_order: str, delays: PublicationDelays) -> dict[str, Figures]:
    lag = _lag_of(spec)
    table = read_table(spec.path, Inputs())
    release_headers = [name for name in table.columns if _PUBLISHED.search(name)][:1]
    released = _days(table[release_headers[0]], usual_order) if release_headers else None
    date_headers, days = _find_dates(table.drop(release_headers), usual_order) or ([], released)
    if days is None or (release_headers and released is None):
        where = f" in {release_headers[0]!r}" if release_headers else ""
        raise HedonaError(f"{spec.path} needs dates{where}, such as 2024-03-31.")
    dated = np.isfinite(days) if released is None else np.isfinite(days) & np.isfinite(released)

    figures = {}
    for column in table.drop(*date_headers, *release_headers, "realtime_end", strict=False):
        values = read_numbers(column)
        rows = np.isfinite(values) & dated
        if not rows.any():
            continue
        if released is not None:
            known = released[rows] + (lag or 0)
        elif lag is not None:
            known = days[rows] + lag
        else:
            known = _first_known(days[rows], delays)
        called = f"'{column.name}' of {spec.path.name}"
        figures[column.name] = _in_order_known(days[rows], known, values[rows], called, delays)
    if not figures:
        raise HedonaError(f"{spec.path} needs a column of numbers beside its dates.")
    return _named(figures, spec.kind)


def _lag_of(spec: Spec) -> float | None:
    spec.settings("lag")  # refuses any other setting
    lag = spec.number("lag")
    if lag is not None and lag < 0:
        raise HedonaError(f"lag= of {spec.path.name} is negative, which would give sales figures from their future.")
    return lag


def _named(figures: dict[str, Figures], given_name: str | None) -> dict[str, Figures]:
    """The user's name replaces the header of a file's only series, and goes before those of several."""
    if given_name is None:
        return figures
    if len(figures) == 1:
        return {given_name: next(iter(figures.values()))}
    return {f"{given_name}_{header}": series for header, series in figures.items()}


def _find_dates(table: pl.DataFrame, usual_order: str) -> tuple[list[str], Floats] | None:
    """The columns that date the rows, and their days."""
    year_and_month = [name for part in (_YEAR, _MONTH) for name in table.columns if part.fullmatch(name)]
    if len(year_and_month) == 2:
        years = read_numbers(table[year_and_month[0]])
        months = map(read_month, table[year_and_month[1]])
        days = np.array(list(map(day_from_parts, years, months)))
        if np.isfinite(days).any():
            return year_and_month, np.where(np.isfinite(days), days, np.nan)
    likely_first = sorted(table.columns, key=lambda name: not _DATE.search(name))
    for name in likely_first:
        found = _days(table[name], usual_order)
        if found is not None:
            return [name], found
    return None


def _months_of(days: Floats) -> Array:
    return days.astype("datetime64[D]").astype("datetime64[M]")


def _first_days_of(months: Array) -> Floats:
    return months.astype("datetime64[D]").astype(float)


def _days(column: pl.Series, usual_order: str) -> Floats | None:
    """The column's days, or None unless it holds dates. A bare year or quarter stands for its first day."""
    days = read_dates(column, settle_order(column.name, distinct_cells(column), usual_order))
    if np.isfinite(days).sum() < max(_MIN_SHARE_DATED * column.count(), 1):
        return None
    texts = column.cast(pl.String).str.strip_chars()
    for period_months, spelling in _BARE_PERIODS.items():
        bare = texts.str.contains(spelling).fill_null(False).to_numpy() & np.isfinite(days)
        months = _months_of(days[bare])
        days[bare] = _first_days_of(months - months.astype(int) % period_months)
    return days


def _period_months(days: Floats) -> int | None:
    """The length of a period, if the series has one figure for each month, quarter, half-year or year."""
    months = np.unique(_months_of(days)).astype(int)
    if len(months) < 2 or len(months) != len(np.unique(days)):
        return None
    gaps = np.diff(months)
    step = int(np.gcd.reduce(gaps))
    return step if step in _PERIOD_MONTHS and np.median(gaps) == step else None


def _first_known(days: Floats, delays: PublicationDelays) -> Floats:
    """A figure for a month, quarter or year is dated within it, but is published only after it has ended."""
    months = _months_of(days)
    days_into_month = days - _first_days_of(months)
    period_months = _period_months(days)
    if period_months is not None and np.ptp(days_into_month) <= _MAX_DAYS_APART_IN_MONTH:
        # A date late in a month closes its period, and any other opens it.
        closes_period = days_into_month.min() >= _MIN_DAYS_INTO_MONTH_AT_END
        next_periods = months + (1 if closes_period else period_months)
        return _first_days_of(next_periods) + delays.periodic
    is_weekly = len(days) > 2 and np.median(np.diff(np.sort(days))) == _DAYS_A_WEEK
    return days + (delays.weekly if is_weekly else delays.daily)


def _in_order_known(days: Floats, known: Floats, values: Floats, called: str, delays: PublicationDelays) -> Figures:
    """The figures as they became known. A late revision of an old period does not displace a newer period."""
    order = np.lexsort((days, known))
    days = days[order]
    known = known[order]
    values = values[order]
    conflicts = np.flatnonzero((np.diff(days) == 0) & (np.diff(known) == 0) & (np.diff(values) != 0))
    if len(conflicts):
        day = np.datetime64(int(days[conflicts[0]]), "D")
        raise HedonaError(f"{called} has several values for {day}. Keep one row a date, with a column for each series.")
    is_newest = days >= np.maximum.accumulate(days)
    known = known[is_newest]
    longest_gap = np.diff(known).max(initial=delays.periodic)
    return Figures(known, values[is_newest], float(known[-1] + _GAPS_UNTIL_STALE * longest_gap))
