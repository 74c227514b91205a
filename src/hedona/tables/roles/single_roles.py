"""The rules for the roles that only one column can have, such as the price. Columns compete for these."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.spelling import spell
from hedona.tables.earlier_sales import earlier_sale_headers
from hedona.tables.io.layout import is_unnamed
from hedona.tables.parsing.dates import may_be_date, read_days, read_month
from hedona.tables.parsing.positions import read_angle, read_pair
from hedona.tables.parsing.units import SQUARE_FEET, SQUARE_METRES
from hedona.tables.roles.column_profile import MOST, NEARLY_ALL, ColumnProfile
from hedona.tables.roles.evidence import numbers_zones, recurs_at_other_dates
from hedona.tables.roles.headers import names_a_record
from hedona.tables.roles.place_rules import holds_postcodes
from hedona.tables.roles.rules import NAMED_BY_USER, Choice, Rule, TableProfile, best_rule
from hedona.tables.schema import SINGLE_ROLES, Role

RECURRING_CODES = "holds codes that recur at other dates"

# Whole names score 85 to 100. Even misspelt they beat a word within a header, which beats the cells alone.
_MISSPELLING_PENALTY = 30
_MENTIONED = 40

_MIN_SHARE_PRICED = 0.3  # many listings say "on request"
_MIN_PROPERTY_ID_VARIETY = 0.3  # a property may be sold several times
_MIN_PARCEL_CHARACTERS = 6
_MIN_ROWS_OF_CODES = 10  # fewer cells differ by chance
_MAX_QUANTITY_DIGITS = 11  # a longer number is a code
_MAX_YEARS_OF_SALES = 30  # years of building span more
_MAX_LENGTH = 1000  # projected coordinates are larger
_MAX_COLUMNS_LISTED = 30


# Prices


def _may_be_prices(column: ColumnProfile) -> bool:
    if column.hints("unit price") or column.hints("typical"):
        return False
    return column.number_share >= _MIN_SHARE_PRICED


def _mentions_price_paid(column: ColumnProfile) -> bool:
    return column.hints("price") and not column.hints("estimate")


# Ids


def _may_be_property_ids(column: ColumnProfile) -> bool:
    return column.variety > _MIN_PROPERTY_ID_VARIETY


def _is_varied(column: ColumnProfile) -> bool:
    return column.variety > MOST


def _mentions_parcel(column: ColumnProfile) -> bool:
    return column.hints("property id") and not column.hints("bare lot") and _is_varied(column)


def _is_digit_code(text: str) -> bool:
    return text.isdigit() and (text.startswith("0") or len(text) > _MAX_QUANTITY_DIGITS)


def _holds_codes(column: ColumnProfile) -> bool:
    """Whether the cells are codes that the header gives no other meaning."""
    if column.meaning.concept or any(map(column.hints, ("postcode", "clerical", "district", "date"))):
        return False
    if column.is_dated or holds_postcodes(column) or (column.is_numeric and not column.share(_is_digit_code)):
        return False
    return column.size >= _MIN_ROWS_OF_CODES and column.has_codes


def _holds_distinct_codes(column: ColumnProfile) -> bool:
    return column.has_distinct_codes and _holds_codes(column)


def _may_hold_parcels(column: ColumnProfile) -> bool:
    """Parcels are numbered in codes of one length."""
    if not _is_varied(column) or names_a_record(column.header) or not _holds_codes(column):
        return False
    return column.share(lambda text: len(text) == len(column.example) >= _MIN_PARCEL_CHARACTERS) > NEARLY_ALL


# Dates


def _may_be_sale_dates(column: ColumnProfile) -> bool:
    if column.meaning.concept == "built" or not column.is_dated:
        return False
    if not column.hints("year"):
        return True
    # Such as "year renovated", which is no sale's date even where it is written as a whole date.
    return column.is_spelt_date and (column.meaning.concept in ("year", "date") or column.hints("sale"))


def _mentions_date(column: ColumnProfile) -> bool:
    """Numbers pass for dates only under a word that can mean nothing else, which "time" and "sold" can."""
    if not column.hints("date") or column.hints("price"):
        return False
    return column.is_spelt_date or column.hints("calendar date")


def _mentions_sale_date(column: ColumnProfile) -> bool:
    return _mentions_date(column) and column.hints("sale")


def _no_year_of_sale_beats_it(column: ColumnProfile, table: TableProfile) -> bool:
    """A column named as the year of sale is better than some other date, such as that of the listing."""
    if column.hints("sale"):
        return True
    return not any(other.is_named("year of sale") and _may_be_sale_years(other) for other in table.free)


def _may_be_sale_years(column: ColumnProfile) -> bool:
    return column.within(1970, 2100)


def _is_not_year_built(column: ColumnProfile, table: TableProfile) -> bool:
    """A bare "year" is often the year of building, which has no month and spans many decades."""
    if _is_available(Role.MONTH, table):
        return True
    years = [amount.value for amount, _ in column.amounts if amount.value > 0]
    return max(years) - min(years) <= _MAX_YEARS_OF_SALES


def _may_be_months(column: ColumnProfile) -> bool:
    return column.share(lambda text: read_month(text) <= 12) > MOST


# Positions


def _may_be_angles(column: ColumnProfile) -> bool:
    return column.share(lambda text: math.isfinite(read_angle(text))) > 0.5


def _is_not_a_length(column: ColumnProfile) -> bool:
    """ "Länge" and "Breite" may measure a plot: too small to be projected, with too few decimals for degrees."""
    has_decimals = column.share(lambda text: re.search(r"[.,]\d{3}", text)) >= 0.5
    return has_decimals or not column.within(-_MAX_LENGTH, _MAX_LENGTH)


def _is_pair_of_angles(text: str) -> bool:
    precise_numbers = re.findall(r"\d\.\d{3}", text)
    return len(precise_numbers) == 2 and math.isfinite(read_pair(text)[0])


# Floor areas


def _mentions_floor_area(column: ColumnProfile) -> bool:
    return column.meaning.concept != "area" and column.hints("floor area")


def _mentions_area(column: ColumnProfile, of_what: str) -> bool:
    if column.hints("annex") or column.hints("unit price") or column.hints("part of a home"):
        return False
    return column.hints("area") and column.hints(of_what)


def _holds_floor_areas(column: ColumnProfile) -> bool:
    if column.meaning.concept == "lot" or column.hints("annex"):
        return False
    in_units = sum(count for amount, count in column.amounts if amount.unit in (SQUARE_METRES, SQUARE_FEET))
    return in_units > column.size / 2


def _any_cells(_: ColumnProfile) -> bool:
    return True


def _by_name(
    sense: str,
    role: Role,
    score: int,
    test: Callable[[ColumnProfile], bool] = _any_cells,
    *,
    if_misspelt: Callable[[ColumnProfile], bool] | None = None,
    when: Callable[[ColumnProfile, TableProfile], bool] | None = None,
) -> tuple[Rule, Rule]:
    """The rules for a header among the vocabulary's names for `sense`: spelt right, and misspelt."""
    misspelt_test = if_misspelt or test

    def is_named(column: ColumnProfile) -> bool:
        return column.is_named(sense) and test(column)

    def is_misspelt(column: ColumnProfile) -> bool:
        return column.is_named(sense, misspelt=True) and misspelt_test(column)

    exact = Rule(f"named as {sense}", role, score, is_named, when)
    return exact, replace(exact, name=f"misspelt {sense}", score=score - _MISSPELLING_PENALTY, test=is_misspelt)


RULES: tuple[Rule, ...] = (
    *_by_name("latitude", Role.LATITUDE, 100),
    *_by_name("northing", Role.LATITUDE, 95),
    *_by_name("y axis", Role.LATITUDE, 90, _is_not_a_length, if_misspelt=_any_cells),
    Rule("mentions latitude", Role.LATITUDE, 40, lambda column: column.hints("latitude")),
    *_by_name("longitude", Role.LONGITUDE, 100),
    *_by_name("easting", Role.LONGITUDE, 95),
    *_by_name("x axis", Role.LONGITUDE, 90, _is_not_a_length, if_misspelt=_any_cells),
    Rule("mentions longitude", Role.LONGITUDE, 40, lambda column: column.hints("longitude")),
    *_by_name("position", Role.POSITION, 100),
    Rule("holds pairs of angles", Role.POSITION, 20, _any_cells),
    *_by_name("sale price", Role.PRICE, 100),
    *_by_name("price", Role.PRICE, 95),
    *_by_name("rent", Role.PRICE, 90),
    *_by_name("amount", Role.PRICE, 85),
    Rule("mentions a price", Role.PRICE, 40, _mentions_price_paid),
    Rule("mentions an estimate", Role.PRICE, 35, lambda column: column.hints("price") and column.hints("estimate")),
    Rule("holds money", Role.PRICE, 20, lambda column: bool(column.currency)),
    *_by_name("date of sale", Role.DATE, 100),
    *_by_name("date", Role.DATE, 95),
    Rule("mentions a sale's date", Role.DATE, 45, _mentions_sale_date),
    Rule("mentions a date", Role.DATE, 40, _mentions_date, when=_no_year_of_sale_beats_it),
    Rule("holds dates", Role.DATE, 20, lambda column: column.is_spelt_date, when=_no_year_of_sale_beats_it),
    *_by_name("year of sale", Role.YEAR, 100),
    *_by_name("year", Role.YEAR, 95, when=_is_not_year_built),
    *_by_name("month of sale", Role.MONTH, 100),
    *_by_name("month", Role.MONTH, 95),
    *_by_name("day", Role.DAY, 100),
    *_by_name("id", Role.ID, 100),
    *_by_name("property id", Role.ID, 95, _may_be_property_ids, if_misspelt=_is_varied),
    Rule("mentions a parcel", Role.ID, 92, _mentions_parcel),
    Rule(RECURRING_CODES, Role.ID, 91, _may_hold_parcels, when=recurs_at_other_dates),
    *_by_name("record id", Role.ID, 90, _is_varied),
    *_by_name("deed id", Role.ID, 90, _is_varied),
    *_by_name("serial number", Role.ID, 85, _is_varied),
    Rule("mentions an id", Role.ID, 40, lambda column: column.hints("id") and _is_varied(column)),
    Rule("holds distinct codes", Role.ID, 20, _holds_distinct_codes),
    *_by_name("living area", Role.AREA, 100),
    *_by_name("area", Role.AREA, 95, when=lambda column, table: not numbers_zones(column, table)),
    Rule("mentions floor area", Role.AREA, 95, _mentions_floor_area),
    *_by_name("building area", Role.AREA, 90),
    Rule("mentions a living area", Role.AREA, 60, lambda column: _mentions_area(column, "lived in")),
    Rule("mentions a built area", Role.AREA, 50, lambda column: _mentions_area(column, "whole building")),
    Rule("holds areas", Role.AREA, 20, _holds_floor_areas),
)


class Requirements(NamedTuple):
    """What a role asks whichever rule gives it: fitting `cells`, its `partner`, and that its `rival` is not taken."""

    cells: Callable[[ColumnProfile], bool]
    partner: Role | None = None
    rival: Role | None = None


# Roles are given out in this order.
REQUIREMENTS = {
    Role.LATITUDE: Requirements(_may_be_angles, partner=Role.LONGITUDE),
    Role.LONGITUDE: Requirements(_may_be_angles, partner=Role.LATITUDE),
    Role.POSITION: Requirements(lambda column: column.share(_is_pair_of_angles) > MOST, rival=Role.LATITUDE),
    Role.PRICE: Requirements(_may_be_prices),
    Role.DATE: Requirements(_may_be_sale_dates, rival=Role.YEAR),
    Role.YEAR: Requirements(_may_be_sale_years, rival=Role.DATE),
    Role.MONTH: Requirements(_may_be_months, partner=Role.YEAR),
    Role.DAY: Requirements(lambda column: column.within(1, 31), partner=Role.MONTH),
    Role.ID: Requirements(_any_cells),
    Role.AREA: Requirements(lambda column: column.is_numeric),
}


class Claim(NamedTuple):
    """A column that could have a role, and its best rule for it."""

    column: ColumnProfile
    rule: Rule


def assign_single_roles(columns: dict[str, ColumnProfile], chosen: dict[str, Role], priced: bool) -> TableProfile:
    """Start from the roles that the user has `chosen`, and give each other single role to its best claimant."""
    table = TableProfile(columns, {header: Choice(role, NAMED_BY_USER) for header, role in chosen.items()})
    _refuse_shared_roles(table)
    _assign_earlier_sale(table)
    for role in REQUIREMENTS:
        claims = _best_claims(role, table) if _is_sought(role, table) else []
        if priced and role is Role.PRICE:
            _refuse_tie(claims)
        if claims:
            table.choices[claims[0].column.header] = claims[0].rule.choice
    _refuse_lone_roles(table)
    if priced and not table.headers_of(Role.PRICE):
        raise _no_price_error(list(columns.values()))
    return table


def _assign_earlier_sale(table: TableProfile) -> None:
    """An earlier price with its date needs a later price beside it. Alone, a "purchase price" is the price."""
    if table.headers_of(Role.PRIOR_PRICE) or table.headers_of(Role.PRIOR_DATE):
        return
    pair = earlier_sale_headers([column.header for column in table.free if column.is_numeric or _has_dates(column)])
    if pair is None or not _has_dates(table.columns[pair[1]]):
        return
    price, date = pair
    choices = {price: Choice(Role.PRIOR_PRICE, "an earlier price"), date: Choice(Role.PRIOR_DATE, "an earlier date")}
    rest = TableProfile(table.columns, table.choices | choices)
    paid = [claim for claim in _best_claims(Role.PRICE, rest) if not claim.column.hints("not paid")]
    has_later_price = rest.headers_of(Role.PRICE) or any(claim.rule.score >= _MENTIONED for claim in paid)
    if has_later_price and not _is_latest_date(table.columns[date], rest):
        table.choices.update(choices)


def _has_dates(column: ColumnProfile) -> bool:
    """A home that never sold before often has 0 for the date."""
    return column.share(may_be_date) > MOST * column.share(lambda text: text != "0")


def _is_latest_date(column: ColumnProfile, table: TableProfile) -> bool:
    """Whether no other column dates the sale later. A day's or a month's error from the order does not matter."""
    others = [table.columns[header] for role in (Role.DATE, Role.YEAR) for header in table.headers_of(role)]
    others += [claim.column for role in (Role.DATE, Role.YEAR) for claim in _best_claims(role, table)]
    if not others:
        return True
    own_days = read_days(column.rows, "")
    other_days = read_days(others[0].rows, "")
    known = np.isfinite(own_days) & np.isfinite(other_days)
    return bool(np.sum(own_days[known] > other_days[known]) > np.sum(own_days[known] < other_days[known]))


def best_header(role: Role, headers: Iterable[str]) -> str | None:
    """The header with the best claim to a role, where there are no cells to look at."""
    table = TableProfile({header: ColumnProfile(pl.Series(header, [], pl.String)) for header in sorted(headers)}, {})
    claims = _highest(_claims(role, table.free, table))
    return claims[0].column.header if claims else None


def _claims(role: Role, columns: Iterable[ColumnProfile], table: TableProfile) -> list[Claim]:
    rules = [rule for rule in RULES if rule.role is role]
    claims = []
    for column in columns:
        rule = best_rule(rules, column, table)
        if rule is not None:
            claims.append(Claim(column, rule))
    return claims


def _highest(claims: list[Claim]) -> list[Claim]:
    top_score = max((claim.rule.score for claim in claims), default=0)
    return [claim for claim in claims if claim.rule.score == top_score]


def _best_claims(role: Role, table: TableProfile) -> list[Claim]:
    """The free columns that tie for a role, from left to right."""
    fitting = filter(REQUIREMENTS[role].cells, table.free)
    return _highest(_claims(role, fitting, table))


def _is_available(role: Role, table: TableProfile) -> bool:
    """Whether a column has the role, or could get it."""
    return bool(table.headers_of(role) or _best_claims(role, table))


def _is_sought(role: Role, table: TableProfile) -> bool:
    required = REQUIREMENTS[role]
    if table.headers_of(role) or (required.rival and table.headers_of(required.rival)):
        return False
    if required.partner is None:
        return True
    order = list(REQUIREMENTS)
    if order.index(required.partner) < order.index(role):
        return bool(table.headers_of(required.partner))
    return _is_available(required.partner, table)


def _refuse_shared_roles(table: TableProfile) -> None:
    for role in sorted(SINGLE_ROLES):
        headers = table.headers_of(role)
        if len(headers) > 1:
            raise HedonaError(f"Only one column can be the {role}, but '{headers[0]}' and '{headers[1]}' both are.")


def _refuse_tie(claims: list[Claim]) -> None:
    if len(claims) > 1 and not claims[0].column.cells.equals(claims[1].column.cells):
        role = claims[0].rule.role
        headers = " and ".join(f"'{claim.column.header}'" for claim in claims)
        raise HedonaError(f"The {role} could be in {headers}. Choose one with {spell(role, 'COL')}.")


def _refuse_lone_roles(table: TableProfile) -> None:
    partners = {role: required.partner for role, required in REQUIREMENTS.items()}
    partners |= {Role.PRIOR_PRICE: Role.PRIOR_DATE, Role.PRIOR_DATE: Role.PRIOR_PRICE}
    for role, partner in partners.items():
        headers = table.headers_of(role)
        if headers and partner and not table.headers_of(partner):
            raise HedonaError(f"Column '{headers[0]}' is the {role}, but no column is the {partner}. Name that too.")


def _no_price_error(columns: list[ColumnProfile]) -> HedonaError:
    listed = [column for column in columns[:_MAX_COLUMNS_LISTED] if column.is_numeric]
    numeric = ", ".join(f"'{column.header}' (such as {column.example})" for column in listed)
    option = spell("price", "COL")
    if all(is_unnamed(column.header) for column in columns):
        return HedonaError(
            f"The file has no header. Name its {len(columns)} columns in order, as in "
            f"{spell('header', 'rooms,area,price')}, or give their roles with {option} and the like. "
            f"Its numbers are in {numeric}."
        )
    for column in columns:
        if column.meaning.concept == "price":
            cells = f"cells such as '{column.example}'" if column.counts else "empty cells"
            return HedonaError(f"Column '{column.header}' has {cells}, not prices. Name the prices with {option}.")
    return HedonaError(f"No column looks like a price. Name it with {option}. Columns of numbers: {numeric or 'none'}.")
