"""Units of area, length, time and money as people write them."""

import re
from functools import lru_cache
from typing import NamedTuple

from hedona.text.words import CURRENCIES, fold

SQUARE_METRES, SQUARE_FEET = "m²", "ft²"
PERIODS = ("a week", "a month", "a year")
LAND_UNITS = frozenset({"acre", "ha", "亩"})

# name: (what it measures, its size, its spellings without spaces or dots)
_MEASURES = {
    SQUARE_METRES: (
        "area",
        1.0,
        "m2 m^2 sqm qm mq sqmt sqmetres sqmeters squaremetres squaremeters metressquared meterssquared quadratmeter "
        "metrescarres metriquadri metroscuadrados 平米 平方米 平方 平",
    ),
    SQUARE_FEET: ("area", 0.09290304, "ft2 ft^2 sqft sf sqfeet squarefeet squarefoot squareft 平方英尺"),
    "yd²": ("area", 0.83612736, "yd2 sqyd sqyds sqyards squareyards"),
    "acre": ("area", 4046.8564224, "ac acre acres"),
    "ha": ("area", 10_000.0, "ha hectare hectares hektar 公顷"),
    "亩": ("area", 10_000 / 15, "亩"),
    "m": ("length", 1.0, "m metres meters meter metri metros 米"),
    "km": ("length", 1000.0, "km 公里 千米"),
    "ft": ("length", 0.3048, "ft feet"),
    "mi": ("length", 1609.344, "mi mile miles"),
    "a week": ("period", 365.25 / 7, "pw p/w /week /wk perweek aweek weekly /woche /semaine /周"),
    "a month": (
        "period",
        12.0,
        "pcm pm p/m /month /mo /mth permonth amonth monthly /monat promonat mtl /mois parmois /mese almese /mes almes "
        "/月 每月",
    ),
    "a year": ("period", 1.0, "pa p/a /year /yr peryear perannum ayear /jahr projahr /an paran /anno /ano /年"),
}
MULTIPLIERS = {
    **dict.fromkeys(["k", "tsd", "thousand", "千"], 1e3),
    **dict.fromkeys(["万", "萬"], 1e4),
    **dict.fromkeys(["mio", "mn", "mln", "million", "millions", "millionen", "milioni", "millones"], 1e6),
    **dict.fromkeys(["百万", "百萬"], 1e6),
    **dict.fromkeys(["lakh", "lakhs", "lac", "lacs"], 1e5),
    **dict.fromkeys(["crore", "crores", "cr", "千万", "千萬"], 1e7),
    **dict.fromkeys(["亿", "億"], 1e8),
    **dict.fromkeys(["billion", "bn", "mrd", "milliard", "milliards", "milliarden", "miliardi"], 1e9),
}

_KINDS = {name: kind for name, (kind, _, _) in _MEASURES.items()}
_SIZES = {name: size for name, (_, size, _) in _MEASURES.items()}
MEASURE_SPELT = {text: name for name, (_, _, texts) in _MEASURES.items() for text in texts.split()}
CURRENCY_SPELT = {text: name for name, texts in CURRENCIES.items() for text in texts.split()}

# Only spellings that cannot be a word of the header itself, as "m", "ha" or "fr" could.
_IN_HEADER = re.compile(
    r"(?<![a-z])(?:m ?2|sq ?(?:m|ft|feet)|qm|mq|ft ?2|sf|square (?:met(?:re|er)s|f[eo]{2}t)|met(?:re|er)s squared"
    r"|acres?|hectares?|km|miles|chf|eur|euros?|usd|gbp|cny|rmb|yuan)(?![a-z0-9])|[$€£¥]|平方米|平米|万?元$"
)


class HeaderParts(NamedTuple):
    """A header's words without its units, and the measure and the currency that it names."""

    words: str
    unit: str
    currency: str


def measures(unit: str) -> str:
    """What a unit measures: "area", "length", "period", or nothing for an unknown one."""
    return _KINDS.get(unit, "")


def conversion(unit: str, target: str) -> float | None:
    """The factor from `unit` to `target`, or None where they measure different things."""
    if not measures(unit) or not measures(target):
        return 1.0
    if measures(unit) != measures(target):
        return None
    return _SIZES[unit] / _SIZES[target]


@lru_cache(maxsize=4096)
def words_of(header: str) -> str:
    """A header as lower-case words: "GrLivArea_(m²)" gives "gr liv area m2"."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", header)
    return " ".join(re.findall(r"[^\W_]+|[$€£¥%/#]", fold(parted)))


@lru_cache(maxsize=4096)
def split_header(header: str) -> HeaderParts:
    """A header taken apart: "Area in m²" gives "area" and "m²"."""
    words = words_of(header)
    found = [text.replace(" ", "") for text in _IN_HEADER.findall(words)]
    measure = next((MEASURE_SPELT[text] for text in found if text in MEASURE_SPELT), "")
    currency = next((CURRENCY_SPELT[text] for text in found if text in CURRENCY_SPELT), "")
    other_words = " ".join(_IN_HEADER.sub(" ", words).split())
    return HeaderParts(other_words.removesuffix(" in"), measure, currency)
