"""Noticing that a column of estimates was made knowing the prices that it is scored on."""

from collections.abc import Sequence

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.homes import Homes
from hedona.metrics.ratio_study import distances_from_median
from hedona.valuation.market_index.index import YEAR

MIN_SALES_A_YEAR = 15
# No honest valuer's typical error is under this share of the best model's, since much of any price is chance.
MAX_SHARE_OF_MODEL_ERROR = 0.35
# The sign test's threshold, in standard errors.
MIN_DEVIATIONS = 3.0


def seem_chased(sales: Homes, log_estimates: Floats, log_values_by_model: Sequence[Floats]) -> bool:
    """Whether, in some calendar year, the estimates follow the prices far more closely than any model does.

    Each array has an item for each sale, which is NaN where it was not tested.
    """
    tested = np.isfinite([log_estimates, *log_values_by_model]).all(axis=0)
    years = np.zeros(len(sales)) if sales.days is None else np.nan_to_num(sales.days // YEAR)
    for year in np.unique(years[tested]):
        rows = tested & (years == year)
        if rows.sum() < MIN_SALES_A_YEAR:
            continue
        log_prices = sales.log_prices[rows]
        own = distances_from_median(log_estimates[rows] - log_prices)
        best = min((distances_from_median(values[rows] - log_prices) for values in log_values_by_model), key=np.median)
        deviations = (2 * np.mean(own < best) - 1) * np.sqrt(len(own))
        if np.median(own) < MAX_SHARE_OF_MODEL_ERROR * np.median(best) and deviations > MIN_DEVIATIONS:
            return True
    return False


def chasing_note(column: str) -> str:
    return (
        f"'{column}' follows some prices too closely to have been made without them, so its scores flatter it and it"
        " is not compared with the models. An audit judges it on the sales that came after it."
    )
