"""How a market quotes its prices: in which currency, and for a whole home or for a period of renting it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.options.table import TableInputs
from hedona.core.spelling import spell
from hedona.tables.parsing.cells import count_texts, sample_cells
from hedona.tables.parsing.numbers import NumberFormat
from hedona.tables.parsing.units import CURRENCY_SPELT, PERIODS, split_header, words_of
from hedona.tables.roles.headers import meaning_of
from hedona.text.words import fold

SALE = "home"
# What a price's header, or a column of periods, says of each. "Night" and "day" are one period of a short let.
_PERIOD_WORDS = {
    "night": r"night|nacht|nuit|notte|noche|\bdaily\b|per day|\badr\b|晚",
    "week": r"week|\bpw\b|woche|semaine|settiman|semana|周租",
    "month": r"month|\bpcm\b|monat|\bmois\b|mensu|mensil|月租",
    "year": r"annual|annum|yearly|per year|jahres|annuel|annuo|anual|年租",
}
_RENT_HEADER = r"\brent(?:al|s)?\b|miete|loyer|affitto|alquiler|租"
# Only short lets have columns such as "minimum_nights" or "guests".
_SHORT_LET_HEADER = r"\bnights\b|^(?:max(?:imum)? )?(?:guests|accommodates|sleeps)$|cleaning fee|superhost"
_RENT_CELL = r"(?:for |to )?(?:rent|rental|let|letting|lease)|miete|a louer|affitto|alquiler|出租|整租"
_CURRENCY_HEADER = r"currency|wa?e?hrung|devise|valuta|moneda|币种"
_PERIOD_HEADER = r"(?:price|rent|rental) (?:period|frequency|type)|^(?:period|frequency)$"
# A column says something of the whole market if this share of its cells agree.
_MIN_SHARE_AGREEING = 0.9
_SAMPLE_SIZE = 200

_SYMBOLS = {"EUR": "€", "GBP": "£", "USD": "$", "CNY": "¥", "RMB": "¥", "YUAN": "¥", "INR": "₹"}
_CURRENCY = re.compile(r"[^\s\d]{1,6}")


@dataclass(frozen=True)
class Quotation:
    """What a price is: an amount of `currency`, paid for a home or, if it `is_rent`, for each `period`.

    The currency is a symbol or a code, as it is printed. The period is night, week, month or year. Either is empty
    where the table does not say.
    """

    currency: str = ""
    is_rent: bool = False
    period: str = ""

    @classmethod
    def from_headers(cls, price_header: str, prices: NumberFormat, headers: Sequence[str]) -> Self:
        """What the column of prices and the other columns' names say."""
        words = words_of(price_header)
        period = prices.unit.removeprefix("a ") if prices.unit in PERIODS else _period_in(words)
        is_rent = meaning_of(price_header).sense == "rent" or re.search(_RENT_HEADER, words) is not None
        names_a_sale = meaning_of(price_header).sense == "sale price"
        if not period and not names_a_sale and any(re.search(_SHORT_LET_HEADER, words_of(name)) for name in headers):
            period = "night"
        of_others = {split_header(name).currency for name in headers} - {""}
        currency = prices.currency or (of_others.pop() if len(of_others) == 1 else "")
        return cls(_symbol(currency), is_rent or bool(period), period)

    def with_cells_of(self, table: pl.DataFrame) -> Self:
        """With what a column says of nearly every row, such as a currency of EUR or a category of "To let"."""
        learned = self
        for cells in table.select(pl.col(pl.String)):
            header = words_of(cells.name)
            cell = _usual_cell(cells)
            if not learned.currency and re.search(_CURRENCY_HEADER, header) and _CURRENCY.fullmatch(cell):
                learned = replace(learned, currency=_symbol(cell))
            elif not learned.period and re.search(_PERIOD_HEADER, header) and _period_in(fold(cell)):
                learned = replace(learned, is_rent=True, period=_period_in(fold(cell)))
            elif re.fullmatch(_RENT_CELL, fold(cell)):
                learned = replace(learned, is_rent=True)
        return learned

    def settled_by(self, inputs: TableInputs, written_currency: str) -> Self:
        """With what the user said. `written_currency` is the one that the prices' own cells or header name."""
        settled = self
        if inputs.currency is not None:
            settled = replace(settled, currency=_checked_currency(inputs.currency.strip(), written_currency))
        if inputs.price_per is not None:
            if inputs.price_per not in (SALE, *_PERIOD_WORDS):
                choices = ", ".join([SALE, *_PERIOD_WORDS])
                raise HedonaError(f"{spell('price_per')} takes one of {choices}, not '{inputs.price_per}'.")
            is_rent = inputs.price_per != SALE
            settled = replace(settled, is_rent=is_rent, period=inputs.price_per if is_rent else "")
        return settled


def _period_in(words: str) -> str:
    return next((period for period, pattern in _PERIOD_WORDS.items() if re.search(pattern, words)), "")


def _usual_cell(cells: pl.Series) -> str:
    """The text that nearly all of a column's filled cells hold, or nothing."""
    sample = sample_cells(cells, _SAMPLE_SIZE)
    if sample.n_unique() > 1 + (1 - _MIN_SHARE_AGREEING) * len(sample):
        return ""
    text, count = next(iter(count_texts(sample).items()), ("", 0))
    return text if count >= _MIN_SHARE_AGREEING * len(sample) else ""


def _symbol(currency: str) -> str:
    """A code in capitals, or its symbol where that names one currency to most readers."""
    is_code = len(currency) == 3 and currency.isascii()
    return _SYMBOLS.get(currency.upper(), currency.upper() if is_code else currency)


def _checked_currency(given: str, written: str) -> str:
    if not _CURRENCY.fullmatch(given):
        raise HedonaError(f"{spell('currency')} takes a code or a symbol, such as EUR or £, not '{given}'.")
    # ¥ and 万 are read as yuan, but other currencies are written with them too.
    is_contradicted = written not in ("", "yuan") and CURRENCY_SPELT.get(fold(given), written) != written
    if is_contradicted:
        raise HedonaError(
            f"The prices are written in {written}, but {spell('currency')} says {given}. It only names the "
            "currency, and converts nothing."
        )
    return _symbol(given)
