"""Permutation importance: how much worse a fitted model gets when one column is shuffled between the test homes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Homes
from hedona.valuation.point_model import PointModel

MAX_HOMES = 2000


def permuted(homes: Homes, names: Iterable[str], order: Ints) -> Homes:
    """Each home with another's values in some columns."""
    return homes.with_columns({name: homes.columns[name].take(order) for name in names})


def columns_by_source(homes: Homes) -> dict[str, list[str]]:
    """What came from one of the user's columns, or from one kind of picture, is shuffled as one."""
    sources = defaultdict(list)
    for name in homes.columns:
        sources[homes.source_of(name)].append(name)
    return sources


def rises_in_error(model: PointModel, test: Homes, without: Ints | None, seed: int) -> dict[str, Floats]:
    """For each source, the rise in each home's absolute log error. NaN for the homes outside a sample."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(test))[:MAX_HOMES]
    sample = replace(test.take(rows), prices=None)
    folds = None if without is None else without[rows]
    log_prices = test.log_prices[rows]
    before = np.abs(model.predict(sample, folds) - log_prices)
    rises = {}
    for source, names in columns_by_source(test).items():
        after = model.predict(permuted(sample, names, rng.permutation(len(rows))), folds)
        rises[source] = np.full(len(test), np.nan)
        rises[source][rows] = np.abs(after - log_prices) - before
    return rises
