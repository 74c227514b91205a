import io
import json
from datetime import date, datetime

import addressed_town
import openpyxl
import polars as pl
import pytest


def send(client, name, content):
    return client.post("/v1/table", files={"file": (name, content)})


def workbook_of(rows, book=None):
    book, content = book or openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def columns_of(answer):
    assert answer.status_code == 200, answer.text
    sheet = openpyxl.load_workbook(io.BytesIO(answer.content)).worksheets[0]
    return {name: cells for name, *cells in sheet.iter_cols(values_only=True)}


def test_a_few_columns_are_enough_and_the_rows_are_tallied(agent):
    table = pl.DataFrame({"Area m2": ["80", "big", "95", None], "rooms": [3, 3, 4, None], "vendor": list("wxyz")})
    answer = send(agent, "homes.csv", table.write_csv())
    assert columns_of(answer)["value"] == addressed_town.valuer().value(table)["value"].to_list()
    tally = {"homes": 4, "unvalued": 1, "flagged": 4, "to_check": 2, "unused_columns": ["vendor"]}
    assert json.loads(answer.headers["hedona-tally"]) == tally


def test_the_template_can_be_filled_in_part_and_sent_back(agent):
    book = openpyxl.load_workbook(io.BytesIO(agent.get("/v1/template").content))
    headers = [cell.value for cell in book.active[1]]
    assert headers[:4] == ["id", "area_m2", "type", "rooms"]
    assert "price" not in headers
    assert '"flat,house"' in [rule.formula1 for rule in book.active.data_validations.dataValidation]
    answer = send(agent, "homes.xlsx", workbook_of([[None, 80, "flat", 3], [None, 140, "house"]], book))
    small, large = columns_of(answer)["value"]
    assert small < large
    assert json.loads(answer.headers["hedona-tally"])["unused_columns"] == []


def test_a_workbooks_cells_come_back_with_their_types(client):
    given = {
        "id": [17, 18],
        "area_m2": [80.125, "77 m²"],
        "visited": [datetime(2024, 3, 1), datetime(2024, 3, 2, 14, 30)],
        "keys": [True, False],
        "phone": ["4412", "0044"],
        "note": ["2024-03-01", None],
    }
    found = columns_of(send(client, "homes.xlsx", workbook_of([list(given), *zip(*given.values(), strict=True)])))
    for name, cells in given.items():
        assert [(cell, type(cell)) for cell in found[name]] == [(cell, type(cell)) for cell in cells]


def test_a_text_files_columns_come_back_with_the_types_that_they_show(client):
    found = columns_of(send(client, "homes.csv", "id,area_m2,visited\n007,80,2024-03-01\n008,95.5,\n"))
    assert (found["id"], found["area_m2"]) == (["007", "008"], [80, 95.5])
    assert (found["visited"][0].date(), found["visited"][1]) == (date(2024, 3, 1), None)


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"area_m2,date\n80,01/02/2024\n", "year-month-day"),
        (b"area_m2,latitude,longitude\n80,1200000,2600000\n", "Give latitudes and longitudes"),
        (b"area_m2,roomss\n80,3\n", "give it the model's name"),
        ("area_m2,place\n80,Gdańsk\n".encode("cp1250"), "CSV in UTF-8"),
    ],
    ids=["date order", "projected", "lookalike", "encoding"],
)
def test_a_visitor_is_told_what_to_change_and_never_to_pass_an_option(client, content, advice):
    message = send(client, "homes.csv", content).json()["detail"][0]["msg"]
    assert advice in message
    assert not any(mark in message for mark in ("=", "--"))
