"""What pictures add to the default model, over five folds of each market's training file.

python benchmarks/picture_gain.py DATA/markets [houses] [seattle]
"""

import sys
from pathlib import Path

import numpy as np

from hedona.core.options import Inputs
from hedona.extractors.pipeline import InputPipeline
from hedona.metrics.significance import block_interval
from hedona.metrics.splits import Split, make_folds, spatial_blocks
from hedona.valuation.intervals.missing_data import hiding
from hedona.valuation.price_model import PriceModel

MARKETS = {
    "houses": ("photos", ["random"]),
    "seattle": ("aerial", ["random", "spatial"]),
}


def compare(sales, names, split):
    """Each sale's held-out error by variant. Only a small market gets ranges, which take six fits."""
    ranges, errors, covered = len(sales) < 1000, {}, {}
    for fold in make_folds(sales, Split(split, folds=5), 0):
        train, test = sales.take(fold.train), sales.take(fold.test)
        plain, whole = (PriceModel.fit(homes, ranges=ranges) for homes in (train.without(names), train))
        variants = {
            "without": (plain, test.without(names)),
            "with": (whole, test),
            "fitted with, valued without": (whole, hiding(test, names, np.ones(len(test), bool))),
        }
        for name, (model, homes) in variants.items():
            errors.setdefault(name, np.zeros(len(sales)))[fold.test] = test.log_prices - model.predict(homes)
            if ranges:
                found = model.appraise(homes)
                covered.setdefault(name, []).extend(
                    test.log_prices.clip(found.log_low, found.log_high) == test.log_prices
                )
    return errors, covered


def main(folder, markets):
    print(
        "| Market | Split | Model | Log MAE | Log RMSE | Change in log MSE, 95% | In the 90% range |\n"
        + "|---" * 7
        + "|"
    )
    for market in markets:
        (modality, splits), root = MARKETS[market], folder / market
        sales = InputPipeline.fit(root / "train.csv", Inputs.of(**{modality: root / modality}))[1]
        names = list(sales.of_modality(modality))
        for split in splits:
            errors, covered = compare(sales, names, split)
            baseline = errors["without"] ** 2
            for name, error in errors.items():
                low, high = block_interval((error**2 - baseline) / baseline.mean(), spatial_blocks(sales))
                figures = [f"{np.abs(error).mean():.4f}", f"{np.sqrt((error**2).mean()):.4f}"]
                figures.append(f"{low:+.1%} to {high:+.1%}" if name != "without" else "")
                figures.append(f"{np.mean(covered[name]):.1%}" if covered else "")
                print(f"| {' | '.join([market, split, name, *figures])} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or MARKETS)
