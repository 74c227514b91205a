"""Hedona's tree inference against LightGBM's own, on the same trees and generated rows, in CPU time on one thread.

python benchmarks/trees.py
"""

import time
import timeit
from collections.abc import Callable

import lightgbm
import numpy as np

from hedona.learners.boosting import Trees

TRAINING_ROWS = 5000
ROWS = 10_000
REPEATS = 5
# Trees, leaves and features: a small model, the default's price trees, and trees so large that they are cut in parts.
SHAPES = ((300, 32, 20), (600, 32, 60), (200, 128, 20))


def cpu_seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, timer=time.process_time, repeat=REPEATS, number=1))


def compare(tree_count: int, leaves: int, features: int) -> None:
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(TRAINING_ROWS + ROWS, features)).astype(np.float32)
    targets = np.sin(matrix) @ rng.normal(size=features) + matrix[:, 0] * matrix[:, 1]
    matrix[rng.random(matrix.shape) < 0.05] = np.nan
    settings = {"num_leaves": leaves, "min_data_in_leaf": 6, "max_bin": 127, "num_threads": 1, "verbosity": -1}
    booster = lightgbm.train(settings, lightgbm.Dataset(matrix[:TRAINING_ROWS], targets[:TRAINING_ROWS]), tree_count)
    trees = Trees.from_text(booster.model_to_string())

    rows = matrix[TRAINING_ROWS:]
    difference = np.abs(trees.predict(rows) - booster.predict(rows, num_threads=1)).max()
    ours = cpu_seconds(lambda: trees.predict(rows))
    theirs = cpu_seconds(lambda: booster.predict(rows, num_threads=1))
    print(
        f"{tree_count} trees, {leaves} leaves, {features} features, {ROWS:,} rows: Hedona {ours * 1000:.0f} ms, "
        f"LightGBM {theirs * 1000:.0f} ms ({theirs / ours:.1f} times); largest difference {difference:.0e}"
    )


if __name__ == "__main__":
    for shape in SHAPES:
        compare(*shape)
