"""Learning how to read a column, once its role is known."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.core.spelling import spell
from hedona.tables.implausible import area_limits, outside, year_built_limits
from hedona.tables.parsing.categories import infer_levels
from hedona.tables.parsing.cells import count_texts, sample_cells
from hedona.tables.parsing.compounds import infer_parts, split_cell
from hedona.tables.parsing.grades import detect_scale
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
from hedona.tables.places.postcodes import infer_postcode_format
from hedona.tables.roles.column_profile import ColumnProfile
from hedona.tables.roles.headers import is_floor_area
from hedona.tables.schema import Field, Role
from hedona.text.certificates import Scheme, detect_scheme, levels_among

_PRICE_ROLES = (Role.PRICE, Role.PRIOR_PRICE)
_NUMBER_ROLES = (*_PRICE_ROLES, Role.AREA, Role.NUMBER, Role.GREEN, Role.GRADE)
_SAMPLE_SIZE = 50_000
_MIN_SHARE_OF_ONE_WORDING = 0.98  # below this, a compound's wording is worth a category
_YEARS_OF_BUILDING = (1000, 2100)
_MAX_TYPICAL_M2 = 400  # a larger median home is in square feet

_NINES = (999.0, 9999.0, 99_999.0, 999_999.0)
_NEGATIVE_CODES = tuple(-value for value in (1.0, 9.0, 99.0, *_NINES))
_MIN_NINES_MULTIPLE = 3  # of the largest other value
# Zero lies apart where there are many other values, and even the low ones reach this share of the median.
_MIN_LOW_SHARE_OF_MEDIAN = 0.2
_MAX_VALUES_OF_A_SCALE = 10


def infer_field(column: ColumnProfile, role: Role, decimal: str | None, file_mark: str | None) -> Field:
    """How to read a column in its role.

    `decimal` is the mark that the user named, and `file_mark` the one that the other columns show.
    """
    if role is Role.NUMBER and column.is_spelt_date:
        return Field(column.header, role, number=NumberFormat(), as_year=True, is_year_built=_names_year_built(column))
    if role is Role.GRADE and not column.is_numeric:
        return _grade_field(column)
    if role in _NUMBER_ROLES or (role is Role.DEAL and column.holds_quantities):
        return _number_field(column, role, decimal, file_mark)
    if role in (Role.CATEGORY, Role.POSTCODE, Role.DISTRICT, Role.DEAL):
        counts = count_texts(column.cells)
        postcode = infer_postcode_format(counts) if role is Role.POSTCODE else None
        return Field(column.header, role, levels=infer_levels(counts), postcode=postcode)
    if role is Role.COMPOUND:
        return _compound_field(column)
    if role is Role.CERTIFICATE:
        return certificate_field(column, _scheme_in(column))
    return Field(column.header, role)


def _names_year_built(column: ColumnProfile) -> bool:
    """A garage's year of building is not the home's. A bare "year" that is not the sale's is."""
    is_named = column.meaning.concept == "built" or column.is_named("year") or column.hints("built")
    return is_named and not column.hints("annex") and not column.hints("later works")


def _grade_field(column: ColumnProfile) -> Field:
    scale = detect_scale(count_texts(column.cells), named=True)
    if scale is None:
        raise HedonaError(
            f"Column '{column.header}' has cells such as '{column.example}', whose order is not known. "
            f"Write the grades as numbers, or pass it as {spell('category')}."
        )
    return Field(column.header, Role.GRADE, scale=scale)


def _scheme_in(column: ColumnProfile) -> Scheme:
    scheme = detect_scheme(column.header, column.counts) or detect_scheme(column.header, column.counts, is_named=True)
    if scheme is None:
        raise HedonaError(
            f"Column '{column.header}' has cells such as '{column.example}', which are on no known scale. Give its "
            f"grades from worst to best with {spell('scale')}, or pass it as {spell('category')}."
        )
    return scheme


def certificate_field(column: ColumnProfile, scheme: Scheme) -> Field:
    """Its note names the scheme, and the order of the column's grades."""
    order = " < ".join(levels_among(scheme, column.counts))
    return Field(column.header, Role.CERTIFICATE, note=f"{scheme.name}: {order}", scheme=scheme)


def _compound_field(column: ColumnProfile) -> Field:
    wordings: Counter[str] = Counter()
    for text, count in count_texts(sample_cells(column.cells, _SAMPLE_SIZE)).items():
        wordings[split_cell(text).wording] += count
    parts = infer_parts(column.counts)
    has_one_wording = parts and max(wordings.values()) >= _MIN_SHARE_OF_ONE_WORDING * wordings.total()
    levels = () if has_one_wording else infer_levels(wordings)
    return Field(column.header, Role.COMPOUND, levels=levels, parts=parts)


def _decimal_mark(column: ColumnProfile, role: Role, file_mark: str | None) -> str:
    """The column's own mark. Where all its marks could group thousands too, the role and the file decide."""
    if column.mark:
        return column.mark
    usual_mark = file_mark or "."
    doubtful_mark = commonest((amount.mark, count) for amount, count in column.amounts if amount.doubtful)
    if not doubtful_mark or column.cells.dtype != pl.String:
        return usual_mark
    if doubtful_mark == ",":
        # No price or area has three decimals after a comma.
        return "." if role in (*_PRICE_ROLES, Role.AREA) else usual_mark
    if role is Role.PRICE and file_mark != ",":
        example = next(text for text in column.counts if "." in text)
        raise HedonaError(
            f"Column '{column.header}' has prices such as {example}, where the point may mark decimals or thousands. "
            f"Pass {spell('decimal', 'point')} or {spell('decimal', 'comma')}."
        )
    if role is Role.AREA and column.within(1, 10):
        return ","  # no home is as small as 1.250
    return usual_mark


def _number_field(column: ColumnProfile, role: Role, decimal: str | None, file_mark: str | None) -> Field:
    if not column.amounts and not column.is_yes_no:
        raise HedonaError(
            f"Column '{column.header}' has cells such as '{column.example}', so it cannot be the {role} column."
        )
    is_money = role in _PRICE_ROLES
    is_floor = role is Role.AREA or is_floor_area(column.header)
    number = NumberFormat(
        decimal=decimal or _decimal_mark(column, role, file_mark),
        unit=_unit(column, is_money, is_floor),
        currency=_currency(column, is_money),
        money=is_money,
        floor_area=is_floor,
    )
    values = number.read(sample_cells(column.cells, _SAMPLE_SIZE), split_header(column.header).unit, number.decimal)
    values = values[np.isfinite(values)]
    if is_floor and not measures(number.unit) and (values > 0).any():
        is_in_feet = np.median(values[values > 0]) > _MAX_TYPICAL_M2
        number = replace(number, unit=SQUARE_FEET if is_in_feet else SQUARE_METRES)

    unknown = _unknown_values(column, values, is_floor)
    known = values[~np.isin(values, unknown)]
    is_year_built = role is Role.NUMBER and _names_year_built(column) and column.within(*_YEARS_OF_BUILDING)
    limits = year_built_limits(known) if is_year_built else ()
    if role is Role.AREA:
        limits = area_limits(known)
    if limits:
        known = known[~outside(known, limits)]
    number = with_range(replace(number, unknown=unknown), known)
    notes = [f"{value:g} means unknown" for value in unknown if value in values]
    if role is Role.PRICE and number.has_unknown_unit:
        notes.append(f"in '{number.unit}', which is not understood, so values are in that unit too")
    usual = float(np.median(known)) if role is Role.DEAL and len(known) else None
    return Field(column.header, role, ", ".join(notes), number, usual=usual, is_year_built=is_year_built, limits=limits)


def _unit(column: ColumnProfile, is_money: bool, is_floor: bool) -> str:
    """The header's unit, or else the commonest of the cells'. Bare cells count as a unit of their own."""
    header_unit = split_header(column.header).unit
    if header_unit:
        return header_unit
    units = [(amount.unit, count) for amount, count in column.amounts]
    if is_floor:
        units = [(unit, count) for unit, count in units if unit not in LAND_UNITS]
    return commonest(units) or (_period_of_bare_rents(column) if is_money else "")


def _currency(column: ColumnProfile, is_money: bool) -> str:
    named = column.currency or split_header(column.header).currency
    if not named and is_money and column.share(lambda text: text.endswith("万")) > 0.5:
        return "yuan"
    return named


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
    others = values[~np.isin(values, [0, *_NEGATIVE_CODES, *_NINES])]
    if not len(others):
        return ()
    unknown: list[float] = []
    if others.min() > 0:
        is_storey = column.meaning.concept == "storey" or column.hints("storey")
        unknown += [code for code in _NEGATIVE_CODES if not (is_storey and code == -1)]
        if floor_area or _zero_is_unknown(column, others):
            unknown.append(0.0)
    for code in _NINES:
        if code > _MIN_NINES_MULTIPLE * others.max() and (values == code).sum() > 1:
            unknown.append(code)
    return tuple(unknown)


def _zero_is_unknown(column: ColumnProfile, others: Floats) -> bool:
    """Whether the column holds years, or rates or prices that lie well apart from zero."""
    low, median, high = np.quantile(others, [0.05, 0.5, 0.95])
    is_named_as_year = column.hints("year") or column.meaning.concept == "built"
    if is_named_as_year and low >= 1500 and high <= 2100:
        return True
    lies_apart = low > _MIN_LOW_SHARE_OF_MEDIAN * median and len(np.unique(others)) > _MAX_VALUES_OF_A_SCALE
    return bool(lies_apart) and (column.hints("never zero") or column.hints("price"))
