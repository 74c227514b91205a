"""What to evaluate, and how."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from hedona.core.errors import HedonaError, require_extra
from hedona.core.homes import Homes
from hedona.core.spelling import spell
from hedona.metrics.splits import Split
from hedona.studies.market_kind import check_market
from hedona.valuation.intervals.conformal import check_level

Change = Callable[[Homes], Homes]


@dataclass(frozen=True)
class Candidate:
    """A model to test. `change` alters the columns of each side of a split, one side at a time."""

    label: str
    learner: str = "default"
    settings: Mapping[str, Any] = field(default_factory=dict)
    change: Change | None = None

    def changed(self, homes: Homes) -> Homes:
        return homes if self.change is None else self.change(homes)


@dataclass(frozen=True)
class Search:
    """How many settings tuning tries, and how many fits it averages for each."""

    trials: int = 12
    repeats: int = 3

    def __post_init__(self) -> None:
        require_extra("studies", "Tuning", "optuna")
        if self.trials < 2 or self.repeats < 1:
            raise HedonaError(f"Tuning needs at least 2 for {spell('trials')} and 1 for {spell('trial_repeats')}.")


@dataclass(frozen=True)
class EvaluationPlan:
    """The design of an evaluation: its split, its seeds and its further studies.

    Each seed deals the folds anew and seeds the learners. `by` names more columns to break results down by.
    `market` sets the accepted COD, and is judged from the homes unless given.
    """

    split: Split = field(default_factory=Split)
    seeds: tuple[int, ...] = (0,)
    ranges: bool = True
    level: float = 0.9
    screen: bool = True
    screen_test: bool = False
    by: tuple[str, ...] = ()
    market: str | None = None
    ablate: bool = False
    importance: bool = False
    tune: Search | None = None

    def __post_init__(self) -> None:
        check_level(self.level)
        check_market(self.market)
        if not self.seeds:
            raise HedonaError(f"{spell('repeats')} needs at least 1.")
