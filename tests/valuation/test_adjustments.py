"""The adjustment grid, on a generated market whose true rates are known."""

import numpy as np
import polars as pl
import pytest

import hedona
from hedona.core.homes import Column, Kind
from hedona.core.options import Inputs
from hedona.valuation.adjustments.fitting import fit_effects
from hedona.valuation.terms import Terms
from hedona.valuation.valuer import engine_of

SALES = 600
ELASTICITY = 0.7
RATING_STEP = 0.03
QUALITY_STEP = 0.06
WATERFRONT = 0.3
RATINGS = list("GFEDCBA")
QUALITIES = ["Fa", "TA", "Gd", "Ex"]


def market(size, seed):
    """The area is given three times over, the rating twice, and a lower rank is a better one."""
    random = np.random.default_rng(seed)
    ground, upper = random.integers(40, 120, size), random.integers(0, 70, size)
    rating, quality, rank = random.integers(0, 7, size), random.integers(0, 4, size), random.integers(1, 6, size)
    waterfront = random.random(size) < 0.04
    north, days = random.random(size), random.integers(0, 700, size)
    log_prices = 9.5 + ELASTICITY * np.log(ground + upper) + RATING_STEP * rating + QUALITY_STEP * quality
    log_prices += WATERFRONT * waterfront - 0.04 * rank + 0.3 * north + 0.1 * days / 365 + random.normal(0, 0.04, size)
    return pl.DataFrame(
        {
            "price": np.exp(log_prices).round(-2),
            "date": np.datetime64("2022-01-01") + days,
            "latitude": 47 + 0.03 * north,
            "longitude": 8 + 0.03 * random.random(size),
            "area_m2": ground + upper,
            "size_sqft": ((ground + upper) * 10.764).round(),
            "ground_floor_m2": ground,
            "upper_floor_m2": upper,
            "energy_rating": np.array(RATINGS)[rating],
            "energy_kwh": 400 - 50 * rating - random.integers(0, 50, size),
            "kitchen_quality": np.array(QUALITIES)[quality],
            "condition": rank,
            "waterfront": waterfront.astype(int),
        }
    )


@pytest.fixture(scope="module")
def sales():
    return market(SALES, 1)


@pytest.fixture(scope="module")
def model(sales):
    return hedona.Valuer("hedonic").fit(sales, area="area_m2", screen=False)


@pytest.fixture(scope="module")
def homes():
    return market(60, 2).drop("price")


def valuations(model, homes, count=5):
    (valued,) = engine_of(model).value_table(homes, Inputs(), Terms(comparables=count))
    return valued.by_home()


@pytest.fixture(scope="module")
def valued(model, homes):
    return valuations(model, homes)


def differences(model, valuation, name):
    return valuation.home.columns[name].values[0] - model.model.sales.columns[name].values[valuation.sales]


def test_the_lines_add_up_to_the_adjusted_price_however_many_comparables_are_asked_for(model, homes, valued):
    for count in (1, 8):
        adjusted = model.value(homes, comparables=count)["comparable_1_adjusted_price"]
        assert adjusted.to_list() == [each.grid.prices[0, 0] + sum(each.grid.lines.values())[0, 0] for each in valued]


def test_a_home_has_one_rate_for_all_its_comparables(model, valued):
    for each in valued:
        for name in ("area_m2", "energy_rating", "condition"):
            expected = each.grid.rates[name][0] * differences(model, each, name)
            assert each.grid.lines[name][0] == pytest.approx(expected, abs=50)


def test_the_rates_are_near_the_true_ones_and_never_backwards(valued):
    values = np.array([each.figures["value"] for each in valued])
    areas = np.array([each.home.columns["area_m2"].values[0] for each in valued])
    truths = {"area_m2": ELASTICITY / areas, "energy_rating": RATING_STEP, "kitchen_quality": QUALITY_STEP}
    for name, truth in (truths | {"condition": -0.04}).items():
        ratios = np.array([each.grid.rates[name][0] for each in valued]) / values / truth
        assert np.median(ratios) == pytest.approx(1, abs=0.25), name
        assert ratios.min() >= 0, name


def test_no_fact_is_adjusted_twice(valued):
    facts = {"date", "location", "area_m2", "energy_rating", "kitchen_quality", "condition", "waterfront"}
    assert set(valued[0].grid.lines) == facts


def test_a_rare_feature_is_adjusted_for(model, homes):
    gains = []
    for each in valuations(model, homes[:10].with_columns(waterfront=1), 20):
        lacks_it = differences(model, each, "waterfront") == 1
        gains += list(each.grid.lines["waterfront"][0, lacks_it] / each.figures["value"])
    assert len(gains) > 20
    assert np.median(gains) == pytest.approx(1 - np.exp(-WATERFRONT), abs=0.07)


def test_the_date_is_adjusted_by_a_smooth_index(model, valued):
    years = np.concatenate([differences(model, each, "@date") / 365 for each in valued])
    growth = np.concatenate([np.log1p(each.grid.lines["date"][0] / each.grid.prices[0]) for each in valued])
    assert np.polyfit(years, growth, 1)[0] == pytest.approx(0.1, abs=0.02)
    # Sales a few days from the home's date get next to nothing.
    assert (np.abs(growth) < 0.001 + 0.3 * np.abs(years)).all()


def test_comparables_need_less_adjusting_than_the_nearest_sales(model, valued, sales):
    chosen, nearest = [], []
    for each in valued:
        closest = np.argsort(np.square(model.model.sales.position - each.home.position).sum(axis=1))[:5]
        for misses, rows in ((chosen, each.sales), (nearest, closest)):
            misses += list(np.abs(np.log(sales["price"].to_numpy()[rows] / each.figures["value"])))
    assert np.mean(chosen) < 0.5 * np.mean(nearest)


def test_a_fact_that_was_not_told_is_not_adjusted_for(model, homes):
    for each in valuations(model, homes[:5].drop("energy_rating", "latitude", "longitude")):
        assert not each.grid.lines["energy_rating"].any()
        assert not each.grid.lines["location"].any()
        assert each.grid.lines["area_m2"].any()


@pytest.mark.parametrize("area", [8, 2000])
def test_a_home_far_outside_the_sales_is_adjusted_towards_its_value(model, homes, area):
    home = homes[:1].with_columns(area_m2=area, size_sqft=None, ground_floor_m2=None, upper_floor_m2=None)
    row = model.value(home, comparables=1).row(0, named=True)
    before, after = (abs(np.log(row[f"comparable_1_{key}"] / row["value"])) for key in ("price", "adjusted_price"))
    assert after < before / 2
    assert row["comparable_1_gross_adjustment_pct"] > 25


def test_a_score_of_pictures_gets_no_line(model):
    sales = model.model.sales
    scored = sales.with_columns({"photo_luxury": Column(Kind.NUMBER, model.model.errors, "photos", "photos: luxury")})
    assert "photo_luxury" not in [effect.column for effect in fit_effects(scored, sales.log_prices, (), 0.0)]
