import base64
import io
import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from PIL import ExifTags, Image

from hedona import HedonaError, Valuer
from hedona.core.homes import Column, Kind
from hedona.core.options import Inputs
from hedona.report.documents import write_home_report, write_model_report
from hedona.report.green_profile import green_section
from hedona.report.home import home_chapter
from hedona.report.language import Language
from hedona.report.page import Table, write_page
from hedona.valuation.shapley.typical import typical_home
from hedona.valuation.terms import ALL_DRIVERS, Terms
from hedona.valuation.valuer import engine_of


def amount(cell):
    return float(re.sub(r"[^\d.-]", "", cell.split("\n")[0].replace("−", "-")) or 0)


def valuation_of(valuer, homes):
    [valuations] = engine_of(valuer).value_table(homes, Inputs(), Terms(comparables=5, drivers=ALL_DRIVERS))
    return valuations.by_home()[0]


@pytest.fixture(scope="module")
def home(town):
    return town.sales[900:].filter(energy_rating="D")[:1].drop("price")


def test_the_report_shows_the_figures_that_value_gives(valuer, home, tmp_path):
    page = write_home_report(valuer, home, tmp_path / "home.html", level=0.8, as_of="2024-06-30").read_text("utf-8")
    row = valuer.value(home, level=0.8, as_of="2024-06-30", comparables=5).row(0, named=True)
    for name in ("value", "low", "high"):
        assert f">{float(f'{row[name]:.3g}'):,.0f}<" in page
    for name in ("comparable_1_adjusted_price", "comparable_5_price"):
        assert f">{row[name]:,.0f}<" in page
    for words in ("80% range", "30 Jun 2024", row["comparable_3_id"], "From D to C", "Where they are"):
        assert words in page


def test_drivers_add_up_as_printed(valuer, home):
    chapter = home_chapter(valuer, Language.of(valuer), valuation_of(valuer, home), Terms(), None)
    [section] = [section for section in chapter.sections if section.title == "What drives the value"]
    *steps, total = (amount(row[-1]) for row in section.blocks[1].rows)
    assert len(steps) > 3
    assert sum(steps) == total == round(valuer.value(home)["value"][0], -2)
    # The start is the model's own value of the typical home, and no step hides a remainder.
    assert steps[0] == pytest.approx(np.exp(valuer.model.predict(typical_home(valuer.model))[0]), abs=50)
    row = valuer.value(home, drivers=3).row(0, named=True)
    assert steps[1:4] == pytest.approx([row[f"driver_{rank}_amount"] for rank in (1, 2, 3)], abs=50)


def test_a_report_appraises_each_home_once(valuer, town, tmp_path, monkeypatch):
    appraised = []
    appraise = valuer.model.appraise

    def counting(homes, level, **terms):
        appraised.extend(homes.ids)
        return appraise(homes, level, **terms)

    monkeypatch.setattr(valuer.model, "appraise", counting)
    write_home_report(valuer, town.sales[900:905], tmp_path / "homes.html", pages=1, comparables=1)
    assert appraised == town.sales["id"][900:905].to_list()


def test_a_report_is_not_written_inside_a_model(valuer, tmp_path):
    valuer.save(tmp_path / "model")
    with pytest.raises(HedonaError, match="inside the model's folder"):
        write_model_report(valuer, tmp_path / "model" / "model.html")


@pytest.mark.parametrize(("rating", "least", "most"), [("A", 70, 100), ("G", 0, 0)])
def test_the_green_profile_ranks_a_home_among_its_neighbours(valuer, home, rating, least, most):
    valuation = valuation_of(valuer, home.with_columns(energy_rating=pl.lit(rating)))
    table = green_section(valuer.model, Language.of(valuer), valuation, None).blocks[0]
    assert isinstance(table, Table)
    assert table.rows[0][1] == rating
    assert least <= amount(table.rows[0][3]) <= most


def test_many_homes_get_a_summary_and_a_row_without_facts_keeps_its_place(valuer, town, tmp_path):
    homes = [{"id": "empty"}, *town.sales[900:920].drop("price").to_dicts()]
    page = write_home_report(valuer, homes, tmp_path / "homes.html", pages=2, comparables=0).read_text("utf-8")
    assert page.count("<article>") == 3
    assert "Full reports follow for the first 2." in page
    assert f"<td>{homes[-1]['id']}</td>" in page
    assert "Nothing in this row could be read" in page


def test_a_model_with_no_place_date_or_id_is_reported(town, tmp_path):
    sales = town.sales[:80].select("price", "area_m2", "rooms")
    valuer = Valuer("hedonic").fit(sales)
    assert "so there is no map" in write_model_report(valuer, tmp_path / "model.html").read_text("utf-8")
    assert "Home in row 3" in write_home_report(valuer, sales, tmp_path / "home.html", ids=["3"]).read_text("utf-8")


def test_the_command_reports_a_model(cli, valuer, tmp_path):
    valuer.save(tmp_path / "town")
    run = cli("report", tmp_path / "town", "-o", tmp_path / "model.html")
    page = (tmp_path / "model.html").read_text("utf-8")
    assert (run.code, run.out.strip()) == (0, str(tmp_path / "model.html"))
    for words in ("Market index", "Errors by place", "Calibration", "(COD)", f"{valuer.accuracy['mdape']:.1%}"):
        assert words in page
    [(whole, without)] = re.findall(r"<td>Location</td>.*?>(0\.\d+)<.*?>(0\.\d+)<", page)
    assert float(without) > 1.3 * float(whole)
    assert cli("report", tmp_path / "town", "-o", tmp_path / "town" / "model.html").code == 2


@pytest.mark.parametrize(
    ("name", "choices", "message"),
    [("a.csv", {}, "end in .html"), ("a.html", {"ids": "X"}, "the id 'X'"), ("a.html", {"pages": 501}, "1 to 500")],
)
def test_mistakes_are_named_and_nothing_is_written(valuer, home, tmp_path, name, choices, message):
    with pytest.raises(HedonaError, match=message):
        write_home_report(valuer, home, tmp_path / name, **choices)
    assert not list(tmp_path.iterdir())


def test_photos_are_shrunk_and_lose_their_metadata(valuer, home, tmp_path):
    metadata = Image.Exif()
    metadata[ExifTags.Base.Artist] = "the owner's name"
    Image.new("RGB", (2000, 1500), "red").save(tmp_path / "front.jpg", exif=metadata, comment="the owner's name")
    valuation = valuation_of(valuer, home)
    photos = Column(Kind.PICTURES, np.fromiter([(str(tmp_path / "front.jpg"),)], object), "photos")
    pictured = replace(valuation, home=valuation.home.with_columns({"@photos": photos}))
    page = write_page([home_chapter(valuer, Language.of(valuer), pictured, Terms(), None)], tmp_path / "home.html")
    [jpeg] = map(base64.b64decode, re.findall(r'image/jpeg;base64,([^"]+)', page.read_text("utf-8")))
    assert Image.open(io.BytesIO(jpeg)).size == (480, 360)
    assert b"owner" not in jpeg
