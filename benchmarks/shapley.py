"""Hedona's Shapley values against shap's permutation explainer: CPU time at the same error.

python benchmarks/shapley.py DATA/markets/king-county     (needs: pip install shap)

Both play one game: the default model, one typical home, the same groups, and no player for a group that equals
the typical home's. The truth is exact enumeration, or with many players, a long run of permutations.
"""

import argparse
import time
from math import comb
from pathlib import Path

import numpy as np
import polars as pl
import shap

import hedona
from hedona.learners.base import NO_FOLD
from hedona.valuation.shapley.drivers import explain_appraisal, explain_homes
from hedona.valuation.shapley.game import mixed_homes, players
from hedona.valuation.shapley.typical import typical_home

MAX_ENUMERATED = 16
LONG_RUN = 1000


def enumerated(worth_of, count):
    numbers = np.arange(2**count)
    members = (numbers[:, None] >> np.arange(count) & 1).astype(bool)
    worth, sizes = worth_of(members), members.sum(axis=1)
    weights = np.array([1 / (count * comb(count - 1, size)) for size in range(count)])
    lacking = [numbers[~column] for column in members.T]
    return [weights[sizes[rest]] @ (worth[rest | 1 << player] - worth[rest]) for player, rest in enumerate(lacking)]


def permuted(worth_of, count):
    """Each order is also run backwards."""
    places = np.random.default_rng(1).permuted(np.tile(np.arange(count), (LONG_RUN // 2, 1)), axis=1)
    places = np.vstack([places, count - 1 - places])
    worth = worth_of((places[:, None] < np.arange(count + 1)[:, None]).reshape(-1, count)).reshape(len(places), -1)
    return np.take_along_axis(np.diff(worth), places, axis=1).mean(axis=0)


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def main(market, count):
    rng = np.random.default_rng(0)
    tables = (pl.read_csv(market / name, infer_schema=False) for name in ("train.csv", "test.csv"))
    train, test = (table.with_columns(random_number=rng.normal(size=len(table))) for table in tables)
    valuer = hedona.Valuer().fit(train)
    model, homes = valuer.model, valuer.read(test)
    unsold = np.flatnonzero(model.own_folds(homes) == NO_FOLD)
    homes = homes.take(rng.permutation(unsold)[:count])
    typical, groups = typical_home(model), list(model.sales.by_source().values())
    playing = players(homes, typical, groups)

    def game(cells):
        """A cell is the home's row where the group is its own, and -1 where it is the typical home's."""
        rows = np.maximum(cells.max(axis=1), 0).astype(int)
        return model.predict(mixed_homes(homes, typical, groups, rows, cells >= 0))

    truth = np.zeros(playing.shape)
    for row, plays in enumerate(playing):

        def worth_of(members, row=row, plays=plays):
            cells = np.full((len(members), len(groups)), -1)
            cells[:, plays] = np.where(members, row, -1)
            return game(cells)

        truth[row, plays] = (enumerated if plays.sum() <= MAX_ENUMERATED else permuted)(worth_of, plays.sum())

    def error_of(values):
        return np.sqrt(np.square(values - truth)[playing].mean())

    sizes = playing.sum(axis=1)
    print(f"{len(homes)} homes, {sizes.min()} to {sizes.max()} players, root mean square value {error_of(0):.5f}")
    explain_homes(model, homes)
    ours, seconds = timed(lambda: explain_homes(model, homes).log)
    print(f"Hedona: error {error_of(ours):.6f}, {1000 * seconds / len(homes):.1f} ms a home")
    appraisal = model.appraise(homes, blind=True)
    delivered, delivered_seconds = timed(lambda: explain_appraisal(model, appraisal).log[:, : len(groups)])
    print(f"To second order: error {error_of(delivered):.6f}, {1000 * delivered_seconds / len(homes):.1f} ms a home")
    noise = np.abs(ours[:, groups.index(["random_number"])]).sum() / np.abs(ours).sum()
    print(f"An added column of noise has a share of {noise:.2%}")
    cells = np.where(playing, np.arange(len(homes))[:, None], -1).astype(float)
    explainer = shap.PermutationExplainer(game, np.full((1, len(groups)), -1.0), seed=0)
    explainer(cells[:1], silent=True)
    runs = []
    for evaluations in 256 * 2 ** np.arange(8):
        theirs, spent = timed(lambda most=int(evaluations): explainer(cells, max_evals=most, silent=True).values)
        print(
            f"shap, {evaluations} evaluations: error {error_of(theirs):.6f}, {1000 * spent / len(homes):.0f} ms a home"
        )
        runs.append((error_of(theirs), spent))
        if error_of(theirs) <= error_of(ours):
            break
    errors, times = np.log(runs[::-1][:2]).T
    print(f"At the same error, {np.exp(np.interp(np.log(error_of(ours)), errors, times)) / seconds:.1f} times as fast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("market", type=Path, help="A folder with train.csv and test.csv.")
    parser.add_argument("--homes", type=int, default=20)
    arguments = parser.parse_args()
    main(arguments.market, arguments.homes)
