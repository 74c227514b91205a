"""What both reproductions share: the models, running them, and tables with the published figures beside ours."""

import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.options.keywords import PathLike
from hedona.core.spelling import spell
from hedona.learners import learner_class
from hedona.learners.networks.settings import PAPER
from hedona.learners.networks.table_inputs import TABLE_MODALITIES, only
from hedona.metrics.splits import Fold, Split
from hedona.studies.evaluation import Candidate, Evaluation, EvaluationPlan, evaluate_homes
from hedona.studies.evaluation.api import JOURNAL_FOLDER, named_candidates
from hedona.studies.evaluation.journal import Journal
from hedona.studies.evaluation.plan import Search
from hedona.studies.evaluation.study import check_candidates
from hedona.studies.reproduction.published import Figures
from hedona.studies.result import StudyResult

PUBLISHED = "published_"
# Beside its titled tables, a reproduction keeps these of every fit.
RECORDS_OF_FITS = ("scores", "predictions")
CLASSICAL = ("linear", "hedonic", "ridge", "forest", "gbm", "xgboost")
Output = PathLike | None
Tables = dict[str, tuple[str, pl.DataFrame]]


class Reproduction(StudyResult):
    """The tables of a paper's protocol, with its published figures beside ours.

    `scores` has a row for each fit, and `predictions` one for each sale that a fit valued.
    """

    @property
    def titles(self) -> dict[str, str]:
        """What each table is, and which of the paper's it answers."""
        return dict(self.facts["titles"])

    @property
    def difference(self) -> str | None:
        """Why the published figures cannot be compared with ours. None if they can."""
        difference: str | None = self.facts["difference"]
        return difference

    @classmethod
    def of(cls, titled: Tables, difference: str | None, runner: "Runner") -> Self:
        """The mark goes on every row, so that it stays with a figure that is copied."""
        tables = {stem: table.with_columns(comparable=difference is None) for stem, (_, table) in titled.items()}
        titles = {stem: title for stem, (title, _) in titled.items()}
        return cls(tables | runner.records(), {"titles": titles, "difference": difference})


def _table_only(homes: Homes) -> Homes:
    return only(homes, homes.of_modality(*TABLE_MODALITIES))


class Models:
    """Makes a protocol's rows with the user's settings, less the rows and tables that are to be skipped.

    With `only`, no row is kept but those that it names.
    """

    def __init__(
        self, learners: Sequence[str], settings: Mapping[str, Any], skip: Collection[str], only: Collection[str] | None
    ) -> None:
        self._candidates = {candidate.learner: candidate for candidate in named_candidates(learners, settings)}
        self._only = only
        self.skip = set(skip)
        self.changed = bool(settings)
        for learner in learners:
            if "recipe" in learner_class(learner).defaults:
                self.settle(learner, {"recipe": PAPER})

    def settle(self, learner: str, settings: Mapping[str, Any]) -> None:
        """Give these settings to all of a learner's later rows, where the user gave no other."""
        candidate = self._candidates[learner]
        self._candidates[learner] = replace(candidate, settings={**settings, **candidate.settings})

    def row(self, label: str, learner: str | None = None, **settings: Any) -> Candidate:
        """As in both papers, the classical models get only the table."""
        base = self._candidates[learner or label]
        change = _table_only if base.learner in CLASSICAL else None
        return replace(base, label=label, settings={**base.settings, **settings}, change=change)

    def kept(self, rows: Sequence[Candidate]) -> list[Candidate]:
        """The first is what the others are compared with, so it always stays."""
        wanted = [row for row in rows[1:] if self._only is None or row.label in self._only]
        return [rows[0], *(row for row in wanted if row.label not in self.skip)]

    def check(self, rows: Sequence[Candidate], tables: Sequence[str]) -> None:
        """Before anything slow."""
        known = list(dict.fromkeys([*(row.label for row in rows[1:]), *tables]))
        unknown = sorted(self.skip - set(known))
        if unknown:
            raise HedonaError(f"{spell('skip')} cannot take '{unknown[0]}' here. It takes: {', '.join(known)}.")
        check_candidates(self.kept(list({row.label: row for row in rows}.values())), EvaluationPlan())


@dataclass(frozen=True)
class Runner:
    """Its evaluations share one journal, so a fit that two tables need is done once."""

    journal: Path
    seed: int
    _evaluations: dict[str, Evaluation] = field(default_factory=dict)

    def seeds(self, count: int) -> tuple[int, ...]:
        return tuple((self.seed + repeat) % 2**31 for repeat in range(count))

    def run(
        self,
        table: str,
        homes: Homes,
        rows: Sequence[Candidate],
        split: Split | list[Fold],
        repeats: int = 1,
        search: Search | None = None,
    ) -> Evaluation:
        """The fits of one table. Neither paper screens its sales or gives ranges."""
        plan = EvaluationPlan(seeds=self.seeds(repeats), ranges=False, screen=False, tune=search)
        folds = None
        if isinstance(split, Split):
            plan = replace(plan, split=split)
        else:
            folds = split
        found = evaluate_homes(homes, rows, plan, folds=folds, journal=self.journal, keep_journal=True)
        self._evaluations[table] = found
        return found

    def records(self) -> dict[str, pl.DataFrame]:
        """The scores and predictions of every fit so far, each with the table that it was for."""
        scores = []
        predictions = []
        for table, found in self._evaluations.items():
            name = pl.lit(table).alias("table")
            scores.append(found.by_fold.select(name, "model", "seed", "fold", "n", pl.col("^(.*_)?log_.*$")))
            predictions.append(found.predictions.select(name, pl.exclude("low", "high")))
        frames = (pl.concat(parts, how="diagonal_relaxed") for parts in (scores, predictions))
        return dict(zip(RECORDS_OF_FITS, frames, strict=True))


@contextmanager
def running(output: Output, seed: int) -> Iterator[Runner]:
    """With an output folder, finished fits outlive a run that is killed."""
    with tempfile.TemporaryDirectory() as scratch:
        journal = Path(scratch if output is None else output, JOURNAL_FOLDER)
        yield Runner(journal, seed)
        Journal(journal).clear()


def summarised(evaluation: Evaluation, columns: Mapping[str, tuple[str, str]]) -> pl.DataFrame:
    """A row a model. `columns` gives each column's measure, and its statistic over the seeds or folds."""
    summary = {(row["model"], row["measure"]): row for row in evaluation.summary.to_dicts()}
    rows = [
        {"model": model}
        | {name: summary.get((model, measure), {}).get(statistic) for name, (measure, statistic) in columns.items()}
        for model in evaluation.metrics["model"]
    ]
    return pl.DataFrame(rows, schema={"model": pl.String, **dict.fromkeys(columns, pl.Float64)})


def squared_errors(evaluation: Evaluation, model: str, homes: Homes) -> Floats:
    """Each sale's squared log error, as the mean over the fits that valued it. NaN if none did."""
    squared = (pl.col("value") / pl.col("price")).log().pow(2)
    by_row = evaluation.predictions.filter(model=model).group_by("row").agg(error=squared.mean())
    rows = pl.DataFrame({"row": homes.rows + 1})
    return rows.join(by_row, "row", "left", maintain_order="left")["error"].fill_null(np.nan).to_numpy()


def with_verdicts(table: pl.DataFrame, evaluation: Evaluation) -> pl.DataFrame:
    """Whether each model's MAE differs from the first's, by a spatial block bootstrap."""
    if evaluation.comparisons is None:
        return table
    verdicts = evaluation.comparisons.filter(measure="log_mae")
    named = verdicts.select("model", pl.col("verdict").alias(f"mae_against_{verdicts['reference'][0]}"))
    return table.join(named, "model", "left", maintain_order="left")


def beside(table: pl.DataFrame, published: Figures, key: str = "model") -> pl.DataFrame:
    """The table with a column of published figures for each of its own that has some."""
    names = [name for name in table.columns if any(name in figures for figures in published.values())]
    return table.with_columns(
        pl.Series(PUBLISHED + name, [published.get(label, {}).get(name) for label in table[key]], pl.Float64)
        for name in names
    )
