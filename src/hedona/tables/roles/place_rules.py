"""Tests for the columns that make up an address, or number a part of a property."""

import re

from hedona.tables.places.addresses import names_a_street, split_address
from hedona.tables.places.postcodes import is_unmistakable_postcode
from hedona.tables.roles.column_profile import MOST, NEARLY_ALL, ColumnProfile
from hedona.tables.roles.rules import TableProfile

_MIN_STREETS = 6  # "paved" and "gravel" under "street" describe it
_MAX_STREET_NAME_WORDS = 8
_MAX_ADDRESS_WORDS = 16
_MAX_KINDS_OF_PART = 40  # such as "Rd", "Ave" and "St"
_MIN_FLAT_NUMBERS = 3
_MIN_HOUSE_NUMBERS = 10


def _has_digit(text: str) -> bool:
    return re.search(r"\d", text) is not None


def _is_number_or_letter(text: str) -> bool:
    return _has_digit(text) or len(text) <= 2


def is_postcode(column: ColumnProfile) -> bool:
    if column.meaning.concept != "postcode" and not column.hints("postcode"):
        return False
    if column.hints("typical") or column.hints("price"):  # such as "median price in zip"
        return False
    # A spreadsheet may group a code's thousands, but it has no decimals.
    return column.share(lambda text: not re.search(r"[.,](?!\d{3}$)\d*[1-9]", text)) > NEARLY_ALL


def holds_postcodes(column: ColumnProfile) -> bool:
    return column.share(is_unmistakable_postcode) > NEARLY_ALL


def holds_addresses(column: ColumnProfile) -> bool:
    """Whether most cells are a street and a house number. Unless the header says so, the street must be plain."""
    if column.is_numeric or column.hints("house number") or column.hints("flat number"):
        return False
    is_named = column.hints("address") or column.hints("street")

    def is_address(text: str) -> bool:
        if len(text.split()) > _MAX_ADDRESS_WORDS:
            return False
        address = split_address(text)
        return _has_digit(address.house) and (is_named or names_a_street(address.street))

    return len(column.counts) >= _MIN_STREETS and column.share(is_address) > (0.5 if is_named else NEARLY_ALL)


def holds_street_names(column: ColumnProfile) -> bool:
    if column.number_share > 0.5 or column.hints("house number") or column.hints("street part"):
        return False
    if column.share(lambda text: len(text.split()) <= _MAX_STREET_NAME_WORDS and "," not in text) < NEARLY_ALL:
        return False
    are_plainly_streets = column.share(names_a_street) > 0.5
    if column.hints("street"):
        return are_plainly_streets or len(column.counts) >= _MIN_STREETS
    return are_plainly_streets and column.hints("address")


def _has_streets(table: TableProfile) -> bool:
    return any(map(holds_street_names, table.free))


def _has_addresses(table: TableProfile) -> bool:
    return any(holds_street_names(other) or holds_addresses(other) or is_postcode(other) for other in table.free)


def is_part_of_street_name(column: ColumnProfile, table: TableProfile) -> bool:
    """Such as the "N" and the "Ave" of "N Main Ave", where each has a column and the names lack them."""
    if not column.hints("street part") or column.is_numeric or len(column.counts) > _MAX_KINDS_OF_PART:
        return False
    return any(holds_street_names(other) and other.share(names_a_street) < 0.5 for other in table.free)


def is_street_code(column: ColumnProfile, table: TableProfile) -> bool:
    return column.hints("street") and column.hints("any code") and _has_streets(table)


def is_house_number(column: ColumnProfile, table: TableProfile) -> bool:
    if column.share(_has_digit) < 0.5:
        return False
    if column.hints("house number"):
        return True
    # A bare "number" or "house" needs an address to belong to. A "block" without lots is a building on its street.
    is_building = column.hints("block") and _has_streets(table) and not _lot_numbers(table)
    is_varied = len(column.counts) >= _MIN_HOUSE_NUMBERS and column.variety < NEARLY_ALL
    return is_varied and (is_building or (column.hints("bare number") and _has_addresses(table)))


def has_the_house_numbers(column: ColumnProfile, table: TableProfile) -> bool:
    """Where another column numbers the houses, a street's own number, as in "Avenue 3", is part of its name."""
    return not column.hints("street") or not any(is_house_number(other, table) for other in table.free)


def is_house_suffix(column: ColumnProfile, table: TableProfile) -> bool:
    return column.hints("house suffix") and any(is_house_number(other, table) for other in table.free)


def is_flat_number(column: ColumnProfile, table: TableProfile) -> bool:
    if not column.hints("flat number") or column.is_yes_no or column.share(_is_number_or_letter) < 0.5:
        return False
    return len(column.counts) >= _MIN_FLAT_NUMBERS or _has_addresses(table)


def _may_be_numbering(column: ColumnProfile) -> bool:
    return column.share(lambda text: re.fullmatch(r"[\w-]{1,8}(?:\.\d{1,2})?", text)) > MOST


def _lot_numbers(table: TableProfile) -> list[ColumnProfile]:
    """A bare "lot" is its area, unless there is a block for it to be numbered in."""
    has_blocks = any(other.hints("block") for other in table.free)
    named = (other for other in table.free if other.hints("lot number") or (has_blocks and other.hints("bare lot")))
    return [other for other in named if other.counts and _may_be_numbering(other)]


def is_block(column: ColumnProfile, table: TableProfile) -> bool:
    return column.hints("block") and _may_be_numbering(column) and bool(_lot_numbers(table))


def is_lot_number(column: ColumnProfile, table: TableProfile) -> bool:
    return any(other is column for other in _lot_numbers(table)[:1])


def is_further_lot_number(column: ColumnProfile, table: TableProfile) -> bool:
    return any(other is column for other in _lot_numbers(table)[1:])
