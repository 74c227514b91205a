"""Choosing the columns to adjust for, so that no fact is counted twice."""

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.core.homes import RISING_TAGS, Homes, Kind, Tag
from hedona.preprocessing.linear import solve_ridge

# Two columns whose ranks agree this well say one thing, as a rating and its score do, or an area in two units.
MIN_CORRELATION_OF_COPIES = 0.9
MIN_SALES_TO_COMPARE = 10
# The floor area has parts if other columns explain this share of its variance. A part has this share of its spread.
MIN_EXPLAINED_BY_PARTS = 0.98
MIN_SHARE_OF_A_PART = 0.03
MAX_SHARE_MISSING_IN_A_PART = 0.05
_TINY_PENALTY = 1e-6


def number_facts(sales: Homes) -> list[str]:
    """The numbers that the table gives of a home, and that differ between sales.

    Its surroundings are in the location's line. A score of its pictures or its text is nothing that a reader can check.
    """
    return [
        name
        for name, column in sales.of_kind(Kind.NUMBER).items()
        if column.modality == "attributes" and len(np.unique(column.values[~column.missing])) > 1
    ]


def restated_facts(sales: Homes, log_values: Floats) -> dict[str, str]:
    """The numbers that only copy another, or are a part of the floor area, each with the one that stands for it."""
    names = number_facts(sales)
    columns = [sales.columns[name] for name in names]
    correlations = np.abs(_rank_correlations(np.column_stack([*(column.values for column in columns), log_values])))

    def precedence(place: int) -> tuple[bool, bool, float]:
        column = columns[place]
        told = correlations[place, -1] * np.mean(~column.missing)
        return Tag.AREA not in column.tags, column.tags.isdisjoint(RISING_TAGS), -told

    restated = _parts_of_area(sales, names)
    kept: list[int] = []
    for place in sorted(range(len(names)), key=precedence):
        originals = [other for other in kept if correlations[place, other] >= MIN_CORRELATION_OF_COPIES]
        if originals:
            restated.setdefault(names[place], names[originals[0]])
        elif names[place] not in restated:
            kept.append(place)
    return restated


def _rank_correlations(numbers: Floats) -> Floats:
    """Spearman's correlation of each pair of columns over the rows that have both, and 0 where too few do."""
    known = (~np.isnan(numbers)).astype(float)
    ranks = np.nan_to_num(pl.DataFrame(numbers, orient="row").fill_nan(None).select(pl.all().rank()).to_numpy())
    counts = np.maximum(known.T @ known, 1)
    means = ranks.T @ known / counts
    variances = np.square(ranks).T @ known / counts - means**2
    covariances = ranks.T @ ranks / counts - means * means.T
    spreads = np.sqrt(np.maximum(variances * variances.T, _TINY_PENALTY))
    return np.where(counts >= MIN_SALES_TO_COMPARE, covariances / spreads, 0)


def _parts_of_area(sales: Homes, names: list[str]) -> dict[str, str]:
    """The columns that add up to the floor area, such as that of each storey, each with the area's name."""
    area = next((name for name in names if Tag.AREA in sales.columns[name].tags), None)
    others = [name for name in names if name != area]
    others = [name for name in others if sales.columns[name].missing.mean() <= MAX_SHARE_MISSING_IN_A_PART]
    if area is None or not others:
        return {}
    table = np.column_stack([sales.columns[name].values for name in [area, *others]])
    table = table[~np.isnan(table).any(axis=1)]
    if len(table) < len(others) + MIN_SALES_TO_COMPARE:
        return {}
    table = (table - table.mean(axis=0)) / np.maximum(table.std(axis=0), _TINY_PENALTY)
    shares = solve_ridge(table[:, 1:], table[:, 0], _TINY_PENALTY * len(table))
    if np.var(table[:, 0] - table[:, 1:] @ shares) > 1 - MIN_EXPLAINED_BY_PARTS:
        return {}
    return {name: area for name, share in zip(others, shares, strict=True) if share >= MIN_SHARE_OF_A_PART}
