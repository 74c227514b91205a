"""A home's own earlier prices."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from markets.checks import QUICK, coverage, mean_error, shifts, widths
from markets.city import generate_city

import hedona
from hedona.valuation.history import EarlierSales


def test_earlier_sales_bring_a_value_nearer_the_truth_and_narrow_its_range(city, city_valuer, sold):
    values, blind = city_valuer.value(sold), city_valuer.value(sold, blind=True)
    assert mean_error(city, sold, values) < 0.85 * mean_error(city, sold, blind)
    assert np.median(widths(values)) < 0.97 * np.median(widths(blind))
    assert 0.86 < coverage(city, sold, values) < 0.96


def test_blind_values_treat_sold_and_unsold_homes_alike(city, city_valuer, sold, unsold):
    of_sold = mean_error(city, sold, city_valuer.value(sold, blind=True))
    assert of_sold == pytest.approx(mean_error(city, unsold, city_valuer.value(unsold, blind=True)), rel=0.08)


def lasting_shares(**planted):
    """How much of a surprise of 30% down, and of 10% up, still counts after two years."""
    sales = generate_city(2500, seed=3, flat_share=0, resale_share=0.7, **planted).sales
    history = hedona.Valuer("ridge").fit(sales.drop("street", "house_number")).model.calibrated.history
    surprises = np.array([[-0.3], [0.1]])
    earlier = EarlierSales(surprises, np.full((2, 1), 2.0))
    return history.lasting(earlier, np.full(2, history.typical_scale)) / surprises[:, 0]


def test_the_weight_is_learned_for_the_market_and_is_lopsided_where_homes_are_done_up():
    plain = {"location_effect": 0, "local_trend": 0, "turn": 0}
    low, high = lasting_shares(home_effect=0.15, renovation_share=0, **plain)
    assert min(low, high) > 0.65
    # Without a home effect, only what the ridge regression gets wrong of a home lasts.
    assert lasting_shares(home_effect=0, renovation_share=0, **plain).mean() < 0.2
    low, high = lasting_shares(home_effect=0.07, renovation_share=0.3, renovation_gain=0.35, **plain)
    assert low < 0.25 < 0.4 < high


def test_a_price_never_reaches_its_own_or_an_earlier_value(city):
    sales = city.sales[::2].with_row_index()
    changed = sales.filter(pl.col("type") != "flat", pl.col("parcel_id").is_unique())[100::150]
    is_changed = pl.col("index").is_in(changed["index"].implode())
    raised = sales.with_columns(price=pl.when(is_changed).then(pl.col("price") * 1.25).otherwise("price"))
    before, after = (hedona.Valuer(settings=QUICK).fit(each.drop("index")) for each in (sales, raised))

    def shift(days, **terms):
        homes = changed.drop("index", "price").with_columns(pl.col("sale_date") + timedelta(days))
        return shifts(before.value(homes, **terms), after.value(homes, **terms)).mean()

    assert abs(shift(0)) < 0.01
    assert abs(shift(-200)) < 0.01
    assert abs(shift(200, blind=True)) < 0.01
    assert shift(200) > 0.04


def test_history_is_a_driver(city_valuer, sold):
    values = city_valuer.value(sold[:4], drivers=20)
    blind = city_valuer.value(sold[:4], blind=True)
    for row, shift in zip(values.to_dicts(), shifts(blind, values), strict=True):
        name = next(name for name, source in row.items() if source == "earlier sales")
        assert row[f"{name}_pct"] == pytest.approx(100 * np.expm1(shift), abs=0.02)
        assert abs(row["other_drivers_amount"]) < 5


@pytest.mark.parametrize("blind", [False, True])
def test_an_explanation_is_of_the_value_that_is_delivered(city_valuer, sold, blind):
    tables = hedona.explain(city_valuer, sold[:4], evaluations=32, blind=blind).tables
    delivered = city_valuer.value(sold[:4], blind=blind)
    assert tables["explained"]["value"].to_list() == pytest.approx(delivered["value"].to_list(), rel=1e-4)
    assert ("earlier sales" in tables["shares"]["source"]) is not blind


@pytest.fixture(scope="module")
def book(city, unsold):
    """Unsold homes with the price of a purchase that the model's sales lack."""
    bought = date(2022, 6, 1)
    noise = np.random.default_rng(1).normal(0, 0.05, len(unsold))
    prices = np.exp(city.true_log_value(unsold["parcel_id"], bought) + noise).round(-2)
    return unsold.with_columns(origination_price=prices, origination_date=pl.lit(bought))


def test_an_earlier_price_that_comes_with_a_home_counts_and_more_so_with_few_facts(city, city_valuer, book):
    with_price, blind = city_valuer.value(book), city_valuer.value(book, blind=True)
    assert 0.5 < mean_error(city, book, with_price) / mean_error(city, book, blind) < 0.9
    assert 0.85 < coverage(city, book, with_price) < 0.97

    bare = book.select("sale_date", "postcode", "origination_price", "origination_date")
    with_price, blind = city_valuer.value(bare), city_valuer.value(bare, blind=True)
    assert mean_error(city, book, with_price) < 0.5 * mean_error(city, book, blind)
    # The range allows for untold facts that have changed since. In this book none has, so it is wider than it need be.
    assert coverage(city, book, with_price) > 0.85
    assert np.median(widths(with_price)) < 0.6 * np.median(widths(blind))


def test_a_given_price_that_is_a_recorded_sale_counts_once(city, city_valuer, sold):
    last = city.sales.group_by("parcel_id").agg(last_sale_price=pl.last("price"), last_sale_date=pl.last("sale_date"))
    homes = sold[:40].join(last, on="parcel_id", maintain_order="left")
    assert not shifts(city_valuer.value(sold[:40]), city_valuer.value(homes)).any()


def test_a_price_from_long_before_the_sales_is_flagged_and_not_used(city_valuer, book):
    values = city_valuer.value(book[:10].with_columns(origination_date=pl.lit(date(2005, 1, 1))))
    assert values["flags"].str.contains("earlier price not used").all()
    assert not shifts(values, city_valuer.value(book[:10], blind=True)).any()


def test_evaluate_uses_history_from_the_past():
    sales = generate_city(1200, seed=4, flat_share=0, resale_share=1, home_effect=0.2, turn=0).sales
    sales = sales.drop("street", "house_number")

    def error(table):
        return hedona.evaluate(table, models="ridge", split="time", ranges=False).predictions

    known, unknown = (
        (each["value"] / each["price"]).log().abs().mean()
        for each in (error(sales), error(sales.with_columns(parcel_id=pl.format("S{}X", pl.int_range(pl.len())))))
    )
    assert 0.04 < known < 0.7 * unknown
