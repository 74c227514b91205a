"""A home that is among the sales need not be described again."""

import numpy as np

from hedona.core.arrays import Bools, Ints
from hedona.core.homes import POSITION, Homes
from hedona.core.properties import UNKNOWN


def with_recorded_facts(homes: Homes, untold: Bools, facts: list[str], sales: Homes, sale: Ints) -> tuple[Homes, Bools]:
    """The homes with their untold facts taken from their own sale, and what is still untold then.

    `untold` has a column for each of `facts`. A blank in the sale is taken too, since it may mean "none".
    """
    is_recorded = untold & (sale != UNKNOWN)[:, None]
    if not is_recorded.any():
        return homes, untold
    columns = {}
    still_untold = untold & ~is_recorded
    for place in np.flatnonzero(is_recorded.any(axis=0)):
        name = facts[place]
        rows = is_recorded[:, place]
        values = homes.columns[name].values.copy()
        values[rows] = sales.columns[name].values[sale[rows]]
        columns[name] = homes.columns[name].holding(values)
        if name == POSITION:
            still_untold[:, place] |= rows & columns[name].missing
    return homes.with_columns(columns), still_untold
