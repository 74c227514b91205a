"""The gradient of the negative log marginal likelihood, in closed form."""

import numpy as np

from hedona.core.arrays import Floats
from hedona.learners.blend.gaussian_process.kernel import Kernel
from hedona.learners.blend.gaussian_process.solving import Precision, invert, robust_weights
from hedona.preprocessing.design_matrix import Design


def likelihood_gradient(
    kernel: Kernel, design: Design, targets: Floats, grams: list[Floats], wild_deviations: float
) -> dict[str, Floats]:
    """½ tr((K⁻¹ − ααᵀ) ∂K) for one set of sales: by the log of each setting, and by the slopes themselves.

    A price counts as at most `wild_deviations` from its prediction, so that a wrong one does not bend the kernel.
    """
    points = kernel.points(design.dense, design.plane)
    pairs = kernel.pairs(points, points.opposite())
    correlations = kernel.correlations(pairs)
    inverse = invert(kernel.total(correlations) + kernel.linear_covariance(design, grams))
    nothing_left_out = np.zeros(len(targets), bool)
    alpha = robust_weights(Precision.leaving_out(inverse, nothing_left_out), targets, wild_deviations)
    by_entry = (inverse - np.outer(alpha, alpha)) / 2
    by_unplaced = by_entry.diagonal() @ np.isnan(design.plane[:, 0])
    by_noise = by_entry.diagonal() * (kernel.noise(design) - kernel.noise_floor)

    by_log_amplitude = []
    by_log_length = []
    by_log_matern = np.zeros_like(by_entry)
    by_log_local_weight = np.zeros(design.dense.shape[1])
    scaled_amplitudes = []
    scaled_row_sums = []
    for term, values in zip(kernel.terms, correlations, strict=True):
        amplitude = np.float64(term.amplitude)
        by_log_term = by_entry * values
        if term.length_m is None:
            by_log_amplitude.append(amplitude * np.vdot(by_entry, values))
        else:
            by_log_amplitude.append(amplitude * (by_log_term.sum() + by_unplaced))
            # Past this distance the term is clamped, and does not vary.
            metres = np.minimum(pairs.metres, kernel.max_exponent * term.length_m)
            by_log_length.append(amplitude / term.length_m * np.vdot(by_log_term, metres))
        if term.matern:
            by_log_matern += by_log_term * term.amplitude
        if term.gaussian:
            by_log_local_weight -= amplitude * _by_log_weights(by_log_term, points.local)
        if term.scaled:
            scaled_amplitudes.append(amplitude)
            scaled_row_sums.append(by_log_term.sum(axis=1))

    return {
        "amplitudes": np.array(by_log_amplitude),
        "lengths_m": np.array(by_log_length),
        "broad_weights": -_by_log_weights(by_log_matern / pairs.one_plus_apart, points.broad) / 2,
        "local_weights": by_log_local_weight,
        "linear_variances": kernel.linear_variances * np.einsum("ij,ij->j", by_entry @ design.dense, design.dense),
        "block_variances": kernel.block_variances * [np.vdot(by_entry, products) for products in grams],
        "noise_level": by_noise.sum(keepdims=True),
        "noise_slopes": by_noise @ design.dense,
        "scale_slopes": 2 * (np.array(scaled_amplitudes) @ scaled_row_sums) @ design.dense,
    }


def _by_log_weights(by_squared_distance: Floats, lifted: Floats) -> Floats:
    """The gradient by each attribute's log weight, given the gradient by each pair's squared distance."""
    coordinates = lifted[:, :-2]
    squares = by_squared_distance.sum(axis=1) @ coordinates**2
    products = np.einsum("ij,ij->j", by_squared_distance @ coordinates, coordinates)
    return np.asarray(4 * (squares - products))
