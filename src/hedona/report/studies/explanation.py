"""The report on `hedona explain`."""

from pathlib import PurePath

import polars as pl

from hedona.report import charts
from hedona.report.formatting import Calendar, Money, label, number, percent
from hedona.report.page import Block, Chapter, Chart, Section, Table
from hedona.report.studies.rows import MAX_LISTED, Naming, first_rows, grouped, interval, money_for, naming, tabulate
from hedona.studies.explanation import Explanation

MAX_SOURCES = 14
MAX_WATERFALLS = 4
MAX_STEPS = 8
# What stands around an item that was cut from a list in JSON.
_LIST_MARKS = '[]", '
# Enough values to settle how sums of money are rounded.
VALUES_SAMPLED = 1000


def _share(points: float | None) -> str:
    return percent(None if points is None else points / 100)


def _of_value(pct: float) -> str:
    """An effect is saved in percent of the value without it, and shown as a share of the value with it."""
    return percent(pct / (100 + pct), signed=True)


def source_table(explanation: Explanation, title: str = "", name: Naming = label) -> Table | None:
    """The columns with the largest shares."""
    sources = explanation.rows("shares")
    cells = [
        [
            name(row["source"]),
            name(row["modality"]),
            name(row["direction"] or ""),
            _share(row["share_pct"]),
            number(row["mean_abs_log"], 3),
        ]
        for row in sources[:MAX_SOURCES]
    ]
    header = ["Column", "Kind", "Direction", "Share", "Mean size, in log price"]
    return first_rows(title, header, cells, len(sources), "shares", 3)


def _shares_by(explanation: Explanation, key: str) -> dict[str, dict[str, float]]:
    """Each modality's share in per cent, for each tier or for each phase."""
    groups = grouped(explanation.rows(f"shares_by_{key}"), key)
    return {group: {row["modality"]: row["share_pct"] for row in rows} for group, rows in groups.items()}


def terminal_tables(explanation: Explanation) -> list[Table | None]:
    """What `hedona explain` prints. The report draws the second as charts."""
    groups = _shares_by(explanation, "tier") | _shares_by(explanation, "phase")
    modalities = [
        {"Modality": row["modality"], "All": _share(row["share_pct"])}
        | {label(group): _share(shares[row["modality"]]) for group, shares in groups.items()}
        for row in explanation.rows("modalities")
    ]
    return [
        source_table(explanation, "Shares of mean absolute Shapley value", str),
        tabulate("Shares by modality", modalities),
    ]


def _overall(explanation: Explanation) -> Section:
    sources = explanation.rows("shares")[:MAX_SOURCES]
    modalities = explanation.rows("modalities")
    blocks: list[Block | None] = []
    for title, key, rows in (("By column", "source", sources), ("By kind of data", "modality", modalities)):
        chart = charts.bars([naming(explanation)(row[key]) for row in rows], [row["share_pct"] for row in rows], _share)
        blocks.append(Chart(title, chart))
    blocks.append(source_table(explanation, name=naming(explanation)))
    lead = "Shares of the mean size of the Shapley values. They show what the model leans on, and are not premiums."
    return Section("Shares", blocks, lead)


def _segments(explanation: Explanation) -> Section:
    blocks: list[Block] = []
    for key, title in (("tier", "By value tier"), ("phase", "By market phase")):
        groups = _shares_by(explanation, key)
        if len(groups) > 1:
            modalities = explanation.tables["modalities"]["modality"].to_list()
            series = {label(group): [shares[name] / 100 for name in modalities] for group, shares in groups.items()}
            blocks.append(Chart(title, charts.grouped_bars(list(map(label, modalities)), series)))
    rows = [
        [
            label(row["name"]),
            _share(row["mean_share_pct"]),
            interval(row["min_pct"], row["max_pct"], 1, "%"),
            str(row["seeds"]),
        ]
        for row in explanation.rows("stability")
        if row["kind"] == "modality"
    ]
    if rows:
        blocks.append(Table("Stability over seeds", ["", "Mean share", "Least to most", "Seeds"], rows))
    return Section("Shares across the market", blocks)


def _homes(explanation: Explanation, homes: pl.DataFrame, money: Money) -> Section:
    shown = homes.drop_nulls("value").unique("home", keep="none", maintain_order=True)
    drivers = explanation.tables["drivers"]
    blocks = []
    for home in shown.head(MAX_WATERFALLS).to_dicts():
        own = drivers.filter(pl.col("home") == home["home"], pl.col("amount") != 0)
        steps = [
            (naming(explanation)(name), amount)
            for name, amount in own.head(MAX_STEPS).select("source", "amount").rows()
        ]
        if len(own) > MAX_STEPS:
            steps.append(("All else", float(own["amount"][MAX_STEPS:].sum())))
        start = ("A typical home", home["typical_value"])
        chart = charts.waterfall(start, steps, "This home", money, money.rounded)
        blocks.append(Chart(f"Home {home['home']}", chart))
    days = explanation.facts.get("data", {}).get("days")
    when = f", and is valued in {Calendar().month(days[-1])}" if days else ""
    lead = f"A typical home has the market's middling facts{when}. What a home does not state is unknown of it too."
    if len(homes) > len(blocks):
        lead += f" These are the first {len(blocks)} of {len(homes):,}. All are in drivers.csv."
    return Section("Single homes", blocks, lead)


def _omissions(explanation: Explanation, money: Money) -> Section:
    tables = []
    for stem, key in (("phrases", "phrase"), ("photos", "photo")):
        frame = explanation.tables.get(stem)
        if frame is not None:
            top = (
                frame.sort((pl.col("pct") / (100 + pl.col("pct"))).abs(), descending=True, maintain_order=True)
                .head(MAX_LISTED)
                .to_dicts()
            )
            names = [PurePath(row[key]).name if stem == "photos" else row[key].strip(_LIST_MARKS) for row in top]
            rows = [
                [row["home"], name, money.rounded(row["amount"], signed=True), _of_value(row["pct"])]
                for name, row in zip(names, top, strict=True)
            ]
            tables.append(
                first_rows(label(stem), ["Home", label(key), "Effect", "Of value"], rows, len(frame), stem, 2)
            )
    return Section(
        "Words and photos that moved a value most", tables, "Each effect is what the value loses without it."
    )


def explanation_chapter(explanation: Explanation, unit: str) -> Chapter:
    """The market's shares, then single homes."""
    homes = explanation.tables["explained"]
    money = money_for(homes["value"].head(VALUES_SAMPLED), unit)
    sections = [
        _overall(explanation),
        _segments(explanation),
        _homes(explanation, homes, money),
        _omissions(explanation, money),
    ]
    noun = "home" if len(homes) == 1 else "homes"
    return Chapter("Explanation", f"What drives the value of {len(homes):,} {noun}", sections)
