"""What the size of an error is predicted from. A fitted model lists its own, so a new feature is only an addition."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Homes, Tag
from hedona.learners.base import Prediction
from hedona.preprocessing.neighbours import Nearest
from hedona.valuation.intervals.evidence import Evidence
from hedona.valuation.intervals.missing_data import commonly_missing
from hedona.valuation.market_index.index import YEAR

# Attributes are those of today, so they describe a home of long ago less well. That takes years to show.
MIN_YEARS_FOR_AGE = 4


@dataclass(frozen=True)
class ErrorInputs:
    """What features are made from: some homes, their predictions, their own sales and the sales near them."""

    homes: Homes
    prediction: Prediction
    evidence: Evidence
    own_sales: Ints
    nearest: Nearest


class ErrorFeature(ABC):
    """Some columns of the error model's matrix."""

    @abstractmethod
    def transform(self, inputs: ErrorInputs) -> list[Floats]: ...


@dataclass(frozen=True)
class NearbySales(ErrorFeature):
    """In logs: the distance to the sale at each of `ranks`, plus `offset_m`, and the errors of the nearest `count`."""

    ranks: list[int]
    offset_m: float
    count: int
    softening_m: float

    def transform(self, inputs: ErrorInputs) -> list[Floats]:
        distances = [inputs.nearest.distance_to(rank) + self.offset_m for rank in self.ranks]
        sizes = inputs.nearest.averages([inputs.evidence.sizes], [self.count], self.softening_m)[:, 0]
        return [np.log(figures) for figures in (*distances, sizes)]


@dataclass(frozen=True)
class DistrictErrors(ErrorFeature):
    """In logs: the errors in a home's district, drawn towards the market's by `prior_sales`, and its count of sales."""

    column: str
    prior_sales: float

    def transform(self, inputs: ErrorInputs) -> list[Floats]:
        sums, counts = inputs.evidence.in_district(inputs.homes, self.column, inputs.own_sales)
        sizes = (sums + self.prior_sales * inputs.evidence.mean_size) / (counts + self.prior_sales)
        return [np.log(sizes), np.log(counts + 1)]


@dataclass(frozen=True)
class PriceTier(ErrorFeature):
    """How far a home's log value lies above the typical one, and how far either way."""

    typical_log_price: float

    def transform(self, inputs: ErrorInputs) -> list[Floats]:
        tier = inputs.prediction.log_prices - self.typical_log_price
        return [tier, np.abs(tier)]


@dataclass(frozen=True)
class LearnerUncertainty(ErrorFeature):
    """The learner's own signs that it knows little."""

    def transform(self, inputs: ErrorInputs) -> list[Floats]:
        return list(inputs.prediction.uncertainty_features.T)


@dataclass(frozen=True)
class Lacking(ErrorFeature):
    """Whether a home has none of some columns."""

    columns: list[str]

    def transform(self, inputs: ErrorInputs) -> list[Floats]:
        return [inputs.homes.lacking(self.columns).astype(float)]


@dataclass(frozen=True)
class YearsAgo(ErrorFeature):
    """How many years a home's date lies before `recent_day`, and 0 after it."""

    recent_day: float

    def transform(self, inputs: ErrorInputs) -> list[Floats]:
        assert inputs.homes.days is not None
        return [np.maximum(self.recent_day - inputs.homes.days, 0) / YEAR]


def fit_error_features(sales: Homes) -> list[ErrorFeature]:
    """Today's features."""
    features: list[ErrorFeature] = [NearbySales(ranks=[1, 5], offset_m=30, count=12, softening_m=50)]
    if sales.position is None:
        features += [DistrictErrors(name, prior_sales=8) for name in sales.districts]
    features += [PriceTier(float(np.median(sales.log_prices))), LearnerUncertainty()]
    features += [Lacking(columns) for columns in commonly_missing(sales)]
    features += [Lacking([name]) for name, area in sales.tagged(Tag.AREA).items() if area.missing.any()]
    if sales.days is not None and not np.isnan(sales.days).all():
        first_day, last_day = np.nanquantile(sales.days, [0.01, 1])
        if last_day - first_day >= MIN_YEARS_FOR_AGE * YEAR:
            features.append(YearsAgo(float(last_day - YEAR)))
    return features
