"""Prices that screening let through, but that lie far from what the other sales say of the home."""

import numpy as np

from hedona.core.arrays import Bools, Floats
from hedona.core.homes import Homes

# A price teaches in full up to the first of these robust deviations from its rough estimate, and not at all from the
# second on.
FULL_TRUST_DEVIATIONS = 4.0
NO_TRUST_DEVIATIONS = 9.0
MIN_SALES_TO_JUDGE = 20

# A sale is listed for review if its held-out error is this many of its standard deviations, and this large in logs.
REVIEW_DEVIATIONS = 5.0
MIN_REVIEW_ERROR = float(np.log(1.5))


def untrusted_parts(sales: Homes, seed: int) -> Floats:
    """How much of each log price a learner should not be taught, so that a wrong price cannot drag its neighbours.

    This is Hampel's redescending function. The rough estimate rests on medians of neighbours, so a few wrong prices
    side by side do not vouch for each other. Rents among sales are judged among themselves.
    """
    from hedona.valuation.screening.kinds import price_scales

    scales = price_scales(sales)
    parts = np.zeros(len(sales))
    for scale in np.unique(scales):
        rows = np.flatnonzero(scales == scale)
        if len(rows) >= MIN_SALES_TO_JUDGE:
            parts[rows] = _untrusted_on_one_scale(sales if len(rows) == len(sales) else sales.take(rows), seed)
    return parts


def _untrusted_on_one_scale(sales: Homes, seed: int) -> Floats:
    from hedona.valuation.screening.rough_prices import estimate_errors

    errors = estimate_errors(sales, np.ones(len(sales), bool), seed)
    residuals = errors.residuals
    knots = [0, FULL_TRUST_DEVIATIONS * errors.spread, NO_TRUST_DEVIATIONS * errors.spread]
    trusted = np.sign(residuals) * np.interp(np.abs(residuals), knots, [0, knots[1], 0])
    return np.where(np.abs(residuals) > knots[1], residuals - trusted, 0)


def need_review(errors: Floats, deviations: Floats) -> Bools:
    """The sales that a valuer should look at, given their held-out errors and the deviation expected of each."""
    return np.asarray(np.abs(errors) > np.maximum(REVIEW_DEVIATIONS * deviations, MIN_REVIEW_ERROR))
