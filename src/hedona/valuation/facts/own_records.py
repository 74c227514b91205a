"""Facts that need no inferring: those of a home that is among the sales, and those that all the sales share."""

import numpy as np

from hedona.core.arrays import Bools, Ints
from hedona.core.homes import POSITION, Homes
from hedona.core.properties import UNKNOWN


def shared_facts(sales: Homes, facts: list[str]) -> Bools:
    """For each fact, whether all the sales have one and the same entry, as for a kind of property that was selected."""
    entries = (sales.columns[name].values for name in facts)
    return np.array([values.ndim == 1 and (values == values[0]).all() for values in entries], bool)


def with_recorded_facts(
    homes: Homes, untold: Bools, facts: list[str], sales: Homes, sale: Ints, is_shared: Bools
) -> tuple[Homes, Bools]:
    """The homes with their untold facts from their own sale, or from any if `is_shared`, and what is still untold.

    `untold` has a column for each of `facts`. A blank in the sale is taken too, since it may mean "none".
    """
    is_recorded = untold & ((sale != UNKNOWN)[:, None] | is_shared)
    if not is_recorded.any():
        return homes, untold
    columns = {}
    still_untold = untold & ~is_recorded
    for place in np.flatnonzero(is_recorded.any(axis=0)):
        name = facts[place]
        rows = is_recorded[:, place]
        values = homes.columns[name].values.copy()
        values[rows] = sales.columns[name].values[np.maximum(sale[rows], 0)]
        columns[name] = homes.columns[name].holding(values)
        if name == POSITION:
            still_untold[:, place] |= rows & columns[name].missing
    return homes.with_columns(columns), still_untold
