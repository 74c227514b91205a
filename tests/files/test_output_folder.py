import json
import os

import pytest

from hedona import HedonaError
from hedona.files.atomic import check_writable
from hedona.files.output_folder import OutputFolder


def write(folder, owner="study", **files):
    with OutputFolder(folder, owner).writing() as draft:
        for name, text in files.items():
            (draft / name).write_text(text)


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if file.name != ".hedona"}


def test_a_second_run_replaces_its_own_files_and_no_others(tmp_path):
    (tmp_path / "notes").write_text("mine")
    write(tmp_path, a="1", b="1")
    write(tmp_path, "other", c="1")
    write(tmp_path, a="2")
    assert contents(tmp_path) == {"notes": "mine", "a": "2", "c": "1"}


def test_a_users_file_is_refused_before_the_work_and_after_it(tmp_path):
    (tmp_path / "b").write_text("mine")
    with pytest.raises(HedonaError, match="b is not listed"):
        OutputFolder(tmp_path, "study").check(["a", "b"])
    with pytest.raises(HedonaError, match="b is not listed"):
        write(tmp_path, a="1", b="1")
    assert contents(tmp_path) == {"b": "mine"}


def test_a_file_that_the_user_changed_is_neither_replaced_nor_removed(tmp_path):
    write(tmp_path, a="1", b="1")
    (tmp_path / "b").write_text("with my notes")
    with pytest.raises(HedonaError, match="b has changed since"):
        write(tmp_path, a="2", b="2")
    write(tmp_path, a="3")
    assert contents(tmp_path) == {"a": "3", "b": "with my notes"}


def test_a_run_that_fails_leaves_the_earlier_one_whole(tmp_path):
    def fail_halfway():
        with OutputFolder(tmp_path, "study").writing() as draft:
            (draft / "a").write_text("2")
            raise KeyboardInterrupt

    write(tmp_path, a="1", b="1")
    with pytest.raises(KeyboardInterrupt):
        fail_halfway()
    assert contents(tmp_path) == {"a": "1", "b": "1"}


def test_an_earlier_output_that_is_now_an_input_is_kept(tmp_path):
    write(tmp_path, a="1")
    with pytest.raises(HedonaError, match="also an input"):
        OutputFolder(tmp_path, "study").check(["b"], tmp_path / "a")


def test_outputs_that_cannot_be_written_are_refused(tmp_path):
    sales, model = tmp_path / "sales.csv", tmp_path / "model"
    sales.write_text("price")
    model.mkdir()
    (model / "manifest.json").write_text(json.dumps({"format": "hedona-model"}))
    causes = {sales: "also an input", sales / "x.csv": "is a file", model: "is a folder", model / "a/b.csv": "model's"}
    for output, cause in causes.items():
        with pytest.raises(HedonaError, match=cause):
            check_writable(output, sales)
    with pytest.raises(HedonaError, match="model's folder"):
        OutputFolder(model, "study").check([])
    check_writable(model, folder=True)
    check_writable(tmp_path / "new" / "values.csv", sales)
    assert sorted(tmp_path.iterdir()) == [model, sales]


def test_a_read_only_folder_is_refused(tmp_path):
    tmp_path.chmod(0o555)
    if os.access(tmp_path, os.W_OK):
        pytest.skip("This user may write anywhere.")
    with pytest.raises(HedonaError, match="cannot be written"):
        check_writable(tmp_path / "values.csv")
