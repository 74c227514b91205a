"""A street picture as the square crops that are measured, unless it is too small or blurred to measure."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from hedona.core.arrays import Array
from hedona.encoders.faults import PictureError
from hedona.pictures.decoding import Preprocessing

# A 2:1 picture is a whole sphere, whose poles are sky and road stretched wide.
_SPHERE_ASPECT = 2


@dataclass(frozen=True)
class StreetCropper:
    """Cuts a picture wider than `panorama_aspect` into at most `max_crops`, and screens out unusable ones.

    A picture within `sphere_tolerance` of 2:1 is a sphere. `grey_noise` is the variance of grey levels that even a
    plain wall has. `name` is part of the cache key, so another way of cutting needs another name.
    """

    name: str
    min_side: int
    min_sharpness: float
    grey_noise: float
    sphere_tolerance: float
    panorama_aspect: float
    max_crops: int

    def __str__(self) -> str:
        return f"{self.name}, at least {self.min_side} px and sharpness {self.min_sharpness}"

    def cut(self, picture: Image.Image) -> list[Image.Image]:
        """A panorama as squarish crops side by side, and any other picture whole."""
        width, height = picture.size
        is_sphere = abs(width / height - _SPHERE_ASPECT) < self.sphere_tolerance
        # Of a sphere, keep 45° above and below the horizon.
        top = height // 4 if is_sphere else 0
        bottom = height - top
        aspect = width / (bottom - top)
        count = min(round(aspect), self.max_crops) if aspect > self.panorama_aspect else 1
        return [picture.crop((width * at // count, top, width * (at + 1) // count, bottom)) for at in range(count)]

    def pixels(self, preprocessing: Preprocessing, side: int, path: str) -> Array:
        """A file's crops as uint8 (crops, side, side, 3). Raises `PictureError` for one that is screened out."""
        picture = preprocessing.open(path, max(2 * side, self.min_side))
        if min(picture.size) < self.min_side:
            raise PictureError(path, "tiny")
        crops = self.cut(picture)
        if max(self._sharpness(crop, preprocessing) for crop in crops) < self.min_sharpness:
            raise PictureError(path, "blurred")
        return np.stack([preprocessing.to_square(crop, side) for crop in crops])

    def _sharpness(self, crop: Image.Image, preprocessing: Preprocessing) -> float:
        """The variance of the Laplacian over that of the picture, so that dusk does not pass for blur."""
        grey = preprocessing.to_square(crop.convert("L"), self.min_side).astype(np.float32)
        laplacian = grey[:-2, 1:-1] + grey[2:, 1:-1] + grey[1:-1, :-2] + grey[1:-1, 2:] - 4 * grey[1:-1, 1:-1]
        return float(laplacian.var() / (grey.var() + self.grey_noise))


DEFAULT_CROPPER = StreetCropper(
    name="views 1",
    min_side=224,
    min_sharpness=0.01,
    grey_noise=25,
    sphere_tolerance=0.01,
    panorama_aspect=2.5,
    max_crops=8,
)
