"""Several files as one table."""

from datetime import date

import polars as pl
import pytest
from markets.registry import read
from polars.testing import assert_frame_equal

from hedona import HedonaError
from hedona.core.options import Inputs
from hedona.extractors.pipeline import open_batches, open_table
from hedona.records.reasons import OTHER_PREMISES, no_match_in


@pytest.fixture
def saved(tmp_path):
    def save(table, name="roll.csv"):
        pl.DataFrame(table).write_csv(tmp_path / name)
        return tmp_path / name

    return save


@pytest.fixture
def bare_sales(city):
    return city.sales.select("parcel_id", "sale_date", "price")


def joined(table, *files):
    return open_table(pl.DataFrame(table), Inputs.of(join=files))


def test_a_joined_roll_gives_the_model_of_one_table(cli, city, bare_sales, saved, tmp_path):
    roll, sales = saved(city.roll), saved(bare_sales, "sales.csv")
    fit = cli("fit", sales, "--join", roll, "--model", "ridge", "-o", tmp_path / "joined")
    assert f"{len(bare_sales)} of {len(bare_sales)} rows have a match in roll.csv (on 'parcel_id')" in fit.err
    cli("fit", saved(city.sales, "whole.csv"), "--model", "ridge", "-o", tmp_path / "whole")
    ids = saved(city.roll.select("parcel_id"), "ids.csv")
    runs = [["whole", roll], ["joined", roll], ["joined", roll, "--join", roll], ["joined", ids, "--join", roll]]
    values = []
    for model, *homes in runs:
        assert cli("value", tmp_path / model, *homes, "-o", tmp_path / "values.csv").code == 0
        values.append(pl.read_csv(tmp_path / "values.csv"))
    assert len(values[0]) == len(city.roll)
    for other in values[1:]:
        assert_frame_equal(other, values[0])


def test_sales_without_characteristics_are_listed(city, bare_sales, saved):
    lost = bare_sales[7, "parcel_id"]
    _, _, reasons = read(bare_sales, join=saved(city.roll.filter(pl.col("parcel_id") != lost)))
    assert reasons == dict.fromkeys((bare_sales["parcel_id"] == lost).arg_true(), no_match_in("roll.csv"))


def test_a_home_sold_with_an_unknown_parcel_is_no_sale_of_one_home(city, bare_sales, saved):
    sales = bare_sales.with_columns(deed_no=pl.format("D{}", pl.int_range(pl.len()) + 1))
    sales = pl.concat([sales[0].with_columns(parcel_id=pl.lit("P9")), sales])
    assert read(sales, join=saved(city.roll))[2] == {0: no_match_in("roll.csv"), 1: OTHER_PREMISES}


def test_a_sale_without_coordinates_stays(city, saved):
    postcodes = city.roll.group_by("postcode").agg(pl.mean("latitude", "longitude")).sort("postcode")[1:]
    file = saved(postcodes.select("latitude", "longitude", pcd=pl.col("postcode").str.replace(" ", "")))
    _, sales, reasons = read(city.sales.drop("latitude", "longitude"), join=file)
    assert reasons == {}
    assert sales.columns["@position"].missing.tolist() == [
        code not in postcodes["postcode"] for code in city.sales["postcode"]
    ]


def test_an_undated_assessment_is_not_learned_from_unless_asked(city, bare_sales, saved):
    roll = saved(city.roll.with_columns(assessed_value=pl.col("floor_area_m2") * 3000 + pl.col("year_built") * 7))
    assert "assessed_value" not in read(bare_sales, join=roll)[1].columns
    assert "assessed_value" in read(bare_sales, join=roll, number="assessed_value")[1].columns


@pytest.mark.parametrize("ids", [[4100, 72], [4100.0, 72.0], ["00-4100", " 000072"]])
def test_ids_match_with_or_without_their_zeros(saved, ids):
    roll = saved({"PIN": ["000072", "004100"], "rooms": [2, 5]})
    assert joined({"parcel": ids}, roll)["rooms"].to_list() == ["5", "2"]


def test_ids_that_differ_only_in_zeros_or_dashes_stay_apart(saved):
    roll = saved({"parcel": ["12-3", "1-23", "07", "7"], "rooms": [1, 2, 3, 4]})
    assert joined({"parcel": ["7", "1-23", "123", None]}, roll)["rooms"].to_list() == ["4", "2", None, None]


def test_row_numbers_are_not_the_key(saved):
    roll = saved({"id": [1, 2, 3], "parcel": ["C7", "B7", "A7"], "rooms": [3, 2, 1]})
    assert joined({"id": [1, 2, 3], "parcel": ["A7", "A7", "B7"]}, roll)["rooms"].to_list() == ["1", "1", "2"]


def test_an_address_of_several_columns_is_a_key(city, saved):
    address = ["postcode", "street", "house_number", "flat"]
    found = joined(city.sales.select(address), saved(city.roll.select(*address, "floor_area_m2")))
    assert found["floor_area_m2"].cast(float).to_list() == city.sales["floor_area_m2"].to_list()


def test_a_postcode_is_not_taken_for_the_key_of_a_roll(city, saved):
    with pytest.raises(HedonaError, match="'postcode' does not tell them apart"):
        joined(city.sales.select("postcode"), saved(city.roll))


def test_a_key_can_be_named(saved):
    roll = saved({"b": ["x", "x"], "c": [1, 2], "rooms": [3, 4]})
    table = {"a": ["X"], "c": [2]}
    with pytest.raises(HedonaError, match="on=COL"):
        joined(table, roll)
    with pytest.raises(HedonaError, match="cannot be joined on 'a'"):
        joined(table, f"{roll},on=a")
    assert joined(table, f"{roll},on=a=b,on=c")["rooms"].to_list() == ["4"]


def test_a_sale_takes_the_latest_certificate_before_it(saved):
    dates = ["2021-03-01", "2015-06-01", "2019-01-01", "2023-01-01"]
    file = saved({"uprn": [77, 77, 77, 88], "lodgement_date": dates, "energy_rating": list("BFDA")})
    days = [date(2020, 1, 1), date(2014, 1, 1), date(2021, 3, 1), date(2022, 1, 1), None]
    found = joined({"uprn": [77, 77, 77, 88, 77], "sale_date": days}, file)
    assert found.columns == ["uprn", "sale_date", "energy_rating"]
    assert found["energy_rating"].to_list() == ["D", None, "B", None, "B"]
    assert joined({"uprn": [88, 77]}, file)["energy_rating"].to_list() == ["A", "B"]


def test_a_sale_takes_the_roll_of_its_year(saved):
    file = saved({"parcel": ["A7"] * 3, "tax_year": [2019, 2020, 2021], "rooms": [3, 4, 5]})
    assert joined({"parcel": ["A7"], "sale_date": ["2020-02-01"]}, file)["rooms"].to_list() == ["4"]


def test_a_repeated_key_never_adds_rows(saved, caplog):
    file = saved(
        {"zip": [101, 101, 102, 102], "town": list("AABB"), "rooms": [1, 2, 3, 3], "lat": [1, 2, 5, 5], "lon": 9}
    )
    found = joined({"zip": [102, 101]}, file)
    assert found.rows() == [(102, "B", "3", 5.0, 9.0), (101, "A", None, 1.5, 9.0)]
    assert "1 keys have several different rows" in caplog.text


def test_a_join_can_use_the_columns_of_the_last(saved):
    roll = saved({"parcel": ["A7"], "postcode": ["N1 4AB"]})
    postcodes = saved({"postcode": ["N14AB"], "ward": ["East"]}, "postcodes.csv")
    assert joined({"parcel": ["A7"]}, roll, postcodes)["ward"].to_list() == ["East"]


def test_batches_are_joined_as_the_whole_is(city, bare_sales, saved):
    inputs = Inputs.of(join=saved(city.roll))
    assert_frame_equal(pl.concat(open_batches(bare_sales, inputs, 100)), open_table(bare_sales, inputs))
