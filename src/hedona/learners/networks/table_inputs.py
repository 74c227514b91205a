"""A table as the papers' networks take it: z-scores, gaps filled from like sales, and one-hot categories."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.coordinates import to_plane
from hedona.core.homes import Homes
from hedona.preprocessing.attributes import Attributes

# Pictures and text have branches of their own, so what was measured from them stays out of the table.
TABLE_MODALITIES = ("attributes", "location", "time", "surroundings")
IMPUTATION_NEIGHBOURS = 5
# Imputation compares each home that has a gap with every donor.
MAX_DONORS = 2000
MAX_LEVELS = 64
# A town or a postcode that has no column of its own is a large part of the error.
COMPACT_MAX_LEVELS = 300
MIN_SALES_A_LEVEL = 3
# A network extrapolates without bound, so one typo could otherwise give any value.
MAX_DEVIATIONS = 5
# A column that varies by less than this share of its mean is constant but for rounding.
_ROUNDING = 1e-9


def only(homes: Homes, names: Iterable[str]) -> Homes:
    """The homes with no other columns than these."""
    return homes.without(homes.columns.keys() - set(names))


def _numbers(homes: Homes, attributes: Attributes, centre: Floats | None) -> Floats:
    numbers = attributes.number_matrix(homes)
    if centre is None or homes.position is None:
        return numbers
    return np.hstack([numbers, to_plane(homes.position, centre)])


@dataclass(frozen=True)
class Standardiser:
    """Clipped z-scores of the numbers and the position, and a column for each level of a category.

    A gap takes the mean of the nearest `donors`, which are z-scores of sales. Without donors, it takes the mean of all.
    """

    attributes: Attributes
    centre: Floats | None
    mean: Floats
    deviation: Floats
    donors: Floats | None
    imputation_neighbours: int
    max_deviations: float

    @classmethod
    def fit(cls, homes: Homes, impute: bool = True, max_levels: int = MAX_LEVELS) -> Self:
        """From every number, category and position of `homes`."""
        attributes = Attributes.fit(homes, max_levels, MIN_SALES_A_LEVEL)
        centre = homes.centre()
        numbers = _numbers(homes, attributes, centre)
        mean = np.nanmean(numbers, axis=0)
        deviation = np.nanstd(numbers, axis=0)
        # An infinite deviation makes a constant column's scores 0.
        deviation[deviation <= _ROUNDING * np.abs(mean)] = np.inf
        donors = None
        if impute:
            step = len(homes) // MAX_DONORS + 1
            donors = (numbers[::step] - mean) / deviation
        return cls(attributes, centre, mean, deviation, donors, IMPUTATION_NEIGHBOURS, MAX_DEVIATIONS)

    @property
    def width(self) -> int:
        """The number of columns of `matrix`."""
        return len(self.mean) + sum(map(len, self.attributes.levels.values()))

    @cached_property
    def _imputer(self) -> Any:
        from sklearn.impute import KNNImputer

        return KNNImputer(n_neighbors=self.imputation_neighbours, keep_empty_features=True).fit(self.donors)

    def _clipped(self, scores: Floats) -> Floats:
        return scores.clip(-self.max_deviations, self.max_deviations)

    def _scores(self, homes: Homes) -> Floats:
        numbers = _numbers(homes, self.attributes, self.centre)
        scores = self._clipped((numbers - self.mean) / self.deviation)
        has_gap = np.isnan(scores).any(axis=1)
        if self.donors is not None and has_gap.any():
            scores[has_gap] = self._clipped(self._imputer.transform(scores[has_gap]))
        return np.nan_to_num(scores)

    def matrix(self, homes: Homes) -> Floats:
        """A float32 row for each home, without gaps."""
        categories = self.attributes.one_hot(self.attributes.code_matrix(homes))
        return np.hstack([self._scores(homes), categories], dtype=np.float32)

    def filled(self, homes: Homes, name: str) -> Floats:
        """One number in its own unit, with the gaps filled as in `matrix`."""
        values = homes.columns[name].values.copy()
        gaps = np.isnan(values)
        place = self.attributes.numbers.index(name)
        scores = self._scores(homes.take(gaps))[:, place]
        deviation = np.nan_to_num(self.deviation[place], posinf=0)
        values[gaps] = self.mean[place] + deviation * scores
        return values


def fit_table(sales: Homes, compact: bool = False) -> Standardiser:
    """The standardiser of the columns that no branch reads."""
    table = only(sales, sales.of_modality(*TABLE_MODALITIES))
    return Standardiser.fit(table, max_levels=COMPACT_MAX_LEVELS if compact else MAX_LEVELS)


def table_feed(table: Standardiser, homes: Homes) -> Floats:
    """The table's matrix. A layer needs some input, so a table without columns gives one of zeros."""
    return table.matrix(homes) if table.width else np.zeros((len(homes), 1), np.float32)
