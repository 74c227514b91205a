"""The homes that a visitor can look up, and need not describe: those on a roll, and those among the sales."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.options import Inputs
from hedona.extractors.pipeline import open_table
from hedona.report.language import Language
from hedona.service.fields import RequestField
from hedona.service.form_layout import FormLayout
from hedona.service.home_cells import cell_of
from hedona.service.home_search import HomeSearch
from hedona.service.request_errors import visitors_words
from hedona.tables.ids import read_ids
from hedona.tables.parsing.cells import text_of
from hedona.tables.roles.headers import hints
from hedona.tables.roles.matching import id_headers, match_columns
from hedona.tables.schema import ADDRESS_ROLES, Role
from hedona.tables.written import TableCells
from hedona.valuation.price_model import PriceModel
from hedona.valuation.results import SaleRecords, dates_of, text_column

MAX_FOUND = 8
MAX_FACTS_IN_DETAIL = 2
_ADDRESS_HINTS = ("flat number", "house number", "street", "street part", "address")
_SOMEONES_ADDRESS = re.compile(r"mail|owner|billing|agent", re.IGNORECASE)


@dataclass(frozen=True)
class KnownHome:
    """A home's record. `home` is ready for a request, `key` finds it again, and `detail` tells it from others."""

    key: str
    name: str
    detail: str
    source: str
    home: dict[str, str | None]


class _Register(ABC):
    """Some homes with their addresses and ids. `addresses` has a column for each part, in the order of reading."""

    source: str

    def __init__(self, homes: Homes, addresses: Sequence[pl.Series], ids: pl.Series) -> None:
        self.homes = homes
        self.addresses = addresses
        self.ids = ids

    @cached_property
    def search(self) -> HomeSearch:
        return HomeSearch(self.addresses, self.ids)

    @cached_property
    def keys(self) -> pl.Series:
        """A home's id or else its address, so that a link outlasts a refit and a new roll. Twins are numbered."""
        address = pl.concat_str(pl.lit(""), *map(pl.lit, self.addresses), separator=" ", ignore_nulls=True)
        name = pl.coalesce(pl.lit(self.ids), address.str.strip_chars()).alias("name")
        twin = pl.col("name").cum_count().over("name")
        key = pl.format(
            "{}:{}{}", pl.lit(self.source), "name", pl.when(twin > 1).then(pl.format("~{}", twin)).otherwise(pl.lit(""))
        )
        return pl.select(name).select(key).to_series()

    @abstractmethod
    def written(self, row: int) -> dict[str, str]:
        """A home's cells as written, under the model's headers."""

    @abstractmethod
    def states(self, header: str) -> bool:
        """Whether the homes' table had this column, so that a blank in it may mean "none"."""

    def other_address(self, row: int) -> str:
        """An address from columns that the model does not know."""
        return ""


class _Sales(_Register):
    """The latest sale of each home."""

    source = "sales"

    def __init__(self, model: PriceModel, language: Language) -> None:
        self._language = language
        self._sales = np.unique(SaleRecords(model).latest_of_property(np.arange(len(model.sales))))
        homes = model.sales.take(self._sales)
        schema, saved = language.pipeline.schema, language.pipeline.written
        headers = [header for header in schema.headers_of(*ADDRESS_ROLES) if header in saved.columns]
        headers += schema.headers_of(Role.POSTCODE) if headers else []
        places = np.searchsorted(saved.rows, homes.rows)
        addresses = [text_column(saved.texts(header)[places]).replace("", None) for header in headers]
        ids = homes.ids if homes.property_ids is None else homes.property_ids
        super().__init__(homes, addresses, text_column(np.full(len(homes), None) if ids is None else ids))

    def written(self, row: int) -> dict[str, str]:
        """The model keeps a key of several columns as one text, with a slash between its parts."""
        schema = self._language.pipeline.schema
        key = sorted(schema.property_key, key=lambda header: schema.field(header).role is Role.FLAT)
        property_id = None if self.homes.property_ids is None else self.homes.property_ids[row]
        has_parts = property_id is not None and not schema.ladder.identifies_homes
        parts = dict(zip(key, property_id.split("/", len(key) - 1), strict=False)) if has_parts and property_id else {}
        return parts | self._language.cells_of_sale(int(self._sales[row]))

    def states(self, header: str) -> bool:
        return True


class _Roll(_Register):
    """A table of homes, read as `hedona value` reads it. It may have addresses that the sales had not."""

    source = "roll"

    def __init__(self, roll: Any, language: Language) -> None:
        inputs, schema = Inputs(), language.pipeline.schema
        try:
            table = open_table(roll, inputs)
            homes = replace(language.pipeline, extractors={}).homes_in(table, roll, inputs)
        except HedonaError as error:
            raise HedonaError(f"The roll cannot be used. {visitors_words(error)}") from error
        self._cells = TableCells(table, homes.rows, schema, inputs)
        self._matches = match_columns(schema, table.columns, inputs)

        spare = [name for name in table.columns if name not in self._matches.values()]
        spare = [name for name in spare if not _SOMEONES_ADDRESS.search(name)]
        other_parts = dict.fromkeys(name for hint in _ADDRESS_HINTS for name in spare if hints(name, hint))
        self._other_parts = [text_column(read_ids(table[name])) for name in other_parts]
        own_parts = [self._matches[name] for name in schema.headers_of(*ADDRESS_ROLES) if name in self._matches]
        if own_parts or other_parts:
            own_parts += [self._matches[name] for name in schema.headers_of(Role.POSTCODE) if name in self._matches]
        addresses = self._other_parts + [text_column(read_ids(table[name])) for name in own_parts]
        if not addresses and not id_headers(schema, table.columns, inputs):
            raise HedonaError("The roll has neither ids nor addresses, so no home could be found in it.")
        ids = np.full(len(homes), None) if homes.ids is None else homes.ids
        super().__init__(homes, addresses, text_column(ids))

    def written(self, row: int) -> dict[str, str]:
        return self._cells.of(int(self.homes.rows[row]))

    def states(self, header: str) -> bool:
        return header in self._matches

    def other_address(self, row: int) -> str:
        return " ".join(filter(None, (part[row] for part in self._other_parts)))


class KnownHomes:
    """A home that is both on the roll and among the sales is found on the roll, whose facts are today's."""

    def __init__(
        self, model: PriceModel, language: Language, fields: Sequence[RequestField], layout: FormLayout, roll: Any
    ) -> None:
        self._language = language
        self._fields = {field.name: field for field in fields}
        self._layout = layout
        self._registers: list[_Register] = [] if roll is None else [_Roll(roll, language)]
        self._registers.append(_Sales(model, language))

    @property
    def prompt(self) -> dict[str, str] | None:
        """What homes are found `by`, and an `example` of it. None if no home can be looked up."""
        with_addresses = [register for register in self._registers if register.addresses]
        with_ids = [register for register in self._registers if register.ids.count()]
        if self._language.pipeline.schema.ladder.identifies_homes:
            with_ids = []
        if not with_addresses and not with_ids:
            return None
        by = " or ".join(["address"] * bool(with_addresses) + ["ID"] * bool(with_ids))
        example = self._address(with_addresses[0], 0) if with_addresses else with_ids[0].ids.drop_nulls()[0]
        return {"by": by, "example": example}

    def _address(self, register: _Register, row: int) -> str:
        return self._language.address(register.written(row)) or register.other_address(row)

    def find(self, query: str) -> list[KnownHome]:
        found: dict[str, tuple[_Register, int]] = {}
        for register in self._registers:
            for row in register.search.find(query, MAX_FOUND):
                ids = register.homes.property_ids
                identity = ids[row].lstrip("0") if ids is not None and ids[row] else register.keys[row]
                found.setdefault(identity, (register, row))
        return [self._record(register, row) for register, row in list(found.values())[:MAX_FOUND]]

    def with_key(self, key: str) -> list[KnownHome]:
        rows = ((register, register.keys.index_of(key)) for register in self._registers)
        return [self._record(register, row) for register, row in rows if row is not None]

    def _record(self, register: _Register, row: int) -> KnownHome:
        home = register.homes.take(slice(row, row + 1))
        written = register.written(row)
        cells = self._cells(register, home, written)
        return KnownHome(
            key=register.keys[row],
            name=self._address(register, row) or f"Home {register.ids[row]}",
            detail=self._detail(home, written),
            source=self._language.words.get(register.source, register.source),
            home=cells | self._earlier_sale(home),
        )

    def _cells(self, register: _Register, home: Homes, written: Mapping[str, str]) -> dict[str, str | None]:
        schema = self._language.pipeline.schema
        wanted = {*self._layout.names, *schema.property_key} - set(self._layout.dates)
        cells = {}
        for field in schema.fields:
            if field.header in wanted and register.states(field.header):
                yes_or_no = self._fields[field.header].kind == "yes_no"
                cells[field.header] = cell_of(field, home, written, yes_or_no=yes_or_no) or None
        return cells

    def _earlier_sale(self, home: Homes) -> dict[str, str]:
        """The earlier price and date that came with the home, as in a mortgage book."""
        if home.prior_prices is None or home.prior_days is None or np.isnan(home.prior_prices[0]):
            return {}
        cells = {
            Role.PRIOR_PRICE: text_of(float(home.prior_prices[0])),
            Role.PRIOR_DATE: str(dates_of(home.prior_days)[0]),
        }
        return {name: cells[Role(self._fields[name].role)] for name in self._layout.dates}

    def _detail(self, home: Homes, written: Mapping[str, str]) -> str:
        language = self._language
        facts = {fact.source: f"{fact.label} {fact.text}" for fact in language.facts(home, written)}
        words = [facts[name] for name in self._layout.main if name in facts][:MAX_FACTS_IN_DETAIL]
        if home.prices is not None:
            when = "" if home.days is None or np.isnan(home.days[0]) else f", {language.day(float(home.days[0]))}"
            words.append(language.money(home.prices[0]) + when)
        return " · ".join(words)
