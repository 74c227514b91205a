"""Learning the kernel: Adam on the likelihood of small blocks of sales, with gradients in closed form."""

from dataclasses import dataclass, fields

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.parallel import thread_map
from hedona.learners.blend.gaussian_process.kernel import FADED, NOISE_FLOOR, Kernel, gram
from hedona.learners.blend.gaussian_process.solving import Precision, invert, robust_weights
from hedona.preprocessing.design_matrix import Design, DesignEncoder

NEAR_ROWS = 330
FAR_ROWS = 120
MAX_BLOCKS = 60
LEARNING_RATE = 0.2
WILD_DEVIATIONS = 4.0
FADE = 0.25
# How far each kind of setting is expected to move from its start: in logs, but for the slopes.
PRIOR_SPREAD = {"noise_slopes": 0.1, "scale_slopes": 0.05, "lengths_m": 1.0}
DEFAULT_PRIOR_SPREAD = 1.5
SLOPES = ("noise_slopes", "scale_slopes")
PER_ATTRIBUTE = ("broad_weights", "local_weights", "linear_variances")


@dataclass(frozen=True)
class _Block:
    design: Design
    targets: Floats
    grams: list[Floats]


def _draw_block(design: Design, targets: Floats, places: Floats, rng: np.random.Generator) -> _Block:
    """Sales near a random one, which teach the short scales, and some from anywhere, which teach the long."""
    distances = np.square(places - places[rng.integers(len(places))]).sum(axis=1) + rng.random(len(places))
    rows = np.arange(len(places))
    if len(rows) > NEAR_ROWS + FAR_ROWS:
        rows = np.argpartition(distances, NEAR_ROWS)
        rows = np.concatenate([rows[:NEAR_ROWS], rng.choice(rows[NEAR_ROWS:], FAR_ROWS, replace=False)])
    chosen = design.take(rows)
    return _Block(chosen, targets[rows], [gram(block) for block in chosen.blocks.values()])


def _distance_gradient(slope: Floats, lifted: Floats) -> Floats:
    """By each log weight, given the gradient by each pair's squared distance."""
    points = lifted[:, :-2]
    return np.asarray(4 * (slope.sum(axis=1) @ points**2 - np.einsum("ij,ij->j", slope @ points, points)))


def likelihood_gradient(kernel: Kernel, design: Design, targets: Floats, grams: list[Floats]) -> dict[str, Floats]:
    """½ tr((K⁻¹ − ααᵀ) ∂K) by the log of each setting, and by the slopes themselves."""
    points = kernel.points(design.dense, design.plane)
    terms = kernel.terms(points, points.opposite())
    inverse = invert(terms.total(kernel.amplitudes) + kernel.linear_covariance(design, grams))
    alpha = robust_weights(Precision.leaving_out(inverse, np.zeros(len(targets), bool)), targets, WILD_DEVIATIONS)
    by_entry = (inverse - np.outer(alpha, alpha)) / 2
    wide, close, mixed = (by_entry * term for term in (terms.wide, terms.close, terms.mixed))
    by_unplaced = by_entry.diagonal() @ np.isnan(design.plane[:, 0])
    by_amplitude = [np.vdot(by_entry, terms.matern), *(term.sum() + by_unplaced for term in (wide, close, mixed))]
    # Past this distance the terms are clamped, and do not vary.
    by_length = [
        np.vdot(term, np.minimum(terms.metres, float(FADED * length)))
        for term, length in zip((wide, close, mixed), kernel.lengths_m, strict=True)
    ]
    with_matern = by_entry * terms.matern * float(kernel.amplitudes[0]) + close * float(kernel.amplitudes[2])
    by_noise = by_entry.diagonal() * (kernel.noise(design) - NOISE_FLOOR)
    return {
        "amplitudes": kernel.amplitudes * by_amplitude,
        "lengths_m": kernel.amplitudes[1:] / kernel.lengths_m * by_length,
        "broad_weights": -_distance_gradient(with_matern / terms.one_plus_apart, points.broad) / 2,
        "local_weights": -kernel.amplitudes[3] * _distance_gradient(mixed, points.local),
        "linear_variances": kernel.linear_variances * np.einsum("ij,ij->j", by_entry @ design.dense, design.dense),
        "block_variances": kernel.block_variances * [np.vdot(by_entry, products) for products in grams],
        "noise_level": by_noise.sum(keepdims=True),
        "noise_slopes": by_noise @ design.dense,
        "scale_slopes": 2 * (kernel.amplitudes[2:] @ [close.sum(axis=1), mixed.sum(axis=1)]) @ design.dense,
    }


def _starting_point(attributes: int, design: Design) -> dict[str, Floats]:
    width = max(attributes, 1)
    return {
        "amplitudes": np.log([0.3, 0.15, 0.03, 0.04]),
        "lengths_m": np.log([10_000.0, 500.0, 3000.0]),
        "broad_weights": np.full(attributes, np.log(0.6 / np.sqrt(width))),
        "local_weights": np.full(attributes, np.log(0.6 / np.sqrt(width))),
        "linear_variances": np.full(attributes, np.log(0.05 / width)),
        "block_variances": np.full(len(design.blocks), np.log(0.02)),
        "noise_level": np.log([0.08]),
        **{name: np.zeros(design.dense.shape[1]) for name in SLOPES},
    }


def _prior_gradient(name: str, moved: Floats) -> Floats:
    """An attribute's weights fall unless the likelihood holds them up, so that a useless column fades out."""
    if name in PER_ATTRIBUTE:
        return np.asarray(FADE * np.exp(np.minimum(moved, 0)) + np.maximum(moved, 0) / DEFAULT_PRIOR_SPREAD**2)
    return moved / PRIOR_SPREAD.get(name, DEFAULT_PRIOR_SPREAD) ** 2


def _kernel_at(point: dict[str, Floats], groups: Ints) -> Kernel:
    settings = {name: values if name in SLOPES else np.exp(values) for name, values in point.items()}
    return Kernel(**settings | {name: settings[name][groups] for name in PER_ATTRIBUTE})


def fit_kernel(
    design: Design, targets: Floats, design_encoder: DesignEncoder, steps: int, blocks_a_step: int, seed: int
) -> Kernel:
    groups = design_encoder.dense_groups
    rng, places = np.random.default_rng(seed), np.nan_to_num(design.plane)
    whole = len(design) <= NEAR_ROWS + FAR_ROWS
    streams = rng.spawn(1 if whole else min(MAX_BLOCKS, steps * blocks_a_step, len(design) // 50))
    blocks = thread_map(lambda stream: _draw_block(design, targets, places, stream), streams)
    start = _starting_point(len(np.unique(groups)), design)
    point = {name: values.copy() for name, values in start.items()}
    momentum, energy = ({name: np.zeros_like(values) for name, values in start.items()} for _ in range(2))
    for step in range(steps):
        kernel = _kernel_at(point, groups)
        batch = blocks if whole else [blocks[(step * blocks_a_step + i) % len(blocks)] for i in range(blocks_a_step)]
        gradients = thread_map(lambda b, k=kernel: likelihood_gradient(k, b.design, b.targets, b.grams), batch)  # type: ignore[misc]
        rate = LEARNING_RATE * min(1, 2 * (1 - step / steps))
        to_all_sales = len(design) / sum(len(block.targets) for block in batch)
        for name in (field.name for field in fields(Kernel)):
            gradient = np.sum([each[name] for each in gradients], axis=0) * to_all_sales
            if name in PER_ATTRIBUTE:
                gradient = np.bincount(groups, gradient)
            if name in SLOPES:
                # The last months' noise would be carried into every future date, whose doubt the index accounts for.
                gradient[design_encoder.date_columns] = 0
            gradient = gradient + _prior_gradient(name, point[name] - start[name])
            momentum[name] = 0.8 * momentum[name] + 0.2 * gradient
            energy[name] = 0.95 * energy[name] + 0.05 * gradient**2
            move = momentum[name] / (1 - 0.8 ** (step + 1)) / np.sqrt(energy[name] / (1 - 0.95 ** (step + 1)) + 1e-12)
            point[name] -= rate * min(PRIOR_SPREAD.get(name, 1), 1) * move
    return _kernel_at(point, groups)
