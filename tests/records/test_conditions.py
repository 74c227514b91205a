"""Choosing rows with SQL."""

import polars as pl
import pytest
from markets.registry import left_out

from hedona import HedonaError
from hedona.records.conditions import rows_meeting
from hedona.valuation.screening.rules import NOMINAL

TABLE = pl.DataFrame(
    {
        "Price": ["$90,000", "$250,000", "$1,200,000", None],
        "sale date": ["31/01/2020", "02/03/2021", "15/12/2021", "01/01/2019"],
        "zip": ["02134", "98101", "98102", "98101"],
        "type": ["flat", "house", "select", "house"],
    }
)


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("price > 100000", [1, 2]),
        ("price BETWEEN 1 AND 300000 AND type = 'house'", [1]),
        ("price IS NULL", [3]),
        ("\"sale date\" >= '2021-03-02'", [1, 2]),
        ('EXTRACT(year FROM "sale date") = 2020', [0]),
        ("zip = '02134'", [0]),
        ("zip = 98101", [1, 3]),
        ("zip IN ('98101', '02134') AND price < 100000", [0]),
        ("zip LIKE '981%' AND price > 300000", [2]),
        ("type = 'select'", [2]),
    ],
)
def test_cells_of_text_compare_as_what_they_are(condition, rows):
    assert rows_meeting(TABLE, condition).nonzero()[0].tolist() == rows


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("prise > 1", "Did you mean 'Price'"),
        ("price >", "not a SQL condition"),
        ("price + 1", "true or false"),
        ("'price' > '1'", "names no column"),
        ("type > 3", "does not fit"),
        ("zip IN (SELECT zip FROM read_csv('zips.csv'))", "no query"),
    ],
)
def test_a_faulty_condition_is_explained(condition, message):
    with pytest.raises(HedonaError, match=message):
        rows_meeting(TABLE, condition)


def test_rows_keep_their_numbers_in_the_file(town):
    sales = town.sales[:200].with_columns(town.sales[:200]["price"].clone().scatter(150, 1))
    assert left_out(sales, where="id > 'G00100'") == {150: NOMINAL}


def test_a_condition_that_no_row_meets_is_refused(cli, town, tmp_path):
    town.sales[:50].write_csv(tmp_path / "sales.csv")
    run = cli("inspect", tmp_path / "sales.csv", "--where", "price < 0")
    assert (run.code, "None of the 50 rows" in run.err) == (2, True)


def test_only_the_homes_that_meet_it_are_valued(town, valuer):
    homes = town.sales[800:830]
    chosen = valuer.value(homes, where="rooms >= 4")
    assert chosen.equals(valuer.value(homes.filter(pl.col("rooms") >= 4)))
