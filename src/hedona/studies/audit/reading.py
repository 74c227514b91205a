"""Reading what an audit needs: the records, the user's estimates, and the roll with its unsold homes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Bools, Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import DATE, Column, Homes
from hedona.core.options import Inputs
from hedona.core.properties import UNKNOWN, strict_properties
from hedona.core.spelling import spell
from hedona.extractors.pipeline import InputPipeline, open_records, open_table
from hedona.records.conditions import rows_meeting
from hedona.records.join_keys import find_key, named_key
from hedona.records.joins import JoinSpec
from hedona.records.opening import OpenedTable
from hedona.studies.audit.sample import Estimates
from hedona.studies.evaluation.segments import column_named
from hedona.tables.parsing.numbers import read_numbers
from hedona.tables.roles.headers import header_key
from hedona.tables.roles.matching import find_column, match_columns
from hedona.valuation.engine import Engine
from hedona.valuation.results import SaleRecords


@dataclass(frozen=True)
class EstimateColumns:
    """The columns of the user's estimates, of the ends of their ranges, and of their confidence."""

    value: str | None = None
    low: str | None = None
    high: str | None = None
    confidence: str | None = None

    def __post_init__(self) -> None:
        if self.value is None and self.headers:
            raise HedonaError(f"A range or a confidence belongs to an estimate. Name that with {spell('estimate')}.")
        if (self.low is None) != (self.high is None):
            raise HedonaError(f"A range needs both {spell('low')} and {spell('high')}.")

    @property
    def headers(self) -> list[str]:
        return [name for name in vars(self).values() if name is not None]

    def found_in(self, headers: Sequence[str]) -> Self:
        """As the table spells them. Unless named, the low end of "avm" is "avm_low" or "low", and so on."""
        if self.value is None:
            return self
        value = find_column(self.value, headers)
        by_key = {header_key(header): header for header in headers}

        def beside(part: str, named: str | None) -> str | None:
            if named is not None:
                return find_column(named, headers)
            return by_key.get(header_key(f"{value} {part}")) or by_key.get(part)

        low = beside("low", self.low)
        high = beside("high", self.high)
        if low is None or high is None:
            low = high = None
        return type(self)(value, low, high, beside("confidence", self.confidence))

    def read(self, table: pl.DataFrame) -> Estimates:
        assert self.value is not None
        low, high = (None if end is None else read_numbers(table[end]) for end in (self.low, self.high))
        confidence = None if self.confidence is None else _scores_or_grades(table[self.confidence])
        estimates = Estimates(read_numbers(table[self.value]), low, high, confidence)
        if not estimates.is_given.any():
            raise HedonaError(f"Column '{self.value}' has no estimate above 0.")
        return estimates


def _scores_or_grades(cells: pl.Series) -> Array:
    scores = read_numbers(cells)
    if np.isfinite(scores).any():
        return scores
    return cells.cast(pl.String).str.strip_chars().replace("", None).to_numpy()


@dataclass(frozen=True)
class RollTable:
    """A row for each home on the roll. `keys` say which home that is, and `record_keys` which a record is about."""

    opened: OpenedTable
    source: Any
    keys: Array
    record_keys: Array

    def has_any(self, records: Array) -> Bools:
        """The homes that one of these records is about."""
        wanted = set(self.record_keys[records])
        return np.fromiter((key in wanted for key in self.keys), bool, len(self.keys))


@dataclass(frozen=True)
class Records:
    """The user's table after its joins, and a home for each of its rows."""

    opened: OpenedTable
    source: Any
    inputs: Inputs
    columns: EstimateColumns
    pipeline: InputPipeline
    homes: Homes

    @classmethod
    def read(cls, source: Any, inputs: Inputs, columns: EstimateColumns, engine: Engine | None) -> Self:
        """As the model reads tables, if there is one. The estimates are never among a home's attributes."""
        opened = open_records(source, inputs)
        columns = columns.found_in(opened.table.columns)
        inputs = replace(inputs, ignore=(*inputs.ignore, *columns.headers))
        if engine is None:
            # The reader would say that it leaves out a joined estimate, which is the very thing to be judged.
            others = tuple(name for name in opened.undated_headers if name not in columns.headers)
            pipeline, homes = InputPipeline.infer(replace(opened, undated_headers=others), source, inputs, priced=True)
            return cls(opened, source, inputs, columns, pipeline, homes)

        schema = engine.pipeline.schema
        is_bare_roll = columns.value and schema.price_column not in match_columns(schema, opened.table.columns, inputs)
        homes = engine.pipeline.homes_in(opened, source, inputs, priced=not is_bare_roll)
        if is_bare_roll:
            homes = _with_models_prices(homes, engine)
        return cls(opened, source, inputs, columns, engine.pipeline, homes)

    def column(self, name: str) -> Column:
        return column_named(name, self.opened.table, self.pipeline.schema, self.homes)

    def homes_at(self, day: float | None, opened: OpenedTable, source: Any) -> Homes:
        """Rows like the table's as homes to be valued: at the day if dates count, and without their prices."""
        as_of = None if self.pipeline.latest_day is None else day
        return self.pipeline.homes_in(opened, source, self.inputs, as_of=as_of)

    def roll(self) -> RollTable | None:
        """The joined file that the estimates came from, or else the table's own homes."""
        if self.columns.value is None:
            return None
        if self.columns.value in self.opened.undated_headers:
            return self._joined_roll()
        keys = strict_properties(self.homes)
        # A home's last row stands for it.
        is_last = pl.Series(keys).is_last_distinct().to_numpy()
        return RollTable(self.opened.filter(is_last), self.source, keys[is_last], keys)

    def _joined_roll(self) -> RollTable | None:
        table = self.opened.table
        for spec in map(JoinSpec.parse, self.inputs.join):
            file = open_table(spec.path, Inputs(crs=self.inputs.crs, encoding=self.inputs.encoding))
            if self.columns.value not in file.columns:
                continue
            before_joining = table.drop(name for name in self.opened.undated_headers if name in file.columns)
            key = (
                named_key(before_joining, file, spec.on, spec.path.name) if spec.on else find_key(before_joining, file)
            )
            assert key is not None, "the join found one"
            keys = key.in_file(file)
            is_last = (keys.is_last_distinct() & keys.is_not_null()).to_numpy()
            # In the table's own columns, blank where the roll has none, it is read just as the sales are.
            spelt = {header_key(header): file[header] for header in file.columns}
            spelt |= {header_key(own): file[other] for own, other in key.pairs}
            blank = pl.repeat(None, len(file), dtype=pl.String, eager=True)
            alike = pl.DataFrame({header: spelt.get(header_key(header), blank) for header in table.columns})
            record_keys = key.in_table(table)
            has_record = keys.is_in(record_keys.implode()).fill_null(False).to_numpy()
            kept = is_last & ~self._ruled_out(alike, has_record)
            return RollTable(
                OpenedTable.of(alike).filter(kept), spec.path, keys.to_numpy()[kept], record_keys.to_numpy()
            )
        return None

    def _ruled_out(self, roll: pl.DataFrame, has_record: Bools) -> Bools:
        """The roll's homes for which the user's condition is false, so that sold homes are compared with their like.

        It is neither true nor false where it needs a deed's columns, which are blank here. If it rules out a home that
        it let through as a record, it is about those blanks, and rules out none.
        """
        if not self.inputs.where:
            return np.zeros(len(roll), bool)
        is_false = rows_meeting(roll, f"NOT ({self.inputs.where}\n)")
        return is_false & ~(is_false & has_record).any()


def _with_models_prices(homes: Homes, engine: Engine) -> Homes:
    """A roll without prices, with each home's latest sale among the model's."""
    sales = engine.model.sales
    latest = SaleRecords(engine.model).latest_of_property(engine.model.subjects(homes).sale)

    def of_latest(numbers: Floats) -> Floats:
        return np.where(latest == UNKNOWN, np.nan, numbers[latest])

    assert sales.prices is not None
    if sales.days is not None:
        homes = homes.with_columns({DATE: homes.columns[DATE].holding(of_latest(sales.days))})
    return replace(homes, prices=of_latest(sales.prices))
