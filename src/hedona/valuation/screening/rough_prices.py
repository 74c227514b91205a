"""A quick, robust estimate of each sale's price that does not rest on that price. Screening compares the two."""

from dataclasses import dataclass

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.coordinates import to_cartesian
from hedona.core.homes import Homes, Kind, Tag
from hedona.preprocessing.attributes import category_codes, common_levels

MAX_TRAINING_SALES = 10_000
MAX_LEVELS = 12
MIN_SALES_OF_LEVEL = 3  # so that one wrong price is not a level's median
NEIGHBOURS = 7
JITTER_M = 0.01  # keeps the search quick where thousands of sales share one geocode

RIDGE_PENALTY = 2.0
REWEIGHTINGS = 3
HALF_WEIGHT_SPREADS = 3  # a price this far off has half the weight
MAD_TO_DEVIATION = 1.4826
MIN_SPREAD = 0.03

# The log area is scaled up so that the penalty spares it. It is cut off this far beyond the usual areas.
AREA_SCALE = 5
AREA_QUANTILES = (0.01, 0.5, 0.99)
AREA_REACH_BELOW = 0.5
AREA_REACH_ABOVE = 1.5


@dataclass(frozen=True)
class Errors:
    """Each sale's log price less its rough estimate, and the robust standard deviation of those differences."""

    residuals: Floats
    spread: float

    def at_least(self, log_ratio: float, spreads: float) -> float:
        """A threshold that is both so large a difference and so many spreads."""
        return max(log_ratio, spreads * self.spread)


def estimate_errors(sales: Homes, trusted: Bools, seed: int) -> Errors:
    """Errors of a regression on the attributes, corrected by district and neighbours. Only `trusted` sales teach it."""
    residuals = _regression_residuals(sales, trusted, np.random.default_rng(seed))
    for name, column in sales.districts.items():
        # The flats of one building would vouch for the price of the whole.
        if name not in sales.tagged(Tag.BUILDING):
            codes = category_codes(column.values, common_levels(column.values))
            residuals -= _district_effects(codes, residuals, trusted)
    if sales.position is not None:
        residuals -= _neighbour_effects(sales.position, residuals, trusted)
    return Errors(residuals, robust_spread(residuals[trusted]))


def robust_spread(residuals: Floats) -> float:
    deviations = np.abs(residuals - np.median(residuals))
    return max(MIN_SPREAD, MAD_TO_DEVIATION * float(np.median(deviations)))


def floor_areas(sales: Homes) -> Floats:
    """The floor areas, or zeros if the sales have none."""
    return next((column.values for column in sales.tagged(Tag.AREA).values()), np.zeros(len(sales)))


def _terms(sales: Homes, training: Ints) -> list[Floats]:
    """Numbers enter by rank, so that a typing slip has no pull. Area also enters as a log, which reaches mansions."""
    terms: list[Floats] = [np.ones(len(sales))]
    for column in (sales.of_kind(Kind.NUMBER) | sales.of_kind(Kind.DATE)).values():
        terms += _rank_terms(column.values, training)
    for column in sales.tagged(Tag.AREA).values():
        log_areas = np.log(np.where(column.values > 0, column.values, np.nan))
        if np.isfinite(log_areas[training]).any():
            low, middle, high = np.nanquantile(log_areas[training], AREA_QUANTILES)
            clipped = np.clip(log_areas, low - AREA_REACH_BELOW, high + AREA_REACH_ABOVE)
            terms.append(AREA_SCALE * np.nan_to_num(clipped - middle))
    for column in sales.of_kind(Kind.CATEGORY).values():
        # The kind of deed is what screening judges, so it must not explain a price away.
        if Tag.DEAL not in column.tags:
            levels = common_levels(column.values[training], MAX_LEVELS, MIN_SALES_OF_LEVEL)
            codes = category_codes(column.values, levels)
            terms += [codes == code for code in range(len(levels))]
    return terms


def _rank_terms(values: Floats, training: Ints) -> list[Floats]:
    """The rank among the training sales, from -2 to 2, and whether the value is missing if any is."""
    missing = np.isnan(values)
    known = np.sort(values[training][~missing[training]])
    if not len(known):
        return []
    mid_ranks = (np.searchsorted(known, values) + np.searchsorted(known, values, "right")) / 2
    ranks = np.where(missing, 0, 4 * mid_ranks / len(known) - 2).astype(np.float32)
    return [ranks, missing.astype(np.float32)] if missing.any() else [ranks]


def _regression_residuals(sales: Homes, trusted: Bools, rng: np.random.Generator) -> Floats:
    """Residuals of an iteratively reweighted ridge regression. A training sale's is from the fit without it."""
    training = np.sort(rng.permutation(np.flatnonzero(trusted))[:MAX_TRAINING_SALES])
    terms = _terms(sales, training)
    design = np.array([term[training] for term in terms], float).T
    centred_prices = sales.log_prices - np.median(sales.log_prices[training])
    targets = centred_prices[training]

    held_out = targets
    for _ in range(REWEIGHTINGS):
        weights = 1 / (1 + (held_out / (HALF_WEIGHT_SPREADS * robust_spread(held_out))) ** 4)
        weighted = design * weights[:, None]
        projection = np.linalg.inv(weighted.T @ design + RIDGE_PENALTY * np.eye(len(terms))) @ weighted.T
        slopes = projection @ targets
        leverages = np.einsum("ij,ji->i", design, projection)
        held_out = (targets - design @ slopes) / (1 - leverages)

    residuals: Floats = centred_prices - sum(slope * term for slope, term in zip(slopes, terms, strict=True))
    residuals[training] = held_out
    return residuals


def _district_effects(codes: Ints, residuals: Floats, trusted: Bools) -> Floats:
    """The median residual of each district that has enough sales for one wrong price not to move it."""
    order = np.flatnonzero(trusted)[np.lexsort((residuals[trusted], codes[trusted]))]
    counts = np.bincount(codes[trusted], minlength=codes.max() + 1)
    starts = np.cumsum(counts) - counts
    middles = np.minimum(starts + counts // 2, len(order) - 1)
    return np.where(counts >= MIN_SALES_OF_LEVEL, residuals[order[middles]], 0)[codes]


def _neighbour_effects(position: Floats, residuals: Floats, trusted: Bools) -> Floats:
    """The median residual of the nearest trusted sales, other than the sale itself."""
    from scipy.spatial import KDTree

    effects = np.zeros(len(position))
    placed = np.flatnonzero(np.isfinite(position[:, 0]))
    teachers = placed[trusted[placed]]
    if len(teachers) <= NEIGHBOURS:
        return effects
    points = to_cartesian(position) + np.random.default_rng(0).normal(0, JITTER_M, (len(position), 3))
    _, places = KDTree(points[teachers]).query(points[placed], NEIGHBOURS + 1)
    nearest = teachers[places]
    others = np.where(trusted[placed, None], nearest[:, 1:], nearest[:, :-1])
    effects[placed] = np.median(residuals[others], axis=1)
    return effects
