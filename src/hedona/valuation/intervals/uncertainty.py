"""From a learner's predictions to the expected size of each home's error, and to flags."""

from dataclasses import dataclass

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import Homes
from hedona.learners.base import Prediction
from hedona.preprocessing.attributes import Attributes
from hedona.preprocessing.design_matrix import PICTURE_MODALITIES
from hedona.valuation.intervals.conformal import Calibration
from hedona.valuation.intervals.error_model import ErrorScaleModel
from hedona.valuation.intervals.evidence import Evidence, EvidenceRule
from hedona.valuation.intervals.extrapolation import TrainingRange
from hedona.valuation.intervals.features import ErrorFeature, ErrorInputs
from hedona.valuation.intervals.missing_data import MissingDataPenalty
from hedona.valuation.intervals.shared_points import SharedPoints

FAR_FROM_SALES = Flag(FlagCode.FAR_FROM_SALES)
COARSE_GEOCODE = Flag(FlagCode.COARSE_GEOCODE)
# A gap that adds less than this share to the variance of an error is not worth a user's attention.
MIN_EXCESS_TO_FLAG = 0.1


@dataclass(frozen=True)
class Assumptions:
    """Errors outside the sales cannot be measured, so these stand in: added variance, as a share of the usual."""

    outside_excess: float
    unseen_excess: float
    remote_excess: float


@dataclass(frozen=True)
class Doubt:
    """For some homes: the variance that their oddities add, their flags, and whether the sales fail to cover them."""

    excess: Floats
    flags: dict[Flag, Bools]
    uncovered: Bools


@dataclass(frozen=True)
class Uncertainty:
    """All that ranges rest on, but for the sales. An error's *scale* is its expected size, in log price.

    Attributes:
        evidence_rule: How the errors of the sales are looked up.
        features: What the scale is predicted from, beside `attributes`.
        attributes: The numbers that the error model's trees see.
        error_model: The scale of a home that is like the sales.
        missing_data: What a lack of text or pictures adds.
        training_range: What the sales cover.
        assumptions: What lying outside that adds.
        shared_points: What blocks and coarse geocodes add, if any sales share a point.
        calibration: The distribution of errors over their scales.
        held_out_scales: Each sale's scale, from a fit that did not see its error.
    """

    evidence_rule: EvidenceRule
    features: list[ErrorFeature]
    attributes: Attributes
    error_model: ErrorScaleModel
    missing_data: MissingDataPenalty
    training_range: TrainingRange
    assumptions: Assumptions
    shared_points: SharedPoints | None
    calibration: Calibration
    held_out_scales: Floats

    def scales(
        self, evidence: Evidence, homes: Homes, prediction: Prediction, own_sales: Ints
    ) -> tuple[Floats, Floats]:
        """Each home's scale before any excess, and its distance to the nearest sale of another home."""
        matrix, nearest_m = feature_matrix(self.features, evidence, homes, prediction, own_sales)
        return self.error_model.predict(matrix, self.attributes.number_matrix(homes)), nearest_m

    def doubt(self, homes: Homes, nearest_m: Floats) -> Doubt:
        outside = self.training_range.outside(homes)
        unseen = self.training_range.unseen(homes)
        is_outside = _any(outside, len(homes))
        is_far = nearest_m > self.training_range.far_m
        flags = {FAR_FROM_SALES: is_far, **outside, **unseen}
        excess = (
            self.measured_excess(homes, nearest_m)
            + self.assumptions.remote_excess * self.training_range.remoteness(nearest_m) ** 2
            + self.assumptions.outside_excess * is_outside
            + self.assumptions.unseen_excess * _any(unseen, len(homes))
        )
        for gap, lacking in self.missing_data.found_in(homes):
            # Missing pictures are flagged where they are read.
            if gap.excess > MIN_EXCESS_TO_FLAG and gap.name not in PICTURE_MODALITIES:
                is_attribute = homes.columns[gap.columns[0]].modality == "attributes"
                flags[Flag(FlagCode.NOT_GIVEN if is_attribute else FlagCode.NO_MODALITY, gap.name)] = lacking
        if self.shared_points is not None:
            flags[COARSE_GEOCODE] = self.shared_points.are_coarse(homes)
        return Doubt(excess, flags, is_far | is_outside)

    def measured_excess(self, homes: Homes, nearest_m: Floats) -> Floats:
        """The part of the excess that sales can have too."""
        excess = np.zeros(len(homes))
        for gap, lacking in self.missing_data.found_in(homes):
            excess += gap.excess * lacking
        if self.shared_points is not None:
            excess += self.shared_points.excess(homes, nearest_m)
        return excess


def feature_matrix(
    features: list[ErrorFeature], evidence: Evidence, homes: Homes, prediction: Prediction, own_sales: Ints
) -> tuple[Floats, Floats]:
    """The error model's features, and each home's distance to the nearest sale of another home."""
    inputs = ErrorInputs(homes, prediction, evidence, own_sales, evidence.nearest(homes, own_sales))
    columns = [column for feature in features for column in feature.transform(inputs)]
    return np.column_stack(columns), inputs.nearest.distance_to(1)


def _any(flags: dict[Flag, Bools], size: int) -> Bools:
    return np.asarray(np.any([np.zeros(size, bool), *flags.values()], axis=0))
