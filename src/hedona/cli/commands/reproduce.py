"""`hedona reproduce`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

from hedona.cli.keywords import with_input_keywords
from hedona.cli.options import AsJson, Seed, Settings, parse_settings
from hedona.cli.output import print_json, print_report_tables
from hedona.core.options.keywords import FitOptions

if TYPE_CHECKING:
    from hedona.studies.reproduction import Reproduction

log = logging.getLogger(__name__)

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="DIR", help="Save the tables and a report. A killed run then resumes."),
]
Test = Annotated[Path | None, typer.Option(metavar="TABLE", help="Sales to test on, in place of a drawn test set.")]
PaperOnly = Annotated[bool, typer.Option("--paper-only", help="Run only the rows that the paper has.")]
Skip = Annotated[list[str] | None, typer.Option(metavar="NAME", help="A model's row or a table to leave out.")]


def _show(reproduction: "Reproduction", output: Path | None, as_json: bool) -> None:
    from hedona.report.studies.reproduction import page_table, write_reproduction_report

    if as_json:
        tables = {stem: reproduction.rows(stem) for stem in reproduction.titles}
        print_json({"comparable": reproduction.difference is None, "difference": reproduction.difference} | tables)
    else:
        print_report_tables(page_table(reproduction, stem) for stem in reproduction.titles)
    if output is not None:
        log.info("Saved the tables in %s, and a report as %s.", output, write_reproduction_report(reproduction, output))


@with_input_keywords
def rental(
    data: Annotated[Path, typer.Argument(help="The folder from `hedona fetch sred`, or a table of sales or rents.")],
    output: Output = None,
    test: Test = None,
    unrelated: Annotated[Path | None, typer.Option(metavar="DIR", help="Any pictures, for the T+CI control.")] = None,
    folds: Annotated[int, typer.Option(min=2, help="How many folds.")] = 10,
    inclusion_rules: Annotated[bool, typer.Option(help="Keep only what the paper's rules keep.")] = False,
    paper_only: PaperOnly = False,
    settings: Settings = None,
    skip: Skip = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    **inputs: Unpack[FitOptions],
) -> None:
    """Run the protocol of "Improving Real Estate Rental Estimations with Visual Data"."""
    from hedona.studies.reproduction import reproduce_rental

    reproduction = reproduce_rental(
        data,
        output,
        test=test,
        unrelated=unrelated,
        folds=folds,
        inclusion_rules=inclusion_rules,
        paper_only=paper_only,
        settings=parse_settings(settings),
        skip=skip or (),
        seed=seed,
        **inputs,
    )
    _show(reproduction, output, as_json)


@with_input_keywords
def green(
    data: Annotated[Path, typer.Argument(help="A table of sales or rents.")],
    output: Output = None,
    test: Test = None,
    city: Annotated[str | None, typer.Option(metavar="COL", help="Test on each of these from the others.")] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Seeds for Tables 2 and 3.")] = 5,
    check_repeats: Annotated[int, typer.Option(min=1, help="Seeds for the searches and the other splits.")] = 3,
    stability_repeats: Annotated[int, typer.Option(min=1, help="Seeds for the Shapley values' stability.")] = 10,
    trials: Annotated[int, typer.Option(min=2, help="How many settings the search tries.")] = 12,
    explained: Annotated[int, typer.Option(min=1, help="How many test homes get Shapley values.")] = 200,
    iqr_rule: Annotated[bool, typer.Option(help="Drop prices beyond 1.5 interquartile ranges.")] = False,
    paper_only: PaperOnly = False,
    settings: Settings = None,
    skip: Skip = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    **inputs: Unpack[FitOptions],
) -> None:
    """Run the protocol of "Data-Driven Green Value Assessment of Urban Real Estate"."""
    from hedona.studies.reproduction import reproduce_green

    reproduction = reproduce_green(
        data,
        output,
        test=test,
        city=city,
        repeats=repeats,
        check_repeats=check_repeats,
        stability_repeats=stability_repeats,
        trials=trials,
        explained=explained,
        iqr_rule=iqr_rule,
        paper_only=paper_only,
        settings=parse_settings(settings),
        skip=skip or (),
        seed=seed,
        **inputs,
    )
    _show(reproduction, output, as_json)


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Run a paper's protocol, and print its figures beside ours.", no_args_is_help=True)
    for command in (rental, green):
        group.command()(command)
    app.add_typer(group, name="reproduce")
