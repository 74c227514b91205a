import json

import numpy as np
import polars as pl
import pytest

from hedona import HedonaError
from hedona.core.options import Inputs
from hedona.demo.town import Effects, generate_town
from hedona.extractors.pipeline import InputPipeline
from hedona.studies.green import green_premiums
from hedona.studies.green.what_if import Retrofit


@pytest.fixture(scope="module")
def listings(town):
    home = town.sales.drop("date")[1100]
    value, plain = town.truth["value"][1100], "A quiet home."
    rows = [
        ("boasts", "G", "Solar panels and a heat pump.", 1.3),
        ("overstates", "D", "Energy class A.", 1.3),
        ("owns up", "G", "Energy class G. No solar panels.", 0.5),
        ("honest", "A", "Energy class A. Solar panels.", 1.6),
        ("cheap", "B", plain, 0.6),
        ("unrated", None, plain, 0.6),
    ]
    changes = pl.DataFrame(rows, ["id", "energy_rating", "description", "price"], orient="row")
    return home.drop(changes.columns).join(changes.with_columns(pl.col("price") * value), how="cross")


@pytest.fixture(scope="module")
def study(town, listings):
    return green_premiums(town.sales[:1000], homes=listings, to="B")


def test_premiums_have_a_row_an_attribute(study):
    assert study.premiums.columns[:5] == ["attribute", "premium_pct", "low_pct", "high_pct", "n"]
    assert study.premiums["attribute", "n", "verdict"].rows() == [
        ("energy_rating", 1000, "premium"),
        ("green_energy", 1000, "not distinguishable from zero"),
    ]
    tiers = study.tables["tiers"].filter(attribute="energy_rating")
    assert tiers["premium_pct"].to_numpy() == pytest.approx(2, abs=1.5)


def test_the_what_if_compounds_the_premium_and_totals_it(study):
    rows, step = study.tables["what_if"], 1 + study.premiums["premium_pct"][0] / 100
    assert rows["to"].to_list() == ["B", "B", "B", "A", "B", None]
    assert rows["gain_pct"][:5].to_numpy() == pytest.approx(100 * (step ** np.array([5, 2, 5, 0, 0]) - 1), abs=0.01)
    total = study.tables["what_if_total"].row(0, named=True)
    assert total["homes"] == 5
    for name in ("gain", "low", "high"):
        assert total[name] == pytest.approx(rows[name].sum(), rel=0.02)


def test_the_screens_pick_out_the_planted_listings(study):
    assert study.tables["greenwashing"]["home"].to_list() == ["boasts", "overstates"]
    assert study.tables["bargains"]["home"].to_list() == ["cheap"]


def test_a_saved_retrofit_answers_for_one_home(study, valuer, listings, tmp_path):
    study.write(tmp_path)
    retrofit, homes = Retrofit.load(tmp_path), valuer.read(listings)
    ladder = retrofit.ladder(homes.take(slice(1, 2)), 500_000)
    assert ladder["to"].to_list() == ["C", "B", "A"]
    assert ladder["gain"][0] == pytest.approx(5000 * study.premiums["premium_pct"][0], rel=1e-3)
    assert retrofit.ladder(homes.take(slice(5, 6)), 500_000).is_empty()
    assert retrofit.what_if(homes, np.ones(6), "C", start="D")["from"].to_list() == ["D"] * 6
    with pytest.raises(HedonaError, match="No sale is as green"):
        retrofit.what_if(homes, np.ones(6), "A+++")


def test_a_what_if_follows_the_levels_where_they_are_no_straight_line():
    sales = generate_town(3000, 2, Effects(rating_step=0)).sales
    sales = sales.with_columns(pl.col("price") * pl.when(pl.col("energy_rating") == "G").then(0.8).otherwise(1))
    homes = InputPipeline.fit(sales, Inputs())[1]
    gains = Retrofit.estimate(homes).what_if(homes, homes.prices).group_by("from").agg(pl.mean("gain_pct"))
    assert dict(gains.rows())["G"] == pytest.approx(25, abs=4)
    assert dict(gains.rows())["E"] == pytest.approx(0, abs=2)


def test_the_command_prints_and_writes(cli, town, tmp_path):
    town.sales[:300].write_csv(sales := tmp_path / "sales.csv")
    run = cli("green", sales, "-o", tmp_path / "out")
    assert "not distinguishable from zero" in run.out
    assert run.out.count("Each premium compares") == 1
    assert (tmp_path / "out" / "report.html").exists()
    run = cli("green", sales, "-o", tmp_path / "out", "--attribute", "Energy Rating", "--json")
    assert json.loads(run.out)["premiums"] == pl.read_csv(tmp_path / "out" / "premiums.csv").to_dicts()


def test_a_few_sales_give_no_figures(cli, town, tmp_path):
    town.sales[:30].write_csv(sales := tmp_path / "sales.csv")
    assert "too little variation to tell" in cli("green", sales, "-o", tmp_path / "out", "--to", "B").out


@pytest.mark.parametrize(
    ("dropped", "flags", "message"),
    [
        (["energy_rating", "description"], [], "no green attribute"),
        ([], ["--attribute", "energy_ratng"], "Did you mean 'energy_rating'"),
        ([], ["--attribute", "price"], "its role is price"),
        ([], ["--attribute", "description"], "no order"),
        ([], ["--to", "Z9"], "not a level"),
    ],
)
def test_mistakes_are_named(cli, town, tmp_path, dropped, flags, message):
    town.sales[:200].drop(dropped).write_csv(tmp_path / "sales.csv")
    run = cli("green", tmp_path / "sales.csv", "-o", tmp_path / "out", *flags)
    assert (run.code, message in run.err) == (2, True)
