"""`hedona evaluate`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hedona.cli.options import AsJson, Level, Seed, Settings, parse_settings, with_inputs
from hedona.cli.output import print_json, print_table
from hedona.core.options import Inputs

if TYPE_CHECKING:
    import polars as pl

    from hedona.studies.evaluation import Evaluation

log = logging.getLogger(__name__)

_RATIOS = {"median_ratio": "Median ratio", "cod": "COD", "prd": "PRD", "prb": "PRB"}


def _option(panel: str, description: str, metavar: str | None = None) -> Any:
    return typer.Option(help=description, metavar=metavar, rich_help_panel=panel)


def _show(title: str, table: "pl.DataFrame | None", columns: dict[str, str]) -> None:
    """`columns` maps a heading to a pattern over a row's figures. A cell with a missing figure is empty."""

    def cell(pattern: str, row: dict[str, Any]) -> str:
        try:
            return pattern.format(**{name: figure for name, figure in row.items() if figure is not None})
        except KeyError:
            return ""

    if table is not None and len(table):
        rows = [{heading: cell(pattern, row) for heading, pattern in columns.items()} for row in table.to_dicts()]
        filled = [heading for heading in columns if any(row[heading] for row in rows)]
        print_table(title, filled, ([row[heading] for heading in filled] for row in rows))


def _ratio_study(metrics: "pl.DataFrame") -> None:
    import polars as pl

    marks = [pl.col(f"{name}_pass").cast(pl.String).replace({"true": "pass", "false": "FAIL"}) for name in _RATIOS]
    patterns = {
        heading: "{X:.3f} {X_pass} ({X_low:.3f} to {X_high:.3f})".replace("X", name)
        for name, heading in _RATIOS.items()
    }
    patterns["COD"] = patterns["COD"].replace(".3f", ".1f")
    _show("IAAO ratio study, with 95% intervals", metrics.with_columns(marks), {"Model": "{model}"} | patterns)


def print_evaluation(evaluation: "Evaluation") -> None:
    model, metrics, facts = {"Model": "{model}"}, evaluation.metrics, evaluation.facts
    logs = {"MAE": "{log_mae:.4f}", "RMSE": "{log_rmse:.4f}", "R²": "{log_r2:.3f}"}
    trained = {f"Training {heading}": pattern.replace("{", "{train_") for heading, pattern in logs.items()}
    _show(f"Errors in log price. {facts['split']}", metrics, model | {"Sales": "{n:,}"} | logs | trained)
    shares = {"MdAPE": "{mdape:.1%}", "PPE10": "{ppe10:.1%}", "PPE20": "{ppe20:.1%}", "Bias": "{bias:+.1%}"}
    ranges = {f"In {100 * facts['level']:g}% range": "{coverage:.1%}", "Width": "{width:.1%}"}
    _show("Errors as shares of the price", metrics, model | shares | ranges)
    _ratio_study(metrics)
    interval = {"95% interval": "{low:+.4f} to {high:+.4f}"}
    if len(facts["seeds"]) > 1:
        spread = {"Mean": "{mean:.4f}", "Median": "{median:.4f}", "95% interval": "{low:.4f} to {high:.4f}"}
        _show(f"Log MAE over {len(facts['seeds'])} seeds", evaluation.summary.filter(measure="log_mae"), model | spread)
    if evaluation.comparisons is not None:
        tests = {"Verdict": "{verdict}", "p, t test": "{t_p:.2g}", "p, Wilcoxon": "{wilcoxon_p:.2g}"}
        columns = model | {"Difference": "{difference:+.4f}"} | interval | tests
        _show(f"Log MAE against {metrics['model'][0]}", evaluation.comparisons.filter(measure="log_mae"), columns)
    gains = {
        "Modality": "{modality}",
        "Without": "{log_mae_without:.4f}",
        "Shuffled": "{log_mae_shuffled:.4f}",
        "Gain": "{gain:+.4f}",
        "95% interval": "{gain_low:+.4f} to {gain_high:+.4f}",
        "Verdict": "{verdict}",
    }
    _show(f"What each modality adds to {metrics['model'][0]}, in log MAE", evaluation.ablation, gains)
    in_rmse = {name: cell.replace("mae", "rmse").replace("{gain", "{rmse_gain") for name, cell in gains.items()}
    _show("The same in log RMSE", evaluation.ablation, in_rmse | {"Verdict": ""})
    if evaluation.importance is not None:
        leading = evaluation.importance.group_by("model", maintain_order=True).head(8)
        rises = {"Column": "{column}", "Rise": "{importance:+.4f}"}
        _show("Rise in log MAE when a column is shuffled", leading, model | rises | interval)
    if evaluation.tuning is not None:
        chosen = {"Fold": "{fold}", "Stage": "{stage}", "Settings": "{settings}"}
        _show("Settings chosen by tuning", evaluation.tuning.filter("chosen"), model | chosen)
    typer.echo("\n".join(facts["notes"]))


@with_inputs
def evaluate(
    sales: Annotated[Path, typer.Argument(help="A table of sales or rents.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the results.")],
    inputs: Inputs,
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
    screen_test: Annotated[bool, typer.Option(help="Leave them out of the test too.")] = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Test models on sales that they never saw."""
    from hedona.report.studies import write_study_report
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
        seed=seed,
        **vars(inputs),
    )
    if as_json:
        tables = {name: getattr(evaluation, name) for name in ("metrics", "comparisons", "ablation", "importance")}
        print_json(evaluation.facts | {name: table.to_dicts() for name, table in tables.items() if table is not None})
    else:
        print_evaluation(evaluation)
    log.info("Saved the tables in %s, and a report as %s.", output, write_study_report(output))


def register(app: typer.Typer) -> None:
    app.command()(evaluate)
