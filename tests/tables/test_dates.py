from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedona.core.errors import HedonaError
from hedona.tables.parsing.dates import parse_day, read_dates


def days(when):
    return float(np.datetime64(when, "D").astype(int))


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-15", "20240315T000000", "20240315", "2024-03-15T23:30:00+01:00", "15.03.2024", "15.3.24", "3/15/2024",
        "3/15/24 4:30 PM", "15-Mar-24", "March 15th, 2024", "Friday, 15 March 2024", "15. März 2024", "15 mars 2024",
        "15 de marzo de 2024", "2024年3月15日", "45366", "45366.75", "1710460800", "2024-03", "03/2024", "Mar 2024",
    ],
)  # fmt: skip
def test_a_spelling(cell):
    assert read_dates(pl.Series([cell]))[0] == days("2024-03-15")


@given(
    st.lists(st.dates(date(1975, 1, 1), date(2050, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y", "%Y%m%d", "%m-%d-%Y"]),
)
def test_a_column_is_right_or_asks_for_its_order(dates, spelling):
    cells = pl.Series("sold", [when.strftime(spelling) for when in dates])
    if spelling[:3] in ("%d/", "%m/", "%m-") and max(when.day for when in dates) <= 12:
        if any(when.day != when.month for when in dates) and len(dates) <= 3:
            with pytest.raises(HedonaError, match=r"'sold'.*date_order="):
                read_dates(cells)
        found = read_dates(cells, "dmy" if spelling[1] == "d" else "mdy")
    else:
        found = read_dates(cells)
    assert found.tolist() == [days(when) for when in dates]


@given(st.text() | st.text("0123456789/.-T: mar年Q²", max_size=14))
def test_any_text_is_a_real_day_or_missing(cell):
    (day,) = read_dates(pl.Series([cell]), "dmy")
    assert np.isnan(day) or days("1800-01-01") <= day <= days("2200-01-01")


def test_the_models_order_settles_a_short_file(sales, fit, read):
    for spelling, expected in (("%d/%m/%Y", "2024-02-01"), ("%m/%d/%Y", "2024-01-02")):
        schema = fit(sales.with_columns(pl.col("date").dt.strftime(spelling)))
        assert read([{"date": "01/02/2024"}], schema).days[0] == days(expected)
        assert read([{"date": "01/02/2024"}, {"date": "25/02/2024"}], schema).days[0] == days("2024-02-01")


def test_a_date_may_be_split_in_the_sales_and_whole_in_the_homes(sales, fit, read):
    split = sales.with_columns(YrSold=pl.col("date").dt.year(), Month=pl.col("date").dt.strftime("%b")).drop("date")
    np.testing.assert_array_equal(read(split).days, sales["date"].dt.replace(day=15).cast(int))
    np.testing.assert_array_equal(read(sales, fit(split)).days, sales["date"].cast(int))


def test_a_typed_date_must_be_clear():
    assert parse_day("31/03/2024") == days("2024-03-31")
    for text in ("01/02/2024", "2024-02-30", "soon", ""):
        with pytest.raises(HedonaError, match="year-month-day"):
            parse_day(text)
