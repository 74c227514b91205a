import contextlib

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from saving import saved_and_loaded

from hedona.core.errors import HedonaError
from hedona.core.homes import Kind, Tag
from hedona.core.options import Inputs
from hedona.demo.town import generate_town
from hedona.tables.homes import to_homes
from hedona.tables.io.reading import read_table
from hedona.tables.roles.inference import infer_schema

ROLES = ["id", "date", "price", "latitude", "longitude", "area", "number", "number", "category", "certificate", "text"]
HEADERS = [
    "Objekt-Nr|Verkaufsdatum|Kaufpreis (CHF)|Breitengrad|Längengrad|Wohnfläche, m²|Zimmer|Baujahr|Typ|Energieklasse"
    "|Beschreibung",
    "Référence|Date de vente|Prix (€)|Latitude|Longitude|Surface habitable|Pièces|Année de construction|Type"
    "|Classe énergie|Description",
    "Codice|Data|Prezzo|Latitudine|Longitudine|Superficie (mq)|Locali|Anno di costruzione|Tipologia|Classe energetica"
    "|Descrizione",
    "Referencia|Fecha de venta|Precio|Latitud|Longitud|Superficie|Estancias|Año de construcción|Tipo"
    "|Certificado energético|Descripción",
    "编号|成交日期|总价(元)|纬度|经度|建筑面积（㎡）|房间数|建筑年代|类型|能效等级|描述",
    "ID|SALE DATE|SalePrice|LAT|LNG|Living_Area|ROOMS|YearBuilt| Type |Energy Rating|DESCRIPTION",
]
MISSPELT = "prop_id|sale_dt|pirce|lattitude|longtitude|liv_area|rms|yr_blt|kind|epc|blurb"
SMALL = generate_town(40).sales


def named(sales, headers):
    return sales.rename(dict(zip(sales.columns, headers.split("|"), strict=True)))


@pytest.mark.parametrize("headers", [*HEADERS, MISSPELT])
def test_roles_in_any_language(headers, sales, fit):
    assert list(fit(named(sales, headers)).roles.values()) == ROLES


@pytest.mark.parametrize("headers", HEADERS)
def test_a_model_reads_another_languages_headers(headers, sales, fit, read, assert_same):
    schema = fit(sales)
    assert_same(read(named(sales, headers), schema), read(sales, schema))


@given(st.permutations(range(11)), st.sampled_from(HEADERS), st.sampled_from([str, str.upper, str.lower]))
def test_roles_do_not_depend_on_order_or_case(order, headers, case):
    table = named(SMALL, case(headers))[:, order]
    assert list(infer_schema(table, Inputs()).roles.values()) == [ROLES[place] for place in order]


CELLS = st.none() | st.integers(-5, 10**20) | st.floats() | st.booleans() | st.dates() | st.text(max_size=12)
NAMES = st.sampled_from(["price", "date", "lat", "lon", "id", "year", "month", "area", "^.*$", "*"]) | st.text(
    max_size=8
)


@given(st.lists(st.dictionaries(NAMES, CELLS, max_size=8), max_size=6), st.booleans())
def test_any_table_is_read_or_refused(records, priced):
    with contextlib.suppress(HedonaError):
        table = read_table(records, Inputs())
        schema = infer_schema(table, Inputs(), priced=priced)
        assert len(to_homes(table, schema, Inputs(), priced=priced)) == len(records)


def test_roles_from_cells_alone(sales, fit):
    table = sales.with_columns(
        pl.format("${}", "price"), pl.format("{} m²", "area_m2"), latitude=pl.format("{}, {}", "latitude", "longitude")
    )
    roles = fit(named(table[:, [0, 1, 2, 3, 5, 10]], "a|b|c|d|e|f")).roles
    assert list(roles.values()) == ["id", "date", "price", "position", "area", "text"]


def test_other_kinds_of_column(sales, read):
    def cycle(*cells):
        return pl.Series(cells * 50)

    homes = read(
        sales.with_columns(
            zip=cycle("02134", "02135", "2134"),
            Stadtteil=cycle("Nord", "NORD ", "Süd"),
            deed_type=cycle("warranty", "warranty", "quitclaim"),
            户型=cycle("3室2厅1卫", "2室1厅1卫", "1室1卫"),
            bath=cycle("1.5 shared baths", "1 bath", "2 baths"),
            lift=cycle("oui", "non", "non"),
            link=pl.format("https://example.org/{}", "id"),
            country=pl.lit("CH"),
        )
    )
    first = {name: column.values[:3].tolist() for name, column in homes.columns.items()}
    assert first["zip"] == ["02134", "02135", "02134"]
    assert first["Stadtteil"][0] == first["Stadtteil"][1]
    assert (first["户型 (室)"], first["bath"], first["lift"]) == ([3, 2, 1], [1.5, 1, 2], [1, 0, 0])
    assert first["bath (wording)"] == ["# shared bath", "# bath", "# bath"]
    assert homes.source_of("户型 (卫)") == "户型"
    assert {*homes.tagged(Tag.POSTCODE), *homes.tagged(Tag.DEAL)} == {"zip", "deed_type"}
    assert homes.of_modality("location").keys() == {"zip", "Stadtteil", "@position"}
    assert not {"link", "country"} & first.keys()


def test_a_bare_year_of_building_is_not_the_date(sales, fit):
    assert fit(sales.drop("date").rename({"year_built": "year"})).roles["year"] == "number"


def test_an_unclear_price_is_asked_for(sales, fit):
    with pytest.raises(HedonaError, match=r"'Kaltmiete' and 'Warmmiete'.*price="):
        fit(sales.with_columns(Kaltmiete="price", Warmmiete=pl.col("price") + 200).drop("price"))
    with pytest.raises(HedonaError, match=r"price='COL'.*'target'"):
        fit(sales.rename({"price": "target"}))
    with pytest.raises(HedonaError, match="Did you mean 'price'"):
        fit(sales, price="prize")


def test_flags_win_over_the_file_of_roles(sales, fit, read, tmp_path):
    (roles := tmp_path / "roles.toml").write_text('[columns]\nrooms = "category"\ntype = "ignore"\nprice = "price"\n')
    homes = read(sales.with_columns(paid=pl.col("price") * 2), roles=roles, price="PAID", category="type")
    assert [homes.columns[name].kind for name in ("rooms", "type")] == [Kind.CATEGORY] * 2
    np.testing.assert_array_equal(homes.prices, sales["price"] * 2)
    roles.write_text('[columns]\nrooms = "count"\n')
    with pytest.raises(HedonaError, match="The roles are"):
        fit(sales, roles=roles)


def test_a_schema_survives_saving(sales, fit, tmp_path):
    assert saved_and_loaded(fit(sales)) == fit(sales)


def test_each_column_names_the_rule_that_gave_its_role(sales, fit):
    table = sales.rename({"price": "pirce"}).with_columns(country=pl.lit("CH"))
    rules = {field.header: field.rule for field in fit(table, category="rooms").fields}
    assert all(rules.values())
    assert (rules["pirce"], rules["rooms"], rules["country"]) == ("misspelt price", "named by the user", "constant")


@pytest.mark.parametrize("header", ["SquareFootageFinishedLiving", "tot_sf", "surface_reelle_bati", "Heated Area"])
def test_a_zone_called_area_is_not_the_floor_area(header, town, fit):
    zones = np.random.default_rng(0).integers(11, 30, len(town.sales))
    roles = fit(town.sales.rename({"area_m2": header}).with_columns(area=pl.Series(zones))).roles
    assert (roles[header], roles["area"]) == ("area", "district")
    assert fit(town.sales.rename({"area_m2": "area"})).roles["area"] == "area"


def test_clerical_columns_are_left_out_and_never_missed(town, fit, read, caplog):
    random = np.random.default_rng(0)
    clerical = {
        "DeedPage": pl.Series(random.integers(1, 900, len(town.sales))),
        "BookPage": pl.format("{}:{}", pl.col("date").dt.year(), pl.col("area_m2").cast(int)),
        "seq": pl.col("date").rank("ordinal") // 3,
        "xq": pl.Series(50_000 + random.permutation(len(town.sales))),
    }
    with caplog.at_level("INFO", "hedona"):
        schema = fit(town.sales.with_columns(**clerical))
    assert schema.headers == town.sales.columns
    assert caplog.text.count("is left out: it is clerical") == len(clerical)
    assert not read(town.sales, schema).flags


@pytest.mark.parametrize(
    ("header", "worst_first"),
    [
        ("Grade", ["E-", "C", "C +", "B-", "A", "A++"]),
        ("Kitchen Qual", ["Po", "Fa", "TA", "Gd", "Ex"]),
        ("upkeep", ["poor", "Average", "GOOD", "very good", "Excellent"]),
        ("State of Building", ["TO_RESTORE", "TO_RENOVATE", "GOOD", "JUST_RENOVATED", "AS_NEW"]),
        ("Zustand", ["sanierungsbedürftig", "gepflegt", "neuwertig"]),
        ("condition", [1, 2, 3, 4, 5]),
    ],
)
def test_grades_are_read_in_their_order(header, worst_first, sales, read):
    homes = read(sales.with_columns(pl.Series(header, worst_first * (150 // len(worst_first)))))
    assert list(homes.tagged(Tag.GRADE)) == [header]
    assert (np.diff(homes.columns[header].values[: len(worst_first)]) > 0).all()


@pytest.mark.parametrize(
    ("header", "cells"), [("class", ["A", "B", "C"]), ("State of Building", ["Good", "Poor", "Listed"])]
)
def test_cells_that_fit_no_scale_are_a_category(header, cells, sales, fit):
    assert fit(sales.with_columns(pl.Series(header, cells * 50))).roles[header] == "category"


def test_only_the_homes_year_of_building_is_tagged(sales, read):
    others = {"Garage Yr Blt": pl.col("year_built") + 1, "eff_year_built": pl.col("year_built") + 5}
    assert list(read(sales.with_columns(**others)).tagged(Tag.BUILT)) == ["year_built"]
