"""The report on a model: its data, how well it does out of fold, and what it is built on."""

from collections import Counter, defaultdict
from functools import partial

import numpy as np

from hedona.core.homes import Homes
from hedona.metrics.ratio_study import ratio_study
from hedona.report import charts, maps
from hedona.report.formatting import label, number, percent, sales_period
from hedona.report.labels import header_words
from hedona.report.language import Language
from hedona.report.page import Block, Chapter, Chart, Facts, Section, Table
from hedona.report.ratios import MIN_SALES_A_SEGMENT, failed_standards, ratio_section
from hedona.report.sources import sources_section
from hedona.report.studies.rows import Row
from hedona.studies.evaluation.segments import usual_segments
from hedona.studies.market_kind import market_kind
from hedona.tables.schema import Role
from hedona.valuation.intervals.missing_data import hiding
from hedona.valuation.price_model import PriceModel
from hedona.valuation.valuer import Valuer

LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
BANDS = 5
MAX_PROBES = 2000


def _is_mapped(sales: Homes) -> bool:
    return sales.position is not None and bool(np.isfinite(sales.position).any())


def _columns(valuer: Valuer, is_all: bool) -> Table:
    by_role, fields = defaultdict(list), valuer.pipeline.schema.fields
    for field in fields:
        if field.role is not Role.IGNORE:
            by_role[header_words(field.role)[0]].append(field.header + (f" ({field.note})" if field.note else ""))
    derived = valuer.model.sales.of_modality("photos", "aerial", "street", "surroundings")
    by_role["Measured"] = [label(name) for name in derived if not name.startswith("@")]
    rows = [[role, ", ".join(headers)] for role, headers in by_role.items() if headers]
    note = "No row and no column was left out." if is_all else ""
    return Table("Columns used", ["Read as", "Column"], rows, note, text_columns=2, wide=is_all)


def _left_out(valuer: Valuer, language: Language) -> Table | None:
    reasons = Counter(valuer.excluded["reason"])
    rows = [
        [f"{count:,} {language.words['sale' if count == 1 else 'sales']}", reason]
        for reason, count in reasons.most_common()
    ]
    ignored = [field for field in valuer.pipeline.schema.fields if field.role is Role.IGNORE]
    rows += [[f"Column {field.header}", field.note or "left out on request"] for field in ignored]
    note = "The model's excluded.csv lists each one." if reasons else ""
    return Table("Left out", ["What", "Why"], rows, note, text_columns=2) if rows else None


def _data(valuer: Valuer, language: Language) -> Section:
    say, money = language.say, language.money
    sales, index = valuer.model.sales, valuer.market_index
    assert sales.prices is not None
    period, shown = sales_period(sales), []
    if sales.position is not None and _is_mapped(sales):
        shown.append(Chart(say("The {sales}, by {price}"), maps.price_map(sales.position, sales.prices, money)))
    if index is not None:
        chart = charts.over_time(index["date"].to_numpy(), index["index"].to_numpy(), say("Latest {sale} = 100"))
        shown.append(Chart("Market index", chart, say("The {price} of a like home over time.")))
    if len(shown) < 2:
        shown.append(
            Chart(
                say("The spread of {price}s"), charts.price_spread(sales.prices, money, say("{Price}"), say("{Sales}"))
            )
        )
    median = f"{money(np.median(sales.prices))} {language.per_period}".strip()
    lead = f"{len(sales):,} {say('{sales}')}{f' from {period}' if period else ''}, at a median of {median}."
    lead += "" if _is_mapped(sales) else " They have no coordinates, so there is no map."
    lead += " Their dates show no trend, so there is no market index." if period and index is None else ""
    left_out = _left_out(valuer, language)
    return Section("The data", [_columns(valuer, left_out is None), left_out, *shown], lead)


def _accuracy(model: PriceModel, language: Language) -> Section:
    say, money = language.say, language.money
    sales = model.sales
    assert sales.prices is not None
    errors = np.expm1(-model.errors)
    values, log_prices = sales.prices * (1 + errors), sales.log_prices
    inside = {}
    for level in LEVELS:
        low, high = model.held_out_ranges(level)
        inside[level] = (low <= log_prices) & (log_prices <= high)
    rows = [
        [
            f"{money.short(float(f'{values[band].min():.3g}'))} to {money.short(float(f'{values[band].max():.3g}'))}",
            f"{len(band):,}",
            percent(np.median(np.abs(errors[band]))),
            percent(np.median(errors[band]), signed=True),
            percent(inside[0.9][band].mean(), 0),
        ]
        for band in np.array_split(np.argsort(values), BANDS)
    ]
    # Over all the sales the ranges hold by construction, so the test is whether they do in each part of the market.
    thirds = zip(
        ("Cheapest third", "Middle third", "Dearest third"), np.array_split(np.argsort(values), 3), strict=True
    )
    held = {name: [float(holds[some].mean()) for holds in inside.values()] for name, some in thirds}
    blocks: list[Block] = [
        Chart("Prices against values", charts.against_prices(values, sales.prices, money)),
        Chart(
            "Calibration of the ranges",
            charts.calibration(LEVELS, held),
            say("Ranges are set on all the {sales}. Each third should follow the dashed line too."),
        ),
        Table("By value", ["Value", say("{Sales}"), "Median error", "Bias", "In 90% range"], rows),
    ]
    if sales.position is not None and _is_mapped(sales):
        note = "Red is valued too high and blue too low. A patch of one colour is a place that the model misjudges."
        blocks.append(Chart("Errors by place", maps.error_map(sales.position, errors), note))
    return Section("Accuracy", blocks, say("Each {sale} was valued by a fit that had seen nothing of that property."))


def _ratio_studies(model: PriceModel) -> tuple[Row, list[Row]]:
    """The study of all the sales and, if that fails a measure, those of the market's segments."""
    sales = model.sales
    assert sales.prices is not None
    values = sales.prices * np.exp(-model.errors)
    study = partial(ratio_study, seed=model.fitted.seed, market=market_kind(sales))
    whole = study(sales.prices, values)
    by_segment = []
    for by, segments in usual_segments(sales, np.log(values)).items() if failed_standards(whole) else ():
        for place, count in enumerate(np.bincount(segments.places).tolist()):
            if count >= MIN_SALES_A_SEGMENT:
                inside = segments.places == place
                names = {"by": by, "segment": segments.names[place], "n": count}
                by_segment.append(names | study(sales.prices[inside], values[inside]))
    return whole, by_segment


def _modalities(model: PriceModel, language: Language) -> Section:
    sales, names, growths, rows = model.sales, [], [], []
    order = np.random.default_rng(model.fitted.seed).permutation(len(sales))
    for modality in sales.modalities:
        columns = sales.of_modality(modality)
        has = ~sales.lacking(columns)
        if not len(some := order[has[order]][:MAX_PROBES]):
            continue
        hidden = hiding(sales.take(some), list(columns), np.ones(len(some), bool))
        whole = np.abs(model.errors[some]).mean()
        without = np.abs(hidden.log_prices - model.predict(hidden, model.fitted.folds[some])).mean()
        names.append(label(modality))
        growths.append(float(without / max(whole, 1e-9) - 1))
        rows.append([names[-1], percent(has.mean(), 0), number(whole, 3), number(without, 3)])
    chart = charts.bars(names, growths, lambda growth: percent(growth, 0, signed=True))
    return Section(
        "What each kind of data adds",
        [
            Chart("Growth in error without it", chart),
            Table("Log MAE", ["", language.say("{Sales} that have it"), "With", "Without"], rows),
        ],
        "Homes that have each kind of data were valued again, out of fold, with it withheld. "
        "The model was not refitted, so this is what a home loses by lacking it.",
    )


def model_chapter(valuer: Valuer, language: Language, title: str) -> Chapter:
    accuracy, model = valuer.accuracy, valuer.model
    study, by_segment = _ratio_studies(model)
    headline = [
        (language.say("{Sales}"), f"{accuracy['sales']:,}"),
        ("Median error", percent(accuracy["mdape"])),
        ("Within 10%", percent(accuracy["ppe10"])),
        ("Log MAE", number(accuracy["log_mae"], 4)),
        ("Log RMSE", number(accuracy["log_rmse"], 4)),
    ]
    sections = [
        _data(valuer, language),
        _accuracy(model, language),
        ratio_section(study, by_segment),
        _modalities(model, language),
        sources_section(valuer),
    ]
    opening = Section("", [Facts(headline, headline=True), failed_standards(study, is_rent=language.quotation.is_rent)])
    return Chapter("Model report", title, [opening, *sections], language.data_line)
