"""The IAAO ratio study: are values level, uniform and fair across prices?

The measures and their limits are those of the Standard on Ratio Studies (2013). The VEI is from its later revision.
"""

import numpy as np

from hedona.core.arrays import Bools, Floats

# The highest COD that the standard accepts for homes, by the kind of market.
COD_LIMITS = {"uniform": 10.0, "mixed": 15.0, "rural": 20.0}
USUAL_MARKET = "mixed"
# Prices themselves scatter this much, so a lower COD hints that the values were made from them.
MIN_CREDIBLE_COD = 5.0
RESAMPLES = 500
MAX_DRAWN = 1000
MIN_SALES = 5
# A 95% interval reaches this many standard errors either way.
NORMAL_95 = 1.96
# The VEI compares the outer two of this many groups by value, from this many sales on.
VEI_GROUPS = ((501, 10), (51, 4), (10, 2))
# Ratios this many interquartile ranges beyond a quartile are the standard's extreme outliers.
TRIM_FENCE = 3.0
# A sum of squares below this is rounding error.
_NO_VARIATION = 1e-18


def accepted_ranges(cod_limit: float = COD_LIMITS[USUAL_MARKET]) -> dict[str, tuple[float, float]]:
    """The lowest and highest figure that the standard accepts for each measure."""
    return {
        "median_ratio": (0.90, 1.10),
        "cod": (MIN_CREDIBLE_COD, cod_limit),
        "prd": (0.98, 1.03),
        "prb": (-0.05, 0.05),
        "vei": (-10.0, 10.0),
    }


def value_proxy(prices: Floats, values: Floats, median_ratio: Floats | float) -> Floats:
    """Half price and half value. Ranked by either alone, fair values would seem to favour one end of the market."""
    return (values / median_ratio + prices) / 2


def _vertical_equity_indicator(departures: Floats, proxies: Floats) -> Floats:
    """The median ratio of the dearest group less that of the cheapest, in percent of the median of all."""
    count = departures.shape[-1]
    groups = next((groups for min_sales, groups in VEI_GROUPS if count >= min_sales), None)
    if groups is None:
        return np.full(departures.shape[:-1], np.nan)
    size = count // groups
    by_value = np.take_along_axis(departures, np.argsort(proxies, axis=-1), axis=-1)
    cheapest = np.median(by_value[..., :size], axis=-1)
    dearest = np.median(by_value[..., -size:], axis=-1)
    return np.asarray(100 * (dearest - cheapest))


def ratio_statistics(prices: Floats, values: Floats) -> dict[str, Floats]:
    """The median ratio, COD, PRD, PRB and VEI, along the last axis so that one call serves every resample."""
    ratios = values / prices
    median = np.median(ratios, axis=-1, keepdims=True)
    departures = ratios / median - 1
    # PRB is the slope of the departures on a proxy of value, in doublings.
    worth = np.log2(value_proxy(prices, values, median))
    worth -= worth.mean(axis=-1, keepdims=True)
    sum_of_squares = np.vecdot(worth, worth)
    return {
        "median_ratio": median[..., 0],
        "cod": 100 * np.abs(departures).mean(axis=-1),
        "prd": ratios.mean(axis=-1) * prices.sum(axis=-1) / values.sum(axis=-1),
        "prb": np.vecdot(worth, departures) / np.where(sum_of_squares > _NO_VARIATION, sum_of_squares, np.nan),
        "vei": _vertical_equity_indicator(departures, worth),
    }


def fences(log_ratios: Floats) -> tuple[float, float]:
    """The log ratios beyond which a sale is an extreme outlier. In logs, half and double are equally far off."""
    lower, upper = np.quantile(log_ratios, [0.25, 0.75])
    if lower == upper:  # most values are copies of their prices, and the others are no outliers for that
        return -np.inf, np.inf
    reach = TRIM_FENCE * (upper - lower)
    return float(lower - reach), float(upper + reach)


def within_fences(prices: Floats, values: Floats) -> Bools:
    """The sales that a trimmed study keeps."""
    log_ratios = np.log(values / prices)
    low, high = fences(log_ratios)
    return (low <= log_ratios) & (log_ratios <= high)


def ratio_study(
    prices: Floats,
    values: Floats,
    seed: int = 0,
    sales: int | None = None,
    market: str = USUAL_MARKET,
    level_error: float = 0.0,
) -> dict[str, float | None]:
    """Each statistic, its 95% bootstrap interval, and whether it passes. It fails only if its whole interval does.

    Where repeats valued each sale several times, `sales` says how many there really are. A large sample is resampled
    `MAX_DRAWN` at a time, and the spread scaled down by the root of the sizes' ratio. `level_error` is the standard
    error, in logs, that all the prices share from an adjustment for time. It widens the median ratio's interval.
    """
    sales = sales or len(prices)
    accepted = accepted_ranges(COD_LIMITS[market])
    drawn = np.random.default_rng(seed).integers(len(prices), size=(RESAMPLES, min(sales, MAX_DRAWN)))
    resampled = ratio_statistics(prices[drawn], values[drawn])
    shrink = np.sqrt(drawn.shape[1] / sales)
    study: dict[str, float | None] = {}
    for name, point in ratio_statistics(prices, values).items():
        study |= {name: float(point), f"{name}_low": None, f"{name}_high": None, f"{name}_pass": None}
        if sales >= MIN_SALES and np.isfinite(point) and np.isfinite(resampled[name]).any():
            margins = shrink * (np.nanquantile(resampled[name], [0.025, 0.975]) - point)
            if name == "median_ratio":
                margins = np.hypot(margins, NORMAL_95 * level_error * point) * [-1, 1]
            low, high = point + margins
            lowest, highest = accepted[name]
            passes = bool(low <= highest and high >= lowest)
            study |= {f"{name}_low": float(low), f"{name}_high": float(high), f"{name}_pass": passes}
    return study | {"cod_limit": COD_LIMITS[market]}


def distances_from_median(log_ratios: Floats) -> Floats:
    """How far each log ratio is from their median. Values that are all one share of the price have no distance."""
    return np.abs(log_ratios - np.median(log_ratios))
