"""Interest rates and other figures by date. A sale gets the latest one that was known on its day."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Column, Homes, Kind
from hedona.core.inputs import Inputs
from hedona.core.storage import load_state, save_state
from hedona.features.extractor import Extractor
from hedona.geo.specs import Spec
from hedona.tables.dates import read_dates
from hedona.tables.numbers import read_numbers
from hedona.tables.reading import read_table

PUBLICATION_DELAY_DAYS = 31
TOO_EARLY = "before the series begins"
STALE = "series out of date"
_PUBLISHED = re.compile(r"publi|release|announce|known|realtime_start|vintage|veröffentl|发布", re.IGNORECASE)
_DATE = re.compile(
    r"date|datum|data\b|day|week|month|monat|mois|mese|quart|year|jahr|p[ée]riod|time|日期|时间|月", re.I
)


@dataclass(frozen=True)
class Figures:
    """`known` is the first day on which each value could be used. After `fresh_until` a newer one is overdue."""

    known: Floats
    values: Floats
    fresh_until: float


@dataclass(frozen=True)
class _Saved:
    figures: dict[str, Figures]


@dataclass(frozen=True)
class Series(Extractor):
    """Files that are given again when valuing replace the saved figures of the same name."""

    figures: dict[str, Figures]
    _updates: dict[tuple[str, ...], dict[str, Figures]] = field(default_factory=dict, compare=False)

    @classmethod
    def learn(cls, homes: Homes, inputs: Inputs) -> tuple[Self, Homes] | None:
        if not inputs.series:
            return None
        if homes.days is None:
            raise HedonaError("--series joins by date, and the homes have no column of dates.")
        series = cls(read_series(inputs.series))
        for name in series.figures.keys() & homes.columns.keys():
            raise HedonaError(f"Both the homes and a series have a column '{name}'. Rename one, or --ignore the first.")
        return series, series.add(homes, Inputs())

    def add(self, homes: Homes, inputs: Inputs) -> Homes:
        days = np.full(len(homes), np.nan) if homes.days is None else np.floor(homes.days)
        columns = {}
        for name, figures in (self.figures | self._updated(inputs.series)).items():
            latest = np.searchsorted(figures.known, days, side="right") - 1
            values = np.where((latest >= 0) & np.isfinite(days), figures.values[latest], np.nan)
            columns[name] = Column(Kind.NUMBER, values, "time")
            homes = homes.flagged(TOO_EARLY, latest < 0).flagged(STALE, days > figures.fresh_until)
        return homes.with_columns(columns)

    def _updated(self, given: tuple[str, ...]) -> dict[str, Figures]:
        if given not in self._updates:
            figures = read_series(given)
            if unknown := ", ".join(figures.keys() - self.figures.keys()):
                raise HedonaError(f"The model knows the series {', '.join(self.figures)}, and not {unknown}.")
            self._updates[given] = figures
        return self._updates[given]

    def save(self, folder: Path) -> None:
        save_state(_Saved(self.figures), folder / "series")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_state(_Saved, folder / "series").figures)


def read_series(given: Sequence[str]) -> dict[str, Figures]:
    figures: dict[str, Figures] = {}
    for spec in map(Spec.parse, given):
        found = _read(spec)
        for name in found.keys() & figures.keys():
            raise HedonaError(f"Two series are called '{name}'. Name one otherwise, as in NAME={spec.path.name}.")
        figures |= found
    return figures


def _read(spec: Spec) -> dict[str, Figures]:
    table = read_table(spec.path, Inputs())
    order = spec.settings("lag", "dates").get("dates")
    published = next((name for name in table.columns if _PUBLISHED.search(name)), None)
    others = [name for name in table.columns if name != published]
    dated = next((name for name in others if _DATE.search(name)), published or table.columns[0])
    days = _days(table[dated], order, spec)
    lag = spec.number("lag")
    if lag is not None and lag < 0:
        raise HedonaError(f"lag= of {spec.path.name} is negative, which would give sales figures from their future.")
    released = None if published is None else _days(table[published], order, spec)
    figures = {}
    for name in (name for name in others if name != dated and not re.search(r"realtime_end|^(?:year|month)$", name)):
        values = read_numbers(table[name])
        if (rows := np.isfinite(values) & np.isfinite(days if released is None else days + released)).any():
            known = _first_known(days[rows], lag) if released is None else released[rows] + (lag or 0)
            figures[name] = _latest_first_known(days[rows], known, values[rows], f"'{name}' of {spec.path.name}")
    if not figures:
        raise HedonaError(f"{spec.path} needs a column of dates and at least one of numbers.")
    if spec.kind is None:
        return figures
    return {spec.kind if len(figures) == 1 else f"{spec.kind}_{name}": found for name, found in figures.items()}


def _days(column: pl.Series, order: str | None, spec: Spec) -> Floats:
    days = np.floor(read_dates(column, order))
    if (unread := np.flatnonzero(np.isnan(days) & column.is_not_null().to_numpy())).size > 0.05 * len(column):
        raise HedonaError(f"'{column.name}' of {spec.path.name} holds '{column[int(unread[0])]}', which is no date.")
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
        return ends.astype("datetime64[D]").astype(float) + PUBLICATION_DELAY_DAYS
    is_weekly = len(days) > 2 and np.median(np.diff(np.sort(days))) == 7
    return days + (7 if is_weekly else 1)


def _latest_first_known(days: Floats, known: Floats, values: Floats, called: str) -> Figures:
    """In the order in which they became known. A late revision of an old period does not displace a newer period."""
    order = np.lexsort((days, known))
    days, known, values = days[order], known[order], values[order]
    if (twice := np.flatnonzero((np.diff(days) == 0) & (np.diff(known) == 0) & (np.diff(values) != 0))).size:
        day = np.datetime64(int(days[twice[0]]), "D")
        raise HedonaError(f"{called} has several values for {day}. Keep one row a date, with a column for each series.")
    current = days >= np.maximum.accumulate(days)
    known, values = known[current], values[current]
    return Figures(known, values, float(known[-1] + 2 * np.diff(known).max(initial=PUBLICATION_DELAY_DAYS)))
