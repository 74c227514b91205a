"""An evaluation's tables."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import polars as pl

from hedona.core.homes import Homes, names_of
from hedona.studies.evaluation.fitting import Run
from hedona.studies.result import StudyResult
from hedona.valuation.results import dates_of, money

FACTS_FILE = "evaluation.json"


def table_of(rows: list[dict[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)


def prediction_table(homes: Homes, runs: Sequence[Run]) -> pl.DataFrame:
    assert homes.prices is not None
    sales = {"row": pl.Series(homes.rows + 1), "id": pl.Series(names_of(homes).tolist(), dtype=pl.String)}
    if homes.days is not None:
        sales["date"] = dates_of(homes.days)
    if homes.position is not None:
        sales |= {"latitude": pl.Series(homes.position[:, 0]), "longitude": pl.Series(homes.position[:, 1])}
    facts = pl.DataFrame(sales | {"price": pl.Series(homes.prices)})
    frames = []
    for run in runs:
        value, low, high = money(np.exp([run.log_value, run.log_low, run.log_high]))
        valued = facts[run.test].hstack(pl.DataFrame({"value": value, "low": low, "high": high}))
        names = {"model": pl.lit(run.model), "seed": pl.lit(run.seed, pl.Int64), "fold": pl.lit(run.fold)}
        frames.append(valued.with_columns(**names).select(*names, *valued.columns))
    return pl.concat(frames).fill_nan(None)


class Evaluation(StudyResult):
    """How well models valued sales that they never saw. `facts` says how the figures were taken."""

    KIND = "evaluation"
    FILES: ClassVar[Mapping[str, str]] = {
        "metrics": "metrics.csv",
        "by_fold": "metrics_by_fold.csv",
        "by_segment": "metrics_by_segment.csv",
        "summary": "summary.csv",
        "comparisons": "comparisons.csv",
        "predictions": "predictions.csv",
        "ablation": "ablation.csv",
        "importance": "permutation_importance.csv",
        "tuning": "tuning.csv",
    }
    DOCUMENTS = (FACTS_FILE,)

    @property
    def metrics(self) -> pl.DataFrame:
        """A row a model, over all its test sales."""
        return self.tables["metrics"]

    @property
    def by_fold(self) -> pl.DataFrame:
        """A row for each model, seed and fold."""
        return self.tables["by_fold"]

    @property
    def by_segment(self) -> pl.DataFrame:
        """A row for each model and segment, such as a value tier."""
        return self.tables["by_segment"]

    @property
    def summary(self) -> pl.DataFrame:
        """Each measure over the seeds or folds."""
        return self.tables["summary"]

    @property
    def predictions(self) -> pl.DataFrame:
        """Each test sale's value and range, from each model."""
        return self.tables["predictions"]

    @property
    def comparisons(self) -> pl.DataFrame | None:
        """Each model against the first, if there are several."""
        return self.tables.get("comparisons")

    @property
    def ablation(self) -> pl.DataFrame | None:
        """What each modality adds, if that was asked for."""
        return self.tables.get("ablation")

    @property
    def importance(self) -> pl.DataFrame | None:
        """Each column's permutation importance, if that was asked for."""
        return self.tables.get("importance")

    @property
    def tuning(self) -> pl.DataFrame | None:
        """Every trial, if settings were tuned."""
        return self.tables.get("tuning")

    def _documents(self) -> dict[str, str]:
        files = [file for name, file in self.FILES.items() if name in self.tables]
        return {FACTS_FILE: json.dumps(self.facts | {"files": files}, indent=2)}
