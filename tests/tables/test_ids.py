import numpy as np
import polars as pl
import pytest

import hedona

ROWS = np.arange(150)
HOMES = ROWS % 120  # the last 30 sales are resales


@pytest.fixture
def resales(sales):
    return sales[HOMES].drop("id", "description").with_columns(sales["date", "price"])


def assert_names_the_homes(property_ids):
    assert len(set(property_ids)) == 120
    assert property_ids[120:].tolist() == property_ids[:30].tolist()


@pytest.mark.parametrize(
    "columns",
    [
        {"id": HOMES + 1},
        {"id": ROWS + 1, "ParcelNumber": [f"{home:09}" for home in HOMES]},
        {"sale_id": [f"2013..{row}" for row in ROWS], "key_x": [f"..{1695900025 + home * 7}" for home in HOMES]},
        {"block": HOMES // 10, "lot": HOMES % 10 + 1},
        {"borough": HOMES % 2 + 1, "block": HOMES // 20, "lot": HOMES // 2 % 10 + 1},
        {"foglio": HOMES // 20, "particella": HOMES // 4 % 5 + 1, "subalterno": HOMES % 4 + 1},
        {"id_parcelle": [f"AB{home // 4:04}" for home in HOMES], "lot1_numero": HOMES % 4 + 1},
        {
            "unique_id": [f"E527-{row:04}" for row in ROWS],
            "postcode": [f"E1 {home % 3}AA" for home in HOMES],
            "paon": HOMES // 12 + 1,
            "saon": [f"FLAT {home // 3 % 4}" for home in HOMES],
        },
    ],
    ids=lambda columns: "+".join(columns),
)
def test_the_property_is_found_by_itself(columns, resales, read):
    homes = read(resales.hstack(pl.DataFrame(columns)))
    assert_names_the_homes(homes.property_ids)
    assert not (columns.keys() - {"block", "foglio", "borough", "postcode"}) & homes.columns.keys()


@pytest.mark.parametrize(
    "columns",
    [
        {"id": ROWS + 1},
        {"id": 3 * ROWS},
        {"sale_id": [f"S{row:06}" for row in ROWS]},
        {"parcel_id": [f"AB{home // 4:04}" for home in HOMES]},
    ],
)
def test_rows_deeds_and_buildings_are_no_properties(columns, resales, read):
    assert read(resales.hstack(pl.DataFrame(columns))).property_ids is None


def test_the_homes_own_row_numbers_and_deeds_are_no_properties(sales, fit, read):
    schema = fit(sales)
    assert read(sales, schema).property_ids.tolist() == sales["id"].to_list()
    assert read(sales.with_columns(id=pl.Series(ROWS + 1)), schema).property_ids is None
    assert read(sales.rename({"id": "sale_id"}), schema).property_ids is None


def test_the_user_names_a_key_whose_parts_are_canonical(resales, fit, read):
    table = resales.with_columns(a=pl.Series(HOMES // 10), b=pl.Series([f"{home % 10}A" for home in HOMES]))
    sold = read(table, id=["a", "b"])
    assert_names_the_homes(sold.property_ids)
    homes = read([{"a": "01.0", "b": " 002 a"}, {"a": 1, "b": None}], fit(table, id=["a", "b"]))
    assert homes.property_ids.tolist() == [sold.property_ids[12], None]


def test_the_output_identifies_its_rows(resales):
    table = resales.with_columns(block=pl.Series([f"{home // 10:03}" for home in HOMES]), lot=pl.Series(HOMES % 10 + 1))
    valuer = hedona.Valuer("ridge").fit(table)
    assert valuer.value(table[:3])[:, :2].equals(table[:3]["block", "lot"])
    assert valuer.value(table[:3].drop("block", "lot"))[:, 0].to_frame().equals(pl.DataFrame({"row": [1, 2, 3]}))
