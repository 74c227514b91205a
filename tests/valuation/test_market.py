from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from hedona import HedonaError, Valuer
from hedona.demo.town import Effects, generate_town


def test_the_index_recovers_the_planted_growth(valuer, town):
    index = valuer.market_index
    years = (index["date"] - index["date"][-1]).dt.total_days() / 365.25
    assert index["index"][-1] == 100
    assert np.abs(np.log(index["index"] / 100) - town.effects.yearly_growth * years).max() < 0.03


def test_a_change_in_what_sells_is_no_trend():
    sales = generate_town(1500, 2, Effects(yearly_growth=0)).sales
    ever_larger = sales.sort(pl.col("area_m2").log() + np.random.default_rng(0).normal(0, 0.5, 1500))
    index = Valuer("ridge").fit(ever_larger.with_columns(date=sales["date"].sort())).market_index
    assert index["index"].max() / index["index"].min() < 1.04


def test_a_home_without_a_date_is_valued_at_the_latest_sale(valuer, town):
    homes, latest = town.sales[800:820], town.sales["date"][:800].max()
    undated = valuer.value(homes.drop("date"))
    assert (undated["as_of"] == latest).all()
    assert undated.equals(valuer.value(homes, as_of=latest))


def test_a_mistyped_year_does_not_become_the_date_of_every_home(town):
    sales = town.sales[:100].with_columns(
        date=pl.when(pl.col("id") == "G00003").then(date(2042, 1, 1)).otherwise("date")
    )
    valuer = Valuer("ridge").fit(sales)
    assert valuer.excluded.select("id", "reason").rows() == [("G00003", "a date long after the other sales")]
    assert valuer.value(town.sales[100].drop("date"))["as_of"][0].year == 2024


def test_later_dates_get_a_damped_trend_wider_ranges_and_at_last_a_flag(valuer, town):
    latest = town.sales["date"][:800].max()
    values = [valuer.value(town.sales[800:820], as_of=latest + timedelta(360 * years)) for years in range(4)]
    growth = np.diff([frame["value"].log().mean() for frame in values])
    assert 0.02 < growth[0] < 0.08
    assert growth[0] > growth[1] > growth[2] > 0
    assert (np.diff([frame["fsd"].mean() for frame in values]) > 0.003).all()
    assert [frame["flags"].str.contains("date far outside").all() for frame in values] == [False, False, True, True]


def test_ranges_hold_for_the_following_year(town):
    is_late = pl.col("date").dt.year() == 2024
    past, future = town.sales.filter(~is_late), town.sales.filter(is_late)
    values = Valuer("ridge").fit(past).value(future)
    assert future["price"].is_between(values["low"], values["high"]).mean() > 0.87


def test_a_few_weeks_of_sales_give_no_index(town):
    days = pl.Series([date(2024, 5, 1) + timedelta(row % 50) for row in range(300)])
    assert Valuer("ridge").fit(town.sales[:300].with_columns(date=days)).market_index is None


def test_sales_without_dates_cannot_value_at_one(town):
    valuer = Valuer("ridge").fit(town.sales[:100].drop("date"))
    assert valuer.value(town.sales[100:103].drop("date"))["as_of"].is_null().all()
    with pytest.raises(HedonaError, match="no dates"):
        valuer.value(town.sales[100:103], as_of="2024-01-01")
