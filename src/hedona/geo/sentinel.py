"""Sentinel-2 Level-2A scenes, whose stored reflectances may or may not carry an offset of 1000."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.geo.scenes import sample
from hedona.geo.sources import Band, Scene

FILE_NAME = re.compile(
    r"(?:(?P<scene>.*)[_.-])?(?P<part>B04|B08|SCL|red|nir)(?:_(?P<metres>\d0)m)?\.(?:tiff?|jp2)", re.IGNORECASE
)
ROLES = {"b04": "red", "b08": "nir", "scl": "scl", "red": "red", "nir": "nir"}
_SCALE, _OFFSET = 0.0001, -0.1
_BASELINE = re.compile(r'(?:_N|processing_baseline"?\s*[:>]\s*"?)(\d\d)\.?\d\d', re.IGNORECASE)


def sentinel_scene(name: str, bands: dict[str, Band], offset: float | None) -> Scene:
    """`offset` is the user's, in reflectance."""
    if "MSIL1C" in "".join(band.path for band in bands.values()):
        raise HedonaError(f"{name} is Sentinel-2 Level-1C, which has no cloud classes. Download its Level-2A product.")
    if offset is not None and abs(offset) > 1:
        raise HedonaError(f"offset= of {name} is in reflectance: -0.1 or 0, not {offset:g}.")
    optical = {role: replace(bands[role], fill=0) for role in bands.keys() & {"red", "nir"}}
    if len(optical) == 2:
        red, nir = sample(optical["red"]), sample(optical["nir"])
        if not (nir <= 10).any() or (nir > 100).any():
            offset = _find_offset(name, Path(bands["red"].path), red, nir) if offset is None else offset
            optical = {role: replace(band, scale=_SCALE, offset=offset) for role, band in optical.items()}
    return Scene(name, "Sentinel-2 Level-2A", bands | optical)


def _find_offset(name: str, path: Path, red: Floats, nir: Floats) -> float:
    """The processing baseline decides, unless the pixels show that a distributor has removed the offset."""
    land = red[(nir > 2000) & np.isfinite(red)] if red.shape == nir.shape else red[np.isfinite(red)]
    if len(land) and np.mean(land < 900) > 0.02:
        return 0.0
    metadata = _metadata(path)
    if re.search(r'boa_offset_applied"\s*:\s*true', metadata):
        return 0.0
    if (baseline := _BASELINE.search(metadata)) is None:
        raise HedonaError(
            f"{name} does not tell its processing baseline, so its reflectances may be 1000 too high. "
            "After its path, add ,offset=-0.1 for baseline 04.00 or later, or ,offset=0 if the offset is not in."
        )
    return _OFFSET if int(baseline[1]) >= 4 else 0.0


def _metadata(path: Path) -> str:
    """The product's name, its own metadata, and any STAC item that lists the band."""
    own = [file for folder in path.parents[:5] if (file := folder / "MTD_MSIL2A.xml").is_file()]
    texts = [file.read_text(encoding="latin-1") for file in own[:1]]
    items = (file.read_text(encoding="latin-1") for file in sorted(path.parent.glob("*.json")))
    texts += [item for item in items if "s2:processing_baseline" in item and path.name in item]
    return " ".join([*texts, *re.findall(r"MSIL2A_\w+", str(path))])
