"""Getting batches to the device without making it wait."""

import sys

import torch
from torch import Tensor

from hedona.core.arrays import Array
from hedona.encoders.worker.device import device

if sys.platform == "darwin":
    # PyTorch and LightGBM each bring an OpenMP runtime to macOS, and their worker threads crash. So neither gets any.
    torch.set_num_threads(1)


def on_device(values: Array | Tensor) -> Tensor:
    """From pinned memory the copy runs behind the GPU's work, so the next batch is gathered while this one trains."""
    tensor = torch.as_tensor(values)
    if device().type == "cuda":
        return tensor.pin_memory().to(device(), non_blocking=True)
    return tensor.to(device())


def has_accelerator() -> bool:
    return device().type != "cpu"
