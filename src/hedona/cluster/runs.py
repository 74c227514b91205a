"""`hedona value --ray` and `hedona enrich --ray`."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from hedona.cluster.jobs import Enriching, Valuing, packed
from hedona.cluster.parquet import ParquetData, connected
from hedona.core.options import Inputs
from hedona.valuation.persistence.folder import check_model
from hedona.valuation.valuer import day_of

ROWS_TO_LEARN_FROM = 200_000


def value_on_ray(
    address: str,
    model: Path,
    homes: str,
    inputs: Inputs,
    as_of: str | None,
    level: float,
    comparables: int,
    drivers: int,
) -> Iterator[pl.DataFrame]:
    check_model(model)
    with connected(address):
        data = ParquetData(homes)
        job = Valuing(packed(model), data.local_path, inputs, day_of(as_of), level, comparables, drivers)
        yield from data.mapped(job)


def enrich_on_ray(address: str, table: str, inputs: Inputs) -> Iterator[pl.DataFrame]:
    with connected(address):
        data = ParquetData(table)
        yield from data.mapped(Enriching.fit(data.sample(ROWS_TO_LEARN_FROM), data.local_path, inputs))
