"""Boosted trees: grown by LightGBM, and kept and run as plain arrays.

Prediction follows QuickScorer (Lucchese and others, 2015): each split that a row fails rules out the leaves to its
left, and the row lands in the first leaf that remains. With a table of those bit masks for each feature and bin,
that is faster than walking the trees, most so with few features, and valuing needs no LightGBM.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.parallel import slices

MAX_LEAVES = 64
_QUIET_AND_REPEATABLE = {"verbosity": -1, "num_threads": 1, "deterministic": True, "force_col_wise": True}
# The masks of the rows in hand should fit in the processor's cache.
_BYTES_AT_ONCE = 3 << 20
# The arrays of a mask a tree that prediction makes, besides one for each feature.
_WORKING_ARRAYS = 4
_LARGEST_THRESHOLD = 3e38
_SIGN_BIT = np.int32(-(2**31))
_NAN_KEY = 0xFFFFFFFF

# LightGBM numbers a tree's splits from 0, and writes leaf n as ~n. So a tree without splits has this root.
_ONLY_LEAF = ~0
# The index of a leaf worth 0, which is added after a tree's own.
_ZERO_LEAF = -1
# In a split's `decision_type`, bit 1 says that missing values go left, and bits 2 and 3 say what counts as missing.
_MISSING_GOES_LEFT = 0b10
_MISSING_TYPE_SHIFT = 2
_MISSING_IS_NAN = 2


def _sort_keys(features: Ints, values: Floats) -> Array:
    """Integers that sort by feature, then by float32 value, with NaN last. One search then bins every feature."""
    # Adding 0 turns -0.0 into 0.0.
    bits = (values + np.float32(0)).view(np.int32)
    # A float's bits sort as it does once the sign bit is flipped, and for a negative one all the others too.
    flips = (bits >> 31) | _SIGN_BIT
    ordered = (bits ^ flips).view(np.uint32)
    ordered[np.isnan(values)] = _NAN_KEY
    return np.asarray((features.astype(np.int64) << 32) | ordered)


def rounded_down(thresholds: Floats) -> Floats:
    """Thresholds in float32 that divide float32 values exactly as the given ones do."""
    nearest = np.clip(thresholds, -_LARGEST_THRESHOLD, _LARGEST_THRESHOLD).astype(np.float32)
    next_below = np.nextafter(nearest, np.float32(-np.inf))
    return np.where(nearest > thresholds, next_below, nearest)


class _Part(NamedTuple):
    """A tree's leaves from left to right, and for each of its splits a mask of the leaves on the split's left."""

    leaves: list[int]
    masks: dict[int, int]


def _parts(children: list[tuple[int, int]], route: tuple[int, ...]) -> list[_Part]:
    """A subtree as trees of at most `MAX_LEAVES` that add up to it.

    `route` leads from the tree's root to the subtree's. Branches off it lead to a leaf worth 0.
    """
    leaves: list[int] = []
    masks: dict[int, int] = {}

    def visit(node: int, depth: int) -> None:
        is_off_route = depth < len(route) and node != route[depth]
        if is_off_route:
            leaves.append(_ZERO_LEAF)
        elif node < 0:
            leaves.append(~node)
        else:
            left, right = children[node]
            first_leaf = len(leaves)
            visit(left, depth + 1)
            masks[node] = (1 << len(leaves)) - (1 << first_leaf)
            visit(right, depth + 1)

    visit(route[0], 0)
    if len(leaves) <= MAX_LEAVES:
        return [_Part(leaves, masks)]
    left, right = children[route[-1]]
    return _parts(children, (*route, left)) + _parts(children, (*route, right))


def _parse_trees(text: str) -> list[dict[str, str]]:
    """Each tree's fields, from LightGBM's text format."""
    blocks = text.partition("end of trees")[0].split("\nTree=")[1:]
    trees = []
    for block in blocks:
        _number, *lines = block.splitlines()
        trees.append(dict(line.split("=") for line in lines if line))
    return trees


def _joined(trees: list[dict[str, str]], field: str, dtype: type) -> Array:
    """One field's numbers, for tree after tree."""
    return np.array(" ".join(tree[field] for tree in trees).split(), dtype)


def _nan_goes_left(decision_types: Ints, thresholds: Floats) -> Bools:
    """Where each split sends a NaN. One that never met a NaN takes it for 0."""
    has_met_nan = (decision_types >> _MISSING_TYPE_SHIFT) == _MISSING_IS_NAN
    missing_goes_left = (decision_types & _MISSING_GOES_LEFT) > 0
    return np.where(has_met_nan, missing_goes_left, thresholds >= 0)


class _MaskTable(NamedTuple):
    """The features in use, their bins' upper edges as sort keys, and the leaves that a bin rules out in each tree."""

    features: Ints
    edges: Array
    ruled_out: Array


@dataclass(frozen=True)
class Trees:
    """Boosted regression trees. `leaf_values` has a row a tree, and the other arrays have an item a split.

    A value that is at most the split's threshold goes left. `left_leaves` is a mask of the leaves on that side.
    """

    leaf_values: Floats
    trees: Ints
    features: Ints
    thresholds: Floats
    nan_goes_left: Bools
    left_leaves: Array

    @classmethod
    def grow(cls, matrix: Floats, targets: Floats, settings: dict[str, Any]) -> Self:
        """Fit with LightGBM, on one thread. `settings` are LightGBM's."""
        import lightgbm

        data = lightgbm.Dataset(matrix.astype(np.float32, copy=False), targets)
        booster = lightgbm.train(_QUIET_AND_REPEATABLE | settings, data, keep_training_booster=True)
        return cls.from_text(booster.model_to_string())

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Read LightGBM's text format, with numerical splits only."""
        trees = _parse_trees(text)
        values_by_part = []
        left_leaves: list[int] = []
        # Places among the splits of all the trees. A split on the route to several parts is listed for each.
        splits: list[int] = []
        first_split = 0
        for tree in trees:
            lefts = map(int, tree["left_child"].split())
            rights = map(int, tree["right_child"].split())
            children = list(zip(lefts, rights, strict=True))
            values = np.array([*tree["leaf_value"].split(), 0], float)
            root = 0 if children else _ONLY_LEAF
            for part in _parts(children, (root,)):
                values_by_part.append(values[part.leaves])
                splits += [first_split + split for split in part.masks]
                left_leaves += part.masks.values()
            first_split += len(children)

        leaf_counts = np.array([len(values) for values in values_by_part])
        width = leaf_counts.max()
        leaf_values = np.zeros((len(leaf_counts), width))
        is_leaf = np.arange(width) < leaf_counts[:, None]
        leaf_values[is_leaf] = np.concatenate(values_by_part)

        thresholds = _joined(trees, "threshold", float)[splits]
        decision_types = _joined(trees, "decision_type", int)[splits]
        return cls(
            leaf_values=leaf_values,
            trees=np.repeat(np.arange(len(leaf_counts), dtype=np.int32), leaf_counts - 1),
            features=_joined(trees, "split_feature", np.int32)[splits],
            thresholds=rounded_down(thresholds),
            nan_goes_left=_nan_goes_left(decision_types, thresholds),
            left_leaves=np.array(left_leaves, np.uint32 if width <= 32 else np.uint64),
        )

    @cached_property
    def _table(self) -> _MaskTable:
        # Each feature has a bin up to each of its thresholds, one for the values above them all, and one for NaN.
        used = np.unique(self.features)
        split_keys = _sort_keys(self.features, self.thresholds)
        top_keys = _sort_keys(used, np.full(len(used), np.inf, np.float32))
        nan_keys = _sort_keys(used, np.full(len(used), np.nan, np.float32))
        edges = np.unique(np.concatenate([split_keys, top_keys, nan_keys]))
        nan_bins = np.searchsorted(edges, nan_keys)
        first_bins = np.concatenate([[0], nan_bins + 1])[:-1]

        # A split rules out its left leaves in the bin above its threshold, and in the feature's higher bins.
        ruled_out = np.zeros((len(edges), len(self.leaf_values)), self.left_leaves.dtype)
        bins_above = np.searchsorted(edges, split_keys) + 1
        np.bitwise_or.at(ruled_out, (bins_above, self.trees), self.left_leaves)
        for first_bin, nan_bin in zip(first_bins, nan_bins, strict=True):
            of_feature = ruled_out[first_bin:nan_bin]
            np.bitwise_or.accumulate(of_feature, out=of_feature)

        # In the bin of NaN, only the splits that send it right do.
        right = ~self.nan_goes_left
        nan_bin_of_split = nan_bins[np.searchsorted(used, self.features[right])]
        np.bitwise_or.at(ruled_out, (nan_bin_of_split, self.trees[right]), self.left_leaves[right])
        return _MaskTable(used, edges, ruled_out)

    def predict(self, matrix: Floats) -> Floats:
        """The sum of the trees for each row."""
        used, edges, ruled_out = self._table
        values = matrix[:, used].astype(np.float32, copy=False)
        bins = np.searchsorted(edges, _sort_keys(used, values))

        tree_count, width = self.leaf_values.shape
        leaf_values = self.leaf_values.ravel()
        before_first_leaf = np.arange(tree_count) * width - 1
        bytes_a_row = ruled_out.itemsize * tree_count * (len(used) + _WORKING_ARRAYS)
        sums = np.empty(len(matrix))
        for rows in slices(len(matrix), _BYTES_AT_ONCE // bytes_a_row + 1):
            gone = np.bitwise_or.reduce(ruled_out[bins[rows].T], axis=0)
            # The first leaf that remains is the lowest 0 bit. Adding 1 flips just the bits up to and including it.
            leaf_numbers = np.bitwise_count(gone ^ (gone + 1))
            sums[rows] = leaf_values.take(leaf_numbers + before_first_leaf).sum(axis=1)
        return sums
