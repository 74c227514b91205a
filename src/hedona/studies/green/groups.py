"""The groups of sales that premiums are compared between: regions, types or years."""

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.homes import Column, Homes, Kind
from hedona.studies.evaluation.segments import MISSING, Segments, by_column
from hedona.studies.green.user_table import UserTable
from hedona.tables.roles.headers import header_key
from hedona.tables.schema import Role

YEAR = "year"


def _by_year(days: Floats) -> Segments:
    years = np.floor(days).astype("datetime64[D]").astype("datetime64[Y]").astype(str)
    return Segments.named(np.where(np.isnan(days), MISSING, years))


def groups_by(name: str, sales: Homes, table: UserTable) -> tuple[str, Segments]:
    """A column's own name, and the sales by its values. The date gives years, and so does "year" if unused."""
    has_year_column = YEAR in map(header_key, table.opened.table.columns)
    if sales.days is not None and header_key(name) == YEAR and not has_year_column:
        return YEAR, _by_year(sales.days)
    header = name if name in sales.columns else table.header(name)
    if sales.days is not None and header in (table.schema.header_of(Role.DATE), table.schema.header_of(Role.YEAR)):
        return header, _by_year(sales.days)
    column = sales.columns.get(header)
    if column is None or column.kind is not Kind.NUMBER:
        # The user's own spelling, which also serves for a column that is no attribute.
        texts = table.texts(header, sales)
        if column is not None and column.kind is Kind.CATEGORY:
            spelling = dict(zip(column.values, texts, strict=True))
            texts = [spelling[level] for level in column.values]
        column = Column(Kind.CATEGORY, np.array(texts, object))
    return header, by_column(column)
