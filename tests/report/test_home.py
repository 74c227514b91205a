"""What a home's report and a summary say, as data before they become HTML."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import hedona
from hedona.core.options import Inputs
from hedona.report.home import home_chapter
from hedona.report.language import Language
from hedona.report.page import Table, Text
from hedona.valuation.terms import ALL_DRIVERS, Terms
from hedona.valuation.valuer import engine_of


def amount(cell):
    return float(re.sub(r"[^\d.-]", "", cell.split("\n")[0].replace("−", "-")) or 0)


def sections_of(valuer, home, **terms):
    terms = replace(Terms(comparables=5, drivers=ALL_DRIVERS), **terms)
    [valuations] = engine_of(valuer).value_table(home, Inputs(), terms)
    chapter = home_chapter(valuer, Language.of(valuer), valuations.by_home()[0], terms, None)
    return {section.title: section for section in chapter.sections}


def tables_of(section):
    return {block.title: block for block in section.blocks if isinstance(block, Table)}


def warnings_of(section):
    return " ".join(block.words for block in section.blocks if isinstance(block, Text) and block.style == "warning")


@pytest.fixture(scope="module")
def sales(town):
    """The area is given twice, and one sale alone has a moat."""
    return (
        town.sales[:300]
        .drop("description")
        .with_columns(size_sqft=(pl.col("area_m2") * 10.764).round(), moat=(pl.int_range(pl.len()) == 7).cast(int))
    )


@pytest.fixture(scope="module")
def model(sales):
    return hedona.Valuer("hedonic").fit(sales[:280], area="area_m2", currency="CHF")


@pytest.fixture(scope="module")
def sections(model, sales):
    return sections_of(model, sales[280:281], comparables=8)


def test_each_column_adds_up_to_the_adjusted_price_that_value_gives(model, sales, sections):
    grids = [table for title, table in tables_of(sections["Comparable sales"]).items() if "grid" in title]
    assert [len(grid.header) for grid in grids] == [6, 6]
    sums = []
    for grid in grids:
        first, last = grid.totals
        for column in range(2, len(grid.header)):
            sums.append(sum(amount(row[column]) for row in grid.rows[first:last]))
            assert sums[-1] == amount(grid.rows[last][column])
    assert sums == model.comparables(sales[280:281], 8)["adjusted_price"].to_list()


def test_a_rate_is_stated_once_and_gives_each_line(sections):
    [row] = [row for row in tables_of(sections["Comparable sales"])["Adjustment grid"].rows if "per m²" in row[0]]
    rate = amount(row[0].split("\n")[1])
    for cell in row[2:]:
        assert amount(cell) == pytest.approx(rate * (amount(row[1]) - amount(cell.split("\n")[1])), abs=50)


def test_an_area_that_is_given_twice_has_one_row(sections):
    steps = tables_of(sections["What drives the value"])["The steps"]
    grid = tables_of(sections["Comparable sales"])["Adjustment grid"]
    for table in (steps, grid):
        assert [row[0].split("\n")[0] for row in table.rows if row[0].startswith(("Area", "Size"))] == ["Area"]
    assert "“Area” includes “Size”" in steps.note


def test_the_comparables_are_reconciled_with_the_value(model, sales, sections):
    indicated, *steps, value = (
        amount(row[1]) for row in tables_of(sections["Comparable sales"])["Reconciliation"].rows
    )
    assert indicated == model.comparables(sales[280:281], 8)["adjusted_price"].median()
    assert indicated + sum(steps) == value == round(model.value(sales[280:281])["value"][0], -2)


def test_large_adjustments_and_a_wide_gap_are_pointed_out(model, sales):
    home = sales[280:281].with_columns(area_m2=1500, size_sqft=16_146)
    section = sections_of(model, home)["Comparable sales"]
    grid = tables_of(section)["Adjustment grid"]
    assert "Every sale needs a gross adjustment of over 25%" in warnings_of(section)
    assert [grid.rows[row][0] for row, _ in grid.alerts] == ["Gross adjustment"] * 5
    resold = sales[281:282].with_columns(last_sale_price=pl.col("price") * 1.6, last_sale_date=pl.lit("2022-06-01"))
    section = sections_of(model, resold, as_of="2024-06-30")["Comparable sales"]
    assert re.search(r"is [\d.]+% above the CHF\s[\d,]+ that the comparables indicate", warnings_of(section))
    assert "This home's own earlier prices" in [row[0] for row in tables_of(section)["Reconciliation"].rows]


def test_a_rare_feature_has_a_row_even_without_a_rate(model, sales):
    section = sections_of(model, sales[280:281].with_columns(moat=1))["Comparable sales"]
    [row] = [row for row in tables_of(section)["Adjustment grid"].rows if row[0].startswith("Moat")]
    assert (row[0], row[1]) == ("Moat\nno rate found", "Yes")
    assert "Moat: only 1 of the sales had this" in warnings_of(section)


def test_the_typical_home_is_shown_with_its_date(sales, sections):
    section = sections["What drives the value"]
    assert f"in {sales[:280]['date'].max():%b %Y}" in section.lead
    [row] = [row for row in tables_of(section)["The steps"].rows if row[0] == "Area"]
    assert amount(row[1]) == pytest.approx(sales[:280]["area_m2"].median(), abs=2)


@pytest.mark.parametrize(("blind", "counts"), [(False, "Yes"), (True, "No")])
def test_a_homes_own_sales_are_shown_and_said_to_count_or_not(model, sales, blind, counts):
    section = sections_of(model, sales[:1], as_of="2025-06-30", blind=blind)["This home's own sales"]
    [row] = section.blocks[0].rows
    assert (row[2], amount(row[3])) == (counts, sales["price"][0])


def test_a_rent_is_never_called_a_value_or_a_sale(sales, tmp_path):
    rents = sales[:100].select("area_m2", "rooms", "type", price=(pl.col("price") / 9000).round(), minimum_nights=2)
    valuer = hedona.Valuer("hedonic").fit(rents, currency="EUR")
    home = rents[:1].with_columns(type=pl.lit("yurt"))
    page = hedona.write_home_report(valuer, home, tmp_path / "home.html").read_text("utf-8")
    words = re.sub(r"<[^>]+>", " ", page.partition("<main>")[2])
    assert "Estimated rent a night" in words
    assert f">€{valuer.value(home)['value'][0]:.0f}<" in page
    assert not re.findall(r"(?i)\b(?:sales?|sold|estimated value)\b", words)


def test_all_doubtful_homes_come_first_and_a_doubled_row_counts_once(model, sales, tmp_path):
    homes = pl.concat([sales[280:].drop("price")] * 6).with_columns(id=pl.int_range(pl.len()).cast(pl.String))
    homes = homes.with_columns(pl.when(pl.col("id").cast(int) < 117).then("area_m2").otherwise(5000))
    pl.concat([homes, homes[:1]]).write_csv(tmp_path / "book.csv")
    page = hedona.write_home_report(model, tmp_path / "book.csv", tmp_path / "book.html", pages=1).read_text("utf-8")
    assert set(re.findall(r"<td>(\d+)</td>", page)[:3]) == {"117", "118", "119"}
    assert ">Area far outside the sales" in page
    for words in ("<h1>120 homes</h1>", "count once: 1.", "the homes in book.csv"):
        assert words in page
    total = hedona.value_portfolio(model, tmp_path / "book.csv").total["value"][0]
    assert total == pytest.approx(model.value(homes)["value"].sum())


def test_like_rows_without_ids_all_count(model, sales):
    twins = pl.concat([sales[280:281].drop("price", "id")] * 2)
    assert hedona.value_portfolio(model, twins).total["value"][0] == pytest.approx(model.value(twins)["value"].sum())


def test_a_failed_standard_is_explained_with_the_segments_where_it_fails(town, tmp_path):
    sales = (
        town.sales[:400]
        .drop("description")
        .with_columns(
            district=pl.when(pl.int_range(pl.len()) % 2 == 0).then(pl.lit("Calm")).otherwise(pl.lit("Wild")),
            noise=pl.Series(np.random.default_rng(0).lognormal(0, 0.5, 400)),
        )
    )
    scattered = pl.when(district="Wild").then("noise").otherwise(1) * pl.col("price")
    sales.with_columns(price=scattered.round()).drop("noise").write_csv(tmp_path / "county.csv")
    valuer = hedona.Valuer("hedonic").fit(tmp_path / "county.csv", screen=False)
    page = hedona.write_model_report(valuer, tmp_path / "model.html").read_text("utf-8")
    [explanation] = re.findall(r'class="warning">Coefficient of dispersion \(COD\) fails[^<]+', page)
    assert "Wild" in explanation
    assert "Calm" not in explanation
    for words in ("It fails the IAAO standard on the COD", '<td class="alert">Outside', "400 sales in county.csv"):
        assert words in page
