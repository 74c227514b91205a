"""What a worker does with one part of a table. A task carries its model, so workers need no shared disk."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from hedona.core.options import Inputs
from hedona.extractors.enrich import Enricher
from hedona.extractors.pipeline import InputPipeline
from hedona.valuation.engine import Engine
from hedona.valuation.persistence.codec import decode, encode
from hedona.valuation.persistence.document import Document
from hedona.valuation.terms import Terms


def _absolute(inputs: Inputs) -> Inputs:
    """Workers start in another folder."""
    values: dict[str, Any] = {field.name: getattr(inputs, field.name) for field in fields(inputs)}
    paths: dict[str, Any] = {name: value.resolve() for name, value in values.items() if isinstance(value, Path)}
    return replace(inputs, **paths)


@dataclass
class TableTask(ABC):
    """What is done with each part of a table.

    `source` is the table's own path if it is local, which is where paths of pictures in it start.
    """

    source: Path | None
    inputs: Inputs

    def __post_init__(self) -> None:
        self.inputs = _absolute(self.inputs)

    @abstractmethod
    def run(self, table: pl.DataFrame, first_row: int) -> pl.DataFrame: ...


@dataclass
class Valuing(TableTask):
    engine: Engine
    terms: Terms

    def run(self, table: pl.DataFrame, first_row: int) -> pl.DataFrame:
        batch = self.engine.read(table, self.source, self.inputs, self.terms, first_row)
        return pl.concat(part.frame() for part in self.engine.value_in_parts(batch, self.terms))


@dataclass
class Enriching(TableTask):
    pipeline: Document
    headers: dict[str, str]

    @classmethod
    def fit(cls, sample: pl.DataFrame, source: Path | None, inputs: Inputs) -> "Enriching":
        enricher, _ = Enricher.fit(sample, source, inputs)
        # The pipeline holds the places and series, and knows where the rasters are.
        rest = replace(inputs, osm=None, places=(), raster=(), series=())
        return cls(source, rest, encode(enricher.pipeline, InputPipeline), enricher.headers)

    @cached_property
    def _enricher(self) -> Enricher:
        return Enricher(decode(self.pipeline, InputPipeline), self.headers)

    def run(self, table: pl.DataFrame, first_row: int) -> pl.DataFrame:
        return self._enricher.apply(table, self.source, self.inputs, first_row).joined(with_numbers=False)
