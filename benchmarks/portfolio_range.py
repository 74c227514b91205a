"""How often a portfolio's 90% range holds the true total, in generated cities.

Usage: python benchmarks/portfolio_range.py [CITIES] [MODEL]

Each city's model learns from its sales. The books are of homes that never sold, valued at the last date.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import ndtri

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from markets.city import LAST_DATE, generate_city

import hedona

HOMES = 2000
SMALL_BOOK = 30
REACH = ndtri(0.95)


def main(cities: int, model: str) -> None:
    rows = []
    for seed in range(cities):
        city = generate_city(HOMES, seed)
        valuer = hedona.Valuer(model).fit(city.sales)
        unsold = city.roll.join(city.sales, on="parcel_id", how="anti")
        books = {
            "every unsold home": unsold,
            "those of one district": unsold.filter(district=unsold["district"][0]),
            f"{SMALL_BOOK} of them": unsold.sample(SMALL_BOOK, seed=seed),
        }
        for name, book in books.items():
            found = hedona.value_portfolio(valuer, book, as_of=LAST_DATE)
            total = found.total.row(0, named=True)
            truth = np.exp(city.true_log_value(book["parcel_id"], LAST_DATE)).sum()
            independent = REACH * np.linalg.norm(found.tables["values"]["value"] * found.tables["values"]["fsd"])
            rows.append(
                {
                    "book": name,
                    "homes": len(book),
                    "held": total["low"] <= truth <= total["high"],
                    "half_width": (total["high"] - total["low"]) / 2 / total["value"],
                    "error": total["value"] / truth - 1,
                    "held_if_independent": abs(total["value"] - truth) <= independent,
                }
            )
    means = pl.DataFrame(rows).group_by("book", maintain_order=True).agg(pl.all().mean(), sd=pl.col("error").std())
    with pl.Config(float_precision=3, tbl_width_chars=160):
        print(f"{cities} generated cities, model {model}", means, sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100, sys.argv[2] if len(sys.argv) > 2 else "default")
