import json
from datetime import date

import numpy as np
import polars as pl
import pytest
from markets.city import LAST_DATE, generate_city

import hedona
from hedona import HedonaError


@pytest.fixture(scope="module")
def city():
    return generate_city(1500, seed=4)


@pytest.fixture(scope="module")
def model(city):
    return hedona.Valuer("ridge").fit(city.sales)


@pytest.fixture(scope="module")
def unsold(city):
    return city.roll.join(city.sales, on="parcel_id", how="anti", maintain_order="left")


@pytest.fixture(scope="module")
def book(model, unsold):
    """Six loans at known shares of their homes' values, and two without a usable balance."""
    homes = unsold[:8]
    shares = pl.Series([0, 0.45, 0.75, 0.8, 0.85, 1.1, None, -1], strict=False, dtype=pl.Float64)
    return homes.with_columns(balance=model.value(homes)["value"] * shares)


def test_each_loan_gets_its_ltv_at_the_value_and_at_the_low_end(model, book):
    values = model.value(book, loan="balance")
    assert values["ltv"].to_list() == [0, 0.45, 0.75, 0.8, 0.85, 1.1, None, None]
    assert values["ltv_high"][:6].to_list() == pytest.approx((book["balance"] / values["low"])[:6].to_list(), abs=1e-4)
    assert values["value"].equals(model.value(book.drop("balance"))["value"])


def test_a_loans_origination_price_counts_as_its_homes_earlier_sale(model, book):
    usual = model.value(book, as_of=date(2023, 6, 1))["value"]

    def ltv(share_paid):
        originated = book.with_columns(origination_price=usual * share_paid, origination_date=date(2023, 6, 1))
        return model.value(originated, loan="balance")["ltv"][1:6]

    assert (ltv(1.15) < ltv(1)).all()


def test_a_fall_moves_loans_into_higher_bands(model, book):
    found = hedona.value_portfolio(model, book, loan="balance", fall=20)
    assert found.ltv_bands.filter(fall=0)["loans"].to_list() == [2, 0, 0, 2, 1, 0, 1]
    assert found.ltv_bands.filter(fall=0.2)["loans"].to_list() == [1, 1, 0, 0, 0, 2, 2]
    values = found.tables["values"]["value"]
    assert found.total["value"].to_list() == pytest.approx([values.sum(), 0.8 * values.sum()])
    assert found.total["shortfall"].to_list() == pytest.approx([0.1 * values[5], 0.05 * values[4] + 0.3 * values[5]])


def test_the_totals_range_is_as_wide_as_its_errors_in_ten_cities():
    misses = []
    for seed in range(10):
        city = generate_city(600, seed)
        unsold = city.roll.join(city.sales, on="parcel_id", how="anti")
        total = hedona.value_portfolio(hedona.Valuer("ridge").fit(city.sales), unsold, as_of=LAST_DATE).total
        low, high = np.log(total.select("low", "high").row(0))
        truth = np.log(np.exp(city.true_log_value(unsold["parcel_id"], LAST_DATE)).sum())
        misses.append(abs(2 * truth - low - high) / (high - low))
    assert np.sum(np.array(misses) <= 1) >= 8
    # In half-widths of a 90% range, normal errors have a root mean square of 0.61. These are its 95% limits for ten.
    assert 0.35 < np.sqrt(np.mean(np.square(misses))) < 0.87


def test_the_totals_range_widens_with_what_the_homes_share(model, unsold):
    def half_width(total):
        return (total["high"] - total["low"]).item() / 2 / total["value"].item()

    found = hedona.value_portfolio(model, unsold, as_of=LAST_DATE)
    values = found.tables["values"]
    if_independent = 1.645 * np.linalg.norm(values["value"] * values["fsd"]) / values["value"].sum()
    assert 2 * if_independent < half_width(found.total) < values["fsd"].mean()
    next_year = hedona.value_portfolio(model, unsold, as_of=date(2025, 12, 31))
    assert half_width(next_year.total) > half_width(found.total) + 0.03


def test_what_is_missed_in_districts_cancels_in_a_book_that_is_spread_like_the_sales(city, model, unsold):
    def errors(book):
        return hedona.value_portfolio(model, book, as_of=LAST_DATE).facts["errors"]

    sold = errors(city.sales.drop("price", "sale_date"))
    # Only the chance in the sales' prices is left.
    assert sold["districts"] < 1.2 * model.model.errors.std() / np.sqrt(len(city.sales))
    one_district = errors(unsold.filter(district=unsold["district"][0]))
    assert one_district["districts"] > 3 * sold["districts"]
    assert "history" in sold
    assert "history" not in one_district


def test_the_commands_give_the_columns_the_tables_and_the_chapter(model, book, cli, tmp_path):
    model.save(tmp_path / "model")
    book.write_csv(tmp_path / "book.csv")
    given = [tmp_path / "model", tmp_path / "book.csv", "--loan", "balance"]
    assert cli("value", *given, "-o", tmp_path / "values.csv").code == 0
    assert pl.read_csv(tmp_path / "values.csv")["ltv"][2] == 0.75
    run = cli("portfolio", *given, "--fall", 20, "-o", tmp_path / "out", "--json")
    assert [row["loans_over_100"] for row in json.loads(run.out)["total"]] == [1, 2]
    assert cli("report", *given, "--fall", 20, "--pages", 1, "-o", tmp_path / "book.html").code == 0
    for page in (tmp_path / "out" / "report.html", tmp_path / "book.html"):
        assert "After a 20% fall: 2, by" in page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "words"),
    [({"loan": "balanse"}, "Did you mean"), ({"loan": "street"}, "no balance"), ({"fall": 120}, "such as 20")],
)
def test_a_mistake_is_named(model, book, options, words):
    with pytest.raises(HedonaError, match=words):
        hedona.value_portfolio(model, book, **options)
