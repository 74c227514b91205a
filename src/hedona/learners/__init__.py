"""Learners fit on `Homes` and log prices."""

from collections.abc import Mapping
from typing import Any

from hedona.learners.base import Estimator, Learner
from hedona.learners.refits import FoldRefits
from hedona.learners.registry import LEARNERS, learner_class

__all__ = ["LEARNERS", "create_learner", "learner_class"]


def create_learner(name: str, seed: int = 0, settings: Mapping[str, Any] | None = None) -> Learner:
    """An unfitted learner by its name. Its settings are checked here, before any work."""
    created = learner_class(name)(seed, settings)
    if isinstance(created, Estimator):
        return FoldRefits(name, created)
    assert isinstance(created, Learner)
    return created
