"""Models saved by earlier releases keep opening, with the same values."""

from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

import hedona

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1"


def test_format_1_gives_the_values_that_it_gave():
    values = hedona.load(FIXTURE / "model").value(FIXTURE / "homes.csv", comparables=1)
    expected = pl.read_csv(FIXTURE / "values.csv", schema=values.schema)
    assert_frame_equal(values, expected, rel_tol=1e-4, abs_tol=2e-4)
