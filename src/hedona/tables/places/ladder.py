"""The ladder of places: building, street, postcode, its prefixes, district and town, each a category."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from hedona.core.arrays import Array
from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.tables.parsing.cells import Cells, cells_of, map_texts
from hedona.tables.places.addresses import number_key, split_address, street_key, town_key
from hedona.tables.places.postcodes import PostcodeFormat
from hedona.tables.schema import Role, Schema

BUILDING = "@building"
STREET = "@street name"
POSTCODE = "@postcode"
TOWN = "@town"


def rungs(sales: Homes) -> list[str]:
    """The columns that name a place, from the finest to the coarsest, by how many places each has in these sales."""
    places = {name: len(set(column.values) - {None}) for name, column in sales.districts.items()}
    return sorted(places, key=lambda name: -places[name])


def place_column(values: Array, source: str = "", tag: Tag | None = None) -> Column:
    return Column(Kind.CATEGORY, values, "location", source, frozenset([tag] if tag else []))


def postcode_columns(form: PostcodeFormat, cells: Cells, name: str, source: str) -> dict[str, Column]:
    """The full code under `name`, and then each of its prefixes."""
    full_codes = map_texts(cells, form.full_code)
    columns = {name: place_column(full_codes, "" if name == source else source, Tag.POSTCODE)}
    for length in form.prefixes:
        prefixes = map_texts(cells, lambda text, length=length: form.prefix(text, length))  # type: ignore[misc]
        columns[f"@{name.removeprefix('@')} (first {length})"] = place_column(prefixes, source)
    return columns


def joined(parts: list[Array], separator: str, required: int) -> Array:
    """Each row's texts as one. It is None where one of the first `required` is."""
    cells = np.array(parts, object)
    is_blank = np.equal(cells, np.array(None))
    cells[is_blank] = ""
    whole = map(separator.join, zip(*cells.tolist(), strict=True))
    texts = np.fromiter(map(str.rstrip, whole, repeat(separator)), object, cells.shape[1])
    texts[(texts == "") | is_blank[:required].any(axis=0)] = None
    return texts


@dataclass(frozen=True)
class Addresses:
    """The parts of a table's addresses, from their own columns or else from one line. Each is None where not given."""

    schema: Schema
    cells: Mapping[str, Cells]
    size: int

    def _from_line(self, part: str) -> Array:
        lines = self.schema.headers_of(Role.ADDRESS)
        if not lines:
            return np.full(self.size, None, object)
        return map_texts(self.cells[lines[0]], lambda text: getattr(split_address(text), part))

    def _part(self, part: str, headers: list[str], key: Callable[[str], str], separator: str) -> Array:
        if not headers:
            return self._from_line(part)
        own = joined([map_texts(self.cells[header], key) for header in headers], separator, required=0)
        return np.where(np.equal(own, np.array(None)), self._from_line(part), own)

    @cached_property
    def street_names(self) -> Array:
        return self._part("street", self.schema.headers_of(Role.STREET), street_key, " ")

    @cached_property
    def houses(self) -> Array:
        with_suffixes = self._part("house", self.schema.headers_of(Role.HOUSE), number_key, " ")
        return map_texts(cells_of(with_suffixes), number_key)

    @cached_property
    def flats(self) -> Array:
        return self._part("flat", self.schema.headers_of(Role.FLAT), number_key, "/")

    @cached_property
    def postcodes(self) -> Array:
        """The full codes of the column of postcodes."""
        field = next((field for field in self.schema.fields if field.postcode and field.role is Role.POSTCODE), None)
        if field is None or field.postcode is None:
            return np.full(self.size, None, object)
        return map_texts(self.cells[field.header], field.postcode.full_code)

    def postcodes_in_line(self) -> list[str | None]:
        return list(self._from_line("postcode"))

    @cached_property
    def towns(self) -> Array:
        """What tells two streets of one name apart: the town, or else the postcode's locality."""
        field = next((field for field in self.schema.fields if field.header == self.schema.ladder.town), None)
        if field is None:
            return np.full(self.size, None, object)
        if field.role is Role.ADDRESS:
            return self._from_line("town")
        return map_texts(self.cells[field.header], field.postcode.locality if field.postcode else town_key)

    @cached_property
    def streets(self) -> Array:
        """Each street with its town. A home that names no town is in the one town whose sales have its street."""
        ladder = self.schema.ladder
        if not ladder.town:
            return self.street_names
        named = zip(self.street_names, self.towns, strict=True)
        towns = [town or ladder.street_towns.get(street) for street, town in named]
        return joined([self.street_names, np.array(towns, object)], ", ", required=1)

    @cached_property
    def buildings(self) -> Array:
        """The house number with its street, or with its postcode where the table has no streets."""
        has_streets = self.schema.headers_of(Role.STREET, Role.ADDRESS)
        return joined([self.houses, self.streets if has_streets else self.postcodes], " ", required=2)

    @cached_property
    def homes(self) -> Array:
        return joined([self.buildings, self.flats], " / ", required=1)


def address_columns(addresses: Addresses) -> dict[str, Column]:
    """The rungs that the schema takes from addresses, finest first."""
    schema = addresses.schema
    columns = {}
    if BUILDING in schema.ladder.rungs:
        source = [*schema.headers_of(Role.HOUSE), *schema.headers_of(Role.ADDRESS)][0]
        columns[BUILDING] = place_column(addresses.buildings, source, Tag.BUILDING)
    if STREET in schema.ladder.rungs:
        source = [*schema.headers_of(Role.STREET), *schema.headers_of(Role.ADDRESS)][0]
        columns[STREET] = place_column(addresses.streets, source, Tag.STREET)
    for field in schema.fields:
        if field.role is Role.ADDRESS and field.postcode:
            columns |= postcode_columns(field.postcode, addresses.postcodes_in_line(), POSTCODE, field.header)
    if TOWN in schema.ladder.rungs:
        columns[TOWN] = place_column(addresses.towns, schema.ladder.town)
    return columns
