"""Inputs that add other files to the table, and choose its rows."""

from dataclasses import dataclass

from hedona.core.options.option import option


@dataclass(frozen=True, kw_only=True)
class RecordInputs:
    """Joins and rows"""

    join: tuple[str, ...] = option(
        "A table to add columns from, such as characteristics, certificates or postcodes.", "FILE[,on=COL]", ()
    )
    where: str | None = option("Use only the rows that meet a SQL condition, such as 'price > 100000'.", "SQL")
