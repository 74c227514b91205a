"""What a valuer expects of values and ranges: steadiness, direction, and ranges that own up to doubt."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from markets.checks import QUICK, coverage, errors, shifts, widths
from markets.city import RATINGS, generate_city

import hedona


def test_one_percent_more_sales_leave_values_where_they_were(city, city_valuer, roll):
    earlier = hedona.Valuer(settings=QUICK).fit(city.sales.sample(fraction=0.99, seed=1).sort("sale_date"))
    moved = np.abs(shifts(earlier.value(roll, blind=True), city_valuer.value(roll, blind=True)))
    assert (moved > 0.03).mean() < 0.015
    assert 0 < np.median(moved) < 0.006


@pytest.mark.parametrize(
    "better",
    [
        pl.col("floor_area_m2") * 1.01,
        pl.col("grade") + 1,
        pl.col("energy_rating").replace(RATINGS[:-1], RATINGS[1:]),
    ],
    ids=["area", "grade", "rating"],
)
def test_more_area_or_a_better_grade_never_lowers_a_value(city_valuer, roll, better):
    changes = shifts(city_valuer.value(roll), city_valuer.value(roll.with_columns(better)))
    assert changes.min() > -1e-5
    assert np.median(changes) > 0.003


def test_a_scale_on_which_one_is_best_runs_the_other_way(city, unsold):
    def reversed_scale(table):
        return table.with_columns(grade=10 - pl.col("grade"))

    valuer = hedona.Valuer(settings=QUICK).fit(reversed_scale(city.sales[::5]))
    better = unsold.with_columns(pl.col("grade") + 1)
    changes = shifts(valuer.value(reversed_scale(unsold)), valuer.value(reversed_scale(better)))
    assert changes.min() > -1e-5
    assert np.median(changes) > 0.02


def test_values_keep_rising_past_the_largest_sale_and_their_ranges_widen(city, city_valuer, unsold):
    largest = city.sales["floor_area_m2"].max()
    house = unsold.filter(pl.col("type") == "detached")[0]
    values = city_valuer.value(
        pl.concat(house.with_columns(floor_area_m2=largest * times) for times in (1.0, 2.0, 4.0))
    )
    assert np.diff(np.log(values["value"])) / np.log(2) == pytest.approx([0.85, 0.85], abs=0.2)
    assert (np.diff(widths(values)) > 0).all()
    assert values["confidence"][1:].to_list() == ["low", "low"]


def test_ranges_hold_for_flats_in_a_block_without_sales():
    city = generate_city(3000, seed=5, flat_share=0.8, sold_share=0.5, block_effect=0.15)
    buildings = city.truth.select("parcel_id", is_hidden=pl.col("building") % 3 == 0)
    hidden = buildings.filter("is_hidden")
    valuer = hedona.Valuer(settings=QUICK).fit(city.sales.join(hidden, on="parcel_id", how="anti"))
    flats = city.roll.join(city.sales, on="parcel_id", how="anti").filter(pl.col("type") == "flat")
    flats = flats.with_columns(sale_date=pl.lit(date(2024, 6, 1)))
    for how in ("semi", "anti"):
        homes = flats.join(hidden, on="parcel_id", how=how)
        values = valuer.value(homes)
        assert 0.84 < coverage(city, homes, values) < 0.96
        assert values["flags"].str.contains("coarse").mean() < 0.02


def test_many_different_homes_on_one_point_are_a_coarse_geocode():
    city = generate_city(2400, seed=6, flat_share=0, location_effect=0.35, home_effect=0.02)
    is_snapped = pl.col("parcel_id").str.tail(1).cast(int) < 3

    def snapped(table):
        centres = city.roll.group_by("district").agg(pl.col("latitude", "longitude").mean().name.prefix("mean_"))
        joined = table.join(centres, on="district", maintain_order="left")
        pins = (
            pl.when(is_snapped).then(f"mean_{name}").otherwise(name).alias(name) for name in ("latitude", "longitude")
        )
        return joined.with_columns(pins).drop("mean_latitude", "mean_longitude", "postcode", "street", "house_number")

    valuer = hedona.Valuer(settings=QUICK).fit(snapped(city.sales))
    homes = snapped(city.roll.join(city.sales, on="parcel_id", how="anti"))
    homes = homes.with_columns(sale_date=pl.lit(date(2024, 6, 1)))
    for part, is_coarse in ((homes.filter(is_snapped), True), (homes.filter(~is_snapped), False)):
        values = valuer.value(part)
        assert values["flags"].str.contains("coarse geocode").unique().to_list() == [is_coarse]
        assert 0.85 < coverage(city, part, values) < 0.95


def test_confidence_follows_the_fsd_and_the_flags(city_valuer, roll):
    homes = pl.concat(
        [roll, roll.with_columns(bedrooms=None), roll.with_columns(floor_area_m2=None, latitude=None)],
        how="vertical_relaxed",
    )
    values = city_valuer.value(homes)
    is_high = (values["fsd"] <= 0.13) & (values["flags"] == "")
    assert ((values["confidence"] == "high") == is_high).all()
    assert values.filter(pl.col("fsd") > 0.2)["confidence"].unique().to_list() == ["low"]
    assert values["confidence"].value_counts()["count"].min() > 100


def test_the_reported_coverage_can_fail(town):
    sales = town.sales.sort("date")
    wilder = np.where(np.arange(len(sales)) > 800, np.random.default_rng(0).lognormal(0, 0.4, len(sales)), 1)
    assert 0.86 < hedona.Valuer("ridge").fit(sales).accuracy["coverage"] < 0.94
    assert hedona.Valuer("ridge").fit(sales.with_columns(pl.col("price") * wilder)).accuracy["coverage"] < 0.8


def test_wrong_prices_are_listed_cannot_drag_their_neighbour_and_are_no_comparables(town):
    sales, home = town.sales[:400], town.sales[400]
    squares = (pl.col("latitude") - home["latitude"]) ** 2 + (pl.col("longitude") - home["longitude"]) ** 2
    nearest = sales.sort(squares)["id"][:3]
    is_wrong = pl.col("id").is_in(nearest.implode())
    spoilt = sales.with_columns(price=pl.when(is_wrong).then(4 * pl.col("price")).otherwise("price"))
    clean, valuer = (hedona.Valuer(settings=QUICK).fit(each) for each in (sales.filter(~is_wrong), spoilt))
    assert set(valuer.review["id"]) == set(nearest)
    assert clean.review.is_empty()
    assert abs(shifts(clean.value(home), valuer.value(home))[0]) < 0.04
    assert set(valuer.comparables(home, 10)["id"]).isdisjoint(nearest)


def test_a_spring_in_a_short_history_is_not_taken_for_a_boom():
    overshoots = []
    for seed in range(6):
        city = generate_city(2000, seed, flat_share=0, yearly_growth=0.02, local_trend=0, turn=0)
        season = 0.04 * np.cos(2 * np.pi * (pl.col("sale_date").dt.ordinal_day() - 190) / 365)
        sales = city.sales.drop("street", "house_number").with_columns(pl.col("price") * season.exp())
        history = sales.filter(pl.col("sale_date") < date(2020, 8, 1))
        homes = sales.filter(pl.col("sale_date").is_between(date(2020, 8, 1), date(2020, 12, 31)))
        values = hedona.Valuer("ridge").fit(history).value(homes)
        overshoots.append(np.mean(errors(city, homes, values) - homes.select(season).to_series().to_numpy()))
    assert abs(np.mean(overshoots)) < 0.035
