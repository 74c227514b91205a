"""What a worker does with one part of a table. A job carries its model as files, so workers need no shared disk."""

import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from hedona.core.options import Inputs
from hedona.extractors.enrich import Enricher
from hedona.extractors.pipeline import InputPipeline
from hedona.tables.roles.matching import id_header
from hedona.valuation.persistence.codec import decode, encode
from hedona.valuation.persistence.document import Document
from hedona.valuation.valuer import Valuer, load


def packed(folder: Path) -> dict[str, bytes]:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def _absolute(inputs: Inputs) -> Inputs:
    """Workers start in another folder."""
    values: dict[str, Any] = {field.name: getattr(inputs, field.name) for field in fields(inputs)}
    paths: dict[str, Any] = {name: value.resolve() for name, value in values.items() if isinstance(value, Path)}
    return replace(inputs, **paths)


@dataclass
class Job(ABC):
    """`source` is the table's own path if it is local, which is where paths of pictures in it start."""

    files: dict[str, bytes]
    source: Path | None
    inputs: Inputs

    def __post_init__(self) -> None:
        self.inputs = _absolute(self.inputs)

    @cached_property
    def _scratch(self) -> "tempfile.TemporaryDirectory[str]":
        return tempfile.TemporaryDirectory(prefix="hedona-")

    def _unpacked(self) -> Path:
        for name, content in self.files.items():
            (path := Path(self._scratch.name, name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return Path(self._scratch.name)

    @abstractmethod
    def run(self, table: pl.DataFrame, first_row: int) -> pl.DataFrame: ...


@dataclass
class Valuing(Job):
    as_of: float | None
    level: float
    comparables: int
    drivers: int

    @cached_property
    def _valuer(self) -> Valuer:
        return load(self._unpacked())

    def run(self, table: pl.DataFrame, first_row: int) -> pl.DataFrame:
        pipeline = self._valuer.pipeline
        homes = pipeline.homes_in(table, self.source, self.inputs, as_of=self.as_of, first_row=first_row)
        id_column = id_header(pipeline.schema, table.columns, self.inputs)
        return self._valuer.tabulate(homes, id_column, self.level, self.comparables, self.drivers)


@dataclass
class Enriching(Job):
    pipeline: Document
    headers: dict[str, str]

    @classmethod
    def fit(cls, sample: pl.DataFrame, source: Path | None, inputs: Inputs) -> "Enriching":
        enricher, _ = Enricher.fit(sample, source, inputs)
        # The pipeline holds the places and series, and knows where the rasters are.
        rest = replace(inputs, osm=None, places=(), raster=(), series=())
        return cls({}, source, rest, encode(enricher.pipeline, InputPipeline), enricher.headers)

    @cached_property
    def _enricher(self) -> Enricher:
        return Enricher(decode(self.pipeline, InputPipeline), self.headers)

    def run(self, table: pl.DataFrame, first_row: int) -> pl.DataFrame:
        return self._enricher.apply(table, self.source, self.inputs, first_row).joined(with_numbers=False)
