"""What one fact adds to a log value, and the rate that follows from it for one home."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hedona.core.arrays import Array, Floats
from hedona.preprocessing.attributes import Levels

RATE_DIGITS = 2
# Keeps the log of a floor area finite.
MIN_SHARE_OF_SMALLEST = 0.01


def to_digits(amounts: Floats, digits: int) -> Floats:
    """Amounts rounded to so many significant digits."""
    sizes = np.abs(np.where(amounts == 0, 1, amounts))
    places = digits - 1 - np.floor(np.log10(sizes))
    # Negative powers of ten are inexact as floats, so each direction has a positive power of its own.
    up = 10 ** np.maximum(places, 0)
    down = 10 ** np.maximum(-places, 0)
    return np.asarray(np.rint(amounts * up / down) * down / up)


def steps_among(grades: Floats | None, ranks: Floats) -> Floats:
    """Ranks on a whole scale as places among some of its grades, or as they are without any."""
    return ranks if grades is None else np.interp(ranks, grades, np.arange(len(grades)))


@dataclass(frozen=True)
class Effect(ABC):
    """The effect on log value of one column."""

    column: str

    @abstractmethod
    def at(self, facts: Array) -> Floats:
        """The effect of each fact. It is near 0 for a middling one, and 0 for an unknown one."""

    @abstractmethod
    def adjust(self, own: Array, sold: Array, usual: Array, values: Floats) -> tuple[Floats, Floats]:
        """What each sale's price gains by having its home's fact, and each home's rate, or NaN if it has none.

        `own` and `values` have an item for each home. `sold` has a row for each, with its comparables' facts, and
        `usual` one with those of the comparables that its rate is set by.
        """


@dataclass(frozen=True)
class NumberEffect(Effect):
    """A piecewise linear curve through `effects` at `knots`. Outside them it is flat, or else rises with the log.

    A rate is the curve's slope across at least `window` to each side of the home, which smooths its corners.
    If the sales use only some `grades` of a scale, the curve and the rate count steps among those.
    """

    knots: Floats
    effects: Floats
    window: float
    elasticity: float = 0.0
    grades: Floats | None = None

    def at(self, facts: Array) -> Floats:
        return self._curve(steps_among(self.grades, facts))

    def _curve(self, facts: Floats) -> Floats:
        effects = np.interp(facts, self.knots, self.effects)
        if self.elasticity:
            sizes = np.maximum(facts, MIN_SHARE_OF_SMALLEST * self.knots[0])
            effects += self.elasticity * np.log(sizes / sizes.clip(self.knots[0], self.knots[-1]))
        return np.where(np.isnan(facts), 0, effects)

    def adjust(self, own: Array, sold: Array, usual: Array, values: Floats) -> tuple[Floats, Floats]:
        """The rate is the one that comes closest to the curve, by least squares, at the facts of the comparables."""
        own, sold, usual = (steps_among(self.grades, facts) for facts in (own, sold, usual))
        below = np.minimum(own, np.maximum(own - self.window, self.knots[0]))
        above = np.maximum(own, np.minimum(own + self.window, self.knots[-1]))
        points = np.column_stack([below, above, np.where(np.isnan(usual), own[:, None], usual)])
        steps = points - own[:, None]
        gains = np.expm1(self._curve(points) - self._curve(own)[:, None])
        rates = to_digits(values * np.vecdot(gains, steps) / np.vecdot(steps, steps), RATE_DIGITS)
        return np.nan_to_num(rates[:, None] * (own[:, None] - sold)), rates


@dataclass(frozen=True)
class CategoryEffect(Effect):
    """An effect for each of `levels`. Against any other level there is too little to go by, and no adjustment."""

    levels: list[str | None]
    effects: Floats

    @cached_property
    def _numbered(self) -> Levels:
        return Levels(self.levels)

    def _known(self, facts: Array) -> Floats:
        codes = self._numbered.codes(facts.ravel())
        return np.append(self.effects, np.nan)[codes].reshape(facts.shape)

    def at(self, facts: Array) -> Floats:
        return np.nan_to_num(self._known(facts))

    def adjust(self, own: Array, sold: Array, usual: Array, values: Floats) -> tuple[Floats, Floats]:
        gaps = self._known(sold) - self._known(own)[:, None]
        amounts = np.nan_to_num(-values[:, None] * np.expm1(gaps))
        return to_digits(amounts, RATE_DIGITS), np.full(len(own), np.nan)
