"""The report on `hedona audit`."""

import numpy as np
import polars as pl

from hedona.metrics.ratio_study import accepted_ranges
from hedona.report import charts, maps
from hedona.report.formatting import day, label, number, percent
from hedona.report.page import Block, Chapter, Chart, Facts, Points, Section, Text
from hedona.report.ratios import MEANINGS, failures
from hedona.report.studies import audit_tables as tables
from hedona.report.studies.rows import figures, grouped, money_for
from hedona.studies.audit import Audit
from hedona.studies.audit.checks import FAIL
from hedona.studies.audit.monitoring import CONFIDENCE, MONTH
from hedona.studies.audit.strata import ALL, VALUE

MIN_SALES_A_CHARTED_MONTH = 10


def basis(audit: Audit) -> str:
    """Which sales were used, and how, in a few sentences."""
    facts = audit.facts
    if "ratios" not in audit.tables:
        return ""
    dates = audit.tables["ratios"]["date"].drop_nulls().sort()
    period = f", from {day(dates[0])} to {day(dates[-1])}" if len(dates) else ""
    sentences = [f"{facts['sales']:,} sales have a value{period}.", facts["prices"]]
    counts = {
        "with no price or outside the study's years": facts["outside_period"],
        "listed with their reasons in left_out.csv": len(audit.tables.get("left_out", ())),
        "with no value": facts["unvalued"],
    }
    left_out = [f"{count:,} {why}" for why, count in counts.items() if count]
    if left_out:
        sentences.append(f"Records left out: {'; '.join(left_out)}.")
    if facts["judged"]["only_later_sales"]:
        sentences.append("Earlier sales flatter these values, so the other checks use only those since their date.")
    return " ".join(sentences)


def _opening(audit: Audit) -> Section:
    failed = audit.checks.filter(verdict=FAIL)["finding"]
    # A finding opens with what is wrong and its main figure. The table below has the rest.
    causes = [". ".join(finding.split(". ")[:2]).removesuffix(".") + "." for finding in failed]
    blocks: list[Block | None] = [
        Text(audit.verdict, "warning" if causes else "plain"),
        Points(causes) if causes else None,
    ]
    study = audit.facts.get("judged")
    if study is not None:
        headline = [
            ("Sales judged", f"{study['n']:,}"),
            ("Median ratio", number(study["median_ratio"], 3)),
            ("COD", number(study["cod"], 1)),
            ("PRD", number(study["prd"], 3)),
            ("PRB", number(study["prb"], 3)),
        ]
        blocks += [Facts(headline, headline=True), Text(basis(audit), "note")]
    return Section("", [*blocks, tables.checks(audit)])


def _pictures(audit: Audit, unit: str) -> list[Block | None]:
    sales = audit.tables["ratios"]
    prices = sales["adjusted_price"].to_numpy()
    ratios = sales["value"].to_numpy() / prices
    chart = charts.against_prices(sales["value"].to_numpy(), prices, money_for(prices, unit))
    blocks: list[Block | None] = [Chart("Prices against values", chart)]
    dated = sales.drop_nulls("date")
    if len(dated):
        values_day = audit.facts["day"]
        marked = None if values_day is None else np.array(int(values_day), "datetime64[D]")
        chart = charts.ratios_over_time(dated["date"].to_numpy(), (dated["value"] / dated["price"]).to_numpy(), marked)
        note = "" if marked is None else "The line is the values' date. A band that narrows before it is sales chasing."
        blocks.append(Chart("Ratios to the prices as paid", chart, note))
    groups = audit.tables["summary_trimmed"].filter(by=VALUE).to_dicts()
    if groups:
        medians = figures(groups, "median_ratio", "median_ratio_low", "median_ratio_high")
        names = [label(row["stratum"]) for row in groups]
        chart = charts.ratios_by_group(names, medians, accepted_ranges()["median_ratio"], "Median ratio")
        blocks.append(Chart("From the cheapest homes to the dearest", chart, "The accepted range is shaded."))
    if "latitude" in sales and sales["latitude"].count():
        chart = maps.error_map(sales.select("latitude", "longitude").to_numpy(), ratios / np.median(ratios) - 1)
        blocks.append(Chart("Ratios by place", chart, "Red is valued above the median ratio, and blue below."))
    return blocks


def _strata(audit: Audit) -> Section:
    divisions = grouped(audit.rows("summary_trimmed"), "by")
    lead = (
        f"Each stratum is trimmed on its own, with 95% intervals in grey. {tables.FAILED_MARK} marks an interval"
        " that is wholly outside the accepted range. Among many strata, a few will be by chance."
    )
    return Section("Strata", [tables.strata(by, rows) for by, rows in divisions.items() if by != ALL], lead)


def _disparity(audit: Audit) -> Section:
    blocks = []
    for by, rows in grouped(audit.rows("disparity"), "by").items():
        shown = tables.largest(rows)
        gaps = {by: 100 * figures(shown, "gap", "low", "high")}
        chart = charts.intervals([row["group"] for row in shown], gaps, "Ratio against the other homes'")
        blocks.append(Chart(f"By {by}", chart, f"Allowing for {rows[0]['allowing_for']}. Lines are 95% intervals."))
    return Section("Disparity between groups", blocks)


def _monitoring(audit: Audit) -> Section:
    divisions = grouped(audit.rows("performance"), "by")
    if not divisions:
        return Section("In use", [])
    level = audit.facts["level"]
    blocks: list[Block | None] = [
        tables.performance(CONFIDENCE, [*divisions[ALL], *divisions.get(CONFIDENCE, [])], level)
    ]
    months = [row for row in divisions.get(MONTH, []) if row["group"][0].isdigit()]
    charted = [row for row in months if row["n"] >= MIN_SALES_A_CHARTED_MONTH]
    if len(charted) > 1:
        dates = np.array([row["group"] for row in charted], "datetime64[D]")
        series = {"In the range": "coverage", "Within 10%": "ppe10", "Bias": "bias"}
        shares = {name: figures(charted, key)[:, 0] for name, key in series.items() if key in months[0]}
        note = (
            f"Months with under {MIN_SALES_A_CHARTED_MONTH} sales are left out." if len(charted) < len(months) else ""
        )
        blocks.append(Chart("Month by month", charts.shares_over_time(dates, shares), note))
    blocks += [tables.drift(audit), tables.performance(MONTH, months, level)]
    return Section("In use", blocks, "The hit rate is the share of sales that got a value.")


def review_sentence(audit: Audit) -> str:
    listed = audit.tables["review"]
    above = len(listed.filter(pl.col("beyond_range") > 0))
    level = audit.facts["level"]
    homes = audit.facts["roll"]
    return (
        f"{len(listed):,} of {homes:,} estimates ({percent(len(listed) / homes)}) lie outside"
        f" the model's {100 * level:g}% range: {above:,} above it and {len(listed) - above:,} below."
        " The model values each home without its own sales."
    )


def _review(audit: Audit, unit: str) -> Section:
    if "review" not in audit.tables:
        return Section("To review", [])
    money = money_for(audit.tables["review"]["estimate"], unit)
    return Section("To review", [Text(review_sentence(audit)), tables.review(audit, money)])


def _failures(audit: Audit) -> list[Text]:
    study = audit.facts.get("judged")
    strata = [row | {"segment": row["stratum"]} for row in audit.rows("summary_trimmed") if row["by"] != ALL]
    if study is None:
        return []
    aside = Text("The PRD decides no check. That of vertical equity goes by the PRB and the VEI.", "note")
    return [*failures(study, strata), *([aside] if study["prd_pass"] is False else [])]


def audit_chapter(audit: Audit, unit: str) -> Chapter:
    """The verdict and the checks, and then the evidence."""
    sections = [_opening(audit), _review(audit, unit), _monitoring(audit)]
    if "ratios" in audit.tables:
        ratio_study = [tables.judged(audit), *_failures(audit), tables.untrimmed(audit), *_pictures(audit, unit)]
        sections += [Section("Ratio study", ratio_study, MEANINGS), _disparity(audit), _strata(audit)]
    return Chapter("Audit", f"{label(audit.facts['values'])} against sales", sections)
