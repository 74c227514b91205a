"""Fitting `Uncertainty` to the held-out errors of the sales."""

from dataclasses import dataclass, replace

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.homes import Homes
from hedona.learners.base import Learner, Prediction
from hedona.preprocessing.attributes import Attributes
from hedona.valuation.intervals.conformal import Calibration
from hedona.valuation.intervals.error_model import cross_fit
from hedona.valuation.intervals.evidence import Evidence, EvidenceRule
from hedona.valuation.intervals.extrapolation import TrainingRange
from hedona.valuation.intervals.features import fit_error_features
from hedona.valuation.intervals.missing_data import MissingDataPenalty
from hedona.valuation.intervals.shared_points import SharedPoints
from hedona.valuation.intervals.uncertainty import Assumptions, Uncertainty, feature_matrix
from hedona.valuation.market_index.index import YEAR

EVIDENCE_RULE = EvidenceRule(neighbours=12, max_size_quantile=0.98, added_size=1e-3)
# Enough to see past a whole block that lies in one fold.
NEIGHBOURS_PAST_A_BLOCK = 64
MAX_BLOCK_SALES_PROBED = 20_000

# Homes are valued for today, and errors change with the market, so ranges are calibrated on the latest sales.
MIN_RECENT_SALES = 4000

# Twice the error for a number far outside the sales, and 14% more for an unseen level.
OUTSIDE_EXCESS = 3.0
UNSEEN_EXCESS = 0.3

# An excess is measured at this quantile of the errors, and drawn towards its prior as if by this many sales.
TAIL_QUANTILE = 0.9
PRIOR_SALES = 30
PRIOR_COARSE_EXCESS = 0.5


@dataclass(frozen=True)
class HeldOut:
    """The sales, as a learner that never saw each one's home predicts them.

    Attributes:
        sales: The sales.
        log_prices: Their log prices less the market index.
        folds: Each one's fold.
        properties: Each one's home.
        lots: A random number for each, by which samples are drawn.
        without_fold: The prediction from the sales outside its fold.
    """

    sales: Homes
    log_prices: Floats
    folds: Ints
    properties: Ints
    lots: Ints
    without_fold: Prediction

    @property
    def prediction(self) -> Prediction:
        """From all the sales of other homes, if the learner can tell, and else from those outside the fold."""
        corrections = self.without_fold.fold_corrections
        if corrections is None:
            return self.without_fold
        return Prediction(self.without_fold.log_prices + corrections, self.without_fold.uncertainty_features)

    @property
    def groups(self) -> Ints:
        """What `prediction` leaves out with each sale."""
        return self.folds if self.without_fold.fold_corrections is None else self.properties

    @property
    def errors(self) -> Floats:
        return self.log_prices - self.prediction.log_prices


def fit_uncertainty(held_out: HeldOut, learner: Learner, place_variance: float) -> Uncertainty:
    """`place_variance` is that of the effect of place on log value, all of which is unknown far from any sale."""
    sales = held_out.sales
    errors = held_out.errors
    evidence = Evidence(EVIDENCE_RULE, sales, errors, held_out.folds, held_out.groups)
    features = fit_error_features(sales)
    attributes = Attributes(Attributes.fit(sales, 0).numbers, {})
    matrix, nearest_m = feature_matrix(features, evidence, sales, held_out.prediction, np.arange(len(sales)))
    error_model, scales = cross_fit(matrix, attributes.number_matrix(sales), errors, held_out.folds)
    remote_excess = max(place_variance / max(float(np.square(errors).mean()), 1e-6), OUTSIDE_EXCESS)
    uncertainty = Uncertainty(
        evidence_rule=EVIDENCE_RULE,
        features=features,
        attributes=attributes,
        error_model=error_model,
        missing_data=MissingDataPenalty([]),
        training_range=TrainingRange.fit(sales, nearest_m),
        assumptions=Assumptions(OUTSIDE_EXCESS, UNSEEN_EXCESS, remote_excess),
        shared_points=None,
        calibration=Calibration.fit(errors / scales),
        held_out_scales=scales,
    )

    def score(probes: Homes, rows: Ints) -> Floats:
        prediction = learner.predict(probes, held_out.folds[rows])
        expected, _ = uncertainty.scales(evidence, probes, prediction, rows)
        return (held_out.log_prices[rows] - prediction.log_prices) / expected

    uncertainty = replace(
        uncertainty,
        missing_data=MissingDataPenalty.measure(sales, score, learner.probe_count // 2, held_out.lots),
        shared_points=_fit_shared_points(held_out, uncertainty),
    )
    scales = scales * np.sqrt(1 + uncertainty.measured_excess(sales, nearest_m))
    calibration = Calibration.fit((errors / scales)[_are_recent(sales)])
    return replace(uncertainty, calibration=calibration, held_out_scales=scales)


def _are_recent(sales: Homes) -> Bools:
    """The last year's sales, and as many before them as make up `MIN_RECENT_SALES`. Undated sales count too."""
    if sales.days is None or np.count_nonzero(~np.isnan(sales.days)) <= MIN_RECENT_SALES:
        return np.ones(len(sales), bool)
    days = np.sort(sales.days[~np.isnan(sales.days)])
    first_day = float(min(days[-1] - YEAR, days[-MIN_RECENT_SALES]))
    return ~(sales.days < first_day)


def _fit_shared_points(held_out: HeldOut, uncertainty: Uncertainty) -> SharedPoints | None:
    found = SharedPoints.find(held_out.sales, held_out.properties)
    if found is None:
        return None
    points, in_block = found
    scores = np.abs(held_out.errors) / uncertainty.held_out_scales
    is_coarse = points.are_coarse(held_out.sales)
    coarse_excess = 0.0 if is_coarse.all() else _excess(scores[is_coarse], scores[~is_coarse], PRIOR_COARSE_EXCESS)
    block_excess = _excess(_scores_without_block(held_out, uncertainty, in_block, points.same_point_m), scores, 0)
    return replace(points, coarse_excess=coarse_excess, unsold_block_excess=block_excess)


def _scores_without_block(held_out: HeldOut, uncertainty: Uncertainty, in_block: Bools, same_point_m: float) -> Floats:
    """The errors, over their scales, of the flats whose whole block is in their fold: they were valued without it."""
    rows = np.flatnonzero(in_block)
    rows = rows[np.argsort(held_out.lots[rows], kind="stable")[:MAX_BLOCK_SALES_PROBED]]
    rule = replace(EVIDENCE_RULE, neighbours=NEIGHBOURS_PAST_A_BLOCK)
    evidence = Evidence(rule, held_out.sales, held_out.errors, held_out.folds, held_out.folds)
    prediction = Prediction(held_out.without_fold.log_prices[rows], held_out.without_fold.uncertainty_features[rows])
    scales, nearest_m = uncertainty.scales(evidence, held_out.sales.take(rows), prediction, rows)
    scores = np.abs(held_out.log_prices[rows] - prediction.log_prices) / scales
    return np.asarray(scores[nearest_m > same_point_m])


def _excess(scores: Floats, usual_scores: Floats, prior: float) -> float:
    """How much more variance some scores have than the usual ones, going by their tails."""
    if not len(scores):
        return prior
    ratio = float(np.quantile(scores, TAIL_QUANTILE)) / max(float(np.quantile(usual_scores, TAIL_QUANTILE)), 1e-6)
    trust = len(scores) / (len(scores) + PRIOR_SALES)
    return max(float(trust * (ratio**2 - 1) + (1 - trust) * prior), 0)
