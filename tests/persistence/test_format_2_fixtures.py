"""Models that were saved in format 2 keep opening, and give the values that they gave."""

from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

import hedona

CITY = Path(__file__).parents[1] / "fixtures" / "format-2" / "city"
REGISTRY = CITY.with_name("registry")
# The model holds float32 arrays, whose sums differ a little between processors.
RELATIVE_TOLERANCE = 1e-4


def test_a_format_2_model_gives_the_values_that_it_gave():
    values = hedona.load(CITY / "model").value(CITY / "homes.csv", comparables=1)
    expected = pl.read_csv(CITY / "values.csv", schema_overrides=values.schema)
    kept = ["value", "low", "high", "last_sale_price"]
    assert_frame_equal(values.select(kept), expected.select(kept), rel_tol=RELATIVE_TOLERANCE)
    # Comparables are no part of the saved model. Today's rules choose and adjust them, from its sales.
    assert values["comparable_1_adjusted_price"].null_count() == 0
    assert (values["comparable_1_adjusted_price"] / values["value"]).log().abs().median() < 0.1


def test_a_format_2_model_of_deeds_gives_the_values_and_drivers_that_it_gave():
    values = hedona.load(REGISTRY / "model").value(REGISTRY / "homes.csv", drivers=2)
    expected = pl.read_csv(REGISTRY / "values.csv", schema_overrides=values.schema)
    kept = ["value", "low", "high", "typical_value", "driver_1"]
    assert_frame_equal(values.select(kept), expected.select(kept), rel_tol=RELATIVE_TOLERANCE)
    assert (values["driver_1_pct"] - expected["driver_1_pct"]).abs().max() < 0.03
