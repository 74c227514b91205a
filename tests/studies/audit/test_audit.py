import json

import numpy as np
import polars as pl
import pytest
from markets.city import LAST_DATE, generate_city
from markets.rolls import VALUES_DATE, generate_roll, sales_with

import hedona
from hedona import HedonaError
from hedona.core.options import Inputs
from hedona.studies.audit import Audit
from hedona.studies.audit.reading import EstimateColumns, Records

MEASURES = ("median_ratio", "cod", "prd", "prb")


@pytest.fixture(autouse=True)
def _few_resamples(monkeypatch):
    monkeypatch.setattr("hedona.metrics.ratio_study.RESAMPLES", 60)


@pytest.fixture(scope="module")
def city():
    return generate_city(2000, seed=3)


def audited(city, **planted):
    sales = sales_with(city, generate_roll(city, **planted))
    return hedona.audit(sales, estimate="assessed", as_of=VALUES_DATE, by="group")


def failed(found):
    return set(found.checks.filter(verdict="fail")["check"])


def verdict(found, check):
    return found.checks.filter(check=check)["verdict"].item()


def test_an_honest_roll_passes_every_check_once_prices_are_brought_to_its_date(city):
    found = audited(city)
    assert set(found.checks["verdict"]) == {"pass"}
    overall = found.summary.row(0, named=True)
    assert (overall["stratum"], overall["n"]) == ("all", pytest.approx(len(city.sales), rel=0.01))
    assert all(overall[f"{name}_low"] < overall[name] < overall[f"{name}_high"] for name in MEASURES)
    # As paid, the first year's prices are a fifth below the values.
    by_year = found.summary.filter(by="year of sale")["median_ratio"]
    assert by_year.to_list() == pytest.approx([overall["median_ratio"]] * 6, abs=0.025)
    # The values' date is the very peak of the market, which any smooth index cuts a little.
    assert overall["median_ratio"] == pytest.approx(1, abs=0.04)
    # The index's error outweighs the chance in the ratios, which alone would give an interval 0.015 wide.
    assert 0.03 < overall["median_ratio_high"] - overall["median_ratio_low"] < 0.08
    assert len(found.summary.filter(by="value")) == 10
    assert found.summary.filter(by="group")["stratum"].to_list() == ["A", "B", "C"]


def test_values_for_a_date_past_the_sales_are_not_failed_on_the_indexs_forecast(city):
    """The market turns on the values' date, so a forecast from the sales before it is far too high two years on."""
    sales = city.sales.filter(pl.col("sale_date") < VALUES_DATE)[::3]
    sales = sales.with_columns(assessed=np.exp(city.true_log_value(sales["parcel_id"], LAST_DATE)))
    found = hedona.audit(sales, estimate="assessed", as_of=LAST_DATE)
    assert found.summary["median_ratio"][0] < 0.9
    assert verdict(found, "level") == "pass"


def test_chased_sales_are_found_and_then_kept_from_flattering_the_roll(city):
    found = audited(city, chased_share=1)
    assert failed(found) == {"sales_chasing"}
    later = city.sales.filter(pl.col("sale_date") >= VALUES_DATE)
    assert found.facts["judged"]["n"] + found.facts["judged"]["trimmed"] == pytest.approx(len(later), abs=5)


def test_a_regressive_roll_is_no_disparity_though_one_group_owns_the_cheap_homes(city):
    found = audited(city, tilt=-0.2)
    assert (verdict(found, "vertical_equity"), verdict(found, "disparity")) == ("fail", "pass")
    assert "regressive" in found.checks.filter(check="vertical_equity")["finding"].item()


def test_a_bias_against_one_group_is_found_and_measured(city):
    found = audited(city, group_bias=0.05)
    assert verdict(found, "disparity") == "fail"
    gap = found.tables["disparity"].filter(group="C").row(0, named=True)
    assert gap["low"] < 0.05 < gap["high"]


@pytest.mark.parametrize("described", [True, False])
def test_errors_that_lie_in_the_prices_are_no_disparity_between_dear_and_cheap_types(city, described):
    values = np.exp(city.true_log_value(city.sales["parcel_id"], city.sales["sale_date"]))
    prices = values * np.exp(np.random.default_rng(0).normal(0, 0.15, len(values)))
    sales = city.sales.with_columns(price=prices.round(), avm=values)
    if not described:
        sales = sales.select("price", "avm", "type", "latitude", "longitude")
    assert verdict(hedona.audit(sales, estimate="avm", by="type"), "disparity") == "pass"


def test_a_neighbourhood_valued_too_high_fails_horizontal_equity_and_not_disparity(city):
    north = pl.col("latitude") > pl.col("latitude").quantile(0.8)
    roll = generate_roll(city).with_columns(pl.col("assessed") * (1 + 0.25 * north))
    found = hedona.audit(sales_with(city, roll), estimate="assessed", as_of=VALUES_DATE, by="group")
    assert (verdict(found, "horizontal_equity"), verdict(found, "disparity")) == ("fail", "pass")
    worst = found.tables["like_homes"].row(0, named=True)
    assert worst["latitude"] > roll["latitude"].quantile(0.8)


def test_the_command_compares_sold_with_unsold_homes_of_a_joined_roll(city, cli, tmp_path):
    earlier = city.sales.filter(pl.col("sale_date") < VALUES_DATE)
    earlier.select("parcel_id", "sale_date", "price").write_csv(tmp_path / "sales.csv")
    roll = generate_roll(city, unsold_lag=0.1).with_columns(pl.col("group").replace("C", "<script>"))
    roll.write_csv(tmp_path / "roll.csv")
    out = tmp_path / "out"
    flags = ["--estimate", "assessed", "--as-of", VALUES_DATE, "--by", "group", "--json", "-o", out]
    run = cli("audit", tmp_path / "sales.csv", "--join", tmp_path / "roll.csv", *flags)
    assert run.code == 0, run.err
    chasing = json.loads(run.out)["checks"][0]
    assert (chasing["check"], chasing["verdict"]) == ("sales_chasing", "fail")
    assert "than like unsold homes" in chasing["finding"]
    page = (out / "report.html").read_text(encoding="utf-8")
    assert Audit.load(out).verdict in page
    assert "<script>" not in page


@pytest.fixture
def bare():
    rng = np.random.default_rng(0)
    prices = np.exp(rng.normal(12, 0.4, 200)).round(-3)
    return pl.DataFrame({"price": prices, "assessed": prices * np.exp(rng.normal(0, 0.155, 200))})


def test_prices_and_values_alone_get_the_ratio_study_and_unknown_for_the_rest(bare):
    bare[0, "assessed"] *= 5
    found = hedona.audit(bare, estimate="assessed")
    assert found.summary.select("n", "median_ratio").row(0) == (200, (bare["assessed"] / bare["price"]).median())
    assert found.tables["summary_trimmed"].select("n", "trimmed").row(0) == (199, 1)
    assert set(found.checks.filter(verdict="unknown")["check"]) == {"sales_chasing", "horizontal_equity", "disparity"}


def test_the_kind_of_market_sets_the_limit_of_the_cod(bare):
    verdicts = [
        verdict(hedona.audit(bare, estimate="assessed", market=kind), "uniformity") for kind in ("uniform", None)
    ]
    assert verdicts == ["fail", "pass"]


def test_small_groups_are_pooled(bare):
    sales = bare.with_columns(ward=pl.Series(["Big"] * 180 + ["One"] * 10 + ["Two"] * 10))
    strata = hedona.audit(sales, estimate="assessed", by="ward").summary.filter(by="ward")
    assert strata.select("stratum", "n").rows() == [("Big", 180), ("(others)", 20)]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "which values"),
        ({"estimate": "asessed"}, "Did you mean 'assessed'"),
        ({"estimate": "assessed", "market": "urban"}, "uniform, mixed, rural"),
        ({"estimate": "assessed", "low": "price"}, "needs both"),
        ({"estimate": "assessed", "where": "price > 350000"}, "at least 5"),
    ],
)
def test_a_mistake_is_named(bare, options, words):
    with pytest.raises(HedonaError, match=words):
        hedona.audit(bare, **options)


@pytest.mark.parametrize(
    ("where", "only_flats"),
    [("type = 'flat'", True), ("type = 'flat' AND price > 1000", True), ("price IS NOT NULL", False)],
)
def test_a_condition_chooses_among_the_homes_of_a_joined_roll_too(city, tmp_path, where, only_flats):
    city.roll.with_columns(assessed=200_000).write_csv(tmp_path / "roll.csv")
    deeds = city.sales.select("parcel_id", "sale_date", "price")
    inputs = Inputs.of(join=tmp_path / "roll.csv", where=where)
    roll = Records.read(deeds, inputs, EstimateColumns("assessed", None, None, None), None).roll()
    expected = city.roll.filter(type="flat") if only_flats else city.roll
    assert roll.opened.table["parcel_id"].to_list() == expected["parcel_id"].to_list()
