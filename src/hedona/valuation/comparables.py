"""The sales most like each home, one a property."""

from dataclasses import dataclass

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.coordinates import distance_m
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, Kind
from hedona.core.parallel import slices
from hedona.core.properties import UNKNOWN
from hedona.preprocessing.design_matrix import Design, DesignEncoder
from hedona.preprocessing.neighbours import NeighbourIndex
from hedona.valuation.price_model import Appraisal, PriceModel

MAX_COMPARABLES = 20
CANDIDATES = 80
LEADING_ATTRIBUTES = 6
# In the search for candidates, a home that is worth 10% more counts as this many neighbourhoods away.
NEIGHBOURHOODS_PER_LOG_PRICE = 3.0


@dataclass(frozen=True)
class Comparables:
    """A row a home, best first. `sales` holds rows of the model's sales, and `UNKNOWN` where there are too few."""

    sales: Ints
    distances_m: Floats
    adjusted_prices: Floats


def _plain(homes: Homes) -> Homes:
    return homes.without([*homes.of_kind(Kind.TEXT), *homes.of_kind(Kind.EMBEDDING)])


class ComparableSearch:
    """Finds candidates by place, value and the leading attributes, then lets the learner rank them if it can."""

    def __init__(self, model: PriceModel) -> None:
        self._model = model
        self._designer, design = DesignEncoder.fit(_plain(model.sales))
        log_values = model.sales.log_prices - model.errors
        centred = design.dense - design.dense.mean(axis=0)
        slopes = np.linalg.solve(centred.T @ centred + 5 * np.eye(centred.shape[1]), centred.T @ log_values)
        self._leading = np.argsort(-np.abs(slopes) * centred.std(axis=0), kind="stable")[:LEADING_ATTRIBUTES]
        self._weights = np.abs(slopes[self._leading])
        reach = NeighbourIndex(design.plane).nearest(design.plane[:: len(design) // 2000 + 1], 30).distance_to(30)
        self._neighbourhood_m = 1.0 if np.isnan(reach).all() else max(float(np.nanmedian(reach)), 100)
        points = self._points(design, log_values)
        self._by_place, self._anywhere = NeighbourIndex(points), NeighbourIndex(points[:, 2:])

    def _points(self, design: Design, log_values: Floats) -> Floats:
        likeness = np.column_stack([log_values, design.dense[:, self._leading] * self._weights])
        return np.hstack([design.plane / self._neighbourhood_m / NEIGHBOURHOODS_PER_LOG_PRICE, likeness])

    def _candidates(self, homes: Homes, log_values: Floats) -> tuple[Ints, Floats]:
        points = self._points(self._designer.design(homes), log_values)
        nearest = self._by_place.nearest(points, CANDIDATES)
        unplaced = np.isnan(points[:, 0])
        anywhere = self._anywhere.nearest(points[unplaced, 2:], CANDIDATES)
        nearest.rows[unplaced], nearest.metres[unplaced] = anywhere.rows, anywhere.metres
        return nearest.rows, nearest.metres

    def _best(self, homes: Homes, log_values: Floats, own_sale: Ints, count: int) -> Ints:
        candidates, gaps = self._candidates(homes, log_values)
        learned = self._model.learner.dissimilarity(homes, candidates)
        gaps = gaps if learned is None else np.hypot(learned, gaps / 2)
        properties = self._model.fitted.properties
        owners = properties[candidates]
        gaps[(owners == properties[own_sale, None]) & (own_sale[:, None] != UNKNOWN)] = np.inf
        best, homes_in_order = np.empty((len(homes), count), int), np.arange(len(homes))
        for rank in range(count):
            place = gaps.argmin(axis=1)
            best[:, rank] = np.where(
                np.isfinite(gaps[homes_in_order, place]), candidates[homes_in_order, place], UNKNOWN
            )
            gaps[owners == owners[homes_in_order, place, None]] = np.inf
        return best

    def find(self, homes: Homes, appraisal: Appraisal, count: int) -> Comparables:
        """A comparable's price is adjusted by the ratio of the subject's value to its own held-out value."""
        if not 0 < count <= MAX_COMPARABLES:
            raise HedonaError(f"Ask for 1 to {MAX_COMPARABLES} comparables, not {count}.")
        best = np.empty((len(homes), count), int)
        for some in slices(len(homes), 5000):
            best[some] = self._best(homes.take(some), appraisal.log_value[some], appraisal.sale[some], count)
        sold_at, metres = self._model.sales.position, np.full(best.shape, np.nan)
        if homes.position is not None and sold_at is not None:
            metres = distance_m(homes.position[:, None], sold_at[best])
        adjusted = np.exp(appraisal.log_value[:, None] + self._model.errors[best])
        return Comparables(best, *(np.where(best == UNKNOWN, np.nan, figures) for figures in (metres, adjusted)))
