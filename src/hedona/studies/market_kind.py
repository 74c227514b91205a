"""The kind of market, which sets the COD that the IAAO accepts: uniform, mixed or rural."""

from collections.abc import Iterable

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.coordinates import to_cartesian
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, Tag
from hedona.core.spelling import spell
from hedona.metrics.ratio_study import COD_LIMITS, USUAL_MARKET
from hedona.preprocessing.neighbours import NeighbourIndex

# The standard names the kinds and gives no test for them, so these ask for a plain case.
# Uniform: the middle 80% of the homes were built within 20 years, and the largest is at most twice the smallest.
MIDDLE = (0.1, 0.9)
MAX_UNIFORM_YEARS = 20
MAX_UNIFORM_AREA_RATIO = 2
# Rural: most sales are this far from any other known home. In a small sample, even a town's are.
MIN_RURAL_GAP_M = 500
MIN_SALES_TO_SEE_GAPS = 200


def check_market(market: str | None) -> None:
    if market is not None and market not in COD_LIMITS:
        raise HedonaError(f"{spell('market')} takes one of {', '.join(COD_LIMITS)}, not '{market}'.")


def _middle(sales: Homes, tag: Tag) -> tuple[float, float]:
    """The span of the middle homes in a column, NaN if the sales lack it."""
    column = next(iter(sales.tagged(tag).values()), None)
    if column is None or column.missing.all():
        return np.nan, np.nan
    low, high = np.nanquantile(column.values, MIDDLE)
    return float(low), float(high)


def _is_uniform(sales: Homes) -> bool:
    oldest, newest = _middle(sales, Tag.BUILT)
    smallest, largest = _middle(sales, Tag.AREA)
    return newest - oldest <= MAX_UNIFORM_YEARS and largest <= MAX_UNIFORM_AREA_RATIO * smallest


def _points(homes: Homes) -> Floats:
    """In metres, of the homes that have a position."""
    if homes.position is None:
        return np.empty((0, 3))
    return to_cartesian(homes.position[~np.isnan(homes.position[:, 0])])


def _is_rural(sales: Homes, others: Iterable[Homes]) -> bool:
    sold = _points(sales)
    if len(sold) < MIN_SALES_TO_SEE_GAPS:
        return False
    # The nearest point to each sale is its own. Another record there is a block's flat, or else the same home again.
    more = np.unique(np.vstack([sold, *map(_points, others)]), axis=0)
    gaps = np.minimum(*(NeighbourIndex(known).nearest(sold, 2).distance_to(2) for known in (sold, more)))
    return bool(np.median(gaps) >= MIN_RURAL_GAP_M)


def market_kind(sales: Homes, others: Iterable[Homes] = ()) -> str:
    """One of `COD_LIMITS`, from the homes' ages, sizes and spacing. Prices play no part.

    `others` are any more homes of the same market. They show that a few months' sales in a city are not far apart.
    """
    if _is_rural(sales, others):
        return "rural"
    return "uniform" if _is_uniform(sales) else USUAL_MARKET
