"""`PriceModel`: values with ranges, for homes of which little may be known and which may have sold before."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, overload

import numpy as np

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import DATE, POSITION, Homes
from hedona.core.properties import UNKNOWN, SoldHomes
from hedona.learners import create_learner
from hedona.learners.base import NO_FOLD, Learner, Prediction
from hedona.valuation.calibrating import Calibrated, calibrate
from hedona.valuation.facts.inference import Completer, Completions
from hedona.valuation.facts.own_records import shared_facts, with_recorded_facts
from hedona.valuation.facts.reporting import facts_to_ask_for, with_fact_flags
from hedona.valuation.history import EarlierSales, SaleHistories
from hedona.valuation.intervals.conformal import Calibration
from hedona.valuation.intervals.evidence import Evidence
from hedona.valuation.intervals.uncertainty import COARSE_GEOCODE
from hedona.valuation.market_index.index import YEAR
from hedona.valuation.point_model import Fitted, PointModel, Subjects, prepare_sales
from hedona.valuation.screening.kinds import is_of_kind, kinds_left_out

FAR_DATE = Flag(FlagCode.DATE_OUTSIDE_SALES)
FAR_DATE_DAYS = YEAR
UNUSABLE_EARLIER_PRICE = Flag(FlagCode.UNUSABLE_EARLIER_PRICE)
# Ranges stop here, a factor of 20,000 either way, so that they stay finite and above 0.
MAX_LOG_WIDTH = 10.0


@dataclass(frozen=True)
class Appraisal:
    """Some homes' log values, with their ranges and what they rest on.

    Attributes:
        subjects: The homes as the model took them up.
        completed: Each home with the facts of one like sale in the place of those that were not told.
        log_value: The log of the median price to expect.
        log_low: The range's lower end.
        log_high: Its upper end.
        deviation: Half the width of the 68% range, in logs.
        from_own_fold: The part of the log value that other homes in the fold of a home's own sales add.
        from_history: The part that its earlier prices add.
        flags: What to check.
        uncovered: The homes that lie outside what the sales cover.
        ask_for: For each home, the untold facts that would narrow its range most, as one text.
    """

    subjects: Subjects
    completed: Homes
    log_value: Floats
    log_low: Floats
    log_high: Floats
    deviation: Floats
    from_own_fold: Floats
    from_history: Floats
    flags: dict[Flag, Bools]
    uncovered: Bools
    ask_for: Array

    @property
    def sale(self) -> Ints:
        """The row of one of each home's own sales, or `UNKNOWN`."""
        return self.subjects.sale


@dataclass(frozen=True)
class _BlindValues:
    """Log values that rest on no price of the homes themselves.

    `scales` is the expected size of the error of a home that is known in full, and `scatter` the standard deviation
    that its untold facts add.
    """

    log_values: Floats
    scales: Floats
    scatter: Floats
    nearest_m: Floats
    completed: Homes


class PriceModel(PointModel):
    """Everything in it is fitted on the sales that `fit` is given, and on nothing else."""

    def __init__(self, fitted: Fitted, learner: Learner, calibrated: Calibrated) -> None:
        super().__init__(fitted, learner)
        self.calibrated = calibrated

    @overload
    @classmethod
    def fit(
        cls,
        offered: Homes,
        name: str = ...,
        *,
        seed: int = ...,
        settings: Mapping[str, Any] | None = ...,
        screen: bool = ...,
        keep: Collection[str] = ...,
        ranges: Literal[True] = ...,
    ) -> "PriceModel": ...

    @overload
    @classmethod
    def fit(
        cls,
        offered: Homes,
        name: str = ...,
        *,
        seed: int = ...,
        settings: Mapping[str, Any] | None = ...,
        screen: bool = ...,
        keep: Collection[str] = ...,
        ranges: bool,
    ) -> PointModel: ...

    @classmethod
    def fit(
        cls,
        offered: Homes,
        name: str = "default",
        *,
        seed: int = 0,
        settings: Mapping[str, Any] | None = None,
        screen: bool = True,
        keep: Collection[str] = (),
        ranges: bool = True,
    ) -> PointModel:
        """Without `ranges` the result is a `PointModel`, which most learners fit several times as fast."""
        learner = create_learner(name, seed, settings)
        fitted, log_prices = prepare_sales(offered, learner, name, seed, settings or {}, screen, keep)
        if not ranges:
            learner.fit_without_folds(fitted.sales, log_prices, fitted.folds)
            return PointModel(fitted, learner)
        without_fold = learner.fit(fitted.sales, log_prices, fitted.folds)
        return cls(fitted, learner, calibrate(fitted, learner, without_fold))

    @cached_property
    def errors(self) -> Floats:
        """Each sale's log price less its log value without any sale of its home."""
        return self.sales.log_prices - self.calibrated.held_out

    def held_out_ranges(self, level: float = 0.9) -> tuple[Floats, Floats]:
        """The log range around each sale's held-out value."""
        uncertainty = self.calibrated.uncertainty
        below, above = uncertainty.calibration.bounds(level)
        held_out = self.calibrated.held_out
        return held_out + below * uncertainty.held_out_scales, held_out + above * uncertainty.held_out_scales

    def checked_coverage(self, level: float = 0.9) -> float:
        """The share of the latest third of the sales inside ranges that are calibrated on the other two.

        Ranges always hold the very sales that they were calibrated on. Undated sales are parted by their folds.
        """
        scores = self.errors / self.calibrated.uncertainty.held_out_scales
        days = np.zeros(len(scores)) if self.sales.days is None else np.nan_to_num(self.sales.days)
        earlier, later = np.split(scores[np.lexsort((self.fitted.folds, days))], [2 * len(scores) // 3])
        below, above = Calibration.fit(earlier).bounds(level)
        return float(np.mean((below <= later) & (later <= above)))

    @property
    def facts(self) -> list[str]:
        return self.calibrated.inference.blanks.columns

    def gains(self, untold: Bools) -> dict[str, float]:
        """For each of the `facts` that a home was not told, the variance in log value that knowing it would remove."""
        return self._completer.gains(untold)

    def from_own_fold(self, sale: Ints) -> Floats:
        corrections = self.calibrated.fold_corrections
        if corrections is None:
            return np.zeros(len(sale))
        return np.where(sale == UNKNOWN, 0, corrections[self.fitted.properties[sale]])

    def subjects(self, homes: Homes) -> Subjects:
        """Check the homes' entries, find their own sales, and see what was not told of them."""
        plausibility = self.calibrated.plausibility
        homes = plausibility.checked(homes)
        sale = self._sold.find(homes)
        untold = self._completer.untold(homes)
        is_rough = plausibility.have_rough_pins(homes) & (sale == UNKNOWN)
        if is_rough.any():
            untold[is_rough, self.facts.index(POSITION)] = True
            homes = homes.flagged(COARSE_GEOCODE, is_rough)
        homes, untold = with_recorded_facts(homes, untold, self.facts, self.sales, sale, self._shared_facts)
        return Subjects(homes, sale, np.where(sale == UNKNOWN, NO_FOLD, self.fitted.folds[sale]), untold)

    def completions(self, subjects: Subjects) -> Completions:
        """The homes with their untold facts filled in from like sales, several times over."""
        return self._completer.complete(subjects.homes, subjects.untold, subjects.folds)

    def predict(self, homes: Homes, without: Ints | None = None, untold: Bools | None = None) -> Floats:
        """Log values at the homes' dates, with the facts in `untold` inferred. By default those are the blank ones.

        No sale of a home's fold in `without` counts, and nor does its history.
        """
        folds = np.full(len(homes), NO_FOLD) if without is None else without
        untold = self._completer.untold(homes) if untold is None else untold
        completions = self._completer.complete(homes, untold, folds)
        prediction = self.learner.predict(completions.homes, folds[completions.owners])
        return completions.mean(prediction.log_prices + completions.shifts) + self._beyond_learner(homes)

    def appraise(self, homes: Homes, level: float = 0.9, *, blind: bool = False) -> Appraisal:
        """Value the homes. Their earlier prices count unless `blind`, and no later or simultaneous one ever does."""
        calibration = self.calibrated.uncertainty.calibration
        below, above = calibration.bounds(level)
        subjects = self.subjects(homes)
        homes = subjects.homes
        from_own_fold = self.from_own_fold(subjects.sale)
        values = self._blind_values(subjects, from_own_fold)
        doubt = self.calibrated.uncertainty.doubt(homes, values.nearest_m)
        scales = values.scales * np.sqrt(1 + doubt.excess)
        scatter = values.scatter
        flags = with_fact_flags(homes, subjects.untold, self._completer)
        for flag, applies in doubt.flags.items():
            flags[flag] = applies | flags.get(flag, False)

        from_history: Floats = np.zeros(len(homes))
        if not blind and homes.days is not None:
            earlier, flags[UNUSABLE_EARLIER_PRICE] = self._earlier_sales(subjects, from_own_fold)
            deviations = calibration.deviation * scales
            from_history, scale_ratios, scatter = self.calibrated.history.apply(earlier, scales, deviations, scatter)
            scales = scales * scale_ratios

        is_unplaced = self._completer.are_unplaced(subjects.untold)
        scales = np.hypot(scales, self.calibrated.scatter_rates.scales(scatter, is_unplaced))
        scales = np.hypot(scales, self._deviation_beyond_learner(homes) / calibration.deviation)
        if self.index is not None and homes.days is not None:
            flags[FAR_DATE] = self.index.days_outside(homes.days) > FAR_DATE_DAYS
        log_value = values.log_values + from_history
        return Appraisal(
            subjects=subjects,
            completed=values.completed,
            log_value=log_value,
            log_low=log_value + np.maximum(below * scales, -MAX_LOG_WIDTH),
            log_high=log_value + np.minimum(above * scales, MAX_LOG_WIDTH),
            deviation=calibration.deviation * scales,
            from_own_fold=from_own_fold,
            from_history=from_history,
            flags=flags,
            uncovered=doubt.uncovered | is_of_kind(homes, self._kinds_left_out),
            ask_for=facts_to_ask_for(homes, subjects.untold, self._completer, self._usual_variance),
        )

    @cached_property
    def _usual_variance(self) -> float:
        return float(np.square(self.errors).mean())

    @cached_property
    def _kinds_left_out(self) -> dict[str, set[str]]:
        return kinds_left_out(self.sales, self.fitted.excluded, self.fitted.reasons)

    @cached_property
    def _shared_facts(self) -> Bools:
        return shared_facts(self.sales, self.facts)

    @cached_property
    def _sold(self) -> SoldHomes:
        return SoldHomes(self.sales, self.fitted.properties, self.calibrated.agreement)

    @cached_property
    def _completer(self) -> Completer:
        log_values = self.calibrated.held_out - self.fitted.log_index(self.sales)
        return Completer(self.calibrated.inference, self.sales, log_values, self.fitted.folds)

    @cached_property
    def _histories(self) -> SaleHistories:
        return SaleHistories(self.sales, self.fitted.properties, self.errors)

    @cached_property
    def _evidence(self) -> Evidence:
        folds = self.fitted.folds
        groups = folds if self.calibrated.fold_corrections is None else self.fitted.properties
        return Evidence(self.calibrated.uncertainty.evidence_rule, self.sales, self.errors, folds, groups)

    def _blind_values(self, subjects: Subjects, from_own_fold: Floats) -> _BlindValues:
        completions = self.completions(subjects)
        owners = completions.owners
        prediction = self.learner.predict(completions.homes, subjects.folds[owners])
        log_prices = prediction.log_prices + completions.shifts + from_own_fold[owners]
        prediction = Prediction(log_prices, prediction.uncertainty_features)
        uncertainty = self.calibrated.uncertainty
        scales, nearest_m = uncertainty.scales(self._evidence, completions.homes, prediction, subjects.sale[owners])
        return _BlindValues(
            log_values=completions.mean(log_prices) + self._beyond_learner(subjects.homes),
            scales=completions.mean(scales),
            scatter=completions.scatter,
            nearest_m=completions.mean(nearest_m),
            completed=completions.central(),
        )

    def _earlier_sales(self, subjects: Subjects, from_own_fold: Floats) -> tuple[EarlierSales, Bools]:
        """Each home's recorded and given earlier prices, and the homes whose given price cannot be used."""
        homes = subjects.homes
        history = self.calibrated.history
        assert homes.days is not None
        earlier = self._histories.before(subjects.sale, homes.days, history.max_sales)
        if homes.prior_prices is None or homes.prior_days is None or self.index is None:
            return earlier, np.zeros(len(homes), bool)
        is_usable = history.can_index(homes.prior_days, self.index.first_day)
        is_usable &= (homes.prior_days < homes.days) & (homes.prior_prices > 0)
        surprises = np.full(len(homes), np.nan)
        if is_usable.any():
            then = subjects.take(is_usable)
            dates = then.homes.columns[DATE].holding(homes.prior_days[is_usable])
            values_then = self.predict(then.homes.with_columns({DATE: dates}), then.folds, then.untold)
            surprises[is_usable] = np.log(homes.prior_prices[is_usable]) - values_then - from_own_fold[is_usable]
        ages = (homes.days - homes.prior_days) / YEAR
        return earlier.with_given(surprises, ages, history.same_sale_years), (homes.prior_prices > 0) & ~is_usable

    def _deviation_beyond_learner(self, homes: Homes) -> Floats:
        """The standard deviation that a date or an area outside the sales adds."""
        deviations: Floats = np.zeros(len(homes))
        if self.index is not None and homes.days is not None:
            deviations = self.index.error_at(homes.days)
        extrapolation = self.fitted.extrapolation
        if extrapolation is not None:
            deviations = np.hypot(deviations, extrapolation.elasticity_deviation * extrapolation.log_excess(homes))
        return deviations
