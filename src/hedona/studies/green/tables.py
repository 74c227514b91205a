"""Estimates laid out as the tables that users get."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Bools, Floats
from hedona.studies.evaluation.segments import Segments
from hedona.studies.green.clustered_ols import ClusteredOls, figures, holm, p_of_difference
from hedona.studies.green.partially_linear import PartiallyLinearModel
from hedona.studies.green.premium import Premium, verdict
from hedona.studies.green.resales import Resales
from hedona.studies.green.sensitivity import robustness, strongest_control
from hedona.studies.green.what_if import Retrofit
from hedona.studies.tiers import TIERS

# A placebo fails on stronger evidence than a premium needs, so that few fail by chance.
PLACEBO_FAILS = 0.01
THIS_ESTIMATE = "double machine learning"
RESALES = "resales"
_TEXT_COLUMNS = ("placebo", "kept_out", "not_controlled", "strongest_control")


def _intervals(estimates: Sequence[Premium | ClusteredOls | None]) -> Floats:
    return np.hstack([np.full((3, 1), np.nan) if each is None else each.interval() for each in estimates])


def _median_price(log_prices: Floats) -> float:
    return float(np.exp(np.median(log_prices))) if len(log_prices) else np.nan


def adjusted_p_values(comparisons: Sequence[PartiallyLinearModel]) -> Floats:
    """NaN for an attribute that could not be tested, or whose sales have no place."""
    p_values = np.array(
        [each.premium.p_value() if each.premium and each.areas.absorbed else np.nan for each in comparisons]
    )
    tested = ~np.isnan(p_values)
    p_values[tested] = holm(p_values[tested])
    return p_values


def _checks(comparison: PartiallyLinearModel) -> dict[str, Any]:
    """Those that need a premium are NaN or None without one."""
    placebo = None
    outcome = None
    overlap = np.nan
    erased_at = np.nan
    strongest: tuple[str | None, float] = (None, np.nan)
    if comparison.premium:
        placebo = comparison.placebo()
        outcome = "failed" if placebo.p_value() < PLACEBO_FAILS else "passed"
        overlap = comparison.overlap()
        erased_at = robustness(comparison.residuals.steps, comparison.residuals.log_prices)
        strongest = strongest_control(comparison)
    placebo_pct, placebo_low_pct, placebo_high_pct = (each[0] for each in figures(_intervals([placebo])).values())
    return {
        "areas": comparison.areas.count if comparison.areas.absorbed else 0,
        "location_control": comparison.areas.description,
        "variation_left_pct": round(100 * comparison.variation_left, 1),
        "overlap_pct": round(100 * overlap, 1),
        "placebo_pct": placebo_pct,
        "placebo_low_pct": placebo_low_pct,
        "placebo_high_pct": placebo_high_pct,
        "placebo": outcome,
        "kept_out": "; ".join(comparison.kept_out) or None,
        "not_controlled": "; ".join(comparison.not_controlled) or None,
        "robustness_pct": round(100 * erased_at, 1),
        "strongest_control": strongest[0],
        "strongest_control_pct": round(100 * strongest[1], 1),
        "unplaced": comparison.unplaced,
    }


def premiums(comparisons: Sequence[PartiallyLinearModel]) -> pl.DataFrame:
    p_values = adjusted_p_values(comparisons)
    prices = np.array([_median_price(each.log_prices) for each in comparisons])
    found = figures(_intervals([each.premium for each in comparisons]), prices)
    columns = {
        "attribute": [each.attribute.name for each in comparisons],
        **{name: found.pop(name) for name in ("premium_pct", "low_pct", "high_pct")},
        "n": [len(each.rows) for each in comparisons],
        "per": [each.attribute.per for each in comparisons],
        **found,
        "verdict": [
            verdict(each.premium, p_value, each.areas.absorbed)
            for each, p_value in zip(comparisons, p_values, strict=True)
        ],
        "p_adjusted": p_values,
    }
    types = dict.fromkeys(_TEXT_COLUMNS, pl.String) | dict.fromkeys(
        ("placebo_pct", "placebo_low_pct", "placebo_high_pct"), pl.Float64
    )
    checks = pl.DataFrame([_checks(each) for each in comparisons], schema_overrides=types)
    return pl.DataFrame(columns).hstack(checks).fill_nan(None)


def _estimates(attribute: str, kind: str, estimates: Mapping[str, Premium | ClusteredOls | None]) -> pl.DataFrame:
    return pl.DataFrame({"attribute": attribute, kind: list(estimates)} | figures(_intervals(list(estimates.values()))))


def methods(comparison: PartiallyLinearModel, resales: Resales) -> pl.DataFrame:
    """The simpler methods are shown even where the careful one cannot tell, since they are what others will quote."""
    estimates: dict[str, Premium | ClusteredOls | None] = {
        "raw gap": comparison.raw_gap(),
        "hedonic regression": comparison.hedonic(),
        THIS_ESTIMATE: comparison.premium,
    }
    counts = [len(comparison.rows)] * len(estimates)
    if resales.effect:
        estimates[RESALES] = resales.effect
        counts.append(resales.changed)
    return _estimates(comparison.attribute.name, "method", estimates).with_columns(n=pl.Series(counts))


def specifications(attribute: str, premium: Premium) -> pl.DataFrame:
    """Each with the interval of its own sampling error alone."""
    return _estimates(attribute, "specification", premium.specifications)


def _among(comparison: PartiallyLinearModel, kind: str, groups: Mapping[str, Bools]) -> pl.DataFrame:
    log_prices = [comparison.log_prices[rows] for rows in groups.values()]
    estimates = comparison.premiums_by_group(list(groups.values()))
    names = {"attribute": comparison.attribute.name, kind: list(groups), "n": list(map(len, log_prices))}
    prices = np.array(list(map(_median_price, log_prices)))
    return pl.DataFrame(names | figures(_intervals(estimates), prices))


def tiers(comparison: PartiallyLinearModel, tier_of_sales: Array) -> pl.DataFrame:
    return _among(comparison, "tier", {tier: tier_of_sales[comparison.rows] == tier for tier in TIERS})


def by_group(comparison: PartiallyLinearModel, column: str, segments: Segments) -> pl.DataFrame:
    """A row a group. `p_difference` is the same on all, and tests the groups that have a premium."""
    places = segments.places[comparison.rows]
    groups = {segments.names[place]: places == place for place in np.unique(places)}
    table = _among(comparison, "group", groups)
    # If the groups are alike, their plain slopes are unbiased and all but independent, which is what the test needs.
    measured = compress(groups.values(), table["premium_pct"].is_not_null())
    slopes = list(filter(None, map(comparison.residuals.effect_among, measured)))
    p_value = p_of_difference(slopes) if len(slopes) > 1 and comparison.areas.absorbed else None
    table = table.with_columns(p_difference=pl.lit(p_value, pl.Float64))
    return table.insert_column(1, pl.Series("by", [column] * len(table)))


def _level_price(comparison: PartiallyLinearModel, rank: float) -> float:
    return _median_price(comparison.log_prices[comparison.steps == rank])


def levels(comparison: PartiallyLinearModel, retrofit: Retrofit) -> pl.DataFrame:
    """Each level that sales have, against the commonest."""
    ranks = np.flatnonzero(retrofit.counts)
    commonest = float(np.argmax(retrofit.counts))
    references = np.full(len(ranks), commonest)
    moves = retrofit.moves(references, ranks.astype(float), _level_price(comparison, commonest), "premium")
    return moves.select(
        pl.lit(retrofit.attribute).alias("attribute"),
        pl.col("to").alias("level"),
        pl.Series("n", np.array(retrofit.counts)[ranks]),
        pl.exclude("from", "to", "basis"),
        pl.col("from").alias("reference"),
        "basis",
    )


def steps(comparison: PartiallyLinearModel, retrofit: Retrofit) -> pl.DataFrame:
    """From each level that sales have to the next, with money on the median price at the lower one."""
    ranks = np.flatnonzero(retrofit.counts).astype(float)
    prices = np.array([_level_price(comparison, rank) for rank in ranks[:-1]])
    moves = retrofit.moves(ranks[:-1], ranks[1:], prices, "premium")
    return moves.select(pl.lit(retrofit.attribute).alias("attribute"), pl.all())
