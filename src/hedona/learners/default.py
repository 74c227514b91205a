"""The default model: a blend for each mix of pictures that a home may have.

Pictures take over some of what the attributes explain, so a blend that had them does badly without them.
"""

from itertools import combinations
from pathlib import Path
from typing import Self

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.homes import Homes
from hedona.features.design import PICTURE_MODALITIES
from hedona.learners.base import Configurable, Learner, Prediction
from hedona.learners.blend import Blend


def _lacking(homes: Homes, modality: str) -> Bools:
    return np.asarray(np.all([column.missing for column in homes.of_modality(modality).values()], axis=0))


class Default(Configurable, Learner):
    defaults = Blend.defaults
    search_space = Blend.search_space

    def _prepare(self, sales: Homes) -> None:
        """Each blend is known by the kinds of picture that it does without."""
        self._kinds = [kind for kind in PICTURE_MODALITIES if sales.of_modality(kind)]
        mixes = (mix for size in range(len(self._kinds) + 1) for mix in combinations(self._kinds, size))
        self._blends = {mix: Blend(self.seed, self.settings) for mix in mixes}

    def _shares(self, homes: Homes) -> dict[tuple[str, ...], Ints]:
        lacking = {kind: _lacking(homes, kind) for kind in self._kinds}
        everyone = np.ones(len(homes), bool)
        return {
            mix: np.flatnonzero(np.all([everyone, *(lacking[kind] == (kind in mix) for kind in self._kinds)], axis=0))
            for mix in self._blends
        }

    def fit(self, homes: Homes, log_prices: Floats, folds: Ints) -> Prediction:
        self._prepare(homes)
        held_out = Prediction(np.empty(len(homes)), np.empty((len(homes), Blend.DOUBTS)))
        for mix, rows in self._shares(homes).items():
            part = self._blends[mix].fit(homes.without(homes.of_modality(*mix)), log_prices, folds)
            held_out.log_prices[rows], held_out.doubts[rows] = part.log_prices[rows], part.doubts[rows]
        return held_out

    def predict(self, homes: Homes, without: Ints) -> Prediction:
        whole = Prediction(np.empty(len(homes)), np.empty((len(homes), Blend.DOUBTS)))
        for mix, rows in self._shares(homes).items():
            if len(rows):
                part = self._blends[mix].predict(homes if len(rows) == len(homes) else homes.take(rows), without[rows])
                whole.log_prices[rows], whole.doubts[rows] = part.log_prices, part.doubts
        return whole

    def unlikeness(self, homes: Homes, candidates: Ints) -> Floats:
        return self._blends[tuple(self._kinds)].unlikeness(homes, candidates)

    def save(self, folder: Path) -> None:
        for mix, blend in self._blends.items():
            (folder / _folder_name(mix)).mkdir()
            blend.save(folder / _folder_name(mix))

    def load(self, folder: Path, sales: Homes) -> Self:
        self._prepare(sales)
        for mix, blend in self._blends.items():
            blend.load(folder / _folder_name(mix), sales)
        return self


def _folder_name(mix: tuple[str, ...]) -> str:
    return "-".join(["without", *mix]) if mix else "all"
