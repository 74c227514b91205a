from functools import cache
from itertools import permutations

import numpy as np
import polars as pl
import pytest

from hedona import HedonaError, Valuer
from hedona.core.homes import Column, Homes, Kind
from hedona.demo.town import generate_town
from hedona.valuation.point_model import Subjects
from hedona.valuation.shapley.coalitions import sample_coalitions
from hedona.valuation.shapley.drivers import driver_columns, explain_appraisal, explain_homes
from hedona.valuation.shapley.second_order import second_order_values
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


class KnownGame:
    """Three homes whose worth is known, each with its own weights. The last lacks a player."""

    groups = (["a"], ["b"], ["c"], ["d"])
    weights = np.array([[0.3, -0.2, 0.1, 0.05], [0.1, 0.2, -0.3, 0.4], [0.2, 0.1, 0.3, 0.0]])
    playing = weights != 0
    silent = np.zeros((3, 4), bool)

    def __init__(self, among_three):
        self.among_three = among_three
        columns = {name: Column(Kind.NUMBER, values) for name, values in zip("abcd", self.weights.T, strict=True)}
        self.subjects = Subjects(Homes(np.arange(3), columns), np.full(3, -1), np.full(3, -1), np.zeros((3, 0), bool))

    def worth(self, rows, members):
        parts = self.weights[rows] * members
        return 12 + parts.sum(axis=1) + parts[:, 0] * parts[:, 1] + self.among_three * parts[:, :3].prod(axis=1)


def test_second_order_values_are_exact_where_facts_interact_in_pairs():
    game = KnownGame(among_three=0)
    expected = game.weights.copy()
    expected[:, :2] += game.weights[:, :2].prod(axis=1, keepdims=True) / 2
    assert second_order_values(game)[1] == pytest.approx(expected)


def test_second_order_values_add_up_and_keep_their_signs_where_more_interact():
    game = KnownGame(among_three=3)
    whole, effects = second_order_values(game)
    assert whole == pytest.approx(game.worth(np.arange(3), game.playing))
    assert effects.sum(axis=1) == pytest.approx(whole - 12)
    assert np.array_equal(np.sign(effects), np.sign(game.weights))


def test_delivered_drivers_are_near_the_exact_ones_whatever_the_batch(valuer, town):
    model = valuer.model
    table = town.sales[780:830].with_columns(rooms=pl.when(pl.int_range(50) % 3 > 0).then("rooms"))
    homes = valuer.read(table)
    delivered = explain_appraisal(model, model.appraise(homes, blind=True)).log
    exact = explain_homes(model, homes, 1024).log
    assert np.abs(delivered[:, :-1] - exact).sum() < 0.05 * np.abs(exact).sum()
    for row in (0, 1, 30, 31):
        alone = explain_appraisal(model, model.appraise(homes.take(slice(row, row + 1)), blind=True)).log
        assert alone[0] == pytest.approx(delivered[row], abs=1e-5)
