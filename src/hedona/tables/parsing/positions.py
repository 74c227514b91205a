"""Latitudes and longitudes, and the ways in which they go wrong."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from hedona.core.arrays import Bools, Floats
from hedona.core.coordinates import centre_of, distance_m
from hedona.core.errors import OptionNeededError
from hedona.core.flags import Flag, FlagCode
from hedona.core.spelling import spell
from hedona.tables.parsing.cells import Cells, filled, map_cells
from hedona.tables.parsing.number_cells import read_amount
from hedona.tables.parsing.numbers import ILLEGIBLE

SWAPPED = Flag(FlagCode.SWAPPED_COORDINATES)
NO_POSITION = Flag(FlagCode.IMPOSSIBLE_POSITION)
_MAX_DEGREES = 1000  # anything larger is in metres or feet
_NULL_ISLAND_DEGREES = 1e-6  # (0, 0) is what a failed geocoder writes
_MIN_REACH_M = 100_000.0
_REACH_MULTIPLE = 4  # of the distance from the centre within which three quarters of the sales lie
_MAX_METRES_PER_DEGREE = 160_000  # along a box's diagonal
_NUMBER = r"[-+]?\d+(?:[.,]\d+)?"
_ANGLE = re.compile(
    rf"([NSEWO]?) ?({_NUMBER}(?:E[-+]?\d+)?) ?[°º]? ?"
    rf"(?:({_NUMBER}) ?['′’] ?)?(?:({_NUMBER}) ?(?:\"|″|”|'') ?)?([NSEWO]?)"
)
_PAIR = re.compile(rf"(POINT)? ?[(\[]? ?({_NUMBER}) ?[,; ] ?({_NUMBER}) ?[)\]]?")


def read_angle(cell: Any) -> float:
    """One cell in degrees: NaN where it is blank, and `ILLEGIBLE` where it is no angle."""
    if isinstance(cell, int | float):
        return float(cell)
    text = filled(cell)
    if text is None:
        return math.nan
    angle = _ANGLE.fullmatch(text.upper().replace("−", "-"))
    if angle is None:
        amount = read_amount(text)
        return amount.value if amount and not amount.unit else ILLEGIBLE
    side_before, degrees, minutes, seconds, side_after = angle.groups()
    size = _size_of(degrees) + _size_of(minutes) / 60 + _size_of(seconds) / 3600
    is_negative = degrees.startswith("-") or (side_before or side_after) in ("S", "W")
    return -size if is_negative else size


def _size_of(number: str | None) -> float:
    return abs(float(number.replace(",", "."))) if number else 0.0


def read_angles(cells: Cells) -> Floats:
    """Degrees, written with a point, a comma, or minutes and seconds."""
    if isinstance(cells, list) or not (cells.dtype == pl.String or cells.dtype.is_numeric()):
        return map_cells(cells, read_angle, float)
    plain = cells.cast(pl.Float64, strict=False)
    if plain.null_count() > cells.null_count():
        plain = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    angles: Floats = plain.to_numpy(writable=True)
    others = np.flatnonzero(np.isnan(angles))
    if len(others):
        angles[others] = map_cells(cells.gather(others), read_angle, float)
    return angles


def read_pair(cell: Any) -> tuple[float, float]:
    """Both angles from one cell: "47.5, 8.1", or "POINT (8.1 47.5)" with the longitude first."""
    text = filled(cell)
    if text is None:
        return math.nan, math.nan
    pair = _PAIR.fullmatch(text.upper())
    if pair is None:
        return ILLEGIBLE, ILLEGIBLE
    is_wkt, first, second = pair.groups()
    if is_wkt:
        return read_angle(second), read_angle(first)
    return read_angle(first), read_angle(second)


def read_position(columns: Sequence[Cells]) -> Floats:
    """Latitudes and longitudes from a column of each, or from one column of both."""
    if len(columns) == 1:
        return map_cells(columns[0], read_pair, (float, 2))
    return np.column_stack([read_angles(angles) for angles in columns])


def refuse_projected(position: Floats, headers: Sequence[str]) -> None:
    """Stop if most coordinates are too large to be degrees."""
    sizes = np.abs(position).max(axis=1)
    known = np.isfinite(sizes)
    large = known & (sizes > _MAX_DEGREES)
    if large.sum() > known.sum() / 2:
        named = " and ".join(f"'{header}'" for header in headers)
        raise OptionNeededError(
            f"The coordinates in {named} are not degrees (row {large.argmax() + 1} is the first).",
            f"If they are projected, name their system, such as {spell('crs', 'EPSG:2056')}. "
            f"To do without them, pass {spell('ignore')} for each.",
            "Give latitudes and longitudes, or leave them out.",
        )


def _on_earth(position: Floats) -> Bools:
    """Which pairs are real places. (0, 0) and two equal angles are placeholders."""
    latitude = np.abs(position[:, 0])
    longitude = np.abs(position[:, 1])
    in_range = (latitude <= 90) & (longitude <= 360)
    is_placeholder = (latitude + longitude <= _NULL_ISLAND_DEGREES) | (latitude == longitude)
    return np.asarray(in_range & ~is_placeholder)


def infer_region(position: Floats) -> tuple[tuple[float, ...], float]:
    """The centre of the sales, and the distance from it within which a position is believed."""
    turned = position[:, ::-1]
    if _on_earth(turned).sum() > 2 * _on_earth(position).sum():
        position = turned
    known = position[_on_earth(position)]
    if not len(known):
        return (), 0.0
    centre = centre_of(known)
    usual_distance_m = float(np.quantile(distance_m(known, centre), 0.75))
    return tuple(centre.tolist()), max(_MIN_REACH_M, _REACH_MULTIPLE * usual_distance_m)


def mend(position: Floats, centre: tuple[float, ...], reach_m: float) -> tuple[Floats, dict[Flag, Bools]]:
    """Turn round the pairs that lie among the sales only when turned, and blank those that are nowhere."""
    real = _on_earth(position)
    flags = {}
    # A box that lies inside the reach, so that most homes need no trigonometry.
    all_near = real.all() and np.abs(position - centre).max(initial=0) < reach_m / _MAX_METRES_PER_DEGREE
    if not all_near:
        given = ~np.isnan(position).all(axis=1)
        swapped = _are_swapped(position, real, np.array(centre), reach_m)
        usable = real | swapped
        position = np.where(swapped[:, None], position[:, ::-1], position)
        position[~usable] = np.nan
        flags = {SWAPPED: swapped, NO_POSITION: given & ~usable}
    position[position[:, 1] > 180, 1] -= 360
    return position, flags


def _are_swapped(position: Floats, real: Bools, centre: Floats, reach_m: float) -> Bools:
    finite = np.where(np.isfinite(position), position, 0)
    near_as_given = real & (distance_m(finite, centre) <= reach_m)
    near_if_turned = _on_earth(position[:, ::-1]) & (distance_m(finite[:, ::-1], centre) < reach_m)
    return np.asarray(near_if_turned & ~near_as_given)
