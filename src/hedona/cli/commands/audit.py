"""`hedona audit`."""

import logging
import textwrap
from pathlib import Path
from typing import Annotated, Unpack

import typer

from hedona.cli.keywords import with_input_keywords
from hedona.cli.options import AsJson, Level, Market, Seed
from hedona.cli.output import print_json, print_report_tables
from hedona.core.options.keywords import FitOptions

log = logging.getLogger(__name__)

DEFAULT_FOLDER = Path("audit")


@with_input_keywords
def audit(
    table: Annotated[Path, typer.Argument(help="Sales, or a roll with the prices of the homes that sold.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the results.")
    ] = DEFAULT_FOLDER,
    estimate: Annotated[str | None, typer.Option(metavar="COL", help="The values to judge.")] = None,
    model: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="A model to judge, or to review the estimates with.")
    ] = None,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="The date that the values are for.")] = None,
    by: Annotated[list[str] | None, typer.Option(metavar="COL", help="Compare the groups of this column.")] = None,
    market: Market = None,
    years: Annotated[float, typer.Option(metavar="N", help="Use the sales within this many years of --as-of.")] = 5,
    low: Annotated[str | None, typer.Option(metavar="COL", help="The low end of each estimate's range.")] = None,
    high: Annotated[str | None, typer.Option(metavar="COL", help="Its high end.")] = None,
    confidence: Annotated[str | None, typer.Option(metavar="COL", help="Each estimate's grade or score.")] = None,
    level: Level = 0.9,
    screen: Annotated[bool, typer.Option(help="Leave out duplicates and prices that are not the market's.")] = True,
    seed: Seed = 0,
    as_json: AsJson = False,
    **inputs: Unpack[FitOptions],
) -> None:
    """Judge assessments, an AVM or a saved model against sales."""
    from hedona.report.studies import audit_tables, write_study_report
    from hedona.report.studies.audit import basis, review_sentence
    from hedona.studies import audit as study

    found = study.audit(
        table,
        output,
        estimate=estimate,
        model=model,
        as_of=as_of,
        by=by or (),
        market=market,
        years=years,
        low=low,
        high=high,
        confidence=confidence,
        level=level,
        screen=screen,
        seed=seed,
        **inputs,
    )
    if as_json:
        shown = ("checks", "summary", "summary_trimmed", "disparity", "performance", "drift")
        print_json({"verdict": found.verdict} | found.facts | {name: found.rows(name) for name in shown})
    else:
        typer.echo(f"{found.verdict}\n")
        print_report_tables([audit_tables.checks(found), audit_tables.judged(found), audit_tables.untrimmed(found)])
        typer.echo(textwrap.fill(basis(found), 100))
        if "review" in found.tables:
            typer.echo(textwrap.fill(review_sentence(found), 100))
    log.info("See %s, and the tables beside it.", write_study_report(found, output))


def register(app: typer.Typer) -> None:
    app.command()(audit)
