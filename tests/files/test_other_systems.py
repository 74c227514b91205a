"""What Windows and macOS do differently, as far as it can be met on any system."""

import io
import json
import stat
import sys

import pytest

from hedona import HedonaError
from hedona.files import naming
from hedona.files.atomic import scratch_folder


@pytest.mark.parametrize("as_json", [False, True])
def test_redirected_output_is_utf_8_whatever_the_code_page(cli, town, tmp_path, monkeypatch, as_json):
    town.sales[:40].rename({"area_m2": "建筑面积"}).write_csv(tmp_path / "sales.csv")
    redirected = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", redirected)
        assert cli("inspect", tmp_path / "sales.csv", *["--json"] * as_json).code == 0
    redirected.flush()
    printed = redirected.buffer.getvalue().decode("utf-8")
    assert "建筑面积" in (str(json.loads(printed)) if as_json else printed)


def test_drafts_are_written_in_an_ordinary_folder(tmp_path):
    """On Windows, a file keeps the access list of the folder that it was written in."""
    (tmp_path / "ordinary").mkdir()
    with scratch_folder(tmp_path, tmp_path / "values.csv") as scratch:
        assert stat.S_IMODE(scratch.stat().st_mode) == stat.S_IMODE((tmp_path / "ordinary").stat().st_mode)
    assert not scratch.exists()


def test_no_id_names_a_windows_device(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    stems = [naming.file_stem(home) for home in ("CON", "aux.1", "COM1", "COM10", "CONDO")]
    assert stems == ["%43ON", "%61ux.1", "%43OM1", "COM10", "CONDO"]


def test_ids_that_differ_only_in_case_are_refused_where_files_do_not(tmp_path, monkeypatch):
    monkeypatch.setattr(naming, "_ignores_case", lambda _: False)
    naming.refuse_shared_names(["a1", "b1", "A1"], tmp_path)
    monkeypatch.setattr(naming, "_ignores_case", lambda _: True)
    naming.refuse_shared_names(["a1", "b1"], tmp_path)
    with pytest.raises(HedonaError, match="'a1' and 'A1' would share a file"):
        naming.refuse_shared_names(["a1", "b1", "A1"], tmp_path)
