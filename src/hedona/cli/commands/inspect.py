"""`hedona inspect`."""

import logging
from pathlib import Path
from typing import Annotated, Any

import typer

from hedona.cli.options import AsJson, with_inputs
from hedona.cli.output import print_json, print_table
from hedona.core.options import Inputs
from hedona.files.atomic import refuse_overwriting

log = logging.getLogger(__name__)


def _shown(cell: Any) -> Any:
    if isinstance(cell, list):
        return ", ".join(map(str, cell))
    if isinstance(cell, float):  # years take no separator, and coordinates keep three decimals
        if abs(cell) >= 10_000:
            return f"{cell:,.0f}"
        decimals = 3 if abs(cell) < 200 else 0
        return f"{round(cell, decimals):g}"
    return cell


def _print(title: str, rows: list[dict[str, Any]]) -> None:
    if rows:
        print_table(title, list(rows[0]), (list(map(_shown, row.values())) for row in rows))


@with_inputs
def inspect(
    sales: Annotated[Path, typer.Argument(help="A table of sales or rents.")],
    inputs: Inputs,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="TOML", help="Write the roles, to edit for --roles.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show each column's role with its rule, and what is wrong with the file."""
    from hedona.records.joins import joined_paths
    from hedona.tables.roles.overrides import write_roles
    from hedona.valuation import inspection

    if output:
        refuse_overwriting(output, sales, inputs.roles, *joined_paths(inputs))
    found = inspection.inspect(sales, **vars(inputs))
    if as_json:
        print_json({name: value for name, value in vars(found).items() if name != "schema"})
    else:
        dates = ", dated {} to {}".format(*found.dates) if found.dates else ""
        _print(f"{found.rows:,} rows{dates}", found.columns)
        _print("Statistics", found.statistics)
        _print("Problems (rows are counted from the first home)", found.problems)
        if found.sales is not None:
            typer.echo(f"{found.rows:,} records → {found.deeds:,} deeds → {found.sales:,} sales")
        if not found.problems:
            typer.echo("No problems were found.")
    if output:
        write_roles(found.schema, inputs, output)
        log.info("Wrote the roles to %s.", output)


def register(app: typer.Typer) -> None:
    app.command()(inspect)
