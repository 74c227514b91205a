"""A premium from homes that resold after their rating changed, where all that lasts of a home cancels out."""

from dataclasses import dataclass

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Homes, Tag
from hedona.studies.green.clustered_ols import ClusteredOls, effective_areas
from hedona.studies.green.specification import MIN_AREAS

# With fewer, the estimate would rest on a few renovations.
MIN_CHANGED = 20
# Two records of a home within three months are more likely one deal, or one listing, than a resale.
MIN_DAYS_HELD = 90
# The market's path between the sales bends about twice a year, where the pairs are enough to follow it.
DAYS_A_BEND = 182
PAIRS_A_BEND = 20


@dataclass(frozen=True)
class Resales:
    """The number of resales at another rating, and the effect of one step, if they are enough to tell."""

    changed: int
    effect: ClusteredOls | None = None


def _pairs(sales: Homes, days: Floats, steps: Floats) -> tuple[Ints, Ints, Ints]:
    """The rows of each earlier and next sale of one home, and that home's number."""
    names = sales.ids if sales.property_ids is None else sales.property_ids
    if names is None:
        return np.empty(0, int), np.empty(0, int), np.empty(0, int)
    rows = np.flatnonzero(np.not_equal(names, np.array(None)) & ~np.isnan(days) & ~np.isnan(steps))
    homes = np.unique(names[rows].astype(str), return_inverse=True)[1]
    order = np.lexsort([days[rows], homes])
    rows = rows[order]
    homes = homes[order]
    is_resale = (np.diff(homes) == 0) & (np.diff(days[rows]) >= MIN_DAYS_HELD)
    return rows[:-1][is_resale], rows[1:][is_resale], homes[1:][is_resale]


def _other_changes(sales: Homes, days: Floats, earlier: Ints, later: Ints) -> Floats:
    """What else moved between two sales: the market, and the floor area. The constant is the gain of any resale."""
    first = days[earlier].min()
    last = days[later].max()
    bends = max(min(int((last - first) / DAYS_A_BEND), len(earlier) // PAIRS_A_BEND), 1)
    knots = np.linspace(first, last, bends, endpoint=False)
    days_past_knots = np.maximum(days[later, None] - knots, 0) - np.maximum(days[earlier, None] - knots, 0)
    growth = [np.log(area.values[later] / area.values[earlier]) for area in sales.tagged(Tag.AREA).values()]
    return np.column_stack([np.ones(len(earlier)), days_past_knots / DAYS_A_BEND, *np.nan_to_num(growth)])


def from_resales(sales: Homes, steps: Floats) -> Resales:
    """The change in log price against the change in rating. Resales at the same rating show what the market did."""
    days = sales.days
    if days is None:
        return Resales(0)
    earlier, later, homes = _pairs(sales, days, steps)
    moves = steps[later] - steps[earlier]
    changed = int(np.count_nonzero(moves))
    if changed < MIN_CHANGED:
        return Resales(changed)
    others = _other_changes(sales, days, earlier, later)
    both = np.column_stack([moves, sales.log_prices[later] - sales.log_prices[earlier]])
    moves_left, gains_left = (both - others @ np.linalg.lstsq(others, both)[0]).T
    if np.allclose(moves_left, 0) or effective_areas(moves_left**2, homes) < MIN_AREAS:
        return Resales(changed)
    return Resales(changed, ClusteredOls.fit(moves_left, gains_left, homes))
