"""Inputs that say how to read the table."""

from dataclasses import dataclass
from pathlib import Path

from hedona.core.options.option import option


@dataclass(frozen=True, kw_only=True)
class TableInputs:
    """Columns and formats"""

    price: str | None = option("The column of prices or rents.", "COL")
    currency: str | None = option("The prices' currency, where the table does not name it.", "EUR")
    price_per: str | None = option("What a price pays for: a home, or a period of rent.", "home|night|week|month|year")
    id: tuple[str, ...] = option("The column that identifies a home. Repeat it for a key of several.", "COL", ())
    date: str | None = option("The column of sale dates.", "COL")
    latitude: str | None = option("The column of latitudes.", "COL")
    longitude: str | None = option("The column of longitudes.", "COL")
    area: str | None = option("The column of floor areas.", "COL")
    number: tuple[str, ...] = option("A column to read as numbers.", "COL", ())
    category: tuple[str, ...] = option("A column to read as categories.", "COL", ())
    text: tuple[str, ...] = option("A column to read as free text.", "COL", ())
    picture: tuple[str, ...] = option("A column of paths to photos.", "COL", ())
    certificate: tuple[str, ...] = option("A column of energy ratings or green labels.", "COL", ())
    scale: str | None = option("A certificate's grades from worst to best, separated by commas.", "G,F,E,...")
    ignore: tuple[str, ...] = option("A column to leave out.", "COL", ())
    roles: Path | None = option("A file of column roles, as `hedona inspect -o` writes it.", "TOML")
    header: str | None = option("Names for a file without a header, separated by commas.", "NAMES")
    sheet: str | None = option("The sheet of a workbook.", "NAME")
    encoding: str | None = option("The encoding of a text file, such as cp1250.", "NAME")
    decimal: str | None = option("The decimal mark, where 1.250 could be read in two ways.", "point|comma")
    date_order: str | None = option("The order in a date such as 01/02/2024.", "dmy|mdy|ymd")
