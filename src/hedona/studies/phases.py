"""Market phases: whether prices were rising, stable or falling around a date."""

import numpy as np

from hedona.core.arrays import Array
from hedona.core.homes import Homes
from hedona.valuation.market_index.index import MarketIndex

PHASES = ("rising", "stable", "falling")
# A market that moves by no more than this in a year is called stable.
STABLE_YEARLY_GROWTH = 0.05


def market_phases(index: MarketIndex | None, homes: Homes) -> Array:
    """The phase in the year around each home's date, as far as the sales reach. None without a date or an index."""
    phases = np.full(len(homes), None)
    if index is None or not index.exists or homes.days is None:
        return phases
    growth = index.yearly_growth(homes.days)
    phases[growth > STABLE_YEARLY_GROWTH] = "rising"
    phases[np.abs(growth) <= STABLE_YEARLY_GROWTH] = "stable"
    phases[growth < -STABLE_YEARLY_GROWTH] = "falling"
    return phases
