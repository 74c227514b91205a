"""Rows of one deed are one sale."""

import polars as pl
import pytest
from markets.registry import LANGUAGES, left_out, read, registry_of

import hedona
from hedona import Valuer
from hedona.core.options import Inputs
from hedona.records.reasons import ANOTHER_ROW, NO_HOME, OTHER_PREMISES, SEVERAL_HOMES
from hedona.valuation.screening.exclusion import NO_PRICE


@pytest.fixture
def records(town):
    return registry_of(town.sales[:150])


@pytest.fixture
def parcels(city):
    """A row for each parcel, with a book and a page."""
    return city.sales[:200].with_columns(book=100 + pl.int_range(200) // 40, page=1 + pl.int_range(200) % 40)


def rows_of_houses(records):
    return records["home"].is_not_null().arg_true().to_list()


def sold_with(parcels, first, second, **changes):
    """The second parcel on the first one's deed."""
    deed = {name: pl.lit(parcels[first, name]) for name in ("book", "page", "sale_date", "price")} | changes
    is_second = pl.int_range(pl.len()) == second
    return parcels.with_columns(
        pl.when(is_second).then(cell).otherwise(name).alias(name) for name, cell in deed.items()
    )


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_dwelling_stands_for_its_deed(town, language):
    records = registry_of(town.sales[:150], language)
    _, sales, reasons = read(records.drop("home"))
    assert sales.rows.tolist() == rows_of_houses(records)
    assert set(reasons.values()) == {ANOTHER_ROW}
    assert sales.columns["outbuildings"].values.tolist() == [1, 0] * 75
    assert sales.columns["other_land"].values.tolist() == [50, 0, 0, 0, 0] * 30


@pytest.mark.parametrize("absent", [["deed_no"], ["property_type"], ["living_area"], ["deed_no", "property_type"]])
def test_deeds_are_found_without_one_of_their_signs(records, absent):
    _, sales, _ = read(records.drop("home", *absent))
    assert sales.rows.tolist() == rows_of_houses(records)


def test_deeds_that_are_not_of_one_home_are_left_out(records):
    house = records.filter(pl.col("home") == 1)
    added = [
        house.with_columns(deed_no=pl.lit("2025-1")),
        house.with_columns(deed_no=pl.lit("2025-1"), living_area=31.0),
        house.with_columns(deed_no=pl.lit("2025-2"), property_type=pl.lit("Garage"), living_area=14.0),
        house.with_columns(deed_no=pl.lit("2025-3")),
        house.with_columns(deed_no=pl.lit("2025-3"), property_type=pl.lit("Shop")),
    ]
    reasons = left_out(pl.concat([*added, records]).drop("home"))
    assert [reasons[row] for row in range(5)] == [SEVERAL_HOMES, SEVERAL_HOMES, NO_HOME, OTHER_PREMISES, ANOTHER_ROW]


def test_a_house_and_its_garage_recur_for_each_plot_and_count_once(records):
    again = records[:2].with_columns(lot_size=70.0)
    _, sales, _ = read(pl.concat([records, again]).drop("home"))
    assert len(sales) == 150
    assert (sales.columns["outbuildings"].values[0], sales.columns["other_land"].values[0]) == (1, 120)


def test_two_parcels_on_one_book_and_page_are_left_out_at_any_price(parcels):
    assert left_out(parcels) == {}
    assert left_out(sold_with(parcels, 3, 90)) == {3: SEVERAL_HOMES, 90: SEVERAL_HOMES}


def test_a_price_on_one_row_of_a_deed_is_for_all_its_rows(parcels):
    assert left_out(sold_with(parcels, 3, 90, price=pl.lit(0))) == {3: SEVERAL_HOMES, 90: SEVERAL_HOMES}
    assert left_out(parcels.with_columns(parcels["price"].clone().scatter(90, 0))) == {90: NO_PRICE}


def test_parcels_that_are_priced_apart_are_sales(parcels):
    assert left_out(sold_with(parcels, 3, 4, price=pl.col("price"))) == {}


@pytest.mark.parametrize("placeholder", [0, 999])
def test_an_id_that_means_not_recorded_ties_nothing(parcels, placeholder):
    is_old = pl.int_range(pl.len()) < 100
    unrecorded = [pl.when(is_old).then(placeholder).otherwise(name).alias(name) for name in ("book", "page")]
    assert left_out(sold_with(parcels, 3, 4).with_columns(unrecorded)) == {}


def test_rows_doubled_by_a_join_count_once_even_unscreened(parcels):
    doubled = pl.concat([parcels, parcels[:5].with_columns(energy_rating=pl.lit("A"))])
    assert left_out(doubled, screen=False) == dict.fromkeys(range(200, 205), ANOTHER_ROW)


def test_keep_and_no_screen_overrule_a_deed(parcels):
    table = sold_with(parcels, 3, 90).with_columns(parcel_id=pl.format("P{}", pl.int_range(200)))
    assert left_out(table, keep=["P3"]) == {90: SEVERAL_HOMES}
    assert left_out(table, screen=False) == {}


def test_listings_of_sites_are_a_kind_that_is_learned(town):
    is_site = pl.int_range(pl.len()) % 10 == 0
    sales = town.sales[:300].with_columns(type=pl.when(is_site).then(pl.lit("Site")).otherwise("type"))
    assert left_out(sales) == {}


def test_homes_are_never_merged(records):
    pipeline, _, _ = read(records.drop("home"))
    homes = pipeline.read(records.drop("home", "price"), Inputs())
    assert (len(homes), homes.left_out) == (len(records), None)


def test_a_refit_reads_new_deeds_alike_and_brings_none_back(town, tmp_path):
    records = registry_of(town.sales[:150]).drop("home")
    second_home = records[1].with_columns(living_area=31.0)
    is_new = pl.col("deed_no") > "2024-1146"
    Valuer("ridge").fit(pl.concat([records.filter(~is_new), second_home])).save(tmp_path / "model")
    refitted = hedona.load(tmp_path / "model").refit(records.filter(is_new))
    assert refitted.accuracy["sales"] == 149
    assert refitted.excluded.filter(reason=SEVERAL_HOMES)["row"].to_list() == [2, len(records.filter(~is_new)) + 1]
    assert refitted.model.sales.columns["outbuildings"].values[-4:].tolist() == [1, 0, 1, 0]


def test_attributes_from_the_deed_can_be_ignored(records):
    pipeline, sales, _ = read(records.drop("home"), ignore="outbuildings")
    assert "outbuildings" not in {*sales.columns, *pipeline.schema.roles}
