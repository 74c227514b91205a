"""Prices that nobody paid for the home: token sums, and slips of the decimal mark."""

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.homes import Homes, Kind, Tag
from hedona.valuation.screening.rough_prices import Errors

TENFOLD = float(np.log(10))

# Shares of the typical price. A larger sum is a token too if many deeds state just that sum.
MAX_TOKEN_SHARE = 0.002
MAX_COMMON_TOKEN_SHARE = 0.05
MIN_SHARE_AT_COMMON_TOKEN = 0.05

# So far off that no home explains it.
GROSS_ERROR = np.log(40)
GROSS_ERROR_IN_SPREADS = 6
# A tenfold slip is less far off, so it must also be credible once corrected. Prices have a longer upper tail.
TENFOLD_ERROR = np.log(6)
TENFOLD_SPREADS_IF_CHEAP = 6
TENFOLD_SPREADS_IF_DEAR = 7
CORRECTED_ERROR = 0.35
CORRECTED_ERROR_IN_SPREADS = 3

ORDINARY_QUANTILES = (0.005, 0.99)
MIN_LEAD_OF_EXCEPTIONAL = 0.1  # beyond the upper quantile, as a share of it
ODD_AREA_FACTOR = 2


def token_prices(prices: Floats) -> Bools:
    """The prices that look like tokens. Each sum counts once towards the typical price, so tokens may be most."""
    sums, places, counts = np.unique(prices, return_inverse=True, return_counts=True)
    typical = np.quantile(sums, 0.5, method="higher")
    is_common = counts > max(1, MIN_SHARE_AT_COMMON_TOKEN * len(prices))
    is_token: Bools = sums <= np.where(is_common, MAX_COMMON_TOKEN_SHARE, MAX_TOKEN_SHARE) * typical
    return is_token[places]


def decimal_slips(sales: Homes, errors: Errors) -> Ints:
    """The power of ten by which each price is off, where no other reading is credible, and else 0."""
    powers = np.round(errors.residuals / TENFOLD).astype(int)
    sizes = np.abs(errors.residuals)
    is_gross = sizes > errors.at_least(GROSS_ERROR, GROSS_ERROR_IN_SPREADS)

    is_dear = errors.residuals > 0
    is_far_off = sizes > np.where(
        is_dear,
        errors.at_least(TENFOLD_ERROR, TENFOLD_SPREADS_IF_DEAR),
        errors.at_least(TENFOLD_ERROR, TENFOLD_SPREADS_IF_CHEAP),
    )
    corrected_sizes = np.abs(errors.residuals - powers * TENFOLD)
    fits_once_corrected = corrected_sizes < errors.at_least(CORRECTED_ERROR, CORRECTED_ERROR_IN_SPREADS)
    is_tenfold = is_far_off & fits_once_corrected & ~_is_exceptional(sales, is_dear)
    return np.where(is_gross | is_tenfold, powers, 0)


def _is_exceptional(sales: Homes, is_dear: Bools) -> Bools:
    """Homes that may truly cost ten times the estimate: their size is unknown or odd, or they top some measure."""
    exceptional = np.zeros(len(sales), bool)
    for column in sales.of_kind(Kind.NUMBER).values():
        if column.missing.all():
            continue
        smallest, largest = np.nanquantile(column.values, ORDINARY_QUANTILES)
        exceptional |= is_dear & (column.values > largest + MIN_LEAD_OF_EXCEPTIONAL * abs(largest))
        if Tag.AREA in column.tags:
            is_odd = (column.values < smallest / ODD_AREA_FACTOR) | (column.values > largest * ODD_AREA_FACTOR)
            exceptional |= column.missing | is_odd
    return exceptional
