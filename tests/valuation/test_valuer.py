"""The Python API, against the generated town's known truth."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hedona
from hedona import HedonaError, Valuer
from hedona.demo.town import generate_town

COLUMNS = [
    *("id", "value", "low", "high", "fsd", "confidence", "as_of", "flags"),
    *("last_sale_price", "last_sale_date", "ask_for"),
]


@pytest.fixture(scope="module")
def homes(town):
    return town.sales[800:]


def width(values):
    return (values["high"] / values["low"]).log()


def coverage(prices, values):
    return prices.is_between(values["low"], values["high"]).mean()


def width_over_need(prices, values):
    """The ranges' mean width, over that of the narrowest range of one width that holds 90% of these prices."""
    return width(values).mean() / (2 * (prices / values["value"]).log().abs().quantile(0.9))


def test_values_come_close_to_the_planted_truth(valuer, town, homes):
    values = valuer.value(homes.drop("price"))
    assert values.columns == COLUMNS
    assert values["id"].equals(homes["id"])
    # What only pictures show has a standard deviation of 0.062, and prices vary by 0.38.
    assert (values["value"] / town.truth["value"][800:]).log().std() < 0.095


@pytest.mark.parametrize("level", [0.5, 0.8, 0.95])
def test_ranges_hold_at_any_level(valuer, homes, level):
    values = valuer.value(homes, level=level)
    # Three standard errors of a share among the 400 homes and the 800 sales that set the ranges.
    tolerance = 3 * np.sqrt(level * (1 - level) * (1 / 400 + 1 / 800))
    assert coverage(homes["price"], values) == pytest.approx(level, abs=min(tolerance, 0.07))


@pytest.mark.parametrize("level", [1e-9, 0.01, 0.999999])
def test_a_value_lies_in_its_range_at_extreme_levels(valuer, homes, level):
    values = valuer.value(homes, level=level)
    assert ((values["low"] > 0) & values["value"].is_between(values["low"], values["high"])).all()
    assert values["high"].is_finite().all()


def test_fsd_spans_two_thirds_of_prices(valuer, homes):
    values = valuer.value(homes)
    assert ((homes["price"] / values["value"] - 1).abs() <= values["fsd"]).mean() == pytest.approx(0.68, abs=0.07)


def test_a_home_gets_one_value_alone_in_a_batch_and_with_columns_reordered(valuer, town):
    homes = town.sales[790:830]
    together = valuer.value(homes, comparables=2)
    assert_frame_equal(pl.concat(valuer.value(homes[row], comparables=2) for row in range(40)), together, rel_tol=1e-5)
    assert_frame_equal(
        valuer.value(homes[::-1].select(homes.columns[::-1]), comparables=2)[::-1], together, rel_tol=1e-5
    )


def test_a_moved_model_gives_the_same_values_in_a_new_process_with_few_libraries(valuer, homes, tmp_path):
    valuer.save(tmp_path / "first")
    (tmp_path / "first").rename(tmp_path / "moved")
    homes.write_parquet(tmp_path / "homes.parquet")
    script = (
        "import hedona, sys; hedona.load('moved').value('homes.parquet').write_parquet('values.parquet');"
        "print({'torch', 'lightgbm', 'sklearn', 'pandas', 'matplotlib'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True, text=True)
    assert_frame_equal(pl.read_parquet(tmp_path / "values.parquet"), valuer.value(homes), check_exact=True)
    assert run.stdout.strip() == "set()"


def test_pandas_in_gives_pandas_out_on_the_same_index(valuer, homes):
    frame = homes[:5].to_pandas().set_axis([9, 7, 5, 3, 1])
    values = valuer.value(frame)
    assert isinstance(values, pd.DataFrame)
    assert values.index.tolist() == [9, 7, 5, 3, 1]
    assert values["value"].tolist() == valuer.value(homes[:5])["value"].to_list()


def test_an_integer_id_comes_back_as_an_integer(valuer, homes):
    numbered = homes[:5].with_columns(id=pl.int_range(2**60, 2**60 + 5))
    assert numbered.join(valuer.value(numbered), on="id").height == 5
    frame = numbered.to_pandas()
    assert valuer.value(frame)["id"].equals(frame["id"])


def test_a_pickled_valuer_gives_the_same_values(valuer, homes):
    expected = valuer.value(homes[:20], comparables=2, drivers=1)
    copy = pickle.loads(pickle.dumps(valuer))
    assert_frame_equal(copy.value(homes[:20], comparables=2, drivers=1), expected, check_exact=True)
    assert pickle.loads(pickle.dumps(Valuer("ridge", seed=3))).seed == 3


def test_a_market_of_several_tiles_is_fitted_saved_and_valued(tmp_path):
    town = generate_town(3500, seed=2)
    table = town.sales.drop("description")
    fitted = Valuer(settings={"kernel_steps": 5, "trees": 30}).fit(table[:3200], screen=False)
    assert len(fitted.model.learner.state().blends[0].process.solutions[0].tiles) > 1
    fitted.save(tmp_path / "model")
    values = hedona.load(tmp_path / "model").value(table[3200:])
    assert_frame_equal(values, fitted.value(table[3200:]), check_exact=True)
    assert (values["value"] / town.truth["value"][3200:]).log().std() < 0.1
    assert 0.85 < coverage(table["price"][3200:], values) < 0.95


def test_no_homes_give_no_rows(valuer, homes):
    assert valuer.value(homes[:0], comparables=1).columns[: len(COLUMNS)] == COLUMNS


def test_a_sold_home_is_valued_without_its_own_sale_with_or_without_its_id(valuer, town):
    sold = town.sales[:800]
    values = valuer.value(sold)
    assert (values["value"] / sold["price"]).log().abs().mean() == pytest.approx(valuer.accuracy["log_mae"], rel=1e-3)
    assert values["last_sale_price"].equals(sold["price"])
    assert values["last_sale_date"].equals(sold["date"])
    assert_frame_equal(valuer.value(sold.drop("id")).drop("row"), values.drop("id"))


def test_an_id_that_another_home_had_is_not_a_sale_of_this_one(valuer, town, homes):
    renamed = homes[:20].with_columns(id=town.sales["id"][:20])
    assert_frame_equal(valuer.value(renamed).drop("id"), valuer.value(homes[:20]).drop("id"))


def test_repeat_sales_stay_in_one_fold_and_the_latest_is_shown(town):
    first = town.sales[:150]
    again = first.with_columns(pl.col("price") * 1.1, pl.col("date").dt.offset_by("1y"))
    valuer = Valuer("ridge").fit(pl.concat([again, first]))
    folds = valuer.model.fitted.folds
    assert (folds[:150] == folds[150:]).all()
    assert valuer.value(first)["last_sale_date"].equals(again["date"])
    found = valuer.comparables(first, 10)
    assert not found.select("home", "id").is_duplicated().any()
    assert (found["id"] != first["id"].gather(found["home"])).all()


def test_comparables_are_near_alike_and_adjusted_to_the_subject(valuer, town, homes):
    found = valuer.comparables(homes, 3).join(town.sales.select("id", "area_m2", sold_for="price"), on="id")
    subjects, values = homes[found["home"]], valuer.value(homes)["value"].gather(found["home"])
    assert len(found) == 3 * len(homes)
    assert found["price"].equals(found["sold_for"])
    assert found["distance_m"].median() < 500
    assert (found["area_m2"] / subjects["area_m2"]).log().abs().median() < 0.2
    assert (found["adjusted_price"] / values).log().std() < 0.8 * (found["price"] / values).log().std()


@pytest.mark.parametrize(
    ("change", "flag"),
    [
        ({"latitude": pl.col("latitude") + 0.3}, "far from any sale"),
        ({"type": pl.lit("castle")}, "unseen type"),
        ({"area_m2": pl.lit(2500.0)}, "area_m2 far outside the sales"),
        ({"area_m2": pl.lit(None)}, "no area_m2"),
        ({"latitude": pl.lit(None), "longitude": pl.lit(None)}, "no coordinates"),
    ],
)
def test_thin_evidence_is_flagged_and_widens_the_range(valuer, homes, change, flag):
    values = valuer.value(homes.with_columns(**change))
    assert values["flags"].str.contains(flag).all()
    assert width(values).mean() > 1.1 * width(valuer.value(homes)).mean()


@pytest.mark.parametrize(
    "hidden", [["area_m2"], ["area_m2", "rooms", "type"], ["latitude", "longitude"], ["description"]]
)
def test_ranges_hold_for_homes_that_lack_columns(valuer, homes, hidden):
    values = valuer.value(homes.with_columns(pl.lit(None).alias(name) for name in hidden))
    assert 0.85 < coverage(homes["price"], values) < 0.97
    assert width_over_need(homes["price"], values) < 1.3


def test_ranges_hold_without_any_of_several_signs_of_place(town):
    district = pl.format("{}-{}", (pl.col("latitude") * 150).floor(), (pl.col("longitude") * 100).floor())
    sales = town.sales.with_columns(district=district)
    valuer = Valuer(settings={"kernel_steps": 30, "trees": 60}).fit(sales[:600], category="district")
    values = valuer.value(sales[600:].with_columns(latitude=None, longitude=None, district=None))
    assert 0.85 < coverage(sales["price"][600:], values) < 0.97


def test_an_empty_row_keeps_its_place(valuer, homes):
    values = valuer.value([homes.row(0, named=True), {"id": "blank"}, homes.row(1, named=True)])
    assert values["value"].is_null().to_list() == [False, True, False]
    assert values["flags"][1]


def test_thirty_sales_fit_and_too_few_are_refused(town, homes):
    values = Valuer().fit(town.sales[:30]).value(homes)
    assert (values["value"] / homes["price"]).log().std() < 0.8 * homes["price"].log().std()
    assert coverage(homes["price"], values) > 0.8
    # Thirty errors place a 90% range only roughly.
    assert width_over_need(homes["price"], values) < 2
    with pytest.raises(HedonaError, match=r"^A model needs at least 20 usable sales, and there are 19\.$"):
        Valuer().fit(town.sales[:19])


@pytest.mark.parametrize("columns", [["area_m2"], ["latitude", "longitude"], ["description"], ["type", "date"]])
def test_any_one_modality_is_enough(town, columns):
    sales = town.sales[:200].select("price", *columns)
    values = Valuer(settings={"kernel_steps": 10, "trees": 20}).fit(sales).value(town.sales[200:400].select(columns))
    assert 0.8 < coverage(town.sales["price"][200:400], values) < 0.97


def test_a_description_cannot_give_the_price_away(town, valuer):
    def telling(sales, factor):
        return sales.with_columns(description=pl.format("{} Now CHF {}.", "description", pl.col("price") * factor))

    fitted = Valuer(settings={"kernel_steps": 10, "trees": 20}).fit(telling(town.sales[:200], 1))
    assert_frame_equal(*(fitted.value(telling(town.sales[900:950], factor)) for factor in (1, 30)))


def test_a_screened_sale_is_listed_and_can_be_kept(town):
    sales = town.sales[:200].with_columns(price=pl.when(pl.col("id") == "G00007").then(1).otherwise("price"))
    assert Valuer("ridge").fit(sales).excluded.select("row", "id").rows() == [(7, "G00007")]
    assert Valuer("ridge").fit(sales, keep="G00007").excluded.is_empty()
    with pytest.raises(HedonaError, match="G9"):
        Valuer("ridge").fit(sales, keep="G9")


def test_mistakes_are_named(valuer, homes):
    with pytest.raises(HedonaError, match=r"such as 0\.9"):
        valuer.value(homes, level=90)
    with pytest.raises(HedonaError, match="Did you mean 'photos'"):
        valuer.value(homes, fotos="x")
    with pytest.raises(HedonaError, match="nothing else"):
        Valuer().fit(homes.select("id", "price"))
    with pytest.raises(HedonaError, match="no model yet"):
        Valuer().value(homes)


def test_the_regressor_works_in_scikit_learn(town):
    from sklearn.model_selection import cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    sales, regressor = town.sales[:240].to_pandas(), hedona.HedonaRegressor(settings={"kernel_steps": 15, "trees": 30})
    assert cross_val_score(regressor, sales.drop(columns="price"), sales["price"], cv=2).min() > 0.7
    numbers = sales[["area_m2", "year_built"]].to_numpy()
    pipeline = make_pipeline(StandardScaler(), regressor).fit(numbers[:200], sales["price"][:200])
    assert np.corrcoef(pipeline.predict(numbers[200:]), sales["price"][200:])[0, 1] > 0.6


def test_the_regressor_checks_its_columns_and_survives_joblib(town, tmp_path):
    import joblib

    features = town.sales[:100].select("area_m2", "year_built").to_pandas()
    regressor = hedona.HedonaRegressor(settings={"kernel_steps": 5, "trees": 10})
    expected = regressor.fit(features, town.sales["price"][:100]).predict(features)
    joblib.dump(regressor, tmp_path / "regressor.joblib")
    regressor = joblib.load(tmp_path / "regressor.joblib")
    assert regressor.feature_names_in_.tolist() == ["area_m2", "year_built"]
    for same in (features, features[["year_built", "area_m2"]], features.to_numpy()):
        assert regressor.predict(same).tolist() == expected.tolist()
    with pytest.raises(ValueError, match="X has 3 features"):
        regressor.predict(np.column_stack([np.ones(100), features]))
    with pytest.raises(HedonaError, match=r"Missing: year_built\. Unseen: built"):
        regressor.predict(features.rename(columns={"year_built": "built"}))
