"""How often the indexes' 90% intervals hold the true change, in generated cities whose rise turns into a fall.

Usage: python benchmarks/index_intervals.py [CITIES] [MODEL] [RENOVATION_SHARE]

Renovations show in no column, so any index takes them for growth. A share of 0 leaves them out.
"""

import argparse
import sys
from pathlib import Path

import polars as pl

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from markets.city import TURN_DATE, City, generate_city

import hedona

HOMES = 2000
NEAR_TURN_DAYS = 92


def beside_truth(city: City, index: pl.DataFrame) -> pl.DataFrame:
    """The index with its `truth`. The market's is the mean of the districts', by their sales."""
    districts = index.filter(pl.col("segment") != "all")
    levels = pl.lit(city.true_log_index(districts["segment"], districts["date"].dt.offset_by("15d")))
    districts = districts.with_columns(level=levels, weight=pl.col("sales").sum().over("segment"))
    districts = districts.with_columns(truth=pl.col("level") - pl.col("level").last().over("segment"))
    mean_truth = (pl.col("truth") * pl.col("weight")).sum() / pl.col("weight").sum()
    market = index.filter(segment="all").join(districts.group_by("date").agg(mean_truth), on="date")
    both = pl.concat([market, districts.select(market.columns)])
    # The last month is the base, which no index can miss.
    return both.filter(pl.col("date") < pl.col("date").max()).with_columns(truth=100 * pl.col("truth").exp())


def main(cities: int, model: str, renovation_share: float) -> None:
    frames = []
    for seed in range(cities):
        city = generate_city(HOMES, seed, renovation_share=renovation_share)
        frames.append(beside_truth(city, hedona.price_index(hedona.Valuer(model).fit(city.sales), by="district").index))
    held = pl.col("truth").is_between(pl.col("low"), pl.col("high"))
    is_near_turn = (pl.col("date") - TURN_DATE).dt.total_days().abs() <= NEAR_TURN_DAYS
    errors = (pl.col("index") / pl.col("truth")).log()
    summary = (
        pl.concat(frames)
        .group_by(is_market=pl.col("segment") == "all")
        .agg(
            held=held.mean(), at_turn=held.filter(is_near_turn).mean(), log_mae=errors.abs().mean(), bias=errors.mean()
        )
    )
    with pl.Config(float_precision=3):
        print(f"{cities} generated cities, model {model}", summary, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cities", type=int, nargs="?", default=40)
    parser.add_argument("model", nargs="?", default="default")
    parser.add_argument("renovation_share", type=float, nargs="?", default=0.15)
    main(**vars(parser.parse_args()))
