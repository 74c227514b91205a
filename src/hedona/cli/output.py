"""Printing figures, for people or for programs."""

import io
import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from hedona.report import page


def print_any_script() -> None:
    """Let users' headers in any script be printed.

    Output to a file or a pipe becomes UTF-8, where Windows would use its code page. A terminal keeps its encoding, and
    shows what that lacks as escapes.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_json(figures: Any) -> None:
    typer.echo(json.dumps(_finite(figures), indent=2, default=str, ensure_ascii=False))


def _cell(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "".join(letter if letter.isprintable() else " " for letter in str(value))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Cells are plain text, so a user's brackets and control codes are never read as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(Text(_cell(name)), overflow="fold") for name in header]
    table = Table(*columns, title=Text(_cell(title)), title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    console = Console()
    if not console.is_terminal:  # a file or a pipe has no width to fold cells to
        console = Console(width=200)
    console.print(table)


def print_report_tables(tables: Iterable["page.Table | None"]) -> None:
    """Print tables that were made for a report, each followed by its note."""
    from hedona.report.formatting import MINUS

    for table in filter(None, tables):
        # A typographic minus cannot be pasted as a number, and some terminals lack it.
        rows = ([cell.replace(MINUS, "-") for cell in row] for row in table.rows)
        print_table(table.title, table.header, rows)
        if table.note:
            typer.echo(f"{table.note}\n")
