"""Watching a model or an AVM in use: how it does by confidence and by month, what has drifted, and when to refit."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import bdtr

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.metrics.accuracy import percentage_errors, range_quality
from hedona.metrics.drift import population_stability
from hedona.studies.audit.checks import FAIL, FALSE_ALARM_RATE, PASS, UNKNOWN, Check, verdict_of
from hedona.studies.audit.sample import Sample
from hedona.studies.audit.strata import ALL, Row, calendar_segments
from hedona.studies.districts import groups_of
from hedona.studies.evaluation.segments import Segments
from hedona.studies.green.clustered_ols import holm
from hedona.valuation.price_model import PriceModel
from hedona.valuation.valuations import CONFIDENCES

CONFIDENCE = "confidence"
MONTH = "month"
# A value this far over the price is what a lender loses money on.
FAR_TOO_HIGH = 0.2
# The checks judge the latest quarter, or this many sales if it has fewer.
RECENT_DAYS = 91
ENOUGH_RECENT_SALES = 200
MIN_SALES = 30
# What a model in use is allowed: a median error either way, a shortfall of coverage, and a growth of its errors.
MAX_BIAS = 0.03
MAX_COVERAGE_SHORTFALL = 0.03
MAX_ERROR_GROWTH = 1.2
# Lenders' rule of thumb for a large shift in an input.
MAX_PSI = 0.25
DRIFT_BINS = 10


@dataclass(frozen=True)
class Baseline:
    """What recent sales are compared with: a model's own sales and held-out error, or an AVM's earlier ones."""

    name: str
    sales: Homes
    mdape: float

    @classmethod
    def of_model(cls, model: PriceModel) -> Self:
        prices = np.exp(model.sales.log_prices)
        held_out = percentage_errors(prices, prices * np.exp(-model.errors))
        return cls("the model's own sales", model.sales, held_out["mdape"])


def _performance(sample: Sample) -> Row:
    valued = sample.take(sample.estimates.is_given)
    row: Row = {"n": len(sample), "hit_rate": len(valued) / len(sample)}
    if not len(valued):
        return row
    row |= percentage_errors(valued.prices, valued.values)
    row["over_20"] = float((valued.values > (1 + FAR_TOO_HIGH) * valued.prices).mean())
    ranged = _with_ranges(valued)
    if ranged is not None:
        row |= range_quality(*ranged)
    return row


def _with_ranges(valued: Sample) -> tuple[Floats, Floats, Floats, Floats] | None:
    """The prices, values, lows and highs of the sales that have a range, if any has."""
    low = valued.estimates.low
    high = valued.estimates.high
    if low is None or high is None or np.isnan(low + high).all():
        return None
    known = ~np.isnan(low + high)
    return valued.prices[known], valued.values[known], low[known], high[known]


def _confidence_bands(sample: Sample) -> Segments | None:
    """The estimates' own grades, or else bands by the width of their ranges."""
    estimates = sample.estimates
    if estimates.confidence is not None:
        kind = Kind.CATEGORY if estimates.confidence.dtype == object else Kind.NUMBER
        return groups_of(Column(kind, estimates.confidence))
    if estimates.low is None or estimates.high is None:
        return None
    widths = (estimates.high - estimates.low) / np.where(estimates.is_given, estimates.values, np.nan)
    if np.isnan(widths).all():
        return None
    names = ["narrowest third", "middle third", "widest third"]
    return Segments.cut(widths, np.nanquantile(widths, [1 / 3, 2 / 3]), names)


def performance_rows(sample: Sample) -> list[Row]:
    """For all the sales, valued or not, then by confidence band and by month."""
    days = sample.sales.days
    months = None if days is None or np.isnan(days).all() else calendar_segments(days, "M")
    rows = [{"by": ALL, "group": ALL} | _performance(sample)]
    for by, segments in ((CONFIDENCE, _confidence_bands(sample)), (MONTH, months)):
        if segments is not None:
            found = [
                {"by": by, "group": segments.names[place]} | _performance(sample.take(segments.places == place))
                for place in np.unique(segments.places)
            ]
            rows += sorted(found, key=_rank_of_grade)
    return rows


def _rank_of_grade(row: Row) -> int:
    return CONFIDENCES.index(row["group"]) if row["group"] in CONFIDENCES else len(CONFIDENCES)


def recent_rows(sample: Sample) -> Ints:
    """The latest sales. Without dates, all are."""
    days = sample.sales.days
    if days is None or np.isnan(days).all():
        return np.arange(len(sample))
    dated = np.flatnonzero(~np.isnan(days))
    latest_first = dated[np.argsort(-days[dated], kind="stable")]
    in_quarter = int((days > np.nanmax(days) - RECENT_DAYS).sum())
    return np.sort(latest_first[: max(in_quarter, ENOUGH_RECENT_SALES)])


def earlier_baseline(valued: Sample) -> Baseline | None:
    """An AVM's own sales before the recent ones, if there are enough."""
    earlier = valued.take(np.setdiff1d(np.arange(len(valued)), recent_rows(valued)))
    if len(earlier) < ENOUGH_RECENT_SALES:
        return None
    return Baseline("the earlier sales", earlier.sales, percentage_errors(earlier.prices, earlier.values)["mdape"])


def _bins(column: Column, earlier: Column) -> Ints:
    """Deciles of the earlier numbers, or the commonest earlier categories and the rest. Missing is a bin too."""
    known = earlier.values[~earlier.missing]
    if column.kind is Kind.NUMBER:
        edges = np.unique(np.quantile(known, np.arange(1, DRIFT_BINS) / DRIFT_BINS)) if len(known) else np.empty(0)
        # A value on an edge has its own bin, so that a column of 0 and 1 has two.
        bins = np.searchsorted(edges, column.values, "left") + np.searchsorted(edges, column.values, "right")
    else:
        common = {level: place for place, (level, _) in enumerate(Counter(known).most_common(DRIFT_BINS))}
        bins = np.array([common.get(level, DRIFT_BINS) for level in column.values], int)
    return np.where(column.missing, -1, bins)


def drift_rows(recent: Homes, baseline: Baseline) -> list[Row]:
    """Each input's shift from the baseline, largest first. What moves with the date is left out."""
    rows: list[Row] = []
    for name, column in recent.columns.items():
        # The rungs of an address would only repeat the column that they come from.
        is_rung = column.modality == "location" and name.startswith("@")
        # Homes are valued as ordinary sales, so the kind of deal is no input.
        is_input = column.modality != "time" and Tag.DEAL not in column.tags
        if column.kind in (Kind.NUMBER, Kind.CATEGORY) and is_input and not is_rung:
            earlier = baseline.sales.columns[name]
            psi, p_value = population_stability(_bins(earlier, earlier), _bins(column, earlier))
            missing = {"missing_before": float(earlier.missing.mean()), "missing_now": float(column.missing.mean())}
            rows.append({"column": name.removeprefix("@"), "psi": psi, "p_value": p_value} | missing)
    for row, p_value in zip(rows, holm(np.array([row["p_value"] for row in rows])), strict=True):
        row |= {"p_value": float(p_value), "drifted": bool(p_value < FALSE_ALARM_RATE and row["psi"] > MAX_PSI)}
    return sorted(rows, key=lambda row: -row["psi"])


def _too_few(hits: int, count: int, share: float) -> bool:
    """Whether so few hits are unlikely at this true share, by the binomial test."""
    return bool(bdtr(hits, count, share) < FALSE_ALARM_RATE)


def _bias(recent: Sample) -> Check:
    errors = recent.values / recent.prices - 1
    on_the_near_side = min(int((errors <= MAX_BIAS).sum()), int((errors >= -MAX_BIAS).sum()))
    bias = percentage_errors(recent.prices, recent.values)["bias"]
    finding = (
        f"In the latest {len(recent):,} sales the typical value is {abs(bias):.1%} too {'high' if bias > 0 else 'low'}."
    )
    return Check("bias", verdict_of(_too_few(on_the_near_side, len(recent), 0.5)), finding)


def _coverage(recent: Sample, level: float) -> Check:
    ranged = _with_ranges(recent)
    if ranged is None:
        return Check("coverage", UNKNOWN, "The latest values have no ranges.")
    count = len(ranged[0])
    coverage = range_quality(*ranged)["coverage"]
    fails = _too_few(round(coverage * count), count, max(level - MAX_COVERAGE_SHORTFALL, 0))
    return Check("coverage", verdict_of(fails), f"The {level:.0%} ranges hold {coverage:.1%} of the latest prices.")


def _accuracy(recent: Sample, baseline: Baseline | None) -> Check:
    if baseline is None:
        return Check("accuracy", UNKNOWN, "There are too few earlier sales to compare with.")
    sizes = np.abs(recent.values / recent.prices - 1)
    fails = _too_few(int((sizes <= MAX_ERROR_GROWTH * baseline.mdape).sum()), len(recent), 0.5)
    finding = (
        f"The median error is {np.median(sizes):.1%} in the latest sales, and {baseline.mdape:.1%} in {baseline.name}."
    )
    return Check("accuracy", verdict_of(fails), finding)


def _drift(rows: list[Row], baseline: Baseline | None) -> Check:
    if baseline is None or not rows:
        return Check("drift", UNKNOWN, "There are no earlier inputs to compare with.")
    drifted = [row["column"] for row in rows if row["drifted"]]
    if drifted:
        return Check("drift", FAIL, f"These inputs have shifted from {baseline.name}: {', '.join(drifted)}.")
    return Check("drift", PASS, f"None of {len(rows)} inputs has shifted far from {baseline.name}.")


def _refit(checks: list[Check]) -> Check:
    """Drift alone is a reason to look at the data. The values may still be right."""
    faults = {"bias": "are biased", "coverage": "have ranges that are too narrow", "accuracy": "have lost accuracy"}
    found = [faults[each.check] for each in checks if each.verdict == FAIL and each.check in faults]
    if found:
        return Check("refit", FAIL, f"Refit now: the latest values {' and '.join(found)}.")
    return Check("refit", PASS, "Nothing in the latest sales calls for a refit.")


def monitor(valued: Sample, baseline: Baseline | None, level: float) -> tuple[list[Check], list[Row]]:
    """The checks on the latest sales, and the table of drift."""
    recent = valued.take(recent_rows(valued))
    if len(recent) < MIN_SALES:
        names = ("bias", "coverage", "accuracy", "drift", "refit")
        return [Check(name, UNKNOWN, f"This needs at least {MIN_SALES} sales.") for name in names], []
    drift = [] if baseline is None else drift_rows(recent.sales, baseline)
    checks = [_bias(recent), _coverage(recent, level), _accuracy(recent, baseline), _drift(drift, baseline)]
    return [*checks, _refit(checks)], drift
