"""The report on `hedona reproduce`: a paper's figures and tables, drawn from the user's sales."""

from pathlib import Path

import polars as pl
from matplotlib.axes import Axes

from hedona.core.arrays import Floats
from hedona.core.options.keywords import PathLike
from hedona.files.output_folder import OutputFolder
from hedona.report import charts
from hedona.report.canvas import NAVY, drawing, name_rows
from hedona.report.formatting import number
from hedona.report.page import Block, Chapter, Chart, Section, Table, Text, write_page
from hedona.report.studies.rows import Row, figures, grouped
from hedona.studies.reproduction.green import GreenReproduction
from hedona.studies.reproduction.protocol import PUBLISHED, Reproduction

_MEASURES = {"mse": "MSE", "mae": "MAE", "rmse": "RMSE", "r2": "R²"}
_HEADINGS = _MEASURES | {"pct": "%", "xgboost": "XGBoost", "sd": "SD"}
_TIERS = ("low", "middle", "high")
_SECTIONS = {
    "Networks over folds": ("folds",),
    "One test set": ("test_set",),
    "Models": ("models", "intervals", "significance"),
    "Ablations": ("ablations",),
    "Errors by segment": ("segments",),
    "Shapley values": ("shares_by_segment", "modalities", "shares", "stability"),
    "Searches": ("search", "distances"),
    "Other splits": ("checks", "cities"),
}


def _cell(row: Row, name: str) -> str:
    """Our figure, its deviation, and the published one in brackets."""
    own = row[name]
    if isinstance(own, bool):
        return "yes" if own else ""
    parts = []
    if isinstance(own, float):
        parts.append(number(own, 4 if abs(own) < 1 and "pct" not in name else 2))
    elif own is not None:
        parts.append(str(own))
    if row.get(f"{name}_sd"):
        parts.append(f"± {row[f'{name}_sd']:.4f}")
    if row.get(PUBLISHED + name) is not None:
        parts.append(f"[{row[PUBLISHED + name]:g}]")
    return " ".join(parts)


def page_table(reproduction: Reproduction, stem: str) -> Table:
    """One of the titled tables, for a report or the terminal. Empty columns are left out."""
    table = reproduction.tables[stem]
    filled = [name for name in table.columns if name != "comparable" and table[name].count()]
    shown = [name for name in filled if not name.startswith(PUBLISHED) and not name.endswith("_sd")]
    note = ""
    if any(name.startswith(PUBLISHED) for name in filled):
        mark = f", not comparable: {reproduction.difference}" if reproduction.difference else ""
        note = f"[Published figures]{mark}."
    header = [" ".join(_HEADINGS.get(word, word) for word in name.split("_")) for name in shown]
    rows = [[_cell(row, name) for name in shown] for row in table.to_dicts()]
    text_columns = next((place for place, name in enumerate(shown) if table[name].dtype != pl.String), 1)
    return Table(reproduction.titles[stem].rstrip("."), header, rows, note, max(text_columns, 1), wide=True)


@drawing
def _estimates(axes: Axes, names: list[str], estimates: Floats, title: str) -> None:
    """A row a name: the estimate, then the two ends of its interval."""
    name_rows(axes, names)
    rows = range(len(names))
    axes.hlines(rows, estimates[:, 1], estimates[:, 2], NAVY, linewidth=1.6)
    axes.scatter(estimates[:, 0], rows, 20, NAVY, zorder=3)
    axes.set_xlabel(title)


def _direction(measure: str) -> str:
    return "Higher is better" if measure == "r2" else "Lower is better"


def _bars(figure: str, rows: list[Row], key: str, measure: str) -> Chart | None:
    known = [row for row in rows if row[measure] is not None]
    if not known:
        return None
    sizes = [row[measure] for row in known]
    chart = charts.bars([row[key] for row in known], sizes, lambda size: number(size, 4), _direction(measure))
    return Chart(f"{figure}: {_MEASURES[measure]}", chart)


def _figure_10(reproduction: Reproduction) -> list[Block | None]:
    folds_by_model = grouped(reproduction.tables["scores"].filter(table="folds").to_dicts(), "model")
    blocks: list[Block | None] = []
    for measure in ("rmse", "mae", "r2"):
        samples = {model: figures(folds, f"log_{measure}")[:, 0] for model, folds in folds_by_model.items()}
        chart = charts.boxes(samples, _direction(measure))
        blocks.append(Chart(f"Figure 10: {_MEASURES[measure]} by fold", chart, "A dot is one fold."))
    return blocks


def _figure_2(reproduction: Reproduction) -> list[Block | None]:
    models = reproduction.rows("models")
    intervals = reproduction.rows("intervals")
    chart = _estimates([row["model"] for row in intervals], figures(intervals, "mse", "low", "high"), _direction("mse"))
    others = [_bars("Figure 2", models, "model", measure) for measure in ("mae", "rmse", "r2")]
    return [Chart("Figure 2: MSE", chart, "Lines are 95% intervals."), *others]


def _figure_3(reproduction: Reproduction) -> list[Block | None]:
    return [_bars("Figure 3", reproduction.rows("ablations"), "model", measure) for measure in _MEASURES]


def _tiers(rows: list[Row]) -> list[Row]:
    return [row for tier in _TIERS for row in rows if row["segment"] == tier]


def _figure_4(reproduction: Reproduction) -> list[Block | None]:
    tiers = _tiers(reproduction.rows("segments"))
    return [_bars("Figure 4, by value tier", tiers, "segment", measure) for measure in ("mse", "rmse")]


def _figure_5(reproduction: Reproduction) -> list[Block | None]:
    tiers = _tiers(reproduction.rows("shares_by_segment"))
    if not tiers:
        return []
    modalities = reproduction.tables["modalities"]["modality"]
    shares = {modality: (figures(tiers, modality)[:, 0] / 100).tolist() for modality in modalities}
    chart = charts.grouped_bars([row["segment"] for row in tiers], shares)
    return [Chart("Figure 5: each modality's share, by value tier", chart, "Shares of absolute Shapley values.")]


_FIGURES = {
    "folds": _figure_10,
    "models": _figure_2,
    "ablations": _figure_3,
    "segments": _figure_4,
    "shares_by_segment": _figure_5,
}


def reproduction_chapter(reproduction: Reproduction, unit: str = "") -> Chapter:
    """Every titled table, after the paper's figure of it if there is one. Errors are in logs, so `unit` is unused."""
    lead = "Errors are in log price. Figures and tables are numbered as in the paper."
    caveat = None
    if reproduction.difference:
        caveat = Text(f"The published figures, in brackets, are not comparable: {reproduction.difference}.", "warning")
    files = Text("Every fit's scores are in scores.csv, and its value for each test sale in predictions.csv.", "note")
    sections = [Section("", [caveat, files], lead)]
    for title, stems in _SECTIONS.items():
        blocks: list[Block | None] = []
        for stem in filter(reproduction.titles.__contains__, stems):
            blocks += _FIGURES[stem](reproduction) if stem in _FIGURES else []
            blocks.append(page_table(reproduction, stem))
        sections.append(Section(title, blocks))
    paper = "green value" if isinstance(reproduction, GreenReproduction) else "rental"
    return Chapter("Reproduction", f"The {paper} paper's protocol", sections)


def write_reproduction_report(reproduction: Reproduction, folder: PathLike) -> Path:
    """Write report.html beside the saved tables. Where another file has that name, it is named for the protocol."""
    output = OutputFolder(Path(folder), f"{reproduction.KIND}-report")
    name = "report.html" if output.may_write("report.html") else f"{reproduction.KIND}.html"
    with output.writing() as draft:
        write_page([reproduction_chapter(reproduction)], draft / name)
    return output.path / name
