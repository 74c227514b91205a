from pathlib import Path

import pytest

from hedona.pictures.matching import group_files, match_files


@pytest.fixture
def folder(tmp_path):
    def fill(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).touch()
        return tmp_path

    return fill


def names(found):
    return {home: [Path(path).name for path in paths] for home, paths in found.items()}


def test_the_three_layouts_match_and_nothing_else_does(folder):
    root = folder("1.JPG", "1_living_room.png", "1/a.webp", "1/notes.txt", "1/._a.jpg", "12.jpg", "1.txt")
    assert names(match_files(root, ["1", "2"])) == {"1": ["a.webp", "1.JPG", "1_living_room.png"]}


def test_leading_zeros_are_noticed_and_exact_ids_come_first(folder, caplog):
    found = match_files(folder("00123.jpg", "7_a.jpg", "045.jpg"), ["123", "007", "45", "045"])
    assert names(found) == {"123": ["00123.jpg"], "007": ["7_a.jpg"], "045": ["045.jpg"]}
    assert "123 and 00123.jpg" in caplog.text


def test_a_file_goes_to_the_longer_id(folder):
    found = match_files(folder("12_a.jpg", "12_3.jpg", "12_3_a.jpg"), ["12", "12_3"])
    assert names(found) == {"12": ["12_a.jpg"], "12_3": ["12_3.jpg", "12_3_a.jpg"]}


def test_an_id_is_never_a_path_or_a_pattern(folder):
    root = folder("outside.jpg", "photos/a.jpg", "photos/12%2F3.jpg") / "photos"
    assert names(match_files(root, ["..", "../outside", "*", ".", "12/3"])) == {"12/3": ["12%2F3.jpg"]}


def test_a_new_file_is_seen(folder):
    assert not match_files(folder("1.jpg"), ["2"])
    assert match_files(folder("2.jpg"), ["2"])


def test_homes_are_told_apart_without_a_table(folder):
    root = folder("1_living_room.jpg", "1_2.jpg", "flat_12_a.jpg", "flat_13_a.jpg", "7.jpg", "a_b/x.jpg")
    counts = {home: len(paths) for home, paths in group_files(root).items()}
    assert counts == {"1": 2, "flat_12": 1, "flat_13": 1, "7": 1, "a_b": 1}
