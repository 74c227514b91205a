"""`Language`: a model's amounts, dates, labels and facts in the words of its own market."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np

from hedona.core.homes import DATE, Column, Homes, Kind
from hedona.extractors.pipeline import InputPipeline
from hedona.report.formatting import NOT_GIVEN, Calendar, Money, entry, is_known
from hedona.report.labels import header_words, label
from hedona.tables.quotation import Quotation
from hedona.tables.schema import ADDRESS_ROLES, Role
from hedona.valuation.valuer import Valuer

_ROLE_LABELS = {Role.LATITUDE: "Latitude", Role.LONGITUDE: "Longitude"}
_ADDRESS_ORDER = (Role.FLAT, Role.HOUSE, Role.STREET, Role.ADDRESS, Role.POSTCODE)
_PLAIN_NUMBER = re.compile(r"[-+]?[\d.,]+(?:e[-+]?\d+)?", re.IGNORECASE)
_LAYOUT_TAGS = re.compile(r"</?(?:br|p|b|i|em|strong|ul|li)\s*/?>", re.IGNORECASE)


@dataclass(frozen=True)
class Fact:
    """One thing that is known of a home. `source` is the header of the model's sales that it comes under."""

    source: str
    label: str
    text: str


@dataclass(frozen=True)
class Language:
    """How one model's market speaks. Wherever `cells` are asked for, they are a home's cells as written."""

    pipeline: InputPipeline
    sales: Homes

    @classmethod
    def of(cls, valuer: Valuer) -> Self:
        return cls(valuer.pipeline, valuer.model.sales)

    @property
    def quotation(self) -> Quotation:
        return self.pipeline.schema.quotation

    @cached_property
    def money(self) -> Money:
        return Money.of(self.sales.prices, self.quotation.currency)

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar.of(self.sales.days)

    @property
    def per_period(self) -> str:
        """What follows a rent, such as "a month". It is empty for a sale price, or where the period is not known."""
        return f"a {self.quotation.period}" if self.quotation.period else ""

    @property
    def words(self) -> dict[str, str]:
        """The market's own word for each of value, price, sale and sales."""
        if self.quotation.is_rent:
            return {"value": "rent", "price": "rent", "sale": "letting", "sales": "lettings"}
        return {word: word for word in ("value", "price", "sale", "sales")}

    def say(self, sentence: str) -> str:
        """A sentence of ours, with the market's words for {value}, {price}, {sale} and {sales}, or {Value} and so on.

        Users' text must be added afterwards, since it may hold braces.
        """
        return sentence.format(**self.words, **{key.title(): word.title() for key, word in self.words.items()})

    def day(self, when: date | float | None) -> str:
        return self.calendar(when)

    def label(self, source: str) -> str:
        """A header or an input as words, without its unit. The roles file's label comes first."""
        if self.sales.days is not None and source == self.sales.source_of(DATE):
            return self.pipeline.schema.labels.get(source, "Date")
        return self._labels.get(source) or label(source)

    @cached_property
    def _labels(self) -> dict[str, str]:
        schema = self.pipeline.schema
        fields = [field for field in schema.fields if field.role is not Role.IGNORE]
        labels = {field.header: _ROLE_LABELS.get(field.role) or header_words(field.header)[0] for field in fields}
        uses = Counter(labels.values())
        labels = {header: words if uses[words] == 1 else header for header, words in labels.items()}
        return labels | dict(schema.labels)

    def cells_of_sale(self, sale: int) -> dict[str, str]:
        """The cells that the model kept of one of its sales, by its place among them."""
        return self.pipeline.written.of(int(self.sales.rows[sale]))

    def entry(self, source: str, home: Homes, cells: Mapping[str, str]) -> str:
        """What one home has under a header, as written. It is empty if that cannot be said in a few words."""
        if home.days is not None and source == home.source_of(DATE):
            return self.day(float(home.days[0]))
        columns = {name: column for name, column in home.columns.items() if home.source_of(name) == source}
        columns = {name: column for name, column in columns.items() if column.kind in (Kind.NUMBER, Kind.CATEGORY)}
        if source in home.of_kind(Kind.TEXT) or not columns:
            return ""
        own = columns.get(source)
        cell = cells.get(source)
        # A bare number reads better with its separators and its unit, and may be a code for "unknown".
        is_bare_number = own is not None and own.kind is Kind.NUMBER and _PLAIN_NUMBER.fullmatch(cell or "")
        if cell is not None and not is_bare_number:
            return " ".join(cell.split())
        if own is not None:
            return self._held(source, own)
        return _parts(source, columns)

    def _held(self, name: str, column: Column) -> str:
        value = column.values[0]
        if name in self._yes_or_no and value in (0, 1):
            return "Yes" if value else "No"
        return entry(column, value, exact=name in self._labels)

    @cached_property
    def _yes_or_no(self) -> set[str]:
        numbers = {name: column for name, column in self.sales.of_kind(Kind.NUMBER).items() if not column.levels}
        return {name for name, column in numbers.items() if np.isin(column.values[~column.missing], (0, 1)).all()}

    def facts(self, home: Homes, cells: Mapping[str, str]) -> list[Fact]:
        """All that one home's table says of it, in the order of the sales' columns, but for its address and texts."""
        headers = [field.header for field in self.pipeline.schema.fields if field.role not in ADDRESS_ROLES]
        described = {home.source_of(name) for name in home.of_modality("attributes", "location")}
        entries = {header: self.entry(header, home, cells) for header in headers if header in described}
        return [
            Fact(header, self.label(header), text) for header, text in entries.items() if text not in ("", NOT_GIVEN)
        ]

    def facts_of_sale(self, sale: int) -> list[Fact]:
        return self.facts(self.sales.take(slice(sale, sale + 1)), self.cells_of_sale(sale))

    def address(self, cells: Mapping[str, str]) -> str:
        """A home's address on one line, or nothing if its cells name no street or house."""
        schema = self.pipeline.schema
        flat, house, street, line, postcode = (
            " ".join(cells[header] for header in schema.headers_of(role) if header in cells) for role in _ADDRESS_ORDER
        )
        if not (house or street or line):
            return ""
        first_line = line if line and not street else f"{house} {street}".strip()
        return ", ".join(filter(None, [flat, first_line, "" if postcode in first_line else postcode]))


def plain_text(text: str) -> str:
    """A description without its tags for layout, and a list in JSON as its items with commas between."""
    if text.startswith("["):
        try:
            items = json.loads(text)
        except (ValueError, RecursionError):
            items = None
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            # JSON can spell half of a character, which no file can hold.
            text = ", ".join(items).encode(errors="replace").decode()
    return " ".join(_LAYOUT_TAGS.sub(" ", text).split())


def _parts(source: str, columns: Mapping[str, Column]) -> str:
    """The numbers of a compound cell with their words, for a sale of a model that did not keep the cell."""
    parts = []
    for name, column in columns.items():
        if column.kind is Kind.NUMBER and is_known(column.values[0]):
            word = name.removeprefix(source).strip(" ()")
            parts.append(f"{entry(column, column.values[0], exact=True)} {word}".strip())
    return ", ".join(parts) or NOT_GIVEN
