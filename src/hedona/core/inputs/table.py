"""Inputs that say how to read the table."""

from dataclasses import dataclass

from hedona.core.inputs.option import option


@dataclass(frozen=True, kw_only=True)
class TableInputs:
    """Columns and formats"""

    price: str | None = option("The column of prices or rents.", "COL")
    id: str | None = option("The column that identifies a home.", "COL")
    ignore: tuple[str, ...] = option("A column to leave out.", "COL", ())
