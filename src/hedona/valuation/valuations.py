"""`Valuations`: all that is found out about some homes. Frames, JSON, workbooks and reports are views of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Bools, Floats
from hedona.core.flags import HARMLESS, Flag, joined_phrases
from hedona.core.homes import Homes
from hedona.core.properties import UNKNOWN
from hedona.extractors.pipeline import EMPTY_ROW
from hedona.tables.written import TableCells
from hedona.valuation.adjustments.grid import Grid
from hedona.valuation.comparables import Comparables
from hedona.valuation.loans import loan_columns
from hedona.valuation.point_model import Subjects
from hedona.valuation.price_model import Appraisal
from hedona.valuation.results import (
    SaleRecords,
    dates_of,
    days_or_nan,
    money,
    number_column,
    text_column,
    unvalued,
)
from hedona.valuation.shapley.drivers import Drivers, driver_columns
from hedona.valuation.terms import Terms

CONFIDENCES = ("high", "medium", "low")
HIGH_CONFIDENCE_FSD = 0.13
LOW_CONFIDENCE_FSD = 0.20
# An FSD of sinh(3), or about 1,000%, already says that nothing is known.
MAX_LOG_DEVIATION = 3


@dataclass(frozen=True)
class Driver:
    """What one of the user's columns, or a modality, adds to a home's value: in money, and in percent."""

    source: str
    amount: float
    pct: float


@dataclass(frozen=True)
class Valuation:
    """One home's part of `Valuations`.

    `figures` is its row without comparables and drivers. `sales` holds each comparable's row among the model's sales,
    and `own_sale` the home's own, or `UNKNOWN`. `subject` is the home with the facts that its own sales record, and
    `from_history` is what its earlier prices add to its log value.
    """

    home: Homes
    figures: dict[str, Any]
    flags: list[Flag]
    typical_value: float | None
    drivers: list[Driver]
    comparables: list[dict[str, Any]]
    sales: list[int]
    own_sale: int
    table: TableCells | None = None
    subject: Subjects | None = None
    from_history: float = 0.0
    find_grid: Callable[[], Grid] | None = None

    @cached_property
    def grid(self) -> Grid | None:
        """The lines that lead from each comparable's price to its adjusted price."""
        return None if self.find_grid is None else self.find_grid()

    @cached_property
    def cells(self) -> dict[str, str]:
        """The home's filled cells as the user wrote them, under the headers of the model's sales."""
        return {} if self.table is None else self.table.of(int(self.home.rows[0]))


@dataclass(frozen=True)
class Valuations:
    """The values, ranges and flags of some homes, with the comparables and drivers that `terms` asked for.

    `ids` has the user's id columns under their own headers, or else `row`, counted from 1. `balances` are
    those of the homes' loans, if the terms name them.
    """

    homes: Homes
    ids: pl.DataFrame
    terms: Terms
    appraisal: Appraisal
    comparables: Comparables | None
    drivers: Drivers | None
    records: SaleRecords
    balances: Floats | None = None
    table: TableCells | None = None

    @cached_property
    def flags(self) -> dict[Flag, Bools]:
        """The homes that each flag applies to. An empty row has that flag alone."""
        empty = unvalued(self.homes)
        flags = {flag: applies & ~empty for flag, applies in self.appraisal.flags.items()}
        return flags | {EMPTY_ROW: empty}

    @property
    def _is_doubted(self) -> Bools:
        """The homes with a flag that touches their value."""
        touching = [applies for flag, applies in self.flags.items() if flag.code not in HARMLESS]
        return np.asarray(np.any(touching, axis=0))

    @cached_property
    def figures(self) -> dict[str, pl.Series]:
        """The columns that every valuation has. A line here adds one to every view."""
        appraisal = self.appraisal
        empty = unvalued(self.homes)
        fsd = _forecast_standard_deviation(appraisal.deviation)
        last_sales = self.records.latest_of_property(appraisal.sale)
        figures = {
            "value": number_column(money(np.exp(appraisal.log_value)), empty),
            "low": number_column(money(np.exp(appraisal.log_low)), empty),
            "high": number_column(money(np.exp(appraisal.log_high)), empty),
            "fsd": number_column(fsd, empty),
            "confidence": text_column(_confidence(fsd, self._is_doubted, appraisal.uncovered, empty)),
            "as_of": dates_of(np.where(empty, np.nan, days_or_nan(self.homes))),
            "flags": text_column(joined_phrases(self.flags, len(self.homes))),
            "last_sale_price": self.records.prices(last_sales),
            "last_sale_date": self.records.dates(last_sales),
            "ask_for": text_column(appraisal.ask_for),
        }
        if self.balances is None:
            return figures
        return figures | loan_columns(self.balances, figures["value"], figures["low"])

    @cached_property
    def comparables_by_rank(self) -> list[dict[str, pl.Series]]:
        """For each rank, best first, the columns of every home's comparable."""
        if self.comparables is None:
            return []
        ranks = []
        for rank in range(self.terms.comparables):
            sales = np.where(unvalued(self.homes), UNKNOWN, self.comparables.sales[:, rank])
            absent = sales == UNKNOWN
            columns = {
                "id": self.records.names(sales),
                "price": self.records.prices(sales),
                "date": self.records.dates(sales),
                "distance_m": number_column(self.comparables.distances_m[:, rank].round(), absent),
                "adjusted_price": number_column(self.comparables.adjusted_prices[:, rank], absent),
                "gross_adjustment_pct": number_column((100 * self.comparables.gross_shares[:, rank]).round(1), absent),
            }
            ranks.append(columns)
        return ranks

    def frame(self) -> pl.DataFrame:
        """A row for each home."""
        columns = dict(self.figures)
        for rank, facts in enumerate(self.comparables_by_rank, 1):
            columns |= {f"comparable_{rank}_{name}": column for name, column in facts.items()}
        if self.drivers is not None:
            columns |= driver_columns(self.drivers, self.terms.drivers, unvalued(self.homes))
        return self._with_ids(columns)

    def comparables_frame(self) -> pl.DataFrame:
        """A row for each comparable. `home` is its home's row in the user's table, from 0."""
        frames = []
        for rank, facts in enumerate(self.comparables_by_rank, 1):
            place = {"home": self.homes.rows, "rank": np.full(len(self.homes), rank)}
            frames.append(pl.DataFrame(place | facts))
        return pl.concat(frames).drop_nulls("price").sort("home", "rank")

    def flags_by_home(self) -> list[list[Flag]]:
        """Each home's flags, in the order of the `flags` column."""
        by_home: list[list[Flag]] = [[] for _ in range(len(self.homes))]
        for flag in sorted(self.flags, key=lambda flag: flag.phrase):
            for row in np.flatnonzero(self.flags[flag]).tolist():
                by_home[row].append(flag)
        return by_home

    def by_home(self) -> list[Valuation]:
        """Each home's valuation by itself, with all its drivers if any were asked for."""
        rows = self._with_ids(self.figures).to_dicts()
        flags = self.flags_by_home()
        return [self._valuation(row, figures, flags[row]) for row, figures in enumerate(rows)]

    def _with_ids(self, columns: dict[str, pl.Series]) -> pl.DataFrame:
        ids = {f"home_{cells.name}" if cells.name in columns else cells.name: cells for cells in self.ids}
        return pl.DataFrame(ids | columns)

    def _valuation(self, row: int, figures: dict[str, Any], flags: list[Flag]) -> Valuation:
        home = self.homes.take(slice(row, row + 1))
        if figures["value"] is None:
            return Valuation(home, figures, flags, None, [], [], [], UNKNOWN, self.table)

        found = [] if self.comparables is None else self.comparables.sales[row].tolist()
        sales = [sale for sale in found if sale != UNKNOWN]
        comparables = [
            {name: column[row] for name, column in facts.items()} | self.records.position(sale)
            for facts, sale in zip(self.comparables_by_rank, sales, strict=False)
        ]
        return Valuation(
            home=home,
            figures=figures,
            flags=flags,
            typical_value=None if self.drivers is None else float(money(self.drivers.typical[row])),
            drivers=[] if self.drivers is None else _drivers_of(self.drivers, row),
            comparables=comparables,
            sales=sales,
            own_sale=int(self.appraisal.sale[row]),
            table=self.table,
            subject=self.appraisal.subjects.take(slice(row, row + 1)),
            from_history=float(self.appraisal.from_history[row]),
            find_grid=None if self.comparables is None or not sales else partial(self.comparables.grid_of, row),
        )


def _forecast_standard_deviation(log_deviation: Floats) -> Floats:
    """The 68% range runs from exp(-d) to exp(d) times the value. Half its width is sinh(d) times the value."""
    return np.round(np.sinh(np.minimum(log_deviation, MAX_LOG_DEVIATION)), 4)


def _confidence(fsd: Floats, is_doubted: Bools, uncovered: Bools, empty: Bools) -> Array:
    grades = np.full(len(fsd), "high", object)
    grades[is_doubted | (fsd > HIGH_CONFIDENCE_FSD)] = "medium"
    grades[uncovered | (fsd > LOW_CONFIDENCE_FSD)] = "low"
    grades[empty] = None
    return grades


def _drivers_of(drivers: Drivers, row: int) -> list[Driver]:
    """One home's drivers, largest first, but for those that add nothing."""
    amounts = money(drivers.money[row]).tolist()
    percents = drivers.percent[row].round(2).tolist()
    moving = [place for place in drivers.ranked[row] if amounts[place]]
    return [Driver(drivers.sources[place], amounts[place], percents[place]) for place in moving]
