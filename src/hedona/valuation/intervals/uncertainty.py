"""From a learner's predictions to honest ranges and flags."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.coordinates import to_cartesian
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import POSITION, Homes, Kind
from hedona.learners.base import Learner, Prediction
from hedona.preprocessing.attributes import Attributes, category_codes, common_levels
from hedona.preprocessing.design_matrix import PICTURE_MODALITIES
from hedona.preprocessing.neighbours import NeighbourIndex
from hedona.valuation.intervals.conformal import Calibration
from hedona.valuation.intervals.error_model import ErrorScaleModel, cross_fit_spread
from hedona.valuation.intervals.extrapolation import FAR_FROM_SALES, TrainingRange
from hedona.valuation.intervals.missing_data import MissingDataPenalty, common_gaps

NEIGHBOURS = 12
DISTRICT_PRIOR = 8
# Errors outside the sales cannot be measured, so these stand in: added variance, as a share of the usual.
OUTSIDE_EXCESS = 3.0
UNSEEN_EXCESS = 0.3
WORTH_A_FLAG = 0.1


def _points(homes: Homes) -> Floats:
    return np.full((len(homes), 3), np.nan) if homes.position is None else to_cartesian(homes.position)


class _Districts:
    """How large the errors are in each postcode or district, and how many sales say so, without any one fold."""

    def __init__(self, districts: Array, folds: Ints, sizes: Floats) -> None:
        self._levels = common_levels(districts)
        # The last row is for an unseen district, and the last column for no fold.
        totals, counts = np.zeros((2, len(self._levels) + 1, folds.max() + 2))
        places = category_codes(districts, self._levels), folds
        np.add.at(totals, places, sizes)
        np.add.at(counts, places, 1)
        totals, counts = (table.sum(axis=1, keepdims=True) - table for table in (totals, counts))
        self._signs = np.stack([(totals + DISTRICT_PRIOR * sizes.mean()) / (counts + DISTRICT_PRIOR), counts + 1])

    def signs(self, districts: Array, without: Ints) -> Floats:
        return self._signs[:, category_codes(districts, self._levels), without]


class Evidence:
    """The sales with their held-out errors, and the signs of doubt that they give about a home."""

    def __init__(self, sales: Homes, folds: Ints, errors: Floats) -> None:
        self.sales, self.folds, self.errors = sales, folds, errors
        self._index = NeighbourIndex(_points(sales))
        self._sizes = np.minimum(np.abs(errors), np.quantile(np.abs(errors), 0.98)).astype(np.float32) + 1e-3
        self._typical_log_price = float(np.median(sales.log_prices))
        self.attributes = Attributes.fit(sales, most_levels=0)
        self.common_gaps = common_gaps(sales)
        located = sales.of_modality("location").items() if sales.position is None else ()
        self._districts = {n: _Districts(c.values, folds, self._sizes) for n, c in located if c.kind is Kind.CATEGORY}

    def signs(self, homes: Homes, prediction: Prediction, without: Ints) -> tuple[Floats, Floats]:
        """A column a sign, and the metres to the nearest sale."""
        nearest = self._index.nearest(_points(homes), NEIGHBOURS)
        seen = nearest.without(self.folds[nearest.rows] == without[:, None])
        nearest_m, tier = seen.distance_to(1), prediction.log_prices - self._typical_log_price
        local = [nearest_m + 30, seen.distance_to(5) + 30, seen.averages([self._sizes], [NEIGHBOURS], 50)[:, 0]]
        for name, districts in self._districts.items():
            local += [*districts.signs(homes.columns[name].values, without)]
        lacking = (homes.lacking(gap.columns) for gap in self.common_gaps)
        return np.column_stack(
            [*np.log(local), tier, np.abs(tier), prediction.uncertainty_features, *lacking]
        ), nearest_m


@dataclass(frozen=True)
class Doubt:
    """For some homes: the expected size of the error, flags, and whether the sales fail to cover the home."""

    spread: Floats
    flags: dict[Flag, Bools]
    uncovered: Bools


@dataclass(frozen=True)
class Uncertainty:
    spread: ErrorScaleModel
    gaps: MissingDataPenalty
    support: TrainingRange
    calibration: Calibration
    held_out_spread: Floats

    @classmethod
    def fit(cls, evidence: Evidence, learner: Learner, log_prices: Floats, held_out: Prediction, seed: int) -> Self:
        sales, folds, numbers = evidence.sales, evidence.folds, evidence.attributes.number_matrix
        signs, nearest_m = evidence.signs(sales, held_out, folds)
        spread, held_out_spread = cross_fit_spread(signs, numbers(sales), evidence.errors, folds)

        def score(probes: Homes, rows: Ints) -> Floats:
            prediction = learner.predict(probes, folds[rows])
            expected = spread.predict(evidence.signs(probes, prediction, folds[rows])[0], numbers(probes))
            return (log_prices[rows] - prediction.log_prices) / expected

        gaps = MissingDataPenalty.measure(sales, score, learner.probe_count, seed)
        held_out_spread = held_out_spread * np.sqrt(1 + gaps.excess(gaps.found_in(sales)))
        calibration = Calibration.of(evidence.errors / held_out_spread)
        return cls(spread, gaps, TrainingRange.fit(sales, nearest_m), calibration, held_out_spread)

    def about(self, evidence: Evidence, homes: Homes, prediction: Prediction, without: Ints) -> Doubt:
        signs, nearest_m = evidence.signs(homes, prediction, without)
        found, outside, unseen = self.gaps.found_in(homes), self.support.outside(homes), self.support.unseen(homes)
        unplaced = max(sum(gap.excess for gap in self.gaps.gaps if POSITION in gap.columns), OUTSIDE_EXCESS)
        is_outside, far = np.any([np.zeros(len(homes), bool), *outside.values()], axis=0), self.support.far(nearest_m)
        excess = (
            self.gaps.excess(found)
            + unplaced * self.support.remoteness(nearest_m) ** 2
            + OUTSIDE_EXCESS * is_outside
            + UNSEEN_EXCESS * np.any(list(unseen.values()), axis=0)
        )
        spread = self.spread.predict(signs, evidence.attributes.number_matrix(homes)) * np.sqrt(1 + excess)
        # Missing pictures are flagged where they are read.
        costly = [pair for pair in found if pair[0].excess > WORTH_A_FLAG and pair[0].name not in PICTURE_MODALITIES]
        lacks = {
            Flag(FlagCode.NOT_GIVEN if gap.is_attribute else FlagCode.NO_MODALITY, gap.name): lacking
            for gap, lacking in costly
        }
        if homes.position is not None:
            lacks[Flag(FlagCode.NO_MODALITY, "coordinates")] = np.isnan(homes.position[:, 0])
        return Doubt(spread, {FAR_FROM_SALES: far, **outside, **unseen, **lacks}, far | is_outside)
