"""The kinds of picture that can come with a home."""

from enum import StrEnum


class PictureKind(StrEnum):
    """Each is also the name of its modality, and of the option that names its folder."""

    PHOTOS = "photos"
    AERIAL = "aerial"
    STREET = "street"
