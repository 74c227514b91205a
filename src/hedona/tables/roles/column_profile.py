"""What a sample of a column's cells looks like."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from hedona.core.arrays import Floats
from hedona.tables.parsing.cells import count_texts, sample_cells
from hedona.tables.parsing.compounds import infer_parts
from hedona.tables.parsing.dates import may_be_date
from hedona.tables.parsing.number_cells import YES_NO, Amount
from hedona.tables.parsing.numbers import amounts_in, commonest, read_numbers, shown_mark
from hedona.tables.parsing.units import measures
from hedona.tables.roles.headers import Meaning, hints, meaning_of
from hedona.text.words import fold

# Shares of a column's cells. Real columns have stray cells, so no test asks for all.
MOST = 0.7
NEARLY_ALL = 0.9

_SAMPLE_SIZE = 1000
_ROWS_COMPARED = 2000
_COMMONEST_TRIED = 20
_OTHERS_TRIED = 100
_EXAMPLE_CHARACTERS = 40

_MIN_SHARE_NUMBERS = 0.8
# Half is enough where the rest is a few set phrases, such as "on request", beside many different numbers.
_MIN_SHARE_NUMBERS_BESIDE_PHRASES = 0.5
_MAX_SET_PHRASES = 3
_MIN_NUMBERS_PER_PHRASE = 10
_MAX_SHARE_ODD_ENDINGS = 0.02  # "12a" beside "12b" is a code
_MAX_SHARE_PADDED = 0.02  # so is "007"
_MIN_SHARE_CODES = 0.95
_CODE = re.compile(r"(?=.*\d)[\w#.:-]{3,40}", re.ASCII)
_ANSWERS = YES_NO | {"0": 0.0, "1": 1.0}


@dataclass(frozen=True)
class ColumnProfile:
    """A column's header and cells, with the facts about them that the rules for roles ask for."""

    cells: pl.Series

    @property
    def header(self) -> str:
        return self.cells.name

    @property
    def meaning(self) -> Meaning:
        return meaning_of(self.header)

    def is_named(self, sense: str, *, misspelt: bool = False) -> bool:
        """Whether the whole header is one of the vocabulary's names for `sense`."""
        return self.meaning.sense == sense and self.meaning.misspelt == misspelt

    def hints(self, hint: str) -> bool:
        """Whether part of the header matches one of the vocabulary's hints."""
        return hints(self.header, hint)

    @cached_property
    def counts(self) -> dict[str, int]:
        """The sample's filled cells, commonest first."""
        return count_texts(sample_cells(self.cells, _SAMPLE_SIZE))

    @cached_property
    def rows(self) -> pl.Series:
        """The cells of a sample of rows, which is the same for every column of a table."""
        return self.cells.gather_every(1 + len(self.cells) // _ROWS_COMPARED)

    @cached_property
    def numbers(self) -> Floats:
        """Those rows as numbers, NaN where a cell is not one."""
        return read_numbers(self.rows)

    @cached_property
    def size(self) -> int:
        """The number of filled cells in the sample."""
        return sum(self.counts.values())

    @property
    def example(self) -> str:
        """The start of the commonest cell, for a message."""
        return next(iter(self.counts), "")[:_EXAMPLE_CHARACTERS]

    @cached_property
    def _tried(self) -> list[tuple[str, int]]:
        """The commonest cells and a regular sample of the others, each with the number that it stands for."""
        counts = list(self.counts.items())
        step = max(1, len(counts) // _OTHERS_TRIED)
        others = [(text, count * step) for text, count in counts[_COMMONEST_TRIED::step]]
        return counts[:_COMMONEST_TRIED] + others

    def share(self, test: Callable[[str], object]) -> float:
        """The share of filled cells that pass a test, judged from a hundred or so distinct ones."""
        passed = sum(count for text, count in self._tried if test(text))
        total = sum(count for _, count in self._tried)
        return passed / max(1, total)

    @property
    def variety(self) -> float:
        """Distinct cells as a share of filled ones."""
        return len(self.counts) / max(1, self.size)

    @cached_property
    def amounts(self) -> list[tuple[Amount, int]]:
        """The cells that are one number, each with its count."""
        # Two dots in front guard a code from a spreadsheet.
        counts = {text: count for text, count in self.counts.items() if not text.startswith("..")}
        return amounts_in(counts, money=self.hints("price"))

    @cached_property
    def number_share(self) -> float:
        """The share of cells that are one number. "None" counts for neither side: it is a level, or a blank."""
        numbers = sum(count for _, count in self.amounts)
        return numbers / max(1, self.size - self.counts.get("None", 0))

    @cached_property
    def is_numeric(self) -> bool:
        """Whether nearly every cell is one number, and what follows it is a unit and not a distinction."""
        endings: Counter[str] = Counter()
        for amount, count in self.amounts:
            if amount.unit and not measures(amount.unit):
                endings[amount.unit[:3]] += count  # so that "room" and "rooms" are one ending
        odd_endings = endings.total() - max(endings.values(), default=0)
        if odd_endings > _MAX_SHARE_ODD_ENDINGS * self.size:
            return False
        phrases = len(self.counts) - len(self.amounts)
        if phrases <= _MAX_SET_PHRASES and len(self.amounts) >= _MIN_NUMBERS_PER_PHRASE * phrases:
            return self.number_share >= _MIN_SHARE_NUMBERS_BESIDE_PHRASES
        return self.number_share >= _MIN_SHARE_NUMBERS

    @cached_property
    def is_yes_no(self) -> bool:
        answers = {_ANSWERS.get(fold(text)) for text in self.counts}
        return answers == {0.0, 1.0}

    @property
    def holds_quantities(self) -> bool:
        """Whether the cells are quantities, and not codes written in digits."""
        if self.is_yes_no:
            return True
        is_padded = self.share(lambda text: re.fullmatch(r"0\d+", text)) > _MAX_SHARE_PADDED
        return self.is_numeric and not is_padded and not self.hints("code")

    @property
    def has_distinct_codes(self) -> bool:
        """Whether nearly every cell is a different run of letters and digits, such as "A-1042"."""
        return self.variety > NEARLY_ALL and self.has_codes

    @property
    def has_codes(self) -> bool:
        return self.share(_CODE.fullmatch) > _MIN_SHARE_CODES

    @cached_property
    def compound_parts(self) -> tuple[str, ...]:
        """The labels of the numbers, if the cells hold numbers among words."""
        return () if self.is_numeric else infer_parts(self.counts)

    @cached_property
    def is_dated(self) -> bool:
        return self.share(may_be_date) >= MOST

    @property
    def is_spelt_date(self) -> bool:
        """Whether the cells are dates that could not be taken for numbers."""
        return self.number_share < 0.5 and self.is_dated

    def within(self, low: float, high: float) -> bool:
        """Whether most cells are numbers from `low` to `high`."""
        inside = sum(count for amount, count in self.amounts if low <= amount.value <= high)
        return inside >= MOST * max(1, self.size)

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark, if the cells are numbers written as text and give it away."""
        if self.cells.dtype != pl.String or self.number_share < 0.5:
            return None
        return shown_mark(self.counts)

    @property
    def currency(self) -> str:
        return commonest((amount.currency, count) for amount, count in self.amounts if amount.currency)
