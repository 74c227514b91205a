"""A training run between two epochs, as one safetensors file."""

import json
from collections import defaultdict
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.amp import GradScaler
from torch.optim import Optimizer

from hedona.core.errors import HedonaError
from hedona.files.atomic import atomic_file


def write(
    path: Path,
    network: nn.Module,
    optimiser: Optimizer,
    scaler: GradScaler,
    errors: list[float],
    best: dict[str, Tensor],
) -> None:
    """Save the weights, the optimiser's state, the validation errors so far and the best weights."""
    parts = {"now": network.state_dict(), "best": best, **optimiser.state_dict()["state"]}
    tensors = {}
    for part, values in parts.items():
        for name, value in values.items():
            # Copied, because safetensors refuses the shared storage of an LSTM on a GPU.
            tensors[f"{part}/{name}"] = value.to("cpu", copy=True).contiguous()
    notes = {"errors": json.dumps(errors), "scaler": json.dumps(scaler.state_dict())}
    with atomic_file(path) as draft:
        draft.write_bytes(save(tensors, notes))


def restore(
    path: Path, network: nn.Module, optimiser: Optimizer, scaler: GradScaler
) -> tuple[list[float], dict[str, Tensor]]:
    """Put back what `write` was given, and return its errors and best weights."""
    parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
    try:
        with safe_open(path, "pt") as file:
            notes = file.metadata()
            keys = file.keys()
            for key in keys:
                part, _, name = key.partition("/")
                parts[part][name] = file.get_tensor(key).clone()
    except SafetensorError as error:
        raise HedonaError(f"The checkpoint {path} is damaged. Delete it, and that fit will start again.") from error
    network.load_state_dict(parts.pop("now"))
    best = parts.pop("best")
    state_by_parameter = {int(part): state for part, state in parts.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state_by_parameter})
    scaling = json.loads(notes["scaler"])
    if scaling:
        scaler.load_state_dict(scaling)
    return json.loads(notes["errors"]), best
