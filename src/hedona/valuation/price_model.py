"""`PriceModel`: screening, the market index, a learner and its ranges. `Homes` go in, and log prices come out."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.errors import HedonaError
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import Homes, names_of
from hedona.core.properties import UNKNOWN, SoldHomes, deal_folds, property_keys
from hedona.learners import create_learner
from hedona.learners.base import NO_FOLD, Learner
from hedona.valuation.intervals.uncertainty import Evidence, Uncertainty
from hedona.valuation.market_index.index import YEAR, MarketIndex

MIN_SALES = 20
NO_PRICE = "no usable price"
FAR_DATE = Flag(FlagCode.DATE_OUTSIDE_SALES)
FAR_DATE_DAYS = YEAR
# Ranges stop here, a factor of 20,000 either way, so that they stay finite and above 0.
WIDEST = 10.0


@dataclass(frozen=True)
class Appraisal:
    """Log values with their ranges. `deviation` is the half-width of the 68% range, and `sale` a row of the sales."""

    log_value: Floats
    log_low: Floats
    log_high: Floats
    deviation: Floats
    flags: dict[Flag, Bools]
    uncovered: Bools
    sale: Ints


@dataclass(frozen=True)
class Fitted:
    """All that is saved but the learner. `held_out` is each sale's log value from a fit without its fold."""

    name: str
    seed: int
    settings: dict[str, Any]
    sales: Homes
    excluded: Homes
    reasons: Array
    properties: Ints
    folds: Ints
    index: MarketIndex | None
    held_out: Floats | None
    uncertainty: Uncertainty | None
    screen: bool = True
    keep: tuple[str, ...] = ()


def reasons_to_exclude(sales: Homes, seed: int, screen: bool = True, keep: Collection[str] = ()) -> Array:
    """For each sale, why it should not be learned from, or None."""
    from hedona.valuation.screening import rules as screening

    assert sales.prices is not None
    priced = np.isfinite(sales.prices) & (sales.prices > 0)
    reasons = np.full(len(sales), NO_PRICE, object)
    reasons[priced] = screening.screen(sales.take(priced), seed) if screen and priced.sum() >= MIN_SALES else None
    if keep:
        names = names_of(sales)
        for unknown in sorted(set(keep) - set(names)):
            raise HedonaError(f"--keep names '{unknown}', which is not among the sales.")
        reasons[priced & np.isin(names, list(keep))] = None
    return reasons


def _level(index: MarketIndex | None, homes: Homes) -> Floats | float:
    return 0.0 if index is None or homes.days is None else index.at(homes.days)


class PriceModel:
    """Everything in it is fitted on the sales that `fit` is given, and on nothing else."""

    def __init__(self, fitted: Fitted, learner: Learner) -> None:
        self.fitted, self.learner = fitted, learner
        self.sales, self.index = fitted.sales, fitted.index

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
    ) -> Self:
        """Without `ranges`, most learners fit several times as fast, and only `predict` works."""
        learner = create_learner(name, seed, settings)
        reasons = reasons_to_exclude(offered, seed, screen, keep)
        usable = np.array([reason is None for reason in reasons], bool)
        sales = offered.take(usable)
        if len(sales) < MIN_SALES:
            raise HedonaError(f"A model needs at least {MIN_SALES} usable sales, and there are {len(sales)}.")
        if not sales.columns:
            raise HedonaError("The sales have prices and nothing else to value a home by, such as an area or a place.")
        properties = property_keys(sales)
        if (count := int(properties.max()) + 1) < learner.fold_count:
            raise HedonaError(f"These sales are of only {count} different properties, too few to check a model on.")
        folds, index = deal_folds(properties, learner.fold_count, seed), MarketIndex.fit(sales)
        log_prices = sales.log_prices - _level(index, sales)
        held_out = uncertainty = None
        if ranges:
            prediction = learner.fit(sales, log_prices, folds)
            held_out = prediction.log_prices + _level(index, sales)
            evidence = Evidence(sales, folds, sales.log_prices - held_out)
            uncertainty = Uncertainty.fit(evidence, learner, log_prices, prediction, seed)
        else:
            learner.fit_without_folds(sales, log_prices, folds)
        screened = (sales, offered.take(~usable), reasons[~usable])
        fitted = Fitted(
            name,
            seed,
            dict(settings or {}),
            *screened,
            properties,
            folds,
            index,
            held_out,
            uncertainty,
            screen,
            tuple(keep),
        )
        return cls(fitted, learner)

    @cached_property
    def _sold(self) -> SoldHomes:
        return SoldHomes(self.sales)

    @cached_property
    def errors(self) -> Floats:
        """Each sale's log price less its held-out log value."""
        assert self.fitted.held_out is not None
        return self.sales.log_prices - self.fitted.held_out

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.sales, self.fitted.folds, self.errors)

    def _fold_of(self, sale: Ints) -> Ints:
        return np.where(sale == UNKNOWN, NO_FOLD, self.fitted.folds[sale])

    def own_folds(self, homes: Homes) -> Ints:
        """For each home, the fold that holds its own sales, or `NO_FOLD`."""
        return self._fold_of(self._sold.find(homes))

    def predict(self, homes: Homes, without: Ints | None = None) -> Floats:
        """Log values at the homes' dates. With `own_folds(homes)`, they are the values that `appraise` delivers."""
        folds = np.full(len(homes), NO_FOLD) if without is None else without
        return self.learner.predict(homes, folds).log_prices + _level(self.index, homes)

    def appraise(self, homes: Homes, level: float = 0.9) -> Appraisal:
        """Value each home without its own sales."""
        uncertainty, sale = self.fitted.uncertainty, self._sold.find(homes)
        assert uncertainty is not None
        below, above = uncertainty.calibration.bounds(level)
        without = self._fold_of(sale)
        prediction = self.learner.predict(homes, without)
        doubt = uncertainty.about(self._evidence, homes, prediction, without)
        spread, flags, deviation = doubt.spread, {**homes.flags, **doubt.flags}, uncertainty.calibration.deviation
        if self.index is not None and homes.days is not None:
            spread = np.hypot(spread, self.index.error_at(homes.days) / deviation)
            flags[FAR_DATE] = self.index.days_outside(homes.days) > FAR_DATE_DAYS
        log_value = prediction.log_prices + _level(self.index, homes)
        low, high = (log_value + np.clip(bound * spread, -WIDEST, WIDEST) for bound in (below, above))
        return Appraisal(log_value, low, high, deviation * spread, flags, doubt.uncovered, sale)

    def held_out_ranges(self, level: float = 0.9) -> tuple[Floats, Floats]:
        """The log range around each sale's held-out value."""
        held_out, uncertainty = self.fitted.held_out, self.fitted.uncertainty
        assert held_out is not None
        assert uncertainty is not None
        below, above = uncertainty.calibration.bounds(level)
        return held_out + below * uncertainty.held_out_spread, held_out + above * uncertainty.held_out_spread
