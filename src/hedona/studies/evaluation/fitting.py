"""One fit to one training side, and its values for the other sides. Every figure of an evaluation comes from here."""

import logging
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.properties import strict_properties
from hedona.metrics.accuracy import log_errors
from hedona.metrics.splits import Fold
from hedona.studies.evaluation.importance import rises_in_error
from hedona.studies.evaluation.journal import Journal, Record, fingerprint
from hedona.studies.evaluation.plan import Candidate, EvaluationPlan
from hedona.valuation.price_model import PriceModel
from hedona.valuation.screening.unrelated_columns import unrelated_columns

log = logging.getLogger(__name__)

MAX_TRAINING_SALES_SCORED = 3000


@dataclass(frozen=True)
class Run:
    """A model's log values for the sales at `test`. `figures` are those that cannot be worked out from them."""

    model: str
    seed: int
    fold: str
    test: Ints
    log_value: Floats
    log_low: Floats
    log_high: Floats
    figures: dict[str, float]
    rises: dict[str, Floats]


def _named(record: Record, prefix: str) -> Record:
    return {key.removeprefix(prefix): value for key, value in record.items() if key.startswith(prefix)}


def _has_history(train: Homes, test: Homes) -> bool:
    """Whether some test home comes with an earlier price, or is among the training sales."""
    if test.days is None:
        return False
    properties = strict_properties(train.followed_by(test))
    return test.prior_prices is not None or bool(np.isin(properties[len(train) :], properties[: len(train)]).any())


def _record(candidate: Candidate, sides: list[Homes], seed: int, plan: EvaluationPlan) -> Record:
    started = perf_counter()
    # As in `fit`, but by the training side's prices alone.
    unrelated = unrelated_columns(sides[0])
    train, validation, test = (side.without(unrelated) for side in sides)
    # Earlier sales count through held-out errors, which only a fit with ranges has.
    ranges = plan.ranges or _has_history(train, test)
    model = PriceModel.fit(
        train, candidate.learner, seed=seed, settings=candidate.settings, screen=plan.screen, ranges=ranges
    )

    def value(homes: Homes) -> Floats:
        """The prices are taken away, so that no learner can look at them."""
        unpriced = replace(homes, prices=None)
        no_range = np.full((2, len(homes)), np.nan)
        if not isinstance(model, PriceModel):
            return np.stack([model.predict(unpriced), *no_range])
        appraisal = model.appraise(unpriced, plan.level)
        if not plan.ranges:
            return np.stack([appraisal.log_value, *no_range])
        return np.stack([appraisal.log_value, appraisal.log_low, appraisal.log_high])

    record: Record = {"values": value(test), "figure:seconds": perf_counter() - started}
    learned = model.sales.take(slice(None, None, len(model.sales) // MAX_TRAINING_SALES_SCORED + 1))
    scored = {"train": log_errors(learned.log_prices, model.predict(learned))}
    if len(validation):
        scored["validation"] = log_errors(validation.log_prices, value(validation)[0])
    record |= {f"figure:{side}_{name}": figure for side, errors in scored.items() for name, figure in errors.items()}
    if plan.importance:
        without = model.own_folds(test)
        rises = rises_in_error(model, test, without, seed) | dict.fromkeys(unrelated, np.zeros(len(test)))
        record |= {f"rise:{source}": rise for source, rise in rises.items()}
    return record


class Fitter:
    """Fits to parts of `homes`, and tells how far it is through `total` fits."""

    def __init__(self, homes: Homes, journal: Journal, total: int) -> None:
        self.homes = homes
        self._journal = journal
        self._total = total
        self._done = 0
        self._seconds: list[float] = []

    def run(self, candidate: Candidate, fold: Fold, seed: int, plan: EvaluationPlan) -> Run:
        parts = [self.homes.take(rows) for rows in (fold.train, fold.validation, fold.test)]
        sides = [candidate.changed(part) if len(part) else part for part in parts]
        options = (plan.ranges, plan.level, plan.screen, plan.importance)
        recipe = (candidate.learner, sorted(candidate.settings.items()), seed, options)
        started = perf_counter()
        task = f"{candidate.label}, fold {fold.name!r}, seed {seed}"
        try:
            record, resumed = self._journal.recall(
                lambda: fingerprint(sides, recipe), lambda: _record(candidate, sides, seed, plan)
            )
        except HedonaError as error:
            raise HedonaError(f"{error} (In {task}, with {len(sides[0]):,} sales to learn from.)") from error
        self._tell(task, None if resumed else perf_counter() - started)
        figures = {name: float(figure) for name, figure in _named(record, "figure:").items()}
        value, low, high = record["values"]
        return Run(candidate.label, seed, fold.name, fold.test, value, low, high, figures, _named(record, "rise:"))

    def _tell(self, task: str, seconds: float | None) -> None:
        self._done += 1
        if seconds is None:
            log.info("Fit %d of %d: %s, kept from an earlier run", self._done, self._total, task)
            return
        self._seconds.append(seconds)
        minutes = sum(self._seconds) / len(self._seconds) * (self._total - self._done) / 60
        left = f"; about {minutes:,.0f} min left" if minutes >= 1 else ""
        log.info("Fit %d of %d: %s, %.1f s%s", self._done, self._total, task, seconds, left)
