"""The picture encoder: which weights, and how a picture is prepared for them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Array, Floats
from hedona.core.errors import HedonaError
from hedona.encoders.faults import PictureError
from hedona.encoders.jobs import Job
from hedona.encoders.weights import Weights
from hedona.pictures.decoding import read_pixels

# Apache-2.0. Pinned, because the prompts and thresholds were measured with these weights.
DEFAULT_ENCODER = "google/siglip2-base-patch16-224@75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
# Part of every cache key and saved model: change it whenever the pixels that reach the network change.
PREPROCESSING = "upright RGB over white, bilinear squeeze to a square, scaled to ±1, nearest learned positions"
_SHRINK = 160 / 224
_MIN_CONTRAST = 4


@dataclass(frozen=True)
class Encoder:
    weights: Weights
    side: int
    trained_side: int
    width: int
    preprocessing: str = PREPROCESSING

    @classmethod
    def pin(cls, source: str | None = None, side: int | None = None) -> Self:
        """By default pictures get half the patches that the network was trained on."""
        weights = Weights.pin(source or DEFAULT_ENCODER)
        config = json.loads((weights.folder() / "config.json").read_bytes())
        if config.get("model_type") != "siglip":
            raise HedonaError(
                f"{source} is not a fixed-size SigLIP or SigLIP 2 model, which sorting by prompts needs."
                " Leave out --encoder, or name one such as google/siglip2-large-patch16-256."
            )
        vision = config["vision_config"]
        trained, patch = vision.get("image_size", 224), vision.get("patch_size", 16)
        if side is not None and (side % patch or not patch <= side <= 2 * trained):
            raise HedonaError(f"--picture-size must be a multiple of {patch} up to {2 * trained}, not {side}.")
        return cls(weights, side or patch * round(_SHRINK * trained / patch), trained, vision.get("hidden_size", 768))

    def __post_init__(self) -> None:
        if self.preprocessing != PREPROCESSING:
            raise HedonaError("This model's pictures were prepared by another version of Hedona. Fit it again.")

    def _views(self, path: str) -> Array:
        pixels = read_pixels(path, self.side)
        if np.ptp(pixels[..., 1]) < _MIN_CONTRAST:
            raise PictureError(path, "blank")
        return pixels[None]

    def job(self) -> Job:
        return Job("embed_pictures", self.weights, f"{self.side} px, {self.preprocessing}", self._views)

    def embed_prompts(self, prompts: Sequence[str]) -> Floats:
        return Job("embed_prompts", self.weights).embed_texts(prompts)
