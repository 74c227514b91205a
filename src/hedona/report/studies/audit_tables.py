"""An audit's tables, as both the terminal and the report show them."""

from hedona.report.formatting import BLANK, Money, label, number, percent
from hedona.report.page import Table
from hedona.report.ratios import ratio_table
from hedona.report.studies.rows import MAX_LISTED, Row, first_rows, interval, naming, tabulate, with_alerts
from hedona.studies.audit import Audit
from hedona.studies.audit.checks import FAIL, TITLES
from hedona.studies.audit.review import COMPARABLES
from hedona.studies.audit.strata import VALUE

MAX_ROWS = 24
_PLACES = {"median_ratio": ("Median ratio", 3), "cod": ("COD", 1), "prd": ("PRD", 3), "prb": ("PRB", 3)}
FAILED_MARK = "✗"


def checks(audit: Audit) -> Table | None:
    rows = [
        {"Check": TITLES[row["check"]], "Verdict": label(row["verdict"]), "Finding": row["finding"]}
        for row in audit.rows("checks")
    ]
    note = "A check fails only when the sales show it beyond chance. With few sales, a pass proves little."
    return with_alerts(tabulate("Checks", rows, note, text_columns=3, wide=True), lambda text: text == label(FAIL))


def judged(audit: Audit) -> Table | None:
    """The ratio study that the checks rest on."""
    study = audit.facts.get("judged")
    if study is None:
        return None
    sales = "sales since the values' date" if study["only_later_sales"] else "sales"
    return ratio_table(study, f"{study['n']:,} {sales}, after trimming {study['trimmed']:,} extreme ratios")


def untrimmed(audit: Audit) -> Table | None:
    rows = audit.rows("summary")
    return ratio_table(rows[0], f"All {rows[0]['n']:,} sales, untrimmed") if rows else None


def largest(rows: list[Row]) -> list[Row]:
    """As many of the largest groups as a table has room for, in their own order."""
    kept = sorted(range(len(rows)), key=lambda place: -rows[place]["n"])[:MAX_ROWS]
    return [rows[place] for place in sorted(kept)]


def strata(by: str, rows: list[Row]) -> Table | None:
    # Within one decile, value varies too little for a measure of vertical equity to mean anything.
    measures = {key: form for key, form in _PLACES.items() if by != VALUE or key not in ("prd", "prb")}

    def cells(row: Row) -> dict[str, str]:
        shown = {"": row["stratum"], "Sales": f"{row['n']:,}"}
        for key, (name, places) in measures.items():
            mark = f"{FAILED_MARK} " if row[f"{key}_pass"] is False else ""
            shown[name] = f"{mark}{number(row[key], places)}\n{interval(row[f'{key}_low'], row[f'{key}_high'], places)}"
        return shown | {"Median miss of the price paid": percent(row["mdape_as_paid"])}

    note = f"The largest {MAX_ROWS} of {len(rows)}. All are in summary_trimmed.csv." if len(rows) > MAX_ROWS else ""
    table = tabulate(f"By {by}", map(cells, largest(rows)), note, wide=True)
    return with_alerts(table, lambda text: text.startswith(FAILED_MARK))


def performance(by: str, rows: list[Row], level: float) -> Table | None:
    def cells(row: Row) -> dict[str, str]:
        return {
            "": label(row["group"]),
            "Sales": f"{row['n']:,}",
            "Hit rate": percent(row["hit_rate"]),
            "Median error": percent(row["mdape"]),
            "Within 10%": percent(row["ppe10"]),
            "Bias": percent(row["bias"], signed=True),
            f"In {100 * level:g}% range": percent(row.get("coverage")),
            "Over 20% too high": percent(row["over_20"]),
        }

    note = f"The last {MAX_ROWS} of {len(rows)}. All are in performance.csv." if len(rows) > MAX_ROWS else ""
    return tabulate(f"By {by}", map(cells, rows[-MAX_ROWS:]), note)


def drift(audit: Audit) -> Table | None:
    def cells(row: Row) -> dict[str, str]:
        return {
            "Input": naming(audit)(row["column"]),
            "Drifted": "Yes" if row["drifted"] else "No",
            "PSI": number(row["psi"], 2),
            "Missing before": percent(row["missing_before"], 0),
            "Missing now": percent(row["missing_now"], 0),
        }

    note = "PSI is the population stability index of the latest sales. Over 0.25 is a large shift."
    return tabulate("The inputs that have shifted most", map(cells, audit.rows("drift")[:MAX_LISTED]), note, 2)


def review(audit: Audit, money: Money) -> Table | None:
    def cells(row: Row) -> list[str]:
        ranks = [rank for rank in range(1, COMPARABLES + 1) if row[f"comparable_{rank}_id"] is not None]
        comparables = [f"{row[f'comparable_{n}_id']}: {money(row[f'comparable_{n}_adjusted_price'])}" for n in ranks]
        return [
            row["id"] or f"Row {row['row']}",
            label(row["confidence"]),
            money(row["estimate"]),
            f"{money.rounded(row['value'])}\n{money.rounded(row['low'])} to {money.rounded(row['high'])}",
            percent(row["beyond_range"], 0, signed=True),
            "\n".join(comparables) or BLANK,
        ]

    listed = audit.tables["review"]
    header = ["Home", "Confidence", "Estimate", "Model's value", "Beyond the range", "Comparables, adjusted"]
    return first_rows(
        "The furthest", header, list(map(cells, listed.head(MAX_LISTED).to_dicts())), len(listed), "review", 2
    )
