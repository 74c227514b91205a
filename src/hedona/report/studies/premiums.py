"""The report on `hedona green`."""

from dataclasses import replace

from hedona.report import charts
from hedona.report.formatting import BLANK, MINUS, Money, is_known, label, number, percent
from hedona.report.page import Block, Chapter, Chart, Facts, Points, Section, Table, Text
from hedona.report.studies.rows import (
    MAX_LISTED,
    Naming,
    Row,
    figures,
    first_rows,
    grouped,
    interval,
    money_for,
    naming,
    tabulate,
)
from hedona.studies.green import ASSUMPTIONS, GreenStudy
from hedona.studies.green.clustered_ols import LEVEL
from hedona.studies.green.premium import FOUND
from hedona.studies.green.tables import RESALES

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
            "Per": "average step" if row["order"] else row["per"].replace("-", MINUS),
            "Verdict": name(row["verdict"]),
            "Premium": _points(row["premium_pct"], 2),
            "95% interval": interval(row["low_pct"], row["high_pct"], 2, "%", signed=True),
            "On the median price": money.rounded(row["premium"], signed=True),
            "Sales": f"{row['n']:,}",
        }
        for row in study.rows("premiums")
    ]
    note = "Verdicts allow for the number of attributes tested, so an interval alone can suggest more than its verdict."
    return tabulate(title, rows, note if len(rows) > 1 else "", text_columns=3)


def _scale_notes(study: GreenStudy, named: Naming) -> list[str]:
    """The order in which each attribute's grades were read, and the sales that could not be compared."""
    notes = []
    for row in study.rows("premiums"):
        name = named(row["attribute"])
        if row["order"]:
            notes.append(f"'{name}' is read from worst to best as {row['order']} ({row['scale']}).")
        if row["unrated"]:
            cells = f": {row['unrated_cells']}" if row["unrated_cells"] else ""
            notes.append(f"{row['unrated']:,} sales have no value of '{name}', and are not compared{cells}.")
        if row["unplaced"]:
            notes.append(f"{row['unplaced']:,} sales lie in no area, and are not compared on '{name}'.")
    if study.facts["screened_out"]:
        notes.append(f"{study.facts['screened_out']:,} records are duplicated, faulty or no sale, and are left out.")
    return notes


def _cautions(study: GreenStudy, name: Naming) -> list[str]:
    """What the sales do not record, said once for the attributes that it concerns."""
    cautions = []
    for causes, rows in grouped(study.rows("premiums"), "not_controlled").items():
        if causes:
            names = ", ".join(f"'{name(row['attribute'])}'" for row in rows)
            cautions.append(
                f"Not controlled: {causes.replace('; ', ', ')}. Whatever goes with that is in the premium of {names}."
            )
    return cautions


def terminal_notes(study: GreenStudy) -> list[str]:
    """What `hedona green` says straight after the premiums."""
    return [*_cautions(study, str), *_scale_notes(study, str)]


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
    return tabulate(title, rows, text_columns=3, wide=True)


def _sensitivity_table(study: GreenStudy, name: Naming = label) -> Table | None:
    rows = [
        {
            "Attribute": name(row["attribute"]),
            "Strongest recorded factor": name(row["strongest_control"] or BLANK),
            "Its strength": _points(row["strongest_control_pct"], signed=False),
            "Strength that would erase the premium": _points(row["robustness_pct"], signed=False),
        }
        for row in study.rows("premiums")
        if is_known(row["robustness_pct"])
    ]
    note = "A factor's strength is the share of the leftover variance that it explains, of both attribute and price."
    return tabulate("Could something unrecorded erase it?", rows, note, text_columns=2, wide=True)


def _with_interval(row: Row) -> str:
    if not is_known(row["premium_pct"]):
        return BLANK
    return f"{_points(row['premium_pct'], 2)} ({interval(row['low_pct'], row['high_pct'], 2, signed=True)})"


def _listing(title: str, estimates: list[Row], key: str, name: Naming, note: str = "") -> Table | None:
    """A row for each method, specification, tier or level, with its sales where they differ."""
    rows = [
        {"Attribute": name(row["attribute"]), key.capitalize(): row[key]}
        | ({"Sales": f"{row['n']:,}"} if "n" in row else {})
        | {"Premium": _with_interval(row)}
        for row in estimates
    ]
    return tabulate(title, rows, note, text_columns=2, wide=True)


def _specification_table(study: GreenStudy, name: Naming = label) -> Table | None:
    note = "The reported interval runs from the lowest of these ends to the highest."
    return _listing("Specifications", study.rows("specifications"), "specification", name, note)


def _step_table(study: GreenStudy, name: Naming = label) -> Table | None:
    rows = [
        {
            "Attribute": name(row["attribute"]),
            "Step": f"{row['from']} to {row['to']}",
            "Rests on": row["basis"],
            "Premium": _with_interval(row),
        }
        for row in study.rows("steps")
    ]
    return tabulate("Step by step", rows, "What-ifs and a home's report use these figures.", text_columns=3, wide=True)


def _difference(p_value: float | None) -> str:
    if p_value is None:
        return "The groups cannot be tested against each other."
    finding = "differ" if p_value < 1 - LEVEL else "cannot be told apart"
    return f"The groups' premiums {finding} (p {'< 0.001' if p_value < 0.001 else f'= {p_value:.3f}'})."


def _group_table(rows: list[Row], name: Naming) -> Table | None:
    """One attribute by one column. Groups without a figure are only counted, unless no group has one."""
    measured = [row for row in rows if is_known(row["premium_pct"])] or rows[:MAX_LISTED]
    note = _difference(rows[0]["p_difference"])
    if len(measured) < len(rows):
        note += f" {len(rows) - len(measured):,} more groups have too few sales to tell, and are in groups.csv."
    return _listing(f"By {rows[0]['by']}", measured, "group", name, note)


def _group_tables(study: GreenStudy, name: Naming = label) -> list[Table | None]:
    by_column = grouped(study.rows("groups"), "by").values()
    return [_group_table(rows, name) for own in by_column for rows in grouped(own, "attribute").values()]


def _total_cells(total: Row, money: Money) -> dict[str, str]:
    """Gains and discounts are shown apart, since nobody retrofits a home downwards."""
    cells = {"Homes": f"{total['homes']:,}", "Their value": money.short(total["value"])}
    if total["gain_moving_up"] or not total["discount_moving_down"]:
        cells["Gain, moving up"] = money.short(total["gain_moving_up"])
    if total["discount_moving_down"]:
        cells["Discount, moving down"] = money.short(-total["discount_moving_down"])
    if total["homes_left_out"]:
        cells["Homes left out"] = f"{total['homes_left_out']:,}"
    return cells


def _label_cells(row: Row, homes: str, money: Money) -> dict[str, str]:
    has_gain = is_known(row["gain"])
    cells = {
        "Homes": homes,
        "Count": f"{row['homes']:,}",
        "Value": money.rounded(row["value"]),
        "Gain": money.rounded(row["gain"], signed=True),
        "95% interval": f"{money.rounded(row['low'], True)} to {money.rounded(row['high'], True)}"
        if has_gain
        else BLANK,
    }
    if "cost" in row:
        cells["Net of cost"] = money.rounded(row["net_gain"], signed=True)
    if "loan" in row:
        before, after = (_points(row[key], signed=False) for key in ("ltv_before_pct", "ltv_after_pct"))
        cells["LTV"] = f"{before} to {after}" if is_known(row["ltv_before_pct"]) else BLANK
    return cells


def _what_if_notes(study: GreenStudy, total: Row) -> str:
    notes = [] if "cost" in total else ["Gains are before the cost of the work."]
    if total.get("homes_without_cost"):
        notes.append(f"The net gain leaves out {total['homes_without_cost']:,} homes without a cost.")
    if total.get("homes_without_loan"):
        notes.append(f"The LTV leaves out {total['homes_without_loan']:,} homes without a loan.")
    if study.facts["unrated_homes"]:
        notes.append(f"The homes without a rating say: {study.facts['unrated_homes']}.")
    if total["verdict"] not in FOUND:
        notes.append(f"Do not rely on these figures. The study's finding is: {total['verdict']}.")
    return " ".join(notes)


def _move(row: Row) -> str:
    if not row["from"]:
        return str(row["status"]).capitalize()
    return f"Already {row['to']}" if row["from"] == row["to"] else f"{row['from']} to {row['to']}"


def _label_table(study: GreenStudy, money: Money, name: Naming) -> Table | None:
    """The what-if by present label, with a last row for all the homes that have a figure."""
    if not study.rows("what_if_total"):
        return None
    (total,) = study.rows("what_if_total")
    rows = [_label_cells(row, _move(row), money) for row in study.rows("what_if_by_label")]
    rows.append(_label_cells(total, "All with a figure", money))
    title = f"What-if for {name(total['attribute'])}, with the target: {total['to']}"
    table = tabulate(title, rows, _what_if_notes(study, total), wide=True)
    return table and replace(table, totals=[len(rows) - 1])


def terminal_premiums(study: GreenStudy) -> Table | None:
    """What `hedona green` prints first."""
    return _premium_table(study, _money(study, study.price_unit), "Premiums", str)


def terminal_tables(study: GreenStudy) -> list[Table | None]:
    """The rest of what `hedona green` prints. The report draws the methods, tiers and levels as charts."""
    money = _money(study, study.price_unit)
    return [
        _listing("Methods", study.rows("methods"), "method", str),
        _specification_table(study, str),
        _listing("By value tier", study.rows("tiers"), "tier", str),
        *_group_tables(study, str),
        _listing("By level, against the commonest", study.rows("levels"), "level", str),
        _step_table(study, str),
        _check_table(study, "Checks", str),
        _sensitivity_table(study, str),
        _label_table(study, money, str),
        tabulate("In all", [_total_cells(total, money) for total in study.rows("what_if_total")], text_columns=0),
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
    chart = charts.intervals(list(map(naming(study), estimated)), series, "Premium")
    note = "The raw gap also holds whatever else comes with green, such as age and location."
    return Chart("Three ways to measure it", chart, note)


def _charts(study: GreenStudy) -> Section:
    named = naming(study)
    blocks: list[Block | None] = [_methods_chart(study)]
    levels = [row for row in study.rows("levels") if is_known(row["premium_pct"])]
    for name, rows in grouped(levels, "attribute").items():
        chart = charts.intervals([row["level"] for row in rows[::-1]], {"": figures(rows[::-1], *_ESTIMATE)}, "Premium")
        blocks.append(Chart(f"{named(name)}, by level", chart, "Against the level that is set at 0."))
    for name, rows in list(grouped(study.rows("tiers"), "attribute").items())[:MAX_PANELS]:
        chart = charts.intervals([label(row["tier"]) for row in rows], {"": figures(rows, *_ESTIMATE)}, "Premium")
        blocks.append(Chart(f"{named(name)}, by value tier", chart))
    resold = [row for row in study.rows("methods") if row["method"] == RESALES]
    note = "Each home is compared with itself. Whatever other work was done between its sales is in the figure."
    blocks += [_listing("Homes resold at another rating", resold, "method", named, note), _step_table(study, named)]
    return Section("In detail", [*blocks, *_group_tables(study, named)], "Lines are 95% intervals.")


def _home(row: Row) -> str:
    return ", ".join(dict.fromkeys(filter(None, [row["home"], row.get("address")])))


def _what_if(study: GreenStudy, money: Money) -> Section:
    totals = [_total_cells(total, money) for total in study.rows("what_if_total")]
    blocks: list[Block | None] = [Facts(list(cells.items()), headline=True) for cells in totals]
    blocks.append(_label_table(study, money, naming(study)))
    homes = [row for row in study.rows("what_if") if row["gain"]]
    rows = [
        [
            _home(row),
            f"{row['from']} to {row['to']}",
            money.rounded(row["value"]),
            *(money.rounded(row[key], signed=True) for key in ("gain", "low", "high")),
        ]
        for row in homes[:MAX_LISTED]
    ]
    blocks.append(
        first_rows(
            "The largest gains", ["Home", "Change", "Value", "Gain", "Low", "High"], rows, len(homes), "what_if", 2
        )
    )
    return Section("What if they were retrofitted", blocks)


def _screens(study: GreenStudy, money: Money) -> Section:
    claims = study.rows("greenwashing")
    bargains = study.rows("bargains")
    rows = [
        [_home(row), row["claims"] or BLANK, row["certificate"] or BLANK, row["reason"]] for row in claims[:MAX_LISTED]
    ]
    doubtful = first_rows(
        "Claims that outrun the evidence", ["Home", "Claims", "Rating", "Why"], rows, len(claims), "greenwashing", 4
    )
    rows = [
        [
            _home(row),
            row["certificate"] or BLANK,
            money(row["price"]),
            money.rounded(row["value"]),
            f"{number(row['discount_pct'], 0)}%",
        ]
        for row in bargains[:MAX_LISTED]
    ]
    header = ["Home", "Rating", "Price", "Value", "Below value by"]
    has_ratings = any(row["certificate"] for row in bargains)
    if not has_ratings:
        header, *rows = ([cells[0], *cells[2:]] for cells in (header, *rows))
    cheap = first_rows(
        "Green homes offered below their value", header, rows, len(bargains), "bargains", 1 + has_ratings
    )
    return Section("Screens", [doubtful, cheap], "These are leads to look into, and prove nothing about a listing.")


def premiums_chapter(study: GreenStudy, unit: str) -> Chapter:
    """The premiums, what they rest on, and what follows from them for single homes."""
    money = _money(study, unit)
    name = naming(study)
    lead = "How much more is paid for a greener home that is otherwise alike, by double machine learning."
    cautions = [Text(caution, "warning") for caution in _cautions(study, name)]
    notes = _scale_notes(study, name)
    checks = [
        _check_table(study, name=name),
        _specification_table(study, name),
        _sensitivity_table(study, name),
        Text(ASSUMPTIONS),
    ]
    sections = [
        Section("", [_premium_table(study, money, name=name), *cautions, Points(notes) if notes else None], lead),
        _charts(study),
        Section("Checks and assumptions", checks),
        _what_if(study, money),
        _screens(study, money),
    ]
    return Chapter("Green premium", "What green is worth", sections)
