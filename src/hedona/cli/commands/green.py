"""`hedona green`."""

import logging
import textwrap
from pathlib import Path
from typing import Annotated, Unpack

import typer

from hedona.cli.keywords import with_input_keywords
from hedona.cli.options import AsJson, Seed
from hedona.cli.output import print_json, print_report_tables
from hedona.core.options.keywords import FitOptions

log = logging.getLogger(__name__)

_SCREENS = {
    "greenwashing": "make green claims that outrun the evidence",
    "bargains": "are green and offered below their value",
}


@with_input_keywords
def green(
    sales: Annotated[Path, typer.Argument(help="A table of sales or rents.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the tables.")],
    attribute: Annotated[list[str] | None, typer.Option(metavar="COL", help="Estimate only these columns.")] = None,
    control: Annotated[list[str] | None, typer.Option(metavar="COL", help="Control for a column kept out.")] = None,
    homes: Annotated[Path | None, typer.Option(metavar="FILE", help="Homes for the what-if and the screens.")] = None,
    to: Annotated[str | None, typer.Option(metavar="LEVEL", help="The what-if's target. Default: one step up.")] = None,
    start: Annotated[str | None, typer.Option("--from", metavar="LEVEL", help="Default: each home's own.")] = None,
    by: Annotated[list[str] | None, typer.Option(metavar="COL", help="Compare the premium between groups.")] = None,
    cost: Annotated[str | None, typer.Option(metavar="COL", help="The cost of each home's work.")] = None,
    loan: Annotated[str | None, typer.Option(metavar="COL", help="Each home's loan, for its LTV.")] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    **inputs: Unpack[FitOptions],
) -> None:
    """Estimate what certificates, greenery and claims are worth."""
    from hedona.report.studies import write_study_report
    from hedona.report.studies.premiums import terminal_notes, terminal_premiums, terminal_tables
    from hedona.studies.green import ASSUMPTIONS, GreenStudy, green_premiums

    GreenStudy.check_folder(output, sales, homes)
    study = green_premiums(
        sales,
        attribute or (),
        homes,
        to,
        start=start,
        control=control or (),
        by=by or (),
        cost=cost,
        loan=loan,
        seed=seed,
        **inputs,
    )
    study.save(output)
    log.info("See %s, and the tables beside it.", write_study_report(study, output))
    screened = {name: len(study.tables[name]) for name in _SCREENS if name in study.tables}
    if as_json:
        figures = {name: study.rows(name) for name in study.tables if name not in ("what_if", *_SCREENS)}
        print_json(figures | screened | {"assumptions": ASSUMPTIONS})
        return
    print_report_tables([terminal_premiums(study)])
    for note in terminal_notes(study):
        typer.echo(note)
    typer.echo()
    print_report_tables(terminal_tables(study))
    for name, count in screened.items():
        typer.echo(f"Listings that {_SCREENS[name]}: {count:,} ({study.FILES[name]})")
    typer.echo("\n" + textwrap.fill(ASSUMPTIONS, 100))


def register(app: typer.Typer) -> None:
    app.command()(green)
