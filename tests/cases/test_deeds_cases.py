"""Registers that once gave wrong values without a word. Each is a generated town with one fault planted."""

import numpy as np
import polars as pl
import pytest
from markets.registry import OUTBUILDING_PREMIUM, left_out, read, registry_of

from hedona import Valuer
from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.core.options import Inputs
from hedona.preprocessing.design_matrix import DesignEncoder
from hedona.records.reasons import NO_HOME
from hedona.valuation.screening.kinds import OTHER_KIND, is_of_kind, kinds_left_out
from hedona.valuation.screening.rules import NOMINAL, REPEATED, UNBUILT

QUICK = {"kernel_steps": 10, "trees": 60}
ROW = pl.int_range(pl.len())
YIELD_A_MONTH = 0.004


@pytest.fixture
def sales(town):
    return town.sales[:400].drop("description")


@pytest.fixture
def homes(town):
    return town.sales[400:500].drop("description")


def log_errors(sales, homes, model="ridge", **options):
    values = Valuer(model, **options).fit(sales).value(homes.drop("price"))
    return np.log(values["value"] / homes["price"]).to_numpy()


def repriced(sales, chosen, price):
    return sales.with_columns(price=pl.when(chosen).then(price).otherwise("price"))


@pytest.mark.parametrize("has_ids", [True, False])
def test_one_sale_four_times_counts_once(sales, has_ids):
    records = pl.concat([sales, *[sales[:20]] * 3]).drop("id")
    if has_ids:
        records = records.with_columns(sale_id=pl.format("S{}", ROW + 1000))
    assert left_out(records) == dict.fromkeys(range(400, 460), REPEATED)


def test_a_house_is_not_dropped_for_its_outbuilding(sales, homes, caplog):
    valuer = Valuer("ridge").fit(registry_of(sales, "fr").drop("home"))
    houses = registry_of(homes, "fr").drop_nulls("home").drop("home", "id_mutation", "valeur_fonciere")
    caplog.clear()
    values = valuer.value(houses)
    assert "outbuildings" not in caplog.text + "".join(values["flags"])
    plain = ["date", "price", "area_m2", "latitude", "longitude"]
    without, with_one = (valuer.value(houses.with_columns(outbuildings=count))["value"] for count in (0, 1))
    assert (
        np.abs(np.log(without / homes["price"])).mean() < np.abs(log_errors(sales[plain], homes[plain])).mean() + 0.01
    )
    assert (with_one / without).median() == pytest.approx(1 + OUTBUILDING_PREMIUM, abs=0.05)


@pytest.mark.parametrize("token", [10, 1000])
def test_nominal_prices_go_when_they_are_most(sales, token):
    assert left_out(repriced(sales, ROW < 230, token)) == dict.fromkeys(range(230), NOMINAL)


def test_homes_get_their_market_value_beside_marked_sales(sales, homes):
    records = repriced(sales, ROW < 60, pl.col("price") * 0.4).with_columns(is_outlier=ROW < 60)
    assert log_errors(records, homes) == pytest.approx(log_errors(sales[60:], homes), abs=1e-6)


def test_lots_go_and_houses_sold_off_plan_stay(sales):
    # Twenty are sold in an earlier year than they are built, and twenty in the same. Half of each are bare lots.
    built = pl.col("date").dt.year() + (ROW < 20)
    records = sales.with_columns(year_built=pl.when(ROW < 40).then(built).otherwise("year_built"))
    records = repriced(records, (ROW < 40) & (ROW % 2 == 0), pl.col("price") / 4)
    assert left_out(records) == dict.fromkeys(range(0, 40, 2), UNBUILT)


def test_a_sale_of_the_house_that_stood_there_before_goes_at_any_price(sales):
    records = sales.with_columns(date=pl.when(ROW < 3).then(pl.date(2012, 5, 1)).otherwise("date"))
    records = records.with_columns(year_built=pl.when(ROW < 3).then(2020).otherwise(pl.col("year_built").clip(0, 2019)))
    assert left_out(records) == dict.fromkeys(range(3), UNBUILT)


def with_rents(sales, is_rent, header):
    labels = pl.when(is_rent).then(pl.lit("Rent")).otherwise(pl.lit("Sale"))
    return repriced(sales, is_rent, (pl.col("price") * YIELD_A_MONTH).round()).with_columns(labels.alias(header))


@pytest.mark.parametrize("header", ["offer", "transaction_type"])
def test_labelled_rents_are_learned_as_rents(sales, homes, header):
    records = with_rents(sales, ROW % 9 == 0, header)
    assert left_out(records) == {}
    errors = log_errors(records, with_rents(homes, ROW % 2 == 0, header), "default", settings=QUICK)
    assert np.median(np.abs(errors[::2])) < 0.2
    assert np.median(np.abs(errors[1::2])) < 0.15


def test_rents_that_a_yes_or_no_labels_stay(sales):
    records = with_rents(sales, ROW % 9 == 0, "offer").with_columns(offer=pl.col("offer") == "Rent")
    assert left_out(records.rename({"offer": "to_let"})) == {}


def test_a_slip_among_the_rents_is_still_found(sales):
    records = repriced(with_rents(sales, ROW % 5 == 0, "offer"), ROW == 10, pl.col("price") * 100)
    assert left_out(records) == {10: "a price about 100 times too high"}


def test_a_few_rents_are_left_out_as_a_kind(sales, homes):
    valuer = Valuer("ridge").fit(with_rents(sales, ROW < 6, "offer"))
    assert valuer.excluded["reason"].to_list() == [f"{OTHER_KIND} (offer: Rent)"] * 6
    fitted = valuer.model.fitted
    kinds = kinds_left_out(fitted.sales, fitted.excluded, fitted.reasons)
    asked = valuer.pipeline.read(with_rents(homes[:3], ROW == 1, "offer"), Inputs())
    assert is_of_kind(asked, kinds).tolist() == [False, True, False]


def test_shops_in_a_register_of_deeds_are_left_out_as_a_kind(sales):
    kinds = pl.when(ROW < 30).then(pl.lit("Retail shop")).otherwise("type")
    _, _, reasons = read(sales.with_columns(type=kinds, deed_no=pl.format("D{}", ROW + 1)))
    assert reasons == dict.fromkeys(range(30), NO_HOME)


def test_outbuildings_that_are_not_stated_are_estimated_from_the_other_facts():
    rng = np.random.default_rng(0)
    is_flat = rng.random(400) < 0.5
    outbuildings = is_flat * rng.integers(1, 4, 400)
    columns = {
        "type": Column(Kind.CATEGORY, np.where(is_flat, "flat", "house").astype(object)),
        "outbuildings": Column(Kind.NUMBER, outbuildings.astype(float), tags=frozenset({Tag.DEAL})),
    }
    sales = Homes(np.arange(400), columns)
    encoder, design = DesignEncoder.fit(sales)
    estimated = encoder.transform(sales.with_columns({"outbuildings": columns["outbuildings"].blank(400)})).scores
    for kind in (is_flat, ~is_flat):
        assert estimated[kind] == pytest.approx(design.scores[kind].mean(), abs=0.06)
    assert np.array_equal(encoder.transform(sales).scores, design.scores)
