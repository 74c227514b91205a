"""The ratio study of the IAAO Standard on Ratio Studies (2013): are values level, uniform and fair across prices?"""

import numpy as np

from hedona.core.arrays import Floats

ACCEPTED = {"median_ratio": (0.90, 1.10), "cod": (5.0, 15.0), "prd": (0.98, 1.03), "prb": (-0.05, 0.05)}
RESAMPLES = 500
MAX_DRAWN = 1000
MIN_SALES = 5
# A sum of squares below this is rounding error.
_NO_VARIATION = 1e-18


def ratio_statistics(prices: Floats, values: Floats) -> dict[str, Floats]:
    """The median ratio, COD, PRD and PRB, along the last axis so that one call serves every resample."""
    ratios = values / prices
    median = np.median(ratios, axis=-1, keepdims=True)
    departures = ratios / median - 1
    # PRB is the slope of the departures on a proxy of value, in doublings.
    worth = np.log2((values / median + prices) / 2)
    worth -= worth.mean(axis=-1, keepdims=True)
    sum_of_squares = np.vecdot(worth, worth)
    return {
        "median_ratio": median[..., 0],
        "cod": 100 * np.abs(departures).mean(axis=-1),
        "prd": ratios.mean(axis=-1) * prices.sum(axis=-1) / values.sum(axis=-1),
        "prb": np.vecdot(worth, departures) / np.where(sum_of_squares > _NO_VARIATION, sum_of_squares, np.nan),
    }


def ratio_study(prices: Floats, values: Floats, seed: int = 0, sales: int | None = None) -> dict[str, float | None]:
    """Each statistic, its 95% bootstrap interval, and whether it is in the accepted range.

    Where repeats valued each sale several times, `sales` says how many there really are. A large sample is resampled
    `MAX_DRAWN` at a time, and the spread scaled down by the root of the sizes' ratio.
    """
    sales = sales or len(prices)
    drawn = np.random.default_rng(seed).integers(len(prices), size=(RESAMPLES, min(sales, MAX_DRAWN)))
    resampled = ratio_statistics(prices[drawn], values[drawn])
    shrink = np.sqrt(drawn.shape[1] / sales)
    study: dict[str, float | None] = {}
    for name, point in ratio_statistics(prices, values).items():
        study |= {name: float(point), f"{name}_low": None, f"{name}_high": None, f"{name}_pass": None}
        if sales >= MIN_SALES and np.isfinite(point):
            low, high = point + shrink * (np.nanquantile(resampled[name], [0.025, 0.975]) - point)
            passes = bool(ACCEPTED[name][0] <= point <= ACCEPTED[name][1])
            study |= {f"{name}_low": float(low), f"{name}_high": float(high), f"{name}_pass": passes}
    return study
