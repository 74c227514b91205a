import json
import subprocess
import sys

import polars as pl
import pytest


@pytest.fixture
def files(town, valuer, tmp_path):
    valuer.save(tmp_path / "model")
    town.sales[800:830].drop("price").write_csv(tmp_path / "homes.csv")
    return tmp_path


def test_fit_prints_its_accuracy_and_lists_what_it_left_out(cli, town, tmp_path):
    pl.concat([town.sales[:100], town.sales[:2]]).write_csv(tmp_path / "sales.csv")
    run = cli("fit", tmp_path / "sales.csv", "-o", tmp_path / "model", "--json", "--set", "trees=20")
    figures = json.loads(run.out)
    assert (run.code, figures["sales"], figures["excluded"]) == (0, 100, 2)
    assert 0.05 < figures["log_mae"] < 0.2
    assert pl.read_csv(tmp_path / "model" / "excluded.csv")["row"].to_list() == [101, 102]


@pytest.mark.parametrize(
    ("name", "read"), [("v.csv", pl.read_csv), ("v.parquet", pl.read_parquet), ("v.xlsx", pl.read_excel)]
)
def test_value_gives_the_apis_figures(cli, files, valuer, town, name, read):
    flags = ["--as-of", "2024-06-30", "--level", "0.8", "--comparables", "2", "--drivers", "1"]
    assert cli("value", files / "model", files / "homes.csv", "-o", files / name, *flags).code == 0
    expected = valuer.value(town.sales[800:830], as_of="2024-06-30", level=0.8, comparables=2, drivers=1)
    for column in ("id", "value", "low", "high", "comparable_2_id", "driver_1"):
        assert read(files / name)[column].to_list() == expected[column].to_list()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("value model homes.csv -o homes.csv", "also an input"),
        ("value model homes.csv -o model/values.csv", "inside the model"),
        ("value model nowhere.csv -o out.csv", "no file nowhere.csv"),
        ("value homes.csv homes.csv -o out.csv", "not a Hedona model"),
        ("value model homes.csv -o out.csv --as-of soon", "soon"),
        ("fit homes.csv -o other", "price"),
        ("fit homes.csv -o .", "will not be overwritten"),
    ],
)
def test_a_mistake_exits_with_2_and_changes_nothing(cli, files, monkeypatch, arguments, cause):
    monkeypatch.chdir(files)
    before = {path: path.stat().st_mtime_ns for path in files.rglob("*.*")}
    run = cli(*arguments.split())
    assert run.code == 2
    assert cause in run.err
    assert {path: path.stat().st_mtime_ns for path in files.rglob("*.*")} == before


def test_help_loads_no_numerical_library():
    script = (
        "import sys; from hedona.cli.app import build_app; build_app(); print({'numpy', 'polars'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip() == "set()"
