"""Where the networks run, and in which precision."""

import os
from functools import cache

import torch


@cache
def device() -> torch.device:
    found = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    return torch.device(os.environ.get("HEDONA_DEVICE") or found or "cpu")


@cache
def precision() -> torch.dtype:
    """Half precision wherever the hardware has it. Emulated, it is slower than float32."""
    if os.environ.get("HEDONA_FLOAT32"):
        return torch.float32
    if device().type != "cpu":
        return torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
