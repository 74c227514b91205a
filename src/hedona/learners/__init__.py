"""Learners fit on `Homes` and log prices. Each is one file and one line here."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from hedona.core.errors import HedonaError
from hedona.learners.base import Configurable, Estimator, Learner
from hedona.learners.refits import FoldRefits

LEARNERS = {
    "default": "blend.picture_mixes:PictureMixes",
    "hedonic": "baselines.hedonic:Hedonic",
    "ridge": "baselines.ridge:Ridge",
    "forest": "baselines.forest:Forest",
    "gbm": "baselines.gbm:Gbm",
    "xgboost": "baselines.xgboost:Xgboost",
    "mlp": "networks.baselines:Mlp",
    "cnn-mlp": "networks.baselines:CnnMlp",
    "lstm-mlp": "networks.baselines:LstmMlp",
    "cnn-lstm-mlp": "networks.baselines:CnnLstmMlp",
    "rental-net": "networks.rental:RentalNet",
    "green-net": "networks.green:GreenNet",
}


def learner_class(name: str) -> type[Configurable]:
    if name not in LEARNERS:
        raise HedonaError(f"There is no model '{name}'. Choose from: {', '.join(LEARNERS)}.")
    module, class_name = LEARNERS[name].split(":")
    found: type[Configurable] = getattr(import_module(f"{__name__}.{module}"), class_name)
    return found


def create_learner(name: str, seed: int = 0, settings: Mapping[str, Any] | None = None) -> Learner:
    created = learner_class(name)(seed, settings)
    if isinstance(created, Estimator):
        return FoldRefits(created)
    assert isinstance(created, Learner)
    return created
