import numpy as np
import polars as pl
import pytest

from hedona.core.flags import Flag, FlagCode


@pytest.fixture
def schema(fit, sales):
    estates = [f"{20_000 + 13 * row}元/㎡ 环比上月 {row % 7 - 3}.5%" for row in range(len(sales))]
    styles = [("1Story", "2Story", "1.5Fin", "SLvl")[row % 4] for row in range(len(sales))]
    return fit(sales.select("price", "area_m2", estate=pl.Series(estates), style=pl.Series(styles)))


def test_a_plain_number_is_a_compounds_first_part(read, schema):
    homes = read([{"area_m2": 80, "estate": "22807", "style": "2"}], schema)
    assert homes.columns["estate (元)"].values.tolist() == [22807]
    assert np.isnan(homes.columns["estate (%)"].values).all()
    assert homes.columns["style"].values.tolist() == [2]
    assert homes.columns["style (wording)"].missing.all()
    assert not homes.flags


def test_a_compound_with_none_of_its_parts_is_flagged(read, schema):
    homes = read([{"estate": cell} for cell in ("dear", "3 floors", "22807元", None)], schema)
    assert homes.flags[Flag(FlagCode.UNREADABLE, "estate")].tolist() == [True, True, False, False]
