"""Each effect of the generated city shows in its sales, and is gone when it is switched off."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from markets.city import DAYS_PER_YEAR, FIRST_DATE, LAST_DATE, TURN_DATE, generate_city
from polars.testing import assert_frame_equal

HOMES = 12_000
# With these, prices follow the attributes alone. Each test switches on what it looks for.
NO_EFFECTS = {
    "location_effect": 0,
    "block_effect": 0,
    "home_effect": 0,
    "renovation_gain": 0,
    "yearly_growth": 0,
    "local_trend": 0,
    "turn": 0,
    "noise": 0,
}
# Prices are rounded to hundreds.
ROUNDING = 0.002


def city_with(**effects):
    return generate_city(HOMES, **NO_EFFECTS | effects)


def added_by(**effects):
    """The sales, with what these effects add to each log price as `added`."""
    plain, sales = city_with().sales, city_with(**effects).sales
    return sales.with_columns(added=sales["price"].log() - plain["price"].log())


def resales_of(sales):
    """A row for each home that sold twice, with its `growth` in log price and the `years` between the sales."""
    pairs = sales.filter(pl.len().over("parcel_id") == 2).group_by("parcel_id", "district", maintain_order=True)
    return pairs.agg(
        bought=pl.col("sale_date").first(),
        sold=pl.col("sale_date").last(),
        growth=pl.col("price").log().diff().last(),
        years=pl.col("sale_date").diff().last().dt.total_days() / DAYS_PER_YEAR,
    )


def errors_of(city):
    sales = city.sales
    return sales["price"].log() - pl.Series(city.true_log_value(sales["parcel_id"], sales["sale_date"]))


def test_a_seed_gives_one_city():
    assert_frame_equal(generate_city(300, seed=1).sales, generate_city(300, seed=1).sales)
    assert not generate_city(300, seed=1).roll.equals(generate_city(300, seed=2).roll)


def test_the_roll_holds_every_home_once_and_the_sales_agree_with_it():
    city = generate_city(HOMES, sold_share=0.5, resale_share=0.2)
    sold = city.sales.drop("sale_date", "price").unique()

    assert city.roll["parcel_id"].n_unique() == len(city.roll) == HOMES
    assert city.roll.n_unique(["postcode", "house_number", "flat"]) == HOMES
    assert city.roll["postcode"].str.contains(r"^[A-Z]{2}\d{1,2} \d[A-Z]{2}$").all()
    assert city.roll["postcode"].str.starts_with(city.roll["district"] + " ").all()
    assert_frame_equal(sold.sort("parcel_id"), city.roll.filter(pl.col("parcel_id").is_in(sold["parcel_id"].implode())))
    assert len(sold) / HOMES == pytest.approx(0.5, abs=0.02)
    assert len(city.sales) / len(sold) == pytest.approx(1.2, abs=0.02)
    assert city.sales["sale_date"].is_between(FIRST_DATE, LAST_DATE).all()


def test_without_noise_prices_are_the_true_values():
    assert errors_of(generate_city(HOMES, noise=0)).abs().max() < ROUNDING


def test_an_unsold_home_follows_its_districts_index():
    city = generate_city(500, sold_share=0)
    ids, later = city.roll["parcel_id"], date(2026, 6, 1)
    growth = city.true_log_value(ids, later) - city.true_log_value(ids, FIRST_DATE)
    assert growth == pytest.approx(city.true_log_index(city.roll["district"], later))


def test_a_blocks_flats_are_alike_and_on_one_point():
    flats = generate_city(HOMES, flat_share=0.3).roll.filter(type="flat")
    blocks = flats.n_unique(["postcode", "house_number"])

    assert len(flats) / HOMES == pytest.approx(0.3, abs=0.01)
    assert len(flats) / blocks > 10
    assert flats.drop("parcel_id", "flat").n_unique() == blocks
    assert generate_city(500, flat_share=0).roll["flat"].is_null().all()


def test_a_blocks_flats_share_an_effect_that_houses_lack():
    sales = added_by(block_effect=0.1)
    by_block = sales.filter(type="flat").group_by("postcode", "house_number")
    blocks = by_block.agg(mean=pl.col("added").mean(), deviation=pl.col("added").std())

    assert blocks["mean"].std() == pytest.approx(0.1, rel=0.15)
    assert blocks["deviation"].max() < ROUNDING
    assert (sales.filter(pl.col("type") != "flat")["added"] == 0).all()


def test_location_is_shared_within_a_postcode():
    sales = added_by(location_effect=0.15)
    within_postcodes = sales.select(pl.col("added") - pl.col("added").mean().over("postcode"))

    assert sales["added"].std() == pytest.approx(0.15, rel=0.3)
    assert within_postcodes["added"].std() < 0.03


def test_a_homes_effect_lasts_from_sale_to_sale():
    sales = added_by(home_effect=0.07)

    assert sales["added"].std() == pytest.approx(0.07, rel=0.05)
    assert (resales_of(sales)["growth"] == 0).all()


def test_a_renovation_is_a_low_sale_followed_by_a_jump():
    sales = added_by(renovation_gain=0.25)
    resales = resales_of(sales)
    jumps = resales.filter(pl.col("growth") != 0)
    renovated = sales.join(jumps, on="parcel_id", how="semi")
    is_first_sale = pl.col("sale_date") == pl.col("sale_date").min().over("parcel_id")

    assert len(jumps) / len(resales) == pytest.approx(0.15, abs=0.03)
    assert jumps["growth"].to_numpy() == pytest.approx(0.25, abs=ROUNDING)
    assert renovated.filter(is_first_sale)["added"].to_numpy() == pytest.approx(-0.25, abs=ROUNDING)


@pytest.mark.parametrize(("tail_degrees", "expected_share"), [(3, 0.028), (None, 0.0)])
def test_heavy_tails_put_prices_beyond_four_scales(tail_degrees, expected_share):
    """Student's t with 3 degrees of freedom lies beyond ±4 with a probability of 2.8%."""
    errors = errors_of(generate_city(HOMES, noise=0.05, tail_degrees=tail_degrees))
    assert (errors.abs() > 4 * 0.05).mean() == pytest.approx(expected_share, abs=0.006)


def test_districts_grow_at_their_own_rates():
    city = city_with(yearly_growth=0.06, local_trend=0.02)
    rates = resales_of(city.sales).group_by("district").agg(rate=pl.col("growth").sum() / pl.col("years").sum())
    true_rates = city.true_log_index(rates["district"], date(2020, 1, 1))

    assert rates["rate"].mean() == pytest.approx(0.06, abs=0.015)
    assert rates["rate"].std() == pytest.approx(0.02, rel=0.4)
    assert rates["rate"].to_numpy() == pytest.approx(true_rates, abs=ROUNDING)


@pytest.mark.parametrize(("turn", "later_rate"), [(0.12, -0.06), (0, 0.06)])
def test_the_market_turns(turn, later_rate):
    resales = resales_of(city_with(yearly_growth=0.06, turn=turn).sales)
    before = resales.filter(pl.col("sold") <= TURN_DATE)
    after = resales.filter(pl.col("bought") >= TURN_DATE)

    assert before["growth"].sum() / before["years"].sum() == pytest.approx(0.06, abs=ROUNDING)
    assert after["growth"].sum() / after["years"].sum() == pytest.approx(later_rate, abs=ROUNDING)


@pytest.mark.parametrize("correlation", [0.7, 0])
def test_large_new_homes_have_better_grades(correlation):
    houses = generate_city(HOMES, attribute_correlation=correlation).roll.filter(type="terraced")
    columns = houses.select("grade", pl.col("floor_area_m2").log(), "year_built").to_numpy()
    with_area, with_year = np.corrcoef(columns.T)[0, 1:]

    # Size and newness have equal parts in the grade.
    assert with_area == pytest.approx(correlation / np.sqrt(2), abs=0.06)
    assert with_year == pytest.approx(correlation / np.sqrt(2), abs=0.06)
