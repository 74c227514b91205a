"""`Language`: a model's amounts, dates, labels and facts in the words of its own market."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np

from hedona.core.flags import Flag
from hedona.core.homes import DATE, Column, Homes, Kind
from hedona.extractors.pipeline import InputPipeline
from hedona.report.data_line import data_line
from hedona.report.formatting import NOT_GIVEN, Calendar, Money, entry, flag_sentences, is_known
from hedona.report.labels import header_words, label
from hedona.studies.about_data import about_data
from hedona.tables.places.ladder import rungs
from hedona.tables.quotation import Quotation
from hedona.tables.schema import ADDRESS_ROLES, Role
from hedona.valuation.adjustments.distinct_facts import restated_facts
from hedona.valuation.adjustments.grid import LOCATION, effects_sample, rounding_step
from hedona.valuation.market_index.districts import district_column
from hedona.valuation.shapley.drivers import HISTORY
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
    def _step(self) -> float:
        assert self.sales.prices is not None
        return rounding_step(self.sales.prices)

    @cached_property
    def fine_money(self) -> Money:
        """For lines that are added up, which need cents where a rent is small."""
        places = -math.floor(math.log10(self._step))
        return replace(self.money, places=max(places, 2) if places > 0 else 0)

    def to_step(self, amount: float) -> float:
        """An amount rounded as the lines of the adjustment grid are."""
        return round(round(amount / self._step) * self._step, self.fine_money.places)

    @cached_property
    def data_line(self) -> str:
        """What the model was fitted on, for the head of a report."""
        return data_line(about_data(self.pipeline, self.sales))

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

    def flag_sentences(self, flags: Iterable[Flag]) -> list[str]:
        """A home's flags as sentences, with the market's labels and its word for a sale."""
        sentences = flag_sentences(flags, self.label)
        if not self.quotation.is_rent:
            return sentences
        return [re.sub(r"\bsale(s?)\b", r"letting\1", each).replace("was sold", "was let") for each in sentences]

    def day(self, when: date | float | None) -> str:
        return self.calendar(when)

    def label(self, source: str) -> str:
        """A header or an input as words, without its unit. The roles file's label comes first."""
        if self.sales.days is not None and source == self.sales.source_of(DATE):
            return self.pipeline.schema.labels.get(source, "Date")
        if source == HISTORY:
            return self.say("Its own earlier {sales}")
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
        if source == LOCATION and source not in home.columns:
            return self._place(home)
        columns = {name: column for name, column in home.columns.items() if home.source_of(name) == source}
        columns = {name: column for name, column in columns.items() if column.kind in (Kind.NUMBER, Kind.CATEGORY)}
        if source in home.of_kind(Kind.TEXT) or not columns:
            return ""
        own = columns.get(source)
        cell = cells.get(source) or self._cell_of_like_sale(source, columns)
        # A bare number reads better with its separators and its unit, and may be a code for "unknown".
        is_bare_number = own is not None and own.kind is Kind.NUMBER and _PLAIN_NUMBER.fullmatch(cell or "")
        if cell is not None and not is_bare_number:
            return " ".join(cell.split())
        if own is not None:
            return self._held(source, own)
        if source in self._labels:
            return _parts(source, columns)
        return ""  # scores that were read from pictures mean nothing to a reader

    def _place(self, home: Homes) -> str:
        name = self._district
        return "" if name is None or home.columns[name].missing[0] else str(home.columns[name].values[0])

    @cached_property
    def _district(self) -> str | None:
        """The column that names a home's district, among those that the user wrote."""
        written = self.sales.without(name for name in self.sales.districts if name.startswith("@"))
        finest = next(iter(rungs(written)), None)
        return finest if self.sales.position is None else district_column(written, wanted_sales=0) or finest

    @cached_property
    def restated(self) -> dict[str, str]:
        """The user's columns that only restate another, such as an area in other units, each with that other."""
        own = self.sales.take(effects_sample(self.sales))
        own = own.without(
            name for name, column in own.columns.items() if column.source or column.modality != "attributes"
        )
        return restated_facts(own, own.log_prices)

    def _cell_of_like_sale(self, source: str, columns: Mapping[str, Column]) -> str | None:
        """How the sales write a fact that has no cell of its own, as the typical home's have not."""
        if source not in self.pipeline.written.columns or all(column.missing[0] for column in columns.values()):
            return None
        is_alike = np.ones(len(self.sales), bool)
        for name, column in columns.items():
            sold = self.sales.columns[name]
            is_alike &= sold.missing if column.missing[0] else sold.values == column.values[0]
        return self.cells_of_sale(int(is_alike.argmax())).get(source) if is_alike.any() else None

    def is_yes_or_no(self, name: str) -> bool:
        return name in self._yes_or_no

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

    @property
    def has_addresses(self) -> bool:
        return bool(self.pipeline.schema.headers_of(*ADDRESS_ROLES))

    def reference(self, cells: Mapping[str, str]) -> str:
        """A home's id, if its table has a column of them."""
        return cells.get(self.pipeline.schema.id_column or "", "")

    def address(self, cells: Mapping[str, str]) -> str:
        """A home's address on one line, or nothing if its cells name no street or house."""
        schema = self.pipeline.schema
        flat, house, street, line, postcode = (
            " ".join(cells[header] for header in schema.headers_of(role) if header in cells) for role in _ADDRESS_ORDER
        )
        if not (house or street or line):
            return ""
        # A house's name is parted from its street by a comma, and its number is not.
        gap = " " if re.search(r"\d\W?\w{0,3}$", house) else ", "
        first_line = line if line and not street else gap.join(filter(None, [house, street]))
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
