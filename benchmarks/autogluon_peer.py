"""AutoGluon's side of `peers.py`, which runs it with AutoGluon's own interpreter. Prints its figures as JSON."""

import json
import resource
import statistics
import sys
import tempfile
from pathlib import Path

import pandas as pd
from autogluon.tabular import TabularPredictor
from timing import best_of, seconds

SINGLE_HOMES = 30


def read(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, low_memory=False)
    if "sale_date" in table:
        table["sale_date"] = pd.to_datetime(table["sale_date"], format="ISO8601")
    return table


def main() -> None:
    market, rows = Path(sys.argv[1]), int(sys.argv[2])
    homes = read(market / "test.csv")
    log_prices = homes.pop("log_price")
    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor("log_price", path=f"{folder}/model", verbosity=0)
        fit = seconds(lambda: predictor.fit(read(market / "train.csv")))
        predictor.persist()
        batch = homes.sample(rows, replace=True, random_state=0, ignore_index=True)
        first_batch = seconds(lambda: predictor.predict(batch))
        singles = [homes[row : row + 1] for row in range(SINGLE_HOMES)]
        figures = {
            "fit_s": fit,
            "fit_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
            "log_mae": float((predictor.predict(homes) - log_prices).abs().mean()),
            "first_rows_per_s": rows / first_batch,
            "rows_per_s": rows / min(first_batch, best_of(2, lambda: predictor.predict(batch))),
            "one_home_ms": 1000
            * statistics.median(seconds(lambda home=home: predictor.predict(home)) for home in singles),
            "models": predictor.model_names(),
        }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
