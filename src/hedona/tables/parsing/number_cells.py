"""One cell that holds a number, with whatever is written around it: "CHF 1 850.–", "230万", "3½", "77 m²"."""

import math
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from hedona.tables.parsing.units import CURRENCY_SPELT, MEASURE_SPELT, MULTIPLIERS
from hedona.text.words import NO_WORDS, YES_WORDS, fold

YES_NO = dict.fromkeys(YES_WORDS, 1.0) | dict.fromkeys(NO_WORDS, 0.0)
NUMBER_WORDS = YES_NO | dict.fromkeys(["studio", "ground", "ground floor", "eg", "erdgeschoss", "rdc"], 0.0)
_FRACTIONS = str.maketrans({"½": " 1/2", "¼": " 1/4", "¾": " 3/4", "−": "-", "–": "-", "—": "-", "’": "'", "´": "'"})
_MAX_CELL_CHARACTERS = 80
_CELL = re.compile(
    r"""
    (?P<before> [^\d]{0,24}? )
    (?P<sign> [-+]? )
    (?P<digits>
        \d{1,3} (?:[ ']\d{3})+ (?!\d) (?:[.,]\d+)?  # 1 250 000 or 1'250.50
        | \d+ (?:[.,]\d+)*                          # 1250 or 1.250,50
        | (?<![a-z]) [.,]\d+                        # .5, but not Fr.5
    )
    (?P<power> e[-+]?\d{1,3} )?
    (?: [ ] (?P<fraction> [13]/[24] ) )?
    (?: [.,]-{1,2} )?                               # 1850.- has no cents
    (?P<after> (?: \D | (?<=[mtd^])[23] ){0,32} )   # no digits, but for m2 and the like
    """,
    re.VERBOSE,
)
# Digits grouped by a mark: in threes, or in the Indian way, as in 12,50,000.
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:(?:\{mark}\d{{3}})+|(?:\{mark}\d\d)+\{mark}\d{{3}})") for mark in ".,"}
_HEDGES = re.compile(
    r"\b(?:ca|circa|approx|about|from|ab|env|environ|aprox|desde|amv|asking|price|guide|offers?|over|oiro|oieo)\b"
    r"|[~≈:.\s'=\"]|约"
)
_MULTIPLIER = re.compile(rf"({'|'.join(sorted(MULTIPLIERS, key=len, reverse=True))})(?![a-z米])\.?")
_CURRENCY = re.compile(rf"({'|'.join(map(re.escape, sorted(CURRENCY_SPELT, key=len, reverse=True)))})(?![a-z])\.?")


class Digits(NamedTuple):
    """The value of digits and marks, the decimal mark that they imply, and whether that is in doubt."""

    value: float
    mark: str
    doubtful: bool


class Margins(NamedTuple):
    """What stands around a number's digits."""

    sign: float
    multiplier: float
    currency: str
    unit: str


class Amount(NamedTuple):
    """A cell's number, with its currency and unit.

    `value` takes a lone mark as the decimal one. Where it may group thousands instead, `doubtful` is set.
    """

    value: float
    mark: str  # the decimal mark that the cell shows, or the doubtful one
    doubtful: bool
    currency: str
    unit: str  # a known measure's name, or else whatever follows the number
    multiplier: float = 1.0  # that of a word such as "million", which `value` includes


def read_digits(digits: str) -> Digits | None:
    """Digits with their marks as a number, or None where the marks make no sense, as in 1.2.3."""
    bare = digits.replace(" ", "").replace("'", "")
    place = max(bare.rfind("."), bare.rfind(","))
    if place < 0:
        return Digits(float(bare), "", doubtful=False)
    last_mark = bare[place]
    other_mark = "," if last_mark == "." else "."
    whole = bare[:place]
    decimals = bare[place + 1 :]
    if last_mark in whole:  # a mark that is repeated groups thousands
        if not _GROUPED[last_mark].fullmatch(bare):
            return None
        return Digits(float(bare.replace(last_mark, "")), other_mark, doubtful=False)
    if other_mark in whole and not _GROUPED[other_mark].fullmatch(whole):
        return None
    value = float(f"{whole.replace(other_mark, '')}.{decimals}")
    return Digits(value, last_mark, doubtful=_GROUPED[last_mark].fullmatch(digits) is not None)


@lru_cache(maxsize=1024)
def _read_margins(before: str, after: str, money: bool) -> Margins | None:
    """None where something other than a hedge or a currency stands before the number."""
    before = _HEDGES.sub("", before)
    after = after.strip(' "+')
    sign = 1.0
    if before.startswith("(") and after.endswith(")"):  # an accountant's minus
        before = before[1:]
        after = after[:-1]
        sign = -1.0
    if after == "-" and not money:
        after = ""
        sign = -1.0
    if before.startswith("-"):
        before = before[1:]
        sign = -1.0
    if before and before not in CURRENCY_SPELT:
        return None
    currency = CURRENCY_SPELT.get(before, "")
    multiplier, after = _split_multiplier(after, money or bool(currency))
    named = _CURRENCY.match(after)
    if named:
        currency = CURRENCY_SPELT[named[1]]
        after = after[named.end() :]
    unit = after.replace(" ", "").replace(".", "")
    return Margins(sign, multiplier, currency, MEASURE_SPELT.get(unit, unit))


def _split_multiplier(after: str, money: bool) -> tuple[float, str]:
    """The multiplier that follows a number, and the text after it. A lone "m" is millions only of money."""
    named = _MULTIPLIER.match(after)
    if named:
        return MULTIPLIERS[named[1]], after[named.end() :].lstrip()
    if re.match(r"m(?![a-z0-9^])", after):
        rest = after[1:].lstrip()
        if money or _CURRENCY.match(rest):
            return 1e6, rest
    return 1.0, after


def read_amount(text: str, money: bool = False) -> Amount | None:
    """A cell as one number, or None where it is not one. In `money`, "1.2m" is millions and not metres."""
    if len(text) > _MAX_CELL_CHARACTERS:
        return None
    plain = text.lower() if text.isascii() else fold(text.translate(_FRACTIONS)).strip()
    if plain == "1/2" and "½" in text:
        plain = "0 1/2"
    cell = _CELL.fullmatch(plain)
    if cell is None:
        return None
    digits = read_digits(cell["digits"])
    margins = _read_margins(cell["before"], cell["after"], money)
    if digits is None or margins is None:
        return None

    value = digits.value
    if cell["fraction"]:
        numerator, denominator = cell["fraction"].split("/")
        value += int(numerator) / int(denominator)
    if cell["power"]:
        value = float(Decimal(repr(value)).scaleb(int(cell["power"][1:])))
    if margins.multiplier != 1:
        value = round(value * margins.multiplier, 6)  # or 1.1 million would not be a whole number
    value *= -margins.sign if cell["sign"] == "-" else margins.sign
    if not math.isfinite(value):
        return None
    doubtful = digits.doubtful and not cell["power"]
    return Amount(value, digits.mark, doubtful, margins.currency, margins.unit, margins.multiplier)
