"""The report on `hedona evaluate`."""

import json

import numpy as np
import polars as pl

from hedona.report import charts, maps
from hedona.report.formatting import label, number, percent
from hedona.report.page import Block, Chapter, Chart, Facts, Section, Table
from hedona.report.ratios import ratio_section
from hedona.report.studies.folder import Row, StudyFolder, figures, grouped, interval

MAX_BARS = 14


def _models(folder: StudyFolder, metrics: list[Row]) -> Section:
    header = [
        "Model",
        "Log MAE",
        "95% interval",
        "On training",
        "Log RMSE",
        "R²",
        "Median error",
        "Within 10%",
        "In range",
    ]
    rows = [
        [
            row["model"],
            number(row["log_mae"], 4),
            interval(row["log_mae_low"], row["log_mae_high"], 3),
            number(row.get("train_log_mae"), 4),
            number(row["log_rmse"], 4),
            number(row["log_r2"], 3),
            *(percent(row[key]) for key in ("mdape", "ppe10", "coverage")),
        ]
        for row in metrics
    ]
    blocks: list[Block] = [Table("", header, rows)]
    runs = grouped(folder.rows("metrics_by_fold"), "model")
    if any(len(each) > 1 for each in runs.values()):
        for key, name in (("log_mae", "Log MAE"), ("log_mse", "Log MSE")):
            samples = {model: figures(each, key)[:, 0] for model, each in runs.items()}
            blocks.append(Chart(f"{name} by fold", charts.boxes(samples, "Lower is better"), "A dot is one fold."))
    rows = [
        [
            row["model"],
            row["verdict"].capitalize(),
            number(row["difference"], 4, signed=True),
            interval(row["low"], row["high"], 4, signed=True),
            *(number(row[key], 3) for key in ("t_p", "wilcoxon_p")),
        ]
        for row in folder.rows("comparisons")
        if row["measure"] == "log_mae"
    ]
    if rows:
        header = ["Model", "Verdict", "Difference in log MAE", "95% interval", "p, paired t", "p, Wilcoxon"]
        note = "The verdict comes from a bootstrap of homes in spatial blocks, since folds are not independent."
        blocks.append(Table(f"Against {metrics[0]['model']}", header, rows, note, text_columns=2))
    return Section("Models", blocks)


def _predictions(folder: StudyFolder, model: str) -> Section:
    frame, blocks = folder.frame("predictions"), []
    if len(frame):
        frame = frame.filter(pl.col("model") == model, pl.col("value") > 0).unique(
            "row", keep="first", maintain_order=True
        )
        values, prices = frame["value"].to_numpy(), frame["price"].to_numpy()
        blocks.append(Chart("Prices against values", charts.against_prices(values, prices, folder.money(prices))))
        if "latitude" in frame and frame["latitude"].count():
            chart = maps.error_map(frame.select("latitude", "longitude").to_numpy(), values / prices - 1)
            blocks.append(Chart("Errors by place", chart, "Red is valued too high and blue too low."))
    return Section(f"Test sales, as {model} valued them", blocks)


def _segments(folder: StudyFolder, model: str) -> Section:
    tables = []
    for by, segments in grouped(
        (row for row in folder.rows("metrics_by_segment") if row["model"] == model), "by"
    ).items():
        least = sorted(row["n"] for row in segments)[-MAX_BARS:][0]
        rows = [
            [
                str(row["segment"]),
                f"{row['n']:,}",
                percent(row["mdape"]),
                percent(row["bias"], signed=True),
                number(row["cod"], 1),
            ]
            for row in segments
            if row["n"] >= least
        ][:MAX_BARS]
        note = f"The largest {len(rows)} of {len(segments)}. All are in metrics_by_segment.csv." * (
            len(rows) < len(segments)
        )
        tables.append(Table(f"By {by}", ["", "Sales", "Median error", "Bias", "COD"], rows, note))
    return Section("Segments", tables)


def _ablation(folder: StudyFolder) -> Section:
    found, blocks = folder.rows("ablation"), list[Block]()
    if found:
        names, whole = [label(row["modality"]) for row in found], figures(found, "log_mae")
        series = {
            name: 100 * figures(found, key, f"{key}_low", f"{key}_high") / whole
            for name, key in (("Removed", "gain"), ("Shuffled between homes", "gain_over_shuffled"))
        }
        chart = charts.intervals(names, series, "Growth in log MAE")
        rows = [
            [
                name,
                row["verdict"].capitalize(),
                *(number(row[f"log_mae{key}"], 4) for key in ("", "_without", "_shuffled")),
            ]
            for name, row in zip(names, found, strict=True)
        ]
        blocks.append(Chart("Ablation", chart, "The model is refitted each time. Lines are 95% intervals."))
        blocks.append(Table("Log MAE", ["", "Verdict", "With", "Removed", "Shuffled"], rows, text_columns=2))
    for model, columns in list(grouped(folder.rows("permutation_importance"), "model").items())[:2]:
        top = sorted(columns, key=lambda row: -row["importance"])[:MAX_BARS]
        names, rises = [label(row["column"]) for row in top], [row["importance"] for row in top]
        chart = charts.bars(names, rises, lambda rise: number(rise, 3), "Rise in log MAE when shuffled")
        blocks.append(Chart(f"Permutation importance, {model}", chart))
    return Section("What each kind of data adds", blocks)


def _tuning(folder: StudyFolder) -> Section:
    chosen = [row for row in folder.rows("tuning") if row["chosen"]]
    rows = [[row["model"], row["fold"], row["settings"], number(row["log_mse"], 4)] for row in chosen]
    table = Table("", ["Model", "Fold", "Settings chosen", "Validation log MSE"], rows, text_columns=3, wide=True)
    return Section("Tuning", [table if rows else None])


def evaluation_chapter(folder: StudyFolder) -> Chapter:
    facts, metrics = json.loads((folder.path / "evaluation.json").read_bytes()), folder.rows("metrics")
    first = metrics[0]
    headline = [
        ("Model", first["model"]),
        ("Test sales", f"{first['n']:,}"),
        ("Median error", percent(first["mdape"])),
        ("Within 10%", percent(first["ppe10"])),
    ]
    if first["coverage"] is not None and np.isfinite(first["coverage"]):
        headline.append((f"Inside the {100 * facts['level']:g}% range", percent(first["coverage"])))
    sections = [
        Section("", [Facts(headline, headline=True)], " ".join([f"{facts['split']}.", *facts["notes"]])),
        _models(folder, metrics),
        _predictions(folder, first["model"]),
        ratio_section(first),
        _ablation(folder),
        _segments(folder, first["model"]),
        _tuning(folder),
    ]
    return Chapter("Evaluation", "How well it values unseen homes", sections)
