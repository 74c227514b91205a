"""The papers' linear baseline: least squares on predictors that are standardised and otherwise left as they are."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.homes import Homes
from hedona.learners.baselines.hedonic import Hedonic
from hedona.learners.baselines.per_area import area_to_divide_by
from hedona.learners.baselines.predictors import Predictors
from hedona.learners.baselines.ridge import LinearModel


def _log_areas(matrix: Floats, place: int, smallest: float) -> Floats:
    return np.log(np.maximum(matrix[:, place], smallest), dtype=float)


@dataclass(frozen=True)
class PerAreaModel:
    """A line for the log price per unit of area. The area is the matrix's column at `area_place`."""

    line: LinearModel
    area_place: int
    smallest_area: float

    def predict(self, matrix: Floats) -> Floats:
        return self.line.predict(matrix) + _log_areas(matrix, self.area_place, self.smallest_area)


class Linear(Hedonic):
    """The hedonic model without its log of the floor area."""

    defaults: ClassVar = {"per_area": False}

    def fit(self, homes: Homes, log_prices: Floats) -> None:
        self.predictors, matrix = Predictors.fit(homes, log_prices, self.linear, logs_area=False)
        area = area_to_divide_by(homes, log_prices, self.settings["per_area"])
        if area is None:
            self.regression = self.regress(matrix, log_prices)
            return
        areas = homes.columns[area].values
        place = self.predictors.attributes.numbers.index(area)
        smallest = float(areas[areas > 0].min())
        line = self.regress(matrix, log_prices - _log_areas(matrix, place, smallest))
        self.regression = PerAreaModel(line, place, smallest)
