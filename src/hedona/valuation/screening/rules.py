"""Finding the records that are not a market price of one home. Being dear or cheap is no reason."""

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.coordinates import distance_m
from hedona.core.homes import Homes, Kind, Tag
from hedona.valuation.screening.rough_prices import robust_spread, rough_log_prices

REPEATED = "the same sale twice"
NOMINAL = "a nominal price"
BLOCK = "one price for several homes"
LATE = "a date long after the other sales"
_SAME_SALE_DAYS = 14
_LATE_SHARE = 0.005
_LATE_GAP_DAYS = 365
_NOMINAL_SHARE = 0.002  # of the median price
_SAME_BLOCK_M = 250.0
_MIN_SALES = 20
_TENFOLD = float(np.log(10))


def screen(sales: Homes, seed: int) -> Array:
    """For each sale, the reason to exclude it, or None."""
    reasons = np.full(len(sales), None, object)
    if sales.prices is None or len(sales) < _MIN_SALES:
        return reasons
    repeated = _repeats(sales, sales.prices)
    nominal = sales.prices <= _NOMINAL_SHARE * np.quantile(sales.prices, 0.5, method="higher")
    deals = _deals(sales, sales.prices)
    # The homes of one deal speak once, so that they cannot vouch for each other.
    trusted = (deals == np.arange(len(sales))) & ~nominal
    if trusted.sum() >= _MIN_SALES / 2:
        expected = rough_log_prices(sales, trusted, seed)
        residuals = sales.log_prices - expected
        spread = robust_spread(residuals[trusted])
        slips = _decimal_slips(sales, residuals, spread)
        # A cheap district of a wide market is not nominal.
        nominal = (nominal & (residuals < -_TENFOLD)) | (slips < -2)
        for power in np.unique(slips[(slips != 0) & ~nominal]):
            reasons[slips == power] = f"a price about {10 ** abs(power):,} times too {'high' if power > 0 else 'low'}"
        reasons[_blocks(sales, deals, ~repeated & ~nominal, residuals, spread)] = BLOCK
    reasons[_stragglers(sales)] = LATE
    reasons[nominal] = NOMINAL
    reasons[repeated] = REPEATED
    return reasons


def _stragglers(sales: Homes) -> Bools:
    """A few sales after a long silence. One mistyped year would otherwise set the date of every undated home."""
    if sales.days is not None:
        days = np.sort(sales.days[~np.isnan(sales.days)])
        few = max(int(_LATE_SHARE * len(days)), 2)
        if len(days) > _MIN_SALES:
            last = days[-few - 1 :]
            usual_gap = (last[0] - days[len(days) // 2]) / (len(days) // 2 - few)
            if len(silences := np.flatnonzero(np.diff(last) > max(_LATE_GAP_DAYS, 20 * usual_gap))):
                return np.asarray(sales.days > last[silences[0]])
    return np.zeros(len(sales), bool)


def _first_alike(*keys: Array) -> Ints:
    """For each row, the first row with the same keys."""
    series = [pl.Series(str(n), key.tolist() if key.dtype == object else key) for n, key in enumerate(keys)]
    frame = pl.DataFrame(series).with_row_index()
    return frame.select(pl.col("index").min().over(frame.columns[1:])).to_series().to_numpy().astype(int)


def _area(sales: Homes) -> Floats:
    return next((column.values for column in sales.tagged(Tag.AREA).values()), np.zeros(len(sales)))


def _repeats(sales: Homes, prices: Floats) -> Bools:
    """Later copies of a sale. Like homes under different ids are different sales, even at one price."""
    rows = np.arange(len(sales))
    ids = np.full(len(sales), None) if sales.ids is None else sales.ids
    has_id = np.not_equal(ids, np.array(None))
    days = np.zeros(len(sales)) if sales.days is None else np.nan_to_num(sales.days)
    homes = _first_alike(ids, prices, _area(sales))
    order = np.lexsort((days, homes))
    repeated = np.zeros(len(sales), bool)
    repeated[order[1:]] = (np.diff(homes[order]) == 0) & (np.diff(days[order]) <= _SAME_SALE_DAYS)
    if has_id.all():
        return repeated
    # Without an id, a pair of identical rows is a copy if something in them singles a home out. More are like units.
    facts = [c.values for c in sales.columns.values() if c.values.ndim == 1 and c.kind is not Kind.PICTURES]
    firsts = _first_alike(ids, prices, *facts, *([] if sales.position is None else sales.position.T))
    telling = sales.position is not None or sales.days is not None or len(facts) >= 8 or bool(sales.of_kind(Kind.TEXT))
    return np.where(has_id, repeated, telling & (firsts != rows) & (np.bincount(firsts)[firsts] == 2))


def _deals(sales: Homes, prices: Floats) -> Ints:
    """For each sale, the first one at the same price, on the same day, in the same place."""
    keys = [prices] if sales.days is None else [prices, sales.days]
    if sales.position is None:
        keys += [column.values for column in sales.of_modality("location").values() if column.kind is Kind.CATEGORY]
        return _first_alike(*keys) if len(keys) > 1 else np.arange(len(sales))
    # Sorted from south to north, the homes of one block follow one another.
    alike = _first_alike(*keys)
    order = np.lexsort((sales.position[:, 0], alike))
    apart = distance_m(sales.position[order[1:]], sales.position[order[:-1]])
    blocks = np.empty(len(sales), int)
    blocks[order] = np.cumsum(np.append(True, (np.diff(alike[order]) != 0) | ~(apart <= _SAME_BLOCK_M)))
    return _first_alike(blocks)


def _blocks(sales: Homes, deals: Ints, counted: Bools, residuals: Floats, spread: float) -> Bools:
    """Deals whose one price is far above each home's worth, and nearer to that of all of them together."""
    sizes = np.bincount(deals, counted)[deals]
    members = np.maximum(sizes, 1)
    excess = -np.log(np.maximum(np.bincount(deals, counted * np.exp(-residuals))[deals] / members, 1e-12))
    lowest = np.full(len(deals), np.inf)
    np.minimum.at(lowest, deals, residuals)
    area = np.nan_to_num(_area(sales))
    unlike = np.bincount(deals, np.abs(area - area[deals]) > 0.1 * area)[deals] > 0
    # Like units at one price are the rule in a new building, which may well be dearer than its street.
    least = np.where(unlike, max(np.log(1.7), 3 * spread), max(np.log(2.5), 4 * spread))
    credible = np.where(unlike, sizes > 1, (sizes > 2) & (np.abs(excess - np.log(members)) < max(0.25, 1.5 * spread)))
    found: Bools = credible & (excess > np.maximum(least, 0.6 * np.log(members))) & (lowest[deals] > least / 2)
    return found & counted


def _decimal_slips(sales: Homes, residuals: Floats, spread: float) -> Ints:
    """The power of ten by which each price is off, where no other reading is credible, and else 0."""
    powers = np.round(residuals / _TENFOLD).astype(int)
    sizes = np.abs(residuals)
    gross = sizes > max(np.log(40), 6 * spread)
    fits = np.abs(residuals - powers * _TENFOLD) < max(0.35, 3 * spread)
    dear = residuals > 0
    tenfold = fits & (sizes > np.maximum(np.log(6), np.where(dear, 7, 6) * spread)) & ~_is_exceptional(sales, dear)
    return np.where(gross | tenfold, powers, 0)


def _is_exceptional(sales: Homes, dear: Bools) -> Bools:
    """Homes that may truly cost ten times the estimate: their size is unknown or odd, or they top some measure."""
    exceptional = np.zeros(len(sales), bool)
    for column in sales.of_kind(Kind.NUMBER).values():
        if not column.missing.all():
            smallest, largest = np.nanquantile(column.values, [0.005, 0.99])
            exceptional |= dear & (column.values > largest + 0.1 * abs(largest))
            if Tag.AREA in column.tags:
                exceptional |= column.missing | (column.values < smallest / 2) | (column.values > 2 * largest)
    return exceptional
