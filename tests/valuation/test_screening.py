import numpy as np
import polars as pl
import pytest

from hedona.core.options import Inputs
from hedona.tables.homes import to_homes
from hedona.tables.roles.inference import infer_schema
from hedona.valuation.screening.rules import BLOCK, NOMINAL, REPEATED, screen


def excluded(sales):
    homes = to_homes(sales, infer_schema(sales, Inputs()), Inputs(), priced=True)
    return {row: reason for row, reason in enumerate(screen(homes, 0)) if reason}


def building(sales, areas, price_per_first_home):
    """Flats like the first sale, sold together under ids of their own."""
    flats = sales[[0] * len(areas)]
    return flats.with_columns(
        id=pl.Series([f"B{n}" for n in range(len(areas))]),
        area_m2=pl.col("area_m2") * pl.Series(areas),
        price=pl.col("price") * price_per_first_home,
    )


@pytest.mark.parametrize("size", [30, 1200])
@pytest.mark.parametrize("absent", [(), ("latitude", "longitude"), ("id", "date")])
def test_faults_are_found_and_nothing_else(size, absent, town):
    sales = town.sales[:size].drop(absent)
    assert excluded(sales) == {}
    prices = sales["price"].to_numpy().copy()
    prices[:4] *= [100, 0.01, 0.1, 1 / prices[3]]
    assert excluded(pl.concat([sales.with_columns(price=prices), sales[9:10]])) == {
        0: "a price about 100 times too high",
        1: "a price about 100 times too low",
        2: "a price about 10 times too low",
        3: NOMINAL,
        size: REPEATED,
    }


def test_a_tenfold_price_is_found(town):
    sales = town.sales.with_columns(pl.col("price") * pl.Series([10] + [1] * 1199))
    assert excluded(sales) == {0: "a price about 10 times too high"}


@pytest.mark.parametrize("areas", [[1.0] * 4, [0.7, 1.3], [0.6, 0.8, 1.0, 1.2, 1.4] * 2, [1.0] * 100])
def test_a_block_price_is_excluded(areas, town):
    found = excluded(pl.concat([town.sales, building(town.sales, areas, len(areas))]))
    assert found == dict.fromkeys(range(1200, 1200 + len(areas)), BLOCK)


def test_three_unlike_neighbours_at_one_price_are_one_deal(town):
    found = excluded(pl.concat([town.sales, building(town.sales, [0.7, 1.0, 1.3], 1.1)]))
    assert found == dict.fromkeys(range(1200, 1203), BLOCK)


@pytest.mark.parametrize("absent", [(), ("id",)])
def test_like_units_at_one_price_are_real_sales(absent, town):
    assert excluded(pl.concat([town.sales, building(town.sales, [1.0] * 12, 1.5)]).drop(absent)) == {}


def test_dear_homes_and_resales_are_kept(town):
    mansion = building(town.sales, [12.0], 20)
    resale = town.sales[5:6].with_columns(pl.col("date").dt.offset_by("1y"))
    shore = town.sales[10:18].with_columns(id="S" + pl.col("id"), price=pl.col("price") * 8, shore=1)
    assert excluded(pl.concat([pl.concat([town.sales, mansion, resale]).with_columns(shore=0), shore])) == {}


def test_many_nominal_prices_do_not_hide_each_other(town):
    prices = np.where(np.arange(1200) % 3 == 0, 100, town.sales["price"])
    assert excluded(town.sales.with_columns(price=prices)) == dict.fromkeys(range(0, 1200, 3), NOMINAL)
