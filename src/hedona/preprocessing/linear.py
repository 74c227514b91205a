"""Penalised least squares."""

import numpy as np

from hedona.core.arrays import Floats


def solve_ridge(matrix: Floats, targets: Floats, penalty: float | Floats, weights: Floats | None = None) -> Floats:
    """The slopes of a ridge regression without an intercept.

    `penalty` is one figure, or one for each column. `targets` may have several columns, and `weights` weigh the rows.
    """
    weighted = matrix if weights is None else matrix * weights[:, None]
    normal_matrix = weighted.T @ matrix + penalty * np.eye(matrix.shape[1])
    return np.asarray(np.linalg.solve(normal_matrix, weighted.T @ targets))
