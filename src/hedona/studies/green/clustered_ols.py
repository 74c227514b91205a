"""Least-squares effects on log price, with errors clustered by area."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.special import fdtrc, stdtr, stdtrit

from hedona.core.arrays import Floats, Ints
from hedona.valuation.results import money

LEVEL = 0.95
_TINY = 1e-300


def effective_areas(variation: Floats, areas: Ints) -> float:
    """The number of equal areas that would be as informative: fewer where a handful hold most of the variation."""
    weights = np.bincount(areas, variation)
    return float(weights.sum() ** 2 / max(np.square(weights).sum(), _TINY))


@dataclass(frozen=True)
class ClusteredOls:
    """Least-squares slopes with a cluster-robust covariance, and the degrees of freedom of their t distribution."""

    slopes: Floats
    covariance: Floats
    freedom: float

    @classmethod
    def fit(cls, causes: Floats, log_prices: Floats, areas: Ints) -> Self:
        """`causes` is one column or several. Both sides have had their controls taken out."""
        causes = causes.reshape(len(causes), -1)
        count = len(np.unique(areas))
        bread = np.linalg.pinv(causes.T @ causes, hermitian=True)
        slopes = bread @ causes.T @ log_prices
        scores = np.column_stack([np.bincount(areas, cause * (log_prices - causes @ slopes)) for cause in causes.T])
        effective = max(min(effective_areas(np.square(causes).sum(axis=1), areas), count), 2)
        return cls(slopes, bread @ scores.T @ scores @ bread * effective / (effective - 1), effective - 1)

    def interval(self, weights: Floats | None = None) -> Floats:
        """Three rows: the estimate, low and high of each row of `weights` times the slopes."""
        weights = np.eye(len(self.slopes)) if weights is None else weights
        errors = np.sqrt(np.maximum(np.vecdot(weights @ self.covariance, weights), 0))
        margin = stdtrit(self.freedom, (1 + LEVEL) / 2) * errors
        return np.asarray(weights @ self.slopes + np.outer([0, -1, 1], margin))

    def p_value(self) -> float:
        """The chance of a first slope so far from zero, if it were zero."""
        error = np.sqrt(max(self.covariance[0, 0], _TINY))
        return float(2 * stdtr(self.freedom, -abs(self.slopes[0]) / error))


def p_of_difference(estimates: Sequence[ClusteredOls]) -> float:
    """The chance of first slopes so far apart in separate groups, if they were equal, by Welch's test."""
    count = len(estimates)
    slopes = np.array([each.slopes[0] for each in estimates])
    precisions = np.array([1 / max(each.covariance[0, 0], _TINY) for each in estimates])
    freedoms = np.array([each.freedom for each in estimates])
    shares = precisions / precisions.sum()
    scatter = precisions @ (slopes - shares @ slopes) ** 2 / (count - 1)
    # Each group's error is itself estimated, and poorly so from a few areas.
    doubt = np.sum((1 - shares) ** 2 / freedoms) / (count**2 - 1)
    return float(fdtrc(count - 1, 1 / (3 * doubt), scatter / (1 + 2 * (count - 2) * doubt)))


def holm(p_values: Floats) -> Floats:
    """Adjusted so that the chance of any false finding among them stays at the stated level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def figures(logs: Floats, prices: Floats | float | None = None, name: str = "premium") -> dict[str, pl.Series]:
    """The three rows of an interval as columns: in percent, and in money on `prices`."""
    names = (name, "low", "high")
    shares = np.expm1(logs)
    columns = {f"{each}_pct": (100 * share).round(3) for each, share in zip(names, shares, strict=True)}
    if prices is not None:
        columns |= dict(zip(names, money(shares * prices), strict=True))
    return {each: pl.Series(values, nan_to_null=True) for each, values in columns.items()}
