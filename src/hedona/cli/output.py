"""Printing figures, for people or for programs."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import typer


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_json(figures: Any) -> None:
    typer.echo(json.dumps(_finite(figures), indent=2, default=str, ensure_ascii=False))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "" if value is None else "".join(c if c.isprintable() else " " for c in str(value))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Cells are plain text, so a user's brackets and control codes are never read as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(Text(_cell(name)), overflow="fold") for name in header]
    table = Table(*columns, title=Text(title), title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    console = Console()
    console.print(table, width=None) if console.is_terminal else Console(width=200).print(table)
