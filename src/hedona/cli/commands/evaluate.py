"""`hedona evaluate`."""

import logging
from pathlib import Path
from typing import Annotated, Any, Unpack

import typer

from hedona.cli.keywords import with_input_keywords
from hedona.cli.options import AsJson, Level, Market, Seed, Settings, parse_settings
from hedona.cli.output import print_json, print_report_tables
from hedona.core.options.keywords import FitOptions

log = logging.getLogger(__name__)


def _option(panel: str, description: str, metavar: str | None = None) -> Any:
    return typer.Option(help=description, metavar=metavar, rich_help_panel=panel)


@with_input_keywords
def evaluate(
    sales: Annotated[Path, typer.Argument(help="A table of sales or rents.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the results.")],
    models: Annotated[str, typer.Option(metavar="A,B", help="Each is compared with the first.")] = "default,hedonic",
    settings: Settings = None,
    estimate: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Present estimates, scored as a model.")
    ] = None,
    split: Annotated[
        str, _option("Split", "random, spatial, time or group:COL. Time if dates allow.", "KIND")
    ] = "auto",
    folds: Annotated[int | None, _option("Split", "How many folds: 5 for a random or spatial split.", "K")] = None,
    ratios: Annotated[
        str | None, _option("Split", "One hold-out, such as 8:2, or 8:1:1 with validation.", "A:B")
    ] = None,
    cut: Annotated[list[str] | None, _option("Split", "The first day of testing, or of validation.", "DATE")] = None,
    grid: Annotated[float, _option("Split", "The side of a spatial split's cells.", "METRES")] = 1000,
    repeats: Annotated[int, _option("Split", "Repeat with this many seeds.", "N")] = 1,
    by: Annotated[list[str] | None, _option("Studies", "Break results down by this column too.", "COL")] = None,
    ablate: Annotated[bool, _option("Studies", "Measure what each modality adds to the first model.")] = False,
    importance: Annotated[bool, _option("Studies", "Measure each column's permutation importance.")] = False,
    tune: Annotated[bool, _option("Studies", "Choose settings inside each training side.")] = False,
    trials: Annotated[int, _option("Studies", "How many settings tuning tries.", "N")] = 12,
    trial_repeats: Annotated[int, _option("Studies", "How many fits each trial averages.", "N")] = 3,
    ranges: Annotated[bool, typer.Option(help="Test the ranges too. Most models need six fits for them.")] = True,
    level: Level = 0.9,
    screen: Annotated[bool, typer.Option(help="Leave duplicates and faulty prices out of training.")] = True,
    screen_test: Annotated[
        bool | None, typer.Option(help="Leave them out of the test too (as --screen unless given).")
    ] = None,
    market: Market = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    **inputs: Unpack[FitOptions],
) -> None:
    """Test models on sales that they never saw."""
    from hedona.report.studies import write_study_report
    from hedona.report.studies.evaluation_tables import terminal_tables
    from hedona.studies import evaluation as study

    evaluation = study.evaluate(
        sales,
        output,
        models=models,
        settings=parse_settings(settings),
        estimate=estimate or (),
        split=split,
        folds=folds,
        ratios=ratios or (),
        cut=cut or (),
        grid=grid,
        repeats=repeats,
        by=by or (),
        ablate=ablate,
        importance=importance,
        tune=tune,
        trials=trials,
        trial_repeats=trial_repeats,
        ranges=ranges,
        level=level,
        screen=screen,
        screen_test=screen_test,
        market=market,
        seed=seed,
        **inputs,
    )
    if as_json:
        shown = [name for name in ("metrics", "comparisons", "ablation", "importance") if name in evaluation.tables]
        print_json(evaluation.facts | {name: evaluation.rows(name) for name in shown})
    else:
        typer.echo(f"{evaluation.facts['split']}.\n")
        print_report_tables(terminal_tables(evaluation))
        typer.echo("\n".join(evaluation.facts["notes"]))
    log.info("Saved the tables in %s, and a report as %s.", output, write_study_report(evaluation, output))


def register(app: typer.Typer) -> None:
    app.command()(evaluate)
