"""The ratio study, for all the sales and for each stratum, and the checks that the standard makes of it."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from hedona.core.arrays import Floats
from hedona.metrics.accuracy import percentage_errors
from hedona.metrics.ratio_study import accepted_ranges, value_proxy, within_fences
from hedona.studies.audit.checks import UNKNOWN, Check, verdict_of
from hedona.studies.audit.sample import Sample
from hedona.studies.districts import districts_of, groups_of
from hedona.studies.evaluation.segments import OTHERS, Segments

Row = dict[str, Any]

ALL = "all"
PERIOD = "period"
YEAR_OF_SALE = "year of sale"
VALUE = "value"
PLACE = "place"
BEFORE = "sold before the values' date"
AFTER = "sold since the values' date"
# Below this a stratum's intervals are too wide to show anything, so it is pooled with the other small ones.
MIN_SALES_A_STRATUM = 15
DECILES = 10


def pooled(segments: Segments) -> Segments:
    """The same segments, with the small ones as one."""
    sizes = np.bincount(segments.places, minlength=len(segments.names))
    kept = [
        place for place, name in enumerate(segments.names) if sizes[place] >= MIN_SALES_A_STRATUM and name != OTHERS
    ]
    new_places = np.full(len(segments.names), len(kept))
    new_places[kept] = np.arange(len(kept))
    return Segments([*(segments.names[place] for place in kept), OTHERS], new_places[segments.places])


def calendar_segments(days: Floats, unit: str) -> Segments:
    """By year ("Y") or month ("M")."""
    dated = ~np.isnan(days)
    periods = np.nan_to_num(days).astype(int).astype("datetime64[D]").astype(f"datetime64[{unit}]")
    distinct = np.unique(periods[dated])
    starts = distinct.astype("datetime64[D]").astype(float)
    return Segments.cut(days, starts[1:], [str(period) for period in distinct])


def _by_value(sample: Sample) -> Segments | None:
    """Deciles, or as many equal groups as the sales can fill."""
    count = min(DECILES, len(sample) // MIN_SALES_A_STRATUM)
    if count < 2:
        return None
    proxies = value_proxy(sample.prices, sample.values, float(np.exp(np.median(sample.log_ratios))))
    ranks = np.argsort(np.argsort(proxies, kind="stable"))
    names = [f"decile {place}" if count == DECILES else f"group {place} of {count}" for place in range(1, count + 1)]
    return Segments(names, ranks * count // len(sample))


def stratifications(sample: Sample, day: float | None) -> dict[str, Segments]:
    """Every way of dividing the sales that they allow. One that leaves them all together is left out."""
    days = sample.sales.days
    usual = {VALUE: _by_value(sample), PLACE: districts_of(sample.sales)}
    if days is not None and not np.isnan(days).all():
        usual[YEAR_OF_SALE] = calendar_segments(days, "Y")
    found = {by: pooled(segments) for by, segments in usual.items() if segments is not None}
    if days is not None and day is not None:
        found[PERIOD] = Segments([BEFORE, AFTER], (days >= day).astype(int))
    found = {by: segments for by, segments in found.items() if np.ptp(segments.places)}
    named = {
        f"column {name}" if name in (ALL, PERIOD, YEAR_OF_SALE, VALUE, PLACE) else name: pooled(groups_of(column))
        for name, column in sample.groups.items()
    }
    return named | found


def _strata(sample: Sample, divisions: Mapping[str, Segments]) -> Iterator[tuple[str, str, Any]]:
    yield ALL, ALL, np.arange(len(sample))
    for by, segments in divisions.items():
        for place in np.unique(segments.places):
            yield by, segments.names[place], np.flatnonzero(segments.places == place)


def summary_rows(sample: Sample, divisions: Mapping[str, Segments], market: str, seed: int, trim: bool) -> list[Row]:
    """A row for each stratum. `trim` leaves out each stratum's own extreme ratios."""
    rows = []
    for by, stratum, inside in _strata(sample, divisions):
        kept = inside[within_fences(sample.prices[inside], sample.values[inside])] if trim else inside
        row: Row = {"stratum": stratum, "by": by, "n": len(kept)}
        if trim:
            row["trimmed"] = len(inside) - len(kept)
        row |= sample.take(kept).ratio_study(market, seed)
        row["median_value"] = float(np.median(sample.values[kept]))
        row["mdape_as_paid"] = percentage_errors(sample.paid[kept], sample.values[kept])["mdape"]
        rows.append(row)
    return rows


def _figure(study: Row, measure: str, places: int) -> str:
    point, low, high = (study[f"{measure}{end}"] for end in ("", "_low", "_high"))
    return f"{point:.{places}f} ({low:.{places}f} to {high:.{places}f})"


def _level(study: Row) -> Check:
    if study["median_ratio_pass"] is None:
        return Check("level", UNKNOWN, "There are too few sales.")
    lowest, highest = accepted_ranges()["median_ratio"]
    finding = (
        f"The median ratio is {_figure(study, 'median_ratio', 3)}. The standard asks for {lowest:.2f} to {highest:.2f}."
    )
    fails = not study["median_ratio_pass"]
    if fails:
        finding = f"The values are too {'high' if study['median_ratio'] > 1 else 'low'}. {finding}"
    return Check("level", verdict_of(fails), finding)


def _uniformity(study: Row) -> Check:
    """A COD that is too low is no want of uniformity. It is a question for the check of sales chasing."""
    if study["cod_pass"] is None:
        return Check("uniformity", UNKNOWN, "There are too few sales.")
    finding = f"The COD is {_figure(study, 'cod', 1)}. The standard allows up to {study['cod_limit']:.0f}."
    fails = study["cod_low"] > study["cod_limit"]
    if fails:
        finding = f"The ratios scatter too widely. {finding}"
    elif not study["cod_pass"]:
        finding += " So low a COD is rare unless the values were made from these prices."
    return Check("uniformity", verdict_of(fails), finding)


def _vertical_equity(study: Row) -> Check:
    """The PRD is reported and does not decide: scatter alone raises it, and so do a few dear homes."""
    if study["prb_pass"] is None or study["vei_pass"] is None:
        return Check("vertical_equity", UNKNOWN, "The sales are too few, or too alike in value.")
    finding = (
        f"The PRB is {_figure(study, 'prb', 3)}, the VEI {_figure(study, 'vei', 1)}"
        f" and the PRD {_figure(study, 'prd', 3)}."
    )
    failed = [measure for measure in ("prb", "vei") if not study[f"{measure}_pass"]]
    if failed and study[failed[0]] < 0:
        finding = (
            f"The values are regressive: cheap homes are valued higher, for their prices, than dear ones. {finding}"
        )
    elif failed:
        finding = (
            f"The values are progressive: dear homes are valued higher, for their prices, than cheap ones. {finding}"
        )
    return Check("vertical_equity", verdict_of(bool(failed)), finding)


def standard_checks(study: Row) -> list[Check]:
    """The level, uniformity and vertical equity of one row of the summary."""
    return [_level(study), _uniformity(study), _vertical_equity(study)]
