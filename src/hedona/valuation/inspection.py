"""What a table holds, and what is wrong with it, before anything is fitted."""

import logging
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any, Unpack

import numpy as np
import polars as pl

from hedona.core.arrays import Bools, Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, Kind
from hedona.core.options import Inputs
from hedona.core.options.keywords import FitOptions, Table
from hedona.extractors.pipeline import InputPipeline, in_degrees, open_records
from hedona.records.opening import OpenedTable
from hedona.records.reasons import ANOTHER_ROW
from hedona.records.sales import read_register, without_derived
from hedona.tables import findings
from hedona.tables.parsing.cells import count_texts
from hedona.tables.schema import Field, Role, Schema
from hedona.valuation.screening.exclusion import reasons_to_exclude
from hedona.valuation.set_aside import without_unrelated_columns

_ROWS_NAMED = 5


@dataclass(frozen=True)
class Inspection:
    """What `inspect` found. `columns`, `statistics` and `problems` are tables, with a dict for each row.

    `rows` counts the table's records, `deeds` the transfers among them, and `sales` those that a model would learn
    from. The last two are None for a table without prices.
    """

    schema: Schema
    rows: int
    deeds: int | None
    sales: int | None
    dates: tuple[date, date] | None
    columns: list[dict[str, Any]]
    statistics: list[dict[str, Any]]
    problems: list[dict[str, Any]]


def inspect(source: Table, **options: Unpack[FitOptions]) -> Inspection:
    """Read a table as `fit` would. The statistics are those of the sales that screening keeps.

    Parameters
    ----------
    source
        Sales or rents: a path, a pandas or Polars frame, or a list of dicts. It need not have prices.
    **options
        How to read the table, such as `price="paid"` or `date_order="dmy"`. See `FitOptions`.

    Returns
    -------
    Inspection
        The counts of records, deeds and sales, each column's role with the rule that gave it, the statistics, and
        the problems with their first rows.

    Examples
    --------
    >>> from hedona.demo.town import generate_town
    >>> found = inspect(generate_town(200).sales)
    >>> [(column["role"], column["rule"]) for column in found.columns if column["column"] == "price"]
    [('price', 'named as price')]
    """
    given = Inputs.of(**options)
    with _warnings_heard() as warnings:
        opened = open_records(source, given)
        found = _inspect(opened, given, source)
    return replace(found, problems=[*map(_problem_of_table, warnings), *found.problems])


def _inspect(opened: OpenedTable, inputs: Inputs, source: Table) -> Inspection:
    table = in_degrees(opened.table, inputs, source)
    try:
        register = read_register(replace(opened, table=table), inputs, source)
    except HedonaError as error:
        # Without a price there are still roles to show. Any other fault is raised again here.
        pipeline, homes = InputPipeline.infer(opened, source, inputs, priced=False)
        found = _described(table, pipeline.schema, homes)
        return replace(found, problems=[_problem_of_table(str(error)), *_flagged(homes)])

    schema, records = without_unrelated_columns(register.schema, register.records)
    reasons = reasons_to_exclude(records, seed=0)
    problems = _flagged(records.take(reasons != ANOTHER_ROW))
    for reason, _ in Counter(reasons).most_common():
        if reason is not None:
            outcome = "counted once" if reason == ANOTHER_ROW else "left out"
            problems.append(_problem_of_rows(f"{outcome}: {reason}", records, reasons == reason))
    sales = records.take(np.equal(reasons, np.array(None)))
    found = _described(table, without_derived(schema), sales)
    return replace(found, deeds=register.deeds, sales=len(sales), problems=problems)


def _described(table: pl.DataFrame, schema: Schema, homes: Homes) -> Inspection:
    return Inspection(
        schema=schema,
        rows=len(table),
        deeds=None,
        sales=None,
        dates=_span(homes.days),
        columns=[_describe(field, table[field.header]) for field in schema.fields],
        statistics=_statistics(homes, schema),
        problems=[],
    )


class _Listener(logging.Handler):
    """Keeps the warnings of the thread that made it."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        # The summary of faulty cells only points here, where they are listed with their rows.
        is_summary = record.name == findings.logger.name
        if record.thread == self._thread and not is_summary and record.getMessage() not in self.messages:
            self.messages.append(record.getMessage())


@contextmanager
def _warnings_heard() -> Iterator[list[str]]:
    """Whatever the reader warns of is a problem, so a table that drew a warning is never called sound."""
    listener = _Listener()
    logging.getLogger("hedona").addHandler(listener)
    try:
        yield listener.messages
    finally:
        logging.getLogger("hedona").removeHandler(listener)


def _problem_of_table(message: str) -> dict[str, Any]:
    return {"problem": message, "count": None, "rows": []}


def _problem_of_rows(problem: str, homes: Homes, applies: Bools) -> dict[str, Any]:
    rows = homes.rows[applies] + 1
    return {"problem": problem, "count": len(rows), "rows": rows[:_ROWS_NAMED].tolist()}


def _flagged(homes: Homes) -> list[dict[str, Any]]:
    return [_problem_of_rows(flag.phrase, homes, applies) for flag, applies in homes.flags.items() if applies.any()]


def _describe(field: Field, cells: pl.Series) -> dict[str, Any]:
    counts = count_texts(cells)
    return {
        "column": field.header,
        "role": field.role.value,
        "rule": field.rule,
        "unit": field.unit,
        "missing": len(cells) - sum(counts.values()),
        "distinct": findings.count_distinct(field, cells),
        "example": next(iter(counts), "")[:30],
        "note": field.note,
    }


def _span(days: Floats | None) -> tuple[date, date] | None:
    if days is None or np.isnan(days).all():
        return None
    return date(1970, 1, 1) + timedelta(float(np.nanmin(days))), date(1970, 1, 1) + timedelta(float(np.nanmax(days)))


def _statistics(homes: Homes, schema: Schema) -> list[dict[str, Any]]:
    variables = {} if homes.prices is None else {str(schema.price_column): homes.prices}
    variables |= {name: column.values for name, column in homes.of_kind(Kind.NUMBER).items() if not column.levels}
    if homes.position is not None:
        for axis, role in enumerate((Role.LATITUDE, Role.LONGITUDE)):
            variables[schema.header_of(role) or role.value] = homes.position[:, axis]
    known = {name: values[np.isfinite(values)] for name, values in variables.items()}
    return [_summarise(name, values) for name, values in known.items() if len(values)]


def _summarise(name: str, values: Floats) -> dict[str, Any]:
    deviation = float(values.std(ddof=1)) if len(values) > 1 else None
    quartiles = zip(
        ("min", "q1", "median", "q3", "max"), np.quantile(values, np.linspace(0, 1, 5)).tolist(), strict=True
    )
    return {"variable": name, "n": len(values), "mean": float(values.mean()), "sd": deviation, **dict(quartiles)}
