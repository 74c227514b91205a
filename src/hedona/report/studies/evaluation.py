"""The report on `hedona evaluate`."""

from dataclasses import replace

import numpy as np
import polars as pl

from hedona.report import charts, maps
from hedona.report.formatting import label, number, percent
from hedona.report.page import Block, Chapter, Chart, Facts, Section, Table
from hedona.report.ratios import failed_standards, ratio_section, segments_name
from hedona.report.studies import evaluation_tables as tables
from hedona.report.studies.rows import Row, figures, grouped, money_for, naming, tabulate
from hedona.studies.evaluation import Evaluation

MAX_BARS = 14
MAX_IMPORTANCE_CHARTS = 2


def _models(evaluation: Evaluation) -> Section:
    blocks: list[Block | None] = [tables.log_errors(evaluation), tables.percentage_errors(evaluation)]
    folds_by_model = grouped(evaluation.rows("by_fold"), "model")
    if any(len(folds) > 1 for folds in folds_by_model.values()):
        for key, name in (("log_mae", "Log MAE"), ("log_mse", "Log MSE")):
            samples = {model: figures(folds, key)[:, 0] for model, folds in folds_by_model.items()}
            blocks.append(Chart(f"{name} by fold", charts.boxes(samples, "Lower is better"), "A dot is one fold."))
    return Section("Models", [*blocks, tables.over_seeds(evaluation), tables.comparisons(evaluation)])


def _predictions(evaluation: Evaluation, model: str, unit: str) -> Section:
    valued = evaluation.predictions.filter(pl.col("model") == model, pl.col("value") > 0)
    valued = valued.unique("row", keep="first", maintain_order=True)
    values = valued["value"].to_numpy()
    prices = valued["price"].to_numpy()
    blocks = [Chart("Prices against values", charts.against_prices(values, prices, money_for(prices, unit)))]
    if "latitude" in valued and valued["latitude"].count():
        chart = maps.error_map(valued.select("latitude", "longitude").to_numpy(), values / prices - 1)
        blocks.append(Chart("Errors by place", chart, "Red is valued too high and blue too low."))
    return Section(f"Test sales, as {model} valued them", blocks)


def _segment_table(by: str, segments: list[Row]) -> Table | None:
    """The largest segments, in their own order."""
    min_sales = min(sorted(row["n"] for row in segments)[-MAX_BARS:])
    largest = [row for row in segments if row["n"] >= min_sales][:MAX_BARS]
    rows = [
        {
            "": str(row["segment"]),
            "Sales": f"{row['n']:,}",
            "Median error": percent(row["mdape"]),
            "Bias": percent(row["bias"], signed=True),
            "COD": number(row["cod"], 1),
        }
        for row in largest
    ]
    note = ""
    if len(largest) < len(segments):
        note = f"The largest {len(largest)} of {len(segments)}. All are in metrics_by_segment.csv."
    table = tabulate(f"By {segments_name(by)}", rows, note)
    alerts = [(place, len(rows[0]) - 1) for place, row in enumerate(largest) if row["cod_pass"] is False]
    return table and replace(table, alerts=alerts)


def _segments(evaluation: Evaluation, model: str) -> Section:
    breakdowns = grouped(evaluation.by_segment.filter(model=model).to_dicts(), "by")
    blocks = [_segment_table(by, segments) for by, segments in breakdowns.items()]
    return Section("Segments", blocks, "A COD in red is outside the accepted range with its whole interval.")


def _ablation(evaluation: Evaluation) -> Section:
    blocks: list[Block | None] = []
    modalities = evaluation.rows("ablation")
    if modalities:
        whole = figures(modalities, "log_mae")
        series = {
            name: 100 * figures(modalities, key, f"{key}_low", f"{key}_high") / whole
            for name, key in (("Removed", "gain"), ("Shuffled between homes", "gain_over_shuffled"))
        }
        chart = charts.intervals([label(row["modality"]) for row in modalities], series, "Growth in log MAE")
        blocks.append(Chart("Ablation", chart, "The model is refitted each time. Lines are 95% intervals."))
        blocks.append(tables.ablation(evaluation))

    columns_by_model = grouped(evaluation.rows("importance"), "model")
    for model in list(columns_by_model)[:MAX_IMPORTANCE_CHARTS]:
        leading = sorted(columns_by_model[model], key=lambda row: -row["importance"])[:MAX_BARS]
        names = [naming(evaluation)(row["column"]) for row in leading]
        rises = [row["importance"] for row in leading]
        chart = charts.bars(names, rises, lambda rise: number(rise, 3), "Rise in log MAE when shuffled")
        blocks.append(Chart(f"Permutation importance, {model}", chart))
    return Section("What each kind of data adds", blocks)


def evaluation_chapter(evaluation: Evaluation, unit: str) -> Chapter:
    """All the models side by side, and the first in detail."""
    facts = evaluation.facts
    first = evaluation.metrics.row(0, named=True)
    headline = [
        ("Model", first["model"]),
        ("Test sales", f"{first['n']:,}"),
        ("Median error", percent(first["mdape"])),
        ("Within 10%", percent(first["ppe10"])),
    ]
    if first["coverage"] is not None and np.isfinite(first["coverage"]):
        headline.append((f"Inside the {100 * facts['level']:g}% range", percent(first["coverage"])))
    failed = failed_standards(first, is_rent=facts.get("data", {}).get("is_rent", False))
    sections = [
        Section(
            "",
            [Facts(headline, headline=True), failed],
            " ".join([f"{facts['split']}.", *facts["notes"]]),
        ),
        _models(evaluation),
        _predictions(evaluation, first["model"], unit),
        ratio_section(first, evaluation.by_segment.filter(model=first["model"]).to_dicts()),
        _ablation(evaluation),
        _segments(evaluation, first["model"]),
        Section("Tuning", [tables.tuning(evaluation)]),
    ]
    return Chapter("Evaluation", "How well it values unseen homes", sections)
