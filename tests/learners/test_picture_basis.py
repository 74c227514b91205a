import numpy as np
import pytest
from saving import saved_and_loaded

from hedona.core.homes import Column, Homes, Kind
from hedona.learners import create_learner
from hedona.preprocessing import picture_basis
from hedona.preprocessing.picture_basis import PictureBasis
from hedona.preprocessing.whitening import Whitening


@pytest.fixture(autouse=True)
def kernel_for_few_sales(monkeypatch):
    monkeypatch.setattr(picture_basis, "MIN_SALES_FOR_KERNEL", 5)


def test_the_features_give_the_gaussian_kernel_and_nothing_for_a_missing_picture():
    vectors = np.random.default_rng(0).normal(size=(40, 200))
    whitening = Whitening.fit(vectors)
    basis = saved_and_loaded(PictureBasis.fit(whitening.transform(vectors)))
    components, features = basis.transform(whitening.transform(np.vstack([vectors, np.full(200, np.nan)])))
    squares = np.square(components[:40, None] - components[:40]).sum(axis=2)
    assert squares.mean() == pytest.approx(2, rel=1e-4)
    np.testing.assert_allclose(features[:40] @ features[:40].T, np.exp(-squares), atol=1e-4)
    assert not components[40].any()
    assert not features[40].any()


def test_too_few_sales_get_components_and_no_kernel():
    whitened = np.random.default_rng(0).normal(size=(4, 12))
    components, features = saved_and_loaded(PictureBasis.fit(whitened)).transform(whitened)
    assert (components.shape, features.shape) == ((4, 12), (4, 0))


def test_one_picture_for_all_the_sales_gives_no_features():
    vectors = np.ones((5, 12))
    whitened = Whitening.fit(vectors).transform(vectors)
    assert not any(block.any() for block in PictureBasis.fit(whitened).transform(whitened))


def test_homes_that_look_alike_share_a_premium_that_no_direction_explains():
    """Each design of house lies opposite another with the same premium, so a linear term finds none of it."""
    rng = np.random.default_rng(0)
    looks = rng.normal(size=(25, 60))
    designs = np.arange(300) % 25
    signs = np.where(np.arange(300) < 150, 1, -1)[:, None]
    embeddings = (signs * looks[designs] + 0.1 * rng.normal(size=(300, 60))).astype(np.float32)
    premiums = 0.2 * rng.normal(size=25)[designs]
    columns = {
        "rooms": Column(Kind.NUMBER, rng.normal(size=300), "attributes"),
        "@photos_embedding": Column(Kind.EMBEDDING, embeddings, "photos"),
    }
    learner = create_learner("default", settings={"trees": 1})
    held_out = learner.fit(Homes(np.arange(300), columns), 12 + premiums, rng.integers(5, size=300))
    assert np.abs(held_out.log_prices - 12 - premiums).mean() < 0.4 * np.abs(premiums - premiums.mean()).mean()
