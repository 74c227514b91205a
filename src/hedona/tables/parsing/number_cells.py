"""One cell that holds a number, with whatever is written around it: "CHF 1 850.–", "230万", "3½", "77 m²"."""

import math
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from hedona.tables.parsing.cells import fold
from hedona.tables.parsing.units import CURRENCY_SPELT, MEASURE_SPELT, MULTIPLIERS

YES_NO = {
    **dict.fromkeys(["yes", "y", "true", "t", "ja", "j", "wahr", "oui", "vrai", "si", "vero", "是", "有"], 1.0),
    **dict.fromkeys(["no", "n", "false", "f", "nein", "falsch", "non", "faux", "falso", "否", "无"], 0.0),
}
NUMBER_WORDS = YES_NO | dict.fromkeys(["studio", "ground", "ground floor", "eg", "erdgeschoss", "rdc"], 0.0)
_FRACTIONS = str.maketrans({"½": " 1/2", "¼": " 1/4", "¾": " 3/4", "−": "-", "–": "-", "—": "-", "’": "'", "´": "'"})
_CELL = re.compile(
    r"(?P<before>[^\d]{0,24}?)(?P<sign>[-+]?)"
    r"(?:(?P<digits>\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![a-z])[.,]\d+)(?P<power>e[-+]?\d{1,3})?"
    r"(?: (?P<fraction>[13]/[24]))?)(?:[.,]-{1,2})?(?P<after>(?:\D|(?<=[mtd^])[23]){0,32})"
)
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:(?:\{mark}\d{{3}})+|(?:\{mark}\d\d)+\{mark}\d{{3}})") for mark in ".,"}
_HEDGES = re.compile(
    r"\b(?:ca|circa|approx|about|from|ab|env|environ|aprox|desde|amv|asking|price|guide|offers?|over|oiro|oieo)\b"
    r"|[~≈:.\s'=\"]|约"
)
_MULTIPLIER = re.compile(rf"({'|'.join(sorted(MULTIPLIERS, key=len, reverse=True))})(?![a-z米])\.?")
_CURRENCY = re.compile(rf"({'|'.join(map(re.escape, sorted(CURRENCY_SPELT, key=len, reverse=True)))})(?![a-z])\.?")


class Amount(NamedTuple):
    """`value` takes a lone mark as the decimal one. Where it may group thousands instead, `doubtful` is set."""

    value: float
    mark: str  # the decimal mark that the cell shows, or the doubtful one
    doubtful: bool
    currency: str
    unit: str  # a known measure's name, or else whatever follows the number


def read_digits(digits: str) -> tuple[float, str, bool] | None:
    """The value of digits and marks, the decimal mark that they imply, and whether that is in doubt."""
    bare = digits.replace(" ", "").replace("'", "")
    place = max(bare.rfind("."), bare.rfind(","))
    if place < 0:
        return float(bare), "", False
    mark, whole, tail = bare[place], bare[:place], bare[place + 1 :]
    other = "," if mark == "." else "."
    if mark in whole:
        return (float(bare.replace(mark, "")), other, False) if _GROUPED[mark].fullmatch(bare) else None
    if other in whole and not _GROUPED[other].fullmatch(whole):
        return None
    return float(f"{whole.replace(other, '')}.{tail}"), mark, _GROUPED[mark].fullmatch(digits) is not None


@lru_cache(maxsize=1024)
def _read_margins(before: str, after: str, money: bool) -> tuple[float, str, str] | None:
    """The multiplier, the currency and the unit that stand around a number."""
    before, after, factor = _HEDGES.sub("", before), after.strip(' "+'), 1.0
    if before.startswith("(") and after.endswith(")"):
        before, after, factor = before[1:], after[:-1], -1.0
    if after == "-" and not money:
        after, factor = "", -1.0
    if before.startswith("-"):
        before, factor = before[1:], -1.0
    if before and before not in CURRENCY_SPELT:
        return None
    currency = CURRENCY_SPELT.get(before, "")
    if multiplier := _MULTIPLIER.match(after):
        factor, after = factor * MULTIPLIERS[multiplier[1]], after[multiplier.end() :].lstrip()
    elif re.match(r"m(?![a-z0-9^])", after) and (money or currency or _CURRENCY.match(after[1:].lstrip())):
        factor, after = factor * 1e6, after[1:].lstrip()
    if named := _CURRENCY.match(after):
        currency, after = CURRENCY_SPELT[named[1]], after[named.end() :]
    unit = after.replace(" ", "").replace(".", "")
    return factor, currency, MEASURE_SPELT.get(unit, unit)


def read_amount(text: str, money: bool = False) -> Amount | None:
    """None where the cell is not one number. In `money`, "1.2m" is millions and not metres."""
    if len(text) > 80:
        return None
    plain = text.lower() if text.isascii() else fold(text.translate(_FRACTIONS)).strip()
    cell = _CELL.fullmatch("0 1/2" if plain == "1/2" and "½" in text else plain)
    if cell is None:
        return None
    digits, margins = read_digits(cell["digits"]), _read_margins(cell["before"], cell["after"], money)
    if digits is None or margins is None:
        return None
    (value, mark, doubtful), (factor, currency, unit) = digits, margins
    if cell["fraction"]:
        value += int(cell["fraction"][0]) / int(cell["fraction"][2])
    if cell["power"]:
        value, doubtful = float(Decimal(repr(value)).scaleb(int(cell["power"][1:]))), False
    if abs(factor) != 1:
        value, factor = round(value * abs(factor), 6), math.copysign(1, factor)
    value *= -factor if cell["sign"] == "-" else factor
    return Amount(value, mark, doubtful, currency, unit) if math.isfinite(value) else None
