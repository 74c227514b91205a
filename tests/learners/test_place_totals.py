"""The totals of a home's place, against counting them by hand."""

import numpy as np
import pytest

from hedona.core.homes import Column, Homes, Kind
from hedona.learners.blend.place_totals import PlaceTotals
from hedona.preprocessing.attributes import UNSEEN

SALES = 120
RNG = np.random.default_rng(0)
PROPERTIES = RNG.integers(0, 80, SALES)
FOLDS = PROPERTIES % 5
KINDS = RNG.integers(UNSEEN, 2, SALES)
PRICES = RNG.normal(size=SALES)
STREETS = np.array([None, *"abcdefgh"], object)[PROPERTIES % 9]


def in_streets(streets):
    return Homes(np.arange(len(streets)), {"street": Column(Kind.CATEGORY, np.array(streets, object), "location")})


def by_hand(street, kind, counted):
    there = counted & np.array([street is not None and each == street for each in STREETS])
    alike = there & (kind == KINDS) & (kind != UNSEEN)
    return np.array([[rows.sum(), PRICES[rows].sum()] for rows in (there, alike)])


@pytest.fixture(scope="module")
def totals():
    return PlaceTotals(in_streets(STREETS), ["street"], KINDS, 2, [PRICES], FOLDS, PROPERTIES)


@pytest.mark.parametrize("fold", [2, 5])
def test_a_sale_gets_the_other_homes_outside_the_fold(totals, fold):
    found = totals.around_sales(np.arange(SALES), fold)
    for row in range(SALES):
        counted = (fold != FOLDS) & (PROPERTIES[row] != PROPERTIES)
        assert found[row] == pytest.approx(by_hand(STREETS[row], KINDS[row], counted))


def test_a_home_gets_its_streets_sales_and_an_unknown_street_none(totals):
    streets, kinds = ["a", "h", "new", None], np.array([1, UNSEEN, 0, 0])
    found = totals.around(in_streets(streets), kinds, 2)
    for row, street in enumerate(streets):
        assert found[row] == pytest.approx(by_hand(street, kinds[row], FOLDS != 2))
    assert found[0].all()
