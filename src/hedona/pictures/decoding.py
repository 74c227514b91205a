"""Any picture file as upright RGB pixels."""

from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from hedona.core.arrays import Array
from hedona.encoders.faults import MISSING, OVERSIZED, UNREADABLE, PictureError

MAX_PIXELS = 80_000_000
MAX_BYTES = 100 * 2**20


@cache
def _formats() -> tuple[str, ...]:
    """Named, because some of Pillow's other formats run outside programs on the file."""
    common = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF")
    if find_spec("pillow_heif") is None:
        return common
    from pillow_heif import register_heif_opener

    register_heif_opener()
    return (*common, "HEIF")


def check_file(path: str | Path) -> None:
    """Refuse what is not a plain file within the size limit, without reading it."""
    try:
        size = Path(path).stat().st_size
    except (OSError, ValueError) as error:
        raise PictureError(path, MISSING) from error
    if not Path(path).is_file():
        raise PictureError(path, MISSING)
    if size > MAX_BYTES:
        raise PictureError(path, OVERSIZED)


def _to_rgb(picture: Image.Image, background: str) -> Image.Image:
    if picture.mode.startswith("I"):
        # Pillow would clip 16-bit grey to white.
        picture = Image.fromarray((np.asarray(picture) >> 8).clip(0, 255).astype(np.uint8))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, background), picture.convert("RGBA"))
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def open_picture(path: str | Path, at_least: int | None = None, background: str = "white") -> Image.Image:
    """Decode to upright RGB. With `at_least`, a large JPEG is decoded smaller, to no less than that side."""
    check_file(path)
    try:
        with Image.open(path, formats=_formats()) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise PictureError(path, OVERSIZED)
            if at_least:
                picture.draft("RGB", (at_least, at_least))
            return _to_rgb(ImageOps.exif_transpose(picture), background)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise PictureError(path, OVERSIZED) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError) as error:
        raise PictureError(path, UNREADABLE) from error


@dataclass(frozen=True)
class Preprocessing:
    """How a file becomes the square of pixels that an encoder sees.

    `name` says so in words and is part of every cache key, so other parameters need another name. `resampling` names
    one of Pillow's filters, and `reducing_gap` is Pillow's too. A picture whose green channel spans fewer than
    `min_contrast` of its 256 levels is blank.
    """

    name: str
    background: str
    resampling: str
    reducing_gap: float
    min_contrast: int

    def open(self, path: str | Path, at_least: int) -> Image.Image:
        """The whole picture, with any transparency filled in."""
        return open_picture(path, at_least, self.background)

    def to_square(self, picture: Image.Image, side: int) -> Array:
        """The whole picture squeezed to uint8 (side, side, 3), as the encoders were trained."""
        resampling = Image.Resampling[self.resampling.upper()]
        return np.asarray(picture.resize((side, side), resampling, reducing_gap=self.reducing_gap))

    def read(self, path: str | Path, side: int) -> Array:
        """A file as uint8 (side, side, 3). Raises `PictureError`."""
        return self.to_square(self.open(path, side), side)


DEFAULT_PREPROCESSING = Preprocessing(
    name="upright RGB over white, bilinear squeeze to a square, scaled to ±1, nearest learned positions",
    background="white",
    resampling="bilinear",
    reducing_gap=3,
    min_contrast=4,
)


def read_pixels(path: str | Path, side: int) -> Array:
    """A file as uint8 (side, side, 3), by the default preprocessing. Raises `PictureError`."""
    return DEFAULT_PREPROCESSING.read(path, side)
