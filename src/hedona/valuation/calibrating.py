"""What is learned from the held-out predictions of the sales: ranges, the inference of facts, and history."""

from dataclasses import dataclass, replace

import numpy as np

from hedona.core.arrays import Bools, Floats
from hedona.core.homes import Homes
from hedona.core.properties import Agreement, stable_hashes
from hedona.learners.base import Learner, Prediction
from hedona.valuation.facts.inference import Completer, FactInference
from hedona.valuation.facts.plausibility import Plausibility
from hedona.valuation.facts.scatter import ScatterRates
from hedona.valuation.history import HistoryModel, SaleHistories
from hedona.valuation.intervals.evidence import Evidence
from hedona.valuation.intervals.fitting import HeldOut, fit_uncertainty
from hedona.valuation.intervals.uncertainty import Uncertainty
from hedona.valuation.market_index.index import YEAR
from hedona.valuation.point_model import Fitted
from hedona.valuation.suspect_prices import need_review


@dataclass(frozen=True)
class Calibrated:
    """All that a `PriceModel` has beyond a `PointModel`.

    Attributes:
        held_out: Each sale's log value without any sale of its home.
        fold_corrections: For each property, what the other homes of its fold add to its value, if that is known.
        under_review: The sales that lie far from their held-out values.
        uncertainty: What ranges rest on.
        agreement: Whether a home can be that of a sale with its id.
        plausibility: Which entries are impossible.
        inference: What untold facts are inferred from.
        scatter_rates: How much they widen a range.
        history: What earlier prices add.
        second_order_drivers: Whether a value's drivers are worked out to second order, and not by sampling.
    """

    held_out: Floats
    fold_corrections: Floats | None
    under_review: Bools
    uncertainty: Uncertainty
    agreement: Agreement
    plausibility: Plausibility
    inference: FactInference
    scatter_rates: ScatterRates
    history: HistoryModel
    second_order_drivers: bool = False


def calibrate(fitted: Fitted, learner: Learner, without_fold: Prediction) -> Calibrated:
    """`without_fold` is the learner's prediction of each sale from the sales outside its fold."""
    sales = fitted.sales
    log_index = fitted.log_index(sales)
    lots = stable_hashes(sales, fitted.seed)
    held_out = HeldOut(sales, sales.log_prices - log_index, fitted.folds, fitted.properties, lots, without_fold)
    log_values = held_out.prediction.log_prices
    inference = FactInference.fit(sales, log_values)
    uncertainty = fit_uncertainty(held_out, learner, float(inference.surrogate.market_covariance[-1, -1]))
    deviations = uncertainty.calibration.deviation * uncertainty.held_out_scales
    corrections = without_fold.fold_corrections
    if corrections is not None:
        corrections = np.bincount(fitted.properties, corrections) / np.bincount(fitted.properties)
    return Calibrated(
        held_out=log_values + log_index,
        fold_corrections=corrections,
        under_review=need_review(held_out.errors, deviations),
        uncertainty=uncertainty,
        agreement=Agreement.fit(sales),
        plausibility=Plausibility.fit(sales),
        inference=inference,
        scatter_rates=_fit_scatter_rates(held_out, learner, inference, uncertainty),
        history=_fit_history(fitted, held_out.errors, uncertainty.held_out_scales),
        second_order_drivers=True,
    )


def calibrate_from_errors(fitted: Fitted, held_out: Floats, uncertainty: Uncertainty) -> Calibrated:
    """As much as the held-out values and the ranges alone can give, for a model that saved no more."""
    sales = fitted.sales
    return Calibrated(
        held_out=held_out,
        fold_corrections=None,
        under_review=np.zeros(len(sales), bool),
        uncertainty=uncertainty,
        agreement=Agreement.fit(sales),
        plausibility=Plausibility.fit(sales),
        inference=FactInference.fit(sales, held_out - fitted.log_index(sales)),
        scatter_rates=ScatterRates(),
        history=_fit_history(fitted, sales.log_prices - held_out, uncertainty.held_out_scales),
    )


def _fit_scatter_rates(
    held_out: HeldOut, learner: Learner, inference: FactInference, uncertainty: Uncertainty
) -> ScatterRates:
    sales = held_out.sales
    completer = Completer(inference, sales, held_out.prediction.log_prices, held_out.folds)
    evidence = Evidence(uncertainty.evidence_rule, sales, held_out.errors, held_out.folds, held_out.groups)
    rows = np.argsort(held_out.lots, kind="stable")[: learner.probe_count // (5 * inference.max_donors)]
    folds = held_out.folds[rows]

    def value(probes: Homes, untold: Bools) -> tuple[Floats, Floats, Floats]:
        completions = completer.complete(probes, untold, folds)
        prediction = learner.predict(completions.homes, folds[completions.owners])
        prediction = replace(prediction, log_prices=prediction.log_prices + completions.shifts)
        scales, _ = uncertainty.scales(evidence, completions.homes, prediction, rows[completions.owners])
        errors = held_out.log_prices[rows] - completions.mean(prediction.log_prices)
        return errors, completions.mean(scales), completions.scatter

    scores = held_out.errors[rows] / uncertainty.held_out_scales[rows]
    return ScatterRates.fit(sales.take(rows), scores, completer, value)


def _fit_history(fitted: Fitted, errors: Floats, scales: Floats) -> HistoryModel:
    """From the resales among the sales, and from any earlier prices that came with them."""
    sales = fitted.sales
    prior = HistoryModel.prior(max(float(np.median(np.abs(errors))), 1e-3), float(np.median(scales)))
    if sales.days is None or fitted.index is None:
        return prior
    histories = SaleHistories(sales, fitted.properties, errors)
    earlier = histories.before(np.arange(len(sales)), sales.days, prior.max_sales)
    if sales.prior_prices is not None and sales.prior_days is not None:
        # The held-out value, moved back by the index, stands in for the value of that time.
        values_then = sales.log_prices - errors - fitted.index.at(sales.days) + fitted.index.at(sales.prior_days)
        is_usable = prior.can_index(sales.prior_days, fitted.index.first_day) & (sales.prior_prices > 0)
        surprises = np.log(np.where(is_usable, sales.prior_prices, np.nan)) - values_then
        earlier = earlier.with_given(surprises, (sales.days - sales.prior_days) / YEAR, prior.same_sale_years)
    return prior.fitted(earlier, errors, scales)
