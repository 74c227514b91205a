"""The ratio study, as the model report and an evaluation both show it."""

from collections.abc import Mapping
from typing import Any

from hedona.core.ratio_study import ACCEPTED
from hedona.report.page import Section, Table
from hedona.report.wording import BLANK, number

_STATISTICS = {
    "median_ratio": ("Median ratio", "Level", 3),
    "cod": ("Coefficient of dispersion (COD)", "Uniformity", 1),
    "prd": ("Price-related differential (PRD)", "Cheap against dear", 3),
    "prb": ("Price-related bias (PRB)", "Cheap against dear", 3),
}
_RESULTS = {True: "Within", False: "Outside", None: BLANK}


def ratio_section(study: Mapping[str, Any]) -> Section:
    """From the figures that `core.ratio_study.ratio_study` names."""
    rows = [
        [
            name,
            meaning,
            number(study[key], places),
            f"{number(study[f'{key}_low'], places)} to {number(study[f'{key}_high'], places)}",
            " to ".join(number(end, places - 1) for end in ACCEPTED[key]),
            _RESULTS[study[f"{key}_pass"]],
        ]
        for key, (name, meaning, places) in _STATISTICS.items()
    ]
    header = ["Measure", "Tests", "Figure", "95% interval", "Accepted", "Result"]
    table = Table("", header, rows, "Accepted ranges follow the IAAO Standard on Ratio Studies (2013).", text_columns=2)
    return Section("Ratio study", [table], "Each ratio is a value divided by the price that was paid.")
