"""`hedona report`."""

from pathlib import Path
from typing import Annotated

import typer

from hedona.cli.options import Blind, Level, with_inputs
from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.files.atomic import check_writable


@with_inputs
def report(
    model: Annotated[Path, typer.Argument(help="A folder that `hedona fit` wrote.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.html", help="The report.")],
    inputs: Inputs,
    homes: Annotated[Path | None, typer.Argument(help="A table of homes. Without it, the model is reported.")] = None,
    study: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Add what evaluate, explain or green found.")
    ] = None,
    home: Annotated[list[str] | None, typer.Option(metavar="ID", help="Report only this home.")] = None,
    pages: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Homes to report in full (10 unless given).")
    ] = None,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="Value every home at this date.")] = None,
    level: Level = 0.9,
    comparables: Annotated[int, typer.Option(min=0, metavar="N", help="Comparables a home.")] = 5,
    blind: Blind = False,
    loan: Annotated[
        str | None, typer.Option(metavar="COL", help="The column of balances: adds the loans by LTV.")
    ] = None,
    fall: Annotated[list[float] | None, typer.Option(metavar="PERCENT", help="A fall in prices to test.")] = None,
    title: Annotated[str, typer.Option(help="The heading, such as an address or a market.")] = "",
) -> None:
    """Write an HTML report on some homes, or on the model."""
    from hedona.records.joins import joined_paths
    from hedona.report.documents import report_homes, write_model_report
    from hedona.valuation.terms import Terms
    from hedona.valuation.valuer import load

    check_writable(output, homes, *joined_paths(inputs))
    if homes is None:
        if home or pages or as_of or blind or loan or fall or inputs != Inputs():
            raise HedonaError("Those flags apply to homes. Name a table of homes after the model, or leave them out.")
        write_model_report(load(model), output, studies=study or (), title=title or model.resolve().name)
    else:
        terms = Terms(as_of=as_of, level=level, comparables=comparables, blind=blind, loan=loan)
        report_homes(
            load(model),
            homes,
            output,
            inputs,
            terms,
            ids=home or (),
            pages=pages,
            fall=fall or (),
            studies=study or (),
            title=title,
        )
    typer.echo(output)


def register(app: typer.Typer) -> None:
    app.command()(report)
