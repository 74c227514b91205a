"""`hedona explain`."""

import logging
from pathlib import Path
from typing import Annotated, Unpack

import typer

from hedona.cli.keywords import with_input_keywords
from hedona.cli.options import AsJson, Blind
from hedona.cli.output import print_json, print_report_tables
from hedona.core.options.keywords import ValueOptions

log = logging.getLogger(__name__)

_MARKET_TABLES = ("shares", "modalities", "shares_by_tier", "shares_by_phase", "stability")


@with_input_keywords
def explain(
    model: Annotated[Path, typer.Argument(help="A folder that `hedona fit` wrote.")],
    homes: Annotated[Path, typer.Argument(help="A table of homes.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the tables.")],
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="Value every home at this date.")] = None,
    seeds: Annotated[
        int | None, typer.Option(min=1, max=100, metavar="N", help="Compare the shares of N fits.")
    ] = None,
    evaluations: Annotated[int | None, typer.Option(min=1, metavar="N", help="Predictions to spend on a home.")] = None,
    details: Annotated[int, typer.Option(min=0, metavar="N", help="Weigh the phrases and photos of N homes.")] = 200,
    blind: Blind = False,
    as_json: AsJson = False,
    **inputs: Unpack[ValueOptions],
) -> None:
    """Say what moved each home's value, and what moves the market's."""
    from hedona.report.studies import write_study_report
    from hedona.report.studies.explanation import terminal_tables
    from hedona.studies import explanation
    from hedona.tables.homes import PHOTOS
    from hedona.valuation.valuer import load

    valuer = load(model)
    has_photos = PHOTOS in valuer.model.sales.columns
    explanation.Explanation.check_folder(output, homes, without=() if has_photos else ("photos",))
    found = explanation.explain(
        valuer, homes, as_of=as_of, seeds=seeds, evaluations=evaluations, details=details, blind=blind, **inputs
    )
    found.save(output)
    report = write_study_report(found, output)
    log.info("Explained %s homes. See %s, and the tables beside it.", f"{len(found.tables['explained']):,}", report)
    if as_json:
        print_json({name: found.rows(name) for name in _MARKET_TABLES if name in found.tables})
    else:
        print_report_tables(terminal_tables(found))


def register(app: typer.Typer) -> None:
    app.command()(explain)
