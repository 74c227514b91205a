"""`hedona green`."""

import logging
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hedona.cli.options import AsJson, Seed, with_inputs
from hedona.cli.output import print_json, print_table
from hedona.core.options import Inputs

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger(__name__)

_SCREENS = {
    "greenwashing": "make green claims that outrun the evidence",
    "bargains": "are green and offered below their value",
}


def _percent(row: dict[str, Any]) -> str:
    return (
        "" if row["premium_pct"] is None else "{premium_pct:+.2f}% ({low_pct:+.2f} to {high_pct:+.2f})".format_map(row)
    )


def _print_across(title: str, table: "pl.DataFrame | None", header: str) -> None:
    if table is not None:
        rows = [
            [name, *map(_percent, part.to_dicts())]
            for (name,), part in table.group_by("attribute", maintain_order=True)
        ]
        print_table(title, ["Attribute", *table[header].unique(maintain_order=True)], rows)


def _print(tables: dict[str, "pl.DataFrame"]) -> None:
    premiums = tables["premiums"].to_dicts()
    rows: list[tuple[Any, ...]] = [
        (row["attribute"], row["per"], _percent(row), row["premium"], f"{row['n']:,}", row["verdict"])
        for row in premiums
    ]
    print_table("Premiums, with 95% intervals", ["Attribute", "Per", "Premium", "Money", "Sales", "Verdict"], rows)
    _print_across("Three methods", tables.get("methods"), "method")
    _print_across("By value tier", tables.get("tiers"), "tier")
    if "levels" in tables:
        rows = [(row["attribute"], row["level"], f"{row['n']:,}", _percent(row)) for row in tables["levels"].to_dicts()]
        print_table("By level, against the commonest", ["Attribute", "Level", "Sales", "Premium"], rows)
    checks = tables["premiums"][
        "attribute", "location_control", "variation_left_pct", "overlap_pct", "placebo", "kept_out"
    ]
    header = [
        "Attribute",
        "Control for location",
        "Variation left, %",
        "Overlap, %",
        "Placebo",
        "Kept out of the controls",
    ]
    print_table("Checks", header, checks.rows())
    if "what_if_total" in tables:
        title = f"What-if for {tables['what_if']['attribute'][0]}"
        print_table(title, ["Homes", "Value", "Gain", "Low", "High", "Verdict"], tables["what_if_total"].rows())
    for stem in filter(tables.__contains__, _SCREENS):
        typer.echo(f"Listings that {_SCREENS[stem]}: {len(tables[stem]):,} ({stem}.csv)")


@with_inputs
def green(
    sales: Annotated[Path, typer.Argument(help="A table of sales or rents.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the tables.")],
    inputs: Inputs,
    attribute: Annotated[list[str] | None, typer.Option(metavar="COL", help="Estimate only these columns.")] = None,
    control: Annotated[list[str] | None, typer.Option(metavar="COL", help="Control for a column kept out.")] = None,
    homes: Annotated[Path | None, typer.Option(metavar="FILE", help="Homes for the what-if and the screens.")] = None,
    to: Annotated[str | None, typer.Option(metavar="LEVEL", help="The what-if's target. Default: one step up.")] = None,
    start: Annotated[str | None, typer.Option("--from", metavar="LEVEL", help="Default: each home's own.")] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Estimate what certificates, greenery and claims are worth."""
    from hedona.report.studies import write_study_report
    from hedona.studies.green import ASSUMPTIONS, GreenStudy, green_premiums

    GreenStudy.check_folder(output, sales, homes)
    study = green_premiums(
        sales, attribute or (), homes, to, start=start, control=control or (), seed=seed, **vars(inputs)
    )
    study.write(output)
    log.info("See %s, and the tables beside it.", write_study_report(output, study.price_unit))
    if as_json:
        figures = {stem: table.to_dicts() for stem, table in study.tables.items() if stem not in ("what_if", *_SCREENS)}
        print_json(
            figures
            | {stem: len(study.tables[stem]) for stem in _SCREENS if stem in study.tables}
            | {"assumptions": ASSUMPTIONS}
        )
    else:
        _print(study.tables)
        typer.echo("\n" + textwrap.fill(ASSUMPTIONS, 100))


def register(app: typer.Typer) -> None:
    app.command()(green)
