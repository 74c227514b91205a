"""Whether `hedona green` finds planted premiums, and whether it agrees with DoubleML.

python benchmarks/green.py towns
python benchmarks/green.py postcodes
python benchmarks/green.py planted DATA/markets/king-county/train.csv
python benchmarks/green.py doubleml DATA/markets/ireland/train.csv     (needs: pip install doubleml)
"""

import argparse
import time

import numpy as np
import polars as pl

from hedona.core.options import Inputs
from hedona.demo.town import RATINGS, Effects, generate_town
from hedona.extractors.pipeline import InputPipeline
from hedona.studies.green.nuisance import expect
from hedona.studies.green.study import choose_attributes, compare
from hedona.studies.green.tables import adjusted_p_values
from hedona.valuation.screening.exclusion import reasons_to_exclude

STEP = np.log(1.02)
# The estimator's settings were chosen on seeds below these.
PLANTED_SEEDS, ZERO_SEEDS = 1000, 2000


def comparisons_of(source, names=()):
    """As the command makes them: roles inferred, sales screened, and every green attribute found or named."""
    offered = InputPipeline.fit(source, Inputs())[1]
    sales = offered.take(np.equal(reasons_to_exclude(offered, 0), None))
    return compare(sales, choose_attributes(sales, names))


def trial(source, names=()):
    comparisons = comparisons_of(source, names)
    return {
        each.attribute.name: [*each.premium.interval()[:, 0], p, each.raw_gap().slopes[0], each.hedonic().slopes[0]]
        for each, p in zip(comparisons, adjusted_p_values(comparisons), strict=True)
        if each.premium
    }


def summarise(name, trials, planted):
    estimate, low, high, p, raw, hedonic = np.array([each[name] for each in trials]).T
    percent = lambda logs: f"{100 * np.expm1(np.mean(logs)):.3f}%"  # noqa: E731
    print(
        f"{name}: planted {percent(planted)}, mean estimate {percent(estimate)} (raw {percent(raw)}, hedonic "
        f"{percent(hedonic)}); of {len(trials)}, covered {((low <= planted) & (planted <= high)).sum()}, "
        f"interval clear of zero {((low > 0) | (high < 0)).sum()}, verdict of a premium or discount {(p < 0.05).sum()}"
    )


def with_ndvi(town):
    return town.sales.with_columns(ndvi_100m=town.truth["ndvi"])


def with_sparse_postcodes(town):
    """No coordinates, and about three sales a postcode. Two digits name one of 81 squares, and two a cell in it."""
    width = 2 * town.landscape.half_width_m
    east, north = ((town.truth[axis].to_numpy() / width + 0.5) * 9 for axis in ("east", "north"))
    square = 10 + 9 * east.astype(int) + north.astype(int)
    cell = 10 * (east % 1 * 4).astype(int) + (north % 1 * 5).astype(int)
    return town.sales.drop("latitude", "longitude").with_columns(postcode=100 * square + cell)


def towns(count, as_table, names, step):
    """Only the attributes in `names` are estimated, so their verdicts allow for that many tests."""
    first_seed = PLANTED_SEEDS if step else ZERO_SEEDS
    trials, start = [], time.process_time()
    for seed in range(first_seed, first_seed + count):
        town = generate_town(5000, seed, Effects(rating_step=step, ndvi=10 * step))
        trials.append(trial(as_table(town), names))
    for name in names:
        summarise(name, trials, step)
    print(f"{(time.process_time() - start) / count:.1f} CPU seconds a town", flush=True)


def planted(path, count):
    """An invented rating that follows age and grade, on real prices."""
    sales, trials = pl.read_csv(path, infer_schema_length=None), []
    expected = 3 + (sales["yr_built"].to_numpy() - 1971) / 30 + 0.5 * (sales["grade"].to_numpy() - 7.7)
    for seed in range(count):
        rating = np.clip(np.random.default_rng(seed).normal(expected).round(), 0, 6).astype(int)
        price = (pl.col("price") * np.exp(STEP * (rating - 3))).round()
        trials.append(trial(sales.with_columns(price, energy_rating=pl.Series(RATINGS).gather(rating))))
    summarise("energy_rating", trials, STEP)


def doubleml(path):
    import pandas as pd
    from doubleml import DoubleMLData, DoubleMLPLR
    from lightgbm import LGBMRegressor
    from sklearn.base import BaseEstimator, RegressorMixin

    comparison = comparisons_of(path)[0]
    areas, controls, folds = comparison.areas, comparison.controls, comparison.folds

    class OurLearner(RegressorMixin, BaseEstimator):
        """Its one column is the row's number."""

        def fit(self, rows, targets):
            seen = np.isin(np.arange(len(folds)), rows)
            self.expected_ = np.zeros(len(folds))
            self.expected_[~seen] = expect(controls, areas, seen, targets[:, None])[:, 0]
            return self

        def predict(self, rows):
            return self.expected_[rows[:, 0].astype(int)]

    def run(title, learner, matrix, steps, log_prices):
        frame = pd.DataFrame(matrix).add_prefix("x").assign(y=log_prices, d=steps, area=areas.labels)
        data = DoubleMLData(frame, "y", "d", cluster_cols="area", force_all_x_finite="allow-nan")
        model = DoubleMLPLR(data, learner, learner, draw_sample_splitting=False)
        rows = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]
        clusters = [[[np.unique(areas.labels[part])] for part in split] for split in rows]
        model.set_sample_splitting([rows], [clusters]).fit()
        print(f"{title}: {model.coef[0]:.6f}, standard error {model.se[0]:.6f}")

    ours, both = comparison.premium.main, np.column_stack([comparison.steps, comparison.log_prices])
    print(f"Hedona, log price a step: {ours.slopes[0]:.6f}, standard error {ours.covariance[0, 0] ** 0.5:.6f}")
    run("DoubleML, same learner and folds", OurLearner(), np.arange(len(folds)), *areas.within(both).T)
    stock = LGBMRegressor(verbosity=-1, n_jobs=1)
    run("DoubleML, LightGBM's defaults, no comparison within areas", stock, controls.features, *both.T)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=["towns", "postcodes", "planted", "doubleml"])
    parser.add_argument("sales", nargs="?")
    parser.add_argument("--count", type=int)
    parser.add_argument("--zero", action="store_true", help="plant no premium in the towns")
    arguments = parser.parse_args()
    step = 0.0 if arguments.zero else STEP
    if arguments.check == "towns":
        towns(arguments.count or 100, with_ndvi, ["energy_rating", "ndvi_100m"], step)
    elif arguments.check == "postcodes":
        towns(arguments.count or 100, with_sparse_postcodes, ["energy_rating"], step)
    elif arguments.sales is None:
        parser.error("this check needs a file of sales")
    elif arguments.check == "planted":
        planted(arguments.sales, arguments.count or 20)
    else:
        doubleml(arguments.sales)
