import numpy as np
import polars as pl
import pytest
from scipy.stats import t, ttest_ind

from hedona import HedonaError
from hedona.core.options import Inputs
from hedona.demo.town import RATINGS, generate_town
from hedona.demo.town import Effects as Planted
from hedona.extractors.pipeline import InputPipeline
from hedona.studies.green import tables
from hedona.studies.green.clustered_ols import ClusteredOls, holm, p_of_difference
from hedona.studies.green.resales import from_resales
from hedona.studies.green.sensitivity import robustness
from hedona.studies.green.study import choose_attributes, compare


def compared(table, *named, controls=()):
    sales = InputPipeline.fit(table, Inputs())[1]
    return {each.attribute.name: each for each in compare(sales, choose_attributes(sales, named), controls)}


def ranks(town):
    return town.sales["energy_rating"].replace_strict(RATINGS, range(7)).to_numpy()


def covers(effects, planted):
    _, low, high = effects.interval()[:, 0]
    return low < planted < high


@pytest.mark.parametrize(("step", "seeds"), [(0.02, range(4)), (0.0, range(4, 8))])
def test_planted_premiums_are_recovered_where_the_raw_gap_is_far_off(step, seeds):
    towns = [generate_town(5000, seed, Planted(rating_step=step, ndvi=10 * step)) for seed in seeds]
    runs = [compared(town.sales.with_columns(ndvi_100m=town.truth["ndvi"])) for town in towns]
    for name in ("energy_rating", "ndvi_100m"):
        assert sum(covers(run[name].premium, step) for run in runs) >= 3
        assert np.mean([run[name].premium.slope for run in runs]) == pytest.approx(step, abs=0.002)
        assert np.mean([run[name].raw_gap().slopes[0] for run in runs]) > step + 0.02


def test_clustered_errors_are_those_of_the_area_means():
    prices = np.random.default_rng(0).normal(size=12)
    areas = np.repeat(np.arange(12), 30)
    _, low, high = ClusteredOls.fit(np.ones(360), prices[areas], areas).interval()[:, 0]
    assert (low, high) == pytest.approx(t.interval(0.95, 11, prices.mean(), prices.std(ddof=1) / 12**0.5))


def test_holms_adjustment():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_columns_that_restate_the_rating_stay_out_of_the_controls(town):
    rng, rating = np.random.default_rng(0), ranks(town)
    table = town.sales.with_columns(
        kwh_per_m2=400 - 50 * rating + rng.normal(0, 60, len(rating)),
        score=rating + rng.uniform(0, 0.5, len(rating)),
        description=pl.col("description") + " Energy class " + pl.col("energy_rating") + ".",
    )
    found = compared(table)["energy_rating"]
    assert set(found.kept_out) == {"kwh_per_m2", "score", "green_energy", "energy_label_in_text"}
    assert found.premium.slope == pytest.approx(compared(town.sales)["energy_rating"].premium.slope, abs=1e-3)
    assert compared(table, controls=["score"])["energy_rating"].premium is None


def test_age_stays_a_control_however_closely_the_rating_follows_it(town):
    by_age = np.clip((town.sales["year_built"].to_numpy() - 1925) // 14, 0, 6)
    found = compared(town.sales.with_columns(energy_rating=pl.Series(RATINGS).gather(by_age)))["energy_rating"]
    assert "year_built" not in found.kept_out
    assert found.premium is None or covers(found.premium, 0)


def test_greenery_is_controlled_coarsely_and_never_with_local_prices(town):
    local = np.exp(town.truth["desirability"] / 5 + town.truth["ndvi"])
    found = compared(town.sales.with_columns(ndvi_100m=town.truth["ndvi"], mean_price_nearby=local))
    assert found["ndvi_100m"].kept_out == ["mean_price_nearby"]
    assert "16 areas about 0.9" in found["ndvi_100m"].areas.description
    assert found["energy_rating"].areas.labels.max() > 100
    for each in found.values():
        assert len(set(zip(each.areas.labels, each.folds, strict=True))) == each.areas.labels.max() + 1


def test_greenery_that_only_follows_the_district_cannot_be_told(town):
    smooth = 0.4 + 0.1 * town.landscape.districts.at(town.truth["east"].to_numpy(), town.truth["north"].to_numpy())
    row = tables.premiums([compared(town.sales.with_columns(ndvi=smooth))["ndvi"]]).row(0, named=True)
    assert (row["verdict"], row["premium_pct"]) == ("too little variation to tell", None)


def test_nearer_and_cooler_count_as_greener(town):
    ndvi = town.truth["ndvi"]
    found = compared(
        town.sales.with_columns(park_m=900 - 1000 * ndvi, d_park=900 - 1000 * ndvi, lst_c_100m=35 - 10 * ndvi)
    )
    for name in ("park_m", "d_park", "lst_c_100m"):
        assert found[name].attribute.unit < 0
        assert covers(found[name].premium, 0.025)


def test_postcodes_stand_in_for_coordinates(town):
    cell = ((town.truth["east"] + 2000) // 400 * 100 + (town.truth["north"] + 2000) // 400 + 1000).cast(int)
    found = compared(town.sales.drop("latitude", "longitude").with_columns(postcode=cell))["energy_rating"]
    assert "'postcode'" in found.areas.description
    assert covers(found.premium, 0.02)


def test_without_any_location_the_table_says_so(town):
    found = compared(town.sales.drop("latitude", "longitude"))["energy_rating"]
    row = tables.premiums([found]).row(0, named=True)
    assert row["location_control"].startswith("none")
    assert (row["verdict"], row["p_adjusted"]) == ("no verdict: place is not controlled", None)
    assert row["not_controlled"] == "place; condition"


def test_a_named_category_needs_an_order(town):
    table = town.sales.rename({"energy_rating": "band"})
    assert covers(compared(table, "band")["band"].premium, 0.02)
    with pytest.raises(HedonaError, match="no order"):
        compared(table, "type")


def test_the_placebo_fails_when_the_controls_are_not_taken_out(town, monkeypatch):
    found = compared(town.sales)["energy_rating"]
    assert covers(found.placebo(), 0)
    # Leave age in both the price and the invented rating.
    age = (town.sales["year_built"].to_numpy() - 1980) / 24
    found.residuals.log_prices[:] += 0.05 * age
    monkeypatch.setattr(found, "_residuals_of", lambda invented: found.areas.within(invented)[:, None])
    assert tables.premiums([found])["placebo"][0] == "failed"


def test_overlap_is_low_where_only_new_homes_are_green(town):
    rng, new = np.random.default_rng(0), town.sales["year_built"].to_numpy() > 2005
    table = town.sales.with_columns(solar=(new & (rng.random(len(new)) < 0.5)).astype(int))
    assert compared(table)["solar"].overlap() < 0.8 < compared(town.sales)["energy_rating"].overlap()


def test_sparse_postcodes_fill_their_areas_from_the_ladder(town):
    east, north = ((town.truth[axis].to_numpy() / town.landscape.half_width_m + 1) * 3 for axis in ("east", "north"))
    postcode = 1000 + 100 * (6 * east.astype(int) + north.astype(int)) + 10 * (east % 1 * 6).astype(int)
    postcode += (north % 1 * 6).astype(int)
    table = town.sales.drop("latitude", "longitude", "description").with_columns(postcode=postcode)
    found = compared(table)["energy_rating"]
    assert "'postcode' for" in found.areas.description
    assert "'postcode (first" in found.areas.description
    assert len(found.rows) > 0.98 * len(table)
    assert covers(found.premium, 0.02)


def test_age_and_condition_are_named_when_no_column_has_them(town):
    table = town.sales[:300].drop("description")
    condition = pl.Series(["poor", "fair", "good", "excellent"]).gather(np.arange(300) % 4)
    assert compared(table.drop("year_built"))["energy_rating"].not_controlled == ["age", "condition"]
    found = compared(table.with_columns(condition=condition))
    assert list(found) == ["energy_rating"]
    assert (found["energy_rating"].not_controlled, found["energy_rating"].kept_out) == ([], [])


def test_the_interval_covers_every_specifications_own(town):
    premium = compared(town.sales.drop("description"))["energy_rating"].premium
    _, lows, highs = np.hstack([each.interval() for each in premium.specifications.values()])
    assert len(set(lows)) == 5
    assert premium.interval()[:, 0].tolist() == [premium.slope, min(lows), max(highs)]


def test_a_hidden_factor_that_makes_the_whole_premium_has_the_strength_that_erases_it():
    hidden, steps, prices = np.random.default_rng(0).normal(size=(3, 200_000))
    # The factor explains a fifth of each side, and the attribute itself is worth nothing.
    assert robustness(hidden + 2 * steps, hidden + 1.9 * prices) == pytest.approx(0.2, abs=0.015)


def test_the_strongest_recorded_factor_is_the_one_that_moves_both_rating_and_price(town):
    row = tables.premiums([compared(town.sales.drop("description"))["energy_rating"]]).row(0, named=True)
    assert row["strongest_control"] == "year_built"
    assert 0 < row["strongest_control_pct"] < 50


def test_two_groups_differ_as_in_welchs_t_test():
    rng = np.random.default_rng(0)
    samples = [rng.normal(0, 1, 9), rng.normal(1, 3, 25)]
    means = [ClusteredOls.fit(np.ones(len(each)), each, np.arange(len(each))) for each in samples]
    assert p_of_difference(means) == pytest.approx(ttest_ind(*samples, equal_var=False).pvalue)


def test_resales_at_another_rating_give_a_premium_of_their_own(town):
    rng, first = np.random.default_rng(0), town.sales[:400].drop("description")
    before = ranks(town)[:400]
    after = np.minimum(before + rng.choice([0, 0, 1, 2], 400), 6)
    days = rng.integers(200, 1500, 400)
    again = first.with_columns(
        pl.col("date") + pl.duration(days=pl.Series(days)),
        pl.col("price") * np.exp(0.05 * (after - before) + 0.06 * days / 365 + rng.normal(0, 0.03, 400)),
        energy_rating=pl.Series(RATINGS).gather(after),
    )
    sales = InputPipeline.fit(pl.concat([first, again]), Inputs())[1]
    found = from_resales(sales, sales.columns["energy_rating"].values)
    assert found.changed == np.count_nonzero(after - before)
    assert found.effect.slopes[0] == pytest.approx(0.05, abs=0.005)


def test_two_columns_that_differ_in_a_few_sales_give_no_wild_residual(town):
    table = town.sales.drop("description")
    second = table["area_m2"].to_numpy().copy()
    second[:3] *= 1.08
    second[3] = 20 if second[3] > 100 else 400
    dear = np.where(np.arange(len(table)) < 3, 2.0, 1.0)
    found = compared(table.with_columns(pl.col("price") * dear, heated=second))["energy_rating"]
    assert abs(found.residuals.log_prices[3]) < 1
