"""Guessing each column's role from its name and its cells."""

import math
import re
from collections.abc import Callable, Iterable

from hedona.core.errors import HedonaError
from hedona.tables.io.tidying import is_unnamed
from hedona.tables.parsing.categories import level_key
from hedona.tables.parsing.cells import text_of
from hedona.tables.parsing.compounds import infer_parts
from hedona.tables.parsing.dates import read_month
from hedona.tables.parsing.picture_paths import PICTURE_PATH
from hedona.tables.parsing.positions import read_angles, read_pair
from hedona.tables.parsing.units import words_of
from hedona.tables.roles.column_profile import ColumnProfile
from hedona.tables.roles.headers import hints, is_floor_area, meaning_of
from hedona.tables.schema import Role
from hedona.text.certificates import detect_scheme

_HINTED, _BY_VALUE = 20, 30
_MAX_GRADES = 200
Claim = int | None  # the lowest claim to a role wins it


def _named(column: ColumnProfile, concept: str) -> Claim:
    return column.meaning.rank if column.meaning.concept == concept else None


def _first(*claims: Claim) -> Claim:
    return next((claim for claim in claims if claim is not None), None)


def _price(column: ColumnProfile) -> Claim:
    if column.hints("unit price") or column.hints("typical") or column.number_share < 0.3:
        return None
    hinted = _HINTED + column.hints("estimate") if column.hints("price") else None
    return _first(_named(column, "price"), hinted, _BY_VALUE if column.currency else None)


def _looks_like_codes(column: ColumnProfile) -> bool:
    return column.variety > 0.9 and column.share(lambda text: re.fullmatch(r"(?=.*\d)[\w#-]{3,40}", text, re.A)) > 0.95


def _id(column: ColumnProfile) -> Claim:
    claim = _first(_named(column, "id"), _HINTED if column.hints("id") else None)
    if claim is not None:
        return claim if claim == 0 or column.variety > (0.3 if claim == 1 else 0.7) else None
    coded = not column.is_numeric or column.share(lambda text: text.isdigit() and (text[0] == "0" or len(text) > 11))
    unknown = not (column.meaning.concept or column.hints("postcode") or column.is_dated)
    return _BY_VALUE if coded and unknown and column.size >= 10 and _looks_like_codes(column) else None


def _date(column: ColumnProfile) -> Claim:
    if column.meaning.concept == "built" or (column.hints("year") and not column.is_spelt_date) or not column.is_dated:
        return None
    if column.hints("year") and column.meaning.concept not in ("year", "date") and not column.hints("sale"):
        return None
    hinted = _HINTED - column.hints("sale") if column.hints("date") and not column.hints("price") else None
    if hinted and not column.is_spelt_date and not re.search("dat|fecha|stamp|日期", column.header.lower()):
        hinted = None
    return _first(_named(column, "date"), hinted, _BY_VALUE if column.is_spelt_date else None)


def _angle(concept: str) -> Callable[[ColumnProfile], Claim]:
    def claim(column: ColumnProfile) -> Claim:
        rank = coordinate_claim(column.header, concept)
        return rank if rank is not None and column.share(lambda t: math.isfinite(read_angles([t])[0])) > 0.5 else None

    return claim


def coordinate_claim(header: str, concept: str) -> Claim:
    meaning = meaning_of(header)
    return meaning.rank if meaning.concept == concept else _HINTED if hints(header, concept) else None


def _position(column: ColumnProfile) -> Claim:
    def is_pair(text: str) -> bool:
        return len(re.findall(r"\d\.\d{3}", text)) == 2 and math.isfinite(read_pair(text)[0])

    return _first(_named(column, "position"), _BY_VALUE) if column.share(is_pair) > 0.7 else None


def _area(column: ColumnProfile) -> Claim:
    if not column.is_numeric:
        return None
    if is_floor_area(column.header):
        return _first(_named(column, "area"), 1)
    in_units = sum(count for amount, count in column.amounts if amount.unit in ("m²", "ft²")) > column.size / 2
    return _BY_VALUE if in_units and column.meaning.concept != "lot" and not column.hints("annex") else None


CLAIMS: dict[Role, Callable[[ColumnProfile], Claim]] = {
    Role.LATITUDE: _angle("latitude"),
    Role.LONGITUDE: _angle("longitude"),
    Role.POSITION: _position,
    Role.PRICE: _price,
    Role.DATE: _date,
    Role.YEAR: lambda column: _named(column, "year") if column.within(1970, 2100) else None,
    Role.MONTH: lambda column: _named(column, "month") if column.share(lambda t: read_month(t) <= 12) > 0.7 else None,
    Role.DAY: lambda column: _named(column, "day") if column.within(1, 31) else None,
    Role.ID: _id,
    Role.AREA: _area,
}


def best_claimant(role: Role, columns: Iterable[ColumnProfile], *, must_be_clear: bool = False) -> ColumnProfile | None:
    claims = [(claim, column) for column in columns if (claim := CLAIMS[role](column)) is not None]
    best = [column for claim, column in claims if claim == min(claim for claim, _ in claims)]
    if must_be_clear and len(best) > 1 and not best[0].cells.equals(best[1].cells):
        names = " and ".join(f"'{column.header}'" for column in best)
        raise HedonaError(f"The {role} could be in {names}. Choose one with --{role} COL.")
    return best[0] if best else None


def _is_prose(column: ColumnProfile) -> bool:
    def words(text: str) -> float:
        return len(re.findall(r"[^\W\d_]{2,}", text)) + len(re.findall(r"[\u3400-\u9fff]", text)) / 2

    if column.share(lambda text: words(text) >= 8) > 0.4 and len(column.counts) > 8:
        return True
    wordy = column.share(lambda text: words(text) >= 2)
    if column.hints("text") or column.meaning.concept == "description":
        return wordy > 0.3 and (column.variety > 0.05 or column.meaning.concept == "description")
    return wordy > 0.4 and column.variety > 0.3 and len(column.counts) > 20 and not column.hints("district")


def _is_constant(column: ColumnProfile) -> bool:
    return len({level_key(text_of(cell)) for cell in column.cells.unique().head(20)}) == 1


def _of_no_use(column: ColumnProfile) -> str:
    if not column.counts:
        return "it is empty"
    if len(column.counts) < 5 and _is_constant(column):
        return "it has one value throughout"
    if column.share(lambda text: re.match(r"https?://|www\.|\S+@\S+\.\w+$", text)) > 0.7:
        return "it holds web or mail addresses"
    if column.hints("contact") and len(column.counts) > 5:
        return "it holds phone numbers"
    counted = column.variety == 1 and column.within(0, 10 * len(column.cells)) and column.share(str.isdigit) == 1
    if counted and column.hints("index"):
        return "it numbers the rows"
    if column.variety > 0.7 and (_named(column, "id") is not None or column.hints("id")):
        return "it is another id"
    if column.is_spelt_date and not column.hints("year"):
        return "it is not the date of sale"
    if any(coordinate_claim(column.header, concept) in (0, 1) for concept in ("latitude", "longitude")):
        return "it is a coordinate without its pair, or a second one"
    return ""


def holds_numbers(column: ColumnProfile) -> bool:
    """Whether the cells are quantities, and not codes written in digits."""
    padded = column.share(lambda text: re.fullmatch(r"0\d+", text)) > 0.02
    return column.is_yes_no or (column.is_numeric and not padded and not column.hints("code"))


def _named_role(column: ColumnProfile) -> Role | None:
    if _named(column, "postcode") is not None or column.hints("postcode"):
        is_code = column.share(lambda text: not re.search(r"[.,]\d*[1-9]", text)) > 0.9
        if is_code and not column.hints("typical") and not column.hints("price"):
            return Role.POSTCODE
    if column.hints("deal"):
        return Role.DEAL
    if column.hints("green") and holds_numbers(column):
        return Role.GREEN
    is_code = column.hints("code") or " " not in words_of(column.header)
    if column.hints("district") and (not column.is_numeric or (is_code and column.share(str.isdigit) > 0.9)):
        return None if column.is_yes_no else Role.DISTRICT
    return None


def guess_attribute(column: ColumnProfile) -> tuple[Role, str]:
    """The role of a column that is none of the single ones, and the reason if it is left out."""
    if column.share(lambda text: PICTURE_PATH.search(text[-12:]) and "://" not in text) > 0.7:
        return Role.PICTURE, ""
    if reason := _of_no_use(column):
        return Role.IGNORE, reason
    if len(column.counts) <= _MAX_GRADES and detect_scheme(column.header, column.counts):
        return Role.CERTIFICATE, ""
    if column.is_spelt_date:
        return Role.NUMBER, ""
    parts = not column.is_numeric and infer_parts(column.counts)
    if not parts and not column.is_numeric and _is_prose(column):
        return Role.TEXT, ""
    if role := _named_role(column):
        return role, ""
    if holds_numbers(column):
        return Role.NUMBER, ""
    if column.variety > 0.9 and column.size >= 30 and (not parts or _looks_like_codes(column)):
        return Role.IGNORE, "nearly every cell differs, as a name or a code does"
    return Role.COMPOUND if parts else Role.CATEGORY, ""


def no_price_error(columns: list[ColumnProfile]) -> HedonaError:
    numeric = ", ".join(f"'{c.header}' (such as {next(iter(c.counts))})" for c in columns[:30] if c.is_numeric)
    if all(is_unnamed(column.header) for column in columns):
        return HedonaError(
            f"The file has no header. Name its {len(columns)} columns in order with --header, such as --header "
            f"rooms,area,price, or give their roles with --price COL and the like. Its numbers are in {numeric}."
        )
    for column in columns:
        if column.meaning.concept == "price":
            example = f"cells such as '{next(iter(column.counts))[:40]}'" if column.counts else "empty cells"
            return HedonaError(f"Column '{column.header}' has {example}, not prices. Name the prices with --price COL.")
    return HedonaError(
        f"No column looks like a price. Name it with --price COL. Columns of numbers: {numeric or 'none'}."
    )
