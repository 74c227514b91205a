from itertools import combinations

import numpy as np
import pytest

from hedona.core.coordinates import centre_of, to_plane
from hedona.core.errors import HedonaError
from hedona.core.homes import DATE, POSITION, Column, Homes, Kind
from hedona.metrics.splits import Split, make_folds, spatial_blocks

SIZE = 1000
GROUPS = np.array(list("abcd"))[np.arange(SIZE) % 4]


def sales(days=900, listed_twice=100):
    """Some properties are listed a second time, somewhere else and in another group."""
    rng = np.random.default_rng(0)
    ids = np.arange(SIZE)
    ids[SIZE - listed_twice :] = np.arange(1, listed_twice + 1)
    columns = {
        POSITION: Column(Kind.POSITION, rng.uniform([47, 8], [47.1, 8.15], (SIZE, 2)), "location"),
        DATE: Column(Kind.DATE, 19_000.0 + rng.integers(days, size=SIZE), "time"),
    }
    return Homes(np.arange(SIZE), columns, ids.astype(str).astype(object))


def sides(fold, values):
    return combinations([set(values[rows]) for rows in (fold.train, fold.validation, fold.test)], 2)


@pytest.mark.parametrize("shape", [{}, {"folds": 3}, {"ratios": (6, 2, 2)}])
@pytest.mark.parametrize("kind", ["random", "spatial", "group"])
def test_a_property_stays_on_one_side(kind, shape):
    homes = sales()
    folds = make_folds(homes, Split(kind, column="city" * (kind == "group"), **shape), 0, GROUPS)
    assert all(one.isdisjoint(other) for fold in folds for one, other in sides(fold, homes.ids))
    if "ratios" not in shape:
        assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(SIZE))


@pytest.mark.parametrize("ratios", [(8, 1, 1), (7, 2, 1), (6, 2, 2)])
@pytest.mark.parametrize("kind", ["random", "spatial", "time"])
def test_hold_outs_have_their_ratios(kind, ratios):
    (fold,) = make_folds(sales(listed_twice=0), Split(kind, ratios=ratios), 0)
    assert [len(fold.train), len(fold.validation), len(fold.test)] == pytest.approx(100 * np.array(ratios), abs=15)


def test_a_cell_stays_on_one_side():
    homes = sales()
    cells = np.floor(to_plane(homes.position, centre_of(homes.position)) / 1000) @ [1, 1000]
    folds = make_folds(homes, Split("spatial", folds=10), 3)
    assert len(folds) == 10
    assert all(one.isdisjoint(other) for fold in folds for one, other in sides(fold, cells))


def test_each_group_is_left_out_in_turn():
    folds = make_folds(sales(), Split("group", column="city"), 0, GROUPS)
    assert [(fold.name, set(GROUPS[fold.test])) for fold in folds] == [(name, {name}) for name in "abcd"]
    assert all(fold.name not in GROUPS[fold.train] for fold in folds)


@pytest.mark.parametrize("shape", [{}, {"folds": 4}, {"ratios": (8, 1, 1)}, {"cuts": (19_010.0, 19_020.0)}])
def test_time_runs_forward_and_leaves_out_undated_sales(shape):
    homes = sales(days=30)
    homes.days[:20] = np.nan
    for fold in make_folds(homes, Split("time", **shape), 0):
        parts = [homes.days[rows] for rows in (fold.train, fold.validation, fold.test) if len(rows)]
        assert all(earlier.max() < later.min() for earlier, later in combinations(parts, 2))


def test_a_cut_is_the_first_day_of_testing():
    homes = sales(days=30)
    (fold,) = make_folds(homes, Split(cuts=(19_020.0,)), 0)
    assert homes.days[fold.test].min() == 19_020


def test_the_default_is_time_only_where_dates_span_enough():
    brief = sales(days=100)
    brief.days[0] -= 5000
    assert [Split().settled(homes).kind for homes in (sales(), brief, brief.without([DATE]))] == [
        "time",
        *["random"] * 2,
    ]


def test_the_seed_decides_the_deal():
    first, again, other = (make_folds(sales(), Split("random"), seed)[0].test.tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_one_large_group_leaves_no_fold_empty():
    groups = np.array(["big"] * (SIZE - 2) + ["b", "c"])
    for seed in range(4):
        folds = make_folds(sales(), Split("group", folds=3, column="city"), seed, groups)
        assert sorted(len(fold.test) for fold in folds) == [1, 1, SIZE - 2]


@pytest.mark.parametrize(
    ("split", "lacking", "message"),
    [
        (Split("time"), DATE, "date="),
        (Split("spatial"), POSITION, "coordinates"),
        (Split("spatial", grid_m=1e6), "", "at least 5 cells"),
        (Split("random", folds=10**12), "", "properties"),
        (Split("time", cuts=(0.0,)), "", "without sales"),
        (Split("group", column="id"), "", "folds=5"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(split, lacking, message):
    homes = sales()
    with pytest.raises(HedonaError, match=message):
        make_folds(homes.without([lacking]), split, 0, homes.ids)


def test_blocks_are_of_neighbours():
    homes = sales()
    blocks = spatial_blocks(homes)
    assert 30 <= len(np.unique(blocks)) <= 120
    assert max(np.ptp(homes.position[blocks == block, 0]) for block in np.unique(blocks)) < 0.03
