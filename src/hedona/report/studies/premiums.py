"""The report on `hedona green`."""

from hedona.report import charts
from hedona.report.formatting import BLANK, MINUS, Money, is_known, label, number, percent
from hedona.report.page import Block, Chapter, Chart, Facts, Section, Table, Text
from hedona.report.studies.folder import MAX_LISTED, Row, StudyFolder, figures, first_rows, grouped, interval

MAX_PANELS = 6
_ESTIMATE = ("premium_pct", "low_pct", "high_pct")
_METHODS = {"double machine learning": "This estimate", "hedonic regression": "Regression", "raw gap": "Raw gap"}


def _points(figure: float | None, places: int = 1, signed: bool = True) -> str:
    return percent(None if figure is None else figure / 100, places, signed)


def _premiums(premiums: list[Row], money: Money) -> Section:
    rows = [
        [
            label(row["attribute"]),
            row["per"].replace("-", MINUS),
            row["verdict"].capitalize(),
            _points(row["premium_pct"], 2),
            interval(row["low_pct"], row["high_pct"], 2, "%", signed=True),
            money(row["premium"], signed=True),
            f"{row['n']:,}",
        ]
        for row in premiums
    ]
    header = ["Attribute", "Per", "Verdict", "Premium", "95% interval", "On the median price", "Sales"]
    note = "Verdicts allow for the number of attributes tested, so an interval alone can suggest more than its verdict."
    lead = "How much more is paid for a greener home that is otherwise alike, by double machine learning."
    return Section("", [Table("", header, rows, note * (len(rows) > 1), text_columns=3)], lead)


def _charts(folder: StudyFolder, premiums: list[Row]) -> Section:
    told = [row["attribute"] for row in premiums if is_known(row["premium_pct"])]
    blocks, methods = list[Block](), grouped(folder.rows("methods"), "method")
    if told and methods:
        blank = dict.fromkeys(_ESTIMATE)
        found = {name: {row["attribute"]: row for row in methods.get(method, [])} for method, name in _METHODS.items()}
        series = {name: figures((rows.get(each, blank) for each in told), *_ESTIMATE) for name, rows in found.items()}
        note = "The raw gap also holds whatever else comes with green, such as age and location."
        blocks.append(
            Chart("Three ways to measure it", charts.intervals(list(map(label, told)), series, "Premium"), note)
        )
    for name, rows in grouped(
        (row for row in folder.rows("levels") if is_known(row["premium_pct"])), "attribute"
    ).items():
        chart = charts.intervals([row["level"] for row in rows[::-1]], {"": figures(rows[::-1], *_ESTIMATE)}, "Premium")
        blocks.append(Chart(f"{label(name)}, by level", chart, "Against the level that is set at 0."))
    for name, rows in list(grouped(folder.rows("tiers"), "attribute").items())[:MAX_PANELS]:
        chart = charts.intervals([label(row["tier"]) for row in rows], {"": figures(rows, *_ESTIMATE)}, "Premium")
        blocks.append(Chart(f"{label(name)}, by value tier", chart))
    return Section("In detail", blocks, "Lines are 95% intervals.")


def _checks(folder: StudyFolder, premiums: list[Row]) -> Section:
    rows = [
        [
            label(row["attribute"]),
            row["location_control"] or BLANK,
            row["kept_out"] or BLANK,
            *(_points(row[key], 0, signed=False) for key in ("variation_left_pct", "overlap_pct")),
            (row["placebo"] or BLANK).capitalize(),
        ]
        for row in premiums
    ]
    header = ["Attribute", "Location is held by", "Kept out of the controls", "Variation left", "Overlap", "Placebo"]
    file = folder.path / "assumptions.txt"
    assumptions = Text(file.read_text(encoding="utf-8")) if file.is_file() else None
    return Section("Checks and assumptions", [Table("", header, rows, text_columns=3), assumptions])


def _what_if(folder: StudyFolder, money: Money) -> Section:
    blocks: list[Block | None] = []
    for total in folder.rows("what_if_total"):
        facts = [("Homes", f"{total['homes']:,}"), ("Their value", money.short(total["value"] or 0))]
        facts += [
            (name, money.short(total[key] or 0))
            for name, key in (("Gain", "gain"), ("Low, 95%", "low"), ("High, 95%", "high"))
        ]
        blocks.append(Facts(facts, headline=True))
    homes = [row for row in folder.rows("what_if") if row["gain"]]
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


def _screens(folder: StudyFolder, money: Money) -> Section:
    claims, bargains = folder.rows("greenwashing"), folder.rows("bargains")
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


def premiums_chapter(folder: StudyFolder) -> Chapter:
    premiums = folder.rows("premiums")
    money = folder.money(100 * row["premium"] / row["premium_pct"] for row in premiums if row["premium_pct"])
    sections = [_premiums(premiums, money), _charts(folder, premiums), _checks(folder, premiums)]
    return Chapter(
        "Green premium", "What green is worth", [*sections, _what_if(folder, money), _screens(folder, money)]
    )
