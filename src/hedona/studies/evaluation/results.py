"""An evaluation's tables, and the folder that they are saved in."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, names_of
from hedona.files.atomic import atomic_file
from hedona.studies.evaluation.fitting import Run
from hedona.tables.io.writing import write_table
from hedona.valuation.results import dates_of, money

FACTS_FILE = "evaluation.json"
FILES = {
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


def table_of(rows: list[dict[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)


def prediction_table(homes: Homes, runs: Sequence[Run]) -> pl.DataFrame:
    assert homes.prices is not None
    sales = {"row": pl.Series(homes.rows + 1), "id": pl.Series(names_of(homes).tolist(), dtype=pl.String)}
    if homes.days is not None:
        sales["date"] = dates_of(homes.days)
    if homes.position is not None:
        sales |= {"latitude": pl.Series(homes.position[:, 0]), "longitude": pl.Series(homes.position[:, 1])}
    facts, frames = pl.DataFrame(sales | {"price": pl.Series(homes.prices)}), []
    for run in runs:
        value, low, high = money(np.exp([run.log_value, run.log_low, run.log_high]))
        valued = facts[run.test].hstack(pl.DataFrame({"value": value, "low": low, "high": high}))
        names = {"model": pl.lit(run.model), "seed": pl.lit(run.seed, pl.Int64), "fold": pl.lit(run.fold)}
        frames.append(valued.with_columns(**names).select(*names, *valued.columns))
    return pl.concat(frames).fill_nan(None)


def _earlier_files(folder: Path) -> set[str]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return set(json.loads((folder / FACTS_FILE).read_text(encoding="utf-8"))["files"]) & set(FILES.values())
    return set()


def check_folder(folder: Path) -> None:
    """Only the files of an earlier evaluation may be replaced."""
    if folder.exists() and not folder.is_dir():
        raise HedonaError(f"{folder} is a file. Name a folder for the results.")
    for name in sorted(set(FILES.values()) - _earlier_files(folder)):
        if (folder / name).exists():
            raise HedonaError(f"{folder / name} is not from an evaluation, and could be lost. Choose another folder.")


@dataclass(frozen=True)
class Evaluation:
    """Polars frames, as docs/evaluation.md describes them. `facts` says how the figures were taken."""

    facts: dict[str, Any]
    metrics: pl.DataFrame
    by_fold: pl.DataFrame
    by_segment: pl.DataFrame
    summary: pl.DataFrame
    predictions: pl.DataFrame
    comparisons: pl.DataFrame | None = None
    ablation: pl.DataFrame | None = None
    importance: pl.DataFrame | None = None
    tuning: pl.DataFrame | None = None

    def save(self, folder: str | os.PathLike[str]) -> None:
        """An earlier evaluation's tables all go, so that the folder never mixes two."""
        check_folder(folder := Path(folder))
        tables = {file: table for name, file in FILES.items() if (table := getattr(self, name)) is not None}
        for earlier in _earlier_files(folder):
            (folder / earlier).unlink(missing_ok=True)
        with atomic_file(folder / FACTS_FILE) as draft:
            draft.write_text(json.dumps(self.facts | {"files": list(tables)}, indent=2), encoding="utf-8")
        for file, table in tables.items():
            write_table(table, folder / file)
