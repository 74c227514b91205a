"""Distances on the Earth, in metres."""

import numpy as np

from hedona.core.arrays import Floats

EARTH_RADIUS_M = 6_371_008.8


def to_cartesian(position: Floats) -> Floats:
    """Latitudes and longitudes as points in space, where straight lines are true distances at any latitude."""
    latitude, longitude = np.radians(position[..., 0]), np.radians(position[..., 1])
    ring = np.cos(latitude)
    directions = np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], axis=-1)
    return np.asarray(EARTH_RADIUS_M * directions)


def distance_m(first: Floats, second: Floats) -> Floats:
    """The great-circle distance between positions, pair by pair."""
    chord = np.linalg.norm(to_cartesian(first) - to_cartesian(second), axis=-1)
    arc: Floats = 2 * EARTH_RADIUS_M * np.arcsin(np.minimum(chord / (2 * EARTH_RADIUS_M), 1))
    return arc


def centre_of(position: Floats) -> Floats:
    """The middle of the known positions, which may straddle the 180th meridian."""
    x, y, z = np.nanmedian(to_cartesian(position), axis=0)
    return np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])


def to_plane(position: Floats, centre: Floats) -> Floats:
    """Metres east and north of `centre`. The stereographic projection keeps local shapes across a continent."""
    latitude, longitude = np.radians(position[:, 0]), np.radians(position[:, 1] - centre[1])
    sin_centre, cos_centre = np.sin(np.radians(centre[0])), np.cos(np.radians(centre[0]))
    sin_latitude, ring = np.sin(latitude), np.cos(latitude)
    towards = ring * np.cos(longitude)
    scale = 2 * EARTH_RADIUS_M / np.maximum(1 + sin_centre * sin_latitude + cos_centre * towards, 1e-3)
    north = cos_centre * sin_latitude - sin_centre * towards
    return np.column_stack([scale * ring * np.sin(longitude), scale * north])
