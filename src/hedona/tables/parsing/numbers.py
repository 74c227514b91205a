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
from hedona.tables.parsing.cells import Cells, count_texts, filled, fold, map_cells, spread
from hedona.tables.parsing.number_cells import NUMBER_WORDS, Amount, read_amount
from hedona.tables.parsing.units import LAND_UNITS, conversion, measures

# What `NumberFormat.read` gives for a cell that is filled but of no use.
ILLEGIBLE, WRONG_UNIT = math.inf, -math.inf
_DOUBTFUL = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_PER_AREA = re.compile(r"m2|sqm|qm|sqft|ft2|平")
_SAMPLE = 1000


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

    def read(self, cells: Cells, header_unit: str = "", decimal: str | None = None) -> Floats:
        """Numbers in `unit`, NaN where blank. `header_unit` is that of cells that have none."""
        scale = conversion(header_unit, self.unit) or 1.0
        marks: list[str] = []

        def column_mark() -> str:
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
            return math.nan if cell in self.unknown else ILLEGIBLE if math.isinf(cell) else float(cell) * scale
        if (text := filled(cell)) is None:
            return math.nan
        if (amount := read_amount(text, self.money)) is None:
            word = fold(text)
            return math.nan if word == "none" else ILLEGIBLE if self.money else NUMBER_WORDS.get(word, ILLEGIBLE)
        factor = self._factor(amount, scale)
        if factor is None:
            return WRONG_UNIT
        value = amount.value
        if amount.doubtful and self._groups_thousands(amount, factor, decimal, column_mark):
            value = float(round(value * 1000))
        return math.nan if value in self.unknown else value * factor

    def _factor(self, amount: Amount, scale: float) -> float | None:
        if amount.currency and self.currency and amount.currency != self.currency:
            return None
        if not amount.unit:
            return scale
        if self.floor_area and amount.unit in LAND_UNITS:
            return None
        if self.money and amount.unit != self.unit and _PER_AREA.search(amount.unit):
            return None
        if measures(amount.unit) and not measures(self.unit):
            # The sales named no unit, so only its size can show that this is theirs.
            return 1.0 if self.smallest / 2 <= abs(amount.value) <= self.largest * 2 or amount.value == 0 else None
        return conversion(amount.unit, self.unit) if measures(amount.unit) else scale

    def _groups_thousands(
        self, amount: Amount, factor: float, decimal: str | None, column_mark: Callable[[], str]
    ) -> bool:
        if decimal:
            return amount.mark != decimal
        size = abs(amount.value) * factor
        small, large = (self.smallest / 10 <= reading <= self.largest * 10 for reading in (size, size * 1000))
        if small != large:
            return large
        if self.whole and not amount.value.is_integer():
            return True
        return amount.mark != column_mark()


def _texts(cells: Cells) -> Iterable[str]:
    sample = spread(cells, _SAMPLE).unique() if isinstance(cells, pl.Series) else cells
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
    amounts = [amount for text in texts if (amount := read_amount(text))]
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
    return other if (has_bare and is_padded) or any(amount.currency for amount in doubtful) else None


def amounts_in(counts: Mapping[str, int], money: bool = False) -> list[tuple[Amount, int]]:
    return [(amount, count) for text, count in counts.items() if (amount := read_amount(text, money))]


def commonest(weighted: Iterable[tuple[str, int]]) -> str:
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
    unit = commonest((amount.unit, n) for amount, n in amounts_in(count_texts(spread(cells, _SAMPLE))) if amount.unit)
    values = NumberFormat(unit=unit).read(cells)
    return np.where(np.isfinite(values), values, np.nan)
