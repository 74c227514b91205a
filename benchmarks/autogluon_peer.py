"""AutoGluon's side of `peers.py`, which runs it with AutoGluon's own interpreter. Prints its figures as JSON."""

import json
import resource
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from autogluon.tabular import TabularPredictor
from timing import best_of, seconds


def read(path: Path) -> pd.DataFrame:
    """With log prices and parsed dates, and without the id."""
    table = pd.read_csv(path).drop(columns="id", errors="ignore")
    dates = {name: pd.to_datetime(table[name]) for name in table if "date" in name.lower()}
    return table.assign(price=np.log(table["price"]), **dates)


def main() -> None:
    market, rows = Path(sys.argv[1]), int(sys.argv[2])
    test = read(market / "test.csv")
    homes = test.drop(columns="price")
    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor("price", path=f"{folder}/model", verbosity=0)
        fit = seconds(lambda: predictor.fit(read(market / "train.csv")))
        predictor.persist()
        batch = homes.sample(rows, replace=True, random_state=0, ignore_index=True)
        figures = {
            "fit_s": fit,
            "fit_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
            "log_mae": float((predictor.predict(homes) - test["price"]).abs().mean()),
            "rows_per_s": rows / best_of(3, lambda: predictor.predict(batch)),
            "one_home_ms": 1000
            * statistics.median(seconds(lambda n=n: predictor.predict(homes[n : n + 1])) for n in range(30)),
            "models": predictor.model_names(),
        }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
