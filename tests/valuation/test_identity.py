"""Which homes are among the sales."""

import numpy as np
import polars as pl
import pytest
from markets.checks import shifts

import hedona
from hedona.core.properties import deal_stable_folds, property_keys


@pytest.fixture(scope="module")
def unsold_twins(city, unsold):
    """Unsold flats of blocks in which several like flats have sold."""
    blocks = city.sales.filter(pl.col("type") == "flat").group_by("latitude", "longitude").len()
    return unsold.join(blocks.filter(pl.col("len") >= 5), on=["latitude", "longitude"], how="semi")


@pytest.mark.parametrize("hidden", [[], ["parcel_id", "flat", "house_number"]])
def test_an_unsold_flat_is_not_its_twins_and_has_them_for_comparables(city, city_valuer, unsold_twins, hidden):
    values = city_valuer.value(unsold_twins.drop(hidden), comparables=1)
    assert values["last_sale_price"].null_count() == len(unsold_twins) > 50
    assert (values["comparable_1_distance_m"] == 0).mean() > 0.9
    truth = unsold_twins.join(city.truth, on="parcel_id", maintain_order="left")
    errors = np.log(values["value"].to_numpy()) - city.true_log_value(truth["parcel_id"], truth["sale_date"])
    assert abs(np.polyfit(truth["block_effect"], errors, 1)[0]) < 0.35


def test_a_sold_flat_keeps_its_twins_when_it_is_valued_blind(city_valuer, sold, unsold_twins):
    block = ["latitude", "longitude"]
    pairs = sold.join(unsold_twins, on=block, how="semi").unique(block).sort(block)
    twins = unsold_twins.unique(block).sort(block)
    assert np.abs(shifts(city_valuer.value(twins), city_valuer.value(pairs, blind=True))).mean() < 0.03


def test_a_pin_that_is_moved_by_two_metres_is_the_same_home(city_valuer, sold):
    houses = sold.filter(pl.col("type") != "flat").drop("parcel_id")
    values = city_valuer.value(houses)
    moved = city_valuer.value(houses.with_columns(pl.col("latitude") + 0.000018))
    assert moved["last_sale_price"].null_count() == 0
    assert np.quantile(np.abs(shifts(values, moved)), 0.99) < 0.01


def test_an_id_counts_only_if_the_lasting_attributes_agree(town):
    table = town.sales.drop("latitude", "longitude", "description")
    sales = table[:500]
    others = table[500:800].with_columns(id=sales["id"][:300])
    valuer = hedona.Valuer("ridge").fit(sales)
    assert valuer.value(others)["last_sale_price"].count() <= 15
    extended = sales.with_columns(pl.col("area_m2") * 1.4)
    assert valuer.value(extended)["last_sale_price"].null_count() == 0


def test_row_numbers_are_not_ids(town):
    def numbered(table):
        return table.drop("id", "latitude", "longitude").with_row_index("id", 1)

    valuer = hedona.Valuer("ridge").fit(numbered(town.sales[:500]))
    assert valuer.value(numbered(town.sales[500:800]))["last_sale_price"].count() == 0


def test_an_id_that_lost_its_zeros_is_recognised(town):
    ids = np.random.default_rng(0).choice(10**6, 200, replace=False)
    sales = town.sales[:200].with_columns(id=pl.Series(ids).cast(pl.String).str.zfill(9))
    homes = sales[:30].with_columns(pl.col("area_m2") * 1.3, id=ids[:30])
    values = hedona.Valuer("ridge").fit(sales).value(homes, comparables=1)
    assert values["last_sale_price"].to_list() == homes["price"].to_list()
    assert (values["comparable_1_distance_m"] > 0).all()


def test_a_new_sale_moves_no_other_to_another_fold(city_valuer):
    sales = city_valuer.model.sales
    earlier = sales.take(slice(-50))
    folds = [deal_stable_folds(each, property_keys(each), 5, 0) for each in (earlier, sales)]
    assert (folds[0] == folds[1][:-50]).mean() > 0.98
    assert np.bincount(folds[1]).min() > 0.16 * len(sales)
