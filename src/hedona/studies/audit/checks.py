"""A check: a verdict on one question, with what was found in plain words."""

from dataclasses import dataclass
from math import expm1

PASS = "pass"
FAIL = "fail"
UNKNOWN = "unknown"

TITLES = {
    "sales_chasing": "Sales chasing",
    "level": "Level",
    "uniformity": "Uniformity",
    "vertical_equity": "Vertical equity",
    "horizontal_equity": "Horizontal equity",
    "disparity": "Disparity",
    "bias": "Recent bias",
    "coverage": "Coverage of the ranges",
    "accuracy": "Recent accuracy",
    "drift": "Drift of the inputs",
    "refit": "Time to refit",
}
# The chance that one check fails sound values. It is under the usual 5% because an audit makes several.
FALSE_ALARM_RATE = 0.025


@dataclass(frozen=True)
class Check:
    """One row of `checks.csv`. To pass is not to be shown to fail."""

    check: str
    verdict: str
    finding: str


def verdict_of(fails: bool) -> str:
    return FAIL if fails else PASS


def percent_change(log_ratio: float) -> str:
    """A difference in logs as words, such as "5.1% higher"."""
    return f"{abs(expm1(log_ratio)):.1%} {'higher' if log_ratio > 0 else 'lower'}"
