import numpy as np
import polars as pl
import pytest

from hedona import HedonaError
from hedona.core.flags import Flag, FlagCode
from hedona.core.options import Inputs
from hedona.tables.homes import to_homes
from hedona.tables.roles.inference import infer_schema


def read(columns, **options):
    table = pl.DataFrame({name: cells * 5 for name, cells in columns.items()})
    inputs = Inputs.of(**options)
    schema = infer_schema(table, inputs, priced=False)
    return schema, to_homes(table, schema, inputs, priced=False)


def test_a_given_scale_settles_grades_that_two_schemes_have():
    columns = {"energy_rating": ["A1", "A3", "A2", "G"]}
    with pytest.raises(HedonaError, match="two scales that disagree"):
        read(columns)
    schema, homes = read(columns, scale="G,A1,A2,A3")
    assert homes.columns["energy_rating"].values[:4].tolist() == [1, 3, 2, 0]
    assert schema.field("energy_rating").note == "the scale given: G < A1 < A2 < A3"
    assert read(columns, category="energy_rating")[0].roles["energy_rating"] == "category"


def test_a_given_scale_finds_its_column():
    assert read({"stars": [3, 1, 2]}, scale=[3, 2, 1])[1].columns["stars"].values[:3].tolist() == [0, 2, 1]
    letters = ["A", "B", "C"]
    assert read({"tax_band": letters, "epc": letters}, scale="C,B,A")[0].roles["tax_band"] != "certificate"
    both = {"tax_band": letters, "band": letters}
    with pytest.raises(HedonaError, match="several columns: tax_band, band"):
        read(both, scale="C,B,A")
    assert read(both, scale="C,B,A", certificate="band")[0].roles["band"] == "certificate"
    with pytest.raises(HedonaError, match="No column holds"):
        read(both, scale="poor,good")


def test_a_cell_that_is_not_understood_is_flagged_and_an_exemption_is_not():
    _, homes = read({"epc": ["A", "B", "C", "D", "see brochure", "exempt", None]})
    assert np.isnan(homes.columns["epc"].values[4:7]).all()
    assert np.flatnonzero(homes.flags[Flag(FlagCode.UNREADABLE, "epc")][:7]).tolist() == [4]
