"""The Gaussian process, against direct linear algebra and finite differences."""

from dataclasses import replace

import numpy as np
import pytest

from hedona.core.properties import deal_folds
from hedona.learners.blend.gaussian_process import fitting, kernel
from hedona.learners.blend.gaussian_process import marginal_likelihood as tuning
from hedona.learners.blend.gaussian_process.model import GaussianProcess
from hedona.learners.blend.gaussian_process.tiling import cut_into_tiles
from hedona.learners.blend.tree_features import Neighbourhoods
from hedona.preprocessing.design_matrix import DesignEncoder


@pytest.fixture(scope="module")
def learned(valuer):
    homes = valuer.model.sales
    design_encoder, design = DesignEncoder.fit(homes)
    targets = (homes.log_prices - homes.log_prices.mean()) / homes.log_prices.std()
    properties = np.arange(len(homes)) // 2
    sales = fitting.Sales(design, targets, deal_folds(properties, 5, 0), properties)
    return sales, tuning.fit_kernel(design, targets, design_encoder, 20, 1, 0)


@pytest.mark.parametrize("name", list(kernel.Kernel.__dataclass_fields__))
def test_gradients_match_finite_differences(learned, name, monkeypatch):
    monkeypatch.setattr(tuning, "WILD_DEVIATIONS", 1e6)
    monkeypatch.setattr(kernel, "GRID", 2**20)
    sales, settings = learned[0].take(np.arange(150)), learned[1]
    settings = replace(settings, noise_level=settings.noise_level * 5)
    direction = np.random.default_rng(0).uniform(0.5, 1, len(getattr(settings, name)))

    def loss(step):
        values = getattr(settings, name)
        moved = values + step * direction if name in tuning.SLOPES else values * np.exp(step * direction)
        covariance = replace(settings, **{name: moved}).covariance(sales.design).astype(float)
        return (np.linalg.slogdet(covariance)[1] + sales.targets @ np.linalg.solve(covariance, sales.targets)) / 2

    grams = [kernel.gram(block) for block in sales.design.blocks.values()]
    gradient = tuning.likelihood_gradient(settings, sales.design, sales.targets, grams)[name]
    assert gradient @ direction == pytest.approx((loss(0.01) - loss(-0.01)) / 0.02, rel=0.03, abs=0.05)


def test_leaving_out_a_fold_and_a_property_matches_solving_without_them(learned):
    sales, settings = learned[0].take(np.arange(200)), learned[1]
    _, fitted = fitting._solve(settings, sales, [2], 0)
    covariance = settings.covariance(sales.design).astype(float)
    for row in range(30):
        seen = (sales.folds != 2) & (sales.properties != sales.properties[row])
        direct = covariance[row, seen] @ np.linalg.solve(covariance[np.ix_(seen, seen)], sales.targets[seen])
        assert fitted[0, 0, row] == pytest.approx(direct, abs=2e-3)


def test_a_sales_own_price_never_reaches_its_own_features(learned, valuer):
    sales, settings = learned
    own = sales.properties == 7

    def features(targets):
        around = Neighbourhoods(valuer.model.sales, sales.design.plane, targets, sales.folds, sales.properties)
        by_process = fitting._solve(settings, replace(sales, targets=targets), [5], 0)[1][0, 0]
        return np.column_stack([around.features(around.around_sales, 5), by_process])

    before, after = features(sales.targets), features(sales.targets + 3 * own * np.sign(sales.targets))
    assert after[own] == pytest.approx(before[own], abs=2e-3)
    assert np.abs(after - before)[~own].max() > 0.3


def test_tiles_come_close_to_the_exact_solve(learned, monkeypatch):
    sales, settings = learned
    exact = fitting._solve(settings, sales, [5], 0)[1]
    for name, value in {"TILE_ROWS": 200, "MARGIN_ROWS": (150, 150), "PLAIN_REACH": (100, 300)}.items():
        monkeypatch.setattr(fitting, name, value)
    solution, tiled = fitting._solve(settings, sales, [0, 5], 0)
    assert len(solution.tiles) == 4
    assert np.abs(tiled[1] - sales.targets).mean() < 1.05 * np.abs(exact - sales.targets).mean()
    process = GaussianProcess(fitting.GaussianProcessState(0, 1, sales.design.dense, sales.design.plane, [solution]))
    unseen = np.flatnonzero(sales.folds == 0)
    assert process.predict(sales.design.take(unseen), 0) == pytest.approx(tiled[0].T[unseen], abs=1e-3)


def test_every_place_has_one_tile_even_when_many_coincide():
    places = np.vstack([np.random.default_rng(0).normal(size=(900, 2)), np.zeros((300, 2))])
    cuts, tiles = cut_into_tiles(places, 100, 40)
    assert sorted(np.concatenate([own for own, _ in tiles])) == list(range(1200))
    for number, (own, margin) in enumerate(tiles):
        assert (cuts.tile_of(places[own]) == number).all()
        assert len(np.setdiff1d(margin, own)) == 40
