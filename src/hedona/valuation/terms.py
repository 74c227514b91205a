"""What is asked of a valuation, as one value that the API, the commands, the service and the reports pass along."""

import sys
from dataclasses import dataclass
from datetime import date

from hedona.core.errors import HedonaError
from hedona.core.spelling import spell
from hedona.tables.parsing.dates import parse_day
from hedona.valuation.comparables import MAX_COMPARABLES
from hedona.valuation.intervals.conformal import check_level

AsOf = str | date | None
ALL_DRIVERS = sys.maxsize


@dataclass(frozen=True, kw_only=True)
class Terms:
    """The terms of a valuation: its date, the level of its ranges, and how much evidence comes with each value.

    If `blind`, no price of a home counts towards its own value. `loan` names the table's column of balances.
    """

    as_of: AsOf = None
    level: float = 0.9
    comparables: int = 0
    drivers: int = 0
    blind: bool = False
    loan: str | None = None

    def __post_init__(self) -> None:
        check_level(self.level)
        if not 0 <= self.comparables <= MAX_COMPARABLES:
            raise HedonaError(f"Ask for 1 to {MAX_COMPARABLES} comparables, not {self.comparables}.")
        if self.drivers < 0:
            raise HedonaError(f"{spell('drivers')} takes a count, not {self.drivers}.")

    @property
    def day(self) -> float | None:
        """The valuation date in days since 1970, or None if each home is valued at its own date."""
        if self.as_of is None:
            return None
        # strftime would drop the zeros of the year 0024, which a date picker gives for "24", and make it a day.
        text = self.as_of if isinstance(self.as_of, str) else date.isoformat(self.as_of)
        return float(parse_day(text))
