import json

import polars as pl
import pytest


@pytest.fixture
def run(cli, town, tmp_path):
    sales = town.sales[:200].drop("description").with_columns(type=pl.col("type").replace("flat", "=1+1"))
    sales.write_csv(tmp_path / "sales.csv")
    return lambda *flags: cli("evaluate", tmp_path / "sales.csv", "-o", tmp_path / "out", "--models", "hedonic", *flags)


def test_it_prints_tables_and_fills_the_folder(run, tmp_path):
    done = run("--models", "hedonic,ridge", "--repeats", 2, "--ablate", "--importance", "--by", "type")
    assert done.code == 0
    metrics = pl.read_csv(tmp_path / "out" / "metrics.csv")
    assert metrics["model", "split"].rows() == [("hedonic", "time"), ("ridge", "time")]
    for expected in (f"{metrics['log_rmse'][1]:.4f}", "Forward in time", "IAAO", "over 2 seeds", "modality", "area_m2"):
        assert expected in done.out
    assert "Fit 1 of" in done.err
    assert "ridge" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "'=1+1" in pl.read_csv(tmp_path / "out" / "metrics_by_segment.csv", infer_schema=False)["segment"]


def test_json_is_all_that_it_prints(run):
    printed = json.loads(run("--json", "--no-ranges", "--cut", "2024-01-01").out)
    assert "testing from 2024-01" in printed["split"]
    assert printed["metrics"][0]["coverage"] is None
    assert 0 < printed["metrics"][0]["log_mae"] < 0.2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--split sideways", "random, spatial, time or group:COL"),
        ("--split group:typ", "Did you mean 'type'?"),
        ("--models hedonic,oracle", "no model 'oracle'"),
        ("--models ridge,ridge", "only once"),
        ("--models ridge --set penalti=1", "ridge.penalty"),
        ("--ratios 8/2", "such as 8:2"),
        ("--ratios 1:99", "at least 20"),
        ("--folds 1", "at least 2"),
        ("--folds 3 --ratios 8:2", "only one"),
        ("--repeats 0", "at least 1"),
        ("--level 90", "between 0 and 1"),
        ("--estimate type", "no estimate"),
    ],
)
def test_a_mistake_is_named(run, flags, message, tmp_path):
    done = run(*flags.split())
    assert (done.code, message in done.err) == (2, True), done.err
    assert not (tmp_path / "out" / "metrics.csv").exists()
