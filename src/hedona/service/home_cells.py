"""A home that has been read, as the cells of a request that describes it again."""

from collections.abc import Mapping

import numpy as np

from hedona.core.homes import Homes, Kind
from hedona.tables.parsing.cells import text_of
from hedona.tables.parsing.compounds import ONLY_NUMBER
from hedona.tables.schema import ADDRESS_ROLES, PLACE_ROLES, Field, Role

# The label of a compound's number that no word follows.
_UNLABELLED = "part"


def _number(value: float) -> str:
    """Three decimals get a fourth, so that 1.125 is not read as 1125."""
    text = np.format_float_positional(value, precision=12, fractional=False, trim="-")
    return text + "0" if len(text.partition(".")[2]) == 3 else text


def compound_cell(field: Field, home: Homes) -> str:
    """A cell with the numbers and the wording that the model holds, such as "3室 2厅" or "1.5 shared bath"."""
    columns = [column for name, column in home.columns.items() if home.source_of(name) == field.header]
    numbers = [text_of(float(column.values[0])) for column in columns if column.kind is Kind.NUMBER]
    wording = next((column.values[0] for column in columns if column.kind is Kind.CATEGORY), None)
    known = [number for number in numbers if number]
    if wording and wording.count(ONLY_NUMBER) == len(known):
        return "".join(words + number for words, number in zip(wording.split(ONLY_NUMBER), [*known, ""], strict=True))
    labels = ["" if part == ONLY_NUMBER or part.startswith(_UNLABELLED) else part.split()[0] for part in field.parts]
    return " ".join(number + label for number, label in zip(numbers, labels, strict=False) if number)


def _position_cell(role: Role, home: Homes) -> str:
    if home.position is None or np.isnan(home.position[0]).any():
        return ""
    latitude, longitude = map(_number, home.position[0])
    return {Role.LATITUDE: latitude, Role.LONGITUDE: longitude}.get(role, f"{latitude}, {longitude}")


def cell_of(field: Field, home: Homes, written: Mapping[str, str], *, yes_or_no: bool = False) -> str:
    """One home's entry for a field, or nothing. A number is in the sales' unit, however it was `written`."""
    if field.role in PLACE_ROLES:
        return _position_cell(field.role, home)
    if field.role is Role.COMPOUND:
        return written.get(field.header) or compound_cell(field, home)
    column = home.columns.get(field.header)
    if column is None or field.role in ADDRESS_ROLES:
        return written.get(field.header, "")
    value = column.values[0]
    if column.missing[0]:
        return ""
    if column.kind is not Kind.NUMBER:
        return str(value)
    if column.levels:
        return column.levels[round(float(value))]
    if yes_or_no and value in (0, 1):
        return "Yes" if value else "No"
    return _number(value)
