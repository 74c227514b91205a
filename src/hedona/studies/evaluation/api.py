"""`evaluate`: from a user's file and loose keywords to an `Evaluation`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.homes import DATE, Column, Homes, Kind
from hedona.core.options import Inputs
from hedona.extractors.pipeline import InputPipeline, open_table
from hedona.learners import learner_class
from hedona.metrics.splits import Split
from hedona.studies.evaluation.plan import Candidate, Plan, Search
from hedona.studies.evaluation.results import Evaluation, check_folder
from hedona.studies.evaluation.study import check_candidates, evaluate_homes
from hedona.tables.parsing.dates import parse_day
from hedona.tables.parsing.numbers import read_numbers
from hedona.tables.roles.matching import find_column
from hedona.tables.schema import Role, Schema

DEFAULT_MODELS = "default,hedonic"
JOURNAL_FOLDER = ".unfinished"


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | date) else list(given)


def named_candidates(models: str | Iterable[str], settings: Mapping[str, Any]) -> list[Candidate]:
    """A setting goes to every model that has it, and one named MODEL.NAME to that model alone."""
    names = [name.strip() for given in _listed(models) for name in given.split(",") if name.strip()]
    known = {name: learner_class(name).defaults for name in names}
    chosen: dict[str, dict[str, Any]] = {name: {} for name in names}
    for key in sorted(settings, key=lambda key: "." in key):
        model, _, setting = key.rpartition(".")
        takers = [name for name in names if model in ("", name) and setting in known[name]]
        if not takers:
            offered = ", ".join(f"{name}.{setting}" for name in names for setting in known[name]) or "none"
            raise HedonaError(f"These models have no setting '{key}'. They have: {offered}.")
        for name in takers:
            chosen[name][setting] = settings[key]
    return [Candidate(name, name, chosen[name]) for name in names]


def _ratios(given: str | Sequence[float]) -> tuple[float, ...]:
    try:
        return tuple(map(float, given.split(":") if isinstance(given, str) else given))
    except ValueError as error:
        raise HedonaError(f"--ratios takes numbers such as 8:2 or 8:1:1, not '{given}'.") from error


def _column(name: str, table: pl.DataFrame, schema: Schema, homes: Homes) -> Column:
    """As the model read it if it did, and otherwise as the table has it. Measured columns count too."""
    own = {key: column for key, column in homes.columns.items() if column.kind in (Kind.NUMBER, Kind.CATEGORY)}
    header = find_column(name, list(dict.fromkeys([*table.columns, *own])))
    if header in own:
        return own[header]
    if header == schema.header_of(Role.DATE):
        return homes.columns[DATE]
    if table[header].dtype.is_numeric():
        return Column(Kind.NUMBER, read_numbers(table[header]))
    return Column(Kind.CATEGORY, table[header].cast(pl.String).str.strip_chars().replace("", None).to_numpy())


def evaluate(
    sales: Any,
    output: str | os.PathLike[str] | None = None,
    *,
    models: str | Iterable[str] = DEFAULT_MODELS,
    settings: Mapping[str, Any] | None = None,
    split: str = "auto",
    folds: int | None = None,
    ratios: str | Sequence[float] = (),
    cut: str | date | Iterable[str | date] = (),
    grid: float = 1000,
    repeats: int = 1,
    seed: int = 0,
    ranges: bool = True,
    level: float = 0.9,
    screen: bool = True,
    screen_test: bool = False,
    estimate: str | Iterable[str] = (),
    by: str | Iterable[str] = (),
    ablate: bool = False,
    importance: bool = False,
    tune: bool = False,
    trials: int = Search.trials,
    trial_repeats: int = Search.repeats,
    **inputs: Any,
) -> Evaluation:
    """Test models on a path or a frame of sales. The keywords are the flags of `hedona evaluate`.

    With `output`, the tables are saved there, and a run that was killed resumes.
    """
    kind, _, column = split.partition(":")
    cuts = tuple(float(parse_day(str(day))) for day in _listed(cut))
    plan = Plan(
        Split(kind, folds, _ratios(ratios), cuts, grid, column),
        seeds=tuple((seed + repeat) % 2**31 for repeat in range(repeats)),
        ranges=ranges,
        level=level,
        screen=screen,
        screen_test=screen_test,
        by=tuple(_listed(by)),
        ablate=ablate,
        importance=importance,
        tune=Search(trials, trial_repeats) if tune else None,
    )
    candidates, given, estimated = named_candidates(models, settings or {}), Inputs.of(**inputs), _listed(estimate)
    check_candidates(candidates, plan, estimated)
    if output is not None:
        check_folder(Path(output))
    names = [*plan.by, *([column] if column else [])]
    table = open_table(sales, given) if names or estimated else pl.DataFrame()
    headers = [find_column(name, table.columns) for name in estimated]
    # A model that is to be compared with the estimates must not learn from them.
    pipeline, homes = InputPipeline.fit(sales, replace(given, ignore=(*given.ignore, *headers)))
    evaluation = evaluate_homes(
        homes,
        candidates,
        plan,
        journal=None if output is None else Path(output, JOURNAL_FOLDER),
        estimates={header: read_numbers(table[header]) for header in headers},
        columns={name: _column(name, table, pipeline.schema, homes) for name in names},
    )
    if output is not None:
        evaluation.save(output)
    return evaluation
