"""Cells of the sales that were read but cannot be true: placeholder dates, impossible sizes and stray positions.

They count as unknown, so that they do not widen what a model takes for ordinary.
"""

import math

import numpy as np

from hedona.core.arrays import Bools, Floats
from hedona.core.coordinates import distance_m
from hedona.tables.parsing.dates import day_from_parts

# What spreadsheets and databases write for no date: a serial number near 0, or the last day that they can hold.
_LAST_EARLY_PLACEHOLDER = day_from_parts(1904, 12, 31)
_FIRST_LATE_PLACEHOLDER = day_from_parts(2099, 1, 1)
_UNIX_ZERO_DAYS = (-1, 0)  # 1 January 1970, in any time zone
_MAX_SILENCE_DAYS = 3652  # a few sales so long before all the others have a mistyped year
_MAX_SHARE_EARLY = 0.02

# Studios are a fifth of the median home and mansions ten times it, so these leave a wide margin.
_MIN_SHARE_OF_MEDIAN_AREA = 1 / 20
_MAX_MULTIPLE_OF_MEDIAN_AREA = 25
_MAX_MULTIPLE_OF_LARGE_AREA = 5  # of the 95th percentile, for files that hold whole buildings too
_FIRST_YEAR_BUILT = 1000
_MAX_YEARS_AFTER_NEWEST = 25  # beyond the 98th percentile

_MIN_STRAY_DISTANCE_M = 500_000.0
_MAX_SHARE_STRAY = 0.05
_MIN_POSITIONS_OF_A_MARKET = 10  # so many within a few degrees of each other are another town, and no slip
_MARKET_DEGREES = 2


def is_placeholder_day(days: Floats) -> Bools:
    is_extreme = (days <= _LAST_EARLY_PLACEHOLDER) | (days >= _FIRST_LATE_PLACEHOLDER)
    return np.asarray(np.isfinite(days) & (is_extreme | np.isin(days, _UNIX_ZERO_DAYS)))


def day_limits(days: Floats) -> tuple[float, ...]:
    """The first and the last day that a sale can have. There are none if every date looks like a placeholder."""
    real = np.sort(days[np.isfinite(days) & ~is_placeholder_day(days)])
    if not len(real):
        return ()
    early = real[: math.floor(_MAX_SHARE_EARLY * len(real)) + 1]
    silences = np.flatnonzero(np.diff(early) > _MAX_SILENCE_DAYS)
    first = real[silences[-1] + 1] if len(silences) else real[0]
    last_placeholder = max(_UNIX_ZERO_DAYS) if first > max(_UNIX_ZERO_DAYS) else _LAST_EARLY_PLACEHOLDER
    # Older sales that are added later stay credible, unless this table had strays among them.
    earliest = first - _MAX_SILENCE_DAYS if len(silences) else -math.inf
    return float(max(earliest, last_placeholder + 1)), _FIRST_LATE_PLACEHOLDER - 1


def area_limits(areas: Floats) -> tuple[float, ...]:
    """The smallest and the largest floor area that a home among these can have."""
    if not (areas > 0).any():
        return ()
    median, large = np.quantile(areas[areas > 0], [0.5, 0.95]).tolist()
    largest = max(_MAX_MULTIPLE_OF_MEDIAN_AREA * median, _MAX_MULTIPLE_OF_LARGE_AREA * large)
    return _MIN_SHARE_OF_MEDIAN_AREA * median, largest


def year_built_limits(years: Floats) -> tuple[float, ...]:
    if not len(years):
        return ()
    return float(_FIRST_YEAR_BUILT), float(np.quantile(years, 0.98)) + _MAX_YEARS_AFTER_NEWEST


def outside(values: Floats, limits: tuple[float, ...]) -> Bools:
    low, high = limits
    return np.asarray((values < low) | (values > high))


def stray_positions(position: Floats, centre: tuple[float, ...], reach_m: float) -> Bools:
    """The sales that lie among the others only with a sign changed, or far away and nearly alone."""
    strays = np.zeros(len(position), bool)
    middle = np.array(centre)
    far_rows = np.flatnonzero(distance_m(position, middle) > max(reach_m, _MIN_STRAY_DISTANCE_M))
    if not len(far_rows):
        return strays
    far = position[far_rows]
    for signs in ((1, -1), (-1, 1), (-1, -1)):
        strays[far_rows] |= distance_m(far * signs, middle) <= reach_m
    alone = _count_positions_around(far) < _MIN_POSITIONS_OF_A_MARKET
    if alone.sum() <= _MAX_SHARE_STRAY * len(position):
        strays[far_rows] |= alone
    return strays


def _count_positions_around(position: Floats) -> Floats:
    from scipy.spatial import KDTree

    distinct = KDTree(np.unique(position, axis=0))
    distances, _ = distinct.query(position, k=_MIN_POSITIONS_OF_A_MARKET, distance_upper_bound=_MARKET_DEGREES)
    return np.asarray(np.isfinite(distances).sum(axis=1))
