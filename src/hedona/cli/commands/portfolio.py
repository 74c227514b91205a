"""`hedona portfolio`."""

import logging
from pathlib import Path
from typing import Annotated, Unpack

import typer

from hedona.cli.keywords import with_input_keywords
from hedona.cli.options import AsJson, Level
from hedona.cli.output import print_json, print_report_tables
from hedona.core.options.keywords import ValueOptions

log = logging.getLogger(__name__)


@with_input_keywords
def portfolio(
    model: Annotated[Path, typer.Argument(help="A folder that `hedona fit` wrote.")],
    book: Annotated[Path, typer.Argument(help="A table of homes, with any loans on them.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the results.")],
    loan: Annotated[str | None, typer.Option(metavar="COL", help="The column of balances.")] = None,
    fall: Annotated[list[float] | None, typer.Option(metavar="PERCENT", help="A fall in prices to test.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="Value every home at this date.")] = None,
    level: Level = 0.9,
    as_json: AsJson = False,
    **inputs: Unpack[ValueOptions],
) -> None:
    """Value a book of homes or mortgages as a whole."""
    from hedona.report.studies import write_study_report
    from hedona.report.studies.portfolio import band_tables, totals_table, verdict
    from hedona.studies.portfolio import value_portfolio

    found = value_portfolio(model, book, output, loan=loan, fall=fall or (), as_of=as_of, level=level, **inputs)
    if as_json:
        print_json(found.facts | {name: found.rows(name) for name in ("total", "ltv_bands")})
    else:
        typer.echo(f"{verdict(found, found.price_unit)}\n")
        print_report_tables([totals_table(found, found.price_unit), *band_tables(found, found.price_unit)])
    log.info("See %s, and the tables beside it.", write_study_report(found, output))


def register(app: typer.Typer) -> None:
    app.command()(portfolio)
