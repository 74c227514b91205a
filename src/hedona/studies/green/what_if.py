"""What homes would gain from a better certificate, or from more of another green attribute."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, names_of
from hedona.core.options.keywords import PathLike
from hedona.studies.green.attributes import Attribute, describe, green_columns, with_ordered
from hedona.studies.green.clustered_ols import ClusteredOls, figures, verdict
from hedona.studies.green.controls import with_topics
from hedona.studies.green.levels import Levels, steps_below
from hedona.studies.green.partially_linear import PartiallyLinearModel
from hedona.studies.result import saved_record
from hedona.text.certificates import scheme_of
from hedona.valuation.results import money

STUDY_KIND = "green-study"


def read_target(attribute: Attribute, given: str | float) -> float:
    """A level or a figure as a user writes it, in steps."""
    if attribute.levels:
        rank = scheme_of(attribute.levels).rank(str(given))
        if rank is None:
            raise HedonaError(f"'{given}' is not a level of '{attribute.name}'. It has: {', '.join(attribute.levels)}.")
        return rank
    number = pl.Series([str(given)]).cast(pl.Float64, strict=False)[0]
    if number is None or not np.isfinite(number):
        raise HedonaError(f"'{attribute.name}' holds numbers, so its what-if needs a number, not '{given}'.")
    return float(number / attribute.unit)


def _effects_record(effects: ClusteredOls) -> dict[str, Any]:
    return {
        "slopes": effects.slopes.tolist(),
        "covariance": effects.covariance.tolist(),
        "freedom": float(effects.freedom),
    }


def _effects_of(record: dict[str, Any]) -> ClusteredOls:
    return ClusteredOls(np.array(record["slopes"], float), np.array(record["covariance"], float), record["freedom"])


@dataclass(frozen=True)
class Retrofit:
    """An attribute's estimated premium, ready to answer what-ifs for any home.

    `effects` is one premium for every step, or one for each. `greenest` is the most that a sale had, in steps.
    """

    of: Attribute
    effects: ClusteredOls
    by_level: Levels | None
    greenest: float
    verdict: str

    @property
    def attribute(self) -> str:
        return self.of.name

    @property
    def levels(self) -> tuple[str, ...]:
        return self.of.levels

    @classmethod
    def from_comparison(cls, comparison: PartiallyLinearModel, p_value: float | None = None) -> Self | None:
        premium = comparison.premium
        if premium is None:
            return None
        levels = Levels.estimate(comparison) if comparison.attribute.levels else None
        uneven = levels.uneven_steps(len(comparison.attribute.levels) - 1) if levels else None
        found = verdict(premium, premium.p_value() if p_value is None else p_value)
        return cls(comparison.attribute, uneven or premium, levels, float(comparison.steps.max()), found)

    @classmethod
    def estimate(cls, sales: Homes, seed: int = 0) -> Self | None:
        """For the sales' first certificate, if they have one that varies enough."""
        for name in green_columns(sales):
            if sales.columns[name].levels:
                return cls.from_comparison(
                    PartiallyLinearModel(with_topics(sales), describe(name, sales.columns[name]), seed=seed)
                )
        return None

    @classmethod
    def load(cls, folder: PathLike) -> Self | None:
        """That of the green study saved in a folder, if there is one."""
        record = saved_record(folder, STUDY_KIND)
        return None if record is None else cls.from_facts(record["facts"])

    @classmethod
    def from_facts(cls, facts: dict[str, Any]) -> Self | None:
        """From a green study's facts, which hold what `to_record` gave."""
        record = facts.get("retrofit")
        if record is None:
            return None
        attribute = Attribute(**record["attribute"] | {"levels": tuple(record["attribute"]["levels"])})
        levels = record["by_level"]
        by_level = Levels(levels["ranks"], levels["counts"], _effects_of(levels["effects"])) if levels else None
        return cls(attribute, _effects_of(record["effects"]), by_level, record["greenest"], record["verdict"])

    def to_record(self) -> dict[str, Any]:
        """As plain values, for a green study's facts."""
        by_level = None
        if self.by_level:
            effects = _effects_record(self.by_level.effects)
            by_level = {"ranks": self.by_level.ranks, "counts": self.by_level.counts, "effects": effects}
        return {
            "attribute": asdict(self.of) | {"unit": float(self.of.unit), "levels": list(self.of.levels)},
            "effects": _effects_record(self.effects),
            "by_level": by_level,
            "greenest": self.greenest,
            "verdict": self.verdict,
        }

    def _present(self, homes: Homes) -> Floats:
        if self.attribute not in homes.columns:
            return np.full(len(homes), np.nan)
        return self.of.steps(with_ordered(homes, [self.of]))

    def _moves(self, homes: Homes, to: str | float | None, start: str | float | None) -> tuple[Floats, Floats]:
        """A home that is there already stays as it is. Nothing is said of what lies beyond the sales."""
        present = self._present(homes) if start is None else np.full(len(homes), read_target(self.of, start))
        target = np.minimum(present + 1, self.greenest) if to is None else read_target(self.of, to)
        if np.any(target > self.greenest + 1e-9):
            raise HedonaError(f"No sale is as green as {to} in '{self.attribute}', so its worth cannot be estimated.")
        return present, np.maximum(present, target)

    def _weights(self, present: Floats, target: Floats) -> Floats:
        steps = len(self.effects.slopes)
        if steps == 1:
            return (target - present)[:, None]
        return steps_below(target, steps) - steps_below(present, steps)

    def _table(self, homes: Homes, values: Floats, present: Floats, target: Floats) -> pl.DataFrame:
        logs = self.effects.interval(self._weights(present, target))
        basis = "one premium a step" if len(self.effects.slopes) == 1 else "each step's own premium"
        texts = {
            "home": names_of(homes).tolist(),
            "attribute": [self.attribute] * len(homes),
            "from": self.of.spell(present),
            "to": self.of.spell(target),
        }
        frame = pl.DataFrame(texts, schema=dict.fromkeys(texts, pl.String))
        frame = frame.with_columns(value=pl.Series(money(values), nan_to_null=True), **figures(logs, values, "gain"))
        return frame.with_columns(basis=pl.lit(basis), verdict=pl.lit(self.verdict))

    def what_if(
        self, homes: Homes, values: Floats, to: str | float | None = None, start: str | float | None = None
    ) -> pl.DataFrame:
        """Each home's gain from reaching `to`, or else one step. `start` stands in for what the homes have now."""
        return self._table(homes, np.asarray(values, float), *self._moves(homes, to, start))

    def ladder(self, home: Homes, value: float) -> pl.DataFrame:
        """One home's gain from each better level that some sale has."""
        present = self._present(home)[0]
        targets = np.arange(len(self.levels), dtype=float)
        targets = targets[(targets > present) & (targets <= self.greenest)]
        copies = home.take(np.zeros(len(targets), int))
        return self._table(copies, np.full(len(targets), float(value)), np.full(len(targets), present), targets)

    def total(
        self, homes: Homes, values: Floats, to: str | float | None = None, start: str | float | None = None
    ) -> pl.DataFrame:
        """A portfolio's gain. Its homes share one estimate, so their errors do not cancel."""
        present, target = self._moves(homes, to, start)
        counted = ~np.isnan(present) & ~np.isnan(values)
        values = values[counted]
        gains = self.effects.total(self._weights(present, target)[counted], values)
        sums = dict(zip(("value", "gain", "low", "high"), money(np.array([values.sum(), *gains])), strict=True))
        return pl.DataFrame({"homes": len(values), **sums, "verdict": self.verdict})
