import json
from datetime import date

import numpy as np
import polars as pl
import pytest
from markets.city import LAST_DATE, generate_city

import hedona
from hedona import HedonaError
from hedona.core.options import Inputs
from hedona.metrics.local_trends import LocalTrends
from hedona.metrics.smoothing import SETTLING_MONTHS, Series, Smoothed, trend_covariance
from hedona.valuation.terms import Terms
from hedona.valuation.valuer import engine_of


@pytest.fixture(scope="module")
def city():
    return generate_city(2000, seed=2, local_trend=0.04)


@pytest.fixture(scope="module")
def model(city):
    return hedona.Valuer("ridge").fit(city.sales)


def test_each_districts_index_follows_its_planted_trend(city, model):
    index = hedona.price_index(model, by="district").index
    assert index.columns == ["segment", "date", "index", "low", "high", "sales", "with_seasons"]
    market = index.filter(segment="all")
    assert market["date"].to_list() == pl.date_range(date(2019, 1, 1), date(2024, 12, 1), "1mo", eager=True).to_list()

    local = index.filter(pl.col("segment") != "all")
    assert local["sales"].sum() == market["sales"].sum() == len(model.model.sales)
    middles = local["date"].dt.offset_by("15d")
    truth = city.true_log_index(local["segment"], middles) - city.true_log_index(local["segment"], LAST_DATE)
    errors = np.log(local["index"].to_numpy() / 100) - truth
    markets_errors = np.tile(np.log(market["index"].to_numpy() / 100), 4) - truth
    assert np.abs(errors).mean() < 0.5 * np.abs(markets_errors).mean()
    holds = pl.Series(100 * np.exp(truth)).is_between(local["low"], local["high"])
    assert holds.mean() > 0.75


def test_a_district_is_said_to_stand_apart_without_the_error_that_it_shares_with_the_market(city, model):
    market, *districts = hedona.price_index(model, by="district").rows("growth")
    assert market["against_market"] is None
    for row in districts:
        assert 1 + row["against_market"] == pytest.approx((1 + row["overall"]) / (1 + market["overall"]), abs=1e-3)
        width = (1 + row["against_market_high"]) / (1 + row["against_market_low"])
        assert 1 < width < (1 + row["overall_high"]) / (1 + row["overall_low"])


def test_a_segment_departs_only_as_far_as_its_sales_show():
    rng = np.random.default_rng(0)
    segments = np.repeat(np.arange(21), [400] * 20 + [3])
    days = rng.uniform(0, 1461, len(segments))
    noise = rng.normal(0, 0.1, len(segments))
    drifts = np.append(np.linspace(-0.03, 0.03, 20), 0.03)

    def four_year_moves(residuals):
        trends = LocalTrends.fit(days, residuals, segments, 21)
        return trends.at(np.arange(21), np.full(21, 1461.0)) - trends.at(np.arange(21), np.zeros(21))

    moves = four_year_moves(noise + drifts[segments] * days / 365.25)
    assert moves[:20] == pytest.approx(4 * drifts[:20], abs=0.05)
    assert abs(moves[20]) < 0.06
    assert np.abs(four_year_moves(noise)).max() < 0.015


def test_later_sales_revise_only_the_months_that_have_not_settled():
    rng = np.random.default_rng(0)
    years = np.arange(60) / 12
    covariance = trend_covariance(years, years, walk=0.02, growth=0.02, memory=2)
    levels = rng.normal(0, 0.03, 60)

    def smoothed(months):
        series = Series(np.arange(months), levels[:months], np.full(months, 0.03**2))
        return Smoothed.of(series, covariance[:months, :months])

    earlier, later = smoothed(48), smoothed(60)
    is_revised = ~np.isclose(earlier.settled, later.settled[:48], atol=2e-4)
    assert np.flatnonzero(is_revised).tolist() == list(range(48 - SETTLING_MONTHS, 48))
    assert np.abs(earlier.hindsight - later.hindsight[:48])[: 48 - SETTLING_MONTHS].max() > 1e-3


def test_the_first_sales_of_a_thin_segment_are_no_move_in_its_prices():
    years = np.arange(60) / 12
    three_sales = Series(np.array([30, 40, 50]), np.array([0.2, -0.1, -0.1]), np.full(3, 0.15**2))
    smoothed = Smoothed.of(three_sales, trend_covariance(years, years, walk=0.01, growth=0.01, memory=2))
    assert np.ptp(smoothed.settled) < 0.02
    assert smoothed.settled[-1] == pytest.approx(smoothed.hindsight[-1])


def test_seasons_stay_out_of_the_index_and_are_given_beside_it(city):
    spring = 0.04 * (2 * np.pi * (pl.col("sale_date").dt.ordinal_day() - 135) / 365).cos()
    sales = city.sales.select("sale_date", "floor_area_m2", "grade", "type", "latitude", "longitude", "price")
    index = hedona.price_index(hedona.Valuer("ridge").fit(sales.with_columns(pl.col("price") * spring.exp()))).index

    def may_against_november(column):
        logs = np.log(index[column].to_numpy())
        return np.mean(logs[16::12] - (logs[10:-12:12] + logs[22::12]) / 2)

    assert may_against_november("with_seasons") == pytest.approx(0.08, abs=0.03)
    assert may_against_november("index") == pytest.approx(0, abs=0.015)


def test_the_command_writes_the_index_and_a_report(model, cli, tmp_path):
    model.save(tmp_path / "model")
    run = cli("index", tmp_path / "model", "--by", "type", "-o", tmp_path / "out", "--json")
    assert run.code == 0, run.err
    segments = [row["segment"] for row in json.loads(run.out)["growth"]]
    assert segments == ["all", "detached", "flat", "semi-detached", "terraced"]
    assert len(pl.read_csv(tmp_path / "out" / "index.csv")) == 5 * 72
    assert "the price of a like home" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_a_mistake_is_named(city, model):
    with pytest.raises(HedonaError, match="Did you mean 'district'"):
        hedona.price_index(model, by="distrct")
    with pytest.raises(HedonaError, match="dates"):
        hedona.price_index(hedona.Valuer("ridge").fit(city.sales[:60].select("price", "floor_area_m2")))


def test_a_comparables_date_adjustment_follows_the_homes_own_district(city, model):
    homes = city.roll.unique("district", keep="first", maintain_order=True)
    (valuations,) = engine_of(model).value_table(homes, Inputs(), Terms(as_of=LAST_DATE, comparables=5))
    index = model.model.index
    misses = []
    markets_misses = []
    for district, valuation in zip(homes["district"], valuations.by_home(), strict=True):
        prices = np.array([sale["price"] for sale in valuation.comparables])
        dates = [sale["date"] for sale in valuation.comparables]
        truth = city.true_log_index(district, LAST_DATE) - city.true_log_index(district, dates)
        misses += list(np.log1p(valuation.grid.lines["sale_date"][0] / prices) - truth)
        markets_misses += list(-index.at(model.model.sales.days[valuation.sales]) - truth)
    # Both share the error of the market's latest level, which the spread leaves out.
    assert np.std(misses) < 0.5 * np.std(markets_misses)
