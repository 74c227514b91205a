"""What a sample of a column's cells looks like."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from hedona.tables.parsing.cells import count_texts, fold, spread
from hedona.tables.parsing.dates import readings_of
from hedona.tables.parsing.number_cells import YES_NO, Amount
from hedona.tables.parsing.numbers import amounts_in, commonest, shown_mark
from hedona.tables.parsing.units import measures
from hedona.tables.roles.headers import Meaning, hints, meaning_of

_SAMPLE = 1000


@dataclass(frozen=True)
class ColumnProfile:
    cells: pl.Series

    @property
    def header(self) -> str:
        return self.cells.name

    @property
    def meaning(self) -> Meaning:
        return meaning_of(self.header)

    def hints(self, hint: str) -> bool:
        return hints(self.header, hint)

    @cached_property
    def counts(self) -> dict[str, int]:
        """The sample's filled cells."""
        return count_texts(spread(self.cells, _SAMPLE))

    @cached_property
    def size(self) -> int:
        return sum(self.counts.values())

    def share(self, test: Callable[[str], object]) -> float:
        """The share of filled cells that pass a test, judged from a hundred or so distinct ones."""
        counts = list(self.counts.items())
        step = max(1, len(counts) // 100)
        tried = counts[:20] + [(text, count * step) for text, count in counts[20::step]]
        return sum(count for text, count in tried if test(text)) / max(1, sum(count for _, count in tried))

    @property
    def variety(self) -> float:
        """Distinct cells as a share of filled ones."""
        return len(self.counts) / max(1, self.size)

    @cached_property
    def amounts(self) -> list[tuple[Amount, int]]:
        return amounts_in(self.counts, money=self.hints("price"))

    @cached_property
    def number_share(self) -> float:
        return sum(count for _, count in self.amounts) / max(1, self.size - self.counts.get("None", 0))

    @cached_property
    def is_numeric(self) -> bool:
        """Nearly every cell is one number, and what follows it is a unit and not a distinction."""
        endings: Counter[str] = Counter()
        for amount, count in self.amounts:
            if amount.unit and not measures(amount.unit):
                endings[amount.unit[:3]] += count
        odd = sum(endings.values()) - max(endings.values(), default=0)
        words = len(self.counts) - len(self.amounts)
        enough = 0.5 if words <= 3 and len(self.amounts) >= 10 * words else 0.8
        return self.number_share >= enough and odd <= 0.02 * self.size

    @property
    def is_yes_no(self) -> bool:
        answers = {YES_NO.get(fold(text), {"0": 0.0, "1": 1.0}.get(text)) for text in self.counts}
        return answers == {0.0, 1.0}

    @cached_property
    def is_dated(self) -> bool:
        def legible(text: str) -> bool:
            days = readings_of(text)
            return math.isfinite(min(days) if isinstance(days, tuple) else days)

        return self.share(legible) >= 0.7

    @property
    def is_spelt_date(self) -> bool:
        """Dates that could not be taken for numbers."""
        return self.number_share < 0.5 and self.is_dated

    def within(self, low: float, high: float) -> bool:
        return sum(count for amount, count in self.amounts if low <= amount.value <= high) >= 0.7 * max(1, self.size)

    @cached_property
    def mark(self) -> str | None:
        return shown_mark(self.counts) if self.cells.dtype == pl.String and self.number_share >= 0.5 else None

    @property
    def currency(self) -> str:
        return commonest((amount.currency, count) for amount, count in self.amounts if amount.currency)
