"""Finding the records that are not a market price of one home. Being dear or cheap is no reason."""

import numpy as np

from hedona.core.arrays import Array, Bools
from hedona.core.homes import Homes
from hedona.records.grouping import same_price_day_and_place
from hedona.valuation.screening.blocks import block_prices
from hedona.valuation.screening.copies import equal_rows, repeated_ids
from hedona.valuation.screening.kinds import erratic_deals, kinds_too_rare, price_scales
from hedona.valuation.screening.late_dates import late_dates
from hedona.valuation.screening.rough_prices import estimate_errors
from hedona.valuation.screening.unbuilt import sold_before_built
from hedona.valuation.screening.wrong_prices import TENFOLD, decimal_slips, token_prices

REPEATED = "the same sale twice"
NOMINAL = "a nominal price"
BLOCK = "one price for several homes"
LATE = "a date long after the other sales"
UNBUILT = "sold before the house was built"

MIN_SALES_TO_SCREEN = 20
MIN_TRUSTED_SALES = 10
MAX_SLIP_DOWN = 2  # in powers of ten: a price that is lower still is nominal


def screen(sales: Homes, seed: int) -> Array:
    """For each priced record, the reason to exclude it, or None. What its table showed already comes first."""
    reasons = np.full(len(sales), None, object) if sales.left_out is None else sales.left_out.copy()
    undecided = _has_no(reasons)
    reasons[undecided] = _screen_sales(sales if undecided.all() else sales.take(undecided), seed)
    return reasons


def _has_no(reasons: Array) -> Bools:
    has_none: Bools = np.equal(reasons, np.array(None))
    return has_none


def _screen_sales(sales: Homes, seed: int) -> Array:
    """The reasons that take the other sales to see. Rents among sales are judged among themselves."""
    reasons = np.full(len(sales), None, object)
    if len(sales) < MIN_SALES_TO_SCREEN:
        return reasons
    is_repeated = repeated_ids(sales)
    scales = price_scales(sales)
    for scale in np.unique(scales):
        is_on_scale = scales == scale
        of_scale = sales if is_on_scale.all() else sales.take(is_on_scale)
        reasons[is_on_scale] = _screen_prices(of_scale, is_repeated[is_on_scale], seed)
    reasons[late_dates(sales) & (reasons != NOMINAL)] = LATE
    reasons[is_repeated | (equal_rows(sales) & (reasons != BLOCK))] = REPEATED
    return reasons


def _screen_prices(sales: Homes, is_repeated: Bools, seed: int) -> Array:
    """The reasons that rest on how a price compares with the home's rough estimate. Later ones overrule."""
    assert sales.prices is not None
    reasons = np.full(len(sales), None, object)
    is_token = token_prices(sales.prices)
    deals = same_price_day_and_place(sales)
    # The homes of one deal speak once, so that they cannot vouch for each other.
    trusted = (deals == np.arange(len(sales))) & ~is_token
    if trusted.sum() < MIN_TRUSTED_SALES:
        reasons[is_token] = NOMINAL
        return reasons

    is_unbuilt = sold_before_built(sales, trusted, seed)
    if (trusted & ~is_unbuilt).sum() >= MIN_TRUSTED_SALES:
        trusted &= ~is_unbuilt
    errors = estimate_errors(sales, trusted, seed)
    slips = decimal_slips(sales, errors)
    # A cheap district of a wide market is not nominal.
    is_nominal = (is_token & (errors.residuals < -TENFOLD)) | (slips < -MAX_SLIP_DOWN)
    counted = ~is_repeated & ~is_nominal

    for power in np.unique(slips[slips != 0]):
        reasons[slips == power] = f"a price about {10 ** abs(int(power)):,} times too {'high' if power > 0 else 'low'}"
    erratic = erratic_deals(sales, counted & ~is_unbuilt, errors)
    reasons = np.where(_has_no(erratic), reasons, erratic)
    reasons[is_unbuilt] = UNBUILT
    reasons[block_prices(sales, deals, counted, errors)] = BLOCK
    reasons[is_nominal] = NOMINAL
    rare = kinds_too_rare(sales, slips != 0)
    return np.where(_has_no(rare), reasons, rare)
