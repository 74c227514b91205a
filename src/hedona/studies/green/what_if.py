"""What a move from one level of a green attribute to another is worth. Every table and report takes it from here."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from hedona.core.arrays import Bools, Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.options.keywords import PathLike
from hedona.studies.green.attributes import Attribute, describe, green_columns, with_ordered
from hedona.studies.green.clustered_ols import ClusteredOls, figures
from hedona.studies.green.controls import with_topics
from hedona.studies.green.levels import MIN_A_LEVEL, count_by_level, own_step_premiums, steps_below
from hedona.studies.green.partially_linear import PartiallyLinearModel
from hedona.studies.green.premium import verdict
from hedona.studies.result import saved_record
from hedona.text.certificates import scheme_of

STUDY_KIND = "green-study"
ONE_PREMIUM = "one premium a step"
OWN_PREMIUMS = "each step's own premium"
FEW_SALES = "partly the mean step: a level has few sales"
_ROUNDING = 1e-9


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


@dataclass(frozen=True)
class Retrofit:
    """An attribute's estimated premium, ready to answer what-ifs for any home.

    `effects` is one premium for every step, or one for each. `widening` is what the other specifications add to the low
    and the high end of a step's interval. `counts` are the sales at each level, and `span` is the least and the most
    that a sale had, in steps.
    """

    of: Attribute
    effects: ClusteredOls
    widening: Floats
    counts: list[int]
    span: tuple[float, float]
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
        has_levels = bool(comparison.attribute.levels)
        own = own_step_premiums(comparison, premium.slope) if has_levels else None
        return cls(
            of=comparison.attribute,
            effects=own or premium.main,
            widening=premium.widening(),
            counts=count_by_level(comparison) if has_levels else [],
            span=(float(comparison.steps.min()), float(comparison.steps.max())),
            verdict=verdict(premium, premium.p_value() if p_value is None else p_value, comparison.areas.absorbed),
        )

    @classmethod
    def estimate(cls, sales: Homes, seed: int = 0) -> Self | None:
        """For the sales' first certificate, if they have one that varies enough. It is what the study would find."""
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
        return cls(
            of=Attribute(**record["attribute"] | {"levels": tuple(record["attribute"]["levels"])}),
            effects=ClusteredOls(np.array(record["slopes"]), np.array(record["covariance"]), record["freedom"]),
            widening=np.array(record["widening"]),
            counts=record["counts"],
            span=tuple(record["span"]),
            verdict=record["verdict"],
        )

    def to_record(self) -> dict[str, Any]:
        """As plain values, for a green study's facts."""
        return {
            "attribute": asdict(self.of) | {"unit": float(self.of.unit), "levels": list(self.of.levels)},
            "slopes": self.effects.slopes.tolist(),
            "covariance": self.effects.covariance.tolist(),
            "freedom": float(self.effects.freedom),
            "widening": self.widening.tolist(),
            "counts": self.counts,
            "span": list(self.span),
            "verdict": self.verdict,
        }

    def steps_of(self, homes: Homes) -> Floats:
        """Where each home stands now, on the study's scale. A model may have read the homes on another."""
        if self.attribute not in homes.columns:
            return np.full(len(homes), np.nan)
        homes = with_ordered(homes, [self.of])
        steps = self.of.steps(homes)
        own_levels = homes.columns[self.attribute].levels
        if not self.levels or own_levels == self.levels:
            return steps
        ranks = np.array([*map(scheme_of(self.levels).rank, own_levels), None], float)
        return np.asarray(ranks[np.nan_to_num(steps, nan=len(own_levels)).astype(int)])

    def covers(self, steps: Floats) -> Bools:
        """Whether sales reach so far. Nothing is said of what lies beyond them."""
        least, most = self.span
        return np.asarray((steps >= least - _ROUNDING) & (steps <= most + _ROUNDING))

    def read_level(self, given: str | float) -> float:
        """A what-if's start or target, in steps."""
        steps = read_target(self.of, given)
        if not self.covers(np.array(steps)):
            side = "green" if steps > self.span[1] else "poor"
            raise HedonaError(
                f"No sale is as {side} as {given} in '{self.attribute}', so its worth cannot be estimated."
            )
        return steps

    def _weights(self, present: Floats, target: Floats) -> Floats:
        steps = len(self.effects.slopes)
        if steps == 1:
            return (target - present)[:, None]
        return steps_below(target, steps) - steps_below(present, steps)

    def _interval(self, weights: Floats) -> Floats:
        logs = self.effects.interval(weights)
        logs[1:] += np.sort(np.outer(self.widening, weights.sum(axis=1)), axis=0)
        return logs

    def log_gains(self, present: Floats, target: Floats) -> Floats:
        """Three rows: each move's effect on log value, with its low and its high. NaN where a level is unknown."""
        return self._interval(self._weights(present, target))

    def total_gain(self, present: Floats, target: Floats, values: Floats) -> Floats:
        """The estimate, low and high of what homes gain in all. They share one estimate, so errors do not cancel."""
        weights = self._weights(present, target)
        gradient = (values * np.exp(weights @ self.effects.slopes)) @ weights
        # The premiums move together, in the direction in which their errors most change the total.
        direction = self.effects.covariance @ gradient
        bounds = self.effects.interval(gradient[None])[:, 0]
        shifts = np.outer(direction / (gradient @ direction or 1), bounds - bounds[0])
        shifts[:, 1:] += self.widening if gradient.sum() >= 0 else self.widening[::-1]
        return np.asarray(values @ np.expm1(weights @ (self.effects.slopes[:, None] + shifts)))

    def basis(self, present: Floats, target: Floats) -> list[str]:
        """What each move's figure rests on."""
        if len(self.effects.slopes) == 1:
            return [ONE_PREMIUM] * len(present)
        thin = np.flatnonzero(np.array(self.counts) < MIN_A_LEVEL)
        is_thin = (np.isin(present, thin) | np.isin(target, thin)) & (present != target)
        return [FEW_SALES if each else OWN_PREMIUMS for each in is_thin]

    def moves(self, present: Floats, target: Floats, values: Floats | float, name: str = "gain") -> pl.DataFrame:
        """A row a move: from and to, and its worth in percent and in money on `values`."""
        ends = {"from": self.of.spell(present), "to": self.of.spell(target)}
        logs = self.log_gains(present, target)
        basis = pl.Series(self.basis(present, target), dtype=pl.String).scatter(np.flatnonzero(np.isnan(logs[0])), None)
        frame = pl.DataFrame(ends, schema=dict.fromkeys(ends, pl.String))
        return frame.with_columns(**figures(logs, values, name), basis=basis)

    def ladder(self, home: Homes, value: float) -> pl.DataFrame:
        """One home's gain from each better level that some sale has."""
        present = self.steps_of(home)
        targets = np.flatnonzero(self.counts).astype(float)
        targets = targets[(targets > present) & self.covers(present)]
        return self.moves(np.repeat(present, len(targets)), targets, float(value))
