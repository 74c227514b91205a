import json

import numpy as np
import polars as pl
import pytest

from hedona import HedonaError, Valuer
from hedona.core.options import Inputs
from hedona.demo.town import RATINGS, Effects, generate_town
from hedona.extractors.pipeline import InputPipeline
from hedona.studies.evaluation.segments import by_column
from hedona.studies.green import green_premiums, tables
from hedona.studies.green.study import choose_attributes, compare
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
        ("unrated", "exempt", plain, 0.6),
    ]
    changes = pl.DataFrame(rows, ["id", "energy_rating", "description", "price"], orient="row")
    changes = changes.with_columns(address=pl.format("{} Mill Lane", pl.int_range(6)), works=9000, balance=300_000)
    return home.drop(changes.columns, strict=False).join(changes.with_columns(pl.col("price") * value), how="cross")


@pytest.fixture(scope="module")
def study(town, listings):
    return green_premiums(town.sales[:1000], homes=listings, to="B", by=["type", "year"], cost="works", loan="balance")


def test_premiums_have_a_row_an_attribute(study):
    assert study.premiums.columns[:5] == ["attribute", "premium_pct", "low_pct", "high_pct", "n"]
    assert study.premiums["attribute", "n", "verdict"].rows() == [
        ("energy_rating", 1000, "premium"),
        ("green_energy", 1000, "not distinguishable from zero"),
    ]
    tiers = study.tables["tiers"].filter(attribute="energy_rating")
    assert tiers["premium_pct"].to_numpy() == pytest.approx(2, abs=1.5)


def test_the_order_that_was_used_is_stated(study):
    assert study.premiums["scale", "order"].row(0) == ("energy label", "G < F < E < D < C < B < A")


def test_the_what_if_accounts_for_every_home_with_the_largest_gain_first(study):
    rows = study.tables["what_if"]
    assert rows["status"].to_list() == [*["moves up"] * 3, "stays", "moves down", "left out: no rating"]
    assert rows["gain"].drop_nulls().is_sorted(descending=True)
    assert rows["gain"][4] < rows["gain"][3] == 0
    total = study.tables["what_if_total"].row(0, named=True)
    assert (total["to"], total["homes"], total["homes_left_out"]) == ("B", 5, 1)
    assert total["gain"] == pytest.approx(rows["gain"].sum(), rel=1e-4)
    assert total["gain"] == pytest.approx(total["gain_moving_up"] + total["discount_moving_down"], rel=1e-4)
    by_label = study.tables["what_if_by_label"]
    assert by_label["from", "homes"].rows() == [("G", 2), ("D", 1), ("B", 1), ("A", 1), (None, 1)]
    assert by_label["low"][0] == pytest.approx(rows["low"][:2].sum(), rel=1e-4)
    assert study.facts["unrated_homes"] == "'exempt' (1)"


def test_costs_give_the_net_gain_and_loans_the_ltv(study):
    rows = study.tables["what_if"]
    assert (rows["gain"] - rows["net_gain"]).to_list() == pytest.approx([9000, 9000, 9000, 0, 0, None], abs=0.5)
    first = rows.row(0, named=True)
    assert first["ltv_before_pct"] == pytest.approx(100 * 300_000 / first["value"], abs=0.06)
    assert first["ltv_after_pct"] == pytest.approx(100 * 300_000 / (first["value"] + first["gain"]), abs=0.06)
    total = study.tables["what_if_total"].row(0, named=True)
    assert total["net_gain"] == pytest.approx(total["gain_moving_up"] - 27_000, abs=1)


def test_the_screens_pick_out_the_planted_listings(study):
    assert study.tables["greenwashing"]["home"].to_list() == ["boasts", "overstates"]
    assert study.tables["bargains"]["home", "address"].rows() == [("cheap", "4 Mill Lane")]


def test_the_study_the_what_if_and_a_homes_report_agree_on_a_step(study, town, listings, tmp_path):
    valuer = Valuer("ridge").fit(town.sales[:1000])
    home = valuer.read(listings).take(slice(1, 2))
    study.write(tmp_path)
    in_report = Retrofit.estimate(valuer.model.sales).ladder(home, 500_000)
    assert in_report.equals(Retrofit.load(tmp_path).ladder(home, 500_000))
    assert in_report["to"].to_list() == ["C", "B", "A"]
    step = study.tables["steps"].filter(pl.col("from") == "D")
    assert in_report["gain_pct", "low_pct", "high_pct"].row(0) == step["premium_pct", "low_pct", "high_pct"].row(0)
    in_what_if = study.tables["what_if"].filter(home="overstates")
    assert in_report["gain_pct", "low_pct"].row(1) == in_what_if["gain_pct", "low_pct"].row(0)
    levels = dict(study.tables["levels"]["level", "premium_pct"].rows())
    assert 100 * (100 + levels["B"]) / (100 + levels["D"]) - 100 == pytest.approx(in_report["gain_pct"][1], abs=0.002)
    with pytest.raises(HedonaError, match="No sale is as green"):
        study.retrofit.read_level("A+++")


def test_a_step_that_is_worth_nothing_is_not_given_the_mean_of_the_others():
    sales = generate_town(3000, 2, Effects(rating_step=0.04)).sales.drop("description")
    above_c = pl.col("energy_rating").is_in(["B", "A"])
    sales = sales.with_columns(pl.col("price") * pl.when(above_c).then(np.exp(-0.04)).otherwise(1))
    retrofit = Retrofit.estimate(InputPipeline.fit(sales, Inputs())[1])
    starts = np.array([retrofit.read_level(level) for level in "EDC"])
    assert retrofit.log_gains(starts, starts + 1)[0] == pytest.approx([0.04, 0.04, 0], abs=0.012)


def test_premiums_by_group_are_tested_against_each_other(study):
    groups = study.tables["groups"].filter(attribute="energy_rating")
    assert groups["by", "group"].rows() == [
        *[("type", kind) for kind in ("flat", "house")],
        *[("year", year) for year in ("2022", "2023", "2024")],
    ]
    assert groups["p_difference"].min() > 0.01


def test_a_premium_that_only_houses_have_differs_by_type():
    rank = pl.col("energy_rating").replace_strict(RATINGS, range(7))
    sales = (
        generate_town(3000, 2)
        .sales.drop("description")
        .with_columns(pl.col("price") * (0.04 * rank * (pl.col("type") == "house")).exp())
    )
    homes = InputPipeline.fit(sales, Inputs())[1]
    (comparison,) = compare(homes, choose_attributes(homes))
    groups = tables.by_group(comparison, "type", by_column(homes.columns["type"]))
    assert groups["premium_pct"].to_numpy() == pytest.approx([2, 6], abs=1)
    assert groups["p_difference"][0] < 0.001


def test_the_command_prints_and_writes(cli, town, tmp_path):
    town.sales[:300].write_csv(sales := tmp_path / "sales.csv")
    run = cli("green", sales, "-o", tmp_path / "out")
    assert "not distinguishable from zero" in run.out
    assert "from worst to best as G < F < E < D < C < B < A" in run.out
    assert "Not controlled: condition" in run.out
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
        ([], ["--by", "tipe"], "Did you mean 'type'"),
        ([], ["--loan", "balance"], "no column 'balance'"),
        ([], ["--cost", "type"], "no amounts of money"),
    ],
)
def test_mistakes_are_named(cli, town, tmp_path, dropped, flags, message):
    town.sales[:200].drop(dropped).write_csv(tmp_path / "sales.csv")
    run = cli("green", tmp_path / "sales.csv", "-o", tmp_path / "out", *flags)
    assert (run.code, message in run.err) == (2, True)
