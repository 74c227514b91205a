"""The local index beside hpipy's repeat-sales and hedonic indexes, on Seattle's resales.

Usage: python benchmarks/local_index.py DATA/markets/seattle-resales PYTHON_WITH_HPIPY [MODEL]

hpipy pins its own libraries, so it runs in another virtualenv, through local_index_peer.py.
"""

import subprocess
import sys
import tempfile
from datetime import date
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

import hedona

# Every index is built three times, from the sales before each of these dates.
VINTAGES = (date(2016, 1, 1), date(2016, 7, 1), date(2017, 1, 1))
VOLATILITY_WINDOW = 3
KEYS = ("method", "segment")


def read(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, try_parse_dates=True, schema_overrides={"area": pl.String})


def own_indexes(valuer: hedona.Valuer, vintage: date) -> pl.DataFrame:
    """The index as published, and the levels with seasons and hindsight."""
    index = hedona.price_index(valuer, by="area").index
    method = pl.when(segment="all").then(pl.lit("Hedona, city")).otherwise(pl.lit("Hedona, by area"))
    return pl.concat(
        index.select((method + form).alias("method"), "segment", pl.lit(vintage).alias("vintage"), "date", index=column)
        for form, column in (("", "index"), (", with seasons", "with_seasons"))
    )


def peer_indexes(train: Path, python: str) -> pl.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "indexes.csv")
        script = Path(__file__).with_name("local_index_peer.py")
        subprocess.run([python, script, train, output, *map(str, VINTAGES)], check=True)
        return pl.read_csv(output, try_parse_dates=True, schema_overrides={"segment": pl.String})


def accuracy(indexes: pl.DataFrame, train: pl.DataFrame, test: pl.DataFrame) -> pl.DataFrame:
    """The log error of each test resale's last price, carried forward by the index of its area or else the city's."""
    earlier = train.select("pinx", first_date="sale_date", first_price="sale_price")
    pairs = test.with_row_index().join(earlier, on="pinx").filter(pl.col("first_date") < pl.col("sale_date"))
    pairs = pairs.sort("first_date").unique("index", keep="last")
    rows = []
    for (method,), index in indexes.group_by("method"):
        levels = {(segment, month): level for segment, month, level in index.select("segment", "date", "log").rows()}
        errors = []
        for pair in pairs.iter_rows(named=True):
            segment = "all" if "all" in index["segment"] else pair["area"]
            start, end = (
                levels.get((segment, pair[key].replace(day=1)), np.nan) for key in ("first_date", "sale_date")
            )
            errors.append(abs(np.log(pair["sale_price"] / pair["first_price"]) - (end - start)))
        found = {"resales": np.isfinite(errors).sum(), "log_mae": np.nanmean(errors), "median": np.nanmedian(errors)}
        rows.append({"method": method} | found)
    return pl.DataFrame(rows)


def volatility(indexes: pl.DataFrame) -> pl.DataFrame:
    """As hpipy defines it: the mean rolling standard deviation of the monthly changes."""
    rolling = pl.col("index").pct_change().rolling_std(VOLATILITY_WINDOW)
    by_segment = indexes.sort("date").group_by(KEYS).agg(volatility=rolling.mean())
    return by_segment.group_by("method").agg(pl.col("volatility").mean())


def revision(indexes: pl.DataFrame) -> pl.DataFrame:
    """How far the log index moves with six more months of sales, in all its months and in its last six.

    Each vintage is centred on the shared months, so that no method gains or loses by its choice of base.
    """
    frames = []
    for old, new in pairwise(VINTAGES):
        both = indexes.filter(vintage=old).join(indexes.filter(vintage=new), on=[*KEYS, "date"])
        change = pl.col("log_right") - pl.col("log")
        is_late = pl.col("date") >= pl.lit(old).dt.offset_by("-6mo")
        frames.append(both.select("method", size=(change - change.mean().over(KEYS)).abs(), is_late=is_late))
    size = pl.col("size")
    return pl.concat(frames).group_by("method").agg(revision=size.mean(), of_last_6=size.filter("is_late").mean())


def compare(indexes: pl.DataFrame, train: pl.DataFrame, test: pl.DataFrame) -> None:
    indexes = indexes.with_columns(log=pl.col("index").log()).filter(pl.col("log").is_finite())
    latest = indexes.filter(vintage=VINTAGES[-1])
    table = accuracy(latest, train, test)
    table = table.join(volatility(latest), on="method").join(revision(indexes), on="method")
    with pl.Config(tbl_rows=-1, tbl_width_chars=160, fmt_str_lengths=50, float_precision=5):
        print(table.sort("method"))


def main(folder: Path, python: str, model: str = "default") -> None:
    train = read(folder / "train.csv")
    indexes = [peer_indexes(folder / "train.csv", python)]
    for vintage in VINTAGES:
        known = train.filter(pl.col("sale_date") < vintage)
        indexes.append(own_indexes(hedona.Valuer(model).fit(known, price="sale_price"), vintage))
    compare(pl.concat(indexes), train, read(folder / "test.csv"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
