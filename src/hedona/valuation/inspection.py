"""What a table holds, and what is wrong with it, before anything is fitted."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Unpack

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, Kind
from hedona.core.options import Inputs
from hedona.core.options.keywords import FitOptions, Table
from hedona.extractors.pipeline import in_degrees, open_table
from hedona.tables.homes import to_homes
from hedona.tables.parsing.cells import count_texts
from hedona.tables.roles.inference import infer_schema
from hedona.tables.schema import Field, Role, Schema
from hedona.valuation.price_model import reasons_to_exclude

_ROWS_NAMED = 5


@dataclass(frozen=True)
class Inspection:
    """What `inspect` found. `columns`, `statistics` and `problems` are tables, with a dict for each row."""

    schema: Schema
    rows: int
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
        Each column's role with the rule that gave it, the statistics, and the problems with their first rows.

    Examples
    --------
    >>> from hedona.demo.town import generate_town
    >>> found = inspect(generate_town(200).sales)
    >>> [(column["role"], column["rule"]) for column in found.columns if column["column"] == "price"]
    [('price', 'named as price')]
    """
    given = Inputs.of(**options)
    table = in_degrees(open_table(source, given), given, source)
    problems: list[dict[str, Any]] = []
    try:
        schema = infer_schema(table, given)
    except HedonaError as error:
        # Without a price there are still roles to show. Any other fault is raised again here.
        schema = infer_schema(table, given, priced=False)
        problems.append({"problem": str(error), "count": None, "rows": []})
    homes = to_homes(table, schema, given, priced=schema.price_column is not None, source=source)
    faults = {flag.phrase: applies for flag, applies in homes.flags.items()}
    kept = homes
    if homes.prices is not None:
        reasons = reasons_to_exclude(homes, 0, True, ())
        faults |= {f"left out: {reason}": reasons == reason for reason in Counter(reasons) if reason}
        kept = homes.take(np.equal(reasons, np.array(None)))
    for fault, applies in faults.items():
        rows = (np.flatnonzero(applies) + 1).tolist()
        problems.append({"problem": fault, "count": len(rows), "rows": rows[:_ROWS_NAMED]})
    columns = [_describe(field, table[field.header]) for field in schema.fields]
    return Inspection(schema, len(table), _span(kept.days), columns, _statistics(kept, schema), problems)


def _describe(field: Field, cells: pl.Series) -> dict[str, Any]:
    counts = count_texts(cells)
    return {
        "column": field.header,
        "role": field.role.value,
        "rule": field.rule,
        "unit": field.unit,
        "missing": len(cells) - sum(counts.values()),
        "distinct": len(counts),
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
