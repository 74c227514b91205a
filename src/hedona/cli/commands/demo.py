"""`hedona demo`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hedona.core.errors import HedonaError, require_extra
from hedona.files.output_folder import OutputFolder

if TYPE_CHECKING:
    from hedona.demo.town import Town

log = logging.getLogger(__name__)

SALES = 800
HOMES = 120
# Encoding takes most of the time, so only the first sales and one of the homes get pictures.
PICTURED_SALES = 40
GREEN_ATTRIBUTES = ("energy_rating", "ndvi_100m")
MARK = "GENERATED.txt"
NOTICE = "Generated data: this town, its homes, its prices and its pictures were made by a program, and are not real."


def _check_folder(generated: OutputFolder, reports: OutputFolder) -> None:
    """Generated homes must not be mistaken for real ones, so they never go into a folder of the user's."""
    folder = generated.path
    if folder.exists() and not generated.holds(MARK) and (not folder.is_dir() or any(folder.iterdir())):
        raise HedonaError(f"{folder} is not a folder that this demo made, so it is left alone. Name another with -o.")
    generated.check(["sales.csv", "homes.csv"])
    reports.check(["values.xlsx", "model.html", "report.html"])


def _has(extra: str, purpose: str, *modules: str) -> bool:
    try:
        require_extra(extra, purpose, *modules)
    except HedonaError as error:
        log.warning("%s", error)
        return False
    return True


def _generate() -> "Town":
    """The first home is the one to report: unsold, with a view, and with a rating that could be bettered."""
    from dataclasses import replace

    import numpy as np

    from hedona.demo.town import generate_town

    town = generate_town(SALES + HOMES)
    suits = (town.truth["lake_view"] > 0) & (town.sales["energy_rating"] == "D") & (town.sales["type"] == "house")
    order = np.roll(np.arange(SALES + HOMES), -int(suits.to_numpy().argmax()))
    return replace(town, sales=town.sales[order], truth=town.truth[order])


def _write_town(town: "Town", generated: OutputFolder) -> tuple[dict[str, Any], dict[str, Any]]:
    """Write the town's files. Gives the keywords that name the pictures, and those that name the surroundings."""
    import polars as pl

    from hedona.tables.io.writing import write_table

    with generated.writing() as draft:
        (draft / MARK).write_text(f"hedona demo wrote this folder.\n{NOTICE}\n", encoding="utf-8")
        write_table(town.sales[1 : 1 + SALES], draft / "sales.csv")
        write_table(pl.concat([town.sales[:1], town.sales[1 + SALES :]]).drop("price", "date"), draft / "homes.csv")
        pictures, surroundings = _draw(town, draft)

    def moved(path: Path | str) -> str:
        return str(path).replace(str(draft), str(generated.path))

    return (
        {kind: moved(folder) for kind, folder in pictures.items()},
        {keyword: tuple(map(moved, files)) for keyword, files in surroundings.items()},
    )


def _draw(town: "Town", folder: Path) -> tuple[dict[str, Path], dict[str, tuple[str, ...]]]:
    """The pictures and the surroundings, as far as the extras allow."""
    from hedona.demo.pictures import draw_pictures
    from hedona.demo.surroundings import write_surroundings
    from hedona.pictures.encoder import Encoder

    pictures = {}
    surroundings = {}
    if _has("geo", "Measuring greenery, heat and places", "rasterio", "shapely", "pyproj", "pyogrio", "osmium"):
        surroundings = write_surroundings(town, folder / "surroundings")
    try:
        Encoder.pin(None, None)
    except HedonaError as error:
        log.warning("The demo goes on without pictures. %s", error)
    else:
        pictures = draw_pictures(town, folder / "pictures", 1 + PICTURED_SALES)
    return pictures, surroundings


def demo(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Its folder.")] = Path("demo-output"),
) -> None:
    """Value a generated town end to end, and write a report."""
    generated = OutputFolder(output, "demo-town")
    reports = OutputFolder(output, "demo-reports")
    _check_folder(generated, reports)

    from hedona.report.documents import write_home_report, write_model_report
    from hedona.report.studies import write_study_report
    from hedona.report.workbook import write_workbook
    from hedona.studies.evaluation import Evaluation, evaluate
    from hedona.studies.explanation import Explanation, explain
    from hedona.studies.green import GreenStudy, green_premiums
    from hedona.valuation.valuer import Valuer

    studies = [output / name for name in ("evaluation", "explanation", "green")]
    for kind, folder in zip((Evaluation, Explanation, GreenStudy), studies, strict=True):
        kind.check_folder(folder)

    log.info("1/6 Generating a town of %s sales. None of it is real.", f"{SALES:,}")
    town = _generate()
    pictures, surroundings = _write_town(town, generated)
    sales = output / "sales.csv"
    homes = output / "homes.csv"

    log.info("2/6 Fitting a model, and valuing %s unsold homes.", HOMES)
    valuer = Valuer().fit(sales, **pictures, **surroundings)
    valuer.save(output / "model")
    values = valuer.value(homes, comparables=3, drivers=3, **pictures)

    log.info("3/6 Testing it against a hedonic regression, on all but the pictures.")
    evaluation = evaluate(sales, studies[0], split="spatial", folds=3, ranges=False, **surroundings)
    log.info("4/6 Explaining the values.")
    explanation = explain(valuer, homes, seeds=1, details=10, **pictures)
    explanation.save(studies[1])
    log.info("5/6 Estimating what green is worth.")
    green = green_premiums(sales, GREEN_ATTRIBUTES if surroundings else GREEN_ATTRIBUTES[:1], **surroundings)
    green.save(studies[2])

    log.info("6/6 Writing the reports.")
    for result, folder in zip((evaluation, explanation, green), studies, strict=True):
        write_study_report(result, folder, notice=NOTICE)
    with reports.writing() as draft:
        write_workbook([values], draft / "values.xlsx")
        write_model_report(valuer, draft / "model.html", studies=studies, title="A generated town", notice=NOTICE)
        first = town.sales["id"][0]
        write_home_report(
            valuer, homes, draft / "report.html", ids=first, studies=studies[2], notice=NOTICE, **pictures
        )
    log.info(
        "The model's report is %s. To try the web page, run: hedona serve %s", output / "model.html", output / "model"
    )
    typer.echo((output / "report.html").resolve())


def register(app: typer.Typer) -> None:
    app.command()(demo)
