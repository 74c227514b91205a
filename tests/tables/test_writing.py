import zipfile

import polars as pl
import pytest

from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.tables.io.reading import read_table
from hedona.tables.io.writing import write_batches, write_table

RISKY = pl.DataFrame({"=id": ["=1+1", "+A1", "-A1", "@SUM(A1)", " =A1", "{=A1}", "-12", "007"], "n": range(-4, 4)})


@pytest.mark.parametrize("suffix", [".csv", ".CSV.gz", ".tsv", ".xlsx", ".parquet", ".jsonl"])
def test_batches_come_back_as_one_table(suffix, sales, read, assert_same, tmp_path):
    write_batches([sales[:100], sales[100:]], path := tmp_path / f"out{suffix}")
    assert_same(read(path), read(sales))
    assert list(tmp_path.iterdir()) == [path]


def test_text_in_a_csv_is_never_a_formula(tmp_path):
    write_table(RISKY, tmp_path / "a.csv")
    written = pl.read_csv(tmp_path / "a.csv")
    assert written["'=id"].to_list() == ["'=1+1", "'+A1", "'-A1", "'@SUM(A1)", "' =A1", "{=A1}", "-12", "007"]
    assert written["n"].equals(RISKY["n"])


def test_text_in_a_workbook_is_never_a_formula(tmp_path):
    write_table(RISKY.with_columns(long=pl.lit(10**18 + 1)), path := tmp_path / "a.xlsx")
    with zipfile.ZipFile(path) as book:
        assert b"<f" not in book.read("xl/worksheets/sheet1.xml")
    assert read_table(path, Inputs()).row(0) == ("=1+1", "-4", "1000000000000000001")


def test_a_failure_leaves_the_earlier_file_whole(tmp_path):
    def interrupted():
        yield RISKY
        raise KeyboardInterrupt

    (path := tmp_path / "a.csv").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_batches(interrupted(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
    with pytest.raises(HedonaError, match=r"\.csv"):
        write_table(RISKY, tmp_path / "a.doc")


def test_a_text_too_long_for_excel_is_cut_and_keeps_the_rest_of_its_row(tmp_path, caplog):
    write_table(pl.DataFrame({"description": ["a" * 40_000], "ndvi": [0.5]}), tmp_path / "homes.xlsx")
    assert pl.read_excel(tmp_path / "homes.xlsx").rows() == [("a" * 32_766 + "…", 0.5)]
    assert "Texts cut" in caplog.text
