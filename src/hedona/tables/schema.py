"""Everything that was learned about a table's columns, so that later tables are read in the same way."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from hedona.tables.parsing.categories import level_key
from hedona.tables.parsing.numbers import NumberFormat
from hedona.text.certificates import Scheme


class Role(StrEnum):
    """What a column is to the model."""

    ID = "id"
    PRICE = "price"
    DATE = "date"
    YEAR = "year"
    MONTH = "month"
    DAY = "day"
    LATITUDE = "latitude"
    LONGITUDE = "longitude"
    POSITION = "position"  # both angles in one cell
    AREA = "area"
    NUMBER = "number"
    CATEGORY = "category"
    COMPOUND = "compound"  # numbers among words
    POSTCODE = "postcode"
    DISTRICT = "district"
    TEXT = "text"
    PICTURE = "picture"
    CERTIFICATE = "certificate"
    GREEN = "green"
    DEAL = "deal"
    IGNORE = "ignore"


TIME_ROLES = frozenset({Role.DATE, Role.YEAR, Role.MONTH, Role.DAY})
PLACE_ROLES = frozenset({Role.LATITUDE, Role.LONGITUDE, Role.POSITION})
SINGLE_ROLES = TIME_ROLES | PLACE_ROLES | {Role.ID, Role.PRICE, Role.AREA}


@dataclass(frozen=True)
class Field:
    """One of the user's columns. It holds numbers if it has `number`, and `note` is what a user should know of it."""

    header: str
    role: Role
    note: str = ""
    number: NumberFormat | None = None
    levels: tuple[str, ...] = ()  # commonest first; of a compound, its wordings
    parts: tuple[str, ...] = ()
    scheme: Scheme | None = None  # whole, so that a saved model outlives changes to the table of schemes
    usual: float | None = None  # what a deal's number is in an ordinary sale
    as_year: bool = False  # a date other than the sale's, read as a number
    rule: str = ""  # the name of the rule that gave it its role

    @property
    def unit(self) -> str:
        """The currency and the measure of its numbers, such as "CHF a month"."""
        if self.number is None:
            return ""
        return f"{self.number.currency} {self.number.unit}".strip().replace(" /", "/")

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each level by what its spellings share."""
        return {level_key(level): level for level in self.levels}


@dataclass(frozen=True)
class Schema:
    """A table's fields, the order of its dates, and the region within `reach_m` of `centre` where its homes lie."""

    fields: tuple[Field, ...]
    date_order: str = ""
    centre: tuple[float, ...] = ()
    reach_m: float = 0.0

    @cached_property
    def singles(self) -> dict[Role, Field]:
        """The fields whose role only one column can have."""
        return {field.role: field for field in self.fields if field.role in SINGLE_ROLES}

    def header_of(self, role: Role) -> str | None:
        return self.singles[role].header if role in self.singles else None

    @property
    def position_headers(self) -> list[str]:
        """The column of both angles, or those of the latitude and the longitude, or none."""
        roles = [Role.POSITION] if Role.POSITION in self.singles else [Role.LATITUDE, Role.LONGITUDE]
        return [self.singles[role].header for role in roles if role in self.singles]

    @property
    def id_column(self) -> str | None:
        return self.header_of(Role.ID)

    @property
    def price_column(self) -> str | None:
        return self.header_of(Role.PRICE)

    @property
    def price_unit(self) -> str:
        price = self.singles.get(Role.PRICE)
        return price.number.currency if price and price.number else ""

    @property
    def headers(self) -> list[str]:
        return [field.header for field in self.fields if field.role is not Role.IGNORE]

    @property
    def roles(self) -> dict[str, str]:
        return {field.header: field.role.value for field in self.fields}
