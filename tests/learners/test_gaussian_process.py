"""The Gaussian process, against direct linear algebra and finite differences."""

from dataclasses import replace

import numpy as np
import pytest

from hedona.core.properties import stable_hashes
from hedona.learners.blend.directions import rising_columns
from hedona.learners.blend.gaussian_process.fitting import WITH_OWN_FOLD, Sales, TileSizes, solve
from hedona.learners.blend.gaussian_process.gradients import likelihood_gradient
from hedona.learners.blend.gaussian_process.kernel import gram
from hedona.learners.blend.gaussian_process.marginal_likelihood import (
    KernelForm,
    fit_kernel,
    kernel_at,
    starting_settings,
)
from hedona.learners.blend.gaussian_process.model import PLAIN, GaussianProcess, GaussianProcessState
from hedona.learners.blend.gaussian_process.tiling import cut_into_tiles
from hedona.learners.blend.neighbourhoods import Neighbourhoods, NeighbourSearch
from hedona.preprocessing.design_matrix import DesignEncoder

ONE_TILE = TileSizes(own=1000, margin=0, far=0, max_untiled=3000)
NO_FOLD = 5
SETTINGS = [
    "amplitudes",
    "lengths_m",
    "broad_weights",
    "local_weights",
    "linear_variances",
    "block_variances",
    "bend_variances",
    "area_slope_variance",
    "noise_level",
    "noise_slopes",
    "scale_slopes",
]


@pytest.fixture(scope="module")
def learned(valuer):
    """The town's sales, taken two at a time for one property, a kernel for them, and its form."""
    homes = valuer.model.sales
    encoder, design = DesignEncoder.fit(homes)
    targets = (homes.log_prices - homes.log_prices.mean()) / homes.log_prices.std()
    properties = np.arange(len(homes)) // 2
    sales = Sales(design, targets, properties % 5, properties, stable_hashes(homes, 0))
    form = KernelForm.suited_to(homes, encoder, design, rising_columns(homes, encoder, design, targets))
    return sales, fit_kernel(design, targets, sales.lots, form, 20, 1), form


@pytest.mark.parametrize("name", SETTINGS)
def test_gradients_match_finite_differences(learned, name):
    sales, rng = learned[0].take(np.arange(150)), np.random.default_rng(0)
    form = replace(learned[2], groups=np.arange(sales.design.dense.shape[1]))
    start = starting_settings(form, sales.design)
    settings = {key: values + rng.normal(0, 0.05, len(values)) for key, values in start.items()}
    direction = rng.uniform(0.5, 1, len(settings[name]))
    if name == "scale_slopes":
        direction[[column.place for column in form.rising]] = 0

    def kernel(step):
        """Without the rounding, whose steps finite differences would see."""
        return replace(kernel_at(settings | {name: settings[name] + step * direction}, form), grid=2**20)

    def loss(step):
        covariance = kernel(step).covariance(sales.design).astype(float)
        return (np.linalg.slogdet(covariance)[1] + sales.targets @ np.linalg.solve(covariance, sales.targets)) / 2

    grams = [gram(block) for block in sales.design.blocks.values()]
    gradient = likelihood_gradient(kernel(0), sales.design, sales.targets, grams, wild_deviations=1e6)[name]
    assert gradient @ direction == pytest.approx((loss(0.01) - loss(-0.01)) / 0.02, rel=0.03, abs=0.05)


def test_leaving_out_a_fold_and_a_property_matches_solving_without_them(learned):
    sales, kernel = learned[0].take(np.arange(200)), learned[1]
    _, fitted = solve(kernel, sales, [2], ONE_TILE)
    covariance = kernel.covariance(sales.design).astype(float)
    for row in range(30):
        seen = (sales.folds != 2) & (sales.properties != sales.properties[row])
        direct = covariance[row, seen] @ np.linalg.solve(covariance[np.ix_(seen, seen)], sales.targets[seen])
        assert fitted[0, PLAIN, row] == pytest.approx(direct, abs=2e-3)
        others = sales.properties != sales.properties[row]
        direct = covariance[row, others] @ np.linalg.solve(covariance[np.ix_(others, others)], sales.targets[others])
        assert fitted[0, WITH_OWN_FOLD, row] == pytest.approx(direct, abs=2e-3)


def test_a_sales_own_price_never_reaches_its_own_features(learned, valuer):
    sales, kernel, _ = learned
    own = sales.properties == 7

    def features(targets):
        search = NeighbourSearch(40, 0.7)
        around = Neighbourhoods(search, valuer.model.sales, sales.design.plane, targets, sales.folds, sales.properties)
        by_process = solve(kernel, replace(sales, targets=targets), [NO_FOLD], ONE_TILE)[1][0, 0]
        return np.column_stack([around.around_sales().averages(around.prices, [4, 32], 50), by_process])

    before, after = features(sales.targets), features(sales.targets + 3 * own * np.sign(sales.targets))
    assert after[own] == pytest.approx(before[own], abs=2e-3)
    assert np.abs(after - before)[~own].max() > 0.3


def test_tiles_come_close_to_the_exact_solve(learned):
    sales, kernel, _ = learned
    exact = solve(kernel, sales, [NO_FOLD], ONE_TILE)[1]
    solution, tiled = solve(kernel, sales, [0, NO_FOLD], TileSizes(own=200, margin=150, far=100, max_untiled=300))
    assert len(solution.tiles) == 4
    assert np.abs(tiled[1] - sales.targets).mean() < 1.05 * np.abs(exact - sales.targets).mean()
    process = GaussianProcess(GaussianProcessState(0, 1, sales.design.dense, sales.design.plane, [solution]))
    unseen = np.flatnonzero(sales.folds == 0)
    gaps = np.abs(process.predict(sales.design.take(unseen), 0) - tiled[0, :WITH_OWN_FOLD].T[unseen])
    # They differ only near an edge, and where a slope was kept from turning negative.
    assert np.median(gaps) < 1e-3
    assert gaps.max() < 0.2


def test_a_value_does_not_step_at_the_edge_of_a_tile(learned):
    sales, kernel, _ = learned
    solution, _ = solve(kernel, sales, [NO_FOLD], TileSizes(own=400, margin=50, far=50, max_untiled=400))
    sides = np.repeat(np.arange(100), 2)
    plane = sales.design.plane[sides]
    plane[:, solution.cuts.axes[0]] = solution.cuts.thresholds[0] + np.tile([-0.5, 0.5], 100)
    astride = replace(sales.design.take(sides), plane=plane)

    def steps(cuts):
        state = GaussianProcessState(0, 1, sales.design.dense, sales.design.plane, [replace(solution, cuts=cuts)])
        return np.abs(np.diff(GaussianProcess(state).predict(astride, NO_FOLD)[:, PLAIN])[::2]).mean()

    assert steps(solution.cuts) < 0.1 * steps(replace(solution.cuts, half_widths=np.zeros(1)))


def test_every_place_has_one_tile_even_when_many_coincide():
    places = np.vstack([np.random.default_rng(0).normal(size=(900, 2)), np.zeros((300, 2))])
    cuts, tiles = cut_into_tiles(places, 100, 40)
    assert sorted(np.concatenate([own for own, _ in tiles])) == list(range(1200))
    for number, (own, margin) in enumerate(tiles):
        rows, numbers, shares = cuts.tiles_of(places[own])
        assert (numbers[: len(own)] == number).all()
        assert np.bincount(rows, shares) == pytest.approx(1)
        assert len(np.setdiff1d(margin, own)) == 40
