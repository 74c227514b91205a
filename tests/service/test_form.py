"""What the page is told: its fields, their order, and one home's summary and report."""

import json

import addressed_town
import polars as pl
import pytest

from hedona import Valuer


@pytest.fixture(scope="module")
def model(agent):
    return agent.get("/v1/model").json()


def summary(client, home, **options):
    answer = client.post("/v1/summary", json={"homes": [home], **options})
    assert answer.status_code == 200, answer.text
    return answer.json()


def amount(text):
    return float(text.replace("€", "").replace(",", "").replace("−", "-"))


def test_the_facts_that_matter_come_first_wherever_they_stand_in_the_file(model):
    form = model["form"]
    assert form["main"][:6] == ["area_m2", "type", "rooms", "year_built", "energy_rating", "finish"]
    assert form["place"] == ["latitude", "longitude", "house_number", "street"]
    assert not set(addressed_town.TRIFLES) & set(form["main"])


def test_every_field_has_an_example_that_it_accepts(agent, model):
    shown = {name for names in model["form"].values() for name in names}
    examples = {field["name"]: field["example"] for field in model["fields"] if field["name"] in shown}
    assert all(examples.values())
    assert examples["style"] == "1Story"
    [row] = agent.post("/v1/value", json={"homes": [examples]}).json()["values"]
    assert not {flag["code"] for flag in row["flag_codes"]} & {"unseen_level", "not_given", "unusable_earlier_price"}


def test_a_plain_number_counts_in_a_compound_field_and_nonsense_is_refused(agent):
    found = summary(agent, {"area_m2": 90, "estate": "22807"})
    assert "estate" not in [fact["source"] for fact in found["inferred"]]
    refused = agent.post("/v1/summary", json={"homes": [{"area_m2": 90, "estate": "dear"}]})
    assert refused.json()["detail"][0]["loc"] == ["body", "homes", 0, "estate"]


def test_untold_facts_are_listed_as_inferred_and_the_best_is_asked_for(agent):
    home = addressed_town.homes().drop("price", "date").row(-1, named=True)
    complete = summary(agent, home)
    assert (complete["inferred"], complete["ask_for"]) == ([], None)
    untold = ["type", "finish", "style", "lift"]
    partial = summary(agent, {name: cell for name, cell in home.items() if name not in untold})
    assert [fact["source"] for fact in partial["inferred"]] == untold
    assert partial["inferred"][3]["text"] in ("Yes", "No")
    assert partial["inferred"][2]["text"] in ("1Story", "2Story", "1.5Fin", "SLvl")
    assert partial["ask_for"] == {"name": "finish", "label": "Finish"}


def test_the_figures_are_rounded_and_add_up(agent):
    found = summary(agent, {"area_m2": 140, "finish": 5}, against=400_400)
    shown = amount(found["verdict"]["value"])
    assert shown == float(f"{found['value']:.3g}")
    assert amount(found["difference"].split()[0]) == shown - 400_000
    drivers = found["drivers"]
    total = amount(drivers["total"]["text"])
    assert amount(drivers["typical"]["text"]) + sum(amount(step["text"]) for step in drivers["steps"]) == total
    assert total == round(found["value"], -2)
    assert summary(agent, {"area_m2": 140, "finish": 5}, against=found["value"])["difference"] == "No change"


def test_comparables_have_their_addresses_and_main_facts(agent):
    sale = summary(agent, {"area_m2": 140, "latitude": 47, "longitude": 8})["comparables"][0]
    sold = (
        addressed_town.homes().filter(pl.format("{} {}", "house_number", "street") == sale["name"]).row(0, named=True)
    )
    assert amount(sale["price"]) == sold["price"]
    assert [fact["text"] for fact in sale["facts"][:2]] == [f"{sold['area_m2']:.0f}\u00a0m²", sold["type"]]


def test_a_market_of_rents_speaks_of_rents(client_of, town):
    rents = town.sales[:60].select("area_m2", monthly_rent=(pl.col("price") / 300).round())
    client = client_of(Valuer("hedonic").fit(rents))
    model = client.get("/v1/model").json()
    assert [model["words"][key] for key in ("estimate", "per_period")] == ["Estimated rent", "a month"]
    assert "sale" not in json.dumps(list(model["words"].values()))
    assert model["find"] is None


@pytest.mark.parametrize("path", ["/v1/summary", "/v1/report"])
@pytest.mark.parametrize("homes", [[], [{}], [{"area_m2": 80}] * 2], ids=["none", "empty", "two"])
def test_a_summary_or_a_report_needs_one_home(agent, path, homes):
    assert agent.post(path, json={"homes": homes}).status_code == 422
