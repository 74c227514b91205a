import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedona.core.errors import HedonaError
from hedona.core.flags import Flag, FlagCode
from hedona.tables.parsing.number_cells import read_amount
from hedona.tables.parsing.numbers import NumberFormat, read_numbers

NAN = math.nan


@pytest.mark.parametrize(
    ("cell", "value"),
    {
        "1'250": 1250, "1’250.50": 1250.5, "1.250,50": 1250.5, "1,250.50": 1250.5, "CHF 1 850.–": 1850,
        "Fr. 1850.-": 1850, "$450,000": 450_000, "450.000 €": 450_000, "1\u202f250\u00a0€": 1250, "450k": 450_000,
        "€1.2m": 1_200_000, "1,2 Mio. €": 1_200_000, "230万": 2_300_000, "301.8万元": 3_018_000, "77 m²": 77,
        "108.13㎡": 108.13, "3½": 3.5, "3 1/2": 3.5, "½": 0.5, "−4": -4, "(12)": -12, "4.5E+05": 450_000,
        "12,34,567": 1_234_567, "ca. 80 qm": 80, "１２０": 120, "Studio": 0, "ja": 1,
        "n/a": NAN, "-": NAN, "price on request": NAN, "400-450": NAN, "1.2.3": NAN, "A1": NAN, "inf": NAN,
    }.items(),
)  # fmt: skip
def test_a_cell(cell, value):
    np.testing.assert_equal(read_numbers(pl.Series([cell])), [value])


@given(
    st.lists(st.integers(1, 10**11), min_size=1, max_size=8),
    st.sampled_from([(",", "."), (".", ","), ("'", "."), (" ", ","), ("\u202f", ","), ("", ",")]),
    st.sampled_from(["{}", "${}", "CHF {}", "{} €", " {} m²", "-{}"]),
)
def test_any_locale_gives_the_value(cents, marks, frame):
    cells = [frame.format(f"{c / 100:,.2f}".translate(dict(zip(b",.", marks, strict=True)))) for c in cents]
    sign = -1 if frame.startswith("-") else 1
    assert read_numbers(pl.Series(cells)).tolist() == [sign * c / 100 for c in cents]


@given(st.lists(st.text() | st.text("0123456789.,' -+eEkm€½万", max_size=10) | st.none(), max_size=6))
def test_any_text_reads_alike_alone_and_in_bulk(cells):
    form = NumberFormat(smallest=1, largest=50)
    np.testing.assert_array_equal(form.read(cells), form.read(pl.Series(cells, dtype=pl.String)))
    assert all(math.isfinite(amount.value) for cell in cells if cell and (amount := read_amount(cell)))


def replaced(sales, name, cells):
    column = sales[name].cast(pl.String).to_list()
    return sales.with_columns(pl.Series(name, cells + column[len(cells) :]))


def test_the_sales_sizes_settle_a_doubtful_mark(sales, fit, read):
    schema = fit(sales)
    for mark in ".,":
        home = {"year_built": f"1{mark}990", "rooms": f"2{mark}500", "latitude": f"47{mark}001", "longitude": "8"}
        homes = read([home], schema)
        assert [homes.columns[name].values[0] for name in ("year_built", "rooms")] == [1990, 2.5]
        assert homes.position.tolist() == [[47.001, 8]]


def test_prices_that_could_be_read_in_two_ways_need_the_option(sales, read):
    prices = sales["price"].clip(0, 999_000)
    doubtful = sales.with_columns(price=pl.Series([f"{price / 1000:.3f}" for price in prices]))
    with pytest.raises(HedonaError, match=r"'price'.*decimal="):
        read(doubtful)
    np.testing.assert_array_equal(read(doubtful, decimal="comma").prices, prices)
    np.testing.assert_allclose(read(doubtful, decimal="point").prices, prices / 1000)


def test_areas_are_converted_and_land_is_flagged(sales, fit, read):
    mixed = replaced(sales, "area_m2", ["1,076.39 sq ft", "90 m²", "1.3 ac", "large"])
    for homes in (read(mixed), read(mixed, fit(sales)), read(mixed.rename({"area_m2": "area"}))):
        np.testing.assert_allclose(next(iter(homes.tagged("area").values())).values[:4], [100, 90, NAN, NAN], 1e-5)
        assert sorted(np.flatnonzero(rows).tolist() for rows in homes.flags.values()) == [[2], [3]]


def test_a_unit_that_the_sales_never_named_is_not_taken_for_theirs(sales, fit, read):
    schema = fit(sales.with_columns(lot=pl.col("area_m2") * 60))
    homes = read([{"lot": "5000 sqft"}, {"lot": "2 acres"}], schema)
    np.testing.assert_equal(homes.columns["lot"].values, [5000, NAN])
    assert homes.flags[Flag(FlagCode.WRONG_UNIT, "lot")].tolist() == [False, True]


def test_weekly_rents_become_monthly_and_other_money_is_unusable(sales, read):
    rents = sales.with_columns(price=pl.format("£{}", (pl.col("price") / 400).round()))
    prices = read(replaced(rents, "price", ["£300 pw", "£1,300 pcm", "€1300", "£15/m²"])).prices
    np.testing.assert_allclose(prices[:4], [1304.5, 1300, NAN, NAN], 1e-3)


def test_zero_and_minus_one_mean_unknown_only_where_they_cannot_be_real(sales, read):
    rng = np.random.default_rng(0)
    columns = {
        "greening rate": (rng.integers(25, 50, 150), 0, True),
        "year_built": (sales["year_built"].to_numpy(), 0, True),
        "rooms": (sales["rooms"].to_numpy(), -1, True),
        "garden": (rng.integers(20, 400, 150), 9999, True),
        "basement area": (rng.integers(25, 50, 150), 0, False),
        "floor": (rng.integers(0, 8, 150), -1, False),
    }
    spiked = {name: np.where(np.arange(150) < 20, spike, values) for name, (values, spike, _) in columns.items()}
    homes = read(sales.with_columns(**spiked))
    assert {name: homes.columns[name].missing.sum() for name in columns} == {n: 20 * c[2] for n, c in columns.items()}


def test_a_rare_large_number_is_not_taken_for_a_common_small_one(town, fit, read):
    schema = fit(town.sales.with_columns(lot=pl.Series([500 + 9 * n for n in range(1195)] + [400_000] * 5)))
    assert read([{"lot": "871,200"}, {"lot": "5,650"}], schema).columns["lot"].values.tolist() == [871_200, 5650]
