"""Kinds of row that a category sets apart by their prices: rents among sales, and deeds that are no market sales."""

from collections.abc import Collection, Mapping

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.preprocessing.attributes import UNSEEN, category_codes, common_levels
from hedona.records.grouping import first_alike
from hedona.records.reasons import NO_HOME
from hedona.valuation.screening.rough_prices import Errors

OTHER_KIND = "of a kind with prices on another scale, and too rare to learn"

MAX_LEVELS = 12
MIN_SALES_OF_KIND = 20  # fewer cannot be screened among themselves, nor learned
OTHER_SCALE = np.log(15)  # a year's rent is a twentieth of a price or less; no kind of home is that much cheaper
MIN_DISTINCT_PRICES = 10  # token sums are few...
MAX_SHARE_AT_ONE_PRICE = 0.3  # ...and one of them is usual
MIN_ROWS_OF_KIND = 3
MIN_SHARE_OFF_SCALE = 0.8
MIN_VARIETY = 0.7  # distinct prices as a share of the rows: gifts repeat a few sums

# A kind of deed is not of the market where many of its prices are far off, and several times as many as usual.
FAR_OFF = np.log(1.5)
FAR_OFF_IN_SPREADS = 3
MIN_SHARE_FAR_OFF = 0.15
MIN_TIMES_USUAL_SHARE = 4


def price_scales(sales: Homes) -> Ints:
    """A number for each sale, which differs where a category puts it on another scale of prices, as rents are."""
    log_prices = sales.log_prices
    scales = [np.zeros(len(sales), int)]
    for name in _kind_columns(sales):
        labels = _labels(sales.columns[name])
        levels = common_levels(labels, MAX_LEVELS, MIN_SALES_OF_KIND)
        codes = category_codes(labels, levels)
        medians = {code: _median_unless_tokens(log_prices[codes == code]) for code in range(len(levels))}
        known = {code: median for code, median in medians.items() if median is not None}
        if len(known) > 1:
            usual = next(iter(known.values()))
            apart = [code for code, median in known.items() if abs(median - usual) > OTHER_SCALE]
            scales.append(np.where(np.isin(codes, apart), codes + 1, 0))
    return first_alike(*scales)


def _median_unless_tokens(log_prices: Floats) -> float | None:
    counts = pl.Series(log_prices).unique_counts().to_numpy()
    if len(counts) < MIN_DISTINCT_PRICES or counts.max() > MAX_SHARE_AT_ONE_PRICE * len(log_prices):
        return None
    return float(np.median(log_prices))


def kinds_too_rare(sales: Homes, is_off_scale: Bools) -> Array:
    """For each sale, a reason if nearly all of its kind are off the scale: a few rents are not so many slips."""
    reasons = np.full(len(sales), None, object)
    if is_off_scale.sum() < MIN_ROWS_OF_KIND:
        return reasons
    for name in _kind_columns(sales):
        labels = _labels(sales.columns[name])
        for level in common_levels(labels[is_off_scale], MAX_LEVELS, MIN_ROWS_OF_KIND):
            has_level = labels == level
            are_varied = len(np.unique(sales.log_prices[has_level])) > MIN_VARIETY * has_level.sum()
            if level is not None and are_varied and is_off_scale[has_level].mean() >= MIN_SHARE_OFF_SCALE:
                reasons[has_level] = f"{OTHER_KIND} ({name}: {level})"
    return reasons


def _kind_columns(sales: Homes) -> list[str]:
    """The categories, and the answers of yes or no, that could name a kind of row. A cheap district is no kind."""
    names = [name for name, column in sales.of_kind(Kind.CATEGORY).items() if column.modality != "location"]
    for name, column in sales.of_kind(Kind.NUMBER).items():
        if (column.missing | (column.values == 0) | (column.values == 1)).all():
            names.append(name)
    return names


def _labels(column: Column) -> Array:
    if column.kind is Kind.CATEGORY:
        return column.values
    return np.array(["no", "yes", None], object)[np.where(column.missing, 2, column.values != 0)]


def kinds_left_out(sales: Homes, excluded: Homes, reasons: Array) -> dict[str, set[str]]:
    """By column, the levels that were left out as a kind, such as shops or a few rents, and that no sale has."""
    as_a_kind = np.array([reason == NO_HOME or reason.startswith(OTHER_KIND) for reason in reasons], bool)
    kinds = {}
    for name in _kind_columns(sales) if as_a_kind.any() else ():
        levels = set(_labels(excluded.columns[name])[as_a_kind]) - set(_labels(sales.columns[name])) - {None}
        if levels:
            kinds[name] = levels
    return kinds


def is_of_kind(homes: Homes, kinds: Mapping[str, Collection[str]]) -> Bools:
    """The homes that have one of the levels of `kinds_left_out`. The sales say nothing of their worth."""
    found = np.zeros(len(homes), bool)
    for name, levels in kinds.items():
        found |= category_codes(_labels(homes.columns[name]), list(levels)) != UNSEEN
    return found


def erratic_deals(sales: Homes, counted: Bools, errors: Errors) -> Array:
    """For each sale, a reason if it is of a kind of deed whose prices do not follow the homes, or else None."""
    reasons = np.full(len(sales), None, object)
    is_far_off = np.abs(errors.residuals) > errors.at_least(FAR_OFF, FAR_OFF_IN_SPREADS)
    for name, column in sales.tagged(Tag.DEAL).items():
        if column.kind is not Kind.CATEGORY:
            continue
        levels = common_levels(column.values[counted], least_count=MIN_SALES_OF_KIND)
        codes = category_codes(column.values, levels)
        shares = [is_far_off[counted & (codes == code)].mean() for code in range(len(levels))]
        for code, level in enumerate(levels):
            if shares[code] >= max(MIN_SHARE_FAR_OFF, MIN_TIMES_USUAL_SHARE * shares[0]) and code > 0:
                reasons[codes == code] = f"a kind of deed with erratic prices ({name}: {level or 'blank'})"
    return reasons
