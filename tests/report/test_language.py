"""Amounts, dates, labels and facts in the market's own words."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import hedona
from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.report.formatting import Money
from hedona.report.labels import label
from hedona.report.language import Language, plain_text
from hedona.tables.quotation import Quotation
from hedona.tables.roles.inference import infer_schema
from hedona.valuation.terms import Terms
from hedona.valuation.valuer import engine_of

SIZE = 60
STREETS = ("Mill", "Oak", "Church", "Station", "Park", "Green")


def quotation(header, cell="{}", others=None, **options):
    amounts = np.random.default_rng(0).integers(400, 900, SIZE)
    columns = {header: [cell.format(amount) for amount in amounts], "area": np.arange(40, 40 + SIZE)}
    table = pl.DataFrame(columns).with_columns(**{name: pl.lit(text) for name, text in (others or {}).items()})
    return infer_schema(table, Inputs.of(price=header, **options)).quotation


@pytest.mark.parametrize(
    ("header", "cell", "others", "expected"),
    [
        ("price", "{}", {}, Quotation()),
        ("price", "€{},000", {}, Quotation("€")),
        ("总价", "{}万", {}, Quotation("¥")),
        ("Kaltmiete (CHF)", "{}", {}, Quotation("CHF", is_rent=True)),
        ("monthly_rent", "{}", {"currency": "SEK"}, Quotation("SEK", True, "month")),
        ("price", "£{} pw", {}, Quotation("£", True, "week")),
        ("price", "{}", {"minimum_nights": 2}, Quotation("", True, "night")),
        ("sale_price", "{}", {"sleeps": 4}, Quotation()),
        ("price", "{}", {"category": "To let", "price_period": "Monthly"}, Quotation("", True, "month")),
        ("price", "{}", {"category": "Buy", "tax_eur": 100}, Quotation("€")),
    ],
)
def test_the_quotation_is_learned_from_cells_and_headers(header, cell, others, expected):
    assert quotation(header, cell, others) == expected


def test_the_user_settles_the_quotation():
    assert quotation("price", currency="eur", price_per="month") == Quotation("€", True, "month")
    assert quotation("price", "${}", {"guests": 2}, currency="AUD", price_per="home") == Quotation("AUD")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"currency": "GBP"}, "written in €, but .* says GBP"),
        ({"currency": "100 euros"}, "a code or a symbol"),
        ({"price_per": "fortnight"}, "one of home, night"),
    ],
)
def test_a_quotation_that_cannot_be_is_refused(options, message):
    with pytest.raises(HedonaError, match=message):
        quotation("price", "€{}", **options)


def listings(size, seed):
    random = np.random.default_rng(seed)
    area = random.integers(600, 3000, size)
    return pl.DataFrame(
        {
            "price": (area * 200 * random.lognormal(0, 0.05, size)).round(),
            "GrLivArea": area,
            "floor": [f"{random.choice(['低层', '高层'])}/共{floors}层" for floors in random.integers(5, 30, size)],
            "CentralAir": random.choice(["Y", "N"], size),
            "waterfront": random.integers(0, 2, size),
            "Kitchen Qual": random.choice(["TA", "Gd", "Ex"], size),
            "address": [f"{100 * seed + number} {STREETS[number % 6]} Lane" for number in range(size)],
            "Yr Sold": random.integers(2019, 2022, size),
            "Mo Sold": random.integers(1, 13, size),
        }
    )


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("language")
    (folder / "roles.toml").write_text('[labels]\nfloor = "Storey"\n')
    valuer = hedona.Valuer("hedonic").fit(listings(SIZE, 1), currency="USD", roles=folder / "roles.toml", screen=False)
    valuer.save(folder / "model")
    return folder / "model"


def expected_facts(row):
    return {
        "Above-ground living area": f"{row['GrLivArea']:,}\u00a0ft²",
        "Storey": row["floor"],
        "Central air": row["CentralAir"],
        "Waterfront": "Yes" if row["waterfront"] else "No",
        "Kitchen quality": row["Kitchen Qual"],
    }


def test_a_saved_and_refitted_model_keeps_its_language_and_its_sales_as_written(saved):
    language = Language.of(hedona.load(saved).refit(listings(10, 2)))
    assert language.money(250_000) == "$250,000"
    for sale, row in enumerate(pl.concat([listings(SIZE, 1), listings(10, 2)]).to_dicts()):
        assert {fact.label: fact.text for fact in language.facts_of_sale(sale)} == expected_facts(row)
        assert language.address(language.cells_of_sale(sale)) == row["address"]


def test_a_refit_can_name_the_currency_afresh(saved):
    language = Language.of(hedona.load(saved).refit(currency="CAD", price_per="year"))
    assert (language.money(5), language.per_period) == ("CAD\u00a05", "a year")
    assert language.say("{Value} from {sales}") == "Rent from lettings"


def test_a_home_is_shown_as_written_under_other_headers_and_after_a_condition(saved):
    valuer = hedona.load(saved)
    homes = listings(6, 3)
    renamed = homes.rename({"CentralAir": "central_air"})
    area = homes["GrLivArea"][4]
    (valued,) = engine_of(valuer).value_table(renamed, Inputs.of(where=f"GrLivArea = {area}"), Terms())
    (valuation,) = valued.by_home()
    facts = Language.of(valuer).facts(valuation.home, valuation.cells)
    assert {fact.label: fact.text for fact in facts} == expected_facts(homes.row(4, named=True))


def test_a_month_gets_no_invented_day_and_a_given_day_stays(saved):
    language = Language.of(hedona.load(saved))
    first = listings(SIZE, 1).row(0, named=True)
    assert language.day(language.sales.days[0]) == f"{date(first['Yr Sold'], first['Mo Sold'], 1):%b %Y}"
    assert language.day(date(2021, 3, 9)) == "9 Mar 2021"


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("TotRms AbvGrd", "Total rooms above ground"),
        ("sqft_living", "Living area (ft²)"),
        ("1st Flr SF", "1st floor area (ft²)"),
        ("size_meters_squared", "Size (m²)"),
        ("YEAR_BUILT", "Year built"),
        ("HOA Fee", "HOA fee"),
        ("fee_per_m2", "Fee per m²"),
    ],
)
def test_abbreviations_are_spelt_out(header, words):
    assert label(header) == words


def test_values_are_rounded_as_a_valuer_does():
    assert [Money("£").rounded(value) for value in (487_312.4, 1_243_700, 37.04)] == ["£487,000", "£1,240,000", "£37"]


def test_a_list_in_json_reads_as_a_list():
    assert plain_text('["Wifi", "Hair dryer", "Caf\\u00e9"]') == "Wifi, Hair dryer, Café"
    assert plain_text("[sic] a <b>quiet</b><br />street") == "[sic] a quiet street"


def test_a_report_takes_a_currency_and_labels_of_its_own(cli, saved, tmp_path):
    listings(1, 4).write_csv(tmp_path / "home.csv")
    (tmp_path / "roles.toml").write_text('[labels]\ncentral_air = "Cooling"\n')
    options = ["--currency", "GBP", "--roles", tmp_path / "roles.toml", "--comparables", 0]
    assert cli("report", saved, tmp_path / "home.csv", "-o", tmp_path / "home.html", *options).code == 0
    page = (tmp_path / "home.html").read_text("utf-8")
    for words in ('class="amount">£', "<dt>Cooling</dt>", "<dt>Storey</dt>", "<h1>400 Mill Lane</h1>"):
        assert words in page


def test_a_label_for_no_column_is_refused(tmp_path):
    (tmp_path / "roles.toml").write_text('[labels]\naera = "Living area"\n')
    with pytest.raises(HedonaError, match="Did you mean 'area'"):
        quotation("price", roles=tmp_path / "roles.toml")
