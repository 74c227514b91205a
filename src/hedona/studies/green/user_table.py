"""The user's own cells beside the homes that were read from them: addresses, costs, loans and groups."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, names_of
from hedona.core.options import Inputs
from hedona.records.opening import OpenedTable
from hedona.tables.parsing.cells import filled
from hedona.tables.parsing.numbers import read_numbers
from hedona.tables.roles.headers import hints
from hedona.tables.roles.matching import find_column, match_columns
from hedona.tables.schema import ADDRESS_ROLES, Role, Schema

_MAX_CELLS_LISTED = 8
_ADDRESS_PARTS = ("address", "street", "house number", "postcode")


@dataclass(frozen=True)
class UserTable:
    """A table as it was opened, and how the sales' schema applies to it."""

    opened: OpenedTable
    schema: Schema
    inputs: Inputs

    @cached_property
    def matches(self) -> dict[str, str]:
        """This table's header for each of the sales' that it has."""
        return match_columns(self.schema, self.opened.table.columns, self.inputs)

    def header(self, name: str) -> str:
        """The column that a user means."""
        return find_column(name, self.opened.table.columns)

    def cells(self, header: str, homes: Homes) -> pl.Series:
        return self.opened.table[header].gather(np.searchsorted(self.opened.rows, homes.rows))

    def texts(self, header: str, homes: Homes) -> list[str | None]:
        return [filled(cell) for cell in self.cells(header, homes)]

    def amounts(self, name: str, homes: Homes) -> Floats:
        """A column of money. A cell that is blank, below zero or not a number is unknown."""
        header = self.header(name)
        amounts = read_numbers(self.cells(header, homes))
        if np.isnan(amounts).all():
            raise HedonaError(f"Column '{header}' holds no amounts of money.")
        return np.where(amounts >= 0, amounts, np.nan)

    def _address_headers(self) -> list[str]:
        """A portfolio may have addresses where the sales had none."""
        fields = [field for field in self.schema.fields if field.header in self.matches]
        own = {self.matches[field.header] for field in fields if field.role in {*ADDRESS_ROLES, Role.POSTCODE}}
        spare = set(self.opened.table.columns) - set(self.matches.values())
        own |= {header for header in spare if any(hints(header, part) for part in _ADDRESS_PARTS)}
        in_order = [header for header in self.opened.table.columns if header in own]
        return sorted(in_order, key=lambda header: hints(header, "postcode"))

    def names(self, homes: Homes) -> pl.DataFrame:
        """What a user knows each home by: `home` is its id or else its row, with `address` if the table has any."""
        names = pl.DataFrame({"home": names_of(homes).tolist()}, schema={"home": pl.String})
        parts = [self.texts(header, homes) for header in self._address_headers()]
        if not parts:
            return names
        addresses = [" ".join(filter(None, row)) or None for row in zip(*parts, strict=True)]
        return names.with_columns(address=pl.Series(addresses, dtype=pl.String))

    def unread(self, column: str, homes: Homes) -> str | None:
        """The cells of one of the sales' columns that gave a home no value, each with its count."""
        if column not in self.matches or column not in homes.columns:
            return None
        lacking = homes.take(homes.columns[column].missing)
        counts = Counter(self.texts(self.matches[column], lacking))
        listed = [
            f"{repr(cell) if cell else 'blank'} ({count:,})" for cell, count in counts.most_common(_MAX_CELLS_LISTED)
        ]
        if len(counts) > _MAX_CELLS_LISTED:
            listed.append(f"{len(counts) - _MAX_CELLS_LISTED:,} other entries")
        return "; ".join(listed) or None
