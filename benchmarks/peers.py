"""Hedona beside AutoGluon's default preset, on each of some markets.

A MARKET is a folder with train.csv and test.csv. AutoGluon lives in an environment of its own:

    python -m venv ag && ag/bin/pip install "autogluon.tabular[lightgbm,catboost,xgboost,fastai]"
    python benchmarks/peers.py MARKET... --autogluon ag/bin/python

Hedona gets the files as they are. AutoGluon gets the records that Hedona finds to be sales, with parsed dates, log
prices, and only the columns that the test file has too.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import HEDONA, best_of, run_command, seconds

import hedona
from hedona.core.homes import Homes
from hedona.core.options import Inputs
from hedona.extractors.pipeline import InputPipeline
from hedona.tables.schema import Role

BATCH_ROWS = 50_000
SINGLE_HOMES = 200

Figures = dict[str, float]


def measure_hedona(market: Path) -> Figures:
    """Its fit is the whole command, start-up and saving included. Its values come with ranges and flags."""
    with tempfile.TemporaryDirectory() as folder:
        fit, gigabytes = run_command(HEDONA, "fit", market / "train.csv", "-o", folder)
        valuer = hedona.load(folder)
    homes = pd.read_csv(market / "test.csv", dtype={"id": str})
    prices = homes.pop(valuer.pipeline.schema.header_of(Role.PRICE))
    batch = homes.sample(BATCH_ROWS, replace=True, random_state=0, ignore_index=True)
    first_batch = seconds(lambda: valuer.value(batch))
    singles = [homes[row : row + 1] for row in range(min(SINGLE_HOMES, len(homes)))]
    return {
        "fit_s": fit,
        "fit_gb": gigabytes,
        "log_mae": np.log(valuer.value(homes)["value"] / prices).abs().mean(),
        "first_rows_per_s": BATCH_ROWS / first_batch,
        "rows_per_s": BATCH_ROWS / best_of(2, lambda: valuer.value(batch)),
        "one_home_ms": 1000 * statistics.median(seconds(lambda home=home: valuer.value(home)) for home in singles),
    }


def write_for_peer(market: Path, folder: Path) -> None:
    """The market's files as a general learner needs them, with `log_price` and `sale_date`."""
    pipeline, records = InputPipeline.fit(market / "train.csv", Inputs())
    price, date = (pipeline.schema.header_of(role) for role in (Role.PRICE, Role.DATE))
    test = pd.read_csv(market / "test.csv")
    columns = [name for name in test if name not in (price, date, "id", "PID")]

    def write(name: str, homes: Homes, prices: np.ndarray) -> None:
        table = pd.read_csv(market / name, low_memory=False)[columns].iloc[homes.rows].assign(log_price=np.log(prices))
        if date is not None:
            table["sale_date"] = pd.to_datetime(homes.days, unit="D")
        table.to_csv(folder / name, index=False)

    sales = records.take(records.are_sales)
    write("train.csv", sales, sales.prices)
    write("test.csv", pipeline.read(market / "test.csv", Inputs()), test[price].to_numpy())


def measure_autogluon(market: Path, python: str) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        write_for_peer(market, Path(folder))
        command = [python, Path(__file__).with_name("autogluon_peer.py"), folder, str(BATCH_ROWS)]
        return json.loads(subprocess.check_output(command).splitlines()[-1])


def table_row(name: str, ours: Figures, theirs: Figures) -> str:
    """Each cell has Hedona's figure, AutoGluon's, and how many times better the first is."""

    def cell(figure: str, form: str, ratio: float) -> str:
        return f"{ours[figure]:{form}} / {theirs[figure]:{form}} (**{ratio:.1f}**)"

    cells = [
        name,
        f"{ours['log_mae']:.4f} / {theirs['log_mae']:.4f}",
        cell("fit_s", ".1f", theirs["fit_s"] / ours["fit_s"]),
        cell("rows_per_s", ",.0f", ours["rows_per_s"] / theirs["rows_per_s"]),
        f"{ours['first_rows_per_s'] / theirs['first_rows_per_s']:.1f}",
        cell("one_home_ms", ".1f", theirs["one_home_ms"] / ours["one_home_ms"]),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("markets", type=Path, nargs="+", metavar="MARKET")
    parser.add_argument("--autogluon", metavar="PYTHON", required=True)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep AutoGluon's figures here, and use them again")
    arguments = parser.parse_args()
    print("| Market | Log MAE | Fit, s | Homes a second | First call | One home, ms |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for market in arguments.markets:
            kept = (arguments.keep or Path(scratch)) / f"{market.name}.json"
            if not kept.exists():
                kept.write_text(json.dumps(measure_autogluon(market, arguments.autogluon)))
            print(table_row(market.name, measure_hedona(market), json.loads(kept.read_text())), flush=True)


if __name__ == "__main__":
    main()
