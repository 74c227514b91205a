"""Finding columns that were worked out from the price, which no home to be valued can have."""

from collections.abc import Mapping

import numpy as np

from hedona.core.arrays import Array, Floats
from hedona.tables.roles.headers import hints, is_floor_area

_MIN_ROWS = 12
_PAIR_ROWS = 300
_PAIR_CELLS = 8000  # a wide table has many pairs, so each is tried on fewer rows
_TOLERANCE = 0.004  # in log price: what rounding leaves


def find_leaks(prices: Floats, numbers: Mapping[str, Floats], categories: Mapping[str, Array]) -> dict[str, str]:
    """Each column that gives the price away, and how. A few wrong prices do not hide one."""
    leaks = {}
    groups = {name: np.unique(levels.astype(str), return_inverse=True)[1] for name, levels in categories.items()}
    for name, values in numbers.items():
        if not is_floor_area(name) and (reason := _alone(name, values, prices, groups)):
            leaks[name] = reason
    for name, codes in groups.items():
        if _are_bands(codes, prices, hints(name, "price")):
            leaks[name] = "its levels are bands of the price"
    return leaks | _in_pairs(prices, {name: values for name, values in numbers.items() if name not in leaks})


def _scatter(residuals: Floats) -> float:
    """How far three quarters of the residuals lie from their middle."""
    known = residuals[np.isfinite(residuals)]
    return float(np.quantile(np.abs(known - np.median(known)), 0.75)) if len(known) >= _MIN_ROWS else np.inf


def _logs(values: Floats) -> Floats:
    return np.log(np.where(values > 0, values, np.nan))


def _alone(name: str, values: Floats, prices: Floats, groups: Mapping[str, Array]) -> str:
    if hints(name, "unit price") and not hints(name, "typical") and not hints(name, "estimate"):
        return "it is the price per unit of area"
    known = np.isfinite(values)
    if known.sum() < _MIN_ROWS or _scatter(np.log(prices[known])) < 5 * _TOLERANCE:
        return ""
    if hints(name, "estimate"):
        return "it is a copy of the price" if np.mean(values[known] == prices[known]) > 0.98 else ""
    ratios = _logs(values) - np.log(prices)
    if _scatter(ratios) < _TOLERANCE:
        return "it is a fixed share or multiple of the price"
    if _rises_with(values[known], prices[known]) or _rises_with(-values[known], prices[known]):
        return "it is worked out from the price"
    if _scatter(ratios) < 1.5 * _scatter(np.log(prices)) and _are_related(values[known], prices[known]):
        for group, codes in groups.items():
            if codes.max() < known.sum() / 8 and _scatter(_less_group_medians(ratios, codes)) < _TOLERANCE:
                return f"it is a share of the price that depends on '{group}'"
    return ""


def _are_related(values: Floats, prices: Floats) -> bool:
    """Whether most values lie on the same side of their median as their prices do."""
    return bool(np.mean((values > np.median(values)) == (prices > np.median(prices))) > 0.65)


def _less_group_medians(values: Floats, codes: Array) -> Floats:
    rest = values.copy()
    for code in np.unique(codes[np.isfinite(values)]):
        rest[codes == code] -= np.nanmedian(values[codes == code])
    return rest


def _rises_with(values: Floats, prices: Floats) -> bool:
    """Whether sorting by the values sorts the prices, down to neighbours."""
    order = np.lexsort((prices, values))
    steps = np.diff(values[order]) > 0
    rising = np.diff(prices[order])[steps] >= 0
    if len(rising) < 20:
        return len(values) >= 200 and len(rising) >= 3 and bool(rising.all())
    return bool(rising.mean() >= (0.85 if len(rising) >= 100 else 0.97))


def _are_bands(codes: Array, prices: Floats, named: bool) -> bool:
    if not (2 if named else 3) <= codes.max() + 1 <= min(50, len(prices) / (5 if named else 40)):
        return False
    spans = np.array(sorted(np.quantile(prices[codes == code], [0.02, 0.98]).tolist() for code in np.unique(codes)))
    # Markets that lie far apart also never overlap, but only bands meet end to end.
    gaps = spans[1:, 0] / spans[:-1, 1]
    return bool((gaps >= 1).all() and (named or np.median(gaps) < 1.05))


def _in_pairs(prices: Floats, numbers: Mapping[str, Floats]) -> dict[str, str]:
    """Pairs whose product, ratio, sum or difference is the price, such as an area and the price per square metre."""
    enough = max(2 * _MIN_ROWS, min(_PAIR_ROWS, _PAIR_CELLS // max(1, len(numbers))))
    rows = slice(None, None, max(1, len(prices) // enough))
    varied = {name: values[rows] for name, values in numbers.items() if len(np.unique(values)) > _MIN_ROWS}
    if len(varied) < 2:
        return {}
    names, matrix, log_prices = list(varied), np.array(list(varied.values())), np.log(prices[rows])
    logs = _logs(matrix)
    singly = np.array([min(_scatter(log_prices - row), _scatter(log_prices + row)) for row in logs])
    singly = np.minimum(singly, _scatter(log_prices))
    leaks: dict[str, str] = {}
    for first, name in enumerate(names):
        rebuilt = [logs[first] + logs, logs[first] - logs, _logs(matrix[first] + matrix), _logs(matrix[first] - matrix)]
        residuals = np.array(rebuilt) - log_prices
        # Neighbouring residuals are a quick sieve: only a near constant has many that agree.
        agreeing = (np.abs(np.diff(residuals)) < 2 * _TOLERANCE).sum(axis=2)
        for way, second in np.argwhere(agreeing >= np.maximum(6, 0.3 * np.isfinite(residuals).sum(axis=2))):
            exact = _scatter(residuals[way, second]) < min(_TOLERANCE, 0.2 * singly[first], 0.2 * singly[second])
            if exact and leaks.keys().isdisjoint((name, names[second])):
                kept, culprit = sorted((name, names[second]), key=lambda header: _suspicion(header, varied[header]))
                leaks[culprit] = f"with '{kept}' it gives the price"
    return leaks


def _suspicion(name: str, values: Floats) -> tuple[bool, bool, bool, int]:
    return not is_floor_area(name), not hints(name, "estimate"), hints(name, "price"), len(np.unique(values))
