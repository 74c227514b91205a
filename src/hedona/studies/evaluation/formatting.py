"""How the figures were taken, in the sentences that go with them."""

from collections.abc import Sequence

import numpy as np

from hedona.core.homes import Homes
from hedona.metrics.splits import Fold, Split
from hedona.studies.evaluation.plan import EvaluationPlan


def _how(homes: Homes, split: Split, first: Fold) -> str:
    if split.kind == "time" and homes.days is not None:
        return f"Forward in time, testing from {np.datetime64(int(homes.days[first.test].min()), 'D')}"
    if split.kind == "spatial":
        return f"By cells of {split.grid_m:,.0f} m"
    return f"By {split.column!r}" if split.column else "At random, by property"


def describe_split(homes: Homes, split: Split | None, folds: Sequence[Fold]) -> str:
    """`split` is None where the caller imposed the folds."""
    first = folds[0]
    how = "As given" if split is None else _how(homes, split, first)
    if len(folds) > 1:
        return f"{how}: {len(folds)} folds"
    validation = f", {len(first.validation):,} for validation" if len(first.validation) else ""
    return f"{how}: {len(first.train):,} sales for training{validation} and {len(first.test):,} for testing"


def notes_on(homes: Homes, plan: EvaluationPlan, unpriced: int, screened: int) -> list[str]:
    notes = ["Test sales are scored unscreened."]
    if plan.screen_test:
        notes = [f"Test sales were screened. Duplicates, faulty prices and other records not scored: {screened:,}."]
    if unpriced:
        notes.append(f"Rows left out for want of a usable price: {unpriced:,}.")
    undated = 0 if homes.days is None else np.isnan(homes.days).sum()
    if plan.split.kind == "time" and undated:
        notes.append(f"Sales left out for want of a date: {undated:,}.")
    unplaced = 0 if homes.position is None else np.isnan(homes.position[:, 0]).sum()
    if plan.split.kind == "spatial" and unplaced:
        notes.append(f"Sales without a position, dealt at random: {unplaced:,}.")
    return notes
