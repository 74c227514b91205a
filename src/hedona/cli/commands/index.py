"""`hedona index`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from hedona.cli.options import AsJson
from hedona.cli.output import print_json, print_report_tables

log = logging.getLogger(__name__)

DEFAULT_FOLDER = Path("index")


def index(
    model: Annotated[Path, typer.Argument(help="A folder that `hedona fit` wrote.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the results.")
    ] = DEFAULT_FOLDER,
    by: Annotated[str | None, typer.Option(metavar="COL", help="Add an index for each district or type.")] = None,
    level: Annotated[float, typer.Option(help="How often an interval should hold the true figure.")] = 0.9,
    as_json: AsJson = False,
) -> None:
    """Give monthly price indexes, for the market and its parts."""
    from hedona.report.studies import write_study_report
    from hedona.report.studies.local_index import growth_table, verdict
    from hedona.studies.local_index import price_index

    found = price_index(model, output, by=by, level=level)
    if as_json:
        print_json(found.facts | {name: found.rows(name) for name in found.tables})
    else:
        typer.echo(f"{verdict(found)}\n")
        print_report_tables([growth_table(found)])
    log.info("See %s, and the tables beside it.", write_study_report(found, output))


def register(app: typer.Typer) -> None:
    app.command()(index)
