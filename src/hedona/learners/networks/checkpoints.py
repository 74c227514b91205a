"""A training run between two epochs, as one safetensors file."""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.amp import GradScaler
from torch.optim import Optimizer

from hedona.core.errors import HedonaError
from hedona.files.atomic import atomic_file


def write_tensors(path: Path, tensors: Mapping[str, Tensor], notes: dict[str, str] | None = None) -> None:
    """Copied first, because safetensors refuses the shared storage of an LSTM on a GPU."""
    path.write_bytes(save({name: value.to("cpu", copy=True).contiguous() for name, value in tensors.items()}, notes))


def write(
    path: Path,
    network: nn.Module,
    optimiser: Optimizer,
    scaler: GradScaler,
    errors: list[float],
    best: dict[str, Tensor],
) -> None:
    parts = {"now": network.state_dict(), "best": best, **optimiser.state_dict()["state"]}
    tensors = {f"{part}/{name}": value for part, values in parts.items() for name, value in values.items()}
    with atomic_file(path) as draft:
        write_tensors(draft, tensors, {"errors": json.dumps(errors), "scaler": json.dumps(scaler.state_dict())})


def restore(
    path: Path, network: nn.Module, optimiser: Optimizer, scaler: GradScaler
) -> tuple[list[float], dict[str, Tensor]]:
    """Put back what `write` was given, and return its errors and best weights."""
    parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
    try:
        with safe_open(path, "pt") as file:
            notes, keys = file.metadata(), file.keys()
            for key in keys:
                part, _, name = key.partition("/")
                parts[part][name] = file.get_tensor(key).clone()
    except SafetensorError as error:
        raise HedonaError(f"The checkpoint {path} is damaged. Delete it, and that fit will start again.") from error
    network.load_state_dict(parts.pop("now"))
    best = parts.pop("best")
    optimiser.load_state_dict(optimiser.state_dict() | {"state": {int(part): state for part, state in parts.items()}})
    if scaling := json.loads(notes["scaler"]):
        scaler.load_state_dict(scaling)
    return json.loads(notes["errors"]), best
