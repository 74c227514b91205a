"""What makes a network an `Estimator`: the target, the validation sales, training, saving and loading."""

import hashlib
import logging
import threading
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
import torch
from torch import nn

from hedona.core.arrays import Array, Bools, Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.properties import deal_folds, property_keys
from hedona.encoders.worker.device import device
from hedona.learners.base import Estimator
from hedona.learners.baselines.per_area import area_to_divide_by
from hedona.learners.networks.inclusion import within_fences
from hedona.learners.networks.settings import TRAINING
from hedona.learners.networks.table_inputs import Standardiser, fit_table
from hedona.learners.networks.training import Examples, Feed, Trainer, TrainingRecipe, infer

logger = logging.getLogger(__name__)

LayoutT = TypeVar("LayoutT")

MIN_SALES = 8
# One property in this many is held back, to decide when to stop.
VALIDATION_ONE_IN = 10
# Equal prices must not lead to a division by 0.
_MIN_DEVIATION = 1e-6
# PyTorch has one random stream a process, so two fits at once would not be repeatable.
_ONE_FIT_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Target:
    """What a network learns: the log price, per unit of `area` if there is one, as a z-score."""

    area: str | None
    smallest_area: float
    table: Standardiser | None
    mean: float = 0.0
    deviation: float = 1.0

    @classmethod
    def fit(cls, homes: Homes, log_prices: Floats, per_area: bool | str) -> Self:
        target = cls(None, 0, None)
        area = area_to_divide_by(homes, log_prices, per_area)
        if area:
            areas = homes.columns[area].values
            target = cls(area, float(areas[areas > 0].min()), fit_table(homes))
        unit_prices = log_prices - target.offset(homes)
        deviation = max(float(unit_prices.std()), _MIN_DEVIATION)
        return replace(target, mean=float(unit_prices.mean()), deviation=deviation)

    def offset(self, homes: Homes) -> Floats | float:
        """The log price that a score of 0 stands for."""
        if self.area is None or self.table is None:
            return self.mean
        areas = self.table.filled(homes, self.area)
        return self.mean + np.log(np.where(areas > 0, areas, self.smallest_area))

    def to_scores(self, homes: Homes, log_prices: Floats) -> Floats:
        return ((log_prices - self.offset(homes)) / self.deviation).astype(np.float32)

    def to_log_prices(self, homes: Homes, scores: Floats) -> Floats:
        return self.offset(homes) + self.deviation * scores


@dataclass(frozen=True)
class NetworkState:
    """A trained network: the layout that it is built from, its target and its weights."""

    layout: Any
    target: Target
    weights: dict[str, Array]


class Network(nn.Module):
    """A module whose `forward` takes rows of what `read` gives, and returns a target each."""

    def read(self, homes: Homes) -> Feed:
        """The network's inputs for these homes."""
        raise NotImplementedError

    def examples(self, sales: Homes, targets: Floats) -> Examples:
        """What to train on. `sales` are the ones that the layout was learned from."""
        return Examples(self.read(sales), targets)


def _as_array(tensor: torch.Tensor) -> Array:
    """A copy that shares memory with no weight. NumPy has no bfloat16, and float32 holds it exactly."""
    dtype = torch.float32 if tensor.dtype == torch.bfloat16 else tensor.dtype
    return tensor.to("cpu", dtype, copy=True).numpy()


class NetworkEstimator(Estimator, Generic[LayoutT]):
    """A neural network as an estimator.

    Its layout is a dataclass of all that decides its values but the weights: the columns, how they are scaled, and the
    size of every layer. Settings and constants shape a new layout, and the network is built from the layout alone.
    """

    defaults: ClassVar[Mapping[str, Any]] = TRAINING
    search_space: ClassVar[Mapping[str, list[Any] | tuple[float, float]]] = {
        "learning_rate": (2e-4, 3e-3),
        "batch_size": [32, 64, 128],
        "l2": (1e-6, 1e-3),
    }
    fold_count = 3
    probe_count = 4000

    def __init__(self, seed: int = 0, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(seed, settings)
        # The mean squared error in log price of the validation sales, after each epoch.
        self.validation_errors: list[float] = []

    @abstractmethod
    def fit_layout(self, sales: Homes) -> LayoutT:
        """The layout for these sales and the settings."""

    @staticmethod
    @abstractmethod
    def build(layout: LayoutT) -> Network:
        """An untrained network."""

    def included(self, sales: Homes) -> Bools:
        """The sales to learn from."""
        return within_fences(sales) if self.settings["iqr_rule"] else np.ones(len(sales), bool)

    def _held_back(self, sales: Homes) -> Bools:
        """The validation sales: whole properties, unless all the sales are of one."""
        held = deal_folds(property_keys(sales), VALIDATION_ONE_IN, self.seed) == 0
        if held.all():
            held = np.arange(len(sales)) % VALIDATION_ONE_IN == 0
        return np.asarray(held)

    def _recipe(self) -> TrainingRecipe:
        names = [part.name for part in fields(TrainingRecipe) if part.name in self.settings]
        return TrainingRecipe(**{name: self.settings[name] for name in names})

    def _checkpoint(self, homes: Homes, log_prices: Floats) -> Path | None:
        """The checkpoint's file. It is named for the data and the settings, so that no other fit can resume from it."""
        if not self.settings["checkpoints"]:
            return None
        digest = hashlib.sha256(repr((type(self), self.seed, sorted(self.settings.items()))).encode())
        for values in (log_prices, homes.rows, *(column.values for column in homes.columns.values())):
            digest.update(ascii(values.tolist()).encode() if values.dtype == object else values.tobytes())
        return Path(self.settings["checkpoints"], f"{digest.hexdigest()[:20]}.safetensors")

    def fit(self, homes: Homes, log_prices: Floats) -> None:
        included = self.included(homes)
        if included.sum() < MIN_SALES:
            raise HedonaError(f"A network needs at least {MIN_SALES} sales, and {included.sum()} are left for it.")
        homes = homes.take(included)
        log_prices = log_prices[included]
        held = self._held_back(homes)
        sales = homes.take(~held)
        self.layout = self.fit_layout(sales)
        self.target = Target.fit(sales, log_prices[~held], self.settings["per_area"])
        targets = self.target.to_scores(homes, log_prices)
        checkpoint = self._checkpoint(homes, log_prices)
        with _ONE_FIT_AT_A_TIME, torch.random.fork_rng([]):
            torch.manual_seed(self.seed)
            self.network = self.build(self.layout).to(device())
            training = self.network.examples(sales, targets[~held])
            validation = Examples(self.network.read(homes.take(held)), targets[held])
            recipe = self._recipe()
            trainer = Trainer(self.network, recipe, self.seed)
            errors = trainer.run(training, validation, checkpoint)
        self.validation_errors = [error * self.target.deviation**2 for error in errors]
        kept_epoch = len(errors) if recipe.keeps_last_epoch else np.argmin(errors) + 1
        logger.info("Trained on %s sales for %s epochs, and kept epoch %s.", len(sales), len(errors), kept_epoch)

    def predict(self, homes: Homes) -> Floats:
        scores = infer(self.network, self.network.read(homes), len(homes))
        return self.target.to_log_prices(homes, scores)

    def state(self) -> NetworkState:
        weights = {name: _as_array(tensor) for name, tensor in self.network.state_dict().items()}
        return NetworkState(self.layout, self.target, weights)

    @classmethod
    def from_state(cls, state: NetworkState) -> Self:
        estimator = cls()
        estimator.layout = state.layout
        estimator.target = state.target
        with _ONE_FIT_AT_A_TIME, torch.random.fork_rng([]):
            estimator.network = cls.build(state.layout)
        estimator.network.load_state_dict({name: torch.tensor(values) for name, values in state.weights.items()})
        estimator.network.to(device()).eval()
        return estimator
