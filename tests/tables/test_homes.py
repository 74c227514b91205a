from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from hedona.core.errors import HedonaError
from hedona.core.flags import FlagCode
from hedona.tables.homes import LOST_PICTURE, UNREADABLE
from hedona.tables.parsing.positions import NO_POSITION, SWAPPED


def test_a_home_reads_alike_alone_and_in_a_batch(sales, fit, read, assert_same):
    schema = fit(sales)
    for table in (sales, sales.cast(pl.String), sales.with_columns(pl.col("type").str.to_uppercase())[:, ::-1]):
        assert_same(read(table, schema), read(sales, schema))
        assert_same(read(table[7:8].to_dicts(), schema), read(sales, schema).take(slice(7, 8)))


def test_numeric_codes_read_alike_in_any_type(sales, fit, read):
    codes = pl.Series(["02134", None, "98059"] * 50)
    schema = fit(sales.with_columns(zip=codes))
    for cells in (codes.cast(int), codes.cast(float), codes.cast(float).fill_null(np.nan)):
        assert read(sales.with_columns(zip=cells), schema).columns["zip"].values.tolist() == codes.to_list()


def test_ids_survive(sales, read, tmp_path):
    ids = [f"{n:07}" if n % 2 else str(9_223_372_036_854_775_000 + 99 * n) for n in range(150)]
    sales.with_columns(id=pl.Series(ids)).write_csv(tmp_path / "a.csv")
    assert read(tmp_path / "a.csv").ids.tolist() == ids


def test_a_headers_unit_is_converted(sales, fit, read):
    feet = sales.with_columns((pl.col("area_m2") / 0.09290304).alias("Area (sq ft)")).drop("area_m2")
    np.testing.assert_allclose(read(feet, fit(sales)).columns["area_m2"].values, sales["area_m2"])


def test_a_missing_column_is_named_with_the_nearest(sales, fit, read):
    schema = fit(sales)
    with pytest.raises(HedonaError, match=r"'rooms' \(is it 'roomz'\?\)\."):
        read(sales.rename({"rooms": "roomz"}).drop("type"), schema)
    homes = read(sales.drop("id", "date", "price"), schema)
    assert (homes.ids, homes.prices, np.isnan(homes.days).all()) == (None, None, True)


def test_an_empty_record_keeps_its_place(sales, fit, read):
    homes = read([{"rooms": 3}, {}, {"id": "x", "rooms": "many"}], fit(sales))
    assert homes.flags[UNREADABLE].tolist() == [False, True, True]


def test_an_unsold_home_gets_an_ordinary_deal(sales, fit, read):
    sold = sales.with_columns(pl.Series("Sale Condition", ["Normal", "Normal", "Family", None, "Normal"] * 30))
    assert read(sold).columns["Sale Condition"].values[3] is None
    assert set(read(sales, fit(sold)).columns["Sale Condition"].values) == {"Normal"}


def test_swapped_and_failed_positions(sales, fit, read):
    places = [(47.01, 8.01), (8.01, 47.01), (0, 0), (None, None), (951, 8), (40.7, -74.0), ("47°30'N", "8° 15′ E")]
    homes = read([{"latitude": north, "longitude": east} for north, east in places], fit(sales))
    expected = [[47.01, 8.01]] * 2 + [[np.nan] * 2] * 3 + [[40.7, -74], [47.5, 8.25]]
    np.testing.assert_array_equal(homes.position, expected)
    assert [np.flatnonzero(homes.flags[flag]).tolist() for flag in (SWAPPED, NO_POSITION)] == [[1], [2, 4]]


def test_sales_whose_latitudes_cannot_be_latitudes_are_turned_round(sales, read):
    west = sales.with_columns(pl.col("longitude") - 130)
    turned = west.rename({"latitude": "longitude", "longitude": "latitude"})
    np.testing.assert_array_equal(read(turned).position, read(west).position)


def test_projected_coordinates_ask_for_their_system(sales, fit):
    grid = sales.with_columns(x=pl.col("longitude") * 3e5, y=pl.col("latitude") * 25e3).drop("latitude", "longitude")
    with pytest.raises(HedonaError, match=r"'y' and 'x'.*crs="):
        fit(grid)


def test_picture_paths_stay_in_their_folder(sales, fit, read, tmp_path):
    (folder := tmp_path / "data").mkdir()
    for path in (folder / "a.jpg", folder / "b.jpg", tmp_path / "private.jpg"):
        path.touch()
    (folder / "link.jpg").symlink_to(tmp_path / "private.jpg")
    cells = ["a.jpg; b.jpg", "../private.jpg", str(tmp_path / "private.jpg"), "link.jpg", "gone.jpg"]
    table = sales.with_columns(picture=pl.Series(cells * 30))
    table.write_csv(folder / "sales.csv")
    for homes in (read(folder / "sales.csv"), read(table, photos=folder)):
        assert homes.columns["@photos"].values[:5].tolist() == [(f"{folder}/a.jpg", f"{folder}/b.jpg")] + [None] * 4
        assert homes.flags[LOST_PICTURE][:5].tolist() == [False] + [True] * 4
    assert read(table).columns["@photos"].missing.all()


def test_an_ignored_column_is_unknown(sales, fit, read):
    for table in (sales, sales.drop("rooms")):
        assert read(table, fit(sales), ignore="Rooms").columns["rooms"].missing.all()


def not_given(homes):
    return {flag.column: rows.tolist() for flag, rows in homes.flags.items() if flag.code is FlagCode.NOT_GIVEN}


def test_a_table_may_lack_any_columns(sales, fit, read, caplog):
    homes = read(sales[:2].drop("rooms", "type", "id", "date").with_columns(bathrooms=1), fit(sales))
    assert not_given(homes) == {"rooms": [True, True], "type": [True, True]}
    assert homes.columns["rooms"].missing.all()
    assert caplog.text.count("The table lacks 'rooms', 'type'.") == 1


def test_an_omitted_key_is_not_given_and_a_null_is_a_blank(sales, fit, read):
    records = sales[:3].to_dicts()
    del records[0]["rooms"]
    records[1]["rooms"] = None
    assert not_given(read(records, fit(sales))) == {"rooms": [True, False, False]}


def test_a_table_about_something_else_is_refused(sales, fit, read):
    with pytest.raises(HedonaError, match="none of the model's columns"):
        read(pl.DataFrame({"colour": ["red"], "wheels": [4]}), fit(sales))


@pytest.mark.parametrize(
    ("price", "day"),
    [
        ("last_sale_price", "last_sale_date"),
        ("purchase_price", "purchase_date"),
        ("OriginationValue", "OriginationDate"),
        ("Kaufpreis", "Kaufdatum"),
        ("prix d'achat", "date d'achat"),
    ],
)
def test_an_earlier_sale_comes_with_the_sales_or_only_with_the_homes(price, day, sales, fit, read):
    earlier_prices = (sales["price"] * np.random.default_rng(0).uniform(0.5, 0.9, 150)).round()
    table = sales.with_columns(earlier_prices.alias(price), (pl.col("date") - timedelta(1000)).alias(day))
    plain = read(sales)
    for homes in (read(table), read(table, fit(table)), read(table.drop("price", "date"), fit(sales))):
        np.testing.assert_array_equal(homes.prior_prices, earlier_prices)
        np.testing.assert_array_equal(homes.prior_days, plain.days - 1000)
        assert homes.columns.keys() == plain.columns.keys()
    assert np.isnan(read(table.drop("price", "date"), fit(sales)).days).all()


def test_a_purchase_price_alone_is_the_price(sales, fit, read):
    table = sales.rename({"price": "purchase_price", "date": "purchase_date"})
    np.testing.assert_array_equal(read(table).prices, sales["price"])
    assert read(table, fit(table)).prior_prices is None


def test_an_earlier_price_without_a_date_is_reported(sales, fit, read, caplog):
    assert read(sales.with_columns(last_sale_price=5e5), fit(sales)).prior_prices is None
    assert "'last_sale_price' looks like an earlier price" in caplog.text
