"""`evaluate`: from a user's file and loose keywords to an `Evaluation`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.core.options.keywords import FitOptions, PathLike, Table
from hedona.core.spelling import spell
from hedona.extractors.pipeline import InputPipeline, open_table
from hedona.learners import learner_class
from hedona.metrics.splits import Split
from hedona.studies.about_data import about_data
from hedona.studies.evaluation.plan import Candidate, EvaluationPlan, Search
from hedona.studies.evaluation.results import Evaluation
from hedona.studies.evaluation.segments import column_named
from hedona.studies.evaluation.study import check_candidates, evaluate_homes
from hedona.tables.parsing.dates import parse_day
from hedona.tables.parsing.numbers import read_numbers
from hedona.tables.roles.matching import find_column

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
        raise HedonaError(f"{spell('ratios')} takes numbers such as 8:2 or 8:1:1, not '{given}'.") from error


def evaluate(
    sales: Table,
    output: PathLike | None = None,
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
    screen_test: bool | None = None,
    estimate: str | Iterable[str] = (),
    by: str | Iterable[str] = (),
    market: str | None = None,
    ablate: bool = False,
    importance: bool = False,
    tune: bool = False,
    trials: int = Search.trials,
    trial_repeats: int = Search.repeats,
    **inputs: Unpack[FitOptions],
) -> Evaluation:
    """Test models on sales that they never saw, and compare each with the first.

    Parameters
    ----------
    sales
        A table of sales or rents: a path, a Polars or pandas frame, or a list of rows.
    output
        A folder to save the tables in. A run that was killed then resumes.
    models, settings
        The models' names, and their settings. One named MODEL.NAME goes to that model alone.
    split
        "random", "spatial", "time" or "group:COL". "auto" is in time if the dates allow.
    folds, ratios, cut
        One of: how many folds, a single hold-out such as "8:2", or the first day of testing.
    grid
        The side of a spatial split's cells, in metres.
    repeats, seed
        How many seeds to repeat it with, and the first of them.
    ranges, level
        Whether to test the ranges too, and the share of prices that they should hold.
    screen, screen_test
        Whether duplicates and faulty prices are left out of training, and out of the test, which follows `screen`
        unless given.
    estimate
        Columns of present estimates, each scored as a model.
    by
        More columns to break the results down by.
    market
        "uniform", "mixed" or "rural", which sets the accepted COD. Unless given, it is judged from the homes.
    ablate, importance
        Whether to measure what each modality adds to the first model, and each column's permutation importance.
    tune, trials, trial_repeats
        Whether to choose settings inside each training side, how many to try, and how many fits each averages.
    **inputs
        Column roles, pictures and surroundings, as `Valuer.fit` takes them.

    Returns
    -------
    Evaluation
        Polars frames such as `metrics` and `predictions`, with `save` and `load`.

    Examples
    --------
    >>> from hedona.demo.town import generate_town
    >>> sales = generate_town(200).sales.drop("description")
    >>> result = evaluate(sales, models="hedonic,ridge", split="random", folds=2, ranges=False)
    >>> result.metrics.select("model", "n").rows()
    [('hedonic', 200), ('ridge', 200)]
    """
    kind, _, column = split.partition(":")
    cuts = tuple(float(parse_day(str(day))) for day in _listed(cut))
    plan = EvaluationPlan(
        Split(kind, folds, _ratios(ratios), cuts, grid, column),
        seeds=tuple((seed + repeat) % 2**31 for repeat in range(repeats)),
        ranges=ranges,
        level=level,
        screen=screen,
        screen_test=screen if screen_test is None else screen_test,
        by=tuple(_listed(by)),
        market=market,
        ablate=ablate,
        importance=importance,
        tune=Search(trials, trial_repeats) if tune else None,
    )
    candidates = named_candidates(models, settings or {})
    given = Inputs.of(**inputs)
    estimated = _listed(estimate)
    check_candidates(candidates, plan, estimated)
    if output is not None:
        asked = {"ablation": ablate, "importance": importance, "tuning": tune}
        Evaluation.check_folder(output, sales, without=[name for name in asked if not asked[name]])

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
        columns={name: column_named(name, table, pipeline.schema, homes) for name in names},
    )
    evaluation.facts.update(about_data(pipeline, homes))
    if output is not None:
        evaluation.save(output)
    return evaluation
