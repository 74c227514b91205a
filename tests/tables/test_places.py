import numpy as np
import polars as pl
import pytest

from hedona.core.homes import Tag
from hedona.tables.places.addresses import Address, split_address
from hedona.tables.places.ladder import rungs

ROWS = np.arange(150)
STREETS = ["High Street", "Mill Road", "Park Avenue", "Church Lane", "Kings Road", "Elm Close", "Oak Drive"]
BRITISH = [f"{['E1', 'E14', 'SW19'][row % 3]} {row % 2 + 1}A{'ABDEF'[row % 5]}" for row in ROWS]


def places(homes, row=0):
    return [column.values[row] for column in homes.districts.values()]


@pytest.mark.parametrize(
    ("codes", "given", "expected"),
    [
        (BRITISH, "e141ab", ["E14 1AB", "E14 1", "E14", "E"]),
        (BRITISH, "E1 2ZZ", ["E1 2ZZ", "E1 2", "E1", "E"]),
        (BRITISH, "SW19", [None, None, "SW19", "SW"]),
        ([code.split()[0] for code in BRITISH], "SW19 1AA", ["SW19", "SW"]),
        (60_600 + ROWS % 20, "60,608", ["60608", "6060"]),
        (60_600 + ROWS % 20, "60608-1234", ["60608", "6060"]),
        (60_600 + ROWS % 20, 606_081_234, ["60608", "6060"]),
        ([f"0{2130 + row % 20}" for row in ROWS], 2134.0, ["02134", "0213"]),
        ([f"6060{row % 3}-{1000 + row % 50}" for row in ROWS], "60601", [None, "60601"]),
        (8000 + ROWS % 20, "CH-8001 Zürich", ["8001", "800"]),
        ([f"101{row % 3} A{'ABCDE'[row % 5]}" for row in ROWS], "1012ab", ["1012AB", "1012"]),
        ([f"D0{row % 3}X{row % 50:03}" for row in ROWS], "D02", [None, "D02"]),
        ([f"K1{'AB'[row % 2]} {row % 5}B1" for row in ROWS], "K1A", [None, "K1A"]),
    ],
)
def test_a_postcode_in_any_form_gives_the_rungs_it_reaches(codes, given, expected, sales, fit, read):
    assert places(read([{"postcode": given}], fit(sales.with_columns(postcode=pl.Series(codes))))) == expected


def test_only_the_full_code_is_tagged_and_the_rungs_are_in_order(sales, read):
    homes = read(sales.with_columns(pc=pl.Series(BRITISH)))
    assert list(homes.tagged(Tag.POSTCODE)) == ["pc"]
    assert rungs(homes) == ["pc", "@pc (first 5)", "@pc (first 4)", "@pc (first 2)"]
    assert set(map(homes.source_of, rungs(homes))) == {"pc"}


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        ("123 N Main St Apt 4B, Chicago, IL 60608", ("n main street", "123", "4b", "chicago", "60608")),
        ("Flat 3, Rose Court, 12 High St, Leeds", ("high street", "12", "3", "leeds", "")),
        ("Rose Cottage, Mill Lane, Ely", ("mill lane", "rosecottage", "", "ely", "")),
        ("Hauptstr. 12a, 8001 Zürich", ("haupt strasse", "12a", "", "zurich", "8001")),
        ("Hauptstraße 12 a 80331 München", ("haupt strasse", "12a", "", "munchen", "80331")),
        ("32 bis, av. Foch, 83000 Toulon", ("avenue foch", "32bis", "", "toulon", "83000")),
        ("32 rue Suffren 83000 Toulon", ("rue suffren", "32", "", "toulon", "83000")),
        ("12 High Street LS1 4AB", ("high street", "12", "", "", "ls1 4ab")),
        ("Calle Mayor, 12, 3º B, 28013 Madrid", ("calle mayor", "12", "3ob", "madrid", "28013")),
        ("Via Roma 7, Torino", ("via roma", "7", "", "torino", "")),
        ("南京路12号301室", ("南京路", "12", "301室", "", "")),
    ],
)
def test_a_line_is_taken_apart(line, parts):
    assert split_address(line) == Address(*parts)


@pytest.fixture
def addressed(sales):
    """Three flats in each building, on streets whose names two towns share."""
    buildings = ROWS // 3
    return sales.drop("id").with_columns(
        street=pl.Series([STREETS[building % 7] for building in buildings]),
        house_number=pl.Series(buildings // 2 + 1),
        flat=pl.Series(ROWS % 3 + 1),
        town=pl.Series(np.where(buildings % 2, "Ely", "Leeds")),
    )


def test_an_address_gives_a_building_and_a_street_in_its_town(addressed, read):
    line = pl.format("Flat {}, {} {}, {}", "flat", "house_number", "street", "town")
    on_one_line = addressed.with_columns(address=line).drop("flat", "house_number", "street", "town")
    for table in (addressed, on_one_line):
        homes = read(table)
        assert list(homes.tagged(Tag.STREET)) == ["@street name"]
        assert homes.tagged(Tag.BUILDING)["@building"].values[0] == "1 high street, leeds"
        assert [len(set(homes.columns[name].values)) for name in rungs(homes)] == [50, 14, 2]
        assert len(set(homes.property_ids)) == 150
        assert not {"flat", "house_number"} & homes.columns.keys()


def test_a_home_without_its_town_finds_a_street_that_only_one_has(addressed, fit, read):
    table = addressed.with_columns(town=pl.when(pl.col("street") == "Mill Road").then(pl.lit("Ely")).otherwise("town"))
    homes = read([{"street": "MILL RD."}, {"street": "High St"}], fit(table))
    assert homes.columns["@street name"].values.tolist() == ["mill road, ely", "high street"]


def test_houses_get_no_rung_for_their_building(addressed, read):
    assert not read(addressed.gather_every(3).drop("flat")).tagged(Tag.BUILDING)


def test_a_streets_surface_is_no_place(sales, fit):
    assert fit(sales.with_columns(Street=pl.Series(["Paved", "Gravel"] * 75))).roles["Street"] == "category"
