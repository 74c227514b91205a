"""Check the ratio study against the worked tables of the IAAO Standard on Ratio Studies (2013).

Usage: python benchmarks/ratio_study.py DATA/iaao
"""

import math
import sys
from pathlib import Path

import polars as pl

from hedona.metrics.ratio_study import ratio_statistics

PUBLISHED = {
    "1_1": {"cod": 29.8, "prd": 0.98, "prb": 0.232},
    "1_4": {"cod": 14.5, "prd": 0.98, "prb": 0.135},
    "d_1": {"cod": 7.5, "prd": 1.027, "prb": -0.120},
    "d_2": {"cod": 7.8, "prd": 1.056, "prb": -0.011},
}
TOLERANCE = 0.02


def main(folder: Path) -> int:
    misses = 0
    for table, published in PUBLISHED.items():
        sales = pl.read_csv(folder / f"table_{table}.csv")
        found = ratio_statistics(sales["sale_price"].to_numpy(), sales["estimate"].to_numpy())
        for name, expected in published.items():
            matches = math.isclose(found[name], expected, rel_tol=TOLERANCE)
            misses += not matches
            print(f"{table} {name}: {found[name]:.4f}, published {expected}{'' if matches else '  MISSED'}")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
