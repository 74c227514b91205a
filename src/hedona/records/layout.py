"""`RecordLayout`: the columns that tie a registry's rows into deeds, and say what each row is."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import polars as pl

from hedona.records.marks import is_mark_column
from hedona.records.parts import find_kind_column
from hedona.records.vocabulary import header_says

MIN_VARIETY_OF_DEED_IDS = 0.05  # distinct ids as a share of the rows; a code for the kind of deed has far fewer


@dataclass(frozen=True)
class RecordLayout:
    """How a table's records become sales. It is saved with a model, so that new sales are read in the same way.

    `deed` names a deed's id, or its book and page. `kind` is the kind of property. `marks` say whether a sale is
    valid, or what kind of deed it is. `units` tell two dwellings of one deed apart, and `land` is the area of a plot.
    In a table with `rows_per_part`, outbuildings and plots have rows of their own.
    """

    deed: tuple[str, ...] = ()
    kind: str | None = None
    marks: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    land: str | None = None
    rows_per_part: bool = False

    @classmethod
    def find(cls, table: pl.DataFrame, unused: Collection[str] = ()) -> Self:
        """The layout that the headers and cells show, without the `unused` columns."""
        table = table.drop(unused)
        marks = tuple(cells.name for cells in table if is_mark_column(cells))
        return cls(
            deed=_deed_headers(table),
            kind=find_kind_column(table.drop(marks)),
            marks=marks,
            units=(*_headers_saying(table, "parcel"), *_headers_saying(table, "unit")),
            land=next(iter(_headers_saying(table, "land area")), None),
        )

    @property
    def headers(self) -> list[str]:
        named = (*self.deed, self.kind, *self.marks, *self.units, self.land)
        return list(dict.fromkeys(header for header in named if header))


def _headers_saying(table: pl.DataFrame, topic: str) -> list[str]:
    headers = [header for header in table.columns if header_says(header, topic)]
    # The area of a parcel does not name it.
    return [header for header in headers if topic == "land area" or not header_says(header, "land area")]


def _deed_headers(table: pl.DataFrame) -> tuple[str, ...]:
    """Of several ids, the one that the most rows share: another may number the rows."""
    candidates: list[tuple[str, ...]] = [(header,) for header in _headers_saying(table, "deed id")]
    books = _headers_saying(table, "book")
    pages = _headers_saying(table, "page")
    if books and pages:
        candidates.append((books[0], pages[0]))

    rows_per_id = {}
    for headers in candidates:
        ids = table.select(headers).drop_nulls()
        distinct = ids.n_unique() if len(ids) else 0
        if distinct > max(1, MIN_VARIETY_OF_DEED_IDS * len(table)):
            rows_per_id[headers] = len(ids) / distinct
    return max(rows_per_id, key=rows_per_id.__getitem__, default=())
