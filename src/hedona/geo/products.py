"""Recognising what the option `raster` names: a Landsat or Sentinel-2 scene, named bands, or a ready-made index."""

import logging
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from hedona.core.errors import HedonaError
from hedona.geo import landsat, sentinel
from hedona.geo.indicators import CLOUD_MASKS, ZERO_CELSIUS_K, Atmosphere
from hedona.geo.scenes import open_raster, sample
from hedona.geo.sources import Band, Scene
from hedona.geo.specs import Spec

logger = logging.getLogger(__name__)

_ROLES = ("red", "nir", "ndvi", "lst", "qa", "scl")
_ATMOSPHERE = ("transmittance", "upwelling", "downwelling")
_KINDS = {"ndvi": "ndvi", "lst": "lst", "lst_c": "lst", "temperature": "lst"}
_LANDSAT_8_BANDS = {"sr_b4": "red", "sr_b5": "nir", "st_b10": "lst", "qa_pixel": "qa"}
_RASTER_SUFFIXES = (".tif", ".tiff", ".jp2")


def find_scenes(given: str | Path) -> list[Scene]:
    spec = Spec.parse(given)
    spec = replace(spec, path=spec.path.absolute())
    settings = spec.settings(*_ROLES, "scale", "offset", "nodata", *_ATMOSPHERE)
    if spec.kind is not None and spec.kind not in _KINDS:
        raise HedonaError(f"A ready-made raster is ndvi=FILE or lst=FILE, not {spec.kind}=FILE.")
    if roles := settings.keys() & set(_ROLES):
        scenes = [_named(spec, spec.path, {role: _band(spec.path, settings[role]) for role in sorted(roles)})]
    elif spec.kind is not None:
        scenes = [_named(spec, file, {_KINDS[spec.kind]: Band(str(file))}) for file in _rasters_in(spec.path)]
    else:
        scenes = _landsat(spec) + _sentinel(spec)
        taken = {Path(band.path).parent for scene in scenes for band in scene.bands.values()}
        others = (file for file in _rasters_in(spec.path) if not (taken and _is_part_of_product(file, taken)))
        scenes += [_self_described(spec, file) for file in others]
    if not scenes:
        raise HedonaError(f"{spec.path} holds no raster.")
    for scene in scenes:
        _check(scene, spec)
    return scenes


def _check(scene: Scene, spec: Spec) -> None:
    if not scene.measures:
        raise HedonaError(
            f"{scene.name} has only these bands: {', '.join(scene.bands) or 'none'}. NDVI needs red and nir "
            "(B4 and B5 of Landsat 8 and 9, B04 and B08 of Sentinel-2), and so does a Level-1 temperature."
        )
    if scene.thermal is None and _atmosphere(spec) is not None:
        raise HedonaError(f"{scene.name} has no Level-1 thermal band, so it takes no transmittance.")
    if scene.product.startswith("Landsat") and any(spec.setting(name) for name in ("scale", "offset")):
        raise HedonaError(f"{scene.name} has a scale of its own. To set another, name its bands, as in ,red=1,nir=2.")
    if scene.product.startswith(("Landsat", "Sentinel")) and not scene.bands.keys() & CLOUD_MASKS.keys():
        logger.warning("%s has no quality band (QA_PIXEL or SCL), so its clouds cannot be masked.", scene.name)


def _rasters_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.rglob("[!.]*") if file.suffix.lower() in _RASTER_SUFFIXES)


def _is_part_of_product(file: Path, scene_folders: set[Path]) -> bool:
    """A product comes with many bands and masks that are not needed."""
    return file.parent in scene_folders or bool({"IMG_DATA", "QI_DATA"} & set(file.parts))


def _is_quality_mask(file: Path) -> bool:
    """Sentinel-2's masks end like the bands that they are of, as in QI_DATA/MSK_DETFOO_B04.jp2."""
    return file.parent.name == "QI_DATA" or file.name.startswith("MSK_")


def _files_by_scene(path: Path, pattern: re.Pattern[str]) -> dict[tuple[Path, str], dict[str, Path]]:
    """Every scene under a folder, or the one that a file belongs to. Of a band's resolutions, the finest wins."""
    scenes: dict[tuple[Path, str], dict[str, Path]] = defaultdict(dict)
    for file in sorted(path.rglob("[!.]*") if path.is_dir() else path.parent.iterdir()):
        named = pattern.fullmatch(file.name)
        if named and not _is_quality_mask(file):
            folder = file.parent.parent if re.fullmatch(r"R\d0m", file.parent.name) else file.parent
            scenes[folder, named["scene"] or ""].setdefault(named["part"].upper(), file)
    own = pattern.fullmatch(path.name)
    return {key: parts for key, parts in scenes.items() if path.is_dir() or (own and (own["scene"] or "") == key[1])}


def _landsat(spec: Spec) -> list[Scene]:
    found = _files_by_scene(spec.path, landsat.FILE_NAME)
    return [landsat.landsat_scene(name.upper(), parts, _atmosphere(spec)) for (_, name), parts in found.items()]


def _sentinel(spec: Spec) -> list[Scene]:
    scenes = []
    for (folder, name), parts in _files_by_scene(spec.path, sentinel.FILE_NAME).items():
        bands = {sentinel.ROLES[part.lower()]: Band(str(file)) for part, file in parts.items()}
        if parts.keys() & {"B04", "B08", "SCL"}:
            scenes.append(sentinel.sentinel_scene(name or folder.name, bands, spec.number("offset")))
        else:
            scenes.append(_named(spec, folder / name, bands))
    return scenes


def _self_described(spec: Spec, path: Path) -> Scene:
    """A file whose bands, or whose own name, say what they hold."""
    with open_raster(path) as dataset:
        described = zip(dataset.indexes, dataset.descriptions, strict=True)
        names = {(name or dataset.tags(index).get("DESCRIPTION", "")).lower(): index for index, name in described}
        count = dataset.count

    def bands(roles: dict[str, str]) -> dict[str, Band]:
        return {role: Band(str(path), names[name]) for name, role in roles.items() if name in names}

    # Only Landsat 8 and 9 have these two, and the older satellites number their bands otherwise.
    if names.keys() & {"st_b10", "sr_b6"}:
        return landsat.level_2(path.name, bands(_LANDSAT_8_BANDS))
    if names.keys() & {"b08", "b8a", "scl"}:
        roles = sentinel.ROLES | {"b4": "red", "b8": "nir"}
        return sentinel.sentinel_scene(path.name, bands(roles), spec.number("offset"))
    if (found := bands({role: role for role in _ROLES})).keys() - {"red"}:
        return _named(spec, path, found)
    kinds = {_KINDS[word] for word in re.findall("[a-z]+", path.stem.lower()) if word in _KINDS}
    if count == 1 and len(kinds) == 1:
        return _named(spec, path, {kinds.pop(): Band(str(path))})
    raise HedonaError(
        f"{path.name} has {count} band(s) and does not say which is which. Write ndvi={path.name} or lst={path.name} "
        f"for a ready-made raster, or number its bands from 1, as in {path.name},red=3,nir=4. "
        "A picture without near infrared gives no NDVI."
    )


def _band(path: Path, named: str) -> Band:
    """A band of the file by its number, or a file of the folder by its name."""
    if path.is_dir():
        return Band(str(path / named))
    with open_raster(path) as dataset:
        if not (named.isdecimal() and int(named) in dataset.indexes):
            raise HedonaError(f"{path.name} has bands 1 to {dataset.count}, and no band '{named}'.")
    return Band(str(path), int(named))


def _named(spec: Spec, path: Path, bands: dict[str, Band]) -> Scene:
    if "scl" in bands and spec.setting("scale") is None:
        return sentinel.sentinel_scene(path.name, bands, spec.number("offset"))
    if "qa" in bands and spec.setting("scale") is None:
        return landsat.level_2(path.name, bands)
    if "red" in bands and bands["red"] == bands.get("nir"):
        raise HedonaError(f"red= and nir= of {path.name} name the same band.")
    scaled = {role: band if role in CLOUD_MASKS else _scaled(spec, role, band) for role, band in bands.items()}
    return Scene(path.name, "named bands", scaled)


def _scaled(spec: Spec, role: str, band: Band) -> Band:
    """Apply the user's scale or else the file's, and refuse values that the measure cannot have."""
    with open_raster(band.path) as dataset:
        declared = dataset.scales[band.index - 1], dataset.offsets[band.index - 1]
    scale, offset = spec.number("scale"), spec.number("offset")
    if scale is None and offset is None:
        scale, offset = declared
    fill = spec.number("nodata")
    band = replace(band, scale=1 if scale is None else scale, offset=offset or 0, fill=fill)
    if role in ("red", "nir"):
        return replace(band, fill=0 if fill is None else fill)
    values = sample(band)
    values = values[np.isfinite(values) & (values > -9000)]
    # Clipping tools leave an undeclared 0 around the area, where no measured surface is so often exactly 0.
    if fill is None and len(values) and np.mean(values == band.offset) > 0.05:
        band, values = replace(band, fill=0), values[values != band.offset]
    low, middle, high = np.percentile(values, [2, 50, 98]) if len(values) else (0, 0, 0)
    if role == "lst" and 200 < middle < 350:
        return replace(band, offset=band.offset - ZERO_CELSIUS_K)
    if (max(-low, high) > 1.001) if role == "ndvi" else (abs(middle) > 65 or high > 85):
        wanted = "NDVI, from -1 to 1" if role == "ndvi" else "degrees Celsius or kelvins"
        raise HedonaError(
            f"{Path(band.path).name} holds values from {low:g} to {high:g}, which are not {wanted}. After its path, "
            "give its factors as in ,scale=0.0001,offset=0, or its missing value as in ,nodata=255."
        )
    return band


def _atmosphere(spec: Spec) -> Atmosphere | None:
    terms = [term for name in _ATMOSPHERE if (term := spec.number(name)) is not None]
    if terms and (len(terms) < 3 or not 0 < terms[0] <= 1 or min(terms) < 0):
        raise HedonaError("An atmosphere needs transmittance= (0 to 1), upwelling= and downwelling= (0 or more).")
    return Atmosphere(*terms) if terms else None
