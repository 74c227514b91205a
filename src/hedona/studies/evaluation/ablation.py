"""What each modality adds: the model refitted without it, and refitted with it shuffled between homes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.homes import Homes
from hedona.studies.evaluation.fitting import Run
from hedona.studies.evaluation.importance import permuted
from hedona.studies.evaluation.plan import Candidate, Change
from hedona.studies.evaluation.scoring import Scorer


def without(*modalities: str) -> Change:
    return lambda homes: homes.without(homes.of_modality(*modalities))


def shuffled(modality: str, seed: int = 0) -> Change:
    """The control: as many columns of the same kind, which say nothing about the home."""

    def change(homes: Homes) -> Homes:
        return permuted(homes, homes.of_modality(modality), np.random.default_rng(seed).permutation(len(homes)))

    return change


def _variant(candidate: Candidate, name: str, change: Change) -> Candidate:
    return replace(candidate, label=f"{candidate.label} {name}", change=lambda homes: change(candidate.changed(homes)))


def variants(candidate: Candidate, modalities: Sequence[str], seed: int) -> list[Candidate]:
    """For each modality, the candidate without it and its control."""
    changes: dict[str, Change] = {}
    for modality in modalities:
        changes |= {f"without {modality}": without(modality), f"with {modality} shuffled": shuffled(modality, seed)}
    return [_variant(candidate, name, change) for name, change in changes.items()]


def _in_rmse(scorer: Scorer, whole: Floats, lacking: Floats, control: Floats) -> dict[str, float]:
    """From squared errors. A difference of two roots is that of the squares over the sum of the roots."""
    rmse, without_it, shuffled_it = (float(np.sqrt(np.nanmean(squares))) for squares in (whole, lacking, control))
    gain, low, high = (figure / (rmse + without_it or 1) for figure in scorer.mean_with_interval(lacking - whole))
    figures = {"log_rmse": rmse, "log_rmse_without": without_it, "log_rmse_shuffled": shuffled_it}
    return figures | {"rmse_gain": gain, "rmse_gain_low": low, "rmse_gain_high": high}


def ablation_rows(scorer: Scorer, modalities: Sequence[str], runs: Sequence[Sequence[Run]]) -> list[dict[str, Any]]:
    """`runs` holds, for each fold, the whole model's run and then its `variants`' runs."""
    first, *varied = zip(*runs, strict=True)
    rows = []
    for modality, *pair in zip(modalities, varied[::2], varied[1::2], strict=True):
        whole, lacking, control = (scorer.losses(each, 1) for each in (first, *pair))
        gain, low, high = scorer.mean_with_interval(lacking - whole)
        over, over_low, over_high = scorer.mean_with_interval(control - whole)
        rows.append(
            {
                "model": runs[0][0].model,
                "modality": modality,
                "log_mae": float(np.nanmean(whole)),
                "log_mae_without": float(np.nanmean(lacking)),
                "log_mae_shuffled": float(np.nanmean(control)),
                "gain": gain,
                "gain_low": low,
                "gain_high": high,
                "gain_over_shuffled": over,
                "gain_over_shuffled_low": over_low,
                "gain_over_shuffled_high": over_high,
                "verdict": "helps" if low > 0 and over_low > 0 else "hurts" if high < 0 else "no clear effect",
            }
            | _in_rmse(scorer, *(scorer.losses(each, 2) for each in (first, *pair)))
        )
    return rows
