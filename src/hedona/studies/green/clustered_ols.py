"""Least-squares effects on log price, with errors clustered by area."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.special import fdtrc, stdtrit

from hedona.core.arrays import Floats, Ints
from hedona.valuation.results import money

LEVEL = 0.95
NOT_FOUND = "not distinguishable from zero"
CANNOT_TELL = "too little variation to tell"


def effective_areas(variation: Floats, areas: Ints) -> float:
    """The number of equal areas that would be as informative: fewer where a handful hold most of the variation."""
    weights = np.bincount(areas, variation)
    return float(weights.sum() ** 2 / max(np.square(weights).sum(), 1e-300))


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

    def total(self, weights: Floats, values: Floats) -> Floats:
        """The estimate, low and high of what homes gain in all, if each one's log value moves by its row of weights."""
        moves = weights @ self.slopes
        gradient = (values * np.exp(moves)) @ weights
        bounds = self.interval(gradient[None])[:, 0]
        return np.asarray(values @ np.expm1(moves) + bounds - bounds[0])

    def p_value(self, weights: Floats | None = None) -> float:
        """The chance of estimates so far from zero if every row of `weights` times the slopes were zero."""
        weights = np.eye(len(self.slopes)) if weights is None else weights
        found = weights @ self.slopes
        count = len(weights)
        freedom = self.freedom - count + 1
        if freedom <= 0:
            return 1.0
        distance = found @ np.linalg.pinv(weights @ self.covariance @ weights.T, hermitian=True) @ found
        return float(fdtrc(count, freedom, max(float(distance), 0) * freedom / (count * self.freedom)))


def holm(p_values: Floats) -> Floats:
    """Adjusted so that the chance of any false finding among them stays at the stated level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def verdict(premium: ClusteredOls | None, p_value: float) -> str:
    if premium is None:
        return CANNOT_TELL
    if p_value >= 1 - LEVEL:
        return NOT_FOUND
    return "premium" if premium.slopes[0] > 0 else "discount"


def figures(logs: Floats, prices: Floats | float | None = None, name: str = "premium") -> dict[str, pl.Series]:
    """The three rows of an interval as columns: in percent, and in money on `prices`."""
    names = (name, "low", "high")
    shares = np.expm1(logs)
    columns = {f"{each}_pct": (100 * share).round(3) for each, share in zip(names, shares, strict=True)}
    if prices is not None:
        columns |= dict(zip(names, money(shares * prices), strict=True))
    return {each: pl.Series(values, nan_to_null=True) for each, values in columns.items()}
