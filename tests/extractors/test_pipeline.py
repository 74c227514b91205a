from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from hedona.core.errors import HedonaError
from hedona.core.homes import Column, Kind
from hedona.core.options import Inputs
from hedona.extractors.pipeline import EMPTY_ROW, InputPipeline

SALES = pl.DataFrame(
    {
        "price": [200_000 + 1_731 * (row * 7 % 40) for row in range(40)],
        "area": [50 + row for row in range(40)],
        "date": [f"2021-{row % 12 + 1:02}-15" for row in range(40)],
    }
)
HOMES = pl.DataFrame({"area": [70, None, None], "date": ["2021-05-01"] * 3})


@pytest.fixture
def rates(tmp_path):
    path = tmp_path / "rates.csv"
    path.write_text("date,rate\n2020-01-01,1.5\n2021-02-10,2.5\n")
    return path


@pytest.mark.parametrize("option", ["photos", "aerial", "street", "osm", "raster", "series", "places"])
def test_an_unusable_input_is_warned_of_once_and_must_exist(option, rates, caplog):
    pipeline, _ = InputPipeline.fit(SALES, Inputs())
    for _ in range(2):
        homes = pipeline.read(HOMES, Inputs.of(**{option: str(rates)}))
    assert caplog.text.count(f"{option}= is not used") == 1
    assert homes.flags[EMPTY_ROW].tolist() == [False, True, True]
    with pytest.raises(HedonaError, match="nowhere"):
        pipeline.read(HOMES, Inputs.of(**{option: str(rates.parent / "nowhere")}))


def test_a_series_is_used_but_does_not_fill_an_empty_row(rates, caplog):
    inputs = Inputs.of(series=str(rates))
    homes = InputPipeline.fit(SALES, inputs)[0].read(HOMES, inputs)
    assert homes.columns["rate"].values.tolist() == [2.5] * 3
    assert homes.flags[EMPTY_ROW].tolist() == [False, True, True]
    assert "not used" not in caplog.text
    InputPipeline.fit(SALES, replace(inputs, radius=(200,)))
    assert "radius= is not used" in caplog.text


def test_a_row_with_only_an_uploaded_picture_is_not_empty():
    pipeline, _ = InputPipeline.fit(SALES, Inputs())
    uploads = {"@uploads": Column(Kind.PICTURES, np.fromiter([None, ("a.jpg",), None], object), "photos")}
    homes = pipeline.homes_in(HOMES, HOMES, Inputs(), before_extractors=lambda homes: homes.with_columns(uploads))
    assert homes.flags[EMPTY_ROW].tolist() == [False, False, True]
