"""The report on a book of homes or mortgages."""

import polars as pl

from hedona.report import charts
from hedona.report.formatting import Money, label, percent
from hedona.report.page import Block, Chapter, Chart, Facts, Section, Table, Text
from hedona.report.review import homes_to_check
from hedona.report.studies.rows import Row, money_for, naming, tabulate
from hedona.studies.portfolio import Portfolio

_SOURCES = {
    "market": "The market's level",
    "districts": "Whole districts",
    "homes": "Each home's own",
    "history": "Their earlier prices",
}


def _scenario(fall: float) -> str:
    return f"After a {100 * fall:g}% fall" if fall else "As valued"


def _money(portfolio: Portfolio, unit: str) -> Money:
    return money_for(portfolio.tables["values"]["value"], unit)


def total_sentence(portfolio: Portfolio, unit: str) -> str:
    money = _money(portfolio, unit)
    today = portfolio.rows("total")[0]
    return (
        f"The total value is {money.short(today['value'])}. Its {100 * portfolio.facts['level']:g}% range, which allows"
        f" for the errors that homes share, is {money.short(today['low'])} to {money.short(today['high'])}."
    )


def doubled_sentence(portfolio: Portfolio) -> str:
    doubled = portfolio.facts.get("doubled", 0)
    return f"Rows that only repeat an earlier one, and count once: {doubled:,}." if doubled else ""


def verdict(portfolio: Portfolio, unit: str) -> str:
    """What the book is worth, and how its loans stand."""
    money = _money(portfolio, unit)
    book = portfolio.tables["values"]
    today, *stressed = portfolio.rows("total")
    valued = book["value"].count()
    sentences = list(filter(None, [total_sentence(portfolio, unit), doubled_sentence(portfolio)]))
    if valued < len(book):
        sentences.append(f"Rows that could not be valued, and are in no figure: {len(book) - valued:,}.")
    if "balance" not in today:
        return " ".join(sentences)

    loans = book["ltv"].count()
    sentences.append(
        f"The {loans:,} loans come to {percent(today['ltv'])} of their homes' value."
        f" Loans above their home's value: {today['loans_over_100']:,}."
    )
    sentences += [
        f"{_scenario(row['fall'])}: {row['loans_over_100']:,}, by {money.short(row['shortfall'])} in all."
        for row in stressed
    ]
    if loans < valued:
        sentences.append(f"Homes with no usable balance: {valued - loans:,}.")
    return " ".join(sentences)


def totals_table(portfolio: Portfolio, unit: str) -> Table | None:
    def cells(row: Row) -> dict[str, str]:
        shown = {
            "": _scenario(row["fall"]),
            "Value": money.short(row["value"]),
            f"{100 * portfolio.facts['level']:g}% range": f"{money.short(row['low'])} to {money.short(row['high'])}",
        }
        if "balance" not in row:
            return shown
        return shown | {
            "Balance": money.short(row["balance"]),
            "LTV": percent(row["ltv"]),
            "Loans over 100%": f"{row['loans_over_100']:,}",
            "Their shortfall": money.short(row["shortfall"]),
        }

    money = _money(portfolio, unit)
    return tabulate("The total", map(cells, portfolio.rows("total")), wide=True)


def _bands_by_fall(portfolio: Portfolio) -> dict[str, list[Row]]:
    bands = portfolio.ltv_bands
    if bands is None:
        return {}
    return {_scenario(rows["fall"][0]): rows.to_dicts() for rows in bands.partition_by("fall")}


def band_tables(portfolio: Portfolio, unit: str) -> list[Table | None]:
    def cells(row: Row) -> dict[str, str]:
        return {
            "LTV": label(row["band"]),
            "Loans": f"{row['loans']:,}",
            "Balance": money.short(row["balance"]),
            "Share": percent(row["share"]),
            "Loans, at the low end": f"{row['loans_at_low_end']:,}",
        }

    money = _money(portfolio, unit)
    return [tabulate(scenario, map(cells, rows)) for scenario, rows in _bands_by_fall(portfolio).items()]


def _to_check(portfolio: Portfolio, unit: str) -> Section:
    values = portfolio.tables["values"]
    # The columns before the value are those that name a home.
    id_count = values.columns.index("value")
    named = values.with_columns(home=pl.concat_str(pl.nth(range(id_count)), separator=" ", ignore_nulls=True))
    return homes_to_check(named, _money(portfolio, unit), naming(portfolio))


def portfolio_chapter(portfolio: Portfolio, unit: str) -> Chapter:
    """The total and where its doubt comes from, then the loans."""
    money = _money(portfolio, unit)
    today = portfolio.rows("total")[0]
    headline = [(name, money.short(today[key])) for name, key in (("Value", "value"), ("Low", "low"), ("High", "high"))]
    if "balance" in today:
        headline += [("Balance", money.short(today["balance"])), ("LTV", percent(today["ltv"]))]
    errors = portfolio.facts["errors"]
    doubt = Chart(
        "Where the total may be off",
        charts.bars([_SOURCES[source] for source in errors], list(errors.values()), percent, "Standard error"),
        "The homes' own errors mostly cancel. What they share does not.",
    )
    values = portfolio.tables["values"]["value"].drop_nulls().to_numpy()
    spread = Chart("The homes' values", charts.price_spread(values, money, "Value", "Homes"))
    opening: list[Block | None] = [Text(verdict(portfolio, unit)), Facts(headline, headline=True)]

    loans: list[Block | None] = [*band_tables(portfolio, unit)]
    by_fall = _bands_by_fall(portfolio)
    if by_fall:
        names = [label(row["band"]) for row in next(iter(by_fall.values()))]
        shares = {scenario: [row["share"] or 0 for row in rows] for scenario, rows in by_fall.items()}
        loans.append(Chart("Share of the balance", charts.grouped_bars(names, shares)))
    lead = "LTV is the balance over the value. The last column takes each home at the low end of its own range."
    sections = [
        Section("", [*opening, totals_table(portfolio, unit), doubt, spread]),
        _to_check(portfolio, unit),
        Section("Loans", loans, lead),
    ]
    return Chapter("Portfolio", "The book as a whole", sections)
