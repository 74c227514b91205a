"""The gradient of the negative log marginal likelihood, in closed form."""

from functools import reduce

import numpy as np

from hedona.core.arrays import Floats
from hedona.learners.blend.gaussian_process.factors import RationalFactors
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
    factors = RationalFactors(points, points.opposite())
    covariances = [factors.covariances(term) for term in kernel.terms]
    sloped = kernel.with_sloped_blocks(reduce(np.add, covariances), grams)
    inverse = invert(kernel.completed(sloped, design, grams))
    nothing_left_out = np.zeros(len(targets), bool)
    alpha = robust_weights(Precision.leaving_out(inverse, nothing_left_out), targets, wild_deviations)
    by_entry = (inverse - np.outer(alpha, alpha)) / 2
    by_unplaced = by_entry.diagonal() @ np.isnan(design.plane[:, 0])
    by_noise = by_entry.diagonal() * (kernel.noise(design) - kernel.noise_floor)
    by_sloped_entry = by_entry
    by_log_area_variance = []
    if kernel.area_slope is not None:
        by_area_products = by_entry * kernel.area_slope.products(design.dense)
        by_sloped_entry = by_entry + by_area_products
        by_log_area_variance.append(np.vdot(by_area_products, sloped))
    by_block = [
        np.vdot(by_sloped_entry if place < kernel.sloped_block_count else by_entry, products)
        for place, products in enumerate(grams)
    ]
    by_log_bend = []
    for column in kernel.rising:
        ramps = column.ramps(design.dense)
        by_log_bend.append(column.bend_variance * np.vdot(by_entry @ ramps, ramps))

    by_log_amplitude = []
    by_log_length = []
    by_log_broad = np.zeros_like(by_entry)
    by_log_local_weight = np.zeros(design.dense.shape[1])
    by_log_scale = np.zeros(len(targets))
    for term, values in zip(kernel.terms, covariances, strict=True):
        by_log_term = by_sloped_entry * values
        row_sums = by_log_term.sum(axis=1).astype(float)
        if term.length_m is None:
            by_log_amplitude.append(row_sums.sum())
        else:
            by_log_amplitude.append(row_sums.sum() + term.amplitude * by_unplaced)
            by_log_length.append(np.vdot(by_log_term, factors.metres / (factors.metres + term.length_m)))
        if term.broad:
            by_log_broad += by_log_term
        if term.local:
            by_log_local_weight -= _by_log_weights(by_log_term / factors.inverse_local, points.local)
        if term.scaled:
            by_log_scale += 2 * row_sums

    return {
        "amplitudes": np.array(by_log_amplitude),
        "lengths_m": np.array(by_log_length),
        "broad_weights": -_by_log_weights(by_log_broad * factors.broad, points.broad) / 2,
        "local_weights": by_log_local_weight,
        "linear_variances": kernel.linear_variances * np.einsum("ij,ij->j", by_entry @ design.dense, design.dense),
        "block_variances": kernel.block_variances * by_block,
        "bend_variances": np.array(by_log_bend),
        "area_slope_variance": np.array(by_log_area_variance),
        "noise_level": by_noise.sum(keepdims=True),
        "noise_slopes": by_noise @ design.dense,
        "scale_slopes": by_log_scale @ design.dense,
    }


def _by_log_weights(by_squared_distance: Floats, lifted: Floats) -> Floats:
    """The gradient by each attribute's log weight, given the gradient by each pair's squared distance."""
    coordinates = lifted[:, :-2]
    squares = by_squared_distance.sum(axis=1) @ coordinates**2
    products = np.einsum("ij,ij->j", by_squared_distance @ coordinates, coordinates)
    return np.asarray(4 * (squares - products))
