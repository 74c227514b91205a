from functools import cache
from itertools import permutations

import numpy as np
import polars as pl
import pytest

from hedona import HedonaError, Valuer
from hedona.demo.town import generate_town
from hedona.valuation.shapley.coalitions import sample_coalitions
from hedona.valuation.shapley.drivers import driver_columns, explain_homes
from hedona.valuation.shapley.typical import made_typical, typical_home


def solve(game, players, evaluations):
    sample = sample_coalitions(players, evaluations)
    return sample.shapley_values(game(sample.coalitions))


@pytest.mark.parametrize(("players", "evaluations", "tolerance"), [(5, 256, 1e-12), (12, 256, 0.01), (30, 480, 0.02)])
def test_a_joint_gain_is_split_equally_among_those_it_needs(players, evaluations, tolerance):
    alone = np.linspace(1, -0.5, players)
    found = solve(lambda has: has @ alone + 0.6 * has[:, :3].all(axis=1), players, evaluations)
    assert found == pytest.approx(alone + 0.2 * (np.arange(players) < 3), abs=tolerance)
    assert found.sum() == pytest.approx(alone.sum() + 0.6, abs=1e-12)


@pytest.mark.parametrize("players", [1, 2, 3, 9, 40])
def test_even_the_least_budget_finds_effects_that_add(players):
    alone = np.arange(players) - 0.5
    assert solve(lambda has: 7 + has @ alone, players, 1) == pytest.approx(alone, abs=0.02)


@pytest.fixture(scope="module")
def small():
    """Enough sales that noise does not go with the prices by chance."""
    table = generate_town(3060, seed=1).sales.select("id", "price", "latitude", "longitude", "area_m2", "year_built")
    noise = np.random.default_rng(0).normal(size=(3, len(table)))
    table = table.with_columns(noise_a=noise[0], noise_b=noise[1], noise_c=noise[2])
    return Valuer().fit(table[:3000]), table[3000:]


def test_values_match_the_mean_over_every_order(small):
    valuer, table = small
    model, homes = valuer.model, valuer.read(table[:4])
    drivers = explain_homes(model, homes)
    columns = [{"location": "@position"}.get(source, source) for source in drivers.sources]
    worth_without = cache(lambda lacking: model.predict(made_typical(model, homes, [columns[k] for k in lacking])))
    expected, orders = np.zeros(drivers.log.shape), list(permutations(range(6)))
    for order in orders:
        worth = [worth_without(frozenset(order[own:])) for own in range(7)]
        expected[:, order] += np.diff(worth, axis=0).T / len(orders)
    assert drivers.log == pytest.approx(expected, abs=1e-5)
    assert drivers.log_typical == pytest.approx(model.predict(typical_home(model))[0], abs=1e-5)


def test_a_column_of_noise_gets_about_nothing(small):
    valuer, table = small
    drivers = explain_homes(valuer.model, valuer.read(table))
    sizes = dict(zip(drivers.sources, np.abs(drivers.log).mean(axis=0), strict=True))
    assert max(sizes[f"noise_{letter}"] for letter in "abc") < 0.02 * sum(sizes.values())


def test_drivers_add_up_to_the_delivered_value_of_sold_and_unsold_homes(valuer, town):
    table = town.sales[795:805]
    drivers = explain_homes(valuer.model, valuer.read(table))
    # The start is predicted apart from the drivers, by the fit that delivers each home's value.
    folds = valuer.model.own_folds(valuer.read(table))
    typical = np.exp(valuer.model.predict(typical_home(valuer.model).take(np.zeros(10, int)), folds))
    assert typical + drivers.money.sum(axis=1) == pytest.approx(valuer.value(table)["value"], rel=1e-4)
    assert set(drivers.sources) == {*table.columns, "location"} - {"id", "price", "latitude", "longitude"}


def test_sampling_comes_close_to_enumeration(valuer, town):
    homes = valuer.read(town.sales[800:820])
    sampled, exact = (explain_homes(valuer.model, homes, evaluations).log for evaluations in (64, 256))
    assert 0 < np.abs(sampled - exact).max() < 0.005


def test_drivers_do_not_depend_on_the_batch(valuer, town):
    together = explain_homes(valuer.model, valuer.read(town.sales[798:806]), 64).log
    assert explain_homes(valuer.model, valuer.read(town.sales[803]), 64).log[0] == pytest.approx(together[5], abs=1e-5)


def test_the_typical_home_has_no_drivers(valuer):
    drivers = explain_homes(valuer.model, typical_home(valuer.model))
    columns = pl.DataFrame(driver_columns(drivers, 2, np.array([False])))
    assert columns["driver_1"].to_list() == [None]
    assert columns["other_drivers_amount"].to_list() == [0]


def test_driver_columns_are_largest_first_and_add_up(valuer, town):
    table = town.sales[800:820]
    columns = valuer.value(table, drivers=50)
    typical = np.exp(valuer.model.predict(typical_home(valuer.model))[0])
    named = columns.select(pl.sum_horizontal(pl.col(r"^driver_\d+_amount$"))).to_series()
    assert columns["typical_value"].to_numpy() == pytest.approx(typical, rel=1e-4)
    assert (typical + named).to_numpy() == pytest.approx(columns["value"], rel=1e-4)
    others = valuer.value(table, drivers=1)["other_drivers_amount"]
    assert others.to_numpy() == pytest.approx(named - columns["driver_1_amount"], abs=1e-4 * typical)
    assert (columns["driver_1_amount"].abs() >= columns["driver_2_amount"].abs()).all()


def test_too_many_evaluations_are_refused(valuer):
    with pytest.raises(HedonaError, match="2,048"):
        explain_homes(valuer.model, typical_home(valuer.model), 10**6)
