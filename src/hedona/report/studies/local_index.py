"""The report on `hedona index`."""

from hedona.metrics.smoothing import SETTLING_MONTHS
from hedona.report import charts
from hedona.report.formatting import BLANK, percent
from hedona.report.page import Block, Chapter, Chart, Facts, Section, Table, Text
from hedona.report.studies.rows import Row, figures, tabulate
from hedona.studies.local_index import PriceIndex
from hedona.studies.local_index.study import ALL

MAX_CHARTS = 8
MAX_ROWS = 30


def _span(row: Row, key: str) -> str:
    if row[key] is None:
        return BLANK
    return f"{percent(row[f'{key}_low'], signed=True)} to {percent(row[f'{key}_high'], signed=True)}"


def _moved(growth: float) -> str:
    return f"{'rose' if growth >= 0 else 'fell'} by {percent(abs(growth))}"


def verdict(study: PriceIndex) -> str:
    """What prices did, in a few sentences."""
    market, *segments = study.rows("growth")
    dates = study.index["date"]
    sentences = [f"From {dates[0]:%B %Y} to {dates[-1]:%B %Y} the price of a like home {_moved(market['overall'])}."]
    if market["last_year"] is not None:
        sentences.append(f"In the last year it {_moved(market['last_year'])}.")
    apart = [row for row in segments if not row["against_market_low"] <= 0 <= row["against_market_high"]]
    if apart:
        strongest = max(segments, key=lambda row: row["overall"])
        weakest = min(segments, key=lambda row: row["overall"])
        sentences.append(
            f"By {study.facts['by']}, {len(apart)} of {len(segments)} moved clearly apart from the market."
            f" Over the whole time, {strongest['segment']} {_moved(strongest['overall'])}"
            f" and {weakest['segment']} {_moved(weakest['overall'])}."
        )
    elif segments:
        sentences.append(f"By {study.facts['by']}, none moved clearly apart from the market.")
    return " ".join(sentences)


def _largest(study: PriceIndex, count: int) -> list[Row]:
    return sorted(study.rows("growth")[1:], key=lambda row: -row["sales"])[:count]


def growth_table(study: PriceIndex) -> Table | None:
    def cells(row: Row) -> dict[str, str]:
        return {
            "Segment": row["segment"],
            "Sales": f"{row['sales']:,}",
            "Last year": percent(row["last_year"], signed=True),
            f"Its {level} interval": _span(row, "last_year"),
            "Whole time": percent(row["overall"], signed=True),
            f"{level} interval": _span(row, "overall"),
        }

    level = f"{100 * study.facts['level']:g}%"
    market, *segments = study.rows("growth")
    shown = sorted(_largest(study, MAX_ROWS), key=lambda row: -row["overall"])
    note = f"The largest {MAX_ROWS} of {len(segments)}. All are in growth.csv." if len(segments) > MAX_ROWS else ""
    return tabulate("Growth", map(cells, [market, *shown]), note)


def index_chapter(study: PriceIndex, unit: str) -> Chapter:
    """The market's index, and those of the largest segments beside it."""
    market = study.index.filter(segment=ALL)
    dates = market["date"].to_numpy()
    growth = study.rows("growth")[0]
    headline = [
        ("Sales", f"{growth['sales']:,}"),
        ("Last year", percent(growth["last_year"], signed=True)),
        (f"Since {market['date'][0]:%b %Y}", percent(growth["overall"], signed=True)),
    ]
    note = (
        "Seasonally adjusted, and 100 in the latest month."
        f" The band is the {100 * study.facts['level']:g}% interval of the change since."
        f" The last {SETTLING_MONTHS} months are provisional."
    )
    chart = charts.indexes(dates, market.select("index", "low", "high").to_numpy(), {})
    opening: list[Block | None] = [
        Text(verdict(study)),
        Facts(headline, headline=True),
        Chart("The market", chart, note),
    ]

    segments = _largest(study, MAX_ROWS)
    if segments:
        segments.sort(key=lambda row: -row["overall"])
        series = {"": 100 * figures(segments, "overall", "overall_low", "overall_high")}
        chart = charts.intervals([row["segment"] for row in segments], series, "Growth over the whole time")
        opening.append(Chart(f"By {study.facts['by']}", chart))
    local = []
    for row in _largest(study, MAX_CHARTS):
        levels = study.index.filter(segment=row["segment"]).select("index", "low", "high").to_numpy()
        chart = charts.indexes(dates, levels, {"The market": market["index"].to_numpy()})
        local.append(Chart(f"{row['segment']}: {row['sales']:,} sales", chart))
    lead = "Each is shrunk towards the market's index, and the more so the fewer its sales."
    sections = [Section("", [*opening, growth_table(study)]), Section("The largest segments", local, lead)]
    return Chapter("Price index", "How prices have moved", sections)
