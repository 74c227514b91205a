"""Estimates laid out as the tables that users get."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Floats
from hedona.studies.green.clustered_ols import ClusteredOls, figures, holm, verdict
from hedona.studies.green.levels import Levels
from hedona.studies.green.partially_linear import PartiallyLinearModel
from hedona.studies.tiers import TIERS

# A placebo fails on stronger evidence than a premium needs, so that few fail by chance.
PLACEBO_FAILS = 0.01


def _intervals(estimates: Sequence[ClusteredOls | None]) -> Floats:
    return np.hstack([np.full((3, 1), np.nan) if each is None else each.interval() for each in estimates])


def _median_price(log_prices: Floats) -> float:
    return float(np.exp(np.median(log_prices))) if len(log_prices) else np.nan


def adjusted_p_values(comparisons: Sequence[PartiallyLinearModel]) -> Floats:
    """NaN for an attribute that could not be tested."""
    p_values = np.array([each.premium.p_value() if each.premium else np.nan for each in comparisons])
    tested = ~np.isnan(p_values)
    p_values[tested] = holm(p_values[tested])
    return p_values


def premiums(comparisons: Sequence[PartiallyLinearModel]) -> pl.DataFrame:
    estimates = [each.premium for each in comparisons]
    p_values = adjusted_p_values(comparisons)
    placebos = [each.placebo() if each.premium else None for each in comparisons]
    found = figures(_intervals(estimates), np.array([_median_price(each.log_prices) for each in comparisons]))
    columns = {
        "attribute": [each.attribute.name for each in comparisons],
        **{name: found.pop(name) for name in ("premium_pct", "low_pct", "high_pct")},
        "n": [len(each.rows) for each in comparisons],
        "per": [each.attribute.per for each in comparisons],
        **found,
        "verdict": list(map(verdict, estimates, p_values)),
        "p_adjusted": p_values,
        "areas": [int(each.areas.labels.max()) + 1 for each in comparisons],
        "location_control": [each.areas.description for each in comparisons],
        "variation_left_pct": [round(100 * each.variation_left, 1) for each in comparisons],
        "overlap_pct": [round(100 * each.overlap(), 1) if each.premium else np.nan for each in comparisons],
        **dict(
            zip(
                ("placebo_pct", "placebo_low_pct", "placebo_high_pct"),
                figures(_intervals(placebos)).values(),
                strict=True,
            )
        ),
        "placebo": [
            None if each is None else "failed" if each.p_value() < PLACEBO_FAILS else "passed" for each in placebos
        ],
        "kept_out": ["; ".join(each.kept_out) or None for each in comparisons],
    }
    return pl.DataFrame(columns, schema_overrides={"placebo": pl.String, "kept_out": pl.String}).fill_nan(None)


def methods(comparison: PartiallyLinearModel) -> pl.DataFrame:
    """The simpler methods are shown even where the careful one cannot tell, since they are what others will quote."""
    estimates = {
        "raw gap": comparison.raw_gap(),
        "hedonic regression": comparison.hedonic(),
        "double machine learning": comparison.premium,
    }
    names = {"attribute": comparison.attribute.name, "method": list(estimates)}
    return pl.DataFrame(names | figures(_intervals(list(estimates.values()))))


def tiers(comparison: PartiallyLinearModel, tier_of_sales: Array) -> pl.DataFrame:
    chosen = [tier_of_sales == tier for tier in TIERS]
    log_prices = [comparison.log_prices[rows[comparison.rows]] for rows in chosen]
    logs = _intervals([comparison.premium_among(rows) for rows in chosen])
    names = {"attribute": comparison.attribute.name, "tier": TIERS, "n": list(map(len, log_prices))}
    return pl.DataFrame(names | figures(logs, np.array(list(map(_median_price, log_prices)))))


def levels(comparison: PartiallyLinearModel, found: Levels) -> pl.DataFrame:
    """A level with few sales keeps its row, without figures."""
    attribute = comparison.attribute
    ranks = sorted(found.ranks)
    counts = dict(zip(found.ranks, found.counts, strict=True))
    logs = np.where(np.isin(ranks, found.common), found.effects.interval(found.weights(ranks)), np.nan)
    price = _median_price(comparison.log_prices[comparison.steps == found.ranks[0]])
    return pl.DataFrame(
        {"attribute": attribute.name, "level": [attribute.levels[rank] for rank in ranks]}
        | {"n": [counts[rank] for rank in ranks], **figures(logs, price), "reference": attribute.levels[found.ranks[0]]}
    )
