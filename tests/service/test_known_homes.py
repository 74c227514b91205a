import addressed_town
import polars as pl
import pytest

from hedona import HedonaError


def find(client, query):
    return client.post("/v1/find", json={"query": query}).json()["homes"]


def value_of(client, record):
    return client.post("/v1/value", json={"homes": [record["home"]]}).json()["values"][0]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("2 mill lane", "2 Mill Lane"),
        ("MILL LN, 2", "2 Mill Lane"),
        ("12 high st", "12 High Street"),
        ("12 sta", "12 Stanley Road"),
        ("7 eglise", "7 Église Avenue"),
    ],
)
def test_a_sold_home_is_found_by_any_spelling_of_its_address(agent, query, name):
    assert find(agent, query)[0]["name"] == name


@pytest.mark.parametrize("query", ["", " ,", "2 mill lane east", ".*", "\\"])
def test_nothing_else_is_found(agent, query):
    assert find(agent, query) == []


def test_a_record_is_valued_as_its_row_of_the_sales_is(agent):
    record = find(agent, "2 high street")[0]
    sold = addressed_town.homes()[7].drop("date")
    assert (record["home"]["style"], record["home"]["estate"]) == (sold["style"][0], sold["estate"][0])
    assert "price" not in record["home"]
    found = value_of(agent, record)
    assert found["value"] == addressed_town.valuer().value(sold)["value"][0]
    assert found["last_sale_price"] == sold["price"][0]
    assert agent.post("/v1/find", json={"key": record["key"]}).json()["homes"] == [record]


def test_a_roll_may_have_other_units_addresses_and_earlier_prices(client_of, valuer, town, tmp_path):
    homes = town.sales[[5, 900, 901]].drop("price", "date")
    roll = homes.with_columns(
        area_sqft=(pl.col("area_m2") * 10.7639).round(),
        address=pl.Series(["1 Quay Road", "2 Quay Road", "3 Quay Road"]),
        owner_address=pl.lit("9 Secret Street"),
        purchase_price=pl.lit(400_000),
        purchase_date=pl.lit("2022-03-01"),
    ).drop("area_m2")
    roll.write_csv(tmp_path / "roll.csv")
    client = client_of(valuer, roll=tmp_path / "roll.csv")
    assert client.get("/v1/model").json()["find"] == {"by": "address or ID", "example": "1 Quay Road"}

    [record] = find(client, "2 quay rd")
    assert (record["name"], record["source"]) == ("2 Quay Road", "roll")
    assert float(record["home"]["area_m2"]) == pytest.approx(homes["area_m2"][1], abs=0.1)
    assert value_of(client, record)["value"] == valuer.value(roll)["value"][1]
    assert [record["source"] for record in find(client, "g00006")] == ["roll"]
    assert [record["source"] for record in find(client, "g00007")] == ["sales"]
    assert find(client, "secret") == []


def test_a_roll_in_which_nothing_could_be_found_is_refused(client_of, valuer):
    with pytest.raises(HedonaError, match="neither ids nor addresses"):
        client_of(valuer, roll=[{"area_m2": 80}])
