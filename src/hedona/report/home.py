"""The report on a home, and the summary that comes before several."""

import base64
import io
import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from hedona.core.homes import Homes, Kind, Tag
from hedona.pictures.decoding import open_picture
from hedona.report import charts, maps
from hedona.report.adjustments import adjustment_grid
from hedona.report.formatting import (
    BLANK,
    Money,
    day,
    entry,
    entry_under,
    flag_sentences,
    label,
    number,
    percent,
    sales_period,
    source_label,
)
from hedona.report.green_profile import green_section
from hedona.report.page import Block, Chapter, Chart, Facts, Pictures, Points, Section, Signature, Table, Text, Verdict
from hedona.report.studies.portfolio import total_sentence
from hedona.studies.green.what_if import Retrofit
from hedona.studies.portfolio import Portfolio
from hedona.valuation.valuations import Valuation
from hedona.valuation.valuer import Valuer

MAX_DRIVERS = 9
MAX_CHARACTERS = 1500
MAX_LISTED = 100
_PICTURES = {"photos": ("Photo", 9), "aerial": ("From the air", 1), "street": ("The street", 2)}
_THUMBNAIL = 480
_LAYOUT_TAGS = re.compile(r"</?(?:br|p|b|i|em|strong|ul|li)\s*/?>", re.IGNORECASE)


def home_name(home: Homes) -> str:
    return f"Home in row {home.rows[0] + 1}" if home.ids is None or home.ids[0] is None else f"Home {home.ids[0]}"


def _verdict(valuation: Valuation, level: float, money: Money) -> Verdict:
    figures = valuation.figures
    value, low, high = figures["value"], figures["low"], figures["high"]
    facts = [("Valued as of", day(figures["as_of"]))] if figures["as_of"] else []
    facts.append(("Expected spread (FSD)", "±" + percent(figures["fsd"])))
    areas = [area for area in valuation.home.tagged(Tag.AREA).values() if area.values[0] > 0 and area.unit]
    facts += [(f"Per {area.unit}", Money.of(rate := value / area.values[0], money.unit)(rate)) for area in areas[:1]]
    if figures["last_sale_price"]:
        when = f", {day(figures['last_sale_date'])}" if figures["last_sale_date"] else ""
        facts.append(("Last recorded price", money(figures["last_sale_price"]) + when))
    place = (value - low) / (high - low) if high > low else 0.5
    return Verdict(money(value), money(low), money(high), place, f"{100 * level:g}%", figures["confidence"], facts)


def _thumbnail(path: str) -> str:
    """Encoding it afresh also leaves behind the camera's position and other metadata."""
    picture, jpeg = open_picture(path, _THUMBNAIL), io.BytesIO()
    picture.thumbnail((_THUMBNAIL, _THUMBNAIL))
    picture.info.clear()
    picture.save(jpeg, "JPEG", quality=80)
    return base64.b64encode(jpeg.getvalue()).decode()


def _particulars(home: Homes) -> Iterator[Block]:
    pictures = [
        (f"{caption} {place}" if kind == "photos" else caption, _thumbnail(path))
        for kind, (caption, most) in _PICTURES.items()
        if f"@{kind}" in home.of_kind(Kind.PICTURES)
        for place, path in enumerate(sorted(home.columns[f"@{kind}"].values[0] or ())[:most], 1)
    ]
    if pictures:
        yield Pictures(pictures)
    # The wording of a compound cell is only its words, with the numbers taken out.
    stated = {n: c for n, c in home.of_modality("attributes", "location").items() if not n.endswith("(wording)")}
    plain = {name: c for name, c in stated.items() if c.kind in (Kind.NUMBER, Kind.CATEGORY) and not c.missing[0]}
    pairs = [(label(name), entry(column, column.values[0])) for name, column in plain.items()]
    if home.position is not None and np.isfinite(home.position).all():
        pairs.append(("Position", ", ".join(number(angle, 5) for angle in home.position[0])))
    yield Facts(pairs)
    for name, column in home.of_kind(Kind.TEXT).items():
        if text := _LAYOUT_TAGS.sub(" ", column.values[0] or "").strip():
            yield Text(f"{label(name)}: {text[:MAX_CHARACTERS]}{'…' * (len(text) > MAX_CHARACTERS)}", "quote")


def _reasons(valuation: Valuation, money: Money) -> Section:
    assert valuation.typical_value is not None
    typical, value = (round(amount, money.places) for amount in (valuation.typical_value, valuation.figures["value"]))
    leading = valuation.drivers[:MAX_DRIVERS]
    steps = [(source_label(driver.source, valuation.home), round(driver.amount, money.places)) for driver in leading]
    entries = [entry_under(driver.source, valuation.home) for driver in leading]
    rest = value - typical - sum(amount for _, amount in steps)
    if len(leading) < len(valuation.drivers):
        steps.append(("All else", rest))
    elif steps:
        # What rounding left over goes to the largest step, so that the column adds up.
        steps[0] = (steps[0][0], steps[0][1] + rest)
    rows = [[name, own, money(amount, signed=True)] for (name, amount), own in zip(steps, [*entries, ""], strict=False)]
    rows = [["A typical home", "", money(typical)], *rows, ["This home", "", money(value)]]
    chart = charts.waterfall(("A typical home", typical), steps, "This home", money)
    return Section(
        "What drives the value",
        [
            Chart("From a typical home to this one", chart),
            Table("Drivers", ["", "This home", "Effect"], rows, totals=(0, len(rows) - 1)),
        ],
        "A typical home has the middling features and location of the sales. Each step is what one difference adds.",
    )


def _comparables(valuer: Valuer, valuation: Valuation, money: Money) -> Section | None:
    comparables, subject, sold_at = valuation.comparables, valuation.home.position, valuer.model.sales.position
    if not comparables:
        return None
    adjusted = np.array([comparable["adjusted_price"] for comparable in comparables])
    numbers = [place for place, comparable in enumerate(comparables, 1) if comparable["distance_m"] is not None]
    blocks: list[Block] = []
    if numbers and subject is not None and sold_at is not None:
        near = sold_at[[valuation.sales[place - 1] for place in numbers]]
        chart = maps.comparables_map(subject[0], near, numbers, sold_at)
        blocks.append(Chart("Where they are", chart, "The star is this home, and pale dots are other sales."))
    else:
        rows = [
            [f"Sale {n}", str(c["id"]), money(c["price"]), money(c["adjusted_price"])]
            for n, c in enumerate(comparables, 1)
        ]
        blocks.append(
            Table("The sales", ["", "Reference", "Price", "Adjusted"], rows, "There are no positions to map.", 2)
        )
    figures, prices = valuation.figures, np.array([comparable["price"] for comparable in comparables])
    chart = charts.adjusted_prices(prices, adjusted, (figures["low"], figures["value"], figures["high"]), money)
    blocks.append(
        Chart(
            "Their prices, before and after adjustment", chart, "The line is this home's value, and the band its range."
        )
    )
    lead = f"The {len(prices)} sales most like this home. Adjusted, their median is {money(np.median(adjusted))}."
    return Section("Comparable sales", [*blocks, adjustment_grid(valuer.model, valuation, money)], lead)


def _basis(valuer: Valuer) -> Section:
    accuracy, period = valuer.accuracy, sales_period(valuer.model.sales)
    words = (
        f"This is a statistical estimate from {accuracy['sales']:,} recorded prices{f' ({period})' if period else ''}, "
        f"made without an inspection. On sales that it had not seen, the model's median error was "
        f"{percent(accuracy['mdape'])}, and {percent(accuracy['ppe10'], 0)} of its values were within 10% of the "
        "price. The range is set from those errors. A home's own earlier price plays no part in its value."
    )
    return Section("Basis of this valuation", [Text(words), Signature()])


def home_chapter(
    valuer: Valuer, valuation: Valuation, level: float, retrofit: Retrofit | None, money: Money
) -> Chapter:
    home = valuation.home
    notes = flag_sentences(valuation.flags)
    if valuation.figures["value"] is None:
        return Chapter("Valuation report", home_name(home), [Section("No value", [Points(notes)])])
    sections = [
        Section("", [_verdict(valuation, level, money)]),
        Section("Points to check", [Points(notes)]) if notes else None,
        Section("The home", list(_particulars(home))),
        _reasons(valuation, money),
        _comparables(valuer, valuation, money),
        green_section(valuer.model, valuation, retrofit, money),
        _basis(valuer),
    ]
    return Chapter("Valuation report", home_name(home), [section for section in sections if section])


def summary_chapter(values: pl.DataFrame, pages: int, money: Money, portfolio: Portfolio | None = None) -> Chapter:
    """`values` has a row for every home, with its name under `home`. The first `pages` are reported in full."""
    amounts, doubtful = values["value"].drop_nulls(), int((values["confidence"].fill_null("low") == "low").sum())
    facts = [("Homes valued", f"{len(amounts):,}"), ("Total value", money.short(float(amounts.sum())))]
    facts += [("Median value", money(amounts.median())), ("Low confidence or no value", f"{doubtful:,}")]
    listed = values.head(max(MAX_LISTED, pages)).select("home", "confidence", "flags", "value", "low", "high")
    rows = [
        [name or BLANK, label(grade or BLANK), flags, *map(money, rest)] for name, grade, flags, *rest in listed.rows()
    ]
    words = f"The figures above cover all {len(values):,} homes. The list has the first {len(rows)}. " * (
        len(rows) < len(values)
    )
    words += f"Full reports follow for the first {pages}." * (pages < len(values))
    table = Table("", ["Home", "Confidence", "Flags", "Value", "Low", "High"], rows, text_columns=3)
    total = None if portfolio is None else Text(total_sentence(portfolio, money.unit))
    blocks = [Facts(facts, headline=True), total, Text(words) if words else None, table]
    return Chapter("Valuation report", f"{len(values):,} homes", [Section("", blocks)])
