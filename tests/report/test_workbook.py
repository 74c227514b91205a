from datetime import datetime

import polars as pl
import pytest

from hedona.report.workbook import write_workbook

openpyxl = pytest.importorskip("openpyxl")


def test_the_workbook_is_ready_for_review(valuer, town, tmp_path):
    homes = town.sales[900:904].drop("price").to_dicts()
    homes[0]["id"] = "=1+1"
    homes[1]["latitude"] = 48.5
    homes[2] = {"id": "007"}
    values = valuer.value(homes, comparables=1, drivers=1)
    write_workbook([values[:2], values[2:]], tmp_path / "values.xlsx")

    sheet = openpyxl.load_workbook(tmp_path / "values.xlsx").worksheets[0]
    cells = {column[0].value: column[1:] for column in sheet.columns}
    assert list(cells) == [*values.columns, "review"]
    assert [cell.value for cell in cells["value"]] == values["value"].to_list()
    assert [(cell.value, cell.data_type) for cell in cells["id"][::2]] == [("=1+1", "s"), ("007", "s")]
    for name in ("value", "high", "comparable_1_adjusted_price", "driver_1_amount"):
        assert cells[name][0].number_format == "#,##0"
    assert cells["fsd"][0].number_format == "0.0%"
    assert isinstance(cells["as_of"][0].value, datetime)
    assert [cell.value == 1 for cell in cells["review"]] == [False, True, True, False]
    assert sheet.auto_filter.ref.startswith("A1:")


def test_no_homes_give_a_header(valuer, town, tmp_path):
    write_workbook([valuer.value(town.sales[:1]).filter(pl.lit(False))], tmp_path / "values.xlsx")
    assert openpyxl.load_workbook(tmp_path / "values.xlsx").worksheets[0].max_row == 1
