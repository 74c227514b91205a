"""The default model: a blend for each of a few mixes of pictures.

Pictures take over some of what the attributes explain, so a blend that had them does badly without them.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.homes import Homes
from hedona.learners.base import Configurable, Learner, LearnerState, Prediction
from hedona.learners.blend.model import Blend, BlendState
from hedona.preprocessing.design_matrix import PICTURE_MODALITIES

Mix = tuple[str, ...]
# A mix of pictures gets its own blend if this share of the sales have just that mix.
COMMON_SHARE = 0.05


def _has(homes: Homes, modality: str) -> Bools:
    return ~homes.lacking(homes.of_modality(modality))


@dataclass(frozen=True)
class PictureMixesState(LearnerState):
    """The mixes of pictures, richest first, and the blend of each."""

    mixes: list[Mix]
    blends: list[BlendState]

    def restore(self, sales: Homes) -> "PictureMixes":
        learner = PictureMixes()
        learner._blends = {mix: blend.restore(sales) for mix, blend in zip(self.mixes, self.blends, strict=True)}
        return learner


class PictureMixes(Configurable, Learner):
    """A home is valued by the richest blend that needs no picture which it lacks."""

    defaults = Blend.defaults
    search_space = Blend.search_space
    gives_fold_corrections = True

    def _mixes(self, sales: Homes) -> list[Mix]:
        """Richest first: every kind, the common mixes, the first kind alone, and none."""
        has = {kind: _has(sales, kind) for kind in PICTURE_MODALITIES if sales.of_modality(kind)}
        kinds = tuple(has)
        return [
            mix
            for size in range(len(kinds), -1, -1)
            for mix in combinations(kinds, size)
            if mix in (kinds, kinds[:1], ())
            or np.all([has[kind] == (kind in mix) for kind in kinds], axis=0).mean() >= COMMON_SHARE
        ]

    def _shares(self, homes: Homes) -> dict[Mix, Ints]:
        has = {kind: _has(homes, kind) for kind in next(iter(self._blends))}
        left = np.ones(len(homes), bool)
        shares: dict[Mix, Ints] = {}
        for mix in self._blends:
            shares[mix] = np.flatnonzero(np.all([left, *(has[kind] for kind in mix)], axis=0))
            left[shares[mix]] = False
        return shares

    def fit(self, homes: Homes, log_prices: Floats, folds: Ints) -> Prediction:
        self._blends = {mix: Blend(self.seed, self.settings) for mix in self._mixes(homes)}
        held_out = np.empty(len(homes))
        features = np.empty((len(homes), Blend.UNCERTAINTY_FEATURES))
        corrections = np.empty(len(homes))
        for mix, rows in self._shares(homes).items():
            unused = homes.of_modality(*set(PICTURE_MODALITIES) - set(mix))
            part = self._blends[mix].fit(homes.without(unused), log_prices, folds)
            assert part.fold_corrections is not None
            held_out[rows] = part.log_prices[rows]
            features[rows] = part.uncertainty_features[rows]
            corrections[rows] = part.fold_corrections[rows]
        return Prediction(held_out, features, corrections)

    def predict(self, homes: Homes, without: Ints) -> Prediction:
        whole = Prediction(np.empty(len(homes)), np.empty((len(homes), Blend.UNCERTAINTY_FEATURES)))
        for mix, rows in self._shares(homes).items():
            if len(rows):
                part = self._blends[mix].predict(homes if len(rows) == len(homes) else homes.take(rows), without[rows])
                whole.log_prices[rows], whole.uncertainty_features[rows] = part.log_prices, part.uncertainty_features
        return whole

    def state(self) -> PictureMixesState:
        return PictureMixesState(list(self._blends), [blend.state() for blend in self._blends.values()])
