"""An audit's tables."""

from collections.abc import Mapping
from typing import ClassVar

import polars as pl

from hedona.studies.audit.checks import FAIL, PASS, TITLES
from hedona.studies.result import StudyResult, csv_files


class Audit(StudyResult):
    """How some values compare with sales. `facts` says which sales were used, and how."""

    KIND = "audit"
    FILES: ClassVar[Mapping[str, str]] = csv_files(
        "summary",
        "summary_trimmed",
        "checks",
        "ratios",
        "left_out",
        "like_homes",
        "disparity",
        "performance",
        "drift",
        "review",
    )

    @property
    def summary(self) -> pl.DataFrame:
        """The ratio study, untrimmed: a row for each stratum, and the first for all the sales."""
        return self.tables["summary"]

    @property
    def checks(self) -> pl.DataFrame:
        """A row for each check, with its verdict and its finding in words."""
        return self.tables["checks"]

    @property
    def verdict(self) -> str:
        """What the checks come to, in a sentence."""
        failed = [TITLES[name].lower() for name in self.checks.filter(verdict=FAIL)["check"]]
        made = len(failed) + len(self.checks.filter(verdict=PASS))
        if not made:
            return "The sales are too few for any check."
        if not failed:
            return f"The values fail none of the checks that the sales allow ({made} of {len(self.checks)})."
        return f"The values fail {len(failed)} of {made} checks: {', '.join(failed)}."
