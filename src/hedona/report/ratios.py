"""The ratio study, as the model report and an evaluation both show it."""

from collections.abc import Mapping, Sequence
from typing import Any

from hedona.metrics.ratio_study import COD_LIMITS, USUAL_MARKET, accepted_ranges
from hedona.report.formatting import BLANK, listed, number
from hedona.report.page import Section, Table, Text

MEANINGS = (
    "A ratio is a value over its price. COD tests uniformity. PRD, PRB and VEI test if dear and cheap homes fare alike."
)
OUTSIDE = "Outside"
MAX_SEGMENTS_NAMED = 6
# A segment of fewer sales is left unjudged, as the standard advises.
MIN_SALES_A_SEGMENT = 30
_CHEAP_HIGH = "cheap homes are valued higher, for their prices, than dear ones"
_DEAR_HIGH = "dear homes are valued higher, for their prices, than cheap ones"
# What it means for a measure to be below the accepted range, and above it.
_FAULTS = {
    "median_ratio": ("the values are too low as a whole", "the values are too high as a whole"),
    "cod": (
        "the values follow the prices more closely than is usual, as when they were made from those prices",
        "single values miss their prices by more than the standard allows for a tax roll",
    ),
    "prd": (_DEAR_HIGH, f"{_CHEAP_HIGH}, though wide scatter alone raises the PRD too"),
    "prb": (_CHEAP_HIGH, _DEAR_HIGH),
    "vei": (_CHEAP_HIGH, _DEAR_HIGH),
}
_STATISTICS = {
    "median_ratio": ("Median ratio", 3),
    "cod": ("Coefficient of dispersion (COD)", 1),
    "prd": ("Price-related differential (PRD)", 3),
    "prb": ("Price-related bias (PRB)", 3),
    "vei": ("Vertical equity indicator (VEI)", 1),
}


def _cod_limit(study: Mapping[str, Any]) -> float:
    return float(study.get("cod_limit", COD_LIMITS[USUAL_MARKET]))


def _result(study: Mapping[str, Any], key: str, accepted: tuple[float, float]) -> str:
    passes = study[f"{key}_pass"]
    if passes is None:
        return BLANK
    if not passes:
        return OUTSIDE
    return "Within" if accepted[0] <= study[key] <= accepted[1] else "Not proven outside"


def ratio_table(study: Mapping[str, Any], title: str = "") -> Table:
    """The IAAO measures, from the figures that `metrics.ratio_study.ratio_study` names."""
    cod_limit = _cod_limit(study)
    market = next(kind for kind, limit in COD_LIMITS.items() if limit == cod_limit)
    accepted = accepted_ranges(cod_limit)
    rows = [
        [
            name,
            _result(study, key, accepted[key]),
            number(study[key], places),
            f"{number(study[f'{key}_low'], places)} to {number(study[f'{key}_high'], places)}",
            " to ".join(number(end, places - 1) for end in accepted[key]),
        ]
        for key, (name, places) in _STATISTICS.items()
        if key in study
    ]
    header = ["Measure", "Result", "Figure", "95% interval", "Accepted"]
    note = (
        f"Accepted ranges follow the IAAO Standard on Ratio Studies, for a {market} market. "
        "A measure is outside only if its whole interval is."
    )
    alerts = [(place, column) for place, row in enumerate(rows) if row[1] == OUTSIDE for column in (1, 2)]
    return Table(title, header, rows, note, text_columns=2, wide=True, alerts=alerts)


def segments_name(by: str) -> str:
    """The tables say "area" for a part of the map, which a reader would take for the floor area."""
    return "district" if by == "area" else by


def _where(key: str, is_above: bool, limit: float, segments: Sequence[Mapping[str, Any]]) -> str:
    """The segments that fail a measure on the same side, the furthest out first."""
    judged = [row for row in segments if row["n"] >= MIN_SALES_A_SEGMENT and row.get(f"{key}_pass") is not None]
    # Within one band of value, value varies too little for a measure of vertical equity to mean anything.
    judged = [row for row in judged if key in ("median_ratio", "cod") or not row["by"].startswith("value")]
    if not judged:
        return ""
    failing = [row for row in judged if not row[f"{key}_pass"] and (row[key] > limit) == is_above]
    if not failing:
        return f" None of the {len(judged)} segments fails on its own."
    failing.sort(key=lambda row: -abs(row[key] - limit))
    places = _STATISTICS[key][1]
    names = [
        f"“{row['segment']}” by {segments_name(row['by'])} ({number(row[key], places)})"
        for row in failing[:MAX_SEGMENTS_NAMED]
    ]
    which = ", most of all in" if len(failing) > len(names) else ":"
    return f" It fails in {len(failing)} of {len(judged)} segments{which} {listed(names)}."


def failures(study: Mapping[str, Any], segments: Sequence[Mapping[str, Any]]) -> list[Text]:
    """For each measure that fails, what that means and where. `segments` are studies with `by`, `segment` and `n`."""
    accepted = accepted_ranges(_cod_limit(study))
    warnings = []
    for key, (name, places) in _STATISTICS.items():
        if study.get(f"{key}_pass") is False:
            is_above = study[key] > accepted[key][1]
            limit = accepted[key][is_above]
            words = (
                f"{name} fails, at {number(study[key], places)} against a limit of {number(limit, places - 1)}: "
                f"{_FAULTS[key][is_above]}.{_where(key, is_above, limit, segments)}"
            )
            warnings.append(Text(words, "warning"))
    return warnings


def ratio_section(study: Mapping[str, Any], segments: Sequence[Mapping[str, Any]]) -> Section:
    """The table, with what its measures mean, and any failure explained."""
    return Section("Ratio study", [ratio_table(study), *failures(study, segments)], MEANINGS)


def failed_standards(study: Mapping[str, Any], *, is_rent: bool = False) -> Text | None:
    """A line for the head of a report, if a measure fails."""
    failed = [name for key, (name, _) in _STATISTICS.items() if study.get(f"{key}_pass") is False]
    names = listed([name.partition("(")[2].rstrip(")") or name.lower() for name in failed])
    words = f"It fails the IAAO standard on the {names}. The ratio study below says what that means, and where."
    if is_rent:
        words += " The standard is written for sale prices, and rents often scatter more."
    return Text(words, "warning") if failed else None
