"""Interest rates and other figures by date. A sale gets the latest one that was known on its day."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import Column, Homes, Kind
from hedona.core.options import Inputs
from hedona.extractors.base import Extractor
from hedona.geo.specs import Spec
from hedona.tables.io.reading import read_table
from hedona.tables.parsing.dates import day_from_parts, distinct_cells, read_dates, read_month, settle_order
from hedona.tables.parsing.numbers import read_numbers

PUBLICATION_DELAY_DAYS = 31
TOO_EARLY = Flag(FlagCode.BEFORE_SERIES)
STALE = Flag(FlagCode.STALE_SERIES)
_PUBLISHED = re.compile(r"publish|publication|release|announce|realtime_start|vintage|veröffentl|发布", re.IGNORECASE)
_DATE = re.compile(r"date|datum|p[ée]riod|日期", re.IGNORECASE)
_YEAR, _MONTH = re.compile(r"year|jahr|ann[ée]e|anno|年份?", re.I), re.compile(r"month|monat|mois|mese|月份?", re.I)
_MIN_SHARE_DATED = 0.9


@dataclass(frozen=True)
class Figures:
    """`known` is the first day on which each value could be used. After `fresh_until` a newer one is overdue."""

    known: Floats
    values: Floats
    fresh_until: float


@dataclass(frozen=True)
class Series(Extractor):
    """Files that are given again when valuing replace the saved figures of the same name."""

    figures: dict[str, Figures]

    @cached_property
    def _updates(self) -> dict[tuple[str, ...], dict[str, Figures]]:
        return {}

    @classmethod
    def fit(cls, homes: Homes, inputs: Inputs) -> tuple[Self, Homes] | None:
        if not inputs.series:
            return None
        if homes.days is None:
            raise HedonaError("--series joins by date, and the homes have no column of dates.")
        series = cls(read_series(inputs))
        for name in series.figures.keys() & homes.columns.keys():
            raise HedonaError(f"Both the homes and a series have a column '{name}'. Rename one, or --ignore the first.")
        return series, series.add(homes, Inputs())

    def add(self, homes: Homes, inputs: Inputs) -> Homes:
        days = np.full(len(homes), np.nan) if homes.days is None else np.floor(homes.days)
        columns = {}
        for name, figures in (self.figures | self._updated(inputs)).items():
            latest = np.searchsorted(figures.known, days, side="right") - 1
            values = np.where((latest >= 0) & np.isfinite(days), figures.values[latest], np.nan)
            columns[name] = Column(Kind.NUMBER, values, "time")
            homes = homes.flagged(TOO_EARLY, latest < 0).flagged(STALE, days > figures.fresh_until)
        return homes.with_columns(columns)

    def options_used(self, inputs: Inputs) -> set[str]:
        return {"series"}

    def _updated(self, inputs: Inputs) -> dict[str, Figures]:
        if not inputs.series:
            return {}
        files = (Spec.parse(given).path.stat().st_mtime_ns for given in inputs.series)
        if (given := (*inputs.series, *map(str, files))) not in self._updates:
            figures = read_series(inputs)
            if unknown := ", ".join(figures.keys() - self.figures.keys()):
                raise HedonaError(f"The model knows the series {', '.join(self.figures)}, and not {unknown}.")
            self._updates[given] = figures
        return self._updates[given]


def read_series(inputs: Inputs) -> dict[str, Figures]:
    figures: dict[str, Figures] = {}
    for spec in map(Spec.parse, inputs.series):
        found = _read(spec, inputs.date_order or "")
        for name in found.keys() & figures.keys():
            raise HedonaError(f"Two series are called '{name}'. Name one otherwise, as in NAME={spec.path.name}.")
        figures |= found
    return figures


def _read(spec: Spec, usual_order: str) -> dict[str, Figures]:
    spec.settings("lag")
    if (lag := spec.number("lag")) is not None and lag < 0:
        raise HedonaError(f"lag= of {spec.path.name} is negative, which would give sales figures from their future.")
    table = read_table(spec.path, Inputs())
    published = [name for name in table.columns if _PUBLISHED.search(name)][:1]
    released = _days(table[published[0]], usual_order) if published else None
    dated, days = _find_dates(table.drop(published), usual_order) or ([], released)
    if days is None or (published and released is None):
        raise HedonaError(
            f"{spec.path} needs dates{''.join(f' in {name!r}' for name in published)}, such as 2024-03-31."
        )
    figures = {}
    for column in table.drop(*dated, *published, "realtime_end", strict=False):
        values = read_numbers(column)
        rows = np.isfinite(values) & np.isfinite(days if released is None else days + released)
        if rows.any():
            known = _first_known(days[rows], lag) if released is None else released[rows] + (lag or 0)
            called = f"'{column.name}' of {spec.path.name}"
            figures[column.name] = _in_order_known(days[rows], known, values[rows], called)
    if not figures:
        raise HedonaError(f"{spec.path} needs a column of numbers beside its dates.")
    if spec.kind is None:
        return figures
    return {spec.kind if len(figures) == 1 else f"{spec.kind}_{name}": found for name, found in figures.items()}


def _find_dates(table: pl.DataFrame, usual_order: str) -> tuple[list[str], Floats] | None:
    """The columns that date the rows, and their days."""
    split = [name for part in (_YEAR, _MONTH) for name in table.columns if part.fullmatch(name)]
    if len(split) == 2:
        months = map(read_month, table[split[1]])
        days = np.array(list(map(day_from_parts, read_numbers(table[split[0]]), months)))
        if np.isfinite(days).any():
            return split, np.where(np.isfinite(days), days, np.nan)
    for name in sorted(table.columns, key=lambda name: not _DATE.search(name)):
        if (found := _days(table[name], usual_order)) is not None:
            return [name], found
    return None


def _days(column: pl.Series, usual_order: str) -> Floats | None:
    """None unless the column holds dates. A bare year or quarter stands for its first day."""
    days = read_dates(column, settle_order(column.name, distinct_cells(column), usual_order))
    if np.isfinite(days).sum() < max(_MIN_SHARE_DATED * column.count(), 1):
        return None
    for spelling, length in ((r"^\d{4}(?:\.0|年)?$", 12), (r"^(?:\d{4}\W?[QqTt]\d|[QqTt]\d\W*\d{4})$|季度", 3)):
        bare = column.cast(pl.String).str.strip_chars().str.contains(spelling).fill_null(False).to_numpy()
        months = days[(bare := bare & np.isfinite(days))].astype("datetime64[D]").astype("datetime64[M]")
        days[bare] = (months - months.astype(int) % length).astype("datetime64[D]").astype(float)
    return days


def _first_known(days: Floats, lag: float | None) -> Floats:
    """A figure for a month, quarter or year is dated within it, but is published only after it has ended."""
    if lag is not None:
        return days + lag
    months = days.astype("datetime64[D]").astype("datetime64[M]")
    distinct = np.unique(months).astype(int)
    step = int(np.gcd.reduce(np.diff(distinct))) if len(distinct) > 1 else 0
    is_regular = (
        step in (1, 3, 6, 12) and len(distinct) == len(np.unique(days)) and np.median(np.diff(distinct)) == step
    )
    into_month = days - months.astype("datetime64[D]").astype(float)
    if is_regular and np.ptp(into_month) <= 3:
        # A date late in a month closes its period, and any other opens it.
        ends = months + (1 if into_month.min() >= 27 else step)
        return np.asarray(ends.astype("datetime64[D]").astype(float) + PUBLICATION_DELAY_DAYS)
    is_weekly = len(days) > 2 and np.median(np.diff(np.sort(days))) == 7
    return days + (7 if is_weekly else 1)


def _in_order_known(days: Floats, known: Floats, values: Floats, called: str) -> Figures:
    """In the order in which they became known. A late revision of an old period does not displace a newer period."""
    order = np.lexsort((days, known))
    days, known, values = days[order], known[order], values[order]
    if (twice := np.flatnonzero((np.diff(days) == 0) & (np.diff(known) == 0) & (np.diff(values) != 0))).size:
        day = np.datetime64(int(days[twice[0]]), "D")
        raise HedonaError(f"{called} has several values for {day}. Keep one row a date, with a column for each series.")
    current = days >= np.maximum.accumulate(days)
    known, values = known[current], values[current]
    return Figures(known, values, float(known[-1] + 2 * np.diff(known).max(initial=PUBLICATION_DELAY_DAYS)))
