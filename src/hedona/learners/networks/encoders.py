"""Pretrained ViT and BERT, cut in two: frozen lower layers that all fits share, and top layers that each fit tunes."""

import copy
import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor, nn

from hedona.core.errors import HedonaError
from hedona.encoders.weights import Weights
from hedona.encoders.worker.device import device, precision
from hedona.learners.networks.branches import padded
from hedona.learners.networks.hardware import on_device
from hedona.learners.networks.image_inputs import PictureInput
from hedona.learners.networks.memory import SHARED, decode, pixels_of

_FAMILIES = {"ViT": ("vit",), "BERT": ("bert", "roberta", "xlm-roberta")}
_PADDING_STEP = 16
# Added to the attention scores of padding. It is small enough for float16.
_MASKED_SCORE = -1e4
# What Transformers' ViT processor takes for the mean and the deviation, where a model states none.
_VIT_PIXEL_SCALE = [0.5, 0.5, 0.5]
# The green value paper's augmentation changes each by up to this share.
BRIGHTNESS = 0.15
CONTRAST = 0.10


@dataclass(frozen=True)
class _Halves:
    """A pretrained model, cut below the layers that are tuned.

    `lower` stops at the cut. `upper` is the layers above it as published, and `norm` is what follows them.
    """

    lower: Any
    upper: nn.ModuleList
    norm: nn.Module
    preparation: Any


def _preparation(folder: Any, family: str) -> Any:
    """BERT's tokenizer, or the mean and deviation of ViT's pixels."""
    from transformers import AutoTokenizer

    if family == "BERT":
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    path = folder / "preprocessor_config.json"
    stated = json.loads(path.read_bytes()) if path.exists() else {}
    mean = stated.get("image_mean", _VIT_PIXEL_SCALE)
    deviation = stated.get("image_std", _VIT_PIXEL_SCALE)
    return on_device(torch.tensor([mean, deviation]))


@lru_cache(maxsize=2)
def _halves(weights: Weights, family: str, tuned: int) -> _Halves:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = weights.text_folder() if family == "BERT" else weights.picture_folder()
    config = json.loads((folder / "config.json").read_bytes())
    if config.get("model_type") not in _FAMILIES[family]:
        raise HedonaError(f"{weights.name} is a '{config.get('model_type')}' model. Name a {family} model.")
    # Loading draws random numbers, and only the first fit in a process loads.
    with torch.random.fork_rng([]):
        model = transformers.AutoModel.from_pretrained(
            folder, dtype=torch.float32, add_pooling_layer=False, use_safetensors=True, trust_remote_code=False
        ).requires_grad_(False)
    layers = next(module for module in model.modules() if isinstance(module, nn.ModuleList))
    if tuned > len(layers):
        raise HedonaError(f"{weights.name} has {len(layers)} layers, so the setting 'tuned_layers' cannot be {tuned}.")
    cut = len(layers) - tuned
    upper = layers[cut:]
    del layers[cut:]
    norm = nn.Identity()
    if tuned and family == "ViT":
        # ViT normalises after its last layer, which is now in the upper half.
        norm = model.layernorm
        model.layernorm = nn.Identity()
    return _Halves(model.to(device(), precision()), upper, norm.to(device()), _preparation(folder, family))


class PretrainedEncoder(nn.Module):
    """A transformer whose top layers are tuned. Only `top` is a submodule, so only it is trained and saved."""

    def __init__(self, weights: Weights, family: str, tuned: int) -> None:
        super().__init__()
        self.weights = weights
        self.halves = _halves(weights, family, tuned)
        self.top = copy.deepcopy(self.halves.upper).requires_grad_(True)
        self.config = self.halves.lower.config
        self.width: int = self.config.hidden_size

    def lower(self, **inputs: Any) -> Tensor:
        """The output of the frozen layers."""
        with torch.no_grad(), torch.autocast(device().type, enabled=False):
            states: Tensor = self.halves.lower(**inputs).last_hidden_state
        return states

    def upper(self, states: Tensor, mask: Tensor | None = None) -> Tensor:
        """The output of the tuned layers, from that of the frozen ones."""
        if not len(self.top) and torch.is_autocast_enabled(device().type):
            return states
        states = states.float()
        score_offsets = None if mask is None else torch.where(mask, 0.0, _MASKED_SCORE)[:, None, None, :]
        for layer in self.top:
            output = layer(states, score_offsets)
            states = output[0] if isinstance(output, tuple) else output
        normed: Tensor = self.halves.norm(states)
        return normed


def augmented(pixels: Tensor) -> Tensor:
    """The paper's random flip, brightness and contrast, on (n, side, side, 3) from 0 to 1."""
    flip, brightness, contrast = 2 * torch.rand(3, len(pixels), 1, 1, 1, device=pixels.device) - 1
    pixels = torch.where(flip > 0, pixels.flip(2), pixels)
    pixels = pixels * (1 + BRIGHTNESS * brightness)
    grey = pixels.mean(dim=(1, 2, 3), keepdim=True)
    return torch.clamp(grey + (pixels - grey) * (1 + CONTRAST * contrast), 0, 1)


class Vit(PretrainedEncoder):
    """A vision transformer, on square pictures of `side` pixels."""

    def __init__(self, weights: Weights, tuned: int, side: int, augment: bool) -> None:
        super().__init__(weights, "ViT", tuned)
        self.side = side
        self.augment = augment
        self._cache_key = (weights, tuned, side)
        if side % self.config.patch_size:
            raise HedonaError(f"For {weights.name}, the setting 'side' must be a multiple of {self.config.patch_size}.")

    def _frozen(self, pixels: Tensor) -> Tensor:
        mean, deviation = self.halves.preparation
        scaled = ((pixels - mean) / deviation).permute(0, 3, 1, 2)
        states = self.lower(pixel_values=scaled, interpolate_pos_encoding=True)
        # Without tuned layers only the class token is read, so no other is kept.
        return states if len(self.top) else states[:, :1]

    def _frozen_once(self, pictures: list[PictureInput]) -> Tensor:
        pixels = on_device(torch.stack(decode(pictures, self.side)))
        return self._frozen(pixels / 255)

    def forward(self, pictures: list[PictureInput]) -> Tensor:
        """Each picture's class token."""
        if self.training and self.augment:
            pixels = on_device(pixels_of(pictures, self.side))
            states = self._frozen(augmented(pixels / 255))
        else:
            rows = SHARED.recall(self._cache_key, pictures, self._frozen_once)
            states = on_device(torch.stack(rows))
        return self.upper(states)[:, 0]


class Bert(PretrainedEncoder):
    """A text transformer, on the first `tokens` tokens of each text."""

    def __init__(self, weights: Weights, tuned: int, tokens: int) -> None:
        super().__init__(weights, "BERT", tuned)
        self.tokens = min(tokens, self.config.max_position_embeddings, self.halves.preparation.model_max_length)
        self._cache_key = (weights, tuned, self.tokens)

    def _frozen_once(self, texts: list[str]) -> list[Tensor]:
        """Each text's frozen states. Its padding depends on it alone, so its rounding is the same in any batch."""
        tokens = self.halves.preparation(
            texts,
            padding="max_length",
            padding_side="right",
            truncation=True,
            max_length=self.tokens,
            return_tensors="pt",
        )
        lengths = tokens.attention_mask.sum(dim=1)
        widths = (lengths / _PADDING_STEP).ceil().int() * _PADDING_STEP
        found: dict[int, Tensor] = {}
        for width in widths.unique():
            rows = torch.where(widths == width)[0]
            states = self.lower(**{name: on_device(values[rows, :width]) for name, values in tokens.items()})
            for row, state in zip(rows.tolist(), states, strict=True):
                found[row] = state[: lengths[row]]
        return [found[row] for row in range(len(texts))]

    def forward(self, texts: list[str]) -> tuple[Tensor, Tensor]:
        """Each token's state, and which tokens are not padding."""
        states, mask = padded(SHARED.recall(self._cache_key, texts, self._frozen_once))
        return self.upper(on_device(states), mask), mask
