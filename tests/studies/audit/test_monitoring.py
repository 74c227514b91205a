from datetime import date
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from markets.city import TURN_DATE, generate_city
from markets.rolls import generate_roll

import hedona
from hedona import HedonaError
from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.report.studies import write_study_report
from hedona.studies.audit.monitoring import drift_rows

CUT = date(2021, 9, 1)


@pytest.fixture(autouse=True)
def _few_resamples(monkeypatch):
    monkeypatch.setattr("hedona.metrics.ratio_study.RESAMPLES", 40)


@pytest.fixture(scope="module")
def city():
    return generate_city(2000, seed=1, turn=0.2)


@pytest.fixture(scope="module")
def model(city):
    return hedona.Valuer("ridge").fit(city.sales.filter(pl.col("sale_date") < CUT))


def verdicts(found):
    return dict(found.checks.select("check", "verdict").rows())


def test_a_model_is_told_to_refit_once_the_market_has_turned_and_not_before(city, model, tmp_path):
    before_turn = hedona.audit(city.sales.filter(pl.col("sale_date") < date(2022, 6, 1)), model=model)
    assert (verdicts(before_turn)["refit"], verdicts(before_turn)["drift"]) == ("pass", "pass")
    assert before_turn.tables["ratios"]["date"].min() >= CUT

    after_turn = hedona.audit(city.sales.filter(pl.col("sale_date") >= TURN_DATE), tmp_path, model=model)
    assert (verdicts(after_turn)["bias"], verdicts(after_turn)["refit"]) == ("fail", "fail")
    months = after_turn.tables["performance"].filter(by="month")
    assert months["group"][[0, -1]].to_list() == ["2023-01", "2024-12"]
    assert months["over_20"].tail(6).mean() > months["over_20"].head(6).mean() + 0.2
    assert "Refit now" in write_study_report(after_turn, tmp_path).read_text(encoding="utf-8")


def test_the_input_that_drifted_is_named(city, model):
    later = city.sales.filter(pl.col("sale_date").is_between(CUT, date(2022, 6, 1)))
    found = hedona.audit(later.with_columns(pl.col("bedrooms") + 2), model=model)
    assert found.tables["drift"].filter("drifted")["column"].to_list() == ["bedrooms"]


def test_a_model_is_not_audited_on_its_own_sales(city, model):
    with pytest.raises(HedonaError, match="learned from these sales"):
        hedona.audit(city.sales.filter(pl.col("sale_date") < CUT), model=model)


def test_an_avms_hit_rate_and_coverage_by_its_own_confidence():
    rng = np.random.default_rng(0)
    prices = np.exp(rng.normal(12, 0.4, 1000)).round()
    is_sure = np.arange(1000) < 500
    values = prices * np.exp(rng.normal(0, np.where(is_sure, 0.05, 0.15)))
    values[-100:] = np.nan
    ranges = {"avm": values, "avm_low": values * np.exp(-0.082), "avm_high": values * np.exp(0.082)}
    sales = pl.DataFrame({"price": prices, "confidence": np.where(is_sure, "high", "low"), **ranges}).fill_nan(None)
    found = hedona.audit(sales, estimate="avm")
    bands = found.tables["performance"]
    assert bands.select("group", "hit_rate").rows() == [("all", 0.9), ("high", 1), ("low", 0.8)]
    assert bands["coverage"][1:].to_list() == pytest.approx([0.9, 0.42], abs=0.05)
    assert bands["over_20"][1:].to_list() == pytest.approx([0, 0.11], abs=0.04)
    assert verdicts(found)["coverage"] == "fail"


def test_wrong_assessments_head_the_list_to_review(city, model, tmp_path):
    roll = generate_roll(city, noise=0.02)[:400]
    roll[7, "assessed"] *= 4
    roll[70, "assessed"] /= 3.2
    found = hedona.audit(roll, tmp_path, estimate="assessed", model=model, as_of=CUT)
    review = found.tables["review"]
    assert found.facts["roll"] == 400  # the flats of a block are alike, and each is a home
    assert set(review["id"][:2]) == set(roll["parcel_id"][[7, 70]])
    assert ((review["estimate"] < review["low"]) | (review["estimate"] > review["high"])).all()
    assert (review["comparable_1_id"] != review["id"]).all()
    assert roll["parcel_id"][7] in write_study_report(found, tmp_path).read_text(encoding="utf-8")


def test_a_deeds_column_that_later_sales_lack_is_no_drift():
    kinds = Column(Kind.CATEGORY, np.array(["standard", "auction"] * 100, object), tags=frozenset({Tag.DEAL}))
    earlier = Homes(np.arange(200), {"deed": kinds, "rooms": Column(Kind.NUMBER, np.arange(200.0) % 5)})
    rows = drift_rows(earlier.with_columns({"deed": kinds.blank(200)}), SimpleNamespace(sales=earlier))
    assert [(row["column"], row["drifted"]) for row in rows] == [("rooms", False)]
