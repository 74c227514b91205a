"""Valuing an uploaded spreadsheet."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from hedona.core.flags import FlagCode
from hedona.core.options import Inputs
from hedona.report.workbook import write_workbook
from hedona.service.cell_types import with_types
from hedona.service.request_errors import RequestError
from hedona.service.uploads import UploadedTable
from hedona.service.value_requests import NO_PATHS
from hedona.tables.earlier_sales import earlier_sale_headers
from hedona.tables.io.layout import is_unnamed
from hedona.tables.roles.matching import id_headers, match_columns
from hedona.tables.schema import Role
from hedona.valuation.engine import Engine
from hedona.valuation.terms import Terms
from hedona.valuation.valuations import Valuations

# These say only that something was not given, and not that anything is wrong with what was.
UNTOLD_CODES = frozenset(
    {FlagCode.NOT_GIVEN, FlagCode.NO_MODALITY, FlagCode.FACTS_INFERRED, FlagCode.NO_PHOTOS, FlagCode.NO_PICTURE}
)
# The tally travels in a header, which proxies keep short.
_MAX_HEADERS_LISTED = 8
_MAX_HEADER_CHARACTERS = 30


@dataclass(frozen=True)
class Tally:
    """What became of a spreadsheet's rows.

    Attributes:
        homes: Its rows.
        unvalued: Those that got no value.
        flagged: Those with any flag.
        to_check: The flagged ones that have more amiss than facts that were not given.
        unused_columns: The first few headers that the model has no column for.
    """

    homes: int
    unvalued: int
    flagged: int
    to_check: int
    unused_columns: list[str]


def _count_to_check(part: Valuations) -> int:
    doubts = [applies for flag, applies in part.flags.items() if flag.code not in UNTOLD_CODES]
    return int(np.any(doubts, axis=0).sum())


def _beside(values: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """The values, then the table's own columns. One that has the name of a result is marked as given."""
    taken = {*values.columns, *own.columns}
    renamed = {name: f"{name} (given)" for name in own.columns if name in values.columns}
    kept = own.drop(name for name, new in renamed.items() if new in taken)
    return values.hstack(kept.rename(renamed, strict=False))


def value_sheet(
    engine: Engine, inputs: Inputs, upload: UploadedTable, as_of: date | None, folder: Path
) -> tuple[bytes, Tally]:
    """The review workbook for a table with any of the model's columns, and its tally."""
    schema = engine.pipeline.schema
    table = upload.cells
    matches = match_columns(schema, table.columns, inputs)
    for header in (matches[name] for name in schema.headers_of(Role.PICTURE) if name in matches):
        if (table[header].cast(pl.String).str.strip_chars() != "").any():
            raise RequestError.of(f"Column '{header}' {NO_PATHS}", "file")
    parts = list(engine.value_table(table, inputs, Terms(as_of=as_of)))
    values = pl.concat(part.frame() for part in parts)

    own = with_types(table, upload.stored_as_text)
    ids = id_headers(schema, table.columns, inputs)
    # The ids lead the values. They keep their types too, so that a lookup by them still works.
    values = values.with_columns(own[header].alias(name) for header, name in zip(ids, values.columns, strict=False))
    write_workbook([_beside(values, own.drop(ids))], folder / "values.xlsx")

    used = {*matches.values(), *ids, *(earlier_sale_headers(table.columns) or ())}
    unused = [header for header in table.columns if header not in used and not is_unnamed(header)]
    tally = Tally(
        homes=values.height,
        unvalued=values["value"].null_count(),
        flagged=int((values["flags"] != "").sum()),
        to_check=sum(map(_count_to_check, parts)),
        unused_columns=[header[:_MAX_HEADER_CHARACTERS] for header in unused[:_MAX_HEADERS_LISTED]],
    )
    return (folder / "values.xlsx").read_bytes(), tally
