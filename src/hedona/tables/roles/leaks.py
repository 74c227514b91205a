"""Finding columns that were worked out from the price, which no home to be valued can have."""

from collections.abc import Mapping

import numpy as np

from hedona.core.arrays import Array, Floats
from hedona.tables.roles.headers import hints, is_floor_area

_MIN_ROWS = 12  # fewer rows fit a formula by chance
_TOLERANCE = 0.004  # in log price: what rounding leaves
_MIN_PRICE_SCATTER = 5 * _TOLERANCE  # among prices that hardly vary, any constant is a fixed share
_MIN_SHARE_COPIED = 0.98

# Some cells of a column are copies where many have one ratio to the price, and far fewer a ratio just beside it.
_COPY_TOLERANCES = (0.0002, _TOLERANCE)  # for exact copies, and for rounded ones
_MIN_SHARE_OF_COPIES = 0.25
_MIN_COPIES_PER_NEIGHBOUR = 3

# A share that depends on a category is looked for only in columns that follow the price, and with sizeable groups.
_MAX_RATIO_SCATTER = 1.5  # as a multiple of the prices' own
_MIN_SHARE_ON_SAME_SIDE = 0.65
_MIN_ROWS_PER_GROUP = 8

# The share of steps between neighbouring values on which the price must rise. Fewer steps need a higher share.
_MANY_STEPS = 100
_MIN_SHARE_RISING_OF_MANY = 0.85
_SOME_STEPS = 20
_MIN_SHARE_RISING_OF_SOME = 0.97
_MIN_STEPS = 3
_MIN_ROWS_FOR_FEW_STEPS = 200

# Bands of the price need less evidence where the header mentions the price.
_MAX_BANDS = 50
_MIN_ROWS_PER_BAND = 40
_MIN_ROWS_PER_NAMED_BAND = 5
_MAX_GAP_BETWEEN_BANDS = 1.05

_MAX_PAIR_ROWS = 300
_MAX_PAIR_CELLS = 8000  # a wide table has many pairs, so each is tried on fewer rows
_MIN_AGREEING_ROWS = 6
_MIN_SHARE_AGREEING = 0.3
_MAX_PAIR_SCATTER = 0.2  # as a share of what either column leaves alone


def find_leaks(prices: Floats, numbers: Mapping[str, Floats], categories: Mapping[str, Array]) -> dict[str, str]:
    """Each column that gives the price away, and how. A few wrong prices do not hide one."""
    leaks = {}
    groups = {name: np.unique(levels.astype(str), return_inverse=True)[1] for name, levels in categories.items()}
    for name, values in numbers.items():
        how = _leak_alone(name, values, prices, groups)
        if how:
            leaks[name] = how
    for name, codes in groups.items():
        if _are_bands(codes, prices, named=hints(name, "price")):
            leaks[name] = "its levels are bands of the price"
    others = {name: values for name, values in numbers.items() if name not in leaks}
    return leaks | _leaks_in_pairs(prices, others)


def copied_share(values: Floats, prices: Floats) -> tuple[float, ...]:
    """The narrow span of ratios to the price at which a column's cells pile up, or nothing if there is none."""
    log_ratios = _logs(values) - np.log(prices)
    known = np.isfinite(log_ratios)
    ordered = np.sort(log_ratios[known])
    if len(ordered) < _MIN_ROWS:
        return ()
    for tolerance in _COPY_TOLERANCES:
        alike = np.searchsorted(ordered, ordered + tolerance) - np.searchsorted(ordered, ordered - tolerance)
        commonest = np.median(ordered[np.abs(ordered - ordered[alike.argmax()]) < tolerance])
        distances = np.abs(log_ratios - commonest)
        are_copies = distances < tolerance
        neighbours = np.sum(distances < 2 * tolerance) - are_copies.sum()
        enough = max(_MIN_SHARE_OF_COPIES * len(ordered), _MIN_COPIES_PER_NEIGHBOUR * neighbours)
        # Like homes at one price also share a ratio, so the copies must be of many prices.
        if are_copies.sum() >= enough and len(np.unique(prices[are_copies])) >= _MIN_ROWS:
            return float(np.exp(commonest - tolerance)), float(np.exp(commonest + tolerance))
    return ()


def _scatter(residuals: Floats) -> float:
    """How far three quarters of the residuals lie from their median."""
    known = residuals[np.isfinite(residuals)]
    if len(known) < _MIN_ROWS:
        return np.inf
    return float(np.quantile(np.abs(known - np.median(known)), 0.75))


def _logs(values: Floats) -> Floats:
    return np.log(np.where(values > 0, values, np.nan))


def _leak_alone(name: str, values: Floats, prices: Floats, groups: Mapping[str, Array]) -> str:
    """How one column of numbers gives the price away, or nothing if it does not."""
    if hints(name, "unit price") and not hints(name, "typical") and not hints(name, "estimate"):
        return "it is the price per unit of area"
    known = np.isfinite(values)
    known_values = values[known]
    known_prices = prices[known]
    if len(known_values) < _MIN_ROWS or _scatter(np.log(known_prices)) < _MIN_PRICE_SCATTER:
        return ""
    if np.mean(known_values == known_prices) > _MIN_SHARE_COPIED:
        return "it is a copy of the price"
    log_ratios = _logs(values) - np.log(prices)
    ratio_scatter = _scatter(log_ratios)
    if ratio_scatter < _TOLERANCE:
        return "it is a fixed share or multiple of the price"
    if _rises_with(known_values, known_prices) or _rises_with(-known_values, known_prices):
        return "it is worked out from the price"
    if ratio_scatter < _MAX_RATIO_SCATTER * _scatter(np.log(prices)) and _are_related(known_values, known_prices):
        for group, codes in groups.items():
            has_sizeable_groups = codes.max() < len(known_values) / _MIN_ROWS_PER_GROUP
            if has_sizeable_groups and _scatter(_less_group_medians(log_ratios, codes)) < _TOLERANCE:
                return f"it is a share of the price that depends on '{group}'"
    return ""


def _are_related(values: Floats, prices: Floats) -> bool:
    """Whether most values lie on the same side of their median as their prices do."""
    on_same_side = (values > np.median(values)) == (prices > np.median(prices))
    return bool(on_same_side.mean() > _MIN_SHARE_ON_SAME_SIDE)


def _less_group_medians(values: Floats, codes: Array) -> Floats:
    rest = values.copy()
    for code in np.unique(codes[np.isfinite(values)]):
        rest[codes == code] -= np.nanmedian(values[codes == code])
    return rest


def _rises_with(values: Floats, prices: Floats) -> bool:
    """Whether sorting by the values sorts the prices, down to neighbours."""
    order = np.lexsort((prices, values))
    is_step = np.diff(values[order]) > 0
    rising = np.diff(prices[order])[is_step] >= 0
    if len(rising) >= _MANY_STEPS:
        return bool(rising.mean() >= _MIN_SHARE_RISING_OF_MANY)
    if len(rising) >= _SOME_STEPS:
        return bool(rising.mean() >= _MIN_SHARE_RISING_OF_SOME)
    return len(rising) >= _MIN_STEPS and len(values) >= _MIN_ROWS_FOR_FEW_STEPS and bool(rising.all())


def _are_bands(codes: Array, prices: Floats, *, named: bool) -> bool:
    """Whether a category's levels are ranges of the price that do not overlap."""
    levels = codes.max() + 1
    min_levels = 2 if named else 3
    rows_per_band = _MIN_ROWS_PER_NAMED_BAND if named else _MIN_ROWS_PER_BAND
    if not min_levels <= levels <= min(_MAX_BANDS, len(prices) / rows_per_band):
        return False
    # The ends are trimmed, so that a few wrong prices do not make bands overlap.
    spans = [np.quantile(prices[codes == code], [0.02, 0.98]).tolist() for code in np.unique(codes)]
    lows, highs = np.array(sorted(spans)).T
    gaps = lows[1:] / highs[:-1]
    # Markets that lie far apart also never overlap, but only bands meet end to end.
    return bool((gaps >= 1).all() and (named or np.median(gaps) < _MAX_GAP_BETWEEN_BANDS))


def _leaks_in_pairs(prices: Floats, numbers: Mapping[str, Floats]) -> dict[str, str]:
    """Pairs whose product, ratio, sum or difference is the price, such as an area and the price per square metre."""
    affordable_rows = min(_MAX_PAIR_ROWS, _MAX_PAIR_CELLS // max(1, len(numbers)))
    step = max(1, len(prices) // max(2 * _MIN_ROWS, affordable_rows))
    varied = {name: values[::step] for name, values in numbers.items() if len(np.unique(values)) > _MIN_ROWS}
    if len(varied) < 2:
        return {}
    names = list(varied)
    matrix = np.array(list(varied.values()))
    logs = _logs(matrix)
    log_prices = np.log(prices[::step])
    scatter_alone = [min(_scatter(log_prices - row), _scatter(log_prices + row), _scatter(log_prices)) for row in logs]

    leaks: dict[str, str] = {}
    for first, name in enumerate(names):
        products = logs[first] + logs
        ratios = logs[first] - logs
        sums = _logs(matrix[first] + matrix)
        differences = _logs(matrix[first] - matrix)
        residuals = np.array([products, ratios, sums, differences]) - log_prices
        for operation, second in np.argwhere(_may_be_constant(residuals)):
            pair = (name, names[second])
            limit = min(_TOLERANCE, _MAX_PAIR_SCATTER * min(scatter_alone[first], scatter_alone[second]))
            if _scatter(residuals[operation, second]) < limit and leaks.keys().isdisjoint(pair):
                kept, culprit = sorted(pair, key=lambda header: _suspicion(header, varied[header]))
                leaks[culprit] = f"with '{kept}' it gives the price"
    return leaks


def _may_be_constant(residuals: Floats) -> Array:
    """A quick sieve along the last axis: only a near constant has many neighbours that agree."""
    agreeing = (np.abs(np.diff(residuals)) < 2 * _TOLERANCE).sum(axis=-1)
    known = np.isfinite(residuals).sum(axis=-1)
    return np.asarray(agreeing >= np.maximum(_MIN_AGREEING_ROWS, _MIN_SHARE_AGREEING * known))


def _suspicion(name: str, values: Floats) -> tuple[bool, bool, bool, int]:
    """A sort key that puts last the column of a pair that was more likely made from the price."""
    return not is_floor_area(name), not hints(name, "estimate"), hints(name, "price"), len(np.unique(values))
