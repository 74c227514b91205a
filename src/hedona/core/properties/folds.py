"""Dealing sales into folds."""

import numpy as np

from hedona.core.arrays import Array, Ints
from hedona.core.homes import Homes
from hedona.core.properties import fingerprints

# With fewer groups than this for each fold, hashes would fill the folds too unevenly.
MIN_GROUPS_A_HASHED_FOLD = 30


def deal_folds(keys: Ints, count: int, seed: int) -> Ints:
    """A fold for each row, at random, keeping rows with one key together. The folds have equally many keys."""
    distinct, groups = np.unique(keys, return_inverse=True)
    return np.asarray(np.random.default_rng(seed).permutation(len(distinct))[groups] % count)


def deal_stable_folds(sales: Homes, keys: Ints, count: int, seed: int) -> Ints:
    """A fold for each row by a hash of its key's earliest sale, so that a new sale moves no other to another fold."""
    hashes = stable_hashes(sales, seed)
    days = np.zeros(len(sales)) if sales.days is None else sales.days
    order = np.lexsort((hashes, days, keys))
    _, firsts, groups = np.unique(keys[order], return_index=True, return_inverse=True)
    group_hashes = hashes[order[firsts]]
    by_hash = (group_hashes % np.uint64(count)).astype(int)
    if np.bincount(by_hash, minlength=count).min() < MIN_GROUPS_A_HASHED_FOLD:
        by_hash = np.argsort(np.argsort(group_hashes, kind="stable")) % count
    folds = np.empty(len(sales), int)
    folds[order] = by_hash[groups]
    return folds


def stable_hashes(sales: Homes, seed: int) -> Array:
    """A random 32-bit number for each sale, which stays the same when other sales are added or removed."""
    size = len(sales)
    salts = [np.full(size, seed, np.uint64), np.ones(size, np.uint64)]
    return fingerprints.combined([fingerprints.of_sales(sales), *salts], size) >> np.uint64(32)
