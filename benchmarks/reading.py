"""Time reading and typing a table of 20 columns: one home, and files of growing size. The table is generated."""

import argparse
import resource
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from timing import best_of

from hedona.core.options import Inputs
from hedona.demo.town import generate_town
from hedona.tables.homes import to_homes
from hedona.tables.io.reading import read_batches, read_table
from hedona.tables.roles.inference import infer_schema
from hedona.valuation.screening.rules import screen

BLOCK = 100_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 5_000_000])
    sizes, inputs = parser.parse_args().rows, Inputs()
    extra = np.random.default_rng(0).integers(0, 3000, (9, BLOCK))
    sales = generate_town(BLOCK).sales.with_columns(pl.Series(f"measure_{n}", cells) for n, cells in enumerate(extra))
    schema = infer_schema(sales, inputs)

    def read(source: object) -> None:
        for batch in read_batches(source, inputs, BLOCK):
            to_homes(batch, schema, inputs, priced=False, source=source)

    for name, home in (("frame", sales[:1]), ("dict", sales[:1].to_dicts())):
        print(f"one home, {name}: {1000 * best_of(200, lambda home=home: read(home)):.2f} ms")
    print(f"roles of {BLOCK:,} rows: {best_of(2, lambda: infer_schema(sales, inputs)):.2f} s")
    homes = to_homes(read_table(sales, inputs), schema, inputs, priced=True)
    for size in (17_000, BLOCK):
        print(f"screening {size:,} sales: {best_of(2, lambda size=size: screen(homes.take(slice(size)), 0)):.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "homes.csv")
        for size in sizes:
            with path.open("wb") as file:
                for start in range(0, size, BLOCK):
                    sales.head(size - start).write_csv(file, include_header=start == 0)
            seconds = best_of(3 if size <= BLOCK else 1, lambda: read(path))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"{size:,} CSV rows: {seconds:.2f} s, peak so far {peak:,.0f} MB")


if __name__ == "__main__":
    main()
