"""Fitting the kernel's settings: Adam on the marginal likelihood of small samples of the sales."""

from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from typing import Self

import numpy as np

from hedona.core.arrays import Array, Floats, Ints
from hedona.core.homes import DATE, Homes, Tag
from hedona.core.parallel import thread_map
from hedona.core.properties.fingerprints import combined
from hedona.learners.blend.gaussian_process.factors import KernelTerm
from hedona.learners.blend.gaussian_process.gradients import likelihood_gradient
from hedona.learners.blend.gaussian_process.kernel import AreaSlope, Kernel, gram
from hedona.learners.blend.gaussian_process.rising import RisingColumn
from hedona.preprocessing.design_matrix import Design, DesignEncoder

# The settings by name: in logs, but for the slopes. Those of `PER_ATTRIBUTE` have one entry for each attribute.
Settings = dict[str, Floats]
SLOPES = ("noise_slopes", "scale_slopes")
PER_ATTRIBUTE = ("broad_weights", "local_weights", "linear_variances")

# The terms, with the amplitudes and lengths that the search starts from.
TERMS = (
    KernelTerm("like homes anywhere", 0.3, broad=True),
    KernelTerm("the district", 0.15, length_m=10_000.0),
    KernelTerm("like homes close by", 0.03, length_m=500.0, broad=True, scaled=True),
    KernelTerm("very like homes in the district", 0.04, length_m=3000.0, local=True, scaled=True),
)
# Where the other settings start. The first two are shared out among the attributes.
START_WEIGHT = 0.6
START_LINEAR_VARIANCE = 0.05
START_BLOCK_VARIANCE = 0.02
START_NOISE = 0.08
START_BEND_VARIANCE = 0.003
START_AREA_SLOPE_VARIANCE = 0.03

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
class KernelForm:
    """What a kernel is made of, before its settings are known.

    Attributes:
        terms: The non-linear terms, at their starting amplitudes and lengths.
        groups: The attribute that each dense column belongs to.
        date_places: Where the date is among the dense columns, if it is.
        rising: The columns that never lower a value.
        area_slope: The factor of floor area, if the sales have areas.
        category_blocks: How many of the blocks are categories. They come first.
    """

    terms: list[KernelTerm]
    groups: Ints
    date_places: list[int]
    rising: list[RisingColumn]
    area_slope: AreaSlope | None
    category_blocks: int

    @classmethod
    def suited_to(cls, sales: Homes, encoder: DesignEncoder, design: Design, rising: list[RisingColumn]) -> Self:
        category_blocks = sum(name in encoder.categories.levels for name in design.blocks)
        areas = [column for column in rising if column.place in map(encoder.places.get, sales.tagged(Tag.AREA))]
        area_slope = AreaSlope(areas[0], START_AREA_SLOPE_VARIANCE, category_blocks) if areas else None
        date_places = [encoder.places[DATE]] if DATE in encoder.places else []
        return cls(list(TERMS), encoder.dense_groups, date_places, rising, area_slope, category_blocks)


@dataclass(frozen=True)
class _Sample:
    design: Design
    targets: Floats
    grams: list[Floats]

    def gradient(self, kernel: Kernel) -> dict[str, Floats]:
        return likelihood_gradient(kernel, self.design, self.targets, self.grams, WILD_DEVIATIONS)


def fit_kernel(
    design: Design, targets: Floats, lots: Array, form: KernelForm, steps: int, samples_a_step: int
) -> Kernel:
    """The kernel of greatest posterior density, as far as `steps` of Adam reach."""
    samples = _draw_samples(design, targets, lots, steps * samples_a_step)
    samples_a_step = min(samples_a_step, len(samples))
    start = starting_settings(form, design)
    settings = {name: values.copy() for name, values in start.items()}
    momentum = {name: np.zeros_like(values) for name, values in start.items()}
    variance = {name: np.zeros_like(values) for name, values in start.items()}
    for step in range(steps):
        batch = [samples[(step * samples_a_step + place) % len(samples)] for place in range(samples_a_step)]
        gradients = thread_map(partial(_Sample.gradient, kernel=kernel_at(settings, form)), batch)
        to_all_sales = len(design) / sum(len(sample.targets) for sample in batch)
        # Constant for the first half of the steps, then falling to 0.
        rate = LEARNING_RATE * min(1, 2 * (1 - step / steps))
        for name in settings:
            gradient = np.sum([each[name] for each in gradients], axis=0) * to_all_sales
            if name in PER_ATTRIBUTE:
                gradient = np.bincount(form.groups, gradient)
            if name in SLOPES:
                # The last months' noise would be carried into every future date, whose doubt the index accounts for.
                gradient[form.date_places] = 0
            gradient = gradient + _prior_gradient(name, settings[name] - start[name])
            momentum[name] = MOMENTUM_DECAY * momentum[name] + MOMENTUM_GAIN * gradient
            variance[name] = VARIANCE_DECAY * variance[name] + VARIANCE_GAIN * gradient**2
            mean_gradient = momentum[name] / (1 - MOMENTUM_DECAY ** (step + 1))
            gradient_size = np.sqrt(variance[name] / (1 - VARIANCE_DECAY ** (step + 1)) + 1e-12)
            settings[name] -= rate * min(PRIOR_SPREAD.get(name, 1), 1) * (mean_gradient / gradient_size)
    return kernel_at(settings, form)


def starting_settings(form: KernelForm, design: Design) -> Settings:
    """Every attribute starts out as important as every other."""
    attribute_count = len(np.unique(form.groups))
    share = max(attribute_count, 1)
    return {
        "amplitudes": np.log([term.amplitude for term in form.terms]),
        "lengths_m": np.log([term.length_m for term in form.terms if term.length_m is not None]),
        "broad_weights": np.full(attribute_count, np.log(START_WEIGHT / np.sqrt(share))),
        "local_weights": np.full(attribute_count, np.log(START_WEIGHT / np.sqrt(share))),
        "linear_variances": np.full(attribute_count, np.log(START_LINEAR_VARIANCE / share)),
        "block_variances": np.full(len(design.blocks), np.log(START_BLOCK_VARIANCE)),
        "bend_variances": np.full(len(form.rising), np.log(START_BEND_VARIANCE)),
        "area_slope_variance": np.log([] if form.area_slope is None else [form.area_slope.variance]),
        "noise_level": np.log([START_NOISE]),
        "noise_slopes": np.zeros(design.dense.shape[1]),
        "scale_slopes": np.zeros(design.dense.shape[1]),
    }


def kernel_at(settings: Settings, form: KernelForm) -> Kernel:
    """The kernel with these settings."""
    is_free = np.ones(len(form.groups))
    is_free[[column.place for column in form.rising]] = 0
    bend_variances = np.exp(settings["bend_variances"]).tolist()
    area_slope = form.area_slope
    if area_slope is not None:
        area_slope = replace(area_slope, variance=float(np.exp(settings["area_slope_variance"][0])))
    lengths_m = iter(np.exp(settings["lengths_m"]).tolist())
    terms = [
        replace(term, amplitude=amplitude, length_m=None if term.length_m is None else next(lengths_m))
        for term, amplitude in zip(form.terms, np.exp(settings["amplitudes"]).tolist(), strict=True)
    ]
    return Kernel(
        terms=terms,
        broad_weights=np.exp(settings["broad_weights"])[form.groups] * is_free,
        local_weights=np.exp(settings["local_weights"])[form.groups] * is_free,
        scale_slopes=settings["scale_slopes"] * is_free,
        linear_variances=np.exp(settings["linear_variances"])[form.groups],
        block_variances=np.exp(settings["block_variances"]),
        constant=0.3,
        noise_level=np.exp(settings["noise_level"]),
        noise_slopes=settings["noise_slopes"],
        noise_floor=2e-3,
        max_tilt=3,
        grid=256,
        max_exponent=None,
        rising=[
            replace(column, bend_variance=variance)
            for column, variance in zip(form.rising, bend_variances, strict=True)
        ],
        area_slope=area_slope,
    )


def _draw_samples(design: Design, targets: Floats, lots: Array, wanted: int) -> list[_Sample]:
    """One sample of all the sales if they are few, and otherwise several, each around a sale that its lot picks."""
    places = np.nan_to_num(design.plane)

    def sample_of(rows: Ints) -> _Sample:
        chosen = design.take(rows)
        return _Sample(chosen, targets[rows], [gram(block) for block in chosen.blocks.values()])

    def draw(number: int) -> _Sample:
        redrawn = combined([lots, np.full(len(lots), number, np.uint64), lots], len(lots)) / 2.0**64
        # The lots also break ties among sales on one point.
        distances = np.square(places - places[np.argmin(redrawn)]).sum(axis=1) + redrawn
        by_distance = np.argpartition(distances, NEAR_SALES)
        others = by_distance[NEAR_SALES:]
        far = others[np.argpartition(-redrawn[others], FAR_SALES)[:FAR_SALES]]
        return sample_of(np.concatenate([by_distance[:NEAR_SALES], far]))

    if len(design) <= NEAR_SALES + FAR_SALES:
        return [sample_of(np.arange(len(design)))]
    # In steps of ten, so that a few more sales seldom change the round of samples.
    count = min(MAX_SAMPLES, wanted, 10 * ceil(len(design) / MIN_SALES_A_SAMPLE / 10))
    return thread_map(draw, range(count))


def _prior_gradient(name: str, moved: Floats) -> Floats:
    """The priors are normal, but an attribute's weights fall unless the likelihood holds them up."""
    if name not in PER_ATTRIBUTE:
        return moved / PRIOR_SPREAD.get(name, DEFAULT_PRIOR_SPREAD) ** 2
    fading = FADING_PULL * np.exp(np.minimum(moved, 0))
    return np.asarray(fading + np.maximum(moved, 0) / DEFAULT_PRIOR_SPREAD**2)
