"""What homes would gain from a better certificate, or from more of another green attribute."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from hedona.core.arrays import Bools, Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.storage import load_state, save_state
from hedona.studies.green.attributes import Attribute, describe, green_columns, scheme_of, with_ordered
from hedona.studies.green.comparison import Comparison
from hedona.studies.green.controls import with_topics
from hedona.studies.green.effects import Effects, figures, verdict
from hedona.valuer.results import money, names_of

STEM = "retrofit"
FEWEST_A_LEVEL = 30
# Levels have their own premiums in a what-if only where a straight line through them is this unlikely.
BENT = 0.01
_BASES = np.array(["the premium a step", "the two levels", None], object)


@dataclass(frozen=True)
class Levels:
    """`ranks` index the certificate's levels, commonest first. `effects` are of the later ones against the first."""

    ranks: list[int]
    counts: list[int]
    effects: Effects

    @classmethod
    def estimate(cls, comparison: Comparison) -> Self:
        ranks, effects = comparison.by_level()
        return cls(ranks.tolist(), [int((comparison.steps == rank).sum()) for rank in ranks], effects)

    @property
    def common(self) -> list[int]:
        """Those with enough sales for a premium of their own, worst to best."""
        return sorted(rank for rank, count in zip(self.ranks, self.counts, strict=True) if count >= FEWEST_A_LEVEL)

    def weights(self, ranks: Floats | Sequence[int]) -> Floats:
        return np.asarray(np.equal.outer(ranks, self.ranks[1:]), float)

    @property
    def are_bent(self) -> bool:
        if len(common := self.common) < 3:
            return False
        slopes = np.diff(self.weights(common), axis=0) / np.diff(common)[:, None]
        return self.effects.p_value(np.diff(slopes, axis=0)) < BENT


def read_target(attribute: Attribute, given: str | float) -> float:
    """A level or a figure as a user writes it, in steps."""
    if attribute.levels:
        if (rank := scheme_of(attribute.levels).rank(str(given))) is None:
            raise HedonaError(f"'{given}' is not a level of '{attribute.name}'. It has: {', '.join(attribute.levels)}.")
        return rank
    number = pl.Series([str(given)]).cast(pl.Float64, strict=False)[0]
    if number is None or not np.isfinite(number):
        raise HedonaError(f"'{attribute.name}' holds numbers, so its what-if needs a number, not '{given}'.")
    return float(number / attribute.unit)


@dataclass(frozen=True)
class Retrofit:
    """One attribute's estimate. `span` is the least and the most that the sales had, in steps."""

    of: Attribute
    per_step: Effects
    by_level: Levels | None
    span: list[float]
    verdict: str

    @property
    def attribute(self) -> str:
        return self.of.name

    @property
    def levels(self) -> tuple[str, ...]:
        return self.of.levels

    @classmethod
    def from_comparison(cls, comparison: Comparison, p_value: float | None = None) -> Self | None:
        if (premium := comparison.premium) is None:
            return None
        levels = Levels.estimate(comparison) if comparison.attribute.levels else None
        span = [float(comparison.steps.min()), float(comparison.steps.max())]
        found = verdict(premium, premium.p_value() if p_value is None else p_value)
        return cls(comparison.attribute, premium, levels, span, found)

    @classmethod
    def estimate(cls, sales: Homes, seed: int = 0) -> Self | None:
        """For the sales' first certificate, if they have one that varies enough."""
        for name in green_columns(sales):
            if sales.columns[name].levels:
                return cls.from_comparison(
                    Comparison(with_topics(sales), describe(name, sales.columns[name]), seed=seed)
                )
        return None

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self | None:
        """From a folder that `hedona green` wrote."""
        return load_state(cls, Path(folder, STEM)) if Path(folder, f"{STEM}.json").exists() else None

    def save(self, folder: Path) -> None:
        save_state(self, folder / STEM)

    def _present(self, homes: Homes) -> Floats:
        if self.attribute not in homes.columns:
            return np.full(len(homes), np.nan)
        return self.of.steps(with_ordered(homes, [self.of]))

    def _moves(self, homes: Homes, to: str | float | None, start: str | float | None) -> tuple[Floats, Floats]:
        """A home that is there already stays as it is. Nothing is said of what lies beyond the sales."""
        present = self._present(homes) if start is None else np.full(len(homes), read_target(self.of, start))
        target = np.minimum(present + 1, self.span[1]) if to is None else read_target(self.of, to)
        if np.any(target > self.span[1] + 1e-9):
            raise HedonaError(f"No sale is as green as {to} in '{self.attribute}', so its worth cannot be estimated.")
        return present, np.maximum(present, target)

    def _use_levels(self, present: Floats, target: Floats) -> Bools:
        if self.by_level is None or not self.by_level.are_bent:
            return np.zeros(len(present), bool)
        return np.isin(present, self.by_level.common) & np.isin(target, self.by_level.common)

    def _table(self, homes: Homes, values: Floats, present: Floats, target: Floats) -> pl.DataFrame:
        logs, by_level = self.per_step.interval((target - present)[:, None]), self._use_levels(present, target)
        if levels := self.by_level:
            logs[:, by_level] = levels.effects.interval(
                levels.weights(target[by_level]) - levels.weights(present[by_level])
            )
        basis = _BASES[np.where(np.isnan(present), -1, by_level)]
        texts = {
            "home": names_of(homes).tolist(),
            "attribute": [self.attribute] * len(homes),
            "from": self.of.spell(present),
            "to": self.of.spell(target),
        }
        frame = pl.DataFrame(texts, schema=dict.fromkeys(texts, pl.String))
        frame = frame.with_columns(value=pl.Series(money(values), nan_to_null=True), **figures(logs, values, "gain"))
        return frame.with_columns(basis=pl.Series(basis.tolist(), dtype=pl.String), verdict=pl.lit(self.verdict))

    def what_if(
        self, homes: Homes, values: Floats, to: str | float | None = None, start: str | float | None = None
    ) -> pl.DataFrame:
        """Each home's gain from reaching `to`, or else one step. `start` stands in for what the homes have now."""
        return self._table(homes, np.asarray(values, float), *self._moves(homes, to, start))

    def ladder(self, home: Homes, value: float) -> pl.DataFrame:
        """One home's gain from each better level that some sale has."""
        present, targets = self._present(home)[0], np.arange(len(self.levels), dtype=float)
        targets = targets[(targets > present) & (targets <= self.span[1])]
        copies = np.zeros(len(targets), int)
        return self._table(home.take(copies), copies + float(value), copies + present, targets)

    def total(
        self, homes: Homes, values: Floats, to: str | float | None = None, start: str | float | None = None
    ) -> pl.DataFrame:
        """A portfolio's gain. Its homes share one estimate, so their errors do not cancel."""
        present, target = self._moves(homes, to, start)
        counted = ~np.isnan(present + values)
        present, target, values = present[counted], target[counted], values[counted]
        by_level = self._use_levels(present, target)
        parts = [(self.per_step, (target - present)[:, None], ~by_level)]
        if levels := self.by_level:
            parts.append((levels.effects, levels.weights(target) - levels.weights(present), by_level))
        gains = np.zeros(3)
        for effects, weights, rows in parts:
            gains += effects.total(weights[rows], values[rows])
        sums = dict(zip(("value", "gain", "low", "high"), money(np.array([values.sum(), *gains])), strict=True))
        return pl.DataFrame({"homes": len(values), **sums, "verdict": self.verdict})
