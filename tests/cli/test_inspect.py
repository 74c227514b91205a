import json

import polars as pl
import pytest
from markets.registry import registry_of


@pytest.fixture
def sales(town):
    return town.sales[:200]


def test_statistics_agree_with_polars(cli, sales, tmp_path):
    sales.write_csv(path := tmp_path / "sales.csv")
    found = json.loads(cli("inspect", path, "--json").out)
    assert (found["rows"], found["problems"], found["dates"][1]) == (200, [], str(sales["date"].max()))
    assert len(found["statistics"]) == 6
    for row in found["statistics"]:
        cells = sales[row.pop("variable")]
        quartiles = [cells.quantile(share / 4, "linear") for share in range(5)]
        assert list(row.values()) == pytest.approx([200, cells.mean(), cells.std(), *quartiles])


def test_problems_name_their_rows(cli, sales, tmp_path):
    dirty = sales.cast(pl.String)
    dirty[2, "price"], dirty[4, "price"], dirty[6, "rooms"] = "on request", "1", "[bold]many"
    dirty.write_csv(path := tmp_path / "sales.csv")
    problems = json.loads(cli("inspect", path, "--json").out)["problems"]
    assert {problem["problem"]: problem["rows"] for problem in problems} == {
        "unreadable price": [3],
        "left out: no usable price": [3],
        "left out: a nominal price": [5],
        "unreadable rooms": [7],
    }
    assert "unreadable rooms" in cli("inspect", path).out


def test_the_written_roles_can_be_edited_and_passed_back(cli, sales, tmp_path):
    sales.write_csv(path := tmp_path / "sales.csv")
    roles = tmp_path / "roles.toml"
    assert cli("inspect", path, "-o", roles).code == 0
    roles.write_text(roles.read_text().replace('rooms = "number"', 'rooms = "category"'))
    before, after = (json.loads(cli("inspect", path, "--json", *more).out) for more in ([], ["--roles", roles]))
    assert {column.pop("rule") for column in after["columns"]} == {"named by the user"}
    assert {column.pop("rule") for column in before["columns"]} >= {"named as price", "holds numbers"}
    changed = [new["role"] for old, new in zip(before["columns"], after["columns"], strict=True) if old != new]
    assert changed == ["category"]
    assert cli("inspect", path, "-o", path).code == 2


def test_a_table_without_prices_is_still_described(cli, sales, tmp_path):
    sales.drop("price").write_csv(path := tmp_path / "homes.csv")
    run = cli("inspect", path)
    assert (run.code, "--price COL" in run.out, "area_m2" in run.out) == (0, True, True)


def test_records_deeds_and_sales_are_counted(cli, sales, tmp_path):
    records = registry_of(sales[:100]).drop("home")
    pl.concat([records, records[1].with_columns(living_area=31.0)]).write_csv(path := tmp_path / "records.csv")
    found = json.loads(cli("inspect", path, "--json").out)
    assert (found["rows"], found["deeds"], found["sales"]) == (171, 100, 99)
    shown = cli("inspect", path, "-o", tmp_path / "roles.toml").out
    assert ("171 records → 100 deeds → 99 sales" in shown, "No problems" in shown) == (True, False)
    assert json.loads(cli("inspect", path, "--json", "--roles", tmp_path / "roles.toml").out)["sales"] == 99


def test_a_warning_is_a_problem(cli, sales, tmp_path):
    sales.write_csv(path := tmp_path / "sales.csv")
    assert "No problems" in cli("inspect", path).out
    sales[:150].select("id", floor=pl.col("rooms") % 3).write_csv(floors := tmp_path / "floors.csv")
    shown = cli("inspect", path, "--join", floors).out
    assert ("150 of 200 rows have a match" in shown, "No problems" in shown) == (True, False)
    assert cli("inspect", path, "--join", floors, "-o", floors).code == 2


def test_spellings_of_a_level_count_once(cli, sales, tmp_path):
    sales.with_columns(sales["type"].clone().scatter([0, 1], ["FLAT", "flat."])).write_csv(
        path := tmp_path / "sales.csv"
    )
    columns = json.loads(cli("inspect", path, "--json").out)["columns"]
    assert [column["distinct"] for column in columns if column["column"] == "type"] == [sales["type"].n_unique()]
