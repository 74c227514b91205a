"""Landsat 4 to 9 scenes as the USGS names them: Level-1 of Collections 1 and 2, and Level-2 of Collection 2."""

import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from hedona.core.errors import HedonaError
from hedona.geo.indicators import ZERO_CELSIUS_K, Atmosphere, Thermal
from hedona.geo.scenes import sample
from hedona.geo.sources import Band, Scene

FILE_NAME = re.compile(
    r"(?P<scene>L[COTE]0[4-9]_L[12][A-Z]{2}_\d{6}_\d{8}_\d{8}_0[12]_\w\w)_"
    r"(?P<part>(?:S[RT]_)?B\d+(?:_VCID_1)?|QA_PIXEL|BQA|MTL)\.(?:tiff?|txt|json|xml)",
    re.IGNORECASE,
)
_REFLECTANCE = (0.0000275, -0.2)
_TEMPERATURE = (0.00341802, 149.0 - ZERO_CELSIUS_K)


def landsat_scene(name: str, parts: dict[str, Path], atmosphere: Atmosphere | None) -> Scene:
    """`parts` holds the scene's files by the end of their names, such as SR_B4."""
    is_recent = int(name[2:4]) >= 8
    red, nir, thermal = ("4", "5", "10") if is_recent else ("3", "4", "6")
    masks = {role: Band(str(parts[part])) for role, part in (("qa", "QA_PIXEL"), ("bqa", "BQA")) if part in parts}
    if name[6] == "2":
        named = {"red": f"SR_B{red}", "nir": f"SR_B{nir}", "lst": f"ST_B{thermal}"}
        return level_2(name, {role: Band(str(parts[part])) for role, part in named.items() if part in parts} | masks)
    if "MTL" not in parts:
        raise HedonaError(f"The Level-1 scene {name} needs its MTL file beside it, which holds its calibration.")
    thermal = "6_VCID_1" if name[2:4] == "07" else thermal
    metadata = parts["MTL"].read_text(encoding="latin-1")

    def constant(key: str) -> float:
        # The same pattern reads the text, JSON and XML forms.
        if (found := re.search(rf'\b{key}"?\s*[=:>]\s*"?([-+]?\d[-+.\dEe]*)', metadata)) is None:
            raise HedonaError(f"{parts['MTL']} lacks {key}. Download the scene's MTL file again.")
        return float(found[1])

    def calibrated(number: str, quantity: str, divisor: float) -> Band:
        scale, offset = (constant(f"{quantity}_{term}_BAND_{number}") / divisor for term in ("MULT", "ADD"))
        return Band(str(parts[f"B{number}"]), 1, scale, offset, fill=0)

    sun = math.sin(math.radians(constant("SUN_ELEVATION")))
    optical = {"red": red, "nir": nir}.items()
    bands = {role: calibrated(number, "REFLECTANCE", sun) for role, number in optical if f"B{number}" in parts}
    heat = None
    if f"B{thermal}" in parts:
        bands["radiance"] = calibrated(thermal, "RADIANCE", 1)
        k1, k2 = (constant(f"{key}_CONSTANT_BAND_{thermal}") for key in ("K1", "K2"))
        heat = Thermal(k1, k2, 10.895 if is_recent else 11.45, atmosphere)
    return Scene(name, "Landsat Level-1", bands | masks, heat, top_of_atmosphere=True)


def level_2(name: str, bands: dict[str, Band]) -> Scene:
    """Scale the bands that still hold digital numbers. Clipped copies often keep the name but not the numbers."""
    scaled = dict(bands)
    for role in bands.keys() & {"red", "nir", "lst"}:
        band = replace(bands[role], fill=0)
        stored = sample(band)
        if not np.isfinite(stored).any() or np.nanmedian(stored) > 1000:
            scale, offset = _TEMPERATURE if role == "lst" else _REFLECTANCE
            scaled[role] = replace(band, scale=scale, offset=offset)
        elif role == "lst" and np.nanmedian(stored) > 150:
            scaled[role] = replace(band, offset=-ZERO_CELSIUS_K)
        else:
            scaled[role] = band
    return Scene(name, "Landsat Level-2", scaled)
