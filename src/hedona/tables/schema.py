"""Everything that was learned about a table's columns, so that later tables are read in the same way."""

import dataclasses
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Self

from hedona.tables.parsing.categories import level_key
from hedona.tables.parsing.grades import GradeScale
from hedona.tables.parsing.numbers import NumberFormat
from hedona.tables.places.postcodes import PostcodeFormat
from hedona.tables.quotation import Quotation
from hedona.text.certificates import Scheme


class Role(StrEnum):
    """What a column is to the model."""

    ID = "id"
    PROPERTY_ID = "property_id"  # a parcel or a lot, beside the id or in place of it
    PRICE = "price"
    PRIOR_PRICE = "prior_price"
    PRIOR_DATE = "prior_date"
    DATE = "date"
    YEAR = "year"
    MONTH = "month"
    DAY = "day"
    LATITUDE = "latitude"
    LONGITUDE = "longitude"
    POSITION = "position"  # both angles in one cell
    AREA = "area"
    NUMBER = "number"
    GRADE = "grade"  # of quality or condition
    CATEGORY = "category"
    COMPOUND = "compound"  # numbers among words
    ADDRESS = "address"  # on one line
    STREET = "street"
    HOUSE = "house_number"
    FLAT = "flat_number"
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
EARLIER_SALE_ROLES = frozenset({Role.PRIOR_PRICE, Role.PRIOR_DATE})
ADDRESS_ROLES = frozenset({Role.ADDRESS, Role.STREET, Role.HOUSE, Role.FLAT})
SINGLE_ROLES = TIME_ROLES | PLACE_ROLES | EARLIER_SALE_ROLES | {Role.ID, Role.PRICE, Role.AREA}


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
    is_year_built: bool = False
    scale: GradeScale | None = None  # of grades in letters or words
    postcode: PostcodeFormat | None = None
    limits: tuple[float, ...] = ()  # outside these, a sale's number or day cannot be true
    copied_share: tuple[float, ...] = ()  # the span of ratios to the price at which a sale's cell is a copy of it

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
class Ladder:
    """Which `rungs` are taken from addresses, and whether an address `identifies_homes`.

    Where the sales lie in several towns, `town` is the header that tells them apart, and `street_towns` has the town
    of each street whose name only one has.
    """

    rungs: tuple[str, ...] = ()
    town: str = ""
    street_towns: dict[str, str] = dataclasses.field(default_factory=dict)
    identifies_homes: bool = False


@dataclass(frozen=True)
class Schema:
    """A table's fields, the order of its dates, and the region within `reach_m` of `centre` where its homes lie.

    `property_key` has the headers that together say which home a row is about. If the schema `doubts_ids`, a
    later table's id counts only if it does not number that table's rows or deeds. `labels` are the user's
    names for headers, and `quoted` says what the prices are. Both are only for showing.
    """

    fields: tuple[Field, ...]
    date_order: str = ""
    centre: tuple[float, ...] = ()
    reach_m: float = 0.0
    property_key: tuple[str, ...] = ()
    doubts_ids: bool = False
    ladder: Ladder = dataclasses.field(default_factory=Ladder)
    labels: dict[str, str] = dataclasses.field(default_factory=dict)
    quoted: Quotation | None = None

    def field(self, header: str) -> Field:
        return next(field for field in self.fields if field.header == header)

    def headers_of(self, *roles: Role) -> list[str]:
        return [field.header for field in self.fields if field.role in roles]

    def with_fields(self, *changed: Field) -> Self:
        """The schema with these fields in place of those that have their headers."""
        by_header = {field.header: field for field in (*self.fields, *changed)}
        return replace(self, fields=tuple(by_header.values()))

    def with_earlier_sale(self, price: Field, date: Field) -> Self:
        others = tuple(field for field in self.fields if field.role not in EARLIER_SALE_ROLES)
        return replace(self, fields=others).with_fields(price, date)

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
    def price_format(self) -> NumberFormat:
        price = self.singles.get(Role.PRICE)
        return price.number if price and price.number else NumberFormat()

    @property
    def quotation(self) -> Quotation:
        """A model from an earlier release saved none, and gets what its headers say."""
        return self.quoted or Quotation.from_headers(self.price_column or "", self.price_format, list(self.roles))

    @property
    def price_unit(self) -> str:
        return self.quotation.currency

    @property
    def headers(self) -> list[str]:
        return [field.header for field in self.fields if field.role is not Role.IGNORE]

    @property
    def roles(self) -> dict[str, str]:
        return {field.header: field.role.value for field in self.fields}
