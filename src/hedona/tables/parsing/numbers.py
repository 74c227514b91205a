"""Columns of numbers: which mark is the decimal one, which unit they are in, and what stands for unknown."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.tables.parsing.cells import Cells, count_texts, filled, map_cells, sample_cells
from hedona.tables.parsing.number_cells import NUMBER_WORDS, Amount, read_amount
from hedona.tables.parsing.units import LAND_UNITS, MULTIPLIERS, conversion, measures
from hedona.text.words import fold

# What `NumberFormat.read` gives for a cell that is filled but of no use.
ILLEGIBLE = math.inf
WRONG_UNIT = -math.inf

_DOUBTFUL = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_PER_AREA = re.compile(r"m2|sqm|qm|sqft|ft2|平")
_NUMBER_AS_PROGRAMS_WRITE_IT = r"^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$"
_SAMPLE_SIZE = 1000
# How far beyond the sales' sizes a value may lie: in a unit that they did not name, and as a reading of "1.250".
_UNIT_MARGIN = 2
_READING_MARGIN = 10


@dataclass(frozen=True)
class NumberFormat:
    """How the sales wrote a number. The range of their sizes settles whether a later "1.250" is 1250."""

    decimal: str = "."
    unit: str = ""
    currency: str = ""
    money: bool = False
    floor_area: bool = False
    smallest: float = 0.0
    largest: float = 0.0
    whole: bool = False
    unknown: tuple[float, ...] = ()

    @property
    def has_unknown_unit(self) -> bool:
        return bool(self.unit) and not measures(self.unit)

    def read(self, cells: Cells, header_unit: str = "", decimal: str | None = None) -> Floats:
        """Numbers in `unit`, NaN where blank. `header_unit` is that of cells that have none."""
        scale = conversion(header_unit, self.unit) or 1.0
        marks: list[str] = []

        def column_mark() -> str:
            """Worked out at most once, and only if some cell needs it."""
            if not marks:
                marks.append(shown_mark(_texts(cells)) or self.decimal)
            return marks[0]

        def rule(cell: Any) -> float:
            return self._read_cell(cell, scale, decimal, column_mark)

        if isinstance(cells, list):
            return map_cells(cells, rule, float)
        plain = _plain_numbers(cells)
        values: Floats = plain.to_numpy(writable=True)
        others = np.flatnonzero(~np.isfinite(values))
        if self.unknown:
            values[np.isin(values, self.unknown)] = np.nan
        values *= scale
        if len(others):
            values[others] = map_cells(cells.gather(others), rule, float)
        return values

    def _read_cell(self, cell: Any, scale: float, decimal: str | None, column_mark: Callable[[], str]) -> float:
        if isinstance(cell, int | float | Decimal):
            if cell in self.unknown:
                return math.nan
            return ILLEGIBLE if math.isinf(cell) else float(cell) * scale
        text = filled(cell)
        if text is None:
            return math.nan
        amount = read_amount(text, self.money)
        if amount is None:
            return self._read_word(fold(text))
        factor = self._factor(amount, scale)
        if factor is None:
            return WRONG_UNIT
        value = amount.value
        if amount.doubtful and self._groups_thousands(amount, factor, decimal, column_mark):
            value = float(round(value * 1000))
        return math.nan if value in self.unknown else value * factor

    def _read_word(self, word: str) -> float:
        if word in ("none", "no data"):
            return math.nan
        return ILLEGIBLE if self.money else NUMBER_WORDS.get(word, ILLEGIBLE)

    def _is_near_sales(self, size: float, margin: float) -> bool:
        return self.smallest / margin <= size <= self.largest * margin

    def _factor(self, amount: Amount, scale: float) -> float | None:
        """What turns an amount into `unit`, or None where it is in a unit or currency of another kind."""
        if amount.currency and self.currency and amount.currency != self.currency:
            return None
        if self.unit in MULTIPLIERS and amount.multiplier != 1:
            return scale / MULTIPLIERS[self.unit]  # a saved model took that word for its unit
        if self.money and self._has_another_word(amount):
            # It may be a remark, such as "negotiable", or a magnitude. Only the size can tell.
            is_ordinary = self._is_near_sales(abs(amount.value), _UNIT_MARGIN) and not _PER_AREA.search(amount.unit)
            return scale if is_ordinary else None
        if not amount.unit:
            return scale
        if self.floor_area and amount.unit in LAND_UNITS:
            return None
        if self.money and amount.unit != self.unit and _PER_AREA.search(amount.unit):
            return None
        if measures(amount.unit) and not measures(self.unit):
            # The sales named no unit, so only its size can show that this is theirs.
            return 1.0 if amount.value == 0 or self._is_near_sales(abs(amount.value), _UNIT_MARGIN) else None
        return conversion(amount.unit, self.unit) if measures(amount.unit) else scale

    def _has_another_word(self, amount: Amount) -> bool:
        """Whether an amount's word is not the column's, and one of the two is not understood."""
        if amount.unit == self.unit or measures(amount.unit):
            return False
        return bool(amount.unit) or (self.has_unknown_unit and amount.multiplier != 1)

    def _groups_thousands(
        self, amount: Amount, factor: float, decimal: str | None, column_mark: Callable[[], str]
    ) -> bool:
        """Whether the mark in a cell such as "1.250" groups thousands."""
        if decimal:
            return amount.mark != decimal
        size = abs(amount.value) * factor
        fits_as_decimals = self._is_near_sales(size, _READING_MARGIN)
        fits_as_thousands = self._is_near_sales(size * 1000, _READING_MARGIN)
        if fits_as_decimals != fits_as_thousands:
            return fits_as_thousands
        if self.whole and not amount.value.is_integer():
            return True
        return amount.mark != column_mark()


def _texts(cells: Cells) -> Iterable[str]:
    sample = sample_cells(cells, _SAMPLE_SIZE).unique() if isinstance(cells, pl.Series) else cells
    return [cell.strip() for cell in sample if isinstance(cell, str)]


def _plain_numbers(cells: pl.Series) -> pl.Series:
    """The cells that need no thought, such as 12, 1.5 or 1,5, and null for the rest."""
    if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
        return cells.cast(pl.Float64)
    if cells.dtype != pl.String:
        return pl.repeat(None, len(cells), dtype=pl.Float64, eager=True)
    numbers = cells.cast(pl.Int64, strict=False)
    if numbers.null_count() == cells.null_count():
        return numbers.cast(pl.Float64)
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count():
        numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return numbers.set(cells.str.contains(_DOUBTFUL).fill_null(False), None)


def shown_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark that a column's own cells give away, if they do."""
    amounts = [amount for amount in map(read_amount, texts) if amount]
    shown = Counter(amount.mark for amount in amounts if amount.mark and not amount.doubtful)
    doubtful = [amount for amount in amounts if amount.doubtful]
    if not doubtful:
        return max(sorted(shown), key=shown.__getitem__, default=None)
    mark = Counter(amount.mark for amount in doubtful).most_common(1)[0][0]
    other = "," if mark == "." else "."
    if shown:
        return mark if shown[mark] > shown[other] else other
    # Decimals would be padded in every cell or trimmed in every cell, so 980 beside 1.250 means thousands.
    has_bare = any(not amount.mark and 0 < abs(amount.value) < 1000 for amount in amounts)
    is_padded = any(round(amount.value * 1000) % 10 == 0 for amount in doubtful)
    is_money = any(amount.currency for amount in doubtful)  # which never has three decimals
    return other if (has_bare and is_padded) or is_money else None


def amounts_in(counts: Mapping[str, int], money: bool = False) -> list[tuple[Amount, int]]:
    """The cells that are one number, each with its count."""
    amounts = ((read_amount(text, money), count) for text, count in counts.items())
    return [(amount, count) for amount, count in amounts if amount]


def commonest(weighted: Iterable[tuple[str, int]]) -> str:
    """The text with the largest total weight. A tie goes to the first in the alphabet."""
    totals: Counter[str] = Counter()
    for text, count in weighted:
        totals[text] += count
    return max(sorted(totals), key=totals.__getitem__, default="")


def with_range(form: NumberFormat, values: Floats) -> NumberFormat:
    """Note the sizes that the sales' values have, leaving out a few strays at each end."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if not len(sizes):
        return form
    smallest, largest = np.quantile(sizes, [0.001, 0.999], method="nearest")
    return replace(form, smallest=float(smallest), largest=float(largest), whole=bool((sizes % 1 == 0).all()))


def read_numbers(cells: pl.Series) -> Floats:
    """Any column as numbers in its commonest unit, NaN where a cell is not one."""
    amounts = amounts_in(count_texts(sample_cells(cells, _SAMPLE_SIZE)))
    unit = commonest((amount.unit, count) for amount, count in amounts if amount.unit)
    values = NumberFormat(unit=unit).read(cells)
    return np.where(np.isfinite(values), values, np.nan)


def restore_numbers(table: pl.DataFrame) -> pl.DataFrame:
    """A table that was read as text, with the columns that can only be numbers as numbers again, to be written out.

    Codes with leading zeros or over 15 digits stay text, and so does 1.250 where it could mean thousands.
    """
    return pl.DataFrame([_as_numbers(cells) for cells in table])


def _as_numbers(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String or not cells.str.contains(_NUMBER_AS_PROGRAMS_WRITE_IT).all():
        return cells
    with_decimals = cells.filter(cells.str.contains(".", literal=True))
    if with_decimals.is_empty():
        return cells.cast(pl.Int64)
    return cells if with_decimals.str.contains(_DOUBTFUL).all() else cells.cast(pl.Float64)
