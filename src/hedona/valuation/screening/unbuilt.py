"""Sales of a lot that carry the attributes of the house that was built on it later."""

import numpy as np

from hedona.core.arrays import Bools, Floats
from hedona.core.homes import Homes, Tag
from hedona.valuation.screening.rough_prices import estimate_errors

# A house that is sold off plan is finished within this many years. After that, the deed was for something else.
MAX_YEARS_OFF_PLAN = 3
# Sold in an earlier year, a house must fetch about its worth to count as sold off plan.
DISCOUNT_IF_EARLIER = -np.log(0.75)
SPREADS_IF_EARLIER = 1.5
# In the year of building most sales are of the finished house, so it takes a deeper discount to tell.
DISCOUNT_IN_SAME_YEAR = -np.log(0.65)
SPREADS_IN_SAME_YEAR = 2.5
MIN_OLDER_HOMES = 10


def sold_before_built(sales: Homes, trusted: Bools, seed: int) -> Bools:
    """The sales from before the house stood, at a price that was not for the house."""
    years_early = _years_before_built(sales)
    is_doubtful = years_early >= 0
    if not is_doubtful.any():
        return is_doubtful
    # Lots sell side by side, and would vouch for each other. Where all homes are new, there is nothing else to go by.
    older = trusted & ~is_doubtful
    errors = estimate_errors(sales, older if older.sum() >= MIN_OLDER_HOMES else trusted, seed)
    needed_discount = np.where(
        years_early > 0,
        errors.at_least(DISCOUNT_IF_EARLIER, SPREADS_IF_EARLIER),
        errors.at_least(DISCOUNT_IN_SAME_YEAR, SPREADS_IN_SAME_YEAR),
    )
    found: Bools = (is_doubtful & (errors.residuals < -needed_discount)) | (years_early > MAX_YEARS_OFF_PLAN)
    return found


def _years_before_built(sales: Homes) -> Floats:
    """The year of building less that of the sale, NaN where either is unknown."""
    built = next(iter(sales.tagged(Tag.BUILT).values()), None)
    if built is None or sales.days is None:
        return np.full(len(sales), np.nan)
    dates = np.nan_to_num(sales.days).astype(int).astype("datetime64[D]")
    years = dates.astype("datetime64[Y]").astype(int) + 1970
    return np.where(np.isnan(sales.days), np.nan, built.values - years)
