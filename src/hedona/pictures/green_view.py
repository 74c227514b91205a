"""The green value paper's Green View Index (equation 2): the share of a street picture that is vegetation."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image

from hedona.core.arrays import Array, Floats
from hedona.encoders.cache import Record
from hedona.encoders.faults import PictureError
from hedona.encoders.jobs import Job
from hedona.encoders.weights import Weights
from hedona.files.atomic import atomic_file
from hedona.pictures.decoding import open_picture, to_square
from hedona.pictures.encoder import Encoder
from hedona.pictures.prompts import NOT_VEGETATION, VEGETATION

SMALLEST_SIDE = 224
MIN_SHARPNESS = 0.01
_SEGMENTER_SIDE = 512
_MAX_VIEWS = 8
_SCREEN = f"views 1, at least {SMALLEST_SIDE} px and sharpness {MIN_SHARPNESS}"
# Trees are often far away and thin, so street pictures get more patches than the network was trained on.
_ENLARGE = 1.5
# Some patches describe the whole picture and not their own place, so each is averaged with those around it.
_SMOOTHING_OF_SIDE = 0.05
# A patch on the edge of a crown is partly green, so a margin near the threshold counts in part.
_THRESHOLD, _STEEPNESS = 0.006, 250.0
_GREEN_CLASSES = r"\b(vegetation|trees?|grass|plants?|palm|flowers?|bush(es)?|hedges?|shrubs?)\b"


def cut_views(picture: Image.Image) -> list[Image.Image]:
    """A panorama as squarish views side by side, and any other picture whole."""
    width, height = picture.size
    # A 2:1 picture is a whole sphere, whose poles are sky and road stretched wide. Keep 45° about the horizon.
    top, bottom = (height // 4, height - height // 4) if abs(width / height - 2) < 0.01 else (0, height)
    aspect = width / (bottom - top)
    count = min(round(aspect), _MAX_VIEWS) if aspect > 2.5 else 1
    return [picture.crop((width * at // count, top, width * (at + 1) // count, bottom)) for at in range(count)]


def sharpness(picture: Image.Image) -> float:
    """The variance of the Laplacian over that of the picture, so that dusk does not pass for blur."""
    grey = to_square(picture.convert("L"), SMALLEST_SIDE).astype(np.float32)
    laplacian = grey[:-2, 1:-1] + grey[2:, 1:-1] + grey[1:-1, :-2] + grey[1:-1, 2:] - 4 * grey[1:-1, 1:-1]
    return float(laplacian.var() / (grey.var() + 25))


def _screened_views(side: int, path: str) -> Array:
    picture = open_picture(path, max(2 * side, SMALLEST_SIDE))
    if min(picture.size) < SMALLEST_SIDE:
        raise PictureError(path, "tiny")
    views = cut_views(picture)
    if max(map(sharpness, views)) < MIN_SHARPNESS:
        raise PictureError(path, "blurred")
    return np.stack([to_square(view, side) for view in views])


@dataclass(frozen=True)
class GreenView:
    """Segments by the encoder's patches and embedded prompts, or by a segmentation model if one is named."""

    side: int
    towards_green: Floats
    segmenter: Weights | None

    @classmethod
    def of(cls, encoder: Encoder, segmenter: str | None = None) -> Self:
        weights = Weights.pin(segmenter) if segmenter else None
        green, other = (encoder.embed_prompts(prompts).mean(axis=0) for prompts in (VEGETATION, NOT_VEGETATION))
        return cls(round(_ENLARGE * encoder.trained_side), green - other, weights)

    def jobs(self, encoder: Encoder) -> list[Job]:
        """Their records, merged, hold a picture's embedding and what `green_cover` needs."""
        views, prompts = partial(_screened_views, self.side), {"towards_green": self.towards_green}
        how = f"{self.side} px, {encoder.preprocessing}, {_SCREEN}"
        jobs = [Job("embed_streets", encoder.weights, how, views, arrays=prompts)]
        if self.segmenter:
            views, how = partial(_screened_views, _SEGMENTER_SIDE), f"{_SEGMENTER_SIDE} px, {_SCREEN}"
            jobs.append(Job("segment_streets", self.segmenter, how, views, {"labels": _GREEN_CLASSES}))
        return jobs


def green_cover(record: Record) -> Floats:
    """How green each cell of each view is, from 0 to 1. Its mean is the picture's index."""
    if "cover" in record:
        return record["cover"].astype(np.float64)
    places = np.arange(side := record["margin"].shape[-1]) / side
    blur = np.exp(-0.5 * ((places[:, None] - places) / _SMOOTHING_OF_SIDE) ** 2)
    blur /= blur.sum(axis=1, keepdims=True)
    cover: Floats = 1 / (1 + np.exp(_STEEPNESS * (_THRESHOLD - blur @ record["margin"] @ blur.T)))
    return cover


def write_mask(path: str, record: Record, target: Path) -> None:
    """The views that were measured, with their vegetation tinted magenta, which no leaf is."""
    views = cut_views(open_picture(path, _SEGMENTER_SIDE))
    size = (round(_SEGMENTER_SIDE * views[0].width / views[0].height) or 1, _SEGMENTER_SIDE)
    strip = Image.new("RGB", (size[0] * len(views), size[1]))
    for at, (view, cover) in enumerate(zip(views, green_cover(record), strict=True)):
        mask = Image.fromarray((150 * cover).astype(np.uint8)).resize(size, Image.Resampling.BILINEAR)
        strip.paste(Image.composite(Image.new("RGB", size, "magenta"), view.resize(size), mask), (at * size[0], 0))
    with atomic_file(target) as draft:
        strip.save(draft)
