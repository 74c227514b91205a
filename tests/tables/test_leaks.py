import numpy as np
import polars as pl
import pytest

PRICE = pl.col("price")
LEAKS = {
    "per area": (PRICE / pl.col("area_m2")).round(),
    "log": PRICE.log().round(3),
    "share": (PRICE * 0.012).round(),
    "progressive": (PRICE * 0.02 + (PRICE - 500_000).clip(0) * 0.05).round(),
    "share by type": (PRICE * pl.when(pl.col("type") == "flat").then(0.011).otherwise(0.016)).round(),
    "band": pl.when(PRICE < 4e5).then(pl.lit("low")).when(PRICE < 7e5).then(pl.lit("mid")).otherwise(pl.lit("high")),
}


@pytest.mark.parametrize("leak", LEAKS)
@pytest.mark.parametrize("dirty", [False, True])
@pytest.mark.parametrize("header", ["extra", "assessed_value", "usable_area"])
def test_a_column_made_from_the_price_is_left_out(leak, dirty, header, town, fit, caplog):
    sales = town.sales.drop("description").with_columns(LEAKS[leak].alias(header))
    if dirty:
        sales = sales.with_columns(PRICE * pl.Series(np.where(np.arange(len(sales)) % 100 == 7, 100, 1)))
    with caplog.at_level("INFO", "hedona"):
        roles = fit(sales).roles
    assert [name for name in roles if roles[name] == "ignore"] == [header]
    assert f"'{header}' is left out: it gives the price away" in caplog.text


@pytest.mark.parametrize("size", [30, 1200])
def test_estimates_and_strong_predictors_are_kept(size, town, fit, caplog):
    noise = np.exp(np.random.default_rng(0).normal(0, [[0.01], [0.08]], (2, size)))
    sales = town.sales[:size].with_columns(asking_price=PRICE * noise[0], score=PRICE * noise[1])
    assert "ignore" not in fit(sales).roles.values()
    assert "'asking_price' is kept, but it looks like an asking price" in caplog.text


def test_the_discount_goes_and_the_asking_price_stays(town, fit):
    asking = PRICE * pl.Series(np.random.default_rng(0).uniform(0.95, 1.2, len(town.sales)))
    roles = fit(town.sales.with_columns(list_price=asking.round(), cut=asking.round() - PRICE)).roles
    assert (roles["list_price"], roles["cut"]) == ("number", "ignore")


def test_the_user_may_keep_a_leak(sales, fit, caplog):
    assert fit(sales.with_columns(tax=LEAKS["share"]), number="tax").roles["tax"] == "number"
    assert "kept as asked" in caplog.text
