"""Sales chasing: valuing the homes that sold from their own prices, and the others in another way."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Tag
from hedona.core.spelling import spell
from hedona.metrics.accuracy import percentage_errors
from hedona.metrics.ratio_study import distances_from_median
from hedona.studies.audit.checks import FAIL, FALSE_ALARM_RATE, PASS, UNKNOWN, Check, percent_change
from hedona.studies.audit.sample import Roll, Sample
from hedona.valuation.market_index.index import YEAR
from hedona.valuation.screening.rough_prices import estimate_errors

NAME = "sales_chasing"
MIN_SALES_A_SIDE = 15
# Each side is the year next to the values' date, or this many sales if the year has fewer.
ENOUGH_SALES_A_SIDE = 200
# An honest model fits the sales that it learned from a little better, and sold homes differ a little from unsold.
MIN_SCATTER_RATIO = 1.25
MIN_LOG_SHIFT = 0.03
# The check makes up to four one-sided tests.
MAX_P_VALUE = FALSE_ALARM_RATE / 4


@dataclass(frozen=True)
class _Sign:
    """What one comparison showed."""

    is_found: bool
    words: str


def _tends_higher(first: Floats, second: Floats) -> bool:
    """Whether the first sample is significantly the higher, by the Mann-Whitney test with mid-ranks for ties."""
    ordered = np.sort(second)
    wins = (np.searchsorted(ordered, first, "left") + np.searchsorted(ordered, first, "right")).sum() / 2
    pairs = len(first) * len(second)
    deviation = np.sqrt(pairs * (len(first) + len(second) + 1) / 12)
    return bool(ndtr((pairs / 2 - wins) / deviation) < MAX_P_VALUE)


def _scatters_more(first: Floats, second: Floats) -> bool:
    return bool(np.median(first) > MIN_SCATTER_RATIO * np.median(second)) and _tends_higher(first, second)


def _nearest_in_time(days_away: Floats) -> Ints:
    """The rows of one side. `days_away` is negative or NaN for those that are not on it."""
    rows = np.flatnonzero(days_away >= 0)
    rows = rows[np.argsort(days_away[rows], kind="stable")]
    return rows[: max(int((days_away[rows] < YEAR).sum()), ENOUGH_SALES_A_SIDE)]


def just_before(days: Floats, day: float) -> Ints:
    """The sales that the valuer had freshest in mind."""
    return _nearest_in_time(day - 1 - np.floor(days))


def _before_and_after(sample: Sample, day: float | None) -> _Sign | None:
    """Honest values fit the sales just after their date about as well as those just before."""
    days = sample.sales.days
    if day is None or days is None:
        return None
    before = just_before(days, day)
    after = _nearest_in_time(np.floor(days) - day)
    if min(len(before), len(after)) < MIN_SALES_A_SIDE:
        return None
    # A price may have been copied as it was paid, or after an adjustment for time.
    as_paid = distances_from_median(np.log(sample.values[before] / sample.paid[before]))
    as_adjusted = distances_from_median(sample.log_ratios[before])
    scatter_before = min(as_paid, as_adjusted, key=lambda sizes: float(np.median(sizes)))
    scatter_after = distances_from_median(sample.log_ratios[after])
    words = (
        f"The typical ratio is {np.median(scatter_before):.1%} from the median in the {len(before):,} sales just before"
        f" the values' date, and {np.median(scatter_after):.1%} in the {len(after):,} just after."
    )
    misses = [percentage_errors(sample.paid[side], sample.values[side])["mdape"] for side in (before, after)]
    words += f" The values miss those prices, as paid, by {misses[0]:.1%} and {misses[1]:.1%}."
    return _Sign(_scatters_more(scatter_after, scatter_before), words)


def _sold_and_unsold(roll: Roll | None, seed: int) -> _Sign | None:
    """An honest value follows from the home in the same way whether or not the home has sold."""
    if roll is None or min(roll.is_sold.sum(), roll.is_unsold.sum()) < MIN_SALES_A_SIDE:
        return None
    # What only a sale has would tell the sold homes apart, and explain the difference away.
    homes = roll.homes.without([*roll.homes.of_modality("time"), *roll.homes.tagged(Tag.DEAL)])
    homes = homes.without(name for name, column in homes.columns.items() if column.missing[roll.is_unsold].all())
    if not homes.tagged(Tag.AREA):
        return None
    residuals = estimate_errors(replace(homes, prices=roll.values), np.ones(len(homes), bool), seed).residuals
    sold = residuals[roll.is_sold]
    unsold = residuals[roll.is_unsold]
    shift = float(np.median(sold) - np.median(unsold))
    sold_scatter = distances_from_median(sold)
    unsold_scatter = distances_from_median(unsold)
    is_shifted = abs(shift) >= MIN_LOG_SHIFT and (_tends_higher(sold, unsold) or _tends_higher(unsold, sold))
    words = (
        f"The {len(sold):,} homes that had just sold are valued {percent_change(shift)} than like unsold homes."
        f" Their values typically stray {np.median(sold_scatter):.1%} from those of like homes,"
        f" and the others' {np.median(unsold_scatter):.1%}."
    )
    return _Sign(is_shifted or _scatters_more(sold_scatter, unsold_scatter), words)


def sales_chasing(sample: Sample, roll: Roll | None, day: float | None, seed: int) -> Check:
    signs = [sign for sign in (_before_and_after(sample, day), _sold_and_unsold(roll, seed)) if sign is not None]
    if not signs:
        needs = f"sales on both sides of {spell('as_of')}, or a roll with the floor areas and values of unsold homes"
        return Check(NAME, UNKNOWN, f"This needs {needs}.")
    evidence = " ".join(sign.words for sign in sorted(signs, key=lambda sign: not sign.is_found))
    if any(sign.is_found for sign in signs):
        return Check(NAME, FAIL, f"Homes that had sold seem to have been valued from their own prices. {evidence}")
    return Check(NAME, PASS, evidence)
