"""One price for several homes, where no deed's id says so and only the price can."""

import numpy as np

from hedona.core.arrays import Bools, Ints
from hedona.core.homes import Homes
from hedona.valuation.screening.rough_prices import Errors, floor_areas

LIKE_AREA_SHARE = 0.1  # homes whose areas differ by less are like units
# Unlike homes seldom sell at one price on one day, so a modest excess over their worth gives them away.
MIN_EXCESS_IF_UNLIKE = np.log(1.7)
MIN_SPREADS_IF_UNLIKE = 3
# Like units at one price are the rule in a new building, which may well be dearer than its street.
MIN_EXCESS_IF_ALIKE = np.log(2.5)
MIN_SPREADS_IF_ALIKE = 4
MIN_LIKE_UNITS = 3
# Their price must also be about their sum.
SUM_TOLERANCE = 0.25
SUM_TOLERANCE_IN_SPREADS = 1.5
MIN_SHARE_OF_WAY_TO_SUM = 0.6  # in logs, from one home's worth to that of all

# So many homes of clearly different sizes do not fetch one price on one day by chance, whatever that price is...
MIN_UNLIKE_HOMES = 3
CLEARLY_UNLIKE_RATIO = 1.25
MAX_SHARE_IN_SUCH_DEALS = 0.1  # ...unless dates and prices are so coarse that it happens all the time


def block_prices(sales: Homes, deals: Ints, counted: Bools, errors: Errors) -> Bools:
    """The `counted` sales of the deals whose one price is far above each home's worth, and nearer to their sum."""
    sizes = np.maximum(np.bincount(deals, counted)[deals], 1)
    worth_over_price = np.bincount(deals, counted * np.exp(-errors.residuals))[deals] / sizes
    excess = -np.log(np.maximum(worth_over_price, np.finfo(float).tiny))
    smallest_excess = np.full(len(deals), np.inf)
    np.minimum.at(smallest_excess, deals, errors.residuals)

    areas = np.nan_to_num(floor_areas(sales))
    are_unlike = np.bincount(deals, np.abs(areas - areas[deals]) > LIKE_AREA_SHARE * areas)[deals] > 0
    needed_excess = np.where(
        are_unlike,
        errors.at_least(MIN_EXCESS_IF_UNLIKE, MIN_SPREADS_IF_UNLIKE),
        errors.at_least(MIN_EXCESS_IF_ALIKE, MIN_SPREADS_IF_ALIKE),
    )
    is_about_sum = np.abs(excess - np.log(sizes)) < errors.at_least(SUM_TOLERANCE, SUM_TOLERANCE_IN_SPREADS)
    is_credible = np.where(are_unlike, sizes > 1, (sizes >= MIN_LIKE_UNITS) & is_about_sum)
    is_too_dear = excess > np.maximum(needed_excess, MIN_SHARE_OF_WAY_TO_SUM * np.log(sizes))
    is_too_dear_for_each = smallest_excess[deals] > needed_excess / 2
    found: Bools = counted & is_credible & is_too_dear & is_too_dear_for_each
    return found | _in_bundles(sales, deals, counted)


def _in_bundles(sales: Homes, deals: Ints, counted: Bools) -> Bools:
    """The sales of several unlike neighbours at one price on one day. Lots sell so for about one house's worth."""
    if sales.days is None or sales.position is None:
        return np.zeros(len(sales), bool)
    areas = floor_areas(sales)
    is_known = counted & (areas > 0) & ~np.isnan(sales.days)
    smallest = np.full(len(sales), np.inf)
    np.minimum.at(smallest, deals[is_known], areas[is_known])
    is_larger = is_known & (areas > CLEARLY_UNLIKE_RATIO * smallest[deals])
    are_many = np.bincount(deals, is_known)[deals] >= MIN_UNLIKE_HOMES
    found: Bools = counted & are_many & (np.bincount(deals, is_larger)[deals] > 0)
    return found if found.mean() <= MAX_SHARE_IN_SUCH_DEALS else np.zeros(len(sales), bool)
