"""Cells that registries and spreadsheets get wrong, each in a generated town whose right reading is known."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import hedona
from hedona.core.flags import Flag, FlagCode
from hedona.core.options import Inputs
from hedona.tables.findings import count_distinct
from hedona.tables.homes import to_homes
from hedona.tables.roles.inference import infer_schema

ROW = pl.int_range(pl.len())


@pytest.fixture
def sales(town):
    return town.sales[:400].drop("description")


def read(table):
    schema = infer_schema(table, Inputs())
    return schema, to_homes(table, schema, Inputs(), priced=True)


def flagged(homes, code, column=""):
    return np.flatnonzero(homes.flags.get(Flag(code, column), [])).tolist()


def with_first(table, header, cells):
    first = pl.Series(header, cells, dtype=table[header].dtype)
    return table.with_columns(pl.concat([first, table[header][len(cells) :]]))


@pytest.mark.parametrize("day", [date(1900, 1, 3), date(1970, 1, 1), date(1921, 5, 4), date(2099, 12, 31)])
def test_placeholder_dates_count_as_unknown(day, sales, caplog):
    _, homes = read(with_first(sales, "date", [day] * 8))
    assert flagged(homes, FlagCode.PLACEHOLDER_DATE, "date") == list(range(8))
    assert np.isnan(homes.days[:8]).all()
    np.testing.assert_array_equal(homes.days[8:], read(sales)[1].days[8:])
    assert "placeholder in date (8)" in caplog.text


def test_a_long_history_keeps_its_old_dates(sales):
    years = pl.Series(np.random.default_rng(0).integers(1955, 2020, len(sales)))
    assert not read(sales.with_columns(date=pl.date(years, 3, 1)))[1].flags


def test_dates_in_taiwans_calendar_are_read(sales):
    year = pl.col("date").dt.year() - 1911
    for pattern in ("%m%d", "/%m/%d", "年%m月%d日"):
        minguo = sales.with_columns(date=pl.format("{}{}", year, pl.col("date").dt.strftime(pattern)))
        np.testing.assert_array_equal(read(minguo)[1].days, read(sales)[1].days)


def test_dates_that_cannot_be_read_are_reported(sales, caplog):
    schema, homes = read(sales.with_columns(date=pl.col("date").dt.strftime("wk %V of %Y")))
    assert homes.days is None
    assert "date" not in homes.columns
    assert "cannot be read" in schema.field("date").note
    assert "Column 'date' is left out: it is named as a date" in caplog.text


def in_words(sales, small, large):
    """Prices of some 20 to 300 lakh, with those over a crore in the larger word."""
    lakh = (pl.col("price") / 6000).round()
    words = pl.when(lakh < 100).then(pl.format(small, lakh)).otherwise(pl.format(large, lakh / 100))
    return sales.with_columns(price=words), sales.select(lakh).to_series().to_numpy()


@pytest.mark.parametrize(("small", "large"), [("{} Lac", "{} Cr"), ("₹{} Lakh", "₹{} Cr"), ("Rs {} lacs", "{} crores")])
def test_lakh_and_crore_are_converted(small, large, sales):
    table, lakh = in_words(sales, small, large)
    assert 0.1 < np.mean(lakh >= 100) < 0.9
    np.testing.assert_allclose(read(table)[1].prices, lakh * 1e5)


def test_a_magnitude_that_is_not_understood_is_reported(sales, caplog):
    text = sales.cast({"price": pl.String})
    _, homes = read(with_first(text, "price", ["1.2 Mill", "450 mil", "450000 negotiable"]))
    assert flagged(homes, FlagCode.WRONG_UNIT, "price") == [0, 1]
    np.testing.assert_array_equal(homes.prices[:3], [np.nan, np.nan, 450_000])
    read(sales.with_columns(price=pl.format("{} juta", pl.col("price") // 1000)))
    assert "in 'juta', which is not understood" in caplog.text


def test_a_spreadsheets_errors_are_reported(sales):
    table = with_first(sales.cast({"rooms": pl.String}), "rooms", ["#DIV/0!", "#¡VALOR!", "#N/A", "n/a"])
    _, homes = read(with_first(table, "type", ["#NAME?", "#####"]))
    assert flagged(homes, FlagCode.UNREADABLE, "rooms") == [0, 1, 2]
    assert flagged(homes, FlagCode.UNREADABLE, "type") == [0, 1]
    assert homes.columns["type"].missing.sum() == 2


def test_longitudes_without_their_sign_are_pointed_out(sales):
    west = sales.with_columns(pl.col("longitude") - 95)
    _, homes = read(west.with_columns(pl.col("longitude") * pl.when(ROW < 40).then(-1).otherwise(1)))
    assert flagged(homes, FlagCode.STRAY_POSITION) == list(range(40))
    assert np.isnan(homes.position[:40]).all()


def test_a_failed_geocode_is_a_stray_and_a_second_town_is_not(sales):
    shift = pl.when(ROW < 2).then(60).when(ROW < 17).then(-20).otherwise(0)
    _, homes = read(sales.with_columns(pl.col("longitude") + shift))
    assert flagged(homes, FlagCode.STRAY_POSITION) == [0, 1]


def test_impossible_areas_and_years_leave_the_flag_for_odd_homes_on(sales):
    dirty = with_first(with_first(sales, "area_m2", [4_700_000, 1, 1, 1]), "year_built", [19, 19_850])
    _, read_sales = read(dirty)
    assert flagged(read_sales, FlagCode.IMPLAUSIBLE, "area_m2") == [0, 1, 2, 3]
    assert flagged(read_sales, FlagCode.IMPLAUSIBLE, "year_built") == [0, 1]
    homes = sales[10:12].drop("id", "price").with_columns(area_m2=pl.Series([5000, 4]))
    values = hedona.Valuer("ridge").fit(dirty).value(homes)
    assert values["flags"].str.contains("area_m2 far outside the sales").all()


@pytest.mark.parametrize("header", ["last_sale_price", "asking_price", "assessed_value"])
@pytest.mark.parametrize("share", [1, 0.8])
def test_cells_that_copy_the_price_count_as_unknown(header, share, sales):
    is_copy = np.arange(len(sales)) % 5 < 3
    honest = np.random.default_rng(0).uniform(0.5, 0.75, len(sales))
    table = sales.with_columns((pl.col("price") * np.where(is_copy, share, honest)).round().alias(header))
    schema, homes = read(table)
    np.testing.assert_array_equal(homes.columns[header].missing, is_copy)
    assert "only repeat the price" in schema.field(header).note
    assert not to_homes(table, schema, Inputs(), priced=False).columns[header].missing.any()


def test_an_earlier_price_that_mostly_is_the_price_does_not_reach_the_model(sales):
    is_copy = np.arange(len(sales)) % 5 < 4
    table = sales.with_columns(last_sale_price=pl.col("price") * np.where(is_copy, 1, 0.7))
    assert "last_sale_price" not in read(table)[1].columns
    dated = table.with_columns(last_sale_date=pl.col("date").dt.offset_by("-3y"))
    np.testing.assert_array_equal(np.isnan(read(dated)[1].prior_prices), is_copy)


def test_spellings_of_one_level_count_once(sales):
    levels = sorted(sales["type"].unique())
    table = with_first(sales, "type", [levels[0].upper(), f"{levels[1]}."])
    assert count_distinct(read(table)[0].field("type"), table["type"]) == len(levels)
    streets = sales.with_columns(street=pl.Series(["High St", "HIGH\xa0STREET", "Mill Road", "Mill Rd."] * 100))
    assert count_distinct(read(streets)[0].field("street"), streets["street"]) == 2
