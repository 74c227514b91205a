"""How strong an unrecorded factor must be to erase a premium, beside the strongest recorded one.

A factor's strength is the share of the leftover variance that it explains, of both the attribute and the price. The
strength that would erase the premium is the robustness value of Cinelli and Hazlett (2020).
"""

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.studies.green.partially_linear import PartiallyLinearModel

# Keeps columns that repeat one another solvable, and is too small to move the fit.
_JITTER = 1e-3


def _equal_strength(bias_factor: float) -> float:
    """The share that a factor must explain of both sides to bias an estimate by so much, in residual units."""
    return float((np.sqrt(bias_factor**4 + 4 * bias_factor**2) - bias_factor**2) / 2)


def robustness(steps: Floats, log_prices: Floats) -> float:
    """The strength at which an unrecorded factor would bring the slope between two residuals to zero."""
    explained = float((steps @ log_prices) ** 2 / (steps @ steps) / (log_prices @ log_prices))
    return _equal_strength(np.sqrt(explained / (1 - explained))) if explained < 1 else 1.0


def _shares_explained(matrix: Floats, target: Floats, groups: list[Ints], freedom: float) -> Floats:
    """The partial R² of each group of columns, given all the others, less what as many random columns would get."""
    inverse = np.linalg.inv(matrix.T @ matrix + _JITTER * np.eye(matrix.shape[1]))
    slopes = inverse @ (matrix.T @ target)
    left = np.square(target - matrix @ slopes).sum()
    gains = np.array([slopes[own] @ np.linalg.solve(inverse[np.ix_(own, own)], slopes[own]) for own in groups])
    by_chance = np.array([len(own) for own in groups]) * left / freedom
    return np.asarray(np.maximum(gains - by_chance, 0) / (left + gains))


def strongest_control(comparison: PartiallyLinearModel) -> tuple[str | None, float]:
    """The recorded column whose absence would have biased the premium most, and its strength."""
    areas = comparison.areas
    sources = comparison.controls.sources
    names = [name for name in dict.fromkeys(sources) if name is not None]
    curves = comparison.controls.curves.astype(float)
    freedom = len(curves) - curves.shape[1] - (areas.count if areas.absorbed else 0)
    if not names or freedom <= 0:
        return None, np.nan
    groups: list[Ints] = [np.flatnonzero(sources == name) for name in names]
    steps = areas.within(comparison.steps)
    of_attribute = _shares_explained(curves, steps, groups, freedom)
    of_price = _shares_explained(np.column_stack([curves, steps]), areas.within(comparison.log_prices), groups, freedom)
    bias_factors = np.sqrt(of_price * of_attribute / (1 - of_attribute))
    strongest = int(bias_factors.argmax())
    if not bias_factors[strongest]:
        return None, np.nan
    return names[strongest], _equal_strength(bias_factors[strongest])
