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
from hedona.learners.networks.inclusion import area_column, within_fences
from hedona.learners.networks.settings import TRAINING
from hedona.learners.networks.table_inputs import TABLE_MODALITIES, Standardiser, only
from hedona.learners.networks.training import Examples, Feed, Recipe, Trainer, infer

logger = logging.getLogger(__name__)

Layout = TypeVar("Layout")

MIN_SALES = 8
# PyTorch has one random stream a process, so two fits at once would not be repeatable.
_ONE_FIT_AT_A_TIME = threading.Lock()


def fit_table(homes: Homes, impute: bool = True) -> Standardiser:
    return Standardiser.fit(only(homes, homes.of_modality(*TABLE_MODALITIES)), impute)


def table_feed(table: Standardiser, homes: Homes) -> Floats:
    """A layer needs some input, so a table without columns gives one of zeros."""
    return table.matrix(homes) if table.width else np.zeros((len(homes), 1), np.float32)


@dataclass(frozen=True)
class Target:
    """Networks learn log price, per unit of `area` if there is one, as a z-score."""

    area: str | None
    smallest_area: float
    table: Standardiser | None
    mean: float = 0.0
    deviation: float = 1.0

    @classmethod
    def fit(cls, homes: Homes, log_prices: Floats, per_area: bool) -> Self:
        target = cls(None, 0, None)
        if per_area and (area := area_column(homes)):
            areas = homes.columns[area].values
            target = cls(area, float(areas[areas > 0].min()), fit_table(homes))
        unit_prices = log_prices - target.offset(homes)
        return replace(target, mean=float(unit_prices.mean()), deviation=max(float(unit_prices.std()), 1e-6))

    def offset(self, homes: Homes) -> Floats | float:
        if self.area is None or self.table is None:
            return self.mean
        areas = self.table.filled(homes, self.area)
        return self.mean + np.log(np.where(areas > 0, areas, self.smallest_area))


@dataclass(frozen=True)
class NetworkState:
    """A trained network: the settings and layout that it is built from, and its weights."""

    settings: dict[str, Any]
    layout: Any
    target: Target
    weights: dict[str, Array]


class Network(nn.Module):
    """Its `forward` takes rows of what `read` gives, and returns a target each."""

    def read(self, homes: Homes) -> Feed:
        raise NotImplementedError

    def examples(self, sales: Homes, targets: Floats) -> Examples:
        """What to train on. `sales` are the ones that the layout was learned from."""
        return Examples(self.read(sales), targets)


class NetworkEstimator(Estimator, Generic[Layout]):
    """A layout is all that a network learns from the sales but its weights, as a dataclass that can be saved."""

    defaults: ClassVar[Mapping[str, Any]] = TRAINING
    search_space: ClassVar[Mapping[str, list[Any] | tuple[float, float]]] = {
        "learning_rate": (2e-4, 3e-3),
        "batch_size": [32, 64, 128],
        "l2": (1e-6, 1e-3),
    }
    reads_picture_files = True
    fold_count = 3
    probe_count = 4000

    def __init__(self, seed: int = 0, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(seed, settings)
        # The mean squared error in log price of the validation sales, after each epoch.
        self.validation_errors: list[float] = []

    @abstractmethod
    def fit_layout(self, sales: Homes) -> Layout: ...

    @abstractmethod
    def build(self, layout: Layout) -> Network: ...

    def included(self, sales: Homes) -> Bools:
        return within_fences(sales) if self.settings["iqr_rule"] else np.ones(len(sales), bool)

    def _held_back(self, sales: Homes) -> Bools:
        """A tenth of the properties, which only decide when to stop."""
        held = deal_folds(property_keys(sales), 10, self.seed) == 0
        return np.asarray(held if not held.all() else np.arange(len(sales)) % 10 == 0)

    def _checkpoint(self, homes: Homes, log_prices: Floats) -> Path | None:
        """Named for the data and the settings, so that no other fit can resume from it."""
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
        homes, log_prices = homes.take(included), log_prices[included]
        held = self._held_back(homes)
        sales = homes.take(~held)
        self.layout = self.fit_layout(sales)
        self.target = Target.fit(sales, log_prices[~held], self.settings["per_area"])
        targets = ((log_prices - self.target.offset(homes)) / self.target.deviation).astype(np.float32)
        recipe = Recipe(
            **{part.name: self.settings[part.name] for part in fields(Recipe) if part.name in self.settings}
        )
        with _ONE_FIT_AT_A_TIME, torch.random.fork_rng([]):
            torch.manual_seed(self.seed)
            self.network = self.build(self.layout).to(device())
            training = self.network.examples(sales, targets[~held])
            validation = Examples(self.network.read(homes.take(held)), targets[held])
            errors = Trainer(self.network, recipe, self.seed).run(
                training, validation, self._checkpoint(homes, log_prices)
            )
        self.validation_errors = [error * self.target.deviation**2 for error in errors]
        logger.info(
            "Trained on %s sales for %s epochs; epoch %s was best.", len(sales), len(errors), np.argmin(errors) + 1
        )

    def predict(self, homes: Homes) -> Floats:
        scores = infer(self.network, self.network.read(homes), len(homes))
        return self.target.offset(homes) + self.target.deviation * scores

    def state(self) -> NetworkState:
        weights = {name: tensor.cpu().numpy() for name, tensor in self.network.state_dict().items()}
        return NetworkState(self.settings, self.layout, self.target, weights)

    @classmethod
    def from_state(cls, state: NetworkState) -> Self:
        estimator = cls(settings=state.settings)
        estimator.layout = state.layout
        estimator.target = state.target
        with _ONE_FIT_AT_A_TIME, torch.random.fork_rng([]):
            estimator.network = estimator.build(estimator.layout)
        estimator.network.load_state_dict({name: torch.tensor(values) for name, values in state.weights.items()})
        estimator.network.to(device()).eval()
        return estimator
