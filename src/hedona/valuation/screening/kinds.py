"""Kinds of row that a category sets apart by their prices: rents among sales, and deeds that are no market sales."""

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.homes import Homes, Kind, Tag
from hedona.preprocessing.attributes import category_codes, common_levels
from hedona.records.grouping import first_alike
from hedona.valuation.screening.rough_prices import Errors

MAX_LEVELS = 12
MIN_SALES_OF_KIND = 20  # fewer cannot be screened among themselves, nor learned
OTHER_SCALE = np.log(15)  # a year's rent is a twentieth of a price or less; no kind of home is that much cheaper
MIN_DISTINCT_PRICES = 10  # token sums are few...
MAX_SHARE_AT_ONE_PRICE = 0.3  # ...and one of them is usual

# A kind of deed is not of the market where many of its prices are far off, and several times as many as usual.
FAR_OFF = np.log(1.5)
FAR_OFF_IN_SPREADS = 3
MIN_SHARE_FAR_OFF = 0.15
MIN_TIMES_USUAL_SHARE = 4


def price_scales(sales: Homes) -> Ints:
    """A number for each sale, which differs where a category puts it on another scale of prices, as rents are."""
    log_prices = sales.log_prices
    scales = [np.zeros(len(sales), int)]
    for column in sales.of_kind(Kind.CATEGORY).values():
        if column.modality == "location":
            continue
        levels = common_levels(column.values, MAX_LEVELS, MIN_SALES_OF_KIND)
        codes = category_codes(column.values, levels)
        medians = {code: _median_unless_tokens(log_prices[codes == code]) for code in range(len(levels))}
        known = {code: median for code, median in medians.items() if median is not None}
        if len(known) > 1:
            usual = next(iter(known.values()))
            apart = [code for code, median in known.items() if abs(median - usual) > OTHER_SCALE]
            scales.append(np.where(np.isin(codes, apart), codes + 1, 0))
    return first_alike(*scales)


def _median_unless_tokens(log_prices: Floats) -> float | None:
    counts = pl.Series(log_prices).unique_counts().to_numpy()
    if len(counts) < MIN_DISTINCT_PRICES or counts.max() > MAX_SHARE_AT_ONE_PRICE * len(log_prices):
        return None
    return float(np.median(log_prices))


def erratic_deals(sales: Homes, counted: Bools, errors: Errors) -> Array:
    """For each sale, a reason if it is of a kind of deed whose prices do not follow the homes, or else None."""
    reasons = np.full(len(sales), None, object)
    is_far_off = np.abs(errors.residuals) > errors.at_least(FAR_OFF, FAR_OFF_IN_SPREADS)
    for name, column in sales.tagged(Tag.DEAL).items():
        if column.kind is not Kind.CATEGORY:
            continue
        levels = common_levels(column.values[counted], least_count=MIN_SALES_OF_KIND)
        codes = category_codes(column.values, levels)
        shares = [is_far_off[counted & (codes == code)].mean() for code in range(len(levels))]
        for code, level in enumerate(levels):
            if shares[code] >= max(MIN_SHARE_FAR_OFF, MIN_TIMES_USUAL_SHARE * shares[0]) and code > 0:
                reasons[codes == code] = f"a kind of deed with erratic prices ({name}: {level or 'blank'})"
    return reasons
