"""Fitting the kernel's settings: Adam on the marginal likelihood of small samples of the sales."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import DATE
from hedona.core.parallel import thread_map
from hedona.learners.blend.gaussian_process.gradients import likelihood_gradient
from hedona.learners.blend.gaussian_process.kernel import Kernel, KernelTerm, gram
from hedona.preprocessing.design_matrix import Design, DesignEncoder

# The settings by name: in logs, but for the slopes. Those of `PER_ATTRIBUTE` have one entry for each attribute.
Settings = dict[str, Floats]
SLOPES = ("noise_slopes", "scale_slopes")
PER_ATTRIBUTE = ("broad_weights", "local_weights", "linear_variances")

# The terms, with the amplitudes and lengths that the search starts from.
TERMS = (
    KernelTerm("like homes anywhere", 0.3, matern=True),
    KernelTerm("the district", 0.15, length_m=10_000.0),
    KernelTerm("like homes close by", 0.03, length_m=500.0, matern=True, scaled=True),
    KernelTerm("very like homes in the district", 0.04, length_m=3000.0, gaussian=True, scaled=True),
)
# Where the other settings start. The first two are shared out among the attributes.
START_WEIGHT = 0.6
START_LINEAR_VARIANCE = 0.05
START_BLOCK_VARIANCE = 0.02
START_NOISE = 0.08

# A sample is some sales near a random one, which teach the short scales, and some from anywhere, for the long.
NEAR_SALES = 330
FAR_SALES = 120
MAX_SAMPLES = 60
MIN_SALES_A_SAMPLE = 50
WILD_DEVIATIONS = 4.0

LEARNING_RATE = 0.2
MOMENTUM_DECAY = 0.8
MOMENTUM_GAIN = 0.2
VARIANCE_DECAY = 0.95
VARIANCE_GAIN = 0.05

# How far each kind of setting is expected to move from its start.
PRIOR_SPREAD = {"noise_slopes": 0.1, "scale_slopes": 0.05, "lengths_m": 1.0}
DEFAULT_PRIOR_SPREAD = 1.5
# The steady downward pull on an attribute's weights, which lets a useless column fade out.
FADING_PULL = 0.25


@dataclass(frozen=True)
class _Sample:
    design: Design
    targets: Floats
    grams: list[Floats]

    def gradient(self, kernel: Kernel) -> dict[str, Floats]:
        return likelihood_gradient(kernel, self.design, self.targets, self.grams, WILD_DEVIATIONS)


def fit_kernel(
    design: Design, targets: Floats, encoder: DesignEncoder, steps: int, samples_a_step: int, seed: int
) -> Kernel:
    """The kernel of greatest posterior density, as far as `steps` of Adam reach."""
    groups = encoder.dense_groups
    samples = _draw_samples(design, targets, steps * samples_a_step, seed)
    samples_a_step = min(samples_a_step, len(samples))
    start = starting_settings(len(np.unique(groups)), design)
    settings = {name: values.copy() for name, values in start.items()}
    momentum = {name: np.zeros_like(values) for name, values in start.items()}
    variance = {name: np.zeros_like(values) for name, values in start.items()}
    for step in range(steps):
        batch = [samples[(step * samples_a_step + place) % len(samples)] for place in range(samples_a_step)]
        gradients = thread_map(partial(_Sample.gradient, kernel=kernel_at(settings, groups)), batch)
        to_all_sales = len(design) / sum(len(sample.targets) for sample in batch)
        # Constant for the first half of the steps, then falling to 0.
        rate = LEARNING_RATE * min(1, 2 * (1 - step / steps))
        for name in settings:
            gradient = np.sum([each[name] for each in gradients], axis=0) * to_all_sales
            if name in PER_ATTRIBUTE:
                gradient = np.bincount(groups, gradient)
            if name in SLOPES and DATE in encoder.places:
                # The last months' noise would be carried into every future date, whose doubt the index accounts for.
                gradient[encoder.places[DATE]] = 0
            gradient = gradient + _prior_gradient(name, settings[name] - start[name])
            momentum[name] = MOMENTUM_DECAY * momentum[name] + MOMENTUM_GAIN * gradient
            variance[name] = VARIANCE_DECAY * variance[name] + VARIANCE_GAIN * gradient**2
            mean_gradient = momentum[name] / (1 - MOMENTUM_DECAY ** (step + 1))
            gradient_size = np.sqrt(variance[name] / (1 - VARIANCE_DECAY ** (step + 1)) + 1e-12)
            settings[name] -= rate * min(PRIOR_SPREAD.get(name, 1), 1) * (mean_gradient / gradient_size)
    return kernel_at(settings, groups)


def starting_settings(attribute_count: int, design: Design) -> Settings:
    """Every attribute starts out as important as every other."""
    share = max(attribute_count, 1)
    return {
        "amplitudes": np.log([term.amplitude for term in TERMS]),
        "lengths_m": np.log([term.length_m for term in TERMS if term.length_m is not None]),
        "broad_weights": np.full(attribute_count, np.log(START_WEIGHT / np.sqrt(share))),
        "local_weights": np.full(attribute_count, np.log(START_WEIGHT / np.sqrt(share))),
        "linear_variances": np.full(attribute_count, np.log(START_LINEAR_VARIANCE / share)),
        "block_variances": np.full(len(design.blocks), np.log(START_BLOCK_VARIANCE)),
        "noise_level": np.log([START_NOISE]),
        "noise_slopes": np.zeros(design.dense.shape[1]),
        "scale_slopes": np.zeros(design.dense.shape[1]),
    }


def kernel_at(settings: Settings, groups: Ints) -> Kernel:
    """The kernel with these settings. `groups` gives each dense column's attribute."""
    lengths_m = iter(np.exp(settings["lengths_m"]).tolist())
    terms = [
        replace(term, amplitude=amplitude, length_m=None if term.length_m is None else next(lengths_m))
        for term, amplitude in zip(TERMS, np.exp(settings["amplitudes"]).tolist(), strict=True)
    ]
    return Kernel(
        terms=terms,
        broad_weights=np.exp(settings["broad_weights"])[groups],
        local_weights=np.exp(settings["local_weights"])[groups],
        scale_slopes=settings["scale_slopes"],
        linear_variances=np.exp(settings["linear_variances"])[groups],
        block_variances=np.exp(settings["block_variances"]),
        constant=0.3,
        noise_level=np.exp(settings["noise_level"]),
        noise_slopes=settings["noise_slopes"],
        noise_floor=2e-3,
        max_tilt=3,
        grid=256,
        max_exponent=18,
    )


def _draw_samples(design: Design, targets: Floats, wanted: int, seed: int) -> list[_Sample]:
    """One sample of all the sales if they are few, and otherwise several around random sales."""
    places = np.nan_to_num(design.plane)
    are_few = len(design) <= NEAR_SALES + FAR_SALES

    def draw(rng: np.random.Generator) -> _Sample:
        rows = np.arange(len(design))
        if not are_few:
            centre = places[rng.integers(len(places))]
            # The random part breaks ties among sales on one point.
            distances = np.square(places - centre).sum(axis=1) + rng.random(len(places))
            by_distance = np.argpartition(distances, NEAR_SALES)
            far = rng.choice(by_distance[NEAR_SALES:], FAR_SALES, replace=False)
            rows = np.concatenate([by_distance[:NEAR_SALES], far])
        chosen = design.take(rows)
        return _Sample(chosen, targets[rows], [gram(block) for block in chosen.blocks.values()])

    count = 1 if are_few else min(MAX_SAMPLES, wanted, len(design) // MIN_SALES_A_SAMPLE)
    return thread_map(draw, np.random.default_rng(seed).spawn(count))


def _prior_gradient(name: str, moved: Floats) -> Floats:
    """The priors are normal, but an attribute's weights fall unless the likelihood holds them up."""
    if name not in PER_ATTRIBUTE:
        return moved / PRIOR_SPREAD.get(name, DEFAULT_PRIOR_SPREAD) ** 2
    fading = FADING_PULL * np.exp(np.minimum(moved, 0))
    return np.asarray(fading + np.maximum(moved, 0) / DEFAULT_PRIOR_SPREAD**2)
