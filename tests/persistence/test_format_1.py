"""Models that were saved in format 1 keep opening, and give the values that they gave."""

import json
import logging
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hedona

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
NAMES = sorted(path.parent.name for path in FIXTURES.glob("*/values.csv"))

# The models hold float32 arrays, whose sums differ a little between processors.
RELATIVE_TOLERANCE = 1e-4
# Two steps of the last digit that is written.
FSD_TOLERANCE = 2e-4
PERCENT_TOLERANCE = 0.02

NO_FACTS = ["no text", "no photos", "no aerial picture", "no street picture", "no surroundings"]

# An encoder's precision is chosen once a process, so each fixture is valued in a process of its own.
VALUE_HOMES = """
import json, sys
import hedona

model, keywords, output = sys.argv[1:]
hedona.load(model).value("homes.csv", **json.loads(keywords)).write_parquet(output)
"""


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Encoders run in float32, as when the fixtures were written, and share a cache that starts empty."""
    return os.environ | {"HEDONA_FLOAT32": "1", "HEDONA_CACHE": str(tmp_path_factory.mktemp("embeddings"))}


def model_folder(fixture: Path, scratch: Path) -> Path:
    """The fixture's model, unpacked into `scratch` if it is zipped."""
    if (fixture / "model").is_dir():
        return fixture / "model"
    with zipfile.ZipFile(fixture / "model.zip") as archive:
        archive.extractall(scratch / "model")
    return scratch / "model"


def keywords_of(fixture: Path) -> dict[str, object]:
    """The keywords that gave `values.csv`. Its header tells how many comparables and drivers were asked for.

    Format 1 left a home's own sales out, as `blind` does now.
    """
    header = pl.read_csv(fixture / "values.csv").columns
    comparables = [name for name in header if re.fullmatch(r"comparable_\d+_id", name)]
    drivers = [name for name in header if re.fullmatch(r"driver_\d+", name)]
    inputs = json.loads((fixture / "inputs.json").read_bytes())
    return inputs | {"comparables": len(comparables), "drivers": len(drivers), "blind": True}


def absolute_tolerance(column: str, expected: pl.DataFrame) -> float:
    """A driver is a difference of values, so its error goes with the value and not with its own size."""
    if column.endswith("_amount"):
        return RELATIVE_TOLERANCE * expected["value"].median()
    if column.endswith("_pct"):
        return PERCENT_TOLERANCE
    return FSD_TOLERANCE if column == "fsd" else 0.0


def test_no_fixture_is_lost():
    assert len(NAMES) == 14


@pytest.mark.parametrize("name", NAMES)
def test_a_format_1_model_gives_the_values_that_it_gave(name, environment, tmp_path):
    fixture, output = FIXTURES / name, tmp_path / "values.parquet"
    arguments = [model_folder(fixture, tmp_path), json.dumps(keywords_of(fixture)), output]
    subprocess.run([sys.executable, "-c", VALUE_HOMES, *arguments], cwd=fixture, env=environment, check=True)

    values = pl.read_parquet(output)
    expected = pl.read_csv(fixture / "values.csv", schema_overrides=values.schema)
    # A home that lacks facts now has them inferred, and what a home lacks is no longer a driver.
    lacks = values["flags"].str.split("; ").list.eval(pl.element().filter(pl.element().str.starts_with("no ")))
    has_all_facts = lacks.list.set_difference(NO_FACTS).list.len() == 0
    cells = pl.read_csv(fixture / "homes.csv", infer_schema=False)
    is_complete = (lacks.list.len() == 0) & (cells.select(pl.sum_horizontal(pl.all().is_null())).to_series() == 0)
    assert values["value"].null_count() == expected["value"].null_count()
    assert has_all_facts.mean() >= 0.75
    # In the fixtures with pictures, only the first few homes have them.
    assert is_complete.sum() >= 4
    # The bands of confidence have changed. They follow from the fsd and the flags, which have not.
    # Comparables are no part of the saved model. Today's rules choose and adjust them, from its sales.
    for column in expected.select(pl.col("^comparable_.*_(id|adjusted_price)$")).columns:
        assert values[column].null_count() == expected[column].null_count()
    for column in expected.drop("confidence", "^comparable_.*$").columns:
        rows = is_complete if "driver" in column or column == "typical_value" else has_all_facts
        assert_frame_equal(
            values.filter(rows).select(column),
            expected.filter(rows).select(column),
            rel_tol=RELATIVE_TOLERANCE,
            abs_tol=absolute_tolerance(column, expected),
        )


def test_a_format_1_model_gains_what_needs_no_refit_and_says_once_what_does(caplog):
    with caplog.at_level(logging.INFO, "hedona"):
        valuer = hedona.load(FIXTURES / "tiles" / "model")
        homes = pl.read_csv(FIXTURES / "tiles" / "homes.csv")[-20:]
        values, blind = valuer.value(homes, as_of="2025-01-31"), valuer.value(homes, as_of="2025-01-31", blind=True)
        few_facts = valuer.value(homes.drop("area_m2", "id"), as_of="2025-01-31")
    assert sum("hedona refit" in message for message in caplog.messages) == 1
    assert (values["value"] != blind["value"]).to_list() == values["last_sale_price"].is_not_null().to_list()
    assert values["last_sale_price"].count() > 0
    # The rooms say much of what the area would.
    assert (few_facts["value"] / blind["value"]).log().std() < 0.5 * homes["area_m2"].log().std()
