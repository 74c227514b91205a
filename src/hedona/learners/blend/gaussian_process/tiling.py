"""Cutting the sales at medians into tiles, each with a margin of its nearest outsiders."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from hedona.core.arrays import Floats, Ints

# A cut leaves at least this share of the sales on each side.
MIN_SHARE_A_SIDE = 0.02
# The band along one edge of a tile, where two tiles are mixed, holds about this share of a tile's sales.
SHARE_IN_A_BAND = 0.04


@dataclass(frozen=True)
class Cuts:
    """A tree of cuts. A negative child is the tile -child - 1, and no cuts at all is one tile.

    Within `half_widths` of a cut, a place belongs in part to both sides, so that values do not step there.
    """

    axes: Ints
    thresholds: Floats
    children: Ints
    half_widths: Floats

    def tiles_of(self, places: Floats) -> tuple[Ints, Ints, Floats]:
        """For each pair of a place and a tile that it belongs to: the place's row, the tile, and its share."""
        rows = np.arange(len(places))
        nodes = np.full(len(places), 0 if len(self.axes) else -1)
        shares = np.ones(len(places))
        while (nodes >= 0).any():
            moving = np.flatnonzero(nodes >= 0)
            at = nodes[moving]
            beyond = places[rows[moving], self.axes[at]] - self.thresholds[at]
            nodes[moving] = self.children[at, (beyond > 0).astype(int)]
            is_near = np.abs(beyond) < self.half_widths[at]
            if is_near.any():
                near = moving[is_near]
                other_shares = shares[near] * (1 - np.abs(beyond[is_near]) / self.half_widths[at[is_near]]) / 2
                shares[near] -= other_shares
                rows = np.concatenate([rows, rows[near]])
                nodes = np.concatenate([nodes, self.children[at[is_near], (beyond[is_near] <= 0).astype(int)]])
                shares = np.concatenate([shares, other_shares])
        return rows, -nodes - 1, shares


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
    half_widths: list[float] = []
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
        # A cut through many tiles runs along the edges of about the root of their number.
        share_in_band = SHARE_IN_A_BAND / np.sqrt(wanted)
        half_widths.append(float(np.quantile(np.abs(places[own, axis] - threshold), share_in_band)))
        above = places[own, axis] > threshold
        on_axis = np.arange(len(low)) == axis
        children[node] = [
            split(own[~above], np.concatenate([outside, own[above]]), low, np.where(on_axis, threshold, high)),
            split(own[above], np.concatenate([outside, own[~above]]), np.where(on_axis, threshold, low), high),
        ]
        return node

    everywhere = np.full(places.shape[1], np.inf)
    split(np.arange(len(places)), np.arange(0), -everywhere, everywhere)
    return Cuts(
        np.array(axes, int), np.array(thresholds), np.array(children, int).reshape(-1, 2), np.array(half_widths)
    ), tiles
