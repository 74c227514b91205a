"""Inputs that name pictures and their encoders."""

from dataclasses import dataclass
from pathlib import Path

from hedona.core.options.option import option


@dataclass(frozen=True, kw_only=True)
class PictureInputs:
    """Pictures and encoders"""

    photos: Path | None = option("Listing photos, as DIR/<id>/*, DIR/<id>.jpg or DIR/<id>_*.jpg.", "DIR")
    aerial: Path | None = option("Aerial pictures, named as photos are.", "DIR")
    street: Path | None = option("Street pictures, named as photos are.", "DIR")
    encoder: str | None = option("A SigLIP model for pictures: a Hugging Face name or a folder.", "NAME")
    picture_size: int | None = option("The side at which photos and aerial pictures are encoded.", "PIXELS")
    segmenter: str | None = option("A Transformers segmentation model for the Green View Index.", "NAME")
    green_masks: Path | None = option("Write street pictures here with their vegetation marked.", "DIR")
    text_encoder: str | None = option("Embed text too: 'multilingual', a Hugging Face name or a folder.", "NAME")
