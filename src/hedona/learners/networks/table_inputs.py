"""A table as the papers' networks take it: z-scores, gaps filled from like sales, and one-hot categories."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.coordinates import centre_of, to_plane
from hedona.core.homes import Homes
from hedona.preprocessing.attributes import Attributes

# Pictures and text have branches of their own, so what was measured from them stays out of the table.
TABLE_MODALITIES = ("attributes", "location", "time", "surroundings")
IMPUTED_FROM = 5
MAX_DONORS = 2000
MAX_LEVELS = 64
# A network extrapolates without bound, so one typo could otherwise give any value.
MAX_DEVIATIONS = 5


def only(homes: Homes, names: Any) -> Homes:
    return homes.without(homes.columns.keys() - set(names))


def _numbers(homes: Homes, attributes: Attributes, centre: Floats | None) -> Floats:
    numbers = attributes.number_matrix(homes)
    return (
        numbers if centre is None or homes.position is None else np.hstack([numbers, to_plane(homes.position, centre)])
    )


@dataclass(frozen=True)
class Standardiser:
    """`donors` are the z-scores of the sales that fill gaps. Without them, a gap is the mean."""

    attributes: Attributes
    centre: Floats | None
    mean: Floats
    deviation: Floats
    donors: Floats | None

    @classmethod
    def fit(cls, homes: Homes, impute: bool = True) -> Self:
        """From every number, category and position of `homes`."""
        attributes, position = Attributes.fit(homes, MAX_LEVELS, least_count=3), homes.position
        centre = None if position is None or np.isnan(position).all() else centre_of(position)
        numbers = _numbers(homes, attributes, centre)
        mean, deviation = np.nanmean(numbers, axis=0), np.nanstd(numbers, axis=0)
        deviation[deviation <= 1e-9 * np.abs(mean)] = np.inf
        donors = ((numbers - mean) / deviation)[:: len(homes) // MAX_DONORS + 1]
        return cls(attributes, centre, mean, deviation, donors if impute else None)

    @property
    def width(self) -> int:
        return len(self.mean) + sum(map(len, self.attributes.levels.values()))

    @cached_property
    def _imputer(self) -> Any:
        from sklearn.impute import KNNImputer

        return KNNImputer(n_neighbors=IMPUTED_FROM, keep_empty_features=True).fit(self.donors)

    def _scores(self, homes: Homes) -> Floats:
        scores = (_numbers(homes, self.attributes, self.centre) - self.mean) / self.deviation
        scores = scores.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS)
        if self.donors is not None and (gappy := np.isnan(scores).any(axis=1)).any():
            scores[gappy] = self._imputer.transform(scores[gappy]).clip(-MAX_DEVIATIONS, MAX_DEVIATIONS)
        return np.nan_to_num(scores)

    def matrix(self, homes: Homes) -> Floats:
        return np.hstack([self._scores(homes), self.attributes.one_hot(self.attributes.code_matrix(homes))], dtype="f4")

    def filled(self, homes: Homes, name: str) -> Floats:
        """One number in its own unit, with the gaps filled as in `matrix`."""
        values, place = homes.columns[name].values.copy(), self.attributes.numbers.index(name)
        gaps = np.isnan(values)
        deviation = np.nan_to_num(self.deviation[place], posinf=0)
        values[gaps] = self.mean[place] + deviation * self._scores(homes.take(gaps))[:, place]
        return values
