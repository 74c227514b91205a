"""The picture encoder: which weights, and how a picture is prepared for them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Array, Floats
from hedona.core.errors import HedonaError
from hedona.core.spelling import spell
from hedona.encoders.faults import PictureError
from hedona.encoders.jobs import EncoderJob
from hedona.encoders.weights import Weights
from hedona.pictures.decoding import DEFAULT_PREPROCESSING, Preprocessing

# Apache-2.0. Pinned, because the prompts and thresholds were measured with these weights.
DEFAULT_ENCODER = "google/siglip2-base-patch16-224@75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
# 160 px for a network trained on 224 gives about half the patches, and so twice the speed.
_SHRINK = 160 / 224


@dataclass(frozen=True)
class Encoder:
    """A SigLIP network that was trained on pictures `trained_side` wide, and is given them `side` wide.

    `width` is the length of an embedding.
    """

    weights: Weights
    side: int
    trained_side: int
    width: int
    preprocessing: Preprocessing

    @classmethod
    def pin(cls, source: str | None = None, side: int | None = None) -> Self:
        """By default pictures get half the patches that the network was trained on."""
        weights = Weights.pin(source or DEFAULT_ENCODER)
        config = json.loads((weights.folder() / "config.json").read_bytes())
        if config.get("model_type") != "siglip":
            raise HedonaError(
                f"{source} is not a fixed-size SigLIP or SigLIP 2 model, which sorting by prompts needs."
                f" Leave out {spell('encoder')}, or name one such as google/siglip2-large-patch16-256."
            )
        vision = config["vision_config"]
        trained_side = vision.get("image_size", 224)
        patch = vision.get("patch_size", 16)
        largest = 2 * trained_side
        if side is None:
            side = patch * round(_SHRINK * trained_side / patch)
        elif side % patch or not patch <= side <= largest:
            raise HedonaError(f"{spell('picture_size')} must be a multiple of {patch} up to {largest}, not {side}.")
        return cls(weights, side, trained_side, vision.get("hidden_size", 768), DEFAULT_PREPROCESSING)

    def _pixels(self, path: str) -> Array:
        pixels = self.preprocessing.read(path, self.side)
        if np.ptp(pixels[..., 1]) < self.preprocessing.min_contrast:
            raise PictureError(path, "blank")
        return pixels[None]

    def job(self) -> EncoderJob:
        """What embeds a photo or an aerial picture."""
        return EncoderJob("embed_pictures", self.weights, f"{self.side} px, {self.preprocessing.name}", self._pixels)

    def embed_prompts(self, prompts: Sequence[str]) -> Floats:
        """A unit row for each prompt, in the space of the pictures' embeddings."""
        return EncoderJob("embed_prompts", self.weights).embed_texts(prompts)
