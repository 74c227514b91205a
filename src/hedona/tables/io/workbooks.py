"""Excel and OpenDocument workbooks."""

import logging
import re
import zipfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.options.table import TableInputs
from hedona.core.spelling import spell
from hedona.tables.io.layout import HEAD_ROWS, find_layout
from hedona.tables.io.limits import MAX_SHEET_CELLS, MAX_WHOLE_BYTES, check_size, check_unpacked, check_width
from hedona.tables.io.tidying import tidy

if TYPE_CHECKING:
    from fastexcel import ExcelSheet

logger = logging.getLogger(__name__)

_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_DIMENSION_WITHIN_BYTES = 4096
_ERROR_CELL = b' t="e"'
_BLOCK_BYTES = 16 << 20


def _declared_cells(sheet_start: bytes) -> int:
    """The number of cells from A1 to the corner that a sheet's XML declares, or 0."""
    corner = _DIMENSION.search(sheet_start)
    if corner is None:
        return 0
    letters, height = corner.groups()
    width = 0
    for letter in letters:
        width = 26 * width + letter - ord("A") + 1
    return width * int(height)


def _check_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_size(unpacked, MAX_WHOLE_BYTES)
        check_unpacked(unpacked, path.stat().st_size)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as sheet:
                    cells = _declared_cells(sheet.read(_DIMENSION_WITHIN_BYTES))
                if cells > MAX_SHEET_CELLS:
                    raise HedonaError(
                        f"A sheet spans over {MAX_SHEET_CELLS:,} cells, which is the limit. Copy the table out of it."
                    )


def _report_errors(path: Path) -> None:
    """The library gives an error cell as a blank one, so they are counted in the sheets' XML."""
    count = 0
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as sheet:
                    count += sum(block.count(_ERROR_CELL) for block in iter(partial(sheet.read, _BLOCK_BYTES), b""))
    if count:
        logger.warning("%s has errors such as #DIV/0! in %s of its cells. They count as unknown.", path.name, count)


def _prominence(sheet: "ExcelSheet") -> tuple[bool, int]:
    return sheet.visible == "visible", sheet.height * sheet.width


def stored_as_text(path: Path) -> list[set[str]]:
    """For each column that `read_workbook` gives, the cells that are text in the sheet, and not numbers or dates."""
    import fastexcel

    book = fastexcel.read_excel(path.read_bytes())
    sheet = max((book.load_sheet(name, header_row=None, dtypes="string") for name in book.sheet_names), key=_prominence)
    # The library makes a truth value of any number, and a date of any date, but neither of a text.
    truths = book.load_sheet(sheet.name, header_row=None, dtypes="boolean").to_polars()
    dates = book.load_sheet(sheet.name, header_row=None, dtypes="datetime").to_polars()
    columns = zip(sheet.to_polars(), truths, dates, strict=True)
    return [set(texts.filter(truth.is_null() & date.is_null()).drop_nulls()) for texts, truth, date in columns]


def read_workbook(path: Path, inputs: TableInputs) -> pl.DataFrame:
    """The sheet that the user named, or else the visible one with the most cells."""
    import fastexcel

    try:
        if zipfile.is_zipfile(path):
            _check_archive(path)
            _report_errors(path)
        book = fastexcel.read_excel(path.read_bytes())
        if inputs.sheet is not None and inputs.sheet not in book.sheet_names:
            raise HedonaError(f"There is no sheet '{inputs.sheet}'. The sheets are: {', '.join(book.sheet_names)}.")
        names = book.sheet_names if inputs.sheet is None else [inputs.sheet]
        sheets = [book.load_sheet(name, header_row=None, dtypes="string") for name in names]
        sheet = max(sheets, key=_prominence)
        check_width(sheet.width)
        grid = sheet.to_polars()
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise HedonaError(f"{path} is not a workbook that can be read. Save it again as .xlsx or CSV.") from error
    if sum(other.height > 1 for other in sheets) > 1:
        logger.warning("Only the sheet '%s' is read. Choose another with %s.", sheet.name, spell("sheet", "NAME"))
    layout = find_layout(grid.head(HEAD_ROWS).rows(), inputs.header)
    return tidy(grid.slice(layout.start), layout)
