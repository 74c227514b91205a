"""The learners by name. Each is one module and one line here."""

from importlib import import_module

from hedona.core.errors import HedonaError
from hedona.learners.base import Configurable

LEARNERS = {
    "default": "blend.picture_mixes:PictureMixes",
    "hedonic": "baselines.hedonic:Hedonic",
    "linear": "baselines.linear:Linear",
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
    """The class of a model, imported only now."""
    if name not in LEARNERS:
        raise HedonaError(f"There is no model '{name}'. Choose from: {', '.join(LEARNERS)}.")
    module, class_name = LEARNERS[name].split(":")
    found: type[Configurable] = getattr(import_module(f"hedona.learners.{module}"), class_name)
    return found
