import json
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest

from hedona.core.homes import Column, Kind
from hedona.core.options import Inputs
from hedona.extractors.pictures import PictureFeatures
from hedona.extractors.pipeline import InputPipeline
from hedona.studies.explanation import explain, explain_market
from hedona.studies.explanation.omissions import photo_effects
from hedona.studies.phases import market_phases
from hedona.text.sentence_splitting import phrases_of, without_green_sentences
from hedona.valuation.market_index.index import MarketIndex
from hedona.valuation.price_model import PriceModel


@pytest.fixture(scope="module")
def tables(valuer, town):
    return explain(valuer, town.sales[800:890], seeds=2, evaluations=64).tables


def test_shares_follow_the_planted_effects(tables):
    shares = {row["source"]: row for row in tables["shares"].to_dicts()}
    assert shares["area_m2"]["share_pct"] > shares["year_built"]["share_pct"] > shares["rooms"]["share_pct"]
    assert shares["area_m2"]["direction"] == shares["energy_rating"]["direction"] == "higher raises value"
    for stem, groups in (("shares", 1), ("modalities", 1), ("shares_by_tier", 3)):
        assert tables[stem]["share_pct"].sum() == pytest.approx(100 * groups)


def test_shares_vary_a_little_with_the_seed(tables):
    assert 0 < tables["stability"]["sd_pct"].max() < 3


def test_each_homes_amounts_add_up(tables):
    sums = tables["explained"].join(tables["drivers"].group_by("home").agg(pl.sum("amount")), "home")
    assert (sums["typical_value"] + sums["amount"]).to_numpy() == pytest.approx(sums["value"], rel=1e-5)


def test_the_phrase_that_was_planted_matters_most(tables):
    means = tables["phrases"].group_by("phrase").agg(pl.mean("pct")).sort("pct")
    assert means["phrase"][-1] == "Wide lake view from the terrace."
    assert 5 < means["pct"][-1] < 18


def test_sources_and_modalities_can_be_regrouped(valuer, town):
    regrouped = {"sources": {"green_energy": "claims"}, "modalities": {"claims": "green", "energy_rating": "green"}}
    shares = explain_market(valuer.model, valuer.read(town.sales[800:803]), **regrouped).tables["shares"]
    assert set(shares.filter(modality="green")["source"]) == {"claims", "energy_rating"}


def test_phases_follow_the_index(valuer, town):
    days = np.array([0.0, 1000, 2000, 3000])
    index = MarketIndex(True, 0, 3000, 1500, days, np.array([0, 0.3, 0.33, 0]), np.zeros(4))
    dates = Column(Kind.DATE, np.array([-50.0, 1500, 2500, 9000]))
    homes = valuer.read(town.sales[:4]).with_columns({"@date": dates})
    assert market_phases(index, homes).tolist() == ["rising", "stable", "falling", "falling"]


@dataclass(frozen=True, init=False)
class ScoredByName(PictureFeatures):
    """Stands in for the encoder: a photo's name is its condition."""

    def __init__(self):
        pass

    def photo_columns(self, groups):
        scores = np.array([np.mean([float(path) for path in group]) for group in groups])
        paths = np.fromiter(map(tuple, groups), object, len(groups))
        return {
            "@photos": Column(Kind.PICTURES, paths, "photos"),
            "photo_condition": Column(Kind.NUMBER, scores, "photos"),
        }


def test_a_good_photo_adds_and_a_bad_one_takes_away(town):
    features = ScoredByName()
    pipeline, sales = InputPipeline.fit(town.sales[:400].drop("description"), Inputs())
    sales = sales.with_columns(features.photo_columns([[str(value)] for value in town.truth["condition"][:400]]))
    home = sales.take(slice(0, 1)).with_columns(features.photo_columns([["1.5", "0.1", "-1.5"]]))
    model = PriceModel.fit(sales, "hedonic", ranges=False)
    found = photo_effects(model, home, InputPipeline(pipeline.schema, None, None, {"pictures": features}))
    effects = dict(found["photo", "pct"].rows())
    assert effects["1.5"] > 1 > abs(effects["0.1"])
    assert effects["-1.5"] < -1


def test_texts_are_cut_without_loss():
    text = "3.5 rooms, quiet.<br/>Solar panels keep bills low! 南向，近地铁。"
    assert "".join(phrases_of(text)) == text
    assert phrases_of(text)[:2] == ["3.5 rooms,", " quiet."]
    assert without_green_sentences(np.array([text, None])).tolist() == ["3.5 rooms, quiet.<br/> 南向，近地铁。", None]


def test_the_command_explains_one_home_and_clears_an_earlier_runs_tables(cli, valuer, town, tmp_path):
    model, homes, out = tmp_path / "model", tmp_path / "homes.csv", tmp_path / "out"
    valuer.save(model)
    town.sales[800:840].write_csv(homes)
    assert "area_m2" in cli("explain", model, homes, "-o", out, "--seeds", 1, "--evaluations", 32).out
    assert (out / "shares_by_tier.csv").exists()
    town.sales[800].write_csv(homes)
    assert json.loads(cli("explain", model, homes, "-o", out, "--json").out)["shares"][0]["share_pct"] > 10
    assert (out / "report.html").exists()
    assert not (out / "shares_by_tier.csv").exists()
    assert "also an input" in cli("explain", model, out / "drivers.csv", "-o", out).err
