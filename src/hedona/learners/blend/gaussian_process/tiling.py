"""Cutting the sales at medians into tiles, each with a margin of its nearest outsiders."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from hedona.core.arrays import Floats, Ints

# A cut leaves at least this share of the sales on each side.
MIN_SHARE_A_SIDE = 0.02


@dataclass(frozen=True)
class Cuts:
    """A tree of cuts. A negative child is the tile -child - 1, and no cuts at all is one tile."""

    axes: Ints
    thresholds: Floats
    children: Ints

    def tile_of(self, places: Floats) -> Ints:
        nodes = np.full(len(places), 0 if len(self.axes) else -1)
        while (nodes >= 0).any():
            moving = np.flatnonzero(nodes >= 0)
            at = nodes[moving]
            is_above = places[moving, self.axes[at]] > self.thresholds[at]
            nodes[moving] = self.children[at, is_above.astype(int)]
        return np.asarray(-nodes - 1)


def _best_cut(places: Floats, share: float) -> tuple[int, float] | None:
    """Across the widest spread, between two values, so that equal places stay together."""
    lower, upper = np.quantile(places, [0.05, 0.95], axis=0)
    for axis in np.argsort(lower - upper, kind="stable"):
        values = places[:, axis]
        at = np.quantile(values, share, method="lower")
        below = values <= at if at < values.max() else values < at
        if MIN_SHARE_A_SIDE < below.mean() < 1 - MIN_SHARE_A_SIDE:
            return int(axis), float(values[below].max() + values[~below].min()) / 2
    return None


def cut_into_tiles(places: Floats, most: int, margin: int) -> tuple[Cuts, list[tuple[Ints, Ints]]]:
    """The cuts, and each tile's own rows and margin rows. Rows that no cut can part may exceed `most`."""
    axes: list[int] = []
    thresholds: list[float] = []
    children: list[list[int]] = []
    tiles: list[tuple[Ints, Ints]] = []

    def split(own: Ints, outside: Ints, low: Floats, high: Floats) -> int:
        gaps = np.square(places[outside] - np.clip(places[outside], low, high)).sum(axis=1)
        outside = outside[np.argsort(gaps, kind="stable")[: max(margin, 2 * len(own))]]
        wanted = ceil(len(own) / most)
        cut = _best_cut(places[own], wanted // 2 / wanted) if wanted > 1 else None
        if cut is None:
            tiles.append((own, outside[:margin]))
            return -len(tiles)
        node = len(axes)
        axis, threshold = cut
        axes.append(axis)
        thresholds.append(threshold)
        children.append([])
        above = places[own, axis] > threshold
        on_axis = np.arange(len(low)) == axis
        children[node] = [
            split(own[~above], np.concatenate([outside, own[above]]), low, np.where(on_axis, threshold, high)),
            split(own[above], np.concatenate([outside, own[~above]]), np.where(on_axis, threshold, low), high),
        ]
        return node

    everywhere = np.full(places.shape[1], np.inf)
    split(np.arange(len(places)), np.arange(0), -everywhere, everywhere)
    return Cuts(np.array(axes, int), np.array(thresholds), np.array(children, int).reshape(-1, 2)), tiles
