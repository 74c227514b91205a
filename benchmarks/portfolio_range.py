"""How often a portfolio's 90% range holds the true total, in generated cities.

Usage: python benchmarks/portfolio_range.py [CITIES] [MODEL] [HOMES]

Each city's model learns from its sales, and every book is valued at the last date. A range is for what the homes would
fetch, so it is judged on their true values with a sale's noise, and also on those values alone.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import ndtri

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from markets.city import LAST_DATE, City, generate_city, sale_noise

import hedona

SMALL_BOOK = 30
REACH = ndtri(0.95)


def books_of(city: City, seed: int) -> dict[str, pl.DataFrame]:
    unsold = city.roll.join(city.sales, on="parcel_id", how="anti", maintain_order="left")
    one = unsold.sample(1, seed=seed)
    return {
        "every unsold home": unsold,
        "every sold home": city.roll.join(city.sales, on="parcel_id", how="semi", maintain_order="left"),
        "unsold flats": unsold.filter(type="flat"),
        "unsold, of one district": unsold.join(one, on="district", how="semi"),
        "unsold, of one street": unsold.join(one, on="street", how="semi"),
        f"{SMALL_BOOK} unsold homes": unsold.sample(SMALL_BOOK, seed=seed),
    }


def trial(city: City, valuer: hedona.Valuer, book: pl.DataFrame, seed: int) -> dict[str, float]:
    found = hedona.value_portfolio(valuer, book, as_of=LAST_DATE)
    total = found.total.row(0, named=True)
    values = np.exp(city.true_log_value(book["parcel_id"], LAST_DATE))
    prices = values * np.exp(sale_noise(seed, len(book)))
    independent = REACH * np.linalg.norm(found.tables["values"]["value"] * found.tables["values"]["fsd"])
    return {
        "homes": len(book),
        "held_prices": total["low"] <= prices.sum() <= total["high"],
        "held_values": total["low"] <= values.sum() <= total["high"],
        "half_width": (total["high"] - total["low"]) / 2 / total["value"],
        "error": total["value"] / prices.sum() - 1,
        "held_if_independent": abs(total["value"] - prices.sum()) <= independent,
    }


def summarise(rows: list[dict[str, object]]) -> None:
    means = pl.DataFrame(rows).group_by("book", maintain_order=True).agg(pl.all().mean(), sd=pl.col("error").std())
    with pl.Config(float_precision=3, tbl_width_chars=160, tbl_cols=-1):
        print(means)


def main(cities: int, model: str, homes: int) -> None:
    rows = []
    for seed in range(cities):
        city = generate_city(homes, seed)
        valuer = hedona.Valuer(model).fit(city.sales)
        rows += [{"book": name} | trial(city, valuer, book, seed) for name, book in books_of(city, seed).items()]
    print(f"{cities} generated cities of {homes:,} homes, model {model}")
    summarise(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cities", type=int, nargs="?", default=100)
    parser.add_argument("model", nargs="?", default="default")
    parser.add_argument("homes", type=int, nargs="?", default=2000)
    main(**vars(parser.parse_args()))
