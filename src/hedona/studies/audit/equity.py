"""Fairness among homes of one value: whether like homes fare alike, and whether any group fares worse."""

from collections.abc import Sequence

import numpy as np
from scipy.special import bdtr

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.core.spelling import spell
from hedona.metrics.ratio_study import COD_LIMITS
from hedona.metrics.significance import block_interval
from hedona.metrics.splits import spatial_blocks
from hedona.preprocessing.design_matrix import DesignEncoder
from hedona.studies.audit.checks import FAIL, FALSE_ALARM_RATE, PASS, UNKNOWN, Check, percent_change
from hedona.studies.audit.sample import Sample
from hedona.studies.audit.strata import MIN_SALES_A_STRATUM, Row, pooled
from hedona.studies.districts import districts_of, groups_of
from hedona.studies.evaluation.segments import OTHERS
from hedona.studies.green.clustered_ols import ClusteredOls, holm

# A set of like homes has at least this many sales, and a neighbourhood this many.
LIKE_HOMES = 25
NEIGHBOURS = 12
# The standard asks each group's level to be within 5% of the whole's.
MAX_LEVEL_GAP = 0.05
# A smaller disparity is within what the controls for value and place may leave behind.
MIN_LOG_DISPARITY = 0.02
VALUE_KNOTS = 5
# A group that value and place all but identify cannot be told apart from them.
MIN_VARIATION_LEFT = 0.05
MIN_CLUSTERS = 5


def _halve(groups: Ints, axes: Sequence[Floats], min_size: int) -> Ints:
    """Split each group at its median on each axis in turn, for as long as both halves keep `min_size` homes."""
    groups = groups.copy()
    axes = [np.nan_to_num(axis, nan=np.inf) for axis in axes]
    waiting = [(rows, 0) for rows in _members(groups)]
    count = groups.max() + 1
    while waiting:
        rows, turn = waiting.pop()
        for step in range(turn, turn + len(axes)):
            along = axes[step % len(axes)][rows]
            is_upper = along >= np.quantile(along, 0.5, method="higher")
            if min_size <= is_upper.sum() <= len(rows) - min_size:
                groups[rows[is_upper]] = count
                count += 1
                waiting += [(rows[is_upper], step + 1), (rows[~is_upper], step + 1)]
                break
    return np.unique(groups, return_inverse=True)[1]


def _members(groups: Ints) -> list[Ints]:
    """The rows of each group that has any."""
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)


def _alike(sales: Homes, traits: Sequence[Floats], min_size: int) -> Ints:
    """Sets of homes that are near each other and alike in the traits. Without coordinates, near is in one district."""
    plane = sales.plane()
    districts = districts_of(sales, min_size) if plane is None else None
    groups = np.zeros(len(sales), int) if districts is None else pooled(districts).places
    return _halve(groups, [*traits, *([] if plane is None else plane.T)], min_size)


def _chance_of_gap(ratios: Floats, overall: float) -> float:
    """The sign test's chance of so many ratios beyond the allowed gap, if the set's true median were at its edge."""
    beyond = max((ratios > overall * (1 + MAX_LEVEL_GAP)).sum(), (ratios < overall * (1 - MAX_LEVEL_GAP)).sum())
    return float(bdtr(len(ratios) - int(beyond), len(ratios), 0.5))


def _like_homes_row(sample: Sample, rows: Ints, overall: float) -> Row:
    sales = sample.sales
    ratios = np.exp(sample.log_ratios[rows])
    row: Row = {"n": len(rows), "median_ratio": float(np.median(ratios)), "gap": float(np.median(ratios)) / overall - 1}
    row["p_value"] = _chance_of_gap(ratios, overall)
    for name, tag in (("floor_area", Tag.AREA), ("year_built", Tag.BUILT)):
        column = next(iter(sales.tagged(tag).values()), None)
        if column is not None:
            row[name] = None if np.isnan(column.values[rows]).all() else float(np.nanmedian(column.values[rows]))
    if sales.position is not None:
        centre = sales.take(rows).centre()
        row["latitude"], row["longitude"] = (None, None) if centre is None else centre.tolist()
    return row


def horizontal_equity(sample: Sample, market: str, seed: int) -> tuple[Check, list[Row]]:
    """Sets of like homes must each be valued at the level of the whole, and uniformly within themselves."""
    traits = [column.values for tag in (Tag.AREA, Tag.BUILT) for column in sample.sales.tagged(tag).values()]
    sets = _alike(sample.sales, traits, LIKE_HOMES)
    if not sets.any():
        needs = f"at least {2 * LIKE_HOMES} sales, with their places, floor areas or years of building"
        return Check("horizontal_equity", UNKNOWN, f"This needs {needs}."), []

    ratios = np.exp(sample.log_ratios)
    rows = [_like_homes_row(sample, members, float(np.median(ratios))) for members in _members(sets)]
    for row, p_value in zip(rows, holm(np.array([row["p_value"] for row in rows])), strict=True):
        row |= {"p_value": float(p_value), "verdict": FAIL if p_value < FALSE_ALARM_RATE else PASS}
    medians = np.array([row["median_ratio"] for row in rows])
    departures = 100 * np.abs(ratios / medians[sets] - 1)
    lowest_cod = block_interval(departures, sets, seed)[0]

    findings = [f"Within {len(rows):,} sets of like homes the COD is {departures.mean():.1f}."]
    is_scattered = lowest_cod > COD_LIMITS[market]
    if is_scattered:
        findings.insert(0, "Like homes are valued at unlike shares of their prices.")
    gaps = [row["gap"] for row in rows if row["verdict"] == FAIL]
    if gaps:
        findings.append(
            f"In {len(gaps):,} of them the level is over {MAX_LEVEL_GAP:.0%} from that of all homes,"
            f" by up to {max(map(abs, gaps)):.0%}."
        )
    else:
        findings.append(f"None is shown to be over {MAX_LEVEL_GAP:.0%} from the level of all homes.")
    verdict = FAIL if is_scattered or gaps else PASS
    return Check("horizontal_equity", verdict, " ".join(findings)), sorted(rows, key=lambda row: row["p_value"])


def _within_places(matrix: Floats, places: Ints) -> Floats:
    means = np.column_stack([np.bincount(places, column) for column in matrix.T]) / np.bincount(places)[:, None]
    return np.asarray(matrix - means[places])


def _unexplained(columns: Floats, terms: Floats, places: Ints) -> Floats:
    """What is left of each column once each place has its own level, and each term its own slope."""
    columns = _within_places(columns, places)
    terms = _within_places(terms, places)
    return np.asarray(columns - terms @ np.linalg.lstsq(terms, columns)[0])


def _measures_of_value(sample: Sample, members: Floats, places: Ints) -> list[Floats]:
    """What to hold equal as a home's log value. A gap counts only as far as it stands under each.

    Price and estimate each carry part of the ratio's error, so holding either equal makes a gap appear in any group of
    dear or cheap homes, in opposite directions. The price that the homes' attributes predict has neither error.
    """
    log_prices = np.log(sample.prices)
    sales = sample.sales
    if not sales.tagged(Tag.AREA):
        return [log_prices, np.log(sample.values)]
    described = [
        name
        for name, column in sales.of_modality("attributes").items()
        if column.kind in (Kind.NUMBER, Kind.CATEGORY) and Tag.DEAL not in column.tags
    ]
    attributes = DesignEncoder.fit(sales.without(set(sales.columns) - set(described)))[1].dense
    return [log_prices - _unexplained(log_prices[:, None], np.hstack([attributes, members]), places)[:, 0]]


def _effects(sample: Sample, members: Floats, log_values: Floats, places: Ints, clusters: Ints) -> list[Row | None]:
    """For each group, its gap from the other homes with an interval. None if value and place all but identify it."""
    knots = np.unique(np.quantile(log_values, np.linspace(0, 1, VALUE_KNOTS)))
    broken_line = np.column_stack([np.interp(log_values, knots, row) for row in np.eye(len(knots))])
    log_ratios, *memberships = _unexplained(np.column_stack([sample.tamed_log_ratios, members]), broken_line, places).T
    effects: list[Row | None] = []
    for membership, raw in zip(memberships, members.T, strict=True):
        if membership.var() < MIN_VARIATION_LEFT * raw.var():
            effects.append(None)
            continue
        fitted = ClusteredOls.fit(membership, log_ratios, clusters)
        gap, low, high = np.expm1(fitted.interval()[:, 0]).tolist()
        effects.append({"gap": gap, "low": low, "high": high, "p_value": fitted.p_value()})
    return effects


def _agreed(effects: list[Row]) -> Row:
    """What all the estimates of one gap support: their middle, their whole span, and the weakest evidence."""
    gaps = [effect["gap"] for effect in effects]
    have_one_sign = min(gaps) > 0 or max(gaps) < 0
    return {
        "gap": float(np.mean(gaps)),
        "low": min(effect["low"] for effect in effects),
        "high": max(effect["high"] for effect in effects),
        "p_value": max(effect["p_value"] for effect in effects) if have_one_sign else 1.0,
    }


def _disparities(sample: Sample, name: str, column: Column, neighbourhoods: Ints) -> list[Row]:
    """Each group against the others. A column that itself names places is held to value alone."""
    groups = pooled(groups_of(column))
    sizes = np.bincount(groups.places, minlength=len(groups.names))
    tested = [
        place
        for place, size in enumerate(sizes)
        if MIN_SALES_A_STRATUM <= size <= len(sample) - MIN_SALES_A_STRATUM and groups.names[place] != OTHERS
    ]
    if not tested:
        return []
    is_place = column.modality == "location"
    places = np.zeros(len(sample), int) if is_place else neighbourhoods
    clusters = spatial_blocks(sample.sales) if is_place and sample.sales.position is not None else places
    if len(np.unique(clusters)) < MIN_CLUSTERS:
        clusters = np.arange(len(sample))
    members = (groups.places[:, None] == np.array(tested)).astype(float)
    by_measure = [
        _effects(sample, members, log_values, places, clusters)
        for log_values in _measures_of_value(sample, members, places)
    ]

    rows = []
    for place, *effects in zip(tested, *by_measure, strict=True):
        if None not in effects:
            group = {"by": name, "group": groups.names[place], "n": int(sizes[place])}
            rows.append(group | _agreed(effects) | {"allowing_for": "value and place" if places.any() else "value"})
    return rows


def disparity(sample: Sample) -> tuple[Check, list[Row]]:
    """Whether a group's ratios differ from those of other homes of the same value in the same neighbourhood."""
    if not sample.groups:
        return Check("disparity", UNKNOWN, f"This needs groups to compare. Name a column with {spell('by')}."), []
    neighbourhoods = _alike(sample.sales, [], NEIGHBOURS)
    rows = [row for name, column in sample.groups.items() for row in _disparities(sample, name, column, neighbourhoods)]
    if not rows:
        finding = "The groups are too small, or cannot be told apart from value and place."
        return Check("disparity", UNKNOWN, finding), []

    for row, p_value in zip(rows, holm(np.array([row["p_value"] for row in rows])), strict=True):
        is_found = p_value < FALSE_ALARM_RATE and abs(np.log1p(row["gap"])) >= MIN_LOG_DISPARITY
        row |= {"p_value": float(p_value), "verdict": FAIL if is_found else PASS}
    failed = [row for row in rows if row["verdict"] == FAIL]
    widest = max(failed or rows, key=lambda row: (round(abs(np.log1p(row["gap"])), 6), row["gap"]))
    finding = (
        f"Homes whose {widest['by']} is {widest['group']} are valued {percent_change(np.log1p(widest['gap']))},"
        f" for their prices, than others of the same {widest['allowing_for']}"
        f" ({widest['low']:+.1%} to {widest['high']:+.1%})."
    )
    if failed:
        return Check("disparity", FAIL, f"{finding} Groups that stand out: {len(failed)} of {len(rows)}."), rows
    return Check("disparity", PASS, f"No group is shown to stand out. The widest gap: {finding}"), rows
