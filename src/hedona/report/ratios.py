"""The ratio study, as the model report and an evaluation both show it."""

from collections.abc import Mapping
from typing import Any

from hedona.metrics.ratio_study import ACCEPTED
from hedona.report.formatting import BLANK, number
from hedona.report.page import Section, Table

_STATISTICS = {
    "median_ratio": ("Median ratio", 3),
    "cod": ("Coefficient of dispersion (COD)", 1),
    "prd": ("Price-related differential (PRD)", 3),
    "prb": ("Price-related bias (PRB)", 3),
}
_RESULTS = {True: "Within", False: "Outside", None: BLANK}


def ratio_table(study: Mapping[str, Any], title: str = "") -> Table:
    """The four IAAO measures, from the figures that `metrics.ratio_study.ratio_study` names."""
    rows = [
        [
            name,
            _RESULTS[study[f"{key}_pass"]],
            number(study[key], places),
            f"{number(study[f'{key}_low'], places)} to {number(study[f'{key}_high'], places)}",
            " to ".join(number(end, places - 1) for end in ACCEPTED[key]),
        ]
        for key, (name, places) in _STATISTICS.items()
    ]
    header = ["Measure", "Result", "Figure", "95% interval", "Accepted"]
    note = "Accepted ranges follow the IAAO Standard on Ratio Studies (2013)."
    return Table(title, header, rows, note, text_columns=2, wide=True)


def ratio_section(study: Mapping[str, Any]) -> Section:
    """The table, with what its measures mean."""
    lead = (
        "A ratio is a value over its price. COD tests uniformity. PRD and PRB test if dear and cheap homes fare alike."
    )
    return Section("Ratio study", [ratio_table(study)], lead)
