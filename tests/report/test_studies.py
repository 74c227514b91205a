import re
import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hedona import HedonaError
from hedona.report.page import write_page
from hedona.report.studies import study_chapters, write_study_report
from hedona.studies.evaluation import Evaluation, evaluate
from hedona.studies.explanation import Explanation, explain
from hedona.studies.green import GreenStudy, green_premiums


def assert_same(loaded, result):
    assert loaded.facts == result.facts
    assert list(loaded.tables) == list(result.tables)
    for name, table in result.tables.items():
        assert_frame_equal(loaded.tables[name], table, check_exact=True)


@pytest.fixture(scope="module")
def evaluation(town, tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluation")
    sales = town.sales[:200].drop("description")
    evaluate(sales, folder, models="hedonic,ridge", split="random", folds=3, ranges=False, ablate=True)
    return folder


def test_an_evaluation_has_its_figures_box_plots_and_ablation(evaluation):
    page = write_study_report(Evaluation.load(evaluation), evaluation).read_text("utf-8")
    for log_mae in pl.read_csv(evaluation / "metrics.csv")["log_mae"]:
        assert f">{log_mae:.4f}<" in page
    for words in ("Log MAE by fold", "Ablation", "By value tier", "Ratio study"):
        assert words in page


def test_an_explanation_has_shares_by_tier_and_keeps_ids_as_written(valuer, town, tmp_path):
    homes = town.sales[900:940].with_columns(id=pl.Series(["007", "=A1", *map(str, range(38))]))
    found = explain(valuer, homes, seeds=1, evaluations=32, details=2)
    found.write(tmp_path)
    assert_same(Explanation.load(tmp_path), found)
    page = write_page(study_chapters(tmp_path, "CHF"), tmp_path / "page.html").read_text("utf-8")
    assert f">{pl.read_csv(tmp_path / 'shares.csv')['share_pct'][0]:.1f}%<" in page
    for words in ("By value tier", "Home 007", "Home =A1", "Phrases", "+CHF", "Data: 800 sales"):
        assert words in page
    phrase = found.tables["phrases"].sort((pl.col("pct") / (100 + pl.col("pct"))).abs()).row(-1, named=True)
    value = found.tables["explained"].filter(home=phrase["home"])["value"][0]
    [share] = re.findall(r"Of value</th>.*?([+−][\d.]+)%", page, re.DOTALL)
    assert float(share.replace("−", "-")) == pytest.approx(100 * phrase["amount"] / value, abs=0.051)


def test_a_green_study_has_its_premium_and_its_assumptions(town, tmp_path):
    study = green_premiums(town.sales[:300].drop("description"), "energy_rating")
    study.write(tmp_path)
    assert_same(GreenStudy.load(tmp_path), study)
    page = write_study_report(study, tmp_path).read_text("utf-8")
    assert f">{study.premiums['premium_pct'][0]:+.2f}%<" in page
    for words in ("Raw gap", "by level", "Checks and assumptions", "What if"):
        assert words in page
    defined = re.findall(r"<dt>([^<]+)</dt>", page.partition("<h2>Terms</h2>")[2])
    assert {"Overlap", "Placebo", "Double machine learning"} <= set(defined)
    assert "NDVI" not in defined


def test_another_programs_report_is_kept(evaluation, tmp_path):
    shutil.copytree(evaluation, tmp_path, dirs_exist_ok=True)
    (tmp_path / "report.html").write_text("mine")
    assert write_study_report(Evaluation.load(tmp_path), tmp_path).name == "hedona-report.html"
    assert (tmp_path / "report.html").read_text() == "mine"


def test_a_report_does_not_depend_on_the_csv_files(evaluation, tmp_path):
    shutil.copytree(evaluation, tmp_path, dirs_exist_ok=True)
    (tmp_path / "metrics.csv").write_text("saved;by;a;spreadsheet")
    assert_same(Evaluation.load(tmp_path), Evaluation.load(evaluation))


def test_a_folder_without_whole_tables_is_refused(evaluation, tmp_path):
    with pytest.raises(HedonaError, match="holds no study"):
        study_chapters(tmp_path)
    shutil.copytree(evaluation, tmp_path, dirs_exist_ok=True)
    next(tmp_path.rglob("metrics.parquet")).write_text("cut short")
    with pytest.raises(HedonaError, match="changed or incomplete"):
        study_chapters(tmp_path)


def test_explain_neither_replaces_nor_removes_a_users_files(cli, valuer, town, tmp_path):
    model, homes, out = tmp_path / "model", tmp_path / "homes.csv", tmp_path / "out"
    valuer.save(model)
    town.sales[900:902].write_csv(homes)
    out.mkdir()
    for name in ("drivers.csv", "photos.csv"):
        (out / name).write_text("mine")
    command = ("explain", model, homes, "-o", out, "--evaluations", 32, "--details", 0)
    refused = cli(*command)
    assert (refused.code, "drivers.csv" in refused.err) == (2, True)
    assert (out / "drivers.csv").read_text() == "mine"
    (out / "drivers.csv").unlink()
    assert [cli(*command).code for _ in range(2)] == [0, 0]
    assert (out / "photos.csv").read_text() == "mine"
