"""`Engine`: a fitted model at work. `Valuer`, the commands, the service and the reports are shells around it."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Floats
from hedona.core.homes import Homes
from hedona.core.options import Inputs
from hedona.core.parallel import core_count, slices, thread_map
from hedona.extractors.pipeline import InputPipeline, open_batches
from hedona.tables.ids import read_ids
from hedona.tables.roles.matching import find_column, id_headers
from hedona.tables.written import TableCells
from hedona.valuation.comparables import ComparableSearch
from hedona.valuation.loans import read_balances
from hedona.valuation.persistence.document import Document
from hedona.valuation.persistence.saved_model import from_document, load_model, to_document
from hedona.valuation.price_model import PriceModel
from hedona.valuation.results import SaleRecords, text_column
from hedona.valuation.set_aside import without_unrelated_columns
from hedona.valuation.shapley.drivers import explain_appraisal
from hedona.valuation.terms import Terms
from hedona.valuation.valuations import Valuations

BATCH_ROWS = 50_000
MIN_ROWS_A_THREAD = 2000


@dataclass(frozen=True)
class Batch:
    """Homes that have been read, with the columns that identify their rows, any loans' balances, and their cells."""

    homes: Homes
    ids: pl.DataFrame
    balances: Floats | None = None
    cells: TableCells | None = None

    def take(self, rows: Array | slice) -> "Batch":
        balances = None if self.balances is None else self.balances[rows]
        return Batch(self.homes.take(rows), self.ids[np.arange(len(self.homes))[rows]], balances, self.cells)


def _id_column(cells: pl.Series) -> pl.Series:
    """Integer ids stay integers."""
    return cells if cells.dtype.is_integer() else text_column(read_ids(cells)).alias(cells.name)


class Engine:
    """Reads tables through a fitted pipeline, and values their homes with a fitted price model."""

    def __init__(self, pipeline: InputPipeline, model: PriceModel) -> None:
        self.pipeline = pipeline
        self.model = model

    @classmethod
    def fit(
        cls,
        sales: Any,
        inputs: Inputs,
        learner: str,
        *,
        seed: int,
        settings: Mapping[str, Any],
        screen: bool,
        keep: Collection[str],
    ) -> Self:
        pipeline, homes = InputPipeline.fit(sales, inputs)
        schema, homes = without_unrelated_columns(pipeline.schema, homes)
        model = PriceModel.fit(homes, learner, seed=seed, settings=settings, screen=screen, keep=keep)
        return cls(pipeline.reading_by(schema).dated_by(model.sales), model)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*load_model(folder))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds what a model's folder does, and none of the indexes and caches that are built from it."""
        return _unpickle, (to_document(self.pipeline, self.model),)

    @cached_property
    def _records(self) -> SaleRecords:
        return SaleRecords(self.model)

    @cached_property
    def _comparable_search(self) -> ComparableSearch:
        return ComparableSearch(self.model)

    def batches(self, source: Any, inputs: Inputs, terms: Terms) -> Iterator[Batch]:
        """The homes of a table a part at a time, so that memory stays flat."""
        first_row = 0
        for table in open_batches(source, inputs, BATCH_ROWS):
            yield self.read(table, source, inputs, terms, first_row)
            first_row += table.height

    def read(
        self,
        table: pl.DataFrame,
        source: Any,
        inputs: Inputs,
        terms: Terms,
        first_row: int = 0,
        before_extractors: Callable[[Homes], Homes] | None = None,
    ) -> Batch:
        """The homes of `table`, which is the part of `source` from `first_row` on."""
        homes = self.pipeline.homes_in(
            table, source, inputs, as_of=terms.day, first_row=first_row, before_extractors=before_extractors
        )
        balances = None
        if terms.loan is not None:
            balances = read_balances(table[find_column(terms.loan, table.columns)], inputs.decimal)
        headers = id_headers(self.pipeline.schema, table.columns, inputs)
        cells = TableCells(table, homes.rows, self.pipeline.schema, inputs)
        if not headers:
            return Batch(homes, pl.DataFrame({"row": homes.rows + 1}), balances, cells)
        return Batch(homes, pl.DataFrame([_id_column(table[header]) for header in headers]), balances, cells)

    def value(self, batch: Batch, terms: Terms) -> Valuations:
        """Value the homes, and find what else the terms ask for."""
        homes = batch.homes
        appraisal = self.model.appraise(homes, terms.level, blind=terms.blind)
        comparables = self._comparable_search.find(homes, appraisal, terms.comparables) if terms.comparables else None
        drivers = explain_appraisal(self.model, appraisal) if terms.drivers else None
        return Valuations(
            homes, batch.ids, terms, appraisal, comparables, drivers, self._records, batch.balances, batch.cells
        )

    def value_in_parts(self, batch: Batch, terms: Terms) -> list[Valuations]:
        """`value`, with a large batch shared out among the cores. The parts are in order."""
        size = len(batch.homes)
        rows_a_part = max(math.ceil(size / core_count()), MIN_ROWS_A_THREAD)
        if size <= rows_a_part:
            return [self.value(batch, terms)]
        return thread_map(lambda rows: self.value(batch.take(rows), terms), list(slices(size, rows_a_part)))

    def value_table(self, source: Any, inputs: Inputs, terms: Terms) -> Iterator[Valuations]:
        """The valuations of a whole table, part by part. There is always a first part, though it may be empty."""
        for batch in self.batches(source, inputs, terms):
            yield from self.value_in_parts(batch, terms)


def _unpickle(document: Document) -> Engine:
    return Engine(*from_document(document))
