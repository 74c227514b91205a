"""Fitting again on a model's own sales, and on new ones."""

import zipfile
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hedona
from hedona import HedonaError, Valuer
from hedona.core.homes import Kind
from hedona.demo.pictures import draw_pictures

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
QUICK = {"kernel_steps": 5, "trees": 10}


def saved_and_loaded(valuer, folder):
    valuer.save(folder)
    return hedona.load(folder)


def with_nominal_prices(sales, *ids):
    return sales.with_columns(price=pl.when(pl.col("id").is_in(ids)).then(1).otherwise("price"))


def test_without_new_sales_a_refit_repeats_the_fit(town, tmp_path):
    sales = with_nominal_prices(town.sales[:150], "G00007", "G00009")
    first = Valuer(seed=4, settings=QUICK).fit(sales, keep="G00009")
    again = saved_and_loaded(first, tmp_path / "model").refit()
    assert again.excluded["id"].to_list() == ["G00007"]
    assert_frame_equal(again.value(town.sales[140:170]), first.value(town.sales[140:170]))


@pytest.mark.parametrize("left_out", [[], ["id"]])
@pytest.mark.parametrize("screen", [True, False])
def test_overlapping_new_sales_give_the_fit_on_all_of_them(town, tmp_path, left_out, screen):
    sales = town.sales[:200].drop("description", *left_out)
    model = saved_and_loaded(Valuer("ridge").fit(sales[:120], screen=screen), tmp_path / "model")
    model.refit(sales[100:])
    assert (model.accuracy["sales"], len(model.excluded)) == (200, 0)
    at_once = Valuer("ridge").fit(sales, screen=screen)
    assert_frame_equal(model.value(town.sales[200:230]), at_once.value(town.sales[200:230]), rel_tol=1e-4)


def test_a_resale_and_a_further_like_unit_are_new_sales(town):
    sales = town.sales[:60]
    resale = sales[0].with_columns(pl.col("date").dt.offset_by("1y"))
    assert Valuer("ridge").fit(sales, screen=False).refit(resale).accuracy["sales"] == 61
    unnamed = sales.drop("id")
    assert Valuer("ridge").fit(unnamed, screen=False).refit(unnamed[[0, 0, 0]]).accuracy["sales"] == 62


def test_new_rows_are_numbered_on_from_the_old(town):
    sales = with_nominal_prices(town.sales[:120], "G00100", "G00107")
    valuer = Valuer("ridge").fit(sales[:100]).refit(sales[100:])
    assert valuer.excluded.select("row", "id").rows() == [(100, "G00100"), (107, "G00107")]


def test_a_level_that_only_new_sales_have_is_learned(town):
    castles = town.sales[150:200].with_columns(pl.col("price") * 2, type=pl.lit("Castle"))
    valuer = Valuer("ridge").fit(town.sales[:150].drop("description")).refit(castles)
    homes = town.sales[200:260]
    values = valuer.value(homes.with_columns(type=pl.lit("CASTLE")))
    assert not values["flags"].str.contains("unseen").any()
    assert (values["value"] / homes["price"]).median() == pytest.approx(2, rel=0.15)
    assert "Castle" in valuer.model.sales.columns["type"].values


def test_old_pictures_are_not_needed_and_new_ones_are_encoded(town, tiny, tmp_path):
    sales = town.sales[:60].drop("description")
    aerial = Path(draw_pictures(town, tmp_path, 60, kinds=("aerial",))["aerial"])
    first = Valuer("ridge").fit(sales[:40], aerial=aerial, encoder=str(tiny / "siglip"))
    expected = first.read(sales, aerial=aerial).of_kind(Kind.EMBEDDING)
    for name in sales["id"][:40]:
        next(aerial.glob(f"{name}*")).unlink()
    refitted = saved_and_loaded(first, tmp_path / "model").refit(sales[40:], aerial=aerial)
    assert expected
    for name, column in expected.items():
        assert refitted.model.sales.columns[name].values == pytest.approx(column.values, abs=1e-3)


def test_a_setting_that_the_learner_lost_is_dropped_with_a_message(town, caplog):
    valuer = Valuer(settings=QUICK).fit(town.sales[:60].drop("description"))
    valuer.model.fitted = replace(valuer.model.fitted, settings=QUICK | {"twigs": 3})
    assert valuer.refit().settings == QUICK
    assert "twigs" in caplog.text


def test_options_without_new_sales_are_refused(valuer):
    with pytest.raises(HedonaError, match="new sales"):
        valuer.refit(photos="photos")


def test_the_command_may_write_over_its_own_model(cli, town, tmp_path):
    model = tmp_path / "model"
    Valuer("ridge").fit(town.sales[:60]).save(model)
    town.sales[60:90].write_csv(tmp_path / "new.csv")
    run = cli("refit", model, tmp_path / "new.csv", "-o", model)
    assert run.code == 0, run.err
    assert hedona.load(model).accuracy["sales"] == 90
    assert cli("refit", model, "-o", model / "inner").code == 2


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("*/model")), ids=lambda folder: folder.parent.name)
def test_a_format_1_model_is_refitted_about_as_well(folder, tmp_path):
    if folder.parent.name == "baseline-xgboost":
        pytest.importorskip("xgboost")
    old = hedona.load(folder)
    new = saved_and_loaded(hedona.load(folder).refit(), tmp_path / "model")
    assert new.model.sales.columns.keys() == old.model.sales.columns.keys()
    assert len(new.model.sales) + len(new.excluded) == len(old.model.sales) + len(old.excluded)
    assert new.accuracy["log_mae"] < 1.1 * old.accuracy["log_mae"]


@pytest.mark.parametrize("name", ["network-cnn-lstm-mlp", "network-green-net", "network-rental-net"])
def test_a_network_that_needs_the_picture_files_says_so(name, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.chdir(FIXTURES / name)  # where its encoders are
    with zipfile.ZipFile(FIXTURES / name / "model.zip") as archive:
        archive.extractall(tmp_path)
    with pytest.raises(HedonaError, match="picture files themselves"):
        hedona.load(tmp_path).refit()


@pytest.mark.parametrize(
    ("name", "settings"),
    [("green-net", {}), ("rental-net", {"recipe": "compact", "variant": "T+SI"}), ("mlp", {})],
)
def test_a_network_that_needs_no_picture_files_repeats_its_fit(name, settings, town, tiny, tmp_path):
    sales = town.sales[:40].drop("description")
    pictures = {"aerial": draw_pictures(town, tmp_path, 40, kinds=("aerial",))["aerial"]}
    first = Valuer(name, settings=settings | {"epochs": 1}).fit(sales, encoder=str(tiny / "siglip"), **pictures)
    again = saved_and_loaded(first, tmp_path / "model").refit()
    assert_frame_equal(again.value(sales, **pictures), first.value(sales, **pictures))
