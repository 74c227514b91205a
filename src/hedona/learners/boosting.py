"""Boosted trees: grown by LightGBM, and kept and run as plain arrays.

Prediction follows QuickScorer (Lucchese and others, 2015): each split that a row fails rules out the leaves to its
left, and the row lands in the first leaf that remains. With a table of those bit masks for each feature and bin,
that is several times as fast as walking the trees, and valuing needs no LightGBM.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.parallel import slices

MAX_LEAVES = 64
_QUIET_AND_REPEATABLE = {"verbosity": -1, "num_threads": 1, "deterministic": True, "force_col_wise": True}
_BYTES_AT_ONCE = 3 << 20
_ZERO_LEAF = -1
_NAN_KEY = 0xFFFFFFFF


def _keys(features: Ints, values: Floats) -> Array:
    """Integers that sort by feature, then by float32 value, with NaN last."""
    bits = (values + np.float32(0)).view(np.int32)
    ordered = (bits ^ ((bits >> 31) | np.int32(-(2**31)))).view(np.uint32)
    ordered[np.isnan(values)] = _NAN_KEY
    return np.asarray(features.astype(np.int64) << 32 | ordered)


def rounded_down(thresholds: Floats) -> Floats:
    """In float32, dividing float32 values exactly as before."""
    nearest = np.clip(thresholds, -3e38, 3e38).astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)


def _parts(children: list[tuple[int, int]], node: int, path: tuple[int, ...]) -> list[tuple[list[int], dict[int, int]]]:
    """A subtree as trees of at most `MAX_LEAVES` that add up to it. Branches off `path` lead to a leaf worth 0.

    Each part is its leaves from left to right, and for each of its splits the bits of the leaves on the left.
    """
    leaves: list[int] = []
    masks: dict[int, int] = {}
    route = (*path, node)

    def visit(at: int, depth: int) -> None:
        if depth < len(route) and at != route[depth]:
            leaves.append(_ZERO_LEAF)
        elif at < 0:
            leaves.append(~at)
        else:
            first = len(leaves)
            visit(children[at][0], depth + 1)
            masks[at] = (1 << len(leaves)) - (1 << first)
            visit(children[at][1], depth + 1)

    visit(route[0], 0)
    if len(leaves) <= MAX_LEAVES:
        return [(leaves, masks)]
    return [part for child in children[node] for part in _parts(children, child, route)]


@dataclass(frozen=True)
class Trees:
    """A row of `leaf_values` a tree, and in the other arrays an item a split. At most its threshold goes left."""

    leaf_values: Floats
    trees: Ints
    features: Ints
    thresholds: Floats
    nan_goes_left: Bools
    left_leaves: Array

    @classmethod
    def grow(cls, matrix: Floats, targets: Floats, settings: dict[str, Any]) -> Self:
        """On one thread. `settings` are LightGBM's."""
        import lightgbm

        data = lightgbm.Dataset(matrix.astype(np.float32, copy=False), targets)
        booster = lightgbm.train(_QUIET_AND_REPEATABLE | settings, data, keep_training_booster=True)
        return cls.from_text(booster.model_to_string())

    @classmethod
    def from_text(cls, text: str) -> Self:
        """From LightGBM's text format, with numerical splits only."""
        blocks = text.partition("end of trees")[0].split("\nTree=")[1:]
        trees = [dict(line.split("=") for line in block.splitlines()[1:] if line) for block in blocks]

        def joined(field: str, kind: type) -> Array:
            return np.array(" ".join(tree[field] for tree in trees).split(), kind)

        left_leaves: list[int] = []
        rows, splits, first_split = [], [], 0
        for tree in trees:
            lefts, rights = (map(int, tree[side].split()) for side in ("left_child", "right_child"))
            children, values = list(zip(lefts, rights, strict=True)), np.array([*tree["leaf_value"].split(), 0], float)
            for leaves, masks in _parts(children, 0 if children else -1, ()):
                rows.append(values[leaves])
                splits += [first_split + split for split in masks]
                left_leaves += masks.values()
            first_split += len(children)
        counts = np.array([len(row) for row in rows])
        leaf_values = np.zeros((len(rows), counts.max()))
        leaf_values[np.arange(counts.max()) < counts[:, None]] = np.concatenate(rows)
        thresholds, decisions = joined("threshold", float)[splits], joined("decision_type", int)[splits]
        # A split that never met a NaN takes it for 0.
        nan_goes_left = np.where(decisions >> 2 == 2, decisions & 2 > 0, thresholds >= 0)
        return cls(
            leaf_values,
            np.repeat(np.arange(len(rows), dtype=np.int32), counts - 1),
            joined("split_feature", np.int32)[splits],
            rounded_down(thresholds),
            nan_goes_left,
            np.array(left_leaves, np.uint32 if counts.max() <= 32 else np.uint64),
        )

    @cached_property
    def _table(self) -> tuple[Ints, Array, Array]:
        """The features in use, the upper edges of their bins, and for each bin the leaves that remain in each tree."""
        used, splits = np.unique(self.features), _keys(self.features, self.thresholds)
        tops, nans = (_keys(used, np.full(len(used), end, np.float32)) for end in (np.inf, np.nan))
        edges = np.unique(np.concatenate([splits, tops, nans]))
        ruled_out = np.zeros((len(edges), len(self.leaf_values)), self.left_leaves.dtype)
        np.bitwise_or.at(ruled_out, (np.searchsorted(edges, splits) + 1, self.trees), self.left_leaves)
        nan_bins = np.searchsorted(edges, nans)
        for first, end in zip(np.concatenate([[0], nan_bins + 1]), nan_bins, strict=False):
            np.bitwise_or.accumulate(ruled_out[first:end], out=ruled_out[first:end])
        right = ~self.nan_goes_left
        places = nan_bins[np.searchsorted(used, self.features[right])], self.trees[right]
        np.bitwise_or.at(ruled_out, places, self.left_leaves[right])
        return used, edges, ruled_out

    def predict(self, matrix: Floats) -> Floats:
        used, edges, ruled_out = self._table
        bins = np.searchsorted(edges, _keys(used, matrix[:, used].astype(np.float32, copy=False)))
        count, width = self.leaf_values.shape
        values, starts, sums = self.leaf_values.ravel(), np.arange(count) * width - 1, np.empty(len(matrix))
        for rows in slices(len(matrix), _BYTES_AT_ONCE // (ruled_out.itemsize * count * (len(used) + 4)) + 1):
            gone = np.bitwise_or.reduce(ruled_out[bins[rows].T], axis=0)
            sums[rows] = values.take(np.bitwise_count(gone ^ (gone + 1)) + starts).sum(axis=1)
        return sums
