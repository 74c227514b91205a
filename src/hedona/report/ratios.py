"""The ratio study, as the model report and an evaluation both show it."""

from collections.abc import Mapping
from typing import Any

from hedona.metrics.ratio_study import COD_LIMITS, USUAL_MARKET, accepted_ranges
from hedona.report.formatting import BLANK, number
from hedona.report.page import Section, Table

MEANINGS = (
    "A ratio is a value over its price. COD tests uniformity. PRD, PRB and VEI test if dear and cheap homes fare alike."
)
_STATISTICS = {
    "median_ratio": ("Median ratio", 3),
    "cod": ("Coefficient of dispersion (COD)", 1),
    "prd": ("Price-related differential (PRD)", 3),
    "prb": ("Price-related bias (PRB)", 3),
    "vei": ("Vertical equity indicator (VEI)", 1),
}


def _result(study: Mapping[str, Any], key: str, accepted: tuple[float, float]) -> str:
    passes = study[f"{key}_pass"]
    if passes is None:
        return BLANK
    if not passes:
        return "Outside"
    return "Within" if accepted[0] <= study[key] <= accepted[1] else "Not proven outside"


def ratio_table(study: Mapping[str, Any], title: str = "") -> Table:
    """The IAAO measures, from the figures that `metrics.ratio_study.ratio_study` names."""
    cod_limit = study.get("cod_limit", COD_LIMITS[USUAL_MARKET])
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
    return Table(title, header, rows, note, text_columns=2, wide=True)


def ratio_section(study: Mapping[str, Any]) -> Section:
    """The table, with what its measures mean."""
    return Section("Ratio study", [ratio_table(study)], MEANINGS)
