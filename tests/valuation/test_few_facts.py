"""Homes of which little is known."""

import logging

import numpy as np
import polars as pl
import pytest
from markets.checks import QUICK, coverage, errors, mean_error, shifts, widths
from polars.testing import assert_frame_equal

import hedona

SHORT_FORM = ["sale_date", "floor_area_m2", "bedrooms", "postcode"]
PIN = ["latitude", "longitude"]


def test_few_facts_give_nearly_what_a_fit_on_them_does_with_ranges_that_hold(city, city_valuer, unsold):
    values = city_valuer.value(unsold.select(SHORT_FORM))
    refit = hedona.Valuer(settings=QUICK).fit(city.sales.select(*SHORT_FORM, "price"))
    assert mean_error(city, unsold, values) < 1.06 * mean_error(city, unsold, refit.value(unsold.select(SHORT_FORM)))
    assert 0.86 < coverage(city, unsold, values) < 0.95
    assert np.median(widths(values)) > 1.05 * np.median(widths(city_valuer.value(unsold)))


def test_a_large_home_is_taken_to_have_the_grade_that_goes_with_its_size(city, city_valuer, unsold):
    large = unsold.filter(pl.col("grade") >= 6, pl.col("floor_area_m2") > 150)
    inferred = errors(city, large, city_valuer.value(large.drop("grade", "lot_m2", "type")))
    average = large.with_columns(grade=5, lot_m2=200, type=pl.lit("terraced"))
    assert abs(inferred.mean()) < 0.5 * abs(errors(city, large, city_valuer.value(average)).mean())


def test_absent_columns_are_named_once_flagged_and_asked_for(city_valuer, unsold, caplog):
    with caplog.at_level(logging.INFO, "hedona"):
        values = city_valuer.value(unsold.drop("grade", "bedrooms")[:50])
    assert sum("grade" in message and "bedrooms" in message for message in caplog.messages) == 1
    assert values["flags"].str.contains("no bedrooms; no grade").all()
    assert values["ask_for"].unique().to_list() == ["grade"]
    assert "high" not in values["confidence"]
    assert city_valuer.value(unsold[:50])["ask_for"].unique().to_list() == [""]


def test_a_blank_that_means_none_is_kept_apart_from_a_column_that_was_not_told(city_valuer, unsold):
    flats = unsold.filter(pl.col("type") == "flat")[:20]
    assert flats["lot_m2"].null_count() == 20
    assert not city_valuer.value(flats)["flags"].str.contains("lot").any()
    assert city_valuer.value(flats.drop("lot_m2"))["flags"].str.contains("no lot_m2").all()


def test_what_is_not_given_is_no_driver(city_valuer, unsold):
    values = city_valuer.value(unsold.select(SHORT_FORM)[:5], drivers=20)
    named = values.select(pl.col(r"^driver_\d+$")).unpivot()["value"].drop_nulls()
    assert set(named) <= {"sale_date", "floor_area_m2", "bedrooms", "location"}
    assert {"floor_area_m2", "location"} <= set(named)
    assert values["other_drivers_amount"].abs().max() < 5


def test_a_value_does_not_depend_on_what_the_other_homes_lack(city_valuer, unsold):
    rng = np.random.default_rng(0)
    facts = ["grade", "bedrooms", "year_built", "type", "energy_rating"]
    homes = unsold[:12].with_columns(pl.when(pl.Series(rng.random(12) < 0.5)).then(pl.col(name)) for name in facts)
    singly = pl.concat(city_valuer.value(homes[row]) for row in range(12))
    assert_frame_equal(singly, city_valuer.value(homes), rel_tol=1e-5)


def test_more_area_does_not_lower_the_value_of_a_home_with_few_facts(city_valuer, unsold):
    homes = unsold.select(SHORT_FORM)
    larger = homes.with_columns(pl.col("floor_area_m2") * 1.02)
    changes = shifts(city_valuer.value(homes), city_valuer.value(larger))
    # The few donors are a noisy sample, which can outweigh a little more area.
    assert (changes < 0).mean() <= 0.002
    assert changes.min() > -0.003
    assert np.median(changes) == pytest.approx(0.02 * 0.8, abs=0.006)


def test_without_a_pin_the_address_places_a_home_and_picks_its_comparables(city, city_valuer, unsold):
    values = city_valuer.value(unsold.drop(PIN), comparables=1)
    assert mean_error(city, unsold, values) < 1.12 * mean_error(city, unsold, city_valuer.value(unsold))
    with_pin = coverage(city, unsold, city_valuer.value(unsold))
    assert coverage(city, unsold, values) == pytest.approx(with_pin, abs=0.03)
    assert values["flags"].str.contains("no coordinates").all()
    assert values["comparable_1_distance_m"].null_count() == len(unsold)
    found = values.join(city.roll, left_on="comparable_1_id", right_on="parcel_id", maintain_order="left")
    assert (found["district"] == unsold["district"]).mean() > 0.7


def test_a_sold_home_needs_only_its_id(city_valuer, sold):
    by_id = city_valuer.value(sold.select("parcel_id", "sale_date", "bedrooms")[:30])
    assert by_id["value"].to_list() == pytest.approx(city_valuer.value(sold[:30])["value"].to_list(), rel=0.01)


@pytest.mark.parametrize(
    ("change", "flag"),
    [
        ({"bedrooms": -2}, "impossible bedrooms"),
        ({"year_built": 2027}, "year_built is after the date"),
        ({"latitude": pl.col("latitude") + 0.05}, "postcode contradicts the position"),
        ({name: pl.col(name).round(2) for name in PIN}, "coarse geocode"),
    ],
)
def test_an_entry_that_cannot_be_trusted_is_flagged(city_valuer, unsold, change, flag):
    values = city_valuer.value(unsold[:10].with_columns(**change))
    assert values["flags"].str.contains(flag).all()
    assert "high" not in values["confidence"]
    assert not city_valuer.value(unsold)["flags"].str.contains(flag).any()


def test_a_fact_that_every_sale_shares_need_not_be_given(town):
    """The column varies only among the records that are left out, so it stays in the model."""
    sales = town.sales[:300].drop("description").with_columns(tenure=pl.lit("freehold"))
    gifts = sales[:30].with_columns(tenure=pl.lit("leasehold"), price=None, id=pl.col("id") + "x")
    valuer = hedona.Valuer("ridge").fit(pl.concat([sales, gifts]))
    assert "tenure" in valuer.model.facts
    homes = town.sales[300:320].drop("description", "price")
    assert_frame_equal(valuer.value(homes), valuer.value(homes.with_columns(tenure=pl.lit("freehold"))))
    assert np.abs(valuer.model.calibrated.inference.surrogate.scalers["tenure"].scores).max() < 1e-3
