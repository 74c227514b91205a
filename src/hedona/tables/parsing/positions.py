"""Latitudes and longitudes, and the ways in which they go wrong."""

import math
import re
from typing import Any

import numpy as np
import polars as pl

from hedona.core.arrays import Bools, Floats
from hedona.core.coordinates import centre_of, distance_m
from hedona.core.errors import HedonaError
from hedona.core.flags import Flag, FlagCode
from hedona.tables.parsing.cells import Cells, filled, map_cells
from hedona.tables.parsing.number_cells import read_amount
from hedona.tables.parsing.numbers import ILLEGIBLE

SWAPPED = Flag(FlagCode.SWAPPED_COORDINATES)
NO_POSITION = Flag(FlagCode.IMPOSSIBLE_POSITION)
_MIN_REACH_M = 100_000.0
_NUMBER = r"[-+]?\d+(?:[.,]\d+)?"
_ANGLE = re.compile(
    rf"([NSEWO]?) ?({_NUMBER}(?:E[-+]?\d+)?) ?[°º]? ?"
    rf"(?:({_NUMBER}) ?['′’] ?)?(?:({_NUMBER}) ?(?:\"|″|”|'') ?)?([NSEWO]?)"
)
_PAIR = re.compile(rf"(POINT)? ?[(\[]? ?({_NUMBER}) ?[,; ] ?({_NUMBER}) ?[)\]]?")


def _read_angle(cell: Any) -> float:
    if isinstance(cell, int | float):
        return float(cell)
    if (text := filled(cell)) is None:
        return math.nan
    if (angle := _ANGLE.fullmatch(text.upper().replace("−", "-"))) is None:
        amount = read_amount(text)
        return amount.value if amount and not amount.unit else ILLEGIBLE
    degrees, minutes, seconds = (abs(float((part or "0").replace(",", "."))) for part in angle.group(2, 3, 4))
    sign = -1 if angle[2].startswith("-") or (angle[1] or angle[5]) in ("S", "W") else 1
    return sign * (degrees + minutes / 60 + seconds / 3600)


def read_angles(cells: Cells) -> Floats:
    """Degrees, written with a point, a comma, or minutes and seconds."""
    if isinstance(cells, list) or not (cells.dtype == pl.String or cells.dtype.is_numeric()):
        return map_cells(cells, _read_angle, float)
    plain = cells.cast(pl.Float64, strict=False)
    if plain.null_count() > cells.null_count():
        plain = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    angles: Floats = plain.to_numpy(writable=True)
    if len(others := np.flatnonzero(np.isnan(angles))):
        angles[others] = map_cells(cells.gather(others), _read_angle, float)
    return angles


def read_pair(cell: Any) -> tuple[float, float]:
    """Both angles from one cell: "47.5, 8.1", or "POINT (8.1 47.5)" with the longitude first."""
    if (text := filled(cell)) is None:
        return math.nan, math.nan
    if (pair := _PAIR.fullmatch(text.upper())) is None:
        return ILLEGIBLE, ILLEGIBLE
    first, second = _read_angle(pair[2]), _read_angle(pair[3])
    return (second, first) if pair[1] else (first, second)


def refuse_projected(position: Floats, headers: str) -> None:
    sizes = np.abs(position).max(axis=1)
    large = np.isfinite(sizes) & (sizes > 1000)
    if large.any() and large.sum() > np.isfinite(sizes).sum() / 2:
        raise HedonaError(
            f"The coordinates in {headers} are not degrees (row {large.argmax() + 1} is the first). If they are "
            "projected, name their system, such as --crs EPSG:2056. To do without them, pass --ignore for each."
        )


def _on_earth(position: Floats) -> Bools:
    latitude, longitude = np.abs(position[:, 0]), np.abs(position[:, 1])
    real: Bools = (latitude <= 90) & (longitude <= 360) & (latitude + longitude > 1e-6) & (latitude != longitude)
    return real


def infer_region(position: Floats) -> tuple[tuple[float, ...], float]:
    """The centre of the sales, and the distance from it within which a position is believed."""
    turned = position[:, ::-1]
    if _on_earth(turned).sum() > 2 * _on_earth(position).sum():
        position = turned
    known = position[_on_earth(position)]
    if not len(known):
        return (), 0.0
    centre = centre_of(known)
    return tuple(centre.tolist()), max(_MIN_REACH_M, 4 * float(np.quantile(distance_m(known, centre), 0.75)))


def mend(position: Floats, centre: tuple[float, ...], reach_m: float) -> tuple[Floats, dict[Flag, Bools]]:
    """Turn round the pairs that lie among the sales only when turned, and blank those that are nowhere."""
    real, flags = _on_earth(position), {}
    degrees = reach_m / 160_000  # a box that lies inside the reach, so that most homes need no trigonometry
    if not centre or not (real.all() and np.abs(position - centre).max(initial=0) < degrees):
        given = ~np.isnan(position).all(axis=1)
        if centre:
            safe, middle = np.where(np.isfinite(position), position, 0), np.array(centre)
            away, turned_away = distance_m(safe, middle), distance_m(safe[:, ::-1], middle)
            swapped = _on_earth(position[:, ::-1]) & (turned_away < reach_m) & (~real | (away > reach_m))
            position = np.where(swapped[:, None], position[:, ::-1], position)
            real, flags[SWAPPED] = real | swapped, swapped
        position, flags[NO_POSITION] = np.where(real[:, None], position, np.nan), given & ~real
    position[position[:, 1] > 180, 1] -= 360
    return position, flags
