"""The report on `hedona green`."""

from hedona.report import charts
from hedona.report.formatting import BLANK, MINUS, Money, is_known, label, number, percent
from hedona.report.page import Block, Chapter, Chart, Facts, Section, Table, Text
from hedona.report.studies.rows import (
    MAX_LISTED,
    Naming,
    Row,
    figures,
    first_rows,
    grouped,
    interval,
    money_for,
    tabulate,
)
from hedona.studies.green import ASSUMPTIONS, GreenStudy

MAX_PANELS = 6
_ESTIMATE = ("premium_pct", "low_pct", "high_pct")
_METHODS = {"double machine learning": "This estimate", "hedonic regression": "Regression", "raw gap": "Raw gap"}


def _points(figure: float | None, places: int = 1, signed: bool = True) -> str:
    return percent(None if figure is None else figure / 100, places, signed)


def _money(study: GreenStudy, unit: str) -> Money:
    median_prices = [100 * row["premium"] / row["premium_pct"] for row in study.rows("premiums") if row["premium_pct"]]
    return money_for(median_prices, unit)


def _premium_table(study: GreenStudy, money: Money, title: str = "", name: Naming = label) -> Table | None:
    rows = [
        {
            "Attribute": name(row["attribute"]),
            "Per": row["per"].replace("-", MINUS),
            "Verdict": name(row["verdict"]),
            "Premium": _points(row["premium_pct"], 2),
            "95% interval": interval(row["low_pct"], row["high_pct"], 2, "%", signed=True),
            "On the median price": money(row["premium"], signed=True),
            "Sales": f"{row['n']:,}",
        }
        for row in study.rows("premiums")
    ]
    note = "Verdicts allow for the number of attributes tested, so an interval alone can suggest more than its verdict."
    return tabulate(title, rows, note if len(rows) > 1 else "", text_columns=3)


def _check_table(study: GreenStudy, title: str = "", name: Naming = label) -> Table | None:
    rows = [
        {
            "Attribute": name(row["attribute"]),
            "Location is held by": row["location_control"] or BLANK,
            "Kept out of the controls": row["kept_out"] or BLANK,
            "Variation left": _points(row["variation_left_pct"], 0, signed=False),
            "Overlap": _points(row["overlap_pct"], 0, signed=False),
            "Placebo": name(row["placebo"] or BLANK),
        }
        for row in study.rows("premiums")
    ]
    return tabulate(title, rows, text_columns=3)


def _with_interval(row: Row) -> str:
    if not is_known(row["premium_pct"]):
        return BLANK
    return f"{_points(row['premium_pct'], 2)} ({interval(row['low_pct'], row['high_pct'], 2, signed=True)})"


def _across(title: str, estimates: list[Row], key: str) -> Table | None:
    """A row an attribute, and a column for each method or each tier."""
    blanks = dict.fromkeys(grouped(estimates, key), BLANK)
    rows = [
        {"Attribute": attribute} | blanks | {row[key]: _with_interval(row) for row in own}
        for attribute, own in grouped(estimates, "attribute").items()
    ]
    return tabulate(title, rows)


def _total_cells(total: Row, money: Money) -> dict[str, str]:
    sums = {"Their value": "value", "Gain": "gain", "Low, 95%": "low", "High, 95%": "high"}
    return {"Homes": f"{total['homes']:,}"} | {heading: money.short(total[key] or 0) for heading, key in sums.items()}


def terminal_tables(study: GreenStudy) -> list[Table | None]:
    """What `hedona green` prints. The report draws the methods, tiers and levels as charts."""
    money = _money(study, study.price_unit)
    levels = [
        {"Attribute": row["attribute"], "Level": row["level"], "Sales": f"{row['n']:,}", "Premium": _with_interval(row)}
        for row in study.rows("levels")
    ]
    totals = [_total_cells(total, money) | {"Verdict": total["verdict"]} for total in study.rows("what_if_total")]
    return [
        _premium_table(study, money, "Premiums", str),
        _across("Three methods", study.rows("methods"), "method"),
        _across("By value tier", study.rows("tiers"), "tier"),
        tabulate("By level, against the commonest", levels, text_columns=2),
        _check_table(study, "Checks", str),
        tabulate(f"What-if for {study.retrofit.attribute}", totals) if study.retrofit else None,
    ]


def _methods_chart(study: GreenStudy) -> Chart | None:
    estimated = [row["attribute"] for row in study.rows("premiums") if is_known(row["premium_pct"])]
    by_method = grouped(study.rows("methods"), "method")
    if not estimated or not by_method:
        return None
    blank = dict.fromkeys(_ESTIMATE)
    series = {}
    for method, name in _METHODS.items():
        by_attribute = {row["attribute"]: row for row in by_method.get(method, [])}
        series[name] = figures((by_attribute.get(attribute, blank) for attribute in estimated), *_ESTIMATE)
    chart = charts.intervals(list(map(label, estimated)), series, "Premium")
    note = "The raw gap also holds whatever else comes with green, such as age and location."
    return Chart("Three ways to measure it", chart, note)


def _charts(study: GreenStudy) -> Section:
    blocks = [_methods_chart(study)]
    levels = [row for row in study.rows("levels") if is_known(row["premium_pct"])]
    for name, rows in grouped(levels, "attribute").items():
        chart = charts.intervals([row["level"] for row in rows[::-1]], {"": figures(rows[::-1], *_ESTIMATE)}, "Premium")
        blocks.append(Chart(f"{label(name)}, by level", chart, "Against the level that is set at 0."))
    for name, rows in list(grouped(study.rows("tiers"), "attribute").items())[:MAX_PANELS]:
        chart = charts.intervals([label(row["tier"]) for row in rows], {"": figures(rows, *_ESTIMATE)}, "Premium")
        blocks.append(Chart(f"{label(name)}, by value tier", chart))
    return Section("In detail", blocks, "Lines are 95% intervals.")


def _what_if(study: GreenStudy, money: Money) -> Section:
    totals = [_total_cells(total, money) for total in study.rows("what_if_total")]
    blocks: list[Block | None] = [Facts(list(cells.items()), headline=True) for cells in totals]
    homes = [row for row in study.rows("what_if") if row["gain"]]
    rows = [
        [
            row["home"],
            f"{row['from']} to {row['to']}",
            money(row["value"]),
            *(money(row[key], signed=True) for key in ("gain", "low", "high")),
        ]
        for row in homes[:MAX_LISTED]
    ]
    blocks.append(first_rows("", ["Home", "Change", "Value", "Gain", "Low", "High"], rows, len(homes), "what_if", 2))
    return Section("What if they were retrofitted", blocks, "Gains are before the cost of the work.")


def _screens(study: GreenStudy, money: Money) -> Section:
    claims = study.rows("greenwashing")
    bargains = study.rows("bargains")
    rows = [
        [row["home"], row["claims"] or BLANK, row["certificate"] or BLANK, row["reason"]] for row in claims[:MAX_LISTED]
    ]
    doubtful = first_rows(
        "Claims that outrun the evidence", ["Home", "Claims", "Rating", "Why"], rows, len(claims), "greenwashing", 4
    )
    rows = [
        [
            row["home"],
            row["certificate"] or BLANK,
            money(row["price"]),
            money(row["value"]),
            f"{number(row['discount_pct'], 0)}%",
        ]
        for row in bargains[:MAX_LISTED]
    ]
    header = ["Home", "Rating", "Price", "Value", "Below value by"]
    cheap = first_rows("Green homes offered below their value", header, rows, len(bargains), "bargains", 2)
    return Section("Screens", [doubtful, cheap], "These are leads to look into, and prove nothing about a listing.")


def premiums_chapter(study: GreenStudy, unit: str) -> Chapter:
    """The premiums, what they rest on, and what follows from them for single homes."""
    money = _money(study, unit)
    lead = "How much more is paid for a greener home that is otherwise alike, by double machine learning."
    sections = [
        Section("", [_premium_table(study, money)], lead),
        _charts(study),
        Section("Checks and assumptions", [_check_table(study), Text(ASSUMPTIONS)]),
        _what_if(study, money),
        _screens(study, money),
    ]
    return Chapter("Green premium", "What green is worth", sections)
