"""The one training loop: mixed precision, gradient accumulation, early stopping and checkpoints."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.core.parallel import slices
from hedona.core.progress import track
from hedona.encoders.worker.device import device, precision
from hedona.learners.networks import checkpoints
from hedona.learners.networks.encoders import PretrainedEncoder
from hedona.learners.networks.hardware import on_device

logger = logging.getLogger(__name__)

# What a network reads of some homes, by name. Each value has a row a home, and takes an array of rows as an index.
Feed: TypeAlias = Mapping[str, Any]
ROWS_AT_ONCE = 1024
# In standard deviations of the target: about the error of a typical sale.
HUBER_THRESHOLD = 0.3


@dataclass(frozen=True)
class TrainingRecipe:
    """How a network is trained.

    `accumulation` splits each batch into that many parts, which saves memory and leaves the step the same. With
    `keeps_last_epoch`, the validation error does not choose the weights.
    """

    optimiser: str
    learning_rate: float
    cosine_decay: bool
    l2: float
    batch_size: int
    accumulation: int
    epochs: int
    patience: int
    mixed_precision: bool
    encoder_learning_rate: float = 0.0
    loss: str = "squared"
    keeps_last_epoch: bool = False


@dataclass(frozen=True)
class Examples:
    """Inputs, and the target of each row."""

    feed: Feed
    targets: Floats


@dataclass
class History:
    """The validation error after each epoch, and the weights to keep."""

    errors: list[float] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)

    @property
    def epochs_since_best(self) -> int:
        return len(self.errors) - 1 - int(np.argmin(self.errors)) if self.errors else 0


def rows_of(feed: Feed, rows: Any) -> Feed:
    """Some rows of every input."""
    return {name: values[rows] for name, values in feed.items()}


def infer(step: Any, feed: Feed, size: int) -> Floats:
    """`step`'s output for every row. It runs in float32, where rounding is too small for the batch to matter."""
    with torch.no_grad():
        parts = [step(rows_of(feed, part)).cpu().numpy() for part in slices(size, ROWS_AT_ONCE)]
    return np.concatenate(parts, dtype=float) if parts else np.empty(0)


def _optimiser(network: nn.Module, recipe: TrainingRecipe) -> torch.optim.Optimizer:
    """The penalty λ‖θ‖² has the gradient 2λθ. Pretrained layers are spared it, and take smaller steps."""
    tuned = [
        weight for part in network.modules() if isinstance(part, PretrainedEncoder) for weight in part.parameters()
    ]
    is_tuned = set(tuned)
    from_scratch = [weight for weight in network.parameters() if weight not in is_tuned]
    groups: list[dict[str, Any]] = [
        {"params": from_scratch, "weight_decay": 2 * recipe.l2},
        {"params": tuned, "lr": recipe.encoder_learning_rate},
    ]
    if recipe.optimiser == "adamax":
        return torch.optim.Adamax(groups, recipe.learning_rate, foreach=True)
    return torch.optim.Adam(groups, recipe.learning_rate, fused=True)


def _losses(errors: Tensor, loss: str) -> Tensor:
    """Huber's loss is the square up to its threshold and linear beyond, so that an odd price pulls less."""
    if loss == "huber":
        return 2 * functional.huber_loss(errors, torch.zeros_like(errors), "none", HUBER_THRESHOLD)
    return errors.square()


class Trainer:
    """Trains a network, and as a rule keeps the epoch with the least mean squared error on the validation sales."""

    def __init__(self, network: nn.Module, recipe: TrainingRecipe, seed: int) -> None:
        self.network = network
        self.recipe = recipe
        self.seed = seed
        self.optimiser = _optimiser(network, recipe)
        self._rates = [group["lr"] for group in self.optimiser.param_groups]
        self._dtype = precision() if recipe.mixed_precision else torch.float32
        # Small gradients vanish in float16 unless the loss is scaled up.
        self.scaler = torch.amp.GradScaler(device().type, enabled=self._dtype == torch.float16)

    def step(self, examples: Examples, rows: Any) -> None:
        """One update on some rows. The loss is never read back, so that the host can run ahead of a GPU."""
        self.optimiser.zero_grad()
        # Batch normalisation needs two rows in each part.
        part_count = min(self.recipe.accumulation, max(len(rows) // 2, 1))
        for part in np.array_split(rows, part_count):
            with torch.autocast(device().type, self._dtype, enabled=self._dtype != torch.float32):
                predicted = self.network(rows_of(examples.feed, part))
            errors = predicted.float() - on_device(examples.targets[part])
            loss = _losses(errors, self.recipe.loss).sum() / len(rows)
            self.scaler.scale(loss).backward()
        self.scaler.step(self.optimiser)
        self.scaler.update()

    def _epoch(self, epoch: int, examples: Examples) -> None:
        """Each epoch seeds itself, so a resumed run is the run that was stopped."""
        recipe = self.recipe
        rng = np.random.default_rng([self.seed, epoch])
        torch.manual_seed(int(rng.integers(2**31)))
        decay = (1 + math.cos(math.pi * epoch / recipe.epochs)) / 2 if recipe.cosine_decay else 1
        for group, rate in zip(self.optimiser.param_groups, self._rates, strict=True):
            group["lr"] = rate * decay
        self.network.train()
        size = len(examples.targets)
        for rows in np.array_split(rng.permutation(size), math.ceil(size / recipe.batch_size)):
            self.step(examples, rows)
        self.network.eval()

    def run(self, training: Examples, validation: Examples, checkpoint: Path | None = None) -> list[float]:
        """Leave the network with its best weights, and return the validation error after each epoch."""
        history = History()
        parts = (self.network, self.optimiser, self.scaler)
        if checkpoint and checkpoint.exists():
            history = History(*checkpoints.restore(checkpoint, *parts))
            logger.info("Resuming after epoch %s.", len(history.errors))
        for epoch in track(range(len(history.errors), self.recipe.epochs), "Training"):
            if history.epochs_since_best >= self.recipe.patience:
                break
            self._epoch(epoch, training)
            predicted = infer(self.network, validation.feed, len(validation.targets))
            if not np.isfinite(predicted).all():
                raise HedonaError(
                    "Training diverged. Lower the setting 'learning_rate', or turn 'mixed_precision' off."
                )
            history.errors.append(float(np.square(predicted - validation.targets).mean()))
            logger.debug("Epoch %s: validation error %.4f", epoch + 1, history.errors[-1])
            if history.epochs_since_best == 0 or self.recipe.keeps_last_epoch:
                history.best = {name: value.clone() for name, value in self.network.state_dict().items()}
            if checkpoint:
                checkpoints.write(checkpoint, *parts, history.errors, history.best)
        self.network.load_state_dict(history.best)
        self.network.eval()
        return history.errors
