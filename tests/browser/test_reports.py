import warnings

import pytest

from hedona.report.documents import write_home_report, write_model_report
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


@pytest.mark.parametrize("width", [1200, 360])
@pytest.mark.parametrize("name", ["home", "model"])
def test_users_text_stays_text_in_pages_and_charts(visit, reports, script, name, width):
    page = visit(reports[name].as_uri(), width)
    assert page.locator("script, img").count() == 0
    assert page.locator("h1").first.inner_text() == script
    assert {"建筑面积", "$\\oops^$ <script>"} <= set(page.locator("svg text").all_text_contents())


def test_a_description_is_shown_as_written_and_the_report_prints(visit, reports, script):
    page = visit(reports["home"].as_uri())
    assert page.locator(".quote").inner_text().endswith(script)
    assert 2 <= page.pdf(format="A4").count(b"/Type /Page\n") <= 4
