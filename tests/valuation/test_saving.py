import errno
import json
import shutil
from pathlib import Path

import pytest

import hedona
from hedona import HedonaError


@pytest.fixture(scope="module")
def saved(valuer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "model"
    valuer.save(folder)
    return folder


@pytest.fixture
def model(saved, tmp_path):
    return Path(shutil.copytree(saved, tmp_path / "model"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_manifest_records_what_made_the_model(saved):
    manifest = json.loads((saved / "manifest.json").read_text())
    assert (manifest["format_version"], manifest["package_version"], manifest["seed"]) == (2, hedona.__version__, 0)
    assert manifest["roles"]["energy_rating"] == "certificate"
    assert len(manifest["data_hash"]) == 64
    assert {path.suffix for path in contents(saved)} == {".json", ".npz", ".csv"}


def test_a_changed_or_missing_file_is_named(model):
    (model / "model.npz").write_bytes((model / "model.npz").read_bytes()[:-10])
    with pytest.raises(HedonaError, match=r"damaged: model\.npz has changed"):
        hedona.load(model)
    (model / "model.json").unlink()
    with pytest.raises(HedonaError, match=r"damaged: model\.json is missing"):
        hedona.load(model)


def test_a_newer_format_is_refused(model):
    manifest = json.loads((model / "manifest.json").read_text())
    (model / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(HedonaError, match="newer Hedona"):
        hedona.load(model)


def test_only_a_model_is_overwritten(valuer, model, tmp_path):
    valuer.save(model)
    (model / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(HedonaError, match=r"notes\.txt"):
        valuer.save(model)
    for other in (tmp_path, model / "notes.txt"):
        with pytest.raises(HedonaError, match="not a Hedona model"):
            valuer.save(other)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize("moment", ["writing", "swapping"])
def test_an_interrupted_save_leaves_the_previous_model_whole(valuer, model, tmp_path, monkeypatch, failure, moment):
    def fail(*_, **__):
        raise failure

    before, rename = contents(tmp_path), Path.rename
    if moment == "writing":
        monkeypatch.setattr("numpy.savez", fail)
    else:
        monkeypatch.setattr(Path, "rename", lambda path, to: fail() if path.name == "new" else rename(path, to))
    with pytest.raises(type(failure)):
        valuer.save(model)
    assert contents(tmp_path) == before
