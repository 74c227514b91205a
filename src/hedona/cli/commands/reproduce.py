"""`hedona reproduce`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import typer

from hedona.cli.keywords import with_input_keywords
from hedona.cli.options import AsJson, Seed, Settings, parse_settings
from hedona.cli.output import print_json, print_table
from hedona.core.options.keywords import FitOptions

if TYPE_CHECKING:
    from hedona.studies.reproduction import Reproduction

Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="DIR", help="Save the tables. A killed run then resumes.")
]
Test = Annotated[Path | None, typer.Option(metavar="TABLE", help="Sales to test on, in place of a drawn test set.")]
Skip = Annotated[list[str] | None, typer.Option(metavar="NAME", help="A model's row or a table to leave out.")]


def _cell(row: dict[str, Any], name: str) -> Any:
    """Our figure, its deviation, and the published one in brackets."""
    own = row[name]
    deviation = row.get(f"{name}_sd")
    published = row.get(f"published_{name}")
    if isinstance(own, bool):
        return "yes" if own else ""
    if not isinstance(own, float) and published is None:
        return own
    shown = ""
    if own is not None:
        places = 4 if abs(own) < 1 and "pct" not in name else 2
        shown = f"{own:.{places}f}"
    if deviation:
        shown += f" ± {deviation:.4f}"
    if published is not None:
        shown += f" [{published:g}]"
    return shown


def _show(reproduction: "Reproduction", as_json: bool) -> None:
    if as_json:
        tables = {stem: table.to_dicts() for stem, table in reproduction.tables.items()}
        print_json({"comparable": reproduction.difference is None, "difference": reproduction.difference} | tables)
        return
    mark = f", not comparable: {reproduction.difference}" if reproduction.difference else ""
    for stem, table in reproduction.tables.items():
        shown = [name for name in table.columns if name != "comparable" and table[name].count()]
        published = [name for name in shown if name.startswith("published_")]
        shown = [name for name in shown if name not in published and not name.endswith("_sd")]
        title = reproduction.titles[stem].rstrip(".") + (f". [Published figures]{mark}" if published else "")
        rows = ([_cell(row, name) for name in shown] for row in table.to_dicts())
        print_table(title, [name.replace("_", " ") for name in shown], rows)


@with_input_keywords
def rental(
    data: Annotated[Path, typer.Argument(help="The folder from `hedona fetch sred`, or a table of sales or rents.")],
    output: Output = None,
    test: Test = None,
    unrelated: Annotated[Path | None, typer.Option(metavar="DIR", help="Any pictures, for the T+CI control.")] = None,
    folds: Annotated[int, typer.Option(min=2, help="How many folds.")] = 10,
    inclusion_rules: Annotated[bool, typer.Option(help="Keep only what the paper's rules keep.")] = False,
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
        settings=parse_settings(settings),
        skip=skip or (),
        seed=seed,
        **inputs,
    )
    _show(reproduction, as_json)


@with_input_keywords
def green(
    data: Annotated[Path, typer.Argument(help="A table of sales or rents.")],
    output: Output = None,
    test: Test = None,
    city: Annotated[str | None, typer.Option(metavar="COL", help="Test on each of these from the others.")] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Seeds for Tables 2 to 5.")] = 5,
    check_repeats: Annotated[int, typer.Option(min=1, help="Seeds for the distances and the other splits.")] = 3,
    explained: Annotated[int, typer.Option(min=1, help="How many test homes get Shapley values.")] = 200,
    iqr_rule: Annotated[bool, typer.Option(help="Drop prices beyond 1.5 interquartile ranges.")] = False,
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
        explained=explained,
        iqr_rule=iqr_rule,
        settings=parse_settings(settings),
        skip=skip or (),
        seed=seed,
        **inputs,
    )
    _show(reproduction, as_json)


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Run a paper's protocol, and print its figures beside ours.", no_args_is_help=True)
    for command in (rental, green):
        group.command()(command)
    app.add_typer(group, name="reproduce")
