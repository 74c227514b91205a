import shutil

import polars as pl
import pytest

from hedona import HedonaError
from hedona.report.studies import write_study_report
from hedona.studies.evaluation import evaluate
from hedona.studies.explanation import explain
from hedona.studies.green import green_premiums


@pytest.fixture(scope="module")
def evaluation(town, tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluation")
    sales = town.sales[:200].drop("description")
    evaluate(sales, folder, models="hedonic,ridge", split="random", folds=3, ranges=False, ablate=True)
    return folder


def test_an_evaluation_has_its_figures_box_plots_and_ablation(evaluation):
    page = write_study_report(evaluation).read_text("utf-8")
    for log_mae in pl.read_csv(evaluation / "metrics.csv")["log_mae"]:
        assert f">{log_mae:.4f}<" in page
    for words in ("Log MAE by fold", "Ablation", "By value tier", "Ratio study"):
        assert words in page


def test_an_explanation_has_shares_by_tier_and_keeps_ids_as_written(valuer, town, tmp_path):
    homes = town.sales[900:940].with_columns(id=pl.Series(["007", "=A1", *map(str, range(38))]))
    explain(valuer, homes, seeds=1, evaluations=32, details=2).write(tmp_path)
    page = write_study_report(tmp_path, "CHF").read_text("utf-8")
    assert f">{pl.read_csv(tmp_path / 'shares.csv')['share_pct'][0]:.1f}%<" in page
    for words in ("By value tier", "Home 007", "Home =A1", "Phrases", "+CHF"):
        assert words in page


def test_a_green_study_has_its_premium_and_its_assumptions(town, tmp_path):
    study = green_premiums(town.sales[:300].drop("description"), "energy_rating")
    study.write(tmp_path)
    page = write_study_report(tmp_path).read_text("utf-8")
    assert f">{study.premiums['premium_pct'][0]:+.2f}%<" in page
    for words in ("Raw gap", "by level", "Checks and assumptions", "What if"):
        assert words in page


def test_another_programs_report_is_kept(evaluation, tmp_path):
    shutil.copytree(evaluation, tmp_path, dirs_exist_ok=True)
    (tmp_path / "report.html").write_text("mine")
    assert write_study_report(tmp_path).name == "hedona-report.html"
    assert (tmp_path / "report.html").read_text() == "mine"


def test_a_folder_without_whole_tables_is_refused(evaluation, tmp_path):
    with pytest.raises(HedonaError, match="holds no study"):
        write_study_report(tmp_path)
    shutil.copy(evaluation / "evaluation.json", tmp_path)
    (tmp_path / "metrics.csv").write_text("model\nridge\n")
    with pytest.raises(HedonaError, match="changed or incomplete"):
        write_study_report(tmp_path)
