import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import polars as pl
import pytest
from PIL import Image

pytest.importorskip("torch")
pytest.importorskip("xgboost")

from hedona.core.homes import POSITION, Column, Homes, Kind
from hedona.studies.evaluation import fitting
from hedona.studies.reproduction import published, reproduce_green, reproduce_rental
from hedona.studies.reproduction.grid_split import stratified_grid_split
from hedona.studies.reproduction.sred import read_sred

QUICK = {"epochs": 1, "side": 16, "tokens": 8, "trees": 10}
FLAGS = [part for name, value in QUICK.items() for part in ("--set", f"{name}={value}")]


@pytest.fixture(scope="module")
def sred(town, tmp_path_factory):
    """A small data set in SRED's layout."""
    root, rng = tmp_path_factory.mktemp("source") / "SRED_data", np.random.default_rng(0)
    listings = town.sales[:70].select(
        listing_id=pl.int_range(4000, 4070),
        living_space="area_m2",
        rooms="rooms",
        lat="latitude",
        lon="longitude",
        price=pl.col("price") // 300,
        header=pl.lit("Schöne Wohnung à louer"),
        ad_description="description",
    )
    (root / "metadata").mkdir(parents=True)
    for part, rows in {"train": listings[:58], "test": listings[58:]}.items():
        rows.drop("header", "ad_description").write_csv(root / "metadata" / f"{part}_data.csv")
        (root / "metadata" / f"{part}_data_with_text.csv").write_text(rows.write_csv(), encoding="latin-1")
        for kind in ["montage_organized", "montage_random", "satellite", *["cat"] * (part == "train")]:
            (folder := root / "processed_images" / part / kind).mkdir(parents=True)
            for listing in rows["listing_id"]:
                Image.fromarray(rng.integers(256, size=(16, 16, 3), dtype=np.uint8)).save(folder / f"{listing}.jpeg")
    return root


def test_sred_is_fetched_and_reproduced(sred, cli, tmp_path, monkeypatch):
    pytest.importorskip("httpx")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    shutil.make_archive(tmp_path / "SRED_data", "zip", sred.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/SRED_data.zip"
        fetched = cli("fetch", "sred", "-o", tmp_path / "sred", "--url", url)
        server.shutdown()
    assert fetched.code == 0
    run = cli("reproduce", "rental", tmp_path / "sred", "--folds", 2, "-o", tmp_path / "out", *FLAGS)
    assert run.code == 0, run.err
    assert "not comparable: the data differs" in run.out
    assert "[0.137]" in run.out
    assert "one test set of 12 sales" in run.out
    folds = pl.read_csv(tmp_path / "out" / "folds.csv")
    extensions = {"T+OPI+SI+TEXT", "T+ONE", "T+ROOMS", "T+ROOMS without kitchen", "xgboost", "default"}
    assert set(folds["model"]) >= {*published.RENTAL_TABLE_4, *extensions}
    assert folds["rmse"].n_unique() == len(folds)
    files = [".hedona", "folds.csv", "predictions.csv", "report.html", "scores.csv", "test_set.csv"]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == files
    assert "Figure 10: RMSE by fold" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    scores = pl.read_csv(tmp_path / "out" / "scores.csv").filter(table="folds", model="T+SI")
    assert scores["log_rmse"].mean() == pytest.approx(folds.filter(model="T+SI")["rmse"].item())
    values = pl.read_csv(tmp_path / "out" / "predictions.csv", infer_schema_length=None)
    errors = values.filter(table="folds", model="T+SI").select((pl.col("value") / pl.col("price")).log().abs())
    assert len(errors) == 70
    assert errors.mean().item() == pytest.approx(np.average(scores["log_mae"], weights=scores["n"]), abs=1e-3)


def test_paper_only_fits_the_papers_rows_by_the_papers_recipe(sred, monkeypatch):
    record, recipes = fitting._record, set()

    def noting(candidate, *others):
        recipes.add(candidate.settings.get("recipe"))
        return record(candidate, *others)

    monkeypatch.setattr(fitting, "_record", noting)
    found = reproduce_rental(sred, folds=2, paper_only=True, settings=QUICK)
    assert found.tables["folds"]["model"].to_list() == list(published.RENTAL_TABLE_4)
    assert set(found.tables["test_set"]["model"]) == published.RENTAL_TABLE_5.keys()
    assert recipes == {"paper", None}


def test_sred_keeps_each_listing_with_its_pictures_and_text(sred, tmp_path):
    sample = read_sred(sred)
    assert sample.is_test.tolist() == [False] * 58 + [True] * 12
    assert sample.homes.columns["header"].values[0] == "Schöne Wohnung à louer"
    assert sample.homes.columns["@aerial"].values[60] == (str(sred / "processed_images/test/satellite/4060.jpeg"),)
    shutil.copytree(sred, tmp_path / "plain", ignore=shutil.ignore_patterns("*_with_text.csv"))
    assert "text" not in read_sred(tmp_path / "plain").homes.modalities


def test_only_the_papers_data_and_settings_are_comparable(sred, monkeypatch):
    from hedona.learners.networks.rental import RentalNet

    monkeypatch.setattr(published, "SRED_LISTINGS", 70)
    monkeypatch.setattr(RentalNet, "defaults", RentalNet.defaults | {"epochs": 1, "side": 16})
    skip = ["folds", "default", "forest", "gbm", "xgboost"]
    assert reproduce_rental(sred, skip=skip).tables["test_set"]["comparable"].all()
    assert reproduce_rental(sred, skip=skip, settings={"epochs": 2}).difference == "the settings differ"


def test_a_killed_run_resumes_in_its_second_table(town, tmp_path, monkeypatch):
    record, fits = fitting._record, []

    def stopping_once(candidate, *others):
        fits.append(candidate.label)
        if len(fits) == 4:
            raise KeyboardInterrupt
        return record(candidate, *others)

    monkeypatch.setattr(fitting, "_record", stopping_once)
    options = {"folds": 2, "settings": QUICK, "skip": ["default", "forest", "gbm", "xgboost"]}
    with pytest.raises(KeyboardInterrupt):
        reproduce_rental(town.sales[:80].drop("description"), tmp_path, **options)
    reproduce_rental(town.sales[:80].drop("description"), tmp_path, **options)
    assert fits == ["T", "T", "T", "linear", "linear", "hedonic"]


def test_the_green_protocol_gives_every_table(town, cli, tmp_path):
    """Without descriptions and pictures it needs no encoder: NDVI is the image modality, and the rating is text."""
    sales = town.sales.drop("description", "rooms").with_columns(ndvi=town.truth["ndvi"])
    sales[:200].write_csv(tmp_path / "sales.csv")
    sales[200:240].write_csv(tmp_path / "test.csv")
    options = ["--test", tmp_path / "test.csv", "--city", "type", "--repeats", 2, "--check-repeats", 2]
    options += ["--stability-repeats", 3, "--trials", 2, "-o", tmp_path / "out"]
    options += ["--set", "recipe=compact", "--set", "epochs=1", "--set", "trees=10"]
    run = cli("reproduce", "green", tmp_path / "sales.csv", *options, "--explained", 30, "--json")
    assert run.code == 0, run.err
    found = json.loads(run.out)
    tables = {stem: pl.DataFrame(rows) for stem, rows in found.items() if isinstance(rows, list)}
    assert found["comparable"] is False
    assert len(tables) == 13
    unmet = {"cnn-mlp", "lstm-mlp", "cnn-lstm-mlp"}
    assert {*tables["models"]["model"], *tables["ablations"]["model"]} >= published.GREEN_TABLES_2_AND_3.keys() - unmet
    assert tables["ablations"]["mse"].n_unique() == 8
    assert tables["checks"]["split"].to_list() == ["8:1:1", "7:2:1", "6:2:2", "forward in time", "cities"]
    searched = tables["distances"].filter(~pl.col("distance").is_in(["600 m", "1200 m"]))
    assert tables["distances"].filter("chosen")["validation_mse"].item() == searched["validation_mse"].min()
    items = dict(tables["shares"].select("source", "modality").rows())
    assert items.items() >= {"NDVI": "image", "green certification level": "text", "area": "spatial"}.items()
    sums = tables["modalities"].select("share_pct", "signed_share_pct", "mean_gate").sum().row(0)
    assert sums == pytest.approx((100, 100, 1), abs=1e-3)
    assert tables["checks"]["t_p"].is_not_null().to_list() == [False, True, True, False, False]
    assert tables["distances"].filter(pl.col("against_800_m").is_null())["distance"].to_list() == ["800 m"]
    cities = tables["cities"]
    assert dict(cities.select("city", "n").rows()) == dict(sales[:200]["type"].value_counts().rows())
    assert np.average(cities["mse"], weights=cities["n"]) == pytest.approx(tables["checks"]["mse"][-1], rel=1e-3)
    intervals = tables["intervals"]
    np.testing.assert_allclose(intervals["mse"], tables["models"]["mse"], rtol=1e-3)
    assert intervals["mse"].is_between(intervals["low"], intervals["high"], closed="none").all()
    assert tables["search"].filter("chosen")["validation_mse"].item() == tables["search"]["validation_mse"].min()
    scores = pl.read_csv(tmp_path / "out" / "scores.csv", infer_schema_length=None)
    report = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert scores.filter(table="models").height == 2 * len({*tables["models"]["model"], *tables["ablations"]["model"]})
    assert all(name in report for name in ("Figure 2: MSE", "Figure 3: MSE", "Figure 4, by", "Figure 5:", "3 seeds"))


def test_the_grid_split_keeps_cells_whole_and_gives_each_stratum_its_share():
    """Two cities of 60 cells, with two sales a cell. Prices rise from south to north."""
    cells = np.repeat(np.arange(120), 2)
    position = np.column_stack([30 + 0.02 * cells, np.full(240, 120.0)])
    columns = {POSITION: Column(Kind.POSITION, position, "location")}
    homes = Homes(np.arange(240), columns, np.arange(240).astype(str).astype(object), 1000.0 + cells)
    first, other = (stratified_grid_split(homes, (8, 1, 1), seed, cells // 60) for seed in (0, 1))
    for part, count in ((first.train, 16), (first.validation, 2), (first.test, 2)):
        assert np.bincount(cells[part] // 20).tolist() == [2 * count] * 6
        assert len(set(cells[part])) == len(part) / 2
    assert set(first.test) != set(other.test)


def test_a_table_laid_out_like_the_green_papers_gives_its_tables():
    """Its target is a price per m², which depends on GVI and on a column that mixes two schemes' grades."""
    rng = np.random.default_rng(0)
    grades = np.array(["none", "China Green Label 1-star", "China Green Label 2-star", "LEED Gold", "LEED Platinum"])
    rank, gvi = rng.integers(5, size=300), rng.uniform(0, 0.5, 300)
    sales = pl.DataFrame(
        {
            "area": rng.integers(50, 160, 300),
            "lat": rng.uniform(31, 31.05, 300),
            "lon": rng.uniform(121, 121.05, 300),
            "gvi": gvi,
            "d_park": rng.integers(50, 2000, 300),
            "green_certification": grades[rank],
            "price_per_m2": 3000 * np.exp(0.8 * gvi + 0.04 * rank),
        }
    )
    skip = ["search", "distances", "checks", "forest", "xgboost", "mlp", "without attention", "without gating"]
    options = {"repeats": 1, "stability_repeats": 1, "explained": 10, "paper_only": True, "skip": skip}
    settings = {"recipe": "compact", "epochs": 15}
    found = reproduce_green(sales, price="price_per_m2", settings=settings, **options)
    items = dict(found.tables["shares"].select("source", "modality").rows())
    assert items.items() >= {"GVI": "image", "green certification level": "text", "distance to park": "spatial"}.items()
    errors = dict(found.tables["models"].select("model", "mse").rows())
    assert errors["image only"] < 0.01
    # Only the grades' uneven steps are left. Dividing by the area again would leave a curve that costs about 0.002.
    assert errors["linear"] < 3e-4
    assert "default" not in errors


def test_the_iqr_rule_drops_dear_test_sales_too(town):
    sales = town.sales.select("price", "area_m2", "year_built")
    test = sales[:30].with_columns(price=pl.Series([5e5] * 28 + [9e7] * 2))
    skip = ["search", "checks", "shares", "default", "forest", "xgboost"]
    found = reproduce_green(sales[30:100], test=test, iqr_rule=True, repeats=1, settings=QUICK, skip=skip)
    assert found.tables["segments"]["n"].sum() == 28


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rental", "{folder}"], "hedona fetch sred"),
        (["rental", "{sales}", "--inclusion-rules"], "a rent from 200 to 7,500"),
        (["rental", "{sales}", "--unrelated", "{folder}"], "no pictures in"),
        (["rental", "{sales}", "--skip", "cats"], "cannot take 'cats'"),
        (["green", "{sales}", "--set", "epoch=1"], "no setting 'epoch'"),
        (["green", "{sales}", "--city", "canton"], "canton"),
    ],
)
def test_mistakes_are_named_before_any_fit(arguments, message, town, cli, tmp_path):
    town.sales[:100].write_csv(sales := tmp_path / "sales.csv")
    run = cli("reproduce", *(part.format(folder=tmp_path, sales=sales) for part in arguments))
    assert (run.code, message in run.err, "Fit 1" in run.err) == (2, True, False), run.err
