"""Hedona beside AutoGluon's default preset, with default LightGBM as the floor.

MARKET holds train.csv and test.csv, with prices in `price`. AutoGluon lives in an environment of its own:

    python -m venv ag && ag/bin/pip install "autogluon.tabular[lightgbm,catboost,xgboost,fastai]"
    python benchmarks/peers.py MARKET --autogluon ag/bin/python
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from timing import HEDONA, best_of, run_command, seconds

import hedona
from hedona.core.options import Inputs
from hedona.extractors.pipeline import InputPipeline
from hedona.preprocessing.design_matrix import DesignEncoder

BATCH_ROWS = 50_000


def measure_hedona(market: Path) -> dict[str, float]:
    """Its fit is the whole command, start-up and saving included. Its values come with ranges."""
    test = pd.read_csv(market / "test.csv", dtype={"id": str})
    homes = test.drop(columns="price")
    with tempfile.TemporaryDirectory() as folder:
        fit, gigabytes = run_command(HEDONA, "fit", market / "train.csv", "-o", folder)
        valuer = hedona.load(folder)
    batch = homes.sample(BATCH_ROWS, replace=True, random_state=0, ignore_index=True)
    return {
        "fit_s": fit,
        "fit_gb": gigabytes,
        "log_mae": np.log(valuer.value(homes)["value"] / test["price"]).abs().mean(),
        "rows_per_s": BATCH_ROWS / best_of(3, lambda: valuer.value(batch)),
        "one_home_ms": 1000
        * statistics.median(seconds(lambda n=n: valuer.value(homes[n : n + 1])) for n in range(200)),
    }


def measure_lightgbm(market: Path) -> dict[str, float]:
    """On the numbers, categories, date and coordinates as Hedona reads them."""
    pipeline, sales = InputPipeline.fit(market / "train.csv", Inputs())
    test, (design_encoder, design) = pipeline.read(market / "test.csv", Inputs(), priced=True), DesignEncoder.fit(sales)
    known, unknown = (
        np.hstack([part.scores, part.codes, part.plane]) for part in (design, design_encoder.transform(test))
    )
    model = lightgbm.LGBMRegressor(verbosity=-1)
    fit = seconds(lambda: model.fit(known, sales.log_prices))
    return {"fit_s": fit, "log_mae": np.abs(model.booster_.predict(unknown) - test.log_prices).mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("market", type=Path)
    parser.add_argument("--autogluon", metavar="PYTHON")
    arguments = parser.parse_args()
    figures = {"Hedona": measure_hedona(arguments.market), "LightGBM": measure_lightgbm(arguments.market)}
    if arguments.autogluon:
        command = [
            arguments.autogluon,
            Path(__file__).with_name("autogluon_peer.py"),
            arguments.market,
            str(BATCH_ROWS),
        ]
        figures["AutoGluon"] = json.loads(subprocess.check_output(command).splitlines()[-1])
        print("AutoGluon's models:", ", ".join(figures["AutoGluon"].pop("models")))
    print(pd.DataFrame(figures).to_string(float_format="{:,.4f}".format, na_rep=""))


if __name__ == "__main__":
    main()
