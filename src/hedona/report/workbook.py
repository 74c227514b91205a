"""Values as a workbook to review: real number formats, a filter, and the doubtful homes ranked."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from hedona.files.atomic import atomic_file
from hedona.report.review import FLAGGED, LOW_CONFIDENCE, review_rank
from hedona.tables.io.writing import write_sheet
from hedona.valuation.adjustments.grid import rounding_step

REVIEW = "review"
_LAST_ROW = 1_048_575
_MONEY = r"^(?:(?:typical_)?value|low|high|(?:last_sale|comparable_\d+)_\w*price|(?:driver_\d+|other_drivers)_amount)$"
_SHARES = ("fsd", "ltv", "ltv_high")
_SHADES = {LOW_CONFIDENCE: "#F8D7D2", FLAGGED: "#FCEBC8"}
_GUIDE = (
    ("value", "The estimate, in the unit of the sales' prices."),
    ("low, high", "The range that the price is expected to fall in."),
    ("fsd", "The price falls within this share of the value about 68% of the time."),
    ("confidence", "High, medium or low, by the fsd and by how well the sales cover the home."),
    ("flags", "What is missing or unusual about the home."),
    ("ask_for", "The missing facts that would narrow the range most."),
    (REVIEW, "Sort by this to bring the doubtful homes to the top."),
    ("", "1: no value, or low confidence. 2: flagged. 3: medium confidence. 4: high confidence."),
)


def _with_review(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(review_rank().alias(REVIEW + "_rank" * (REVIEW in frame.columns)))


def _number_formats(frame: pl.DataFrame) -> dict[str, str]:
    values = frame["value"].drop_nulls()
    money = "#,##0.00" if len(values) and rounding_step(values.to_numpy()) < 1 else "#,##0"
    formats = dict.fromkeys(frame.select(pl.col(_MONEY)).columns, money)
    formats |= {name: "#,##0" for name in frame.columns if name.endswith("distance_m")}
    return formats | {"loan": money} | dict.fromkeys(_SHARES, "0.0%")


def _dress(book: Any, sheet: Any, frame: pl.DataFrame) -> None:
    from xlsxwriter.utility import xl_rowcol_to_cell

    formats, last = _number_formats(frame), frame.width - 1
    for place, column in enumerate(frame):
        longest = max(map(len, column.head(1000).drop_nulls()), default=0) if column.dtype == pl.String else 11
        style = book.add_format({"num_format": formats[column.name]}) if column.name in formats else None
        sheet.set_column(place, place, min(max(longest + 2, len(column.name) + 4), 50), style)
    sheet.set_row(0, 20, book.add_format({"bold": True, "font_color": "white", "bg_color": "#17354D"}))
    sheet.autofilter(0, 0, _LAST_ROW, last)
    for rank, shade in _SHADES.items():
        rule = {"type": "formula", "criteria": f"={xl_rowcol_to_cell(1, last, col_abs=True)}={rank}"}
        sheet.conditional_format(1, 0, _LAST_ROW, last, rule | {"format": book.add_format({"bg_color": shade})})
    guide = book.add_worksheet("Guide")
    guide.set_column(0, 0, 14, book.add_format({"bold": True}))
    guide.set_column(1, 1, 90)
    for row, cells in enumerate(_GUIDE):
        guide.write_row(row, 0, cells)


def write_workbook(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Write frames of values in their order, with a last column that ranks them for review."""
    with atomic_file(path) as draft:
        write_sheet(map(_with_review, frames), draft, _dress)
