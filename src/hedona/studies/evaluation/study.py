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
from hedona.core.properties import property_keys
from hedona.core.version import VERSION
from hedona.learners import create_learner
from hedona.metrics.splits import Fold, make_folds
from hedona.studies.evaluation.ablation import ablation_rows, variants
from hedona.studies.evaluation.fitting import Fitter, Run
from hedona.studies.evaluation.formatting import describe_split, notes_on
from hedona.studies.evaluation.journal import Journal
from hedona.studies.evaluation.plan import Candidate, Plan
from hedona.studies.evaluation.results import Evaluation, prediction_table, table_of
from hedona.studies.evaluation.scoring import Row, Scorer
from hedona.studies.evaluation.segments import by_column, labels_of, usual_segments
from hedona.studies.evaluation.tuning import search_space, tune
from hedona.valuation.price_model import MIN_SALES, reasons_to_exclude

Rounds = list[tuple[int, Fold]]


@dataclass
class _Outcome:
    runs: dict[str, list[Run]] = field(default_factory=lambda: defaultdict(list))
    ablations: list[list[Run]] = field(default_factory=list)
    trials: list[Row] = field(default_factory=list)


def check_candidates(candidates: Sequence[Candidate], plan: Plan, other_labels: Iterable[str] = ()) -> None:
    """Before anything slow: unknown models and settings, and missing extras."""
    labels = [*(candidate.label for candidate in candidates), *other_labels]
    if not candidates or len(set(labels)) < len(labels):
        raise HedonaError("Name at least one model, and each model or column of estimates only once.")
    for candidate in candidates:
        create_learner(candidate.learner, 0, candidate.settings)
    if plan.tune and not any(map(search_space, candidates)):
        raise HedonaError("None of these models has a setting left to tune. Leave out --tune.")


def _among(fold: Fold, kept: Bools) -> Fold:
    """A fold of all the rows as one of the kept rows."""
    places = np.cumsum(kept) - 1
    return Fold(fold.name, *(places[rows[kept[rows]]] for rows in (fold.train, fold.test, fold.validation)))


def _fit_all(
    sales: Homes, candidates: Sequence[Candidate], plan: Plan, rounds: Rounds, groups: Array | None, journal: Journal
) -> _Outcome:
    modalities = candidates[0].view_of(sales).modalities if plan.ablate else []
    quick = replace(plan, ranges=False, importance=False)
    # Variants need no ranges. That changes how resales are valued, so the whole model is then fitted their way too.
    refit = plan.ablate and plan.ranges and plan.split.kind == "time" and property_keys(sales).max() + 1 < len(sales)
    tunable = [candidate for candidate in candidates if plan.tune and search_space(candidate)]
    trials = len(tunable) * plan.tune.trials * plan.tune.repeats if plan.tune else 0
    fitter = Fitter(sales, journal, len(rounds) * (len(candidates) + trials + 2 * len(modalities) + int(refit)))
    outcome = _Outcome()
    for seed, fold in rounds:
        for place, candidate in enumerate(candidates):
            if candidate in tunable:
                candidate, rows = tune(fitter, candidate, fold, seed, plan, groups)
                outcome.trials += rows
            outcome.runs[candidate.label].append(run := fitter.run(candidate, fold, seed, plan))
            if modalities and place == 0:
                whole = fitter.run(candidate, fold, seed, quick) if refit else run
                varied = [fitter.run(variant, fold, seed, quick) for variant in variants(candidate, modalities, seed)]
                outcome.ablations.append([whole, *varied])
    return outcome


def _estimate_runs(label: str, estimates: Floats, rounds: Rounds) -> list[Run]:
    runs = []
    for seed, fold in rounds:
        if len(test := fold.test[np.isfinite(estimates[fold.test]) & (estimates[fold.test] > 0)]):
            no_range = np.full(len(test), np.nan)
            runs.append(Run(label, seed, fold.name, test, np.log(estimates[test]), no_range, no_range, {}, {}))
    if not runs:
        raise HedonaError(f"Column '{label}' has no estimate above 0 for any of the test sales.")
    return runs


def _tabulate(
    sales: Homes, outcome: _Outcome, plan: Plan, by: Mapping[str, Column], modalities: list[str], facts: Row
) -> Evaluation:
    scorer, (reference, *_) = Scorer(sales, plan.seeds[0]), outcome.runs.values()
    segments = usual_segments(sales, scorer.mean_by_sale((run.test, run.log_value) for run in reference))
    segments |= {f"column {name}" if name in segments else name: by_column(column) for name, column in by.items()}
    protocol = {"split": plan.split.kind, "test_sales": "screened" if plan.screen_test else "all"}
    rows: dict[str, list[Row]] = defaultdict(list, tuning=outcome.trials)
    for model, runs in outcome.runs.items():
        found: dict[str, Iterable[Row]] = {
            "metrics": [protocol | scorer.overall(runs)],
            "by_fold": scorer.by_fold(runs),
            "by_segment": scorer.by_segment(runs, segments),
            "summary": scorer.summary(runs),
            "comparisons": [] if runs is reference else scorer.comparisons(runs, reference),
            "importance": scorer.importance(runs),
        }
        for name, some in found.items():
            rows[name] += [{"model": model} | row for row in some]
    if outcome.ablations:
        rows["ablation"] = ablation_rows(scorer, modalities, outcome.ablations)
    predictions = prediction_table(sales, [run for runs in outcome.runs.values() for run in runs])
    return Evaluation(facts, predictions=predictions, **{name: table_of(some) for name, some in rows.items() if some})


def evaluate_homes(
    homes: Homes,
    candidates: Sequence[Candidate],
    plan: Plan | None = None,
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
    plan, estimates, named = plan or Plan(), estimates or {}, {**homes.columns, **(columns or {})}
    check_candidates(candidates, plan, estimates)
    assert homes.prices is not None
    priced = np.isfinite(homes.prices) & (homes.prices > 0)
    if len(sales := homes.take(priced)) <= MIN_SALES:
        raise HedonaError(f"An evaluation needs over {MIN_SALES} sales with a price, and there are {len(sales)}.")
    modalities = candidates[0].view_of(sales).modalities
    if plan.ablate and len(modalities) < 2:
        raise HedonaError("--ablate needs at least two modalities, such as attributes and location.")
    plan = replace(plan, split=replace(plan.split, kind="random", column="") if folds else plan.split.settled(sales))
    groups = labels_of(named[plan.split.column].take(priced)) if plan.split.column else None
    scored = np.equal(reasons_to_exclude(sales, plan.seeds[0], plan.screen_test), np.array(None))
    rounds: Rounds = []
    for seed in plan.seeds:
        dealt = [_among(fold, priced) for fold in folds] if folds else make_folds(sales, plan.split, seed, groups)
        rounds += [
            (seed, replace(fold, test=fold.test[scored[fold.test]])) for fold in dealt if scored[fold.test].any()
        ]
    if not rounds:
        raise HedonaError("No sale is left to test on. Give the test part a larger share.")
    given = {label: _estimate_runs(label, values[priced], rounds) for label, values in estimates.items()}
    outcome = _fit_all(sales, candidates, plan, rounds, groups, book := Journal(journal))
    outcome.runs |= given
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
    evaluation = _tabulate(
        sales, outcome, plan, {name: named[name].take(priced) for name in plan.by}, modalities, facts
    )
    if not keep_journal:
        book.clear()
    return replace(evaluation, metrics=evaluation.metrics.with_columns(split=pl.lit("given"))) if folds else evaluation
