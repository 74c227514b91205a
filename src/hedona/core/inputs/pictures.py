"""Inputs that name pictures and their encoders."""

from dataclasses import dataclass
from pathlib import Path

from hedona.core.inputs.option import option


@dataclass(frozen=True, kw_only=True)
class PictureInputs:
    """Pictures and encoders"""

    photos: Path | None = option("Listing photos, as DIR/<id>/*, DIR/<id>.jpg or DIR/<id>_*.jpg.", "DIR")
    aerial: Path | None = option("Aerial pictures, named as photos are.", "DIR")
    street: Path | None = option("Street pictures, named as photos are.", "DIR")
