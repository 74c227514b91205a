"""`Valuer`: the one object that the API, the command line and the service call."""

import os
from collections.abc import Collection, Iterator, Mapping
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.options import Inputs
from hedona.core.parallel import core_count, slices, thread_map
from hedona.extractors.pipeline import InputPipeline, open_batches
from hedona.tables.io.frames import in_kind
from hedona.tables.parsing.dates import parse_day
from hedona.tables.roles.matching import id_header
from hedona.valuation.comparables import ComparableSearch
from hedona.valuation.intervals.conformal import check_level
from hedona.valuation.persistence.saved_model import load_model, save_model
from hedona.valuation.price_model import PriceModel
from hedona.valuation.results import Results, dates_of, excluded_sales, with_ids

BATCH_ROWS = 50_000
MIN_ROWS_A_THREAD = 2000
AsOf = str | date | None


def day_of(as_of: AsOf) -> float | None:
    return None if as_of is None else float(parse_day(as_of if isinstance(as_of, str) else f"{as_of:%Y-%m-%d}"))


class Valuer:
    """Learns from sales and values homes.

    Sales and homes are a path, a pandas or Polars frame, or a list of dicts. Other keywords are the command
    line's input flags, such as `price="amount"` or `photos="photos/"`.
    """

    def __init__(self, model: str = "default", *, seed: int = 0, settings: Mapping[str, Any] | None = None) -> None:
        self.name, self.seed, self.settings = model, seed, dict(settings or {})
        self._fitted: tuple[InputPipeline, PriceModel] | None = None

    def _adopt(self, pipeline: InputPipeline, model: PriceModel) -> Self:
        self._fitted = pipeline, model
        for cached in ("_results", "comparable_search"):
            vars(self).pop(cached, None)
        return self

    def _parts(self) -> tuple[InputPipeline, PriceModel]:
        if self._fitted is None:
            raise HedonaError("This Valuer has no model yet. Call fit(sales) first, or use hedona.load(folder).")
        return self._fitted

    @property
    def pipeline(self) -> InputPipeline:
        return self._parts()[0]

    @property
    def model(self) -> PriceModel:
        return self._parts()[1]

    @cached_property
    def _results(self) -> Results:
        return Results(self.model)

    @cached_property
    def comparable_search(self) -> ComparableSearch:
        return ComparableSearch(self.model)

    def fit(self, sales: Any, *, screen: bool = True, keep: Collection[str] = (), **inputs: Any) -> Self:
        """Learn from sales. Screening leaves out faulty ones, but for the ids in `keep`."""
        pipeline, homes = InputPipeline.fit(sales, Inputs.of(**inputs))
        kept = [keep] if isinstance(keep, str) else [str(name) for name in keep]
        model = PriceModel.fit(homes, self.name, seed=self.seed, settings=self.settings, screen=screen, keep=kept)
        return self._adopt(pipeline.dated_by(model.sales), model)

    def read(self, homes: Any, *, as_of: AsOf = None, **inputs: Any) -> Homes:
        """The homes as the model sees them."""
        return self.pipeline.read(homes, Inputs.of(**inputs), as_of=day_of(as_of))

    def value(
        self,
        homes: Any,
        *,
        as_of: AsOf = None,
        level: float = 0.9,
        comparables: int = 0,
        drivers: int = 0,
        **inputs: Any,
    ) -> Any:
        """A row for each home, in order: a pandas frame if one came in, and a Polars frame otherwise."""
        batches = self.batches(homes, as_of=as_of, **inputs)
        frames = [self.tabulate(batch, header, level, comparables, drivers) for batch, header in batches]
        return in_kind(frames[0] if len(frames) == 1 else pl.concat(frames), homes)

    def batches(self, homes: Any, *, as_of: AsOf = None, **inputs: Any) -> Iterator[tuple[Homes, str | None]]:
        """The homes a part at a time, so that memory stays flat, each with the header of their id column."""
        given, day, first_row = Inputs.of(**inputs), day_of(as_of), 0
        for table in open_batches(homes, given, BATCH_ROWS):
            batch = self.pipeline.homes_in(table, homes, given, as_of=day, first_row=first_row)
            yield batch, id_header(self.pipeline.schema, table.columns, given)
            first_row += len(batch)

    def tabulate(
        self, homes: Homes, id_column: str | None, level: float = 0.9, comparables: int = 0, drivers: int = 0
    ) -> pl.DataFrame:
        """What `value` returns, for homes that have been read."""
        check_level(level)
        step = max(-(-len(homes) // core_count()), MIN_ROWS_A_THREAD)
        parts = [homes] if len(homes) <= step else [homes.take(rows) for rows in slices(len(homes), step)]
        frames = thread_map(lambda part: self._tabulate(part, id_column, level, comparables, drivers), parts)
        return frames[0] if len(frames) == 1 else pl.concat(frames)

    def _tabulate(
        self, homes: Homes, id_column: str | None, level: float, comparables: int, drivers: int
    ) -> pl.DataFrame:
        appraisal = self.model.appraise(homes, level)
        columns = self._results.values(homes, appraisal)
        if comparables:
            found = self.comparable_search.find(homes, appraisal, comparables)
            for rank in range(comparables):
                facts = self._results.comparables(homes, found, rank)
                columns |= {f"comparable_{rank + 1}_{name}": column for name, column in facts.items()}
        if drivers:
            from hedona.valuation.shapley.drivers import driver_columns

            columns |= driver_columns(self.model, homes, drivers)
        return with_ids(columns, homes, id_column)

    def comparables(self, homes: Any, count: int = 5, *, as_of: AsOf = None, **inputs: Any) -> Any:
        """A row for each comparable of each home. `home` is the home's place in the input, from 0."""
        frames = []
        for batch, _ in self.batches(homes, as_of=as_of, **inputs):
            found = self.comparable_search.find(batch, self.model.appraise(batch), count)
            for rank in range(count):
                place = {"home": batch.rows, "rank": np.full(len(batch), rank + 1)}
                frames.append(pl.DataFrame(place | self._results.comparables(batch, found, rank)))
        return in_kind(pl.concat(frames).drop_nulls("price").sort("home", "rank"), homes, keep_index=False)

    @property
    def excluded(self) -> pl.DataFrame:
        """The sales that were left out, and why."""
        return excluded_sales(self.model)

    @property
    def market_index(self) -> pl.DataFrame | None:
        """The price of a like home over time, 100 at the latest sale. None if the dates show no trend."""
        index = self.model.index
        if index is None or not index.exists:
            return None
        days = np.unique(np.linspace(index.first_day, index.last_day, 120).round())
        return pl.DataFrame({"date": dates_of(days), "index": (100 * np.exp(index.at(days))).round(2)})

    @property
    def accuracy(self) -> dict[str, float]:
        """How well each sale was valued by a fit that never saw its property."""
        errors, log_prices = self.model.errors, self.model.sales.log_prices
        misses, (low, high) = np.abs(np.expm1(-errors)), self.model.held_out_ranges(0.9)
        return {
            "sales": len(errors),
            "log_mae": float(np.abs(errors).mean()),
            "log_rmse": float(np.sqrt(np.square(errors).mean())),
            "mdape": float(np.median(misses)),
            "ppe10": float((misses <= 0.1).mean()),
            "coverage": float(((low <= log_prices) & (log_prices <= high)).mean()),
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model, which contains its sales, as one folder that can be moved."""
        save_model(
            Path(folder),
            self.pipeline,
            self.model,
            accuracy=self.accuracy,
            excluded=self.excluded,
            market_index=self.market_index,
        )


def load(folder: str | os.PathLike[str]) -> Valuer:
    """Open a saved model."""
    pipeline, model = load_model(Path(folder))
    valuer = Valuer(model.fitted.name, seed=model.fitted.seed, settings=model.fitted.settings)
    return valuer._adopt(pipeline, model)
