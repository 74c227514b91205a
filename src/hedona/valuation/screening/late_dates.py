"""Dates long after all the others. One mistyped year would otherwise set the date of every undated home."""

import numpy as np

from hedona.core.arrays import Bools
from hedona.core.homes import Homes

MIN_DATED_SALES = 20
MAX_LATE_SHARE = 0.005  # more late sales than this are a second period of the market
MAX_LATE_SALES_OF_FEW = 2
MIN_SILENCE_DAYS = 365
MIN_SILENCE_IN_USUAL_GAPS = 20  # in a thin market a year can pass without a sale


def late_dates(sales: Homes) -> Bools:
    """The few sales that follow a long time without any."""
    nobody = np.zeros(len(sales), bool)
    if sales.days is None:
        return nobody
    days = np.sort(sales.days[~np.isnan(sales.days)])
    if len(days) <= MIN_DATED_SALES:
        return nobody

    most_late = max(int(MAX_LATE_SHARE * len(days)), MAX_LATE_SALES_OF_FEW)
    last_days = days[-most_late - 1 :]
    middle = len(days) // 2
    usual_gap = (last_days[0] - days[middle]) / (middle - most_late)
    silences = np.flatnonzero(np.diff(last_days) > max(MIN_SILENCE_DAYS, MIN_SILENCE_IN_USUAL_GAPS * usual_gap))
    if not len(silences):
        return nobody
    return np.asarray(sales.days > last_days[silences[0]])
