import os
import shutil
import subprocess
import warnings

import numpy as np
import pytest

from hedona.metrics.ratio_study import ratio_study
from hedona.report.documents import write_home_report, write_model_report
from hedona.report.page import Chapter, write_page
from hedona.report.ratios import ratio_section
from hedona.studies.evaluation import evaluate
from hedona.studies.explanation import explain
from hedona.studies.green import green_premiums


@pytest.fixture(scope="module")
def reports(odd_valuer, odd_sales, script, tmp_path_factory):
    folder, homes = tmp_path_factory.mktemp("reports"), odd_sales.filter(type=script)[:3]
    evaluate(odd_sales, folder, models="hedonic", split="random", folds=2, ranges=False, by="type", category="type")
    explain(odd_valuer, homes, seeds=1, evaluations=32).write(folder)
    green_premiums(odd_sales, "energy_rating", category="type").write(folder)
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        return {
            "home": write_home_report(odd_valuer, homes, folder / "home.html", pages=1, title=script),
            "model": write_model_report(odd_valuer, folder / "model.html", studies=folder, title=script),
        }


@pytest.mark.parametrize("width", [1280, 390])
@pytest.mark.parametrize("name", ["home", "model"])
def test_users_text_stays_text_in_pages_and_charts(visit, reports, script, name, width):
    page = visit(reports[name].as_uri(), width)
    assert page.locator("script, img").count() == 0
    assert page.locator("h1").first.inner_text() == script
    assert {"建筑面积", "$\\oops^$ <script>"} <= set(page.locator("svg text").all_text_contents())


def test_a_description_is_shown_as_written_and_the_report_prints(visit, reports, script):
    page = visit(reports["home"].as_uri())
    assert page.locator(".quote").inner_text().endswith(script)
    assert 2 <= page.pdf(format="A4").count(b"/Type /Page\n") <= 5


# A4 less the margins, in CSS pixels.
PRINTED_WIDTH = 703
SMALLEST_TYPE = """(_, scale = (matrix) => matrix ? Math.hypot(matrix.a, matrix.b) : 1) => Math.min(
  ...[...document.querySelectorAll("main *")]
  .filter((node) => [...node.childNodes].some((child) => child.nodeType === Node.TEXT_NODE && child.data.trim()))
  .filter((node) => node.getClientRects().length)
  .map((node) => parseFloat(getComputedStyle(node).fontSize) * scale(node.getScreenCTM?.()) * 0.75))"""
OVERFLOWING = """() => [...document.querySelectorAll(".scroll")].filter((box) => box.scrollWidth > box.clientWidth + 1)
  .map((box) => box.innerText.slice(0, 80))"""


@pytest.mark.parametrize("name", ["home", "model"])
def test_print_has_no_type_under_8_points_and_no_table_that_is_cut_off(visit, reports, name):
    page = visit(reports[name].as_uri(), PRINTED_WIDTH)
    page.emulate_media(media="print")
    assert page.evaluate(SMALLEST_TYPE) >= 7.99
    assert page.evaluate(OVERFLOWING) == []


def test_every_printed_page_has_its_number_and_the_name_of_its_home(visit, reports, odd_sales, script, tmp_path):
    if shutil.which("pdftotext") is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("This needs pdftotext, from Poppler.")
    visit(reports["home"].as_uri()).pdf(format="A4", path=tmp_path / "home.pdf")
    text = subprocess.run(["pdftotext", "-layout", tmp_path / "home.pdf", "-"], capture_output=True, check=True).stdout
    summary, *pages = text.decode().split("\f")[:-1]
    assert f"Valuation report: {script[:50]}" in summary
    assert len(pages) >= 2
    for number, page in enumerate(pages, 2):
        assert f"Valuation report: Home {odd_sales.filter(type=script)['id'][0]}" in page
        assert f"Page {number} of {len(pages) + 1}" in page


def test_a_failed_standard_stands_out_and_its_terms_are_explained(visit, tmp_path):
    prices = np.geomspace(1e5, 1e6, 200)
    study = ratio_study(prices, 1.3 * prices * np.random.default_rng(0).lognormal(0, 0.08, 200))
    path = write_page([Chapter("Audit", "Too high", [ratio_section(study, [])])], tmp_path / "audit.html")
    page = visit(path.as_uri())
    failed, passed = (page.get_by_role("cell", name=result, exact=True).first for result in ("Outside", "Within"))
    shade = "cell => getComputedStyle(cell).backgroundColor"
    assert failed.evaluate(shade) != passed.evaluate(shade)
    assert "the values are too high as a whole" in page.locator(".warning").inner_text()
    assert {"COD", "PRB"} <= set(page.locator(".terms dt").all_inner_texts())


def test_the_home_shows_its_grid_its_reconciliation_and_what_its_range_means(visit, reports):
    words = visit(reports["home"].as_uri()).locator("article").last.inner_text()
    for shown in (
        "about 90 would fetch a price inside the range",
        "per m²",
        "Gross adjustment",
        "comparables indicate",
    ):
        assert shown in words
