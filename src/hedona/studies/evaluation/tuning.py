"""Choosing settings inside a training side: the defaults, a coarse grid, then Optuna's TPE.

Every step is seeded, so a resumed run asks for the same fits again and finds them in the journal.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from hedona.core.arrays import Array
from hedona.core.homes import Homes
from hedona.learners import learner_class
from hedona.metrics.splits import DEFAULT_RATIOS, Fold, make_folds
from hedona.studies.evaluation.fitting import Fitter
from hedona.studies.evaluation.plan import Candidate, EvaluationPlan

Space = Mapping[str, list[Any] | tuple[float, float]]


def search_space(candidate: Candidate) -> Space:
    """A setting that the user gave stays as it is."""
    space = learner_class(candidate.learner).search_space
    return {name: choices for name, choices in space.items() if name not in candidate.settings}


def _is_whole(span: tuple[float, float]) -> bool:
    return all(isinstance(end, int) for end in span)


def _rounded(point: float, span: tuple[float, float]) -> float:
    return round(point) if _is_whole(span) else float(f"{point:.3g}")


def _coarse(choices: list[Any] | tuple[float, float]) -> list[Any]:
    if isinstance(choices, list):
        return [choices[0], choices[-1]][: len(choices)]
    return [_rounded(quartile, choices) for quartile in np.geomspace(*choices, 5)[1::2].tolist()]


def coarse_grid(space: Space, most: int, seed: int) -> list[dict[str, Any]]:
    """A low and a high value of each setting, in at most `most` of their combinations."""
    grid = [dict(zip(space, point, strict=True)) for point in product(*map(_coarse, space.values()))]
    return [grid[place] for place in sorted(np.random.default_rng(seed).permutation(len(grid))[:most])]


def _suggested(trial: Any, name: str, choices: list[Any] | tuple[float, float]) -> Any:
    if isinstance(choices, list):
        return trial.suggest_categorical(name, choices)
    suggest = trial.suggest_int if _is_whole(choices) else trial.suggest_float
    return _rounded(suggest(name, *choices, log=True), choices)


def _inner_fold(homes: Homes, fold: Fold, plan: EvaluationPlan, seed: int, groups: Array | None) -> Fold:
    """The validation part if there is one, or else a fifth of the training side, split off as the test side was."""
    if len(fold.validation):
        return Fold(fold.name, fold.train, fold.validation)
    split = replace(plan.split, folds=None, cuts=(), ratios=DEFAULT_RATIOS)
    own_groups = None if groups is None else groups[fold.train]
    if own_groups is not None and len(set(own_groups)) < 2:
        split = replace(split, kind="random", column="")
    (inner,) = make_folds(homes.take(fold.train), split, seed, own_groups)
    return Fold(fold.name, fold.train[inner.train], fold.train[inner.test])


def tune(
    fitter: Fitter, candidate: Candidate, fold: Fold, seed: int, plan: EvaluationPlan, groups: Array | None
) -> tuple[Candidate, list[dict[str, Any]]]:
    """The candidate with the settings of least log MSE, and a row for each trial."""
    import optuna

    assert plan.tune is not None
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    space = search_space(candidate)
    seeds = [(seed + repeat) % 2**31 for repeat in range(plan.tune.repeats)]
    inner = {repeat: _inner_fold(fitter.homes, fold, plan, repeat, groups) for repeat in seeds}
    quick = replace(plan, ranges=False, importance=False)
    tried: list[dict[str, Any]] = []

    def score(settings: dict[str, Any]) -> float:
        label = f"{candidate.label} trial {len(tried) + 1}"
        trial = replace(candidate, label=label, settings={**candidate.settings, **settings})
        runs = [fitter.run(trial, inner_fold, repeat, quick) for repeat, inner_fold in inner.items()]
        tried.append(settings)
        return float(np.mean([np.square(run.log_value - fitter.homes.log_prices[run.test]).mean() for run in runs]))

    scores = [score({})]
    grid = coarse_grid(space, plan.tune.trials * 2 // 3, seed)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=len(grid)))
    for point in grid:
        study.enqueue_trial(point)
    for _ in range(plan.tune.trials - 1):
        asked = study.ask()
        scores.append(score({name: _suggested(asked, name, choices) for name, choices in space.items()}))
        study.tell(asked, scores[-1])
    best = int(np.nanargmin(scores))
    rows = [
        {
            "model": candidate.label,
            "seed": seed,
            "fold": fold.name,
            "trial": number + 1,
            "stage": "tpe" if number > len(grid) else "grid" if number else "defaults",
            "settings": json.dumps(settings),
            "log_mse": scores[number],
            "chosen": number == best,
        }
        for number, settings in enumerate(tried)
    ]
    return replace(candidate, settings={**candidate.settings, **tried[best]}), rows
