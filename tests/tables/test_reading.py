import gzip
import zipfile

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.tables.io import text_files
from hedona.tables.io.reading import read_batches, read_table


def lines(sales):
    return sales.write_csv().splitlines(keepends=True)


def totals(sales, label):
    return f"{label},,{sales['price'].sum()}" + "," * (sales.width - 3) + "\n"


TEXTS = {
    "semicolons and decimal commas": lambda s: s.write_csv(separator=";", decimal_comma=True),
    "tabs": lambda s: s.write_csv(separator="\t"),
    "spaces": lambda s: s.write_csv(separator=" "),
    "quotes everywhere": lambda s: s.write_csv(quote_style="always"),
    "a declared separator": lambda s: "sep=|\n" + s.write_csv(separator="|"),
    "a title": lambda s: "Sales, by district\nExported on 3 May 2024\n\n" + s.write_csv(),
    "a padded title": lambda s: "Sales" + "," * 10 + "\n" + "," * 10 + "\n" + s.write_csv(),
    "empty rows and columns": lambda s: "".join(f",{line[:-1]},,\n\n" for line in lines(s)),
    "spare separators in the rows": lambda s: lines(s)[0] + "".join(f"{line[:-1]},\n" for line in lines(s)[1:]),
    "a totals row": lambda s: s.write_csv() + totals(s, "Total"),
    "a totals row without a label": lambda s: s.write_csv() + totals(s, ""),
    "a footnote": lambda s: s.write_csv() + "\nSource: land registry\n",
    "a repeated header": lambda s: s[:70].write_csv() + s[70:].write_csv(),
    "a row of units": lambda s: "".join([lines(s)[0], ",,CHF,,,m²,-,,,,\n", *lines(s)[1:]]),
    "crlf": lambda s: s.write_csv(line_terminator="\r\n"),
    "cr": lambda s: s.write_csv(line_terminator="\r"),
    "json lines": lambda s: s.write_ndjson(),
    "json": lambda s: s.write_json(),
}


@pytest.mark.parametrize("form", TEXTS)
def test_a_text_file_reads_as_the_clean_table(form, sales, read, assert_same, tmp_path):
    (path := tmp_path / "sales.txt").write_bytes(TEXTS[form](sales).encode())
    assert_same(read(path), read(sales))


def test_other_containers_read_as_the_clean_table(sales, read, assert_same, tmp_path):
    sales.write_parquet(tmp_path / "a[1].parquet")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(sales.write_csv().encode()))
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Read me")
        sheet = book.add_worksheet("Sales")
        sheet.write(0, 0, "Sales of the year")
        sales.write_excel(book, sheet, position="B3")
    for source in [*tmp_path.iterdir(), sales.to_dicts(), sales.lazy(), sales.to_pandas().set_index("id")]:
        assert_same(read(source), read(sales))


@pytest.mark.parametrize(
    ("encoding", "header", "cell"),
    [
        *[(name, "Wohnfläche", "3½ Zimmer, 77 m²") for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252")],
        *[(name, "prix", "1 850 €") for name in ("utf-8", "cp1252")],
        ("cp1252", "price", "£450"),
        ("cp1251", "city", "Москва"),
        ("cp1250", "city", "Łódź Wrocław Gdańsk"),
        ("shift_jis", "住所", "東京都"),
        *[(name, "总价", "230万") for name in ("utf-8", "gb18030")],
        *[("utf-8", "size", cell) for cell in ("−6.1", "3½", "77 m²", "CHF 1’850.–", "£450", "47°30′")],
    ],
)
@pytest.mark.parametrize("rows", [1, 300])
def test_encodings(encoding, header, cell, rows, tmp_path):
    text = f"id;{header};rooms\n" + "".join(f"{row};{cell};3\n" for row in range(rows))
    (path := tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert read_table(path, Inputs())[header].to_list() == [cell] * rows


def test_inch_marks_do_not_join_rows(tmp_path):
    (path := tmp_path / "a.csv").write_text('id,note,price\n1,a 40" screen,5\n2,none,6\n3,a 50" one,7\n4,"x, y",8\n')
    assert read_table(path, Inputs())["price"].to_list() == ["5", "6", "7", "8"]


def test_a_file_without_a_header_asks_for_roles(read, tmp_path):
    (path := tmp_path / "a.txt").write_text("".join(f"{n % 4} {70 + n}  {9000 + n * n % 77}\n" for n in range(40)))
    with pytest.raises(HedonaError, match=r"no header.*header="):
        read(path)
    assert read(path, header="rooms,area,price").prices[0] == read(path, price="column_3").prices[0] == 9000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"id,price\n1,5\n2,6,7\n3,8\n", "Row 3 has 3 cells"),
        (b'id,note\n1,"open\n2,shut\n', "Row 2 opens a quotation mark"),
        (b"PAR1 cut short", "damaged Parquet"),
        (b"PK\x03\x04 cut short", "not a workbook"),
        (gzip.compress(b"id,price\n1,5\n" * 50)[:-12], "damaged or incomplete"),
        (bytes(range(8)) * 100, "not a table|not text"),
        (b'{"id": 1}\n{"id": \n', "not valid JSON"),
        (b"c," * 2500 + b"\n" + b"1," * 2500, "limit is 2,000"),
        (b"id,note\n1," + b"x" * 100_001, "limit is 100,000"),
        (gzip.compress(bytes(80 << 20), 1), "unpacks to over"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, message, tmp_path):
    (path := tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(HedonaError, match=message):
        read_table(path, Inputs())


def test_a_workbook_that_spans_too_many_cells_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", '<worksheet><dimension ref="A1:XFD1048576"/>')
    with pytest.raises(HedonaError, match="100,000,000 cells"):
        read_table(tmp_path / "a.xlsx", Inputs())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_batches_add_up_to_the_table(encoding, sales, monkeypatch, tmp_path):
    monkeypatch.setattr(text_files, "_BLOCK_BYTES", 700)
    sales = sales.with_columns(pl.col("description").str.replace_all(r"\. ", '.\n"Größe", '))
    (path := tmp_path / "a.csv").write_bytes((sales.write_csv() + totals(sales, "Total")).encode(encoding))
    batches = list(read_batches(path, Inputs(), 40))
    assert [len(batch) for batch in batches] == [40, 40, 40, 30]
    assert pl.concat(batches)["description"].equals(sales["description"])


def test_a_late_batch_keeps_the_files_date_order(sales, fit, read, tmp_path):
    schema = fit(sales.with_columns(pl.col("date").dt.strftime("%m/%d/%Y")))
    sales[:3].with_columns(date=pl.Series(["25/01/2024", "26/01/2024", "01/02/2024"])).write_csv(tmp_path / "a.csv")
    *_, last = read_batches(tmp_path / "a.csv", Inputs(), 2)
    assert read(last, schema).days[0] == np.datetime64("2024-02-01").astype(int)


@pytest.mark.parametrize("text", ["id,price,2023,2024\n1,5,6,7\n", "Report,2024,1\nid,price,a,b\n1,5,6,7\n"])
def test_a_header_among_numbers_is_found(text, tmp_path):
    (path := tmp_path / "a.csv").write_text(text)
    assert read_table(path, Inputs())["id", "price"].rows() == [("1", "5")]


def test_an_encoding_that_shows_late_holds_for_the_file_and_is_said(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(text_files, "_BLOCK_BYTES", 100)
    path = tmp_path / "a.csv"
    path.write_bytes(("city,price\n" + "Bern,5\n" * 200 + "Москва,6\n").encode("cp1251"))
    assert pl.concat(read_batches(path, Inputs(), 50))["city"][-1] == "Москва"
    assert caplog.text.count("is read as Windows-1251") == 1
    with pytest.raises(HedonaError, match="not text in utf-8"):
        read_table(path, Inputs(encoding="utf-8"))


@pytest.mark.parametrize(
    ("encoding", "cell"),
    [
        *[("cp1252", cell) for cell in ("città", "Cantù", "località Forlì", "unità è", "año baño", "Sète")],
        *[("cp1250", cell) for cell in ("Plzeň", "Děčín", "piętro", "Győr")],
    ],
)
def test_a_word_or_two_in_latin_letters_is_read(encoding, cell, tmp_path):
    (path := tmp_path / "a.csv").write_bytes(f"place;price\n{cell};5\n".encode(encoding))
    assert read_table(path, Inputs())["place"].to_list() == [cell]


@pytest.mark.parametrize("cell", ["Gdańsk", "Poznań Toruń"])
def test_polish_that_could_be_western_is_refused(cell, tmp_path):
    (path := tmp_path / "a.csv").write_bytes(f"place;price\n{cell};5\n".encode("cp1250"))
    with pytest.raises(HedonaError, match=r"could be in.*1250"):
        read_table(path, Inputs())


def test_a_workbooks_error_cells_are_reported(tmp_path, caplog):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([("price", "rooms"), (5, 2), (6, 3)]):
            sheet.write_row(row, 0, cells)
        sheet.write_formula(2, 1, "=1/0", None, "#DIV/0!")
    assert read_table(tmp_path / "a.xlsx", Inputs())["rooms"].to_list() == ["2", None]
    assert "errors such as #DIV/0! in 1 of its cells" in caplog.text
