"""A table with the measures of its homes' surroundings and green claims added as columns."""

import logging
import os
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self, Unpack, overload

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.core.flags import Flag, FlagCode, joined_phrases
from hedona.core.homes import Column, Homes, Kind
from hedona.core.options import Inputs
from hedona.core.options.keywords import FitOptions, PlainTable
from hedona.core.spelling import spell
from hedona.extractors.green_text import claims_of, column_name
from hedona.extractors.pipeline import EMPTY_ROW, InputPipeline, open_table
from hedona.tables.io.frames import in_kind
from hedona.tables.parsing.numbers import read_numbers, restore_numbers
from hedona.tables.parsing.positions import SWAPPED
from hedona.text.green_lexicon import GreenLexicon

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

# These give embeddings. Of the pictures, only those of streets give a measure that fits in a column.
_NO_COLUMN_OPTIONS = ("photos", "aerial", "text_encoder")
_DECIMALS = {"m": 1, "°C": 2, "per km²": 1, "km per km²": 2, "NDVI": 4}


@dataclass(frozen=True)
class Enriched:
    """The user's table as it came, the columns to put beside it, and each row's position."""

    table: pl.DataFrame
    added: pl.DataFrame
    position: Floats | None

    def joined(self, *, with_numbers: bool) -> pl.DataFrame:
        """A text file's cells are all text. `with_numbers` types the columns that are plainly numbers."""
        own = restore_numbers(self.table) if with_numbers else self.table
        return own.hstack(self.added)


@overload
def enrich(table: PlainTable, **inputs: Unpack[FitOptions]) -> pl.DataFrame: ...
@overload
def enrich(table: "pd.DataFrame", **inputs: Unpack[FitOptions]) -> "pd.DataFrame": ...
def enrich(table: Any, **inputs: Unpack[FitOptions]) -> Any:
    """Add the measures of each home's surroundings and green claims to a table. No prices are needed.

    Parameters
    ----------
    table
        The homes: a path, a pandas or Polars frame, or a list of dicts.
    **inputs
        What to measure from (`raster`, `osm`, `places`, `street`, `series`, `text`), and how to read the table.
        `FitOptions` lists them all.

    Returns
    -------
    DataFrame
        The table's own rows and columns, a column for each measure, and `enrich_flags`. It is a pandas frame if one
        came in, and a Polars frame otherwise.

    Examples
    --------
    >>> import hedona
    >>> homes = [{"advert": "A quiet house with solar panels."}, {"advert": "A flat by the park, no solar panels."}]
    >>> hedona.enrich(homes, text="advert").select("green_energy", "green_energy_phrase").rows()
    [(1, 'solar panels'), (0, None)]
    """
    enriched = measure(table, Inputs.of(**inputs))
    is_pandas = hasattr(table, "iloc")
    if is_pandas:
        added = in_kind(enriched.added, table)
        return table.assign(**{name: cells.array for name, cells in added.items()})
    return enriched.joined(with_numbers=isinstance(table, str | os.PathLike))


def measure(source: Any, inputs: Inputs) -> Enriched:
    """The measures of a whole table."""
    _, enriched = Enricher.fit(open_table(source, inputs), source, inputs)
    return enriched


def _measurable(homes: Homes) -> Homes:
    """Only what measures are taken from, so that every number in the result is a measure."""
    kinds = (Kind.POSITION, Kind.DATE, Kind.TEXT)
    columns = {name: column for name, column in homes.columns.items() if column.kind in kinds}
    flags = {flag: applies for flag, applies in homes.flags.items() if flag == SWAPPED}
    return replace(homes, columns=columns, flags=flags)


def _measures(homes: Homes) -> dict[str, pl.Series]:
    measures = [_cells(name, column) for name, column in homes.of_kind(Kind.NUMBER).items()]
    if not measures:
        sources = ", ".join(map(spell, ("raster", "osm", "places", "street")))
        raise HedonaError(
            f"There is nothing to add. Give {sources} or {spell('series')}, "
            f"or name a column of descriptions with {spell('text')}."
        )
    if homes.position is not None:
        homes = homes.flagged(Flag(FlagCode.UNUSABLE_POSITION), np.isnan(homes.position[:, 0]))
    # A row with nothing to measure from may well have attributes, so it is not called empty.
    raised = {flag: applies for flag, applies in homes.flags.items() if flag != EMPTY_ROW}
    flags = pl.Series("enrich_flags", joined_phrases(raised, len(homes)).tolist(), pl.String)
    return {column.name: column for column in (*measures, *_phrases(homes), flags)}


@dataclass(frozen=True)
class Enricher:
    """What to measure, and the header of each measure, so that every part of a long table gets the same columns."""

    pipeline: InputPipeline
    headers: dict[str, str]

    @classmethod
    def fit(cls, table: pl.DataFrame, source: Any, inputs: Inputs) -> tuple[Self, Enriched]:
        for option in _NO_COLUMN_OPTIONS:
            if getattr(inputs, option):
                log.warning("%s is not used: it gives no measure that fits in a column.", spell(option))
        inputs = _for_columns(inputs)
        pipeline, homes = InputPipeline.infer(table, source, inputs, priced=False)
        pipeline, homes = pipeline.fit_extractors(_measurable(homes), inputs)
        measures = _measures(homes)
        enricher = cls(pipeline, _headers_beside(table, measures))
        return enricher, enricher._beside(table, homes, measures)

    def apply(self, table: pl.DataFrame, source: Any, inputs: Inputs, first_row: int) -> Enriched:
        """The measures of a later part of the table."""
        homes = self.pipeline.homes_in(
            table, source, _for_columns(inputs), first_row=first_row, before_extractors=_measurable
        )
        return self._beside(table, homes, _measures(homes))

    def _beside(self, table: pl.DataFrame, homes: Homes, measures: dict[str, pl.Series]) -> Enriched:
        no_phrases = pl.repeat(None, len(homes), dtype=pl.String, eager=True)
        added = pl.DataFrame({header: measures.get(name, no_phrases) for name, header in self.headers.items()})
        return Enriched(table, added, homes.position)


def _for_columns(inputs: Inputs) -> Inputs:
    left_out: dict[str, Any] = dict.fromkeys(_NO_COLUMN_OPTIONS)
    return replace(inputs, **left_out)


def _cells(name: str, column: Column) -> pl.Series:
    values = pl.Series(name, column.values, nan_to_null=True)
    if column.levels:
        return pl.Series(name, column.levels).gather(values.cast(pl.UInt32))
    if column.modality == "text":
        return values.cast(pl.Int8)
    return values if column.modality == "time" else values.round(_DECIMALS.get(column.unit, 4))


def _phrases(homes: Homes) -> list[pl.Series]:
    """For each theme and certificate, the words that claimed it."""
    lexicon = GreenLexicon.default()
    phrases: dict[str, list[str | None]] = defaultdict(lambda: [None] * len(homes))
    for rows in claims_of(homes, list(homes.of_kind(Kind.TEXT)), lexicon).values():
        for row, claims in enumerate(rows):
            for claim in dict.fromkeys(claims):
                earlier = phrases[claim.topic][row]
                phrases[claim.topic][row] = f"{earlier}; {claim.phrase}" if earlier else claim.phrase
    return [pl.Series(f"{column_name(topic, lexicon)}_phrase", phrases[topic], pl.String) for topic in sorted(phrases)]


def _headers_beside(table: pl.DataFrame, measures: dict[str, pl.Series]) -> dict[str, str]:
    """The table's own columns are never replaced. One that an earlier run added is not repeated."""
    headers = {}
    for name, column in measures.items():
        header = name
        while header in table.columns and not _same(table[header], column):
            header += "_new"
        if header not in table.columns:
            headers[name] = header
            if header != name:
                log.warning("The table has a column '%s' already, so the measured one is '%s'.", name, header)
    return headers


def _same(theirs: pl.Series, ours: pl.Series) -> bool:
    if ours.dtype == pl.String:
        return theirs.cast(pl.String).fill_null("").equals(ours.fill_null(""))
    return np.array_equal(read_numbers(theirs), ours.cast(pl.Float64).to_numpy(), equal_nan=True)
