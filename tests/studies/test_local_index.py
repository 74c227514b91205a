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
from hedona.report.adjustments import adjustments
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
    assert index.columns == ["segment", "date", "index", "low", "high", "sales"]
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


def test_a_segment_departs_only_as_far_as_its_sales_show():
    rng = np.random.default_rng(0)
    segments = np.repeat(np.arange(21), [400] * 20 + [3])
    days = rng.uniform(0, 1461, len(segments))
    noise = rng.normal(0, 0.1, len(segments))
    drifts = np.append(np.linspace(-0.03, 0.03, 20), 0.03)

    def four_year_moves(residuals):
        trends = LocalTrends.fit(days, residuals, segments, 21)
        return np.array([trends.change(segment, np.array([1461.0]), 0)[0][0] for segment in range(21)])

    moves = four_year_moves(noise + drifts[segments] * days / 365.25)
    assert moves[:20] == pytest.approx(4 * drifts[:20], abs=0.05)
    assert abs(moves[20]) < 0.06
    assert np.abs(four_year_moves(noise)).max() < 0.015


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
        misses += list(np.log1p(adjustments(model.model, valuation)["sale_date"] / prices) - truth)
        markets_misses += list(-index.at(model.model.sales.days[valuation.sales]) - truth)
    # Both share the error of the market's latest level, which the spread leaves out.
    assert np.std(misses) < 0.5 * np.std(markets_misses)
