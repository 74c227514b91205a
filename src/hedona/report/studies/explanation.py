"""The report on `hedona explain`."""

from pathlib import PurePath

import polars as pl

from hedona.report import charts
from hedona.report.formatting import Money, label, number, percent
from hedona.report.page import Block, Chapter, Chart, Section, Table
from hedona.report.studies.folder import MAX_LISTED, StudyFolder, first_rows, grouped, interval

MAX_SOURCES = 14
MAX_WATERFALLS = 4
MAX_STEPS = 8


def _share(points: float) -> str:
    return percent(points / 100)


def _overall(folder: StudyFolder) -> Section:
    sources, modalities = folder.rows("shares")[:MAX_SOURCES], folder.rows("modalities")
    blocks: list[Block | None] = []
    for title, key, rows in (("By column", "source", sources), ("By kind of data", "modality", modalities)):
        chart = charts.bars([label(row[key]) for row in rows], [row["share_pct"] for row in rows], _share)
        blocks.append(Chart(title, chart))
    cells = [
        [
            label(row["source"]),
            label(row["modality"]),
            label(row["direction"] or ""),
            _share(row["share_pct"]),
            number(row["mean_abs_log"], 3),
        ]
        for row in sources
    ]
    header = ["Column", "Kind", "Direction", "Share", "Mean size, in log price"]
    blocks.append(first_rows("", header, cells, len(folder.frame("shares")), "shares", 3))
    lead = "Shares of the mean size of the Shapley values. They show what the model leans on, and are not premiums."
    return Section("Shares", blocks, lead)


def _segments(folder: StudyFolder) -> Section:
    blocks: list[Block] = []
    for key, title in (("tier", "By value tier"), ("phase", "By market phase")):
        if len(groups := grouped(folder.rows(f"shares_by_{key}"), key)) > 1:
            modalities = [row["modality"] for row in folder.rows("modalities")]
            shares = {name: {row["modality"]: row["share_pct"] / 100 for row in rows} for name, rows in groups.items()}
            series = {
                label(name): [found.get(modality, 0) for modality in modalities] for name, found in shares.items()
            }
            blocks.append(Chart(title, charts.grouped_bars(list(map(label, modalities)), series)))
    rows = [
        [
            label(row["name"]),
            _share(row["mean_share_pct"]),
            interval(row["min_pct"], row["max_pct"], 1, "%"),
            str(row["seeds"]),
        ]
        for row in folder.rows("stability")
        if row["kind"] == "modality"
    ]
    if rows:
        blocks.append(Table("Stability over seeds", ["", "Mean share", "Least to most", "Seeds"], rows))
    return Section("Shares across the market", blocks)


def _homes(folder: StudyFolder, homes: pl.DataFrame, money: Money) -> Section:
    shown, drivers, blocks = (
        homes.drop_nulls("value").unique("home", keep="none", maintain_order=True),
        folder.frame("drivers"),
        [],
    )
    for home in shown.head(MAX_WATERFALLS).to_dicts():
        own = drivers.filter(pl.col("home") == home["home"], pl.col("amount") != 0)
        steps = [(label(name), amount) for name, amount in own.head(MAX_STEPS).select("source", "amount").rows()]
        if len(own) > MAX_STEPS:
            steps.append(("All else", float(own["amount"][MAX_STEPS:].sum())))
        chart = charts.waterfall(("A typical home", home["typical_value"]), steps, "This home", money)
        blocks.append(Chart(f"Home {home['home']}", chart))
    return Section(
        "Single homes",
        blocks,
        f"The first {len(blocks)} of {len(homes):,}. All are in drivers.csv." * (len(homes) > len(blocks)),
    )


def _omissions(folder: StudyFolder, money: Money) -> Section:
    tables = []
    for stem, key in (("phrases", "phrase"), ("photos", "photo")):
        if len(frame := folder.frame(stem)):
            top = frame.sort(pl.col("pct").abs(), descending=True, maintain_order=True).head(MAX_LISTED).to_dicts()
            names = [PurePath(row[key]).name if stem == "photos" else row[key] for row in top]
            rows = [
                [row["home"], name, money(row["amount"], signed=True), percent(row["pct"] / 100, signed=True)]
                for name, row in zip(names, top, strict=True)
            ]
            tables.append(
                first_rows(label(stem), ["Home", label(key), "Effect", "Of value"], rows, len(frame), stem, 2)
            )
    return Section(
        "Words and photos that moved a value most", tables, "Each effect is what the value loses without it."
    )


def explanation_chapter(folder: StudyFolder) -> Chapter:
    homes = folder.frame("explained")
    money = folder.money(row["value"] for row in homes.head(1000).to_dicts())
    sections = [_overall(folder), _segments(folder), _homes(folder, homes, money), _omissions(folder, money)]
    return Chapter(
        "Explanation", f"What drives the value of {len(homes):,} {'home' if len(homes) == 1 else 'homes'}", sections
    )
