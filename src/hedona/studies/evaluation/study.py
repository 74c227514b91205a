"""An evaluation from start to end, on homes that have been read."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Bools, Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Column, Homes
from hedona.core.spelling import spell
from hedona.core.version import VERSION
from hedona.learners import create_learner
from hedona.metrics.splits import Fold, make_folds
from hedona.studies.evaluation.ablation import ablation_rows, variants
from hedona.studies.evaluation.chased_estimates import chasing_note, seem_chased
from hedona.studies.evaluation.fitting import Fitter, Run
from hedona.studies.evaluation.formatting import describe_split, notes_on
from hedona.studies.evaluation.journal import Journal
from hedona.studies.evaluation.plan import Candidate, EvaluationPlan
from hedona.studies.evaluation.results import Evaluation, prediction_table, table_of
from hedona.studies.evaluation.scoring import Row, Scorer
from hedona.studies.evaluation.segments import by_column, labels_of, usual_segments
from hedona.studies.evaluation.tuning import search_space, tune
from hedona.valuation.point_model import MIN_SALES
from hedona.valuation.screening.exclusion import reasons_to_exclude

Rounds = list[tuple[int, Fold]]


@dataclass
class _Outcome:
    runs: dict[str, list[Run]] = field(default_factory=lambda: defaultdict(list))
    estimates: dict[str, list[Run]] = field(default_factory=dict)
    ablations: list[list[Run]] = field(default_factory=list)
    trials: list[Row] = field(default_factory=list)


def check_candidates(candidates: Sequence[Candidate], plan: EvaluationPlan, other_labels: Iterable[str] = ()) -> None:
    """Before anything slow: unknown models and settings, and missing extras."""
    labels = [*(candidate.label for candidate in candidates), *other_labels]
    if not candidates or len(set(labels)) < len(labels):
        raise HedonaError("Name at least one model, and each model or column of estimates only once.")
    for candidate in candidates:
        create_learner(candidate.learner, 0, candidate.settings)
    if plan.tune and not any(map(search_space, candidates)):
        raise HedonaError(f"None of these models has a setting left to tune. Leave out {spell('tune', True)}.")


def _among(fold: Fold, kept: Bools) -> Fold:
    """A fold of all the rows as one of the kept rows."""
    places = np.cumsum(kept) - 1
    return Fold(fold.name, *(places[rows[kept[rows]]] for rows in (fold.train, fold.test, fold.validation)))


def _deal(sales: Homes, plan: EvaluationPlan, given: Sequence[Fold], groups: Array | None, scored: Bools) -> Rounds:
    """Each seed's folds, with only the test sales that are to be scored."""
    rounds: Rounds = []
    for seed in plan.seeds:
        for fold in given or make_folds(sales, plan.split, seed, groups):
            test = fold.test[scored[fold.test]]
            if len(test):
                rounds.append((seed, replace(fold, test=test)))
    if not rounds:
        raise HedonaError("No sale is left to test on. Give the test part a larger share.")
    return rounds


def _fit_all(
    sales: Homes,
    candidates: Sequence[Candidate],
    plan: EvaluationPlan,
    rounds: Rounds,
    groups: Array | None,
    journal: Journal,
) -> _Outcome:
    modalities = candidates[0].changed(sales).modalities if plan.ablate else []
    quick = replace(plan, ranges=False, importance=False)
    tunable = [candidate for candidate in candidates if plan.tune and search_space(candidate)]
    trials = len(tunable) * plan.tune.trials * plan.tune.repeats if plan.tune else 0
    # Each modality is once removed and once shuffled.
    fits_a_round = len(candidates) + trials + 2 * len(modalities)
    fitter = Fitter(sales, journal, len(rounds) * fits_a_round)
    outcome = _Outcome()
    for seed, fold in rounds:
        for place, candidate in enumerate(candidates):
            if candidate in tunable:
                candidate, rows = tune(fitter, candidate, fold, seed, plan, groups)
                outcome.trials += rows
            run = fitter.run(candidate, fold, seed, plan)
            outcome.runs[candidate.label].append(run)
            if modalities and place == 0:
                varied = [fitter.run(variant, fold, seed, quick) for variant in variants(candidate, modalities, seed)]
                outcome.ablations.append([run, *varied])
    return outcome


def _estimate_runs(label: str, estimates: Floats, rounds: Rounds) -> list[Run]:
    """A column of the user's own estimates, as if a model had made them."""
    usable = np.isfinite(estimates) & (estimates > 0)
    runs = []
    for seed, fold in rounds:
        test = fold.test[usable[fold.test]]
        if len(test):
            no_range = np.full(len(test), np.nan)
            runs.append(Run(label, seed, fold.name, test, np.log(estimates[test]), no_range, no_range, {}, {}))
    if not runs:
        raise HedonaError(f"Column '{label}' has no estimate above 0 for any of the test sales.")
    return runs


def _tabulate(
    sales: Homes, outcome: _Outcome, plan: EvaluationPlan, by: Mapping[str, Column], modalities: list[str], facts: Row
) -> Evaluation:
    scorer = Scorer(sales, plan.seeds[0], plan.market)
    reference = next(iter(outcome.runs.values()))
    all_runs = outcome.runs | outcome.estimates
    values = {name: scorer.mean_by_sale((run.test, run.log_value) for run in runs) for name, runs in all_runs.items()}
    by_model = [values[name] for name in outcome.runs]
    chased = [name for name in outcome.estimates if seem_chased(sales, values[name], by_model)]
    facts = facts | {"notes": [*facts["notes"], *map(chasing_note, chased)]}
    segments = usual_segments(sales, by_model[0])
    segments |= {f"column {name}" if name in segments else name: by_column(column) for name, column in by.items()}
    protocol = {"split": plan.split.kind, "test_sales": "screened" if plan.screen_test else "all"}
    rows: dict[str, list[Row]] = defaultdict(list, tuning=outcome.trials)
    for model, runs in all_runs.items():
        found: dict[str, Iterable[Row]] = {
            "metrics": [protocol | scorer.overall(runs)],
            "by_fold": scorer.by_fold(runs),
            "by_segment": scorer.by_segment(runs, segments),
            "summary": scorer.summary(runs),
            "comparisons": [] if runs is reference or model in chased else scorer.comparisons(runs, reference),
            "importance": scorer.importance(runs),
        }
        for name, some in found.items():
            rows[name] += [{"model": model} | row for row in some]
    if outcome.ablations:
        rows["ablation"] = ablation_rows(scorer, modalities, outcome.ablations)
    predictions = prediction_table(sales, [run for runs in all_runs.values() for run in runs])
    tables = {name: table_of(some) for name, some in rows.items() if some}
    return Evaluation(tables | {"predictions": predictions}, facts)


def evaluate_homes(
    homes: Homes,
    candidates: Sequence[Candidate],
    plan: EvaluationPlan | None = None,
    *,
    folds: Sequence[Fold] | None = None,
    journal: Path | None = None,
    keep_journal: bool = False,
    estimates: Mapping[str, Floats] | None = None,
    columns: Mapping[str, Column] | None = None,
) -> Evaluation:
    """Test the candidates, and compare each with the first.

    `folds` imposes a split. Finished fits are kept in `journal` until the end, so that a killed run can resume.
    With `keep_journal`, they outlast it, for a caller that runs several evaluations.
    `estimates` are scored as more models. `columns` are for the split's and the breakdown's names that `homes` lacks.
    """
    plan = plan or EvaluationPlan()
    estimates = estimates or {}
    named = {**homes.columns, **(columns or {})}
    check_candidates(candidates, plan, estimates)
    priced = homes.are_sales
    sales = homes.take(priced)
    if len(sales) <= MIN_SALES:
        raise HedonaError(f"An evaluation needs over {MIN_SALES} sales with a price, and there are {len(sales)}.")
    modalities = candidates[0].changed(sales).modalities
    if plan.ablate and len(modalities) < 2:
        raise HedonaError(f"{spell('ablate', True)} needs at least two modalities, such as attributes and location.")

    split = replace(plan.split, kind="random", column="") if folds else plan.split.settled(sales)
    plan = replace(plan, split=split)
    groups = labels_of(named[plan.split.column].take(priced)) if plan.split.column else None
    scored = np.equal(reasons_to_exclude(sales, plan.seeds[0], plan.screen_test), np.array(None))
    rounds = _deal(sales, plan, [_among(fold, priced) for fold in folds or ()], groups, scored)

    given = {label: _estimate_runs(label, values[priced], rounds) for label, values in estimates.items()}
    finished_fits = Journal(journal)
    outcome = _fit_all(sales, candidates, plan, rounds, groups, finished_fits)
    outcome.estimates = given
    first_folds = [fold for seed, fold in rounds if seed == plan.seeds[0]]
    facts = {
        "split": describe_split(sales, None if folds else plan.split, first_folds),
        "level": plan.level,
        "seeds": list(plan.seeds),
        "sales": len(sales),
        "settings": {candidate.label: dict(candidate.settings) for candidate in candidates},
        "notes": notes_on(sales, plan, len(homes) - len(sales), int((~scored).sum())),
        "version": VERSION,
    }
    breakdowns = {name: named[name].take(priced) for name in plan.by}
    evaluation = _tabulate(sales, outcome, plan, breakdowns, modalities, facts)
    if folds:
        evaluation.tables["metrics"] = evaluation.metrics.with_columns(split=pl.lit("given"))
    if not keep_journal:
        finished_fits.clear()
    return evaluation
