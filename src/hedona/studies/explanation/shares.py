"""Each source's and each modality's share of a market's Shapley values."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Floats
from hedona.core.homes import Column, Kind
from hedona.preprocessing.scaling import RankScaler
from hedona.valuation.shapley.drivers import Drivers

# A weaker rank correlation between a number and its Shapley values is called mixed.
CLEAR_CORRELATION = 0.3


def _percent_of_total(name: str) -> pl.Expr:
    return (100 * pl.col(name) / pl.col(name).sum()).fill_nan(None)


def _with_shares(means: pl.DataFrame) -> pl.DataFrame:
    return means.select(
        pl.col(pl.String),
        _percent_of_total("mean_abs_log").alias("share_pct"),
        "mean_abs_log",
        "mean_log",
        _percent_of_total("mean_log").alias("signed_share_pct"),
    ).sort("share_pct", descending=True, maintain_order=True)


def source_shares(drivers: Drivers, rows: Array | slice = slice(None)) -> pl.DataFrame:
    """`signed_share_pct` is the green value paper's sum, in which effects of opposite sign cancel."""
    log = drivers.log[rows]
    names = {"source": drivers.sources, "modality": drivers.modalities}
    return _with_shares(pl.DataFrame(names | {"mean_abs_log": np.abs(log).mean(axis=0), "mean_log": log.mean(axis=0)}))


def modality_shares(drivers: Drivers, rows: Array | slice = slice(None)) -> pl.DataFrame:
    """A modality's share is the sum of its sources'."""
    by_modality = source_shares(drivers, rows).group_by("modality", maintain_order=True)
    return _with_shares(by_modality.agg(pl.sum("mean_abs_log", "mean_log")))


def shares_by(drivers: Drivers, header: str, labels: Array, order: Sequence[str]) -> pl.DataFrame:
    """The modalities' shares among the homes with each label."""
    parts = []
    for label in order:
        rows = labels == label
        if rows.any():
            group = [pl.lit(label).alias(header), pl.lit(int(rows.sum())).alias("homes")]
            parts.append(modality_shares(drivers, rows).select(*group, "modality", "share_pct"))
    return pl.concat(parts)


def direction(columns: list[Column], log: Floats) -> str | None:
    """Which way a source moves values, if it is one number or a date."""
    if len(columns) > 1 or columns[0].kind not in (Kind.NUMBER, Kind.DATE):
        return None
    known = ~columns[0].missing
    values = columns[0].values[known]
    log = log[known]
    if len(values) < 3 or not np.ptp(values) or not np.ptp(log):
        return None
    correlation = np.corrcoef(RankScaler.fit(values).transform(values), log)[0, 1]
    if abs(correlation) < CLEAR_CORRELATION:
        return "mixed"
    return "higher raises value" if correlation > 0 else "higher lowers value"


def stability(runs: Sequence[Drivers]) -> pl.DataFrame:
    """How the shares vary between fits that differ only in their seed."""
    shares = pl.concat(
        of(run).select(pl.lit(kind).alias("kind"), pl.col(kind).alias("name"), "share_pct")
        for kind, of in (("modality", modality_shares), ("source", source_shares))
        for run in runs
    )
    share = pl.col("share_pct")
    return shares.group_by("kind", "name", maintain_order=True).agg(
        seeds=pl.len(), mean_share_pct=share.mean(), sd_pct=share.std(), min_pct=share.min(), max_pct=share.max()
    )
