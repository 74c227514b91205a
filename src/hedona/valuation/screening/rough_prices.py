"""A quick, robust estimate of each sale's price that does not rest on that price. Screening compares the two."""

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.coordinates import to_cartesian
from hedona.core.homes import Homes, Kind, Tag
from hedona.preprocessing.attributes import category_codes, common_levels

_MAX_ROWS = 10_000
_MAX_LEVELS = 12
_NEIGHBOURS = 7
_RIDGE = 2.0
_MIN_SPREAD = 0.03


def robust_spread(residuals: Floats) -> float:
    return max(_MIN_SPREAD, 1.4826 * float(np.median(np.abs(residuals - np.median(residuals)))))


def rough_log_prices(sales: Homes, trusted: Bools, seed: int) -> Floats:
    """A regression on the attributes, corrected by district and by neighbours. Only `trusted` sales teach it."""
    log_prices = sales.log_prices
    expected = _regress(sales, trusted, np.random.default_rng(seed))
    for column in sales.of_modality("location").values():
        if column.kind is Kind.CATEGORY:
            codes = category_codes(column.values, common_levels(column.values))
            expected += _district_effects(codes, log_prices - expected, trusted)
    if sales.position is not None:
        expected += _neighbour_effects(sales.position, log_prices - expected, trusted)
    return expected


def _terms(sales: Homes, taught: Ints) -> list[Floats]:
    """Numbers enter by rank, so that a typing slip has no pull. Area also enters as a log, which reaches mansions."""
    terms = []
    numbers = [column.values for column in sales.of_kind(Kind.NUMBER).values()]
    for values in numbers + ([] if sales.days is None else [sales.days]):
        missing = np.isnan(values)
        known = np.sort(values[taught][~missing[taught]])
        if len(known):
            ranks = (np.searchsorted(known, values) + np.searchsorted(known, values, "right")) / len(known) - 1
            terms.append(np.where(missing, 0, 2 * ranks).astype(np.float32))
            terms += [missing.astype(np.float32)] if missing.any() else []
    for column in sales.tagged(Tag.AREA).values():
        logs = np.log(np.where(column.values > 0, column.values, np.nan))
        if np.isfinite(logs[taught]).any():
            low, middle, high = np.nanquantile(logs[taught], [0.01, 0.5, 0.99])
            terms.append(5 * np.nan_to_num(np.clip(logs, low - 0.5, high + 1.5) - middle))
    for column in sales.of_kind(Kind.CATEGORY).values():
        levels = common_levels(column.values[taught], _MAX_LEVELS, least_count=3)
        codes = category_codes(column.values, levels)
        terms += [codes == code for code in range(len(levels))]
    return terms


def _regress(sales: Homes, trusted: Bools, rng: np.random.Generator) -> Floats:
    taught = np.sort(rng.permutation(np.flatnonzero(trusted))[:_MAX_ROWS])
    terms = [np.ones(len(sales)), *_terms(sales, taught)]
    design = np.array([term[taught] for term in terms], float).T
    middle = np.median(sales.log_prices[taught])
    targets = sales.log_prices[taught] - middle
    residuals = targets
    for _ in range(3):
        weights = 1 / (1 + (residuals / (3 * robust_spread(residuals))) ** 4)
        weighted = design * weights[:, None]
        solved = np.linalg.solve(weighted.T @ design + _RIDGE * np.eye(len(terms)), np.eye(len(terms))) @ weighted.T
        slopes = solved @ targets
        residuals = (targets - design @ slopes) / (1 - np.einsum("ij,ji->i", design, solved))  # each left out in turn
    expected: Floats = middle + sum(slope * term for slope, term in zip(slopes, terms, strict=True))
    expected[taught] = sales.log_prices[taught] - residuals
    return expected


def _district_effects(codes: Ints, residuals: Floats, trusted: Bools) -> Floats:
    """The median residual of each district that has enough sales for one wrong price not to move it."""
    order = np.flatnonzero(trusted)[np.lexsort((residuals[trusted], codes[trusted]))]
    counts = np.bincount(codes[trusted], minlength=codes.max() + 1)
    middles = np.minimum(np.cumsum(counts) - counts + counts // 2, len(order) - 1)
    return np.where(counts >= 3, residuals[order[middles]], 0)[codes]


def _neighbour_effects(position: Floats, residuals: Floats, trusted: Bools) -> Floats:
    from scipy.spatial import KDTree

    effects, placed = np.zeros(len(position)), np.flatnonzero(np.isfinite(position[:, 0]))
    teachers = placed[trusted[placed]]
    if len(teachers) > _NEIGHBOURS:
        # A centimetre of jitter keeps the search quick where thousands of sales share one geocode.
        points = to_cartesian(position) + np.random.default_rng(0).normal(0, 0.01, (len(position), 3))
        nearest = teachers[KDTree(points[teachers]).query(points[placed], _NEIGHBOURS + 1)[1]]
        others = np.where(trusted[placed, None], nearest[:, 1:], nearest[:, :-1])
        effects[placed] = np.median(residuals[others], axis=1)
    return effects
