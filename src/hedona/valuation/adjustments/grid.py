"""The adjustment grid: from the prices of each home's comparables to that home, a line for each difference."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.homes import DATE, Homes
from hedona.valuation.adjustments.effects import Effect
from hedona.valuation.adjustments.fitting import fit_effects
from hedona.valuation.adjustments.places import PlaceLevels, PriceSurface
from hedona.valuation.facts.surrogate import less_local_means
from hedona.valuation.market_index.districts import DistrictIndexes, Districts
from hedona.valuation.point_model import Subjects
from hedona.valuation.price_model import PriceModel

LOCATION = "location"
MAX_SALES_FOR_EFFECTS = 15_000
MAX_SALES_FOR_TRENDS = 100_000
# Lines are rounded to this many digits of the market's median price: to 100 where that is 450,000.
PRICE_DIGITS = 4
# Keeps sums of cents from showing a float's last digits.
_DECIMALS = 8


def rounding_step(prices: Floats) -> float:
    """What a market's adjustments are rounded to."""
    return 10.0 ** (math.floor(math.log10(np.median(prices))) - PRICE_DIGITS + 1)


@dataclass(frozen=True)
class Grid:
    """The adjustments of some homes' comparables. Each array has a row for a home and a column for a comparable.

    Attributes:
        prices: What the comparables sold for.
        lines: The amounts that are added, under the user's name for each fact. The date is first, then the location.
        rates: For each column of numbers, each home's amount for one more of it.
    """

    prices: Floats
    lines: dict[str, Floats]
    rates: dict[str, Floats]

    @cached_property
    def adjusted_prices(self) -> Floats:
        return np.round(sum(self.lines.values(), self.prices), _DECIMALS)

    @cached_property
    def gross_shares(self) -> Floats:
        """The sum of the lines' sizes, as a share of the price."""
        return sum(map(np.abs, self.lines.values()), np.zeros(self.prices.shape)) / self.prices


@dataclass(frozen=True)
class Standing:
    """Some homes as the rates see them: what each fact adds to a log value, a column each, and their places' levels."""

    effects: Floats
    places: PlaceLevels
    districts: Ints

    def take(self, rows: Array | slice) -> "Standing":
        return Standing(self.effects[rows], self.places.take(rows), self.districts[rows])


class Adjuster:
    """A model's rates. They are smooth, where the difference between two of the learner's own values is noisy.

    They follow from the saved sales and their held-out values alone, so a model of any age or learner has them.
    """

    def __init__(self, model: PriceModel) -> None:
        self._model = model
        sales = model.sales
        assert sales.prices is not None
        self._prices = sales.prices
        self._step = rounding_step(sales.prices)

        market = model.fitted.log_index(sales)
        self.effects = _effects_of(model, model.calibrated.held_out - market)
        effects = self.effects_on(sales)
        from_facts = effects.sum(axis=1, dtype=float)
        self._districts = Districts(sales)
        self._indexes = self._fit_indexes(sales.log_prices - market - from_facts)
        # Each sale's held-out log value, at the date of the latest sale.
        self.sales_log_values = model.calibrated.held_out - self.log_index(self._districts.of_sales, sales.days)
        self._surface = PriceSurface(sales, self.sales_log_values - from_facts)
        self.sales = Standing(effects, self._surface.at(sales), self._districts.of_sales)

    def _fit_indexes(self, residuals: Floats) -> DistrictIndexes | None:
        sales = self._model.sales
        if self._model.index is None or sales.days is None:
            return None
        sample = slice(None, None, len(sales) // MAX_SALES_FOR_TRENDS + 1)
        local_residuals = np.full(len(sales), np.nan)
        local_residuals[sample] = less_local_means(sales.take(sample), residuals[sample, None])[:, 0]
        days = np.where(np.isnan(local_residuals), np.nan, sales.days)
        return DistrictIndexes.fit(self._model.index, days, self._districts.of_sales, local_residuals)

    def log_index(self, districts: Ints, days: Floats | None) -> Floats:
        """The districts' log levels on some days, and 0 in a market without dates."""
        if self._indexes is None or days is None:
            return np.zeros(districts.shape)
        return self._indexes.at(districts, days)

    def effects_on(self, homes: Homes) -> Floats:
        effects = np.empty((len(homes), len(self.effects)), np.float32)
        for place, effect in enumerate(self.effects):
            effects[:, place] = effect.at(homes.columns[effect.column].values)
        return effects

    def standing(self, subjects: Subjects, completed: Homes) -> Standing:
        """A home stands where its inferred facts put it, but only a place that was told is adjusted for."""
        return Standing(
            self.effects_on(completed), self._surface.at(subjects.homes), self._districts.of(subjects.homes)
        )

    def grid(self, subjects: Subjects, standing: Standing, values: Floats, sales: Ints, usual: Ints) -> Grid:
        """The adjustments of the rows of `sales`, at rates that are set by the homes and their `usual` comparables.

        A fact that was not told, of a home or of a sale, is not adjusted for.
        """
        homes = subjects.homes
        sold = self._model.sales
        prices = self._prices[sales]
        amounts: dict[str, Floats] = {}
        if self._indexes is not None and homes.days is not None and sold.days is not None:
            then = self.log_index(standing.districts[:, None], sold.days[sales])
            growth = self.log_index(standing.districts, homes.days)[:, None] - then
            amounts[sold.source_of(DATE)] = prices * np.expm1(growth)
        if sold.of_modality(LOCATION):
            amounts[LOCATION] = -values[:, None] * np.expm1(-standing.places.above(self.sales.places.take(sales)))

        rates = {}
        for effect in self.effects:
            name = effect.column
            facts = sold.columns[name].values
            gains, rates[name] = effect.adjust(homes.columns[name].values, facts[sales], facts[usual], values)
            gains[self._is_untold(subjects, name)] = 0
            amounts[sold.source_of(name)] = amounts.get(sold.source_of(name), 0) + gains
        # Adding 0 turns a -0 into 0.
        lines = {source: np.rint(gains / self._step) * self._step + 0 for source, gains in amounts.items()}
        return Grid(prices, lines, rates)

    def _is_untold(self, subjects: Subjects, name: str) -> Bools:
        facts = self._model.facts
        return subjects.untold[:, facts.index(name)] if name in facts else np.zeros(len(subjects.homes), bool)


def effects_sample(sales: Homes) -> slice:
    """The sales that effects are fitted on."""
    return slice(None, None, len(sales) // MAX_SALES_FOR_EFFECTS + 1)


def _effects_of(model: PriceModel, log_values: Floats) -> list[Effect]:
    blanks = model.calibrated.inference.blanks
    blank_is_none = {name for name, has_meaning in zip(blanks.columns, blanks.has_meaning, strict=True) if has_meaning}
    extrapolation = model.fitted.extrapolation
    elasticity = 0.0 if extrapolation is None else extrapolation.elasticity
    sample = effects_sample(model.sales)
    return fit_effects(model.sales.take(sample), log_values[sample], blank_is_none, elasticity)
