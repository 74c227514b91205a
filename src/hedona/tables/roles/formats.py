"""Learning how to read a column, once its role is known."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.tables.parsing.categories import infer_levels
from hedona.tables.parsing.cells import count_texts, spread
from hedona.tables.parsing.compounds import infer_parts, split_cell
from hedona.tables.parsing.numbers import NumberFormat, commonest, with_range
from hedona.tables.parsing.units import (
    LAND_UNITS,
    PERIODS,
    SQUARE_FEET,
    SQUARE_METRES,
    conversion,
    measures,
    split_header,
)
from hedona.tables.roles.column_profile import ColumnProfile
from hedona.tables.roles.headers import is_floor_area
from hedona.tables.roles.rules import holds_numbers
from hedona.tables.schema import Field, Role
from hedona.text.certificates import SCHEMES, detect_scheme

_SAMPLE = 50_000
_NINES = (999.0, 9999.0, 99_999.0, 999_999.0)
_LARGEST_TYPICAL_M2 = 400


def infer_field(column: ColumnProfile, role: Role, decimal: str | None, file_mark: str | None) -> Field:
    """`decimal` is the mark that the user named, and `file_mark` the one that the other columns show."""
    if role is Role.NUMBER and column.is_spelt_date:
        return Field(column.header, role, number=NumberFormat(), as_year=True)
    if role in (Role.PRICE, Role.AREA, Role.NUMBER, Role.GREEN) or (role is Role.DEAL and holds_numbers(column)):
        return _number_field(column, role, decimal, file_mark)
    if role in (Role.CATEGORY, Role.POSTCODE, Role.DISTRICT, Role.DEAL):
        return Field(column.header, role, levels=infer_levels(count_texts(column.cells)))
    if role is Role.COMPOUND:
        return _compound_field(column)
    if role is Role.CERTIFICATE:
        scheme = detect_scheme(column.header, column.counts) or detect_scheme("green energy label", column.counts)
        if scheme is None:
            raise HedonaError(f"Column '{column.header}' holds none of: {', '.join(SCHEMES)}. Pass it as --category.")
        return Field(column.header, role, scheme.name, scheme=scheme.name)
    return Field(column.header, role)


def _compound_field(column: ColumnProfile) -> Field:
    wordings: Counter[str] = Counter()
    for text, count in count_texts(spread(column.cells, _SAMPLE)).items():
        wordings[split_cell(text)[1]] += count
    parts = infer_parts(column.counts)
    varied = not parts or max(wordings.values()) < 0.98 * wordings.total()
    return Field(column.header, Role.COMPOUND, levels=infer_levels(wordings) if varied else (), parts=parts)


def _decimal_mark(column: ColumnProfile, role: Role, file_mark: str | None) -> str:
    doubtful = commonest((amount.mark, count) for amount, count in column.amounts if amount.doubtful)
    if column.mark or not doubtful or column.cells.dtype != pl.String:
        return column.mark or file_mark or "."
    if doubtful == ",":
        return "." if role in (Role.PRICE, Role.AREA) else file_mark or "."
    if role is Role.PRICE and file_mark != ",":
        example = next(text for text in column.counts if "." in text)
        raise HedonaError(
            f"Column '{column.header}' has prices such as {example}, where the point may mark decimals or thousands. "
            "Pass --decimal point or --decimal comma."
        )
    return "," if role is Role.AREA and column.within(1, 10) else file_mark or "."


def _number_field(column: ColumnProfile, role: Role, decimal: str | None, file_mark: str | None) -> Field:
    if not column.amounts and not column.is_yes_no:
        example = next(iter(column.counts), "")[:40]
        raise HedonaError(f"Column '{column.header}' has cells such as '{example}', so it cannot be the {role} column.")
    _, header_unit, header_currency = split_header(column.header)
    money, floor_area = role is Role.PRICE, role is Role.AREA or is_floor_area(column.header)
    units = [(amount.unit or header_unit, count) for amount, count in column.amounts]
    units = [(unit, count) for unit, count in units if not (floor_area and unit in LAND_UNITS)]
    # Bare cells that outnumber the others are in a unit of their own.
    unit = header_unit or commonest(units) or (_period_of_bare_rents(column) if money else "")
    mark = decimal or _decimal_mark(column, role, file_mark)
    in_wan = money and column.share(lambda text: text.endswith("万")) > 0.5
    form = NumberFormat(mark, unit, column.currency or header_currency or ("yuan" if in_wan else ""), money, floor_area)
    sample = spread(column.cells, _SAMPLE)
    values = form.read(sample, header_unit, mark)
    values = values[np.isfinite(values)]
    if floor_area and not measures(unit) and (values > 0).any():
        form = replace(form, unit=SQUARE_FEET if np.median(values[values > 0]) > _LARGEST_TYPICAL_M2 else SQUARE_METRES)
    unknown = _unknown_values(column, values, floor_area)
    known = values[~np.isin(values, unknown)]
    note = ", ".join(f"{value:g} means unknown" for value in unknown if value in values)
    usual = float(np.median(known)) if role is Role.DEAL and len(known) else None
    return Field(column.header, role, note, with_range(replace(form, unknown=unknown), known), usual=usual)


def _period_of_bare_rents(column: ColumnProfile) -> str:
    """Where some rents say "per week" or the like, the period that makes the others comparable to them."""
    bare = [amount.value for amount, _ in column.amounts if not amount.unit and amount.value > 0]
    timed = [amount for amount, _ in column.amounts if measures(amount.unit) == "period" and amount.value > 0]
    if not bare or not timed:
        return ""

    def mismatch(period: str) -> float:
        converted = [amount.value * (conversion(amount.unit, period) or 1) for amount in timed]
        return float(abs(np.log(np.median(converted) / np.median(bare))))

    return min(PERIODS, key=mismatch)


def _unknown_values(column: ColumnProfile, values: Floats, floor_area: bool) -> tuple[float, ...]:
    """The numbers that stand for "unknown". No basement is a real 0, and a basement flat is on floor -1."""
    negatives = [-value for value in (1.0, 9.0, 99.0, *_NINES)]
    others = values[~np.isin(values, [0, *negatives, *_NINES])]
    if not len(others):
        return ()
    unknown = []
    if others.min() > 0:
        is_storey = column.meaning.concept == "storey" or column.hints("storey")
        unknown += negatives[is_storey:]
        low, middle, high = np.quantile(others, [0.05, 0.5, 0.95])
        is_year = low >= 1500 and high <= 2100 and (column.hints("year") or column.meaning.concept == "built")
        apart = low > 0.2 * middle and len(np.unique(others)) > 10
        if floor_area or is_year or (apart and (column.hints("never zero") or column.hints("price"))):
            unknown.append(0.0)
    return (*unknown, *(value for value in _NINES if value > 3 * others.max() and (values == value).sum() > 1))
