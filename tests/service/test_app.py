import io
import json

import polars as pl
import pytest

pytest.importorskip("fastapi")
from hedona.service import limits


def test_the_service_the_command_and_the_api_agree(client, cli, valuer, homes, tmp_path):
    options = {"as_of": "2024-06-30", "level": 0.8, "comparables": 2, "drivers": 2}
    valuer.save(tmp_path / "model")
    pl.DataFrame(homes).write_csv(tmp_path / "homes.csv")
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    assert cli("value", tmp_path / "model", tmp_path / "homes.csv", "-o", tmp_path / "out.jsonl", *flags).code == 0

    served = client.post("/v1/value", json={"homes": homes, **options}).json()["values"]
    rows = [{name: cell for name, cell in row.items() if name != "flag_codes"} for row in served]
    assert rows == json.loads(valuer.value(homes, **options).write_json())
    assert rows == [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert client.post("/v1/value", json={"homes": homes[3:4], **options}).json()["values"] == served[3:4]


def test_flags_come_with_their_codes_and_columns(client, homes):
    odd = homes[0] | {"type": "castle", "area_m2": 2500}
    flagged, empty = client.post("/v1/value", json={"homes": [odd, {}]}).json()["values"]
    assert flagged["flags"] == "area_m2 far outside the sales; unseen type"
    assert flagged["flag_codes"] == [
        {"code": "outside_sales", "column": "area_m2"},
        {"code": "unseen_level", "column": "type"},
    ]
    assert empty["flag_codes"] == [{"code": "empty_row", "column": None}]
    described = client.get("/openapi.json").json()["components"]["schemas"]["Value"]["properties"]
    assert described.keys() == flagged.keys() - {"id"}


def test_an_explanation_adds_up_to_the_value(client, homes):
    value = client.post("/v1/value", json={"homes": homes[:1]}).json()["values"][0]
    found, empty = client.post("/v1/explain", json={"homes": [homes[0], {}]}).json()["explanations"]
    assert found.items() >= value.items()
    total = found["typical_value"] + sum(driver["amount"] for driver in found["drivers"])
    assert total == pytest.approx(value["value"], rel=1e-5)
    assert len({sale["id"] for sale in found["comparables"]} - {homes[0]["id"]}) == 5
    assert (empty["value"], empty["drivers"], empty["comparables"]) == (None, [], [])


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("rooms", "several"),
        ("rooms", True),
        ("rooms", [3]),
        ("rooms", float("nan")),
        ("area_m2", -50),
        ("area_m2", 1e300),
        ("latitude", 95),
        ("latitude", "north"),
        ("date", "soon"),
        ("type", {"a": 1}),
        ("description", "x" * 100_001),
        ("roms", 3),
        ("photos", "front.jpg"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_field_is_named(client, homes, name, cell):
    answer = client.post("/v1/value", content=json.dumps({"homes": [homes[0], homes[1] | {name: cell}]}))
    assert answer.status_code == 422
    assert answer.json()["detail"][0]["loc"] == ["body", "homes", 1, name]
    assert f"'{name}'" in answer.json()["detail"][0]["msg"]


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("{}", "homes"),
        ("[1", "body"),
        ('{"homes": [], "level": 90}', "level"),
        ('{"homes": [], "as_of": "01/02/2024"}', "as_of"),
        ('{"homes": [], "raster": "scene.tif"}', "raster"),
        (json.dumps({"homes": [{}] * (limits.MAX_HOMES + 1)}), "homes"),
        (json.dumps({"homes": [{}] * (limits.MAX_EXPLAINED + 1), "drivers": 1}), "homes"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_order_is_named(client, body, name):
    answer = client.post("/v1/value", content=body)
    assert answer.status_code == 422
    assert f"'{name}'" in answer.json()["detail"][0]["msg"]


def test_a_byte_order_mark_and_null_options_are_accepted(client, homes):
    order = {"homes": homes[:1]} | dict.fromkeys(["as_of", "level", "comparables", "drivers", "blind"])
    for path in ("/v1/value", "/v1/explain"):
        plain = client.post(path, json={"homes": homes[:1]}).json()
        assert client.post(path, content=json.dumps(order).encode("utf-8-sig")).json() == plain


def test_numbers_may_be_written_as_in_a_file(client, homes):
    order = {"homes": [homes[3] | {"area_m2": 120}, homes[3] | {"area_m2": "120 m²"}]}
    plain, written = client.post("/v1/value", json=order).json()["values"]
    assert plain == written


def test_the_model_and_openapi_have_the_models_columns(client, town):
    fields = {field["name"]: field for field in client.get("/v1/model").json()["fields"]}
    assert list(fields) == [*town.sales.columns, "last_sale_price", "last_sale_date"]
    assert fields["type"]["choices"] == ["flat", "house"]
    home = client.get("/openapi.json").json()["components"]["schemas"]["Home"]
    assert set(home["properties"]) == set(fields)
    assert home["properties"]["latitude"]["maximum"] == 90


def test_a_spreadsheet_comes_back_valued(client, valuer, homes):
    table = pl.DataFrame(homes).with_columns(value=pl.lit("=1+1"))
    answer = client.post("/v1/table", files={"file": ("homes.csv", table.write_csv())})
    sheet = pl.read_excel(io.BytesIO(answer.content))
    assert sheet["value"].to_list() == valuer.value(homes)["value"].to_list()
    assert sheet["area_m2"].to_list() == table["area_m2"].to_list()
    assert sheet["value (given)"][0] == "=1+1"


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("homes.geojson", b'{"type": "FeatureCollection", "features": []}', "Only plain tables"),
        ("homes.csv", b"\x1f\x8b\x08", "Only plain tables"),
        ("homes.xlsx", b"PK\x03\x04 cut short", "The file is not a workbook"),
        ("homes.csv", b"colour\nred\n", "none of the model's columns"),
    ],
)
def test_an_upload_that_is_no_usable_table_is_refused(client, name, content, words):
    answer = client.post("/v1/table", files={"file": (name, content)})
    assert answer.status_code == 422
    assert words in answer.json()["detail"][0]["msg"]


def test_schemathesis_finds_no_server_error(client):
    schemathesis = pytest.importorskip("schemathesis")
    from hypothesis import HealthCheck, given, settings

    schema, statuses = schemathesis.openapi.from_asgi("/openapi.json", client.app), set()
    checks = [schemathesis.checks.not_a_server_error]
    for path in ("/v1/value", "/v1/explain", "/v1/table", "/v1/summary", "/v1/find"):
        for mode in schemathesis.GenerationMode:

            @settings(max_examples=12, suppress_health_check=list(HealthCheck))
            @given(schema[path]["POST"].as_strategy(generation_mode=mode))
            def send(case):
                statuses.add(case.call_and_validate(checks=checks).status_code)

            send()
    assert {200, 422} <= statuses
