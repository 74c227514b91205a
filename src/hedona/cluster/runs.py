"""`hedona value --ray` and `hedona enrich --ray`."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from hedona.cluster.connection import connected
from hedona.cluster.jobs import Enriching, Valuing
from hedona.cluster.parquet import ParquetData
from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.valuation.engine import Engine
from hedona.valuation.terms import Terms

ROWS_TO_LEARN_FROM = 200_000


def _refuse_whole_table_options(inputs: Inputs) -> None:
    if inputs.join or inputs.where:
        raise HedonaError("--ray reads each part of a table by itself. Join and filter it first, or leave out --ray.")


def value_on_ray(address: str, model: Path, homes: str, inputs: Inputs, terms: Terms) -> Iterator[pl.DataFrame]:
    _refuse_whole_table_options(inputs)
    engine = Engine.load(model)
    with connected(address):
        data = ParquetData(homes)
        yield from data.mapped(Valuing(data.local_path, inputs, engine, terms))


def enrich_on_ray(address: str, table: str, inputs: Inputs) -> Iterator[pl.DataFrame]:
    _refuse_whole_table_options(inputs)
    with connected(address):
        data = ParquetData(table)
        yield from data.mapped(Enriching.fit(data.sample(ROWS_TO_LEARN_FROM), data.local_path, inputs))
