"""Small helpers that turn the rows of a study's frames into a report's tables."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from hedona.core.arrays import Floats
from hedona.report.formatting import BLANK, Money, is_known, label, number
from hedona.report.formatting import Naming as Naming
from hedona.report.page import Table
from hedona.studies.result import StudyResult

Row: TypeAlias = dict[str, Any]
MAX_LISTED = 10


def naming(result: StudyResult) -> Naming:
    """Names as words, by the labels of the roles file where the study's data had one."""
    labels: dict[str, str] = result.facts.get("labels", {})
    return lambda name: labels.get(name) or label(name)


def money_for(prices: Iterable[Any], unit: str) -> Money:
    """A way of writing sums that suits these prices."""
    known = [price for price in prices if is_known(price) and price > 0]
    return Money.of(known, unit) if known else Money(unit)


def tabulate(
    title: str, rows: Iterable[dict[str, str]], note: str = "", text_columns: int = 1, wide: bool = False
) -> Table | None:
    """A table of rows that each give their cells by heading. None if there is no row."""
    listed = list(rows)
    if not listed:
        return None
    return Table(title, list(listed[0]), [list(row.values()) for row in listed], note, text_columns, wide=wide)


def with_alerts(table: Table | None, is_alert: Callable[[str], bool]) -> Table | None:
    """The table with the cells highlighted whose text calls for it."""
    if table is None:
        return None
    cells = ((row, column, text) for row, texts in enumerate(table.rows) for column, text in enumerate(texts))
    return replace(table, alerts=[(row, column) for row, column, text in cells if is_alert(text)])


def grouped(rows: Iterable[Row], key: str) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[key], []).append(row)
    return groups


def figures(rows: Iterable[Row], *keys: str) -> Floats:
    """A column a key, with NaN for what is empty."""
    return np.array([[row[key] for key in keys] for row in rows], float).reshape(-1, len(keys))


def interval(low: Any, high: Any, places: int, unit: str = "", signed: bool = False) -> str:
    known = is_known(low) and is_known(high)
    return " to ".join(number(end, places, signed) + unit for end in (low, high)) if known else BLANK


def first_rows(title: str, header: list[str], rows: list[list[str]], total: int, stem: str, text: int) -> Table | None:
    """The head of a long table, with a pointer to the rest."""
    note = f"{len(rows)} of {total:,}. All are in {stem}.csv." if total > len(rows) else ""
    return Table(title, header, rows, note, text_columns=text, wide=True) if rows else None
