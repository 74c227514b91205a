"""Finding the columns of a wide table that go with the price no more than chance would.

A few such columns do no harm, and are kept. Hundreds drown the ones that matter, and some of them fit by accident.
"""

from collections.abc import Collection

import numpy as np
from scipy.special import fdtrc, ndtri

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Column, Homes, Kind
from hedona.preprocessing.attributes import category_codes, common_levels
from hedona.valuation.screening.rough_prices import estimate_errors

MIN_UNRELATED_COLUMNS = 20
MIN_SALES = 50
MAX_SALES_USED = 20_000
FALSE_DISCOVERY_RATE = 0.05
# Many weak effects can add up. Columns are set aside only as far as their joint evidence is under this many deviations.
MAX_JOINT_DEVIATIONS = 2.5
# After the prices themselves, columns are tested this often against what the related ones leave unexplained.
RESIDUAL_ROUNDS = 2
NUMBER_BANDS = 5
MAX_LEVELS = 200
MIN_P_VALUE = 1e-300


def unrelated_columns(records: Homes, spared: Collection[str] = ()) -> list[str]:
    """The plain attributes that show no relation to the price, if they are many. Those in `spared` are not tested."""
    doubted = [
        name
        for name, column in records.of_modality("attributes").items()
        if column.kind in (Kind.NUMBER, Kind.CATEGORY) and not (column.tags or column.source or name in spared)
    ]
    rows = np.flatnonzero(records.are_sales)
    if len(doubted) < MIN_UNRELATED_COLUMNS or len(rows) < MIN_SALES:
        return []
    sales = records.take(rows[:: len(rows) // MAX_SALES_USED + 1])

    unexplained = sales.log_prices
    for round_number in range(RESIDUAL_ROUNDS + 1):
        if round_number:
            unexplained = estimate_errors(sales.without(doubted), np.ones(len(sales), bool), seed=0).residuals
        scores = ndtri(_ranks(unexplained))
        p_values = np.array([_p_value(sales.columns[name], scores) for name in doubted])
        related = set(np.argsort(p_values, kind="stable")[: _count_related(np.sort(p_values))].tolist())
        doubted = [name for place, name in enumerate(doubted) if place not in related]
        if len(doubted) < MIN_UNRELATED_COLUMNS:
            return []
    return doubted


def _count_related(p_values: Floats) -> int:
    """How many of some rising p-values are discoveries: by Benjamini and Hochberg, or by their joint evidence."""
    count = len(p_values)
    discoveries = np.flatnonzero(p_values <= FALSE_DISCOVERY_RATE * np.arange(1, count + 1) / count)
    # By chance, -log p has a mean and a variance of 1.
    surprises = -np.log(np.maximum(p_values, MIN_P_VALUE)) - 1
    joint_deviations = np.cumsum(surprises[::-1]) / np.sqrt(np.arange(1, count + 1))
    jointly_related = np.count_nonzero(joint_deviations > MAX_JOINT_DEVIATIONS)
    return int(max(discoveries.max(initial=-1) + 1, jointly_related))


def _p_value(column: Column, scores: Floats) -> float:
    """Of no relation between a column and some normal scores. A number may act along a line, or by bands."""
    if column.kind is Kind.CATEGORY:
        return _between_groups(category_codes(column.values, common_levels(column.values, MAX_LEVELS)) + 1, scores)
    known = ~column.missing
    ranks = np.full(len(scores), 0.5)
    ranks[known] = _ranks(column.values[known])
    centred = ranks - ranks.mean()
    explained = (centred @ scores) ** 2 / max(centred @ centred, 1e-12)
    along_line = _f_test(explained, 1, scores)
    by_bands = _between_groups(np.where(known, 1 + (ranks * NUMBER_BANDS).astype(int), 0), scores)
    # Šidák's correction, for taking the better of two tests.
    least = min(along_line, by_bands)
    return least * (2 - least)


def _between_groups(groups: Ints, scores: Floats) -> float:
    """The p-value of a one-way analysis of variance."""
    counts = np.bincount(groups)
    sums = np.bincount(groups, scores - scores.mean())
    is_filled = counts > 0
    return _f_test(float((sums[is_filled] ** 2 / counts[is_filled]).sum()), int(is_filled.sum()) - 1, scores)


def _f_test(explained: float, terms: int, scores: Floats) -> float:
    """`explained` is the part of the scores' sum of squares that so many terms account for."""
    freedom = len(scores) - terms - 1
    if terms < 1 or freedom < 1:
        return 1.0
    left = max(float(scores.var()) * len(scores) - explained, 1e-12)
    return float(fdtrc(terms, freedom, explained / terms / (left / freedom)))


def _ranks(values: Floats) -> Floats:
    """Mid-ranks, between 0 and 1."""
    ordered = np.sort(values)
    return np.asarray((np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / 2 / len(values))
