"""A wide table's useless columns cost little and harm nothing."""

import numpy as np
import polars as pl
import pytest

import hedona
from hedona.core.options import Inputs
from hedona.extractors.pipeline import InputPipeline
from hedona.valuation.screening.unrelated_columns import unrelated_columns

SALES = 600


def with_noise(table, count):
    rng = np.random.default_rng(0)
    numbers = {f"n{number}": rng.normal(size=len(table)).round(2) for number in range(count * 4 // 5)}
    categories = {f"c{number}": rng.choice(["red", "blue", "grey"], len(table)) for number in range(count // 5)}
    return table.with_columns(**{name: pl.Series(values) for name, values in (numbers | categories).items()})


def unrelated_in(table):
    return unrelated_columns(InputPipeline.fit(table, Inputs())[1])


@pytest.fixture(scope="module")
def plain(town):
    return town.sales.drop("description")


def test_noise_is_left_out_and_homes_are_valued_as_well_without_it(plain, caplog):
    wide = with_noise(plain, 150)
    with caplog.at_level("INFO", "hedona"):
        valuers = [
            hedona.Valuer("ridge").fit(table[:SALES], number="n7") for table in (plain.hstack(wide[["n7"]]), wide)
        ]
    kept = set(valuers[1].pipeline.schema.headers)
    assert kept >= {*plain.columns, "n7"}
    assert len(kept) <= plain.width + 3
    assert "no more than chance" in caplog.text
    homes = wide[SALES:].select(kept)
    values = [valuer.value(homes) for valuer in valuers]
    errors = [np.abs(np.log(each["value"] / homes["price"])).mean() for each in values]
    assert errors[1] < 1.02 * errors[0]
    assert not values[1]["flags"].str.contains("given").any()


def test_a_few_useless_columns_stay(plain):
    assert unrelated_in(with_noise(plain[:SALES], 15)) == []


def test_a_small_effect_shows_once_the_large_ones_are_allowed_for(plain):
    wide = with_noise(plain[:SALES], 100)
    bent = (pl.col("n2").abs() > 1).cast(pl.Float64)
    effects = 0.03 * pl.col("n1") + 0.11 * bent + 0.08 * (pl.col("c1") == "red")
    unrelated = unrelated_in(wide.with_columns(price=pl.col("price") * effects.exp()))
    assert len(unrelated) >= 93
    assert not {"n1", "n2", "c1"} & set(unrelated)


def test_many_weak_effects_are_not_taken_for_noise(plain):
    wide = with_noise(plain[:SALES], 50)
    effects = 0.012 * pl.sum_horizontal(pl.col(r"^n\d+$"))
    assert len(unrelated_in(wide.with_columns(price=pl.col("price") * effects.exp()))) < 40


def test_inspect_says_why_a_column_is_left_out(plain):
    columns = hedona.inspect(with_noise(plain[:SALES], 50)).columns
    assert sum(column["rule"] == "unrelated to the price" for column in columns) >= 48
