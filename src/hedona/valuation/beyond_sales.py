"""Carrying a value past the largest and the smallest floor area that was sold, where a learner sees no difference."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.homes import Homes, Tag
from hedona.valuation.facts.surrogate import less_local_means

# The elasticity of price by area is drawn towards this one, as if by this many sales, and held within the bounds.
PRIOR_ELASTICITY = 0.6
PRIOR_SALES = 30
MIN_ELASTICITY = 0.2
MAX_ELASTICITY = 1.0
# How far the elasticity beyond the sales may differ from that among them: one standard deviation.
ELASTICITY_DEVIATION = 0.25
MAX_SALES_USED = 40_000


@dataclass(frozen=True)
class AreaExtrapolation:
    """Outside `smallest` to `largest`, log value is linear in the log of the floor area in `column`."""

    column: str
    smallest: float
    largest: float
    elasticity: float
    elasticity_deviation: float

    @classmethod
    def fit(cls, sales: Homes, log_prices: Floats) -> Self | None:
        """The elasticity is that among neighbours, with all that goes with a larger home. None without areas."""
        for name, column in sales.tagged(Tag.AREA).items():
            known = np.flatnonzero(column.values > 0)
            if len(known) < PRIOR_SALES:
                continue
            rows = known[:: len(known) // MAX_SALES_USED + 1]
            pairs = np.column_stack([np.log(column.values[rows]), log_prices[rows]])
            log_areas, local_prices = less_local_means(sales.take(rows), pairs).T
            prior_weight = PRIOR_SALES * log_areas.var() + 1e-9
            slope = (log_areas @ local_prices + prior_weight * PRIOR_ELASTICITY) / (
                log_areas @ log_areas + prior_weight
            )
            elasticity = float(np.clip(slope, MIN_ELASTICITY, MAX_ELASTICITY))
            areas = column.values[known]
            return cls(name, float(areas.min()), float(areas.max()), elasticity, ELASTICITY_DEVIATION)
        return None

    def log_excess(self, homes: Homes) -> Floats:
        """The log of each home's area over the nearest that was sold: 0 among the sales, or without an area."""
        areas = homes.columns[self.column].values
        areas = np.where(areas > 0, areas, self.largest)
        return np.asarray(np.log(areas / areas.clip(self.smallest, self.largest)))
