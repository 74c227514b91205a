"""The scenes that a model uses. It knows their files by checksum, so they can move."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from hedona.core.arrays import Bools, Floats
from hedona.core.errors import HedonaError
from hedona.core.spelling import spell
from hedona.geo.products import find_scenes
from hedona.geo.scenes import OpenScene
from hedona.geo.sources import Fingerprint, RasterRecipe
from hedona.geo.specs import Spec
from hedona.geo.zonal import radius_means

logger = logging.getLogger(__name__)

# A mean of less than half of a circle may say more about where the cloud lay than about the ground.
MIN_CLEAR_SHARE = 0.5


class Rasters:
    """A recipe's scenes, opened when they are first measured."""

    def __init__(self, recipe: RasterRecipe, opened: list[OpenScene] | None = None) -> None:
        self.recipe = recipe
        self._opened = opened
        self._lock = threading.Lock()

    @classmethod
    def find(cls, given: Sequence[str]) -> Self:
        by_bands = {frozenset(scene.bands.items()): scene for spec in given for scene in find_scenes(spec)}
        scenes = list(by_bands.values())
        for measure in ("ndvi", "lst_c"):
            levels = {scene.measures[measure]: scene.name for scene in scenes if measure in scene.measures}
            if len(levels) > 1:
                which = " and ".join(f"{name} is {level}" for level, name in levels.items())
                raise HedonaError(f"{measure} cannot mix levels of processing: {which}. Give scenes of one level.")
        for scene in scenes:
            logger.info("%s (%s) gives %s.", scene.name, scene.product, " and ".join(scene.measures))
        paths = sorted({band.path for scene in scenes for band in scene.bands.values()})
        recipe = RasterRecipe(scenes, {path: Fingerprint.of(Path(path)) for path in paths}, MIN_CLEAR_SHARE)
        return cls(recipe, [OpenScene(scene) for scene in scenes])

    def measure(
        self, position: Floats, radii: Sequence[int], moved_to: Sequence[str] = ()
    ) -> tuple[dict[str, Floats], Bools]:
        """Each measure as (homes, radii), the median over the scenes that see a home, and who is on any raster."""
        with self._lock:
            if self._opened is None:
                self._opened = self._reopen(moved_to)
        results = [radius_means(scene, position, radii, self.recipe.min_clear_share) for scene in self._opened]
        medians = {}
        for name in ("ndvi", "lst_c"):
            if stack := [means[name] for means, _ in results if name in means]:
                medians[name] = _median(np.array(stack))
        return medians, np.any([inside for _, inside in results], axis=0)

    def _reopen(self, moved_to: Sequence[str]) -> list[OpenScene]:
        candidates: list[Path] = []
        for path in (Spec.parse(spec).path for spec in moved_to):
            candidates += sorted(path.rglob("*")) if path.is_dir() else [path, *sorted(path.parent.iterdir())]
        places = {}
        for saved, fingerprint in self.recipe.files.items():
            namesakes_first = [file for file in candidates if file.name == Path(saved).name] + candidates
            places[saved] = next(filter(fingerprint.matches, namesakes_first if moved_to else [Path(saved)]), None)
            if places[saved] is None and moved_to and fingerprint.matches(Path(saved)):
                logger.warning(
                    "%s holds no copy of %s, so the model reads the one it was fitted on.", spell("raster"), saved
                )
                places[saved] = Path(saved)
        if lost := [Path(saved).name for saved, place in places.items() if place is None]:
            raise HedonaError(
                f"The model needs {', '.join(lost)}, which has moved or changed since it was fitted. "
                f"Give the same file, or its folder, with {spell('raster')}. To use another raster, fit again."
            )
        return [
            OpenScene(
                replace(scene, bands={role: replace(b, path=str(places[b.path])) for role, b in scene.bands.items()})
            )
            for scene in self.recipe.scenes
        ]


def _median(stack: Floats) -> Floats:
    """Along the first axis, without NaN, which sorts last."""
    ordered, known = np.sort(stack, axis=0), np.isfinite(stack).sum(axis=0, keepdims=True)
    lower, upper = (np.take_along_axis(ordered, place, 0)[0] for place in (np.maximum(known - 1, 0) // 2, known // 2))
    median: Floats = (lower + upper) / 2
    return median
