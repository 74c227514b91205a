"""A user's table with the files that are joined to it, cut down to the rows that meet a condition."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Bools, Ints
from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.core.spelling import spell
from hedona.records.conditions import rows_meeting
from hedona.records.joins import Join, JoinSpec
from hedona.records.reasons import no_match_in

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class OpenedTable:
    """A table, with each row's place in the user's file from 0.

    `unmatched` has, for each joined file that describes the homes, the rows that found no match in it.
    `undated_headers` are the columns that came from joined files without dates.
    """

    table: pl.DataFrame
    rows: Ints
    unmatched: dict[str, Bools] = field(default_factory=dict)
    undated_headers: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: pl.DataFrame, first_row: int = 0) -> Self:
        return cls(table, np.arange(first_row, first_row + len(table)))

    @property
    def unmatched_reasons(self) -> Array:
        """For each row, the first file in which it has no match, as a reason, or None."""
        reasons = np.full(len(self.rows), None, object)
        for name, is_unmatched in reversed(self.unmatched.items()):
            reasons[is_unmatched] = no_match_in(name)
        return reasons

    def filter(self, kept: Bools) -> Self:
        unmatched = {name: is_unmatched[kept] for name, is_unmatched in self.unmatched.items()}
        return replace(self, table=self.table.filter(kept), rows=self.rows[kept], unmatched=unmatched)


def join_and_filter(
    batches: Iterable[pl.DataFrame], inputs: Inputs, read_file: Callable[[Path], pl.DataFrame]
) -> Iterator[OpenedTable]:
    """Each batch of a table after its joins and its condition. What they did is told after the last."""
    specs = [JoinSpec.parse(text) for text in inputs.join]
    joins: dict[JoinSpec, Join | None] = {}
    matched: Counter[JoinSpec] = Counter()
    rows_read = 0
    rows_kept = 0
    for table in batches:
        opened = OpenedTable.of(table, rows_read)
        rows_read += len(table)
        for spec in specs:
            if spec not in joins:
                joins[spec] = Join.plan(opened.table, read_file(spec.path), spec, inputs)
            join = joins[spec]
            if join is not None:
                opened, has_match = _joined(opened, join)
                matched[spec] += int(has_match.sum())
        if inputs.where:
            opened = opened.filter(rows_meeting(opened.table, inputs.where))
        rows_kept += len(opened.rows)
        yield opened

    for spec, join in joins.items():
        if join is not None:
            level = logging.INFO if matched[spec] == rows_read else logging.WARNING
            counts = f"{matched[spec]:,} of {rows_read:,}"
            logger.log(level, "%s rows have a match in %s.", counts, join.description)
    if inputs.where and rows_read:
        if not rows_kept:
            raise HedonaError(f"None of the {rows_read:,} rows meets {spell('where')}: {inputs.where}")
        logger.info("%s of %s rows meet the condition.", f"{rows_kept:,}", f"{rows_read:,}")


def _joined(opened: OpenedTable, join: Join) -> tuple[OpenedTable, Bools]:
    added, has_match = join.look_up(opened.table)
    opened = replace(opened, table=opened.table.hstack(added))
    if join.describes_homes:
        opened = replace(opened, unmatched=opened.unmatched | {join.name: ~has_match})
    if join.dates is None:
        opened = replace(opened, undated_headers=(*opened.undated_headers, *added.columns))
    return opened, has_match
