"""Whether two rows with one id or description can be one home: Fellegi and Sunter's test on the lasting attributes."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Bools, Ints
from hedona.core.coordinates import distance_m
from hedona.core.homes import Homes
from hedona.core.properties.fingerprints import lasting_attributes

MAX_SALES_COUNTED = 5000
# Homes are extended and records corrected, so two rows of one home agree on an attribute only this often.
CHANCE_FOR_ONE_HOME = 0.85
# Two geocodes of one home lie within the first distance. Within the second they speak for it, by this many log-odds.
MAX_APART_M = 150.0
SAME_PIN_M = 25.0
SAME_PIN_LOG_ODDS = 2.0


@dataclass(frozen=True)
class Agreement:
    """`chances` says how often two different homes agree on each attribute."""

    chances: dict[str, float]
    chance_for_one_home: float
    max_apart_m: float
    same_pin_m: float
    same_pin_log_odds: float

    @classmethod
    def fit(cls, sales: Homes) -> Self:
        sample = sales.take(slice(None, None, len(sales) // MAX_SALES_COUNTED + 1))
        chances = {}
        for name, column in lasting_attributes(sample).items():
            counts = np.array(list(Counter(column.values[~column.missing].tolist()).values()))
            chance = float(np.square(counts).sum() / max(counts.sum(), 1) ** 2)
            # An attribute that most homes share tells nothing.
            if 0 < chance < CHANCE_FOR_ONE_HOME:
                chances[name] = chance
        return cls(chances, CHANCE_FOR_ONE_HOME, MAX_APART_M, SAME_PIN_M, SAME_PIN_LOG_ODDS)

    def holds(self, homes: Homes, home_rows: Ints, sales: Homes, sale_rows: Ints) -> Bools:
        """For each pair of rows, whether what both state is at least as likely of one home as of two."""
        log_odds = np.zeros(len(home_rows))
        for name, chance in self.chances.items():
            own = homes.columns[name].take(home_rows)
            sold = sales.columns[name].take(sale_rows)
            for_agreeing = np.log(self.chance_for_one_home / chance)
            for_differing = np.log((1 - self.chance_for_one_home) / (1 - chance))
            evidence = np.where(own.values == sold.values, for_agreeing, for_differing)
            log_odds += np.where(own.missing | sold.missing, 0, evidence)
        if homes.position is not None and sales.position is not None:
            apart_m = distance_m(homes.position[home_rows], sales.position[sale_rows])
            log_odds[apart_m <= self.same_pin_m] += self.same_pin_log_odds
            log_odds[apart_m > self.max_apart_m] = -np.inf
        return log_odds >= 0
