"""The saved format is its own: it names what a model uses, and today's code decides nothing about an old model."""

import dataclasses
import json
import subprocess
import sys
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pytest
from polars.testing import assert_frame_equal

import hedona
from hedona.learners.blend import model as blend
from hedona.learners.blend import neighbourhoods
from hedona.learners.blend.gaussian_process import marginal_likelihood
from hedona.learners.blend.gaussian_process.factors import KernelTerm
from hedona.learners.blend.tree_features import TreeFeature, fit_tree_features
from hedona.valuation.persistence.records import RECORDS
from hedona.valuation.persistence.saved_model import from_document, to_document

QUICK = {"kernel_steps": 10, "trees": 30}


@pytest.fixture(scope="module")
def homes(town):
    return town.sales[1100:1130].drop("price")


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.kind)
def test_a_record_lists_every_field_of_its_class(record):
    fields = {field.name for field in dataclasses.fields(record.load_class())}
    unsaved = {"flags"} if record.kind == "homes" else set()
    assert set(record.attributes.values()) == fields - unsaved


def test_no_two_records_share_a_kind_or_a_class():
    assert len({record.kind for record in RECORDS}) == len({record.class_path for record in RECORDS}) == len(RECORDS)


@dataclass(frozen=True)
class DistanceFromCentre(TreeFeature):
    name: ClassVar[str] = "distance_from_centre"

    def transform(self, inputs):
        return np.hypot(*inputs.design.plane.T)[:, None]


def test_a_model_keeps_its_values_when_a_kernel_term_and_a_tree_feature_are_added(town, homes, tmp_path, monkeypatch):
    older = hedona.Valuer(settings=QUICK).fit(town.sales[:300])
    older.save(tmp_path / "older")
    values = older.value(homes)

    terms = (KernelTerm("the street", 0.05, length_m=80.0), *marginal_likelihood.TERMS)
    monkeypatch.setattr(marginal_likelihood, "TERMS", terms)
    monkeypatch.setattr(blend, "fit_tree_features", lambda *given: [DistanceFromCentre(), *fit_tree_features(*given)])
    monkeypatch.setattr(neighbourhoods, "NEIGHBOURS", 20)
    monkeypatch.setattr(neighbourhoods, "AREA_ELASTICITY", 0.3)
    newer = hedona.Valuer(settings=QUICK).fit(town.sales[:300])

    assert (newer.value(homes)["value"] != values["value"]).all()
    assert_frame_equal(hedona.load(tmp_path / "older").value(homes), values, check_exact=True)


def test_a_model_from_a_newer_release_names_the_part_that_is_unknown(valuer):
    document = to_document(valuer.pipeline, valuer.model)
    document["learner"]["blends"][0]["features"].append({"@kind": "noise_map"})
    with pytest.raises(hedona.HedonaError, match=r"'noise_map'.*upgrade"):
        from_document(document)


def test_the_file_names_its_terms_features_and_members(valuer, tmp_path):
    valuer.save(tmp_path / "model")
    saved = json.loads((tmp_path / "model" / "model.json").read_bytes())["learner"]["blends"][0]
    assert {"@kind": "neighbour_distances", "ranks": [1, 8, 28]} in saved["features"]
    assert [member["@kind"] for member in saved["members"]] == ["robust_process", "boosted_trees", "boosted_trees"]
    assert "the district" in [term["name"] for term in saved["process"]["solutions"][0]["kernel"]["terms"]]


def test_saving_its_tables_in_a_spreadsheet_does_not_break_a_model(valuer, homes, tmp_path):
    valuer.save(tmp_path / "model")
    for name in ("excluded.csv", "market_index.csv"):
        table = tmp_path / "model" / name
        table.write_bytes(b"\xef\xbb\xbf" + table.read_bytes().replace(b",", b";").replace(b"\n", b"\r\n"))
        table.with_name(f"~${name}").touch()
    assert_frame_equal(hedona.load(tmp_path / "model").value(homes), valuer.value(homes))
    valuer.save(tmp_path / "model")


SAVE_IN_TURN = """
import sys, hedona
*sources, folder = sys.argv[1:]
valuers = [hedona.load(source) for source in sources]
for turn in range(100_000):
    valuers[turn % 2].save(folder)
"""


def test_a_model_that_is_being_replaced_opens_as_the_old_one_or_the_new(town, homes, tmp_path):
    sources, expected = [tmp_path / "first", tmp_path / "second"], set()
    for source, sales in zip(sources, (town.sales[:60], town.sales[60:120]), strict=True):
        valuer = hedona.Valuer("ridge").fit(sales)
        valuer.save(source)
        expected.add(tuple(valuer.value(homes)["value"]))
    valuer.save(tmp_path / "model")
    writer = subprocess.Popen([sys.executable, "-c", SAVE_IN_TURN, *sources, tmp_path / "model"])
    changes, last = 0, None
    try:
        while changes < 60 and writer.poll() is None:
            values = tuple(hedona.load(tmp_path / "model").value(homes)["value"])
            assert values in expected
            changes, last = changes + (values != last), values
    finally:
        writer.kill()
        writer.wait()
    assert changes == 60
