"""Fit on a large generated market and on a tenth of it, then stream homes through `hedona value`."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from timing import HEDONA, run_command

import hedona
from hedona.demo.town import generate_town
from hedona.tables.io.writing import write_batches

TEST_HOMES = 20_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sales", type=int, default=1_000_000)
    parser.add_argument("--homes", type=int, default=5_000_000)
    parser.add_argument("--formats", nargs="*", default=["csv", "parquet"])
    parser.add_argument("--ray", metavar="ADDRESS", help="value on this cluster, from Parquet")
    arguments = parser.parse_args()
    town = generate_town(arguments.sales + TEST_HOMES, seed=11).sales
    test = town.tail(TEST_HOMES)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for size in (arguments.sales // 10, arguments.sales):
            town.head(size).write_parquet(folder / "sales.parquet")
            elapsed, gigabytes = run_command(HEDONA, "fit", folder / "sales.parquet", "-o", folder / str(size))
            values = hedona.load(folder / str(size)).value(test)
            error = np.abs(np.log(values["value"] / test["price"])).mean()
            coverage = test["price"].is_between(values["low"], values["high"]).mean()
            print(
                f"fit {size:,}: {elapsed:.0f} s, {gigabytes:.2f} GB, log MAE {error:.4f}, coverage {coverage:.1%}",
                flush=True,
            )
        # The smaller model values the homes that it has not seen, over and over under new ids.
        unsold, count = town.slice(arguments.sales // 10).drop("price"), arguments.homes
        flags = ["--ray", arguments.ray] if arguments.ray else []
        for suffix in ["parquet"] if arguments.ray else arguments.formats:
            starts = range(0, count, len(unsold))
            parts = (unsold.head(count - start).with_columns(pl.col("id") + f"-{start}") for start in starts)
            write_batches(parts, homes := folder / f"homes.{suffix}")
            model, output = folder / str(arguments.sales // 10), folder / f"values.{suffix}"
            elapsed, gigabytes = run_command(HEDONA, "value", model, homes, "-o", output, *flags)
            print(
                f"value {count:,} from {suffix}: {elapsed:.0f} s, {gigabytes:.2f} GB, {count / elapsed:,.0f} a second",
                flush=True,
            )


if __name__ == "__main__":
    main()
