"""The sales most like each home, one a property."""

from dataclasses import dataclass

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.coordinates import distance_m
from hedona.core.homes import Homes, Kind
from hedona.core.parallel import slices
from hedona.core.properties import UNKNOWN
from hedona.preprocessing.design_matrix import Design, DesignEncoder
from hedona.preprocessing.linear import solve_ridge
from hedona.preprocessing.neighbours import NeighbourIndex
from hedona.valuation.price_model import Appraisal, PriceModel

MAX_COMPARABLES = 20
CANDIDATES = 80
LEADING_ATTRIBUTES = 6
# In the search for candidates, a home that is worth 10% more counts as this many neighbourhoods away.
NEIGHBOURHOODS_PER_LOG_PRICE = 3.0
# A neighbourhood is as wide as the usual distance to the 30th nearest sale, measured on a sample of the sales.
NEIGHBOURHOOD_SALES = 30
NEIGHBOURHOOD_SAMPLE = 2000
MIN_NEIGHBOURHOOD_M = 100
# Enough to keep attributes that go together from getting large slopes of opposite signs.
RIDGE_PENALTY = 5
ROWS_AT_ONCE = 5000


@dataclass(frozen=True)
class Comparables:
    """The comparables of some homes: a row a home, best first.

    `sales` holds rows of the model's sales, and `UNKNOWN` where there are too few.
    """

    sales: Ints
    distances_m: Floats
    adjusted_prices: Floats


def _plain(homes: Homes) -> Homes:
    return homes.without([*homes.of_kind(Kind.TEXT), *homes.of_kind(Kind.EMBEDDING)])


def _neighbourhood_m(plane: Floats) -> float:
    """The width of a neighbourhood. Without positions it plays no part, and is 1."""
    sample = plane[:: len(plane) // NEIGHBOURHOOD_SAMPLE + 1]
    reach = NeighbourIndex(plane).nearest(sample, NEIGHBOURHOOD_SALES).distance_to(NEIGHBOURHOOD_SALES)
    if np.isnan(reach).all():
        return 1.0
    return max(float(np.nanmedian(reach)), MIN_NEIGHBOURHOOD_M)


class ComparableSearch:
    """Finds candidates by place, value and the leading attributes, then lets the learner rank them if it can."""

    def __init__(self, model: PriceModel) -> None:
        self._model = model
        self._encoder, design = DesignEncoder.fit(_plain(model.sales))
        log_values = model.sales.log_prices - model.errors

        # The leading attributes are those that move the value most in a linear fit, and each counts by its slope.
        centred = design.dense - design.dense.mean(axis=0)
        slopes = solve_ridge(centred, log_values, RIDGE_PENALTY)
        effects = np.abs(slopes) * centred.std(axis=0)
        self._leading = np.argsort(-effects, kind="stable")[:LEADING_ATTRIBUTES]
        self._weights = np.abs(slopes[self._leading])

        self._neighbourhood_m = _neighbourhood_m(design.plane)
        points = self._points(design, log_values)
        self._by_place = NeighbourIndex(points)
        self._anywhere = NeighbourIndex(points[:, 2:])

    def _points(self, design: Design, log_values: Floats) -> Floats:
        """Homes in a space whose unit is log price: two axes of place, the value, then the leading attributes."""
        place = design.plane / self._neighbourhood_m / NEIGHBOURHOODS_PER_LOG_PRICE
        attributes = design.dense[:, self._leading] * self._weights
        return np.column_stack([place, log_values, attributes])

    def _candidates(self, homes: Homes, log_values: Floats) -> tuple[Ints, Floats]:
        """The nearest sales in that space, and their distances. A home without a position is matched on the rest."""
        points = self._points(self._encoder.transform(homes), log_values)
        nearest = self._by_place.nearest(points, CANDIDATES)
        unplaced = np.isnan(points[:, 0])
        anywhere = self._anywhere.nearest(points[unplaced, 2:], CANDIDATES)
        nearest.rows[unplaced] = anywhere.rows
        nearest.metres[unplaced] = anywhere.metres
        return nearest.rows, nearest.metres

    def _best(self, homes: Homes, log_values: Floats, own_sale: Ints, count: int) -> Ints:
        """The best candidates, one a property and never the home's own, nor a sale that is under review."""
        candidates, gaps = self._candidates(homes, log_values)
        learned = self._model.learner.dissimilarity(homes, candidates)
        if learned is not None:
            gaps = np.hypot(learned, gaps / 2)

        gaps[self._model.calibrated.under_review[candidates]] = np.inf
        properties = self._model.fitted.properties
        candidate_properties = properties[candidates]
        was_sold = own_sale[:, None] != UNKNOWN
        gaps[was_sold & (candidate_properties == properties[own_sale, None])] = np.inf

        best = np.empty((len(homes), count), int)
        rows = np.arange(len(homes))
        for rank in range(count):
            nearest = gaps.argmin(axis=1)
            is_left = np.isfinite(gaps[rows, nearest])
            best[:, rank] = np.where(is_left, candidates[rows, nearest], UNKNOWN)
            gaps[candidate_properties == candidate_properties[rows, nearest, None]] = np.inf
        return best

    def find(self, homes: Homes, appraisal: Appraisal, count: int) -> Comparables:
        """Each home's comparables. A price is adjusted by the ratio of the home's value to the sale's held-out one.

        A home is matched with its inferred facts, so one without a pin gets sales of its own street or district.
        """
        best = np.empty((len(homes), count), int)
        for some in slices(len(homes), ROWS_AT_ONCE):
            best[some] = self._best(
                appraisal.completed.take(some), appraisal.log_value[some], appraisal.sale[some], count
            )

        sold_at = self._model.sales.position
        metres = np.full(best.shape, np.nan)
        if homes.position is not None and sold_at is not None:
            metres = distance_m(homes.position[:, None], sold_at[best])
        adjusted = np.exp(appraisal.log_value[:, None] + self._model.errors[best])
        absent = best == UNKNOWN
        return Comparables(best, np.where(absent, np.nan, metres), np.where(absent, np.nan, adjusted))
