"""Which columns measure greenness, in which direction, and at what scale."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.core.spelling import spell
from hedona.tables.parsing.units import words_of
from hedona.tables.roles.matching import find_column
from hedona.text.certificates import detect_scheme, scheme_of
from hedona.text.words import NO_WORDS

MIN_PLACE_SCALE_M = 1000.0
# Location is controlled at this many times the radius that a column was measured over.
COARSER = 4

ENERGY_USE = (
    r"kwh|\b(?:epi|epc|ber|dpe|ges|sap|co ?2|carbon|eui)\b|energ|emission|effizienz|efficien|verbrauch|consom|consum"
    r"|能耗|能效|节能"
)
_HEAT = r"\blst\b|surface temp|heat island|地表温度"
_PARK = r"\bparks? (?:k?m|dist\w*)\b|\bdist\w* .*\bparks?\b|^d (?:to )?parks?\b|公园距离|距.*公园"
_LESS_IS_GREENER = (
    rf"{_HEAT}|\bdist(?:ance|anz|anza|ancia)?\b|entfernung|距|^parks? k?m$|^d (?:to )?park"
    r"|kwh|\b(?:epi|co ?2|carbon|eui|noise)\b|emission|verbrauch|consom|consum|energy use|pollut|能耗"
)
_OF_THE_BUILDING = r"solar|photovolt|roof|\bgreen (?:energy|water|materials|label|building|cert\w*)"
_NO = {*NO_WORDS, "none", "0"}


@dataclass(frozen=True)
class Attribute:
    """A column that measures greenness.

    `unit` is one step towards greener, in the column's own terms. `scale_m` is None unless it is a fact of place.
    """

    name: str
    unit: float
    per: str
    levels: tuple[str, ...]
    scale_m: float | None

    def steps(self, homes: Homes) -> Floats:
        return homes.columns[self.name].values / self.unit

    def spell(self, steps: Floats) -> list[str | None]:
        """As the user would write them."""
        return [None if np.isnan(step) else self._spell_one(step) for step in steps]

    def _spell_one(self, step: float) -> str:
        if self.levels:
            return self.levels[int(step)]
        return f"{step * self.unit:z.6g}"


def says(name: str, pattern: str) -> bool:
    return re.search(pattern, words_of(name)) is not None


def is_certificate(column: Column) -> bool:
    """Grades of condition or quality have levels too, and are not green."""
    return Tag.CERTIFICATE in column.tags


def is_green(name: str, column: Column) -> bool:
    tagged = not column.tags.isdisjoint({Tag.GREEN, Tag.CERTIFICATE})
    return column.kind is Kind.NUMBER and (tagged or says(name, f"{_HEAT}|{_PARK}"))


def is_of_place(name: str, column: Column) -> bool:
    if column.modality in ("surroundings", "street", "aerial"):
        return True
    return is_green(name, column) and not (column.levels or column.modality == "text" or says(name, _OF_THE_BUILDING))


def describe(name: str, column: Column) -> Attribute:
    """The unit is a level, a yes, or else the power of ten nearest to the column's spread."""
    known = column.values[~column.missing]
    scale_m = None
    if is_of_place(name, column):
        radius = re.search(r"(\d+) ?m$", words_of(name))
        scale_m = max(MIN_PLACE_SCALE_M, COARSER * float(radius[1]) if radius else 0)
    if column.levels:
        return Attribute(name, 1.0, "step", column.levels, None)
    if np.isin(known, (0, 1)).all():
        return Attribute(name, 1.0, "claim" if column.modality == "text" else "yes", (), scale_m)
    size = 10.0 ** round(math.log10(known.std() or 1))
    if column.modality != "attributes" or says(name, r"\b(?:ndvi|gvi)\b"):
        size = {"°C": 1.0, "m": 100.0}.get(column.unit, 0.1 if np.abs(known).max() <= 1 else size)
    unit = -size if says(name, _LESS_IS_GREENER) or (scale_m and column.unit in ("m", "km")) else size
    amount = f"{size:g} {column.unit}".strip()
    return Attribute(name, unit, f"{amount} {'more' if unit > 0 else 'less'}", (), scale_m)


def _ordered(column: Column, levels: tuple[str, ...]) -> Column:
    """A category as the ranks of its grades, or without `levels`, as 1 for yes and 0 for no."""
    labels = set(column.values) - {None}
    ranks = {label: scheme_of(levels).rank(label) if levels else label.casefold() not in _NO for label in labels}
    values = np.array([ranks.get(label) for label in column.values], float)
    return Column(Kind.NUMBER, values, tags=frozenset({Tag.CERTIFICATE} if levels else ()), levels=levels)


def describe_any(name: str, column: Column) -> Attribute:
    """For a column that a user names, which may be a category."""
    if column.kind is Kind.NUMBER and not column.missing.all():
        return describe(name, column)
    labels = set(column.values) - {None} if column.kind is Kind.CATEGORY else set()
    scheme = detect_scheme(name, labels, is_named=True)
    if scheme or (len(labels) == 2 and sum(label.casefold() in _NO for label in labels) == 1):
        return describe(name, _ordered(column, scheme.levels if scheme else ()))
    raise HedonaError(
        f"'{name}' has no order from less to more green. "
        "An attribute holds numbers, yes and no, or a certificate's grades. "
        f"Give any other order with {spell('scale')}."
    )


def with_ordered(homes: Homes, attributes: Iterable[Attribute]) -> Homes:
    """The homes with numbers in place of those attributes that were read as categories."""
    unordered = [each for each in attributes if homes.columns[each.name].kind is Kind.CATEGORY]
    return homes.with_columns({each.name: _ordered(homes.columns[each.name], each.levels) for each in unordered})


def resolve(names: Sequence[str], homes: Homes) -> list[str]:
    """The columns that a user means."""
    headers = [name for name in homes.columns if not name.startswith("@")]
    return list(dict.fromkeys(find_column(name, headers) for name in names))


def green_columns(homes: Homes) -> list[str]:
    """Certificates come first. A grade in the text counts only where the table has no certificate."""
    found = {name: column for name, column in homes.columns.items() if is_green(name, column)}
    recorded = any(is_certificate(column) and column.modality != "text" for column in found.values())
    varied = [
        name
        for name, column in found.items()
        if len(np.unique(column.values[~column.missing])) > 1
        and not (recorded and column.levels and column.modality == "text")
    ]
    return sorted(varied, key=lambda name: not found[name].levels)
