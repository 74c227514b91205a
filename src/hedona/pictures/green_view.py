"""The green value paper's Green View Index (equation 2): the share of a street picture that is vegetation."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image

from hedona.core.arrays import Floats
from hedona.encoders.cache import Record
from hedona.encoders.jobs import EncoderJob
from hedona.encoders.weights import Weights
from hedona.files.atomic import atomic_file
from hedona.pictures.decoding import open_picture
from hedona.pictures.encoder import Encoder
from hedona.pictures.prompts import NOT_VEGETATION, VEGETATION
from hedona.pictures.street_crops import DEFAULT_CROPPER, StreetCropper

_SEGMENTER_SIDE = 512
# Trees are often far away and thin, so street pictures get more patches than the network was trained on.
_ENLARGE = 1.5
_GREEN_CLASSES = r"\b(vegetation|trees?|grass|plants?|palm|flowers?|bush(es)?|hedges?|shrubs?)\b"
_MASK_HEIGHT = 512
# Of 255, so that the leaves still show through the tint.
_MASK_OPACITY = 150


@dataclass(frozen=True)
class CoverRule:
    """From a patch's margin towards vegetation to the share of it that is green.

    Some patches describe the whole picture and not their own place, so margins are blurred over `smoothing` of the
    side. A patch on the edge of a crown is partly green, so the step at `threshold` is a logistic of `steepness`.
    """

    smoothing: float
    threshold: float
    steepness: float


DEFAULT_COVER_RULE = CoverRule(smoothing=0.05, threshold=0.006, steepness=250.0)


def green_cover(record: Record, rule: CoverRule = DEFAULT_COVER_RULE) -> Floats:
    """How green each cell of each crop is, from 0 to 1. Its mean is the picture's index."""
    if "cover" in record:
        return record["cover"].astype(np.float64)
    patches_a_side = record["margin"].shape[-1]
    places = np.arange(patches_a_side) / patches_a_side
    blur = np.exp(-0.5 * ((places[:, None] - places) / rule.smoothing) ** 2)
    blur /= blur.sum(axis=1, keepdims=True)
    margin = blur @ record["margin"] @ blur.T
    cover: Floats = 1 / (1 + np.exp(rule.steepness * (rule.threshold - margin)))
    return cover


@dataclass(frozen=True)
class GreenView:
    """Finds vegetation by the encoder's patches and embedded prompts, or by a segmentation model if one is named.

    The encoder gets crops `side` wide, and a segmenter `segmenter_side` wide. `green_classes` matches the names of
    the segmenter's classes that count.
    """

    side: int
    towards_green: Floats
    segmenter: Weights | None
    segmenter_side: int
    green_classes: str
    cropper: StreetCropper
    cover_rule: CoverRule

    @classmethod
    def of(cls, encoder: Encoder, segmenter: str | None = None) -> Self:
        """What a new model gets."""
        weights = Weights.pin(segmenter) if segmenter else None
        vegetation = encoder.embed_prompts(VEGETATION).mean(axis=0)
        not_vegetation = encoder.embed_prompts(NOT_VEGETATION).mean(axis=0)
        return cls(
            side=round(_ENLARGE * encoder.trained_side),
            towards_green=vegetation - not_vegetation,
            segmenter=weights,
            segmenter_side=_SEGMENTER_SIDE,
            green_classes=_GREEN_CLASSES,
            cropper=DEFAULT_CROPPER,
            cover_rule=DEFAULT_COVER_RULE,
        )

    def jobs(self, encoder: Encoder) -> list[EncoderJob]:
        """Their records, merged, hold a picture's embedding and what `index` needs."""
        crops = partial(self.cropper.pixels, encoder.preprocessing)
        embedding = EncoderJob(
            "embed_streets",
            encoder.weights,
            f"{self.side} px, {encoder.preprocessing.name}, {self.cropper}",
            partial(crops, self.side),
            arrays={"towards_green": self.towards_green},
        )
        if self.segmenter is None:
            return [embedding]
        segmentation = EncoderJob(
            "segment_streets",
            self.segmenter,
            f"{self.segmenter_side} px, {self.cropper}",
            partial(crops, self.segmenter_side),
            settings={"labels": self.green_classes},
        )
        return [embedding, segmentation]

    def index(self, record: Record) -> float:
        """One picture's Green View Index, from 0 to 1."""
        return float(green_cover(record, self.cover_rule).mean())

    def write_mask(self, path: str, record: Record, target: Path) -> None:
        """Draw the crops that were measured, with their vegetation tinted magenta, which no leaf is."""
        crops = self.cropper.cut(open_picture(path, _MASK_HEIGHT))
        width = max(round(_MASK_HEIGHT * crops[0].width / crops[0].height), 1)
        size = (width, _MASK_HEIGHT)
        tint = Image.new("RGB", size, "magenta")
        strip = Image.new("RGB", (width * len(crops), _MASK_HEIGHT))
        for place, (crop, cover) in enumerate(zip(crops, green_cover(record, self.cover_rule), strict=True)):
            mask = Image.fromarray((_MASK_OPACITY * cover).astype(np.uint8)).resize(size, Image.Resampling.BILINEAR)
            strip.paste(Image.composite(tint, crop.resize(size), mask), (place * width, 0))
        with atomic_file(target) as draft:
            strip.save(draft)
