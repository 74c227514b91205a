"""Small areas. Homes are compared only within one, and folds and errors keep each one whole."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.homes import Homes
from hedona.core.properties import property_keys

MAX_SALES_AN_AREA = 16
MIN_DISTRICTS = 10
MIN_SALES_A_DISTRICT = 4
MIN_SHARE_WITHIN_DISTRICTS = 0.2
# Sales that cannot be placed are left out, so a way of placing them must serve at least this share.
MIN_SHARE_PLACED = 0.5


@dataclass(frozen=True)
class Areas:
    """`labels` count from 0. `plane` is metres east and north. Unless `absorbed`, the labels are only clusters."""

    labels: Ints
    plane: Floats | None
    absorbed: bool
    description: str

    def means(self, values: Floats) -> Floats:
        return np.asarray((np.bincount(self.labels, values) / np.bincount(self.labels))[self.labels])

    @cached_property
    def _surfaces(self) -> csr_array:
        """Orthonormal columns that span each area's level and its slopes east and north."""
        labels = self.labels if self.absorbed else np.zeros_like(self.labels)
        size = len(self.labels)
        basis: list[Floats] = []
        for direction in (np.ones(size), *([] if self.plane is None else self.plane.T)):
            for earlier in basis:
                direction = direction - earlier * np.bincount(labels, earlier * direction)[labels]
            length = np.sqrt(np.bincount(labels, direction**2))[labels]
            basis.append(np.divide(direction, length, out=np.zeros(size), where=length > 1e-3))
        columns = (labels[:, None] * len(basis) + np.arange(len(basis))).ravel()
        return csr_array((np.column_stack(basis).ravel(), columns, np.arange(size + 1) * len(basis)))

    def within(self, values: Floats) -> Floats:
        """What is left of some columns when each area's level and slope are taken out."""
        surfaces = self._surfaces.astype(values.dtype)
        return np.asarray(values - surfaces @ (surfaces.T @ values))


def _halve(plane: Floats, scale_m: float | None) -> Areas:
    """Cut the longer side at its median, until an area has few sales or is about `scale_m` wide."""
    labels = np.empty(len(plane), int)
    pending = [np.arange(len(plane))]
    widths: list[float] = []
    while pending:
        rows = pending.pop()
        sides = np.ptp(plane[rows], axis=0)
        if len(rows) > MAX_SALES_AN_AREA and sides.max() > np.sqrt(2) * (scale_m or 0):
            along = plane[rows, sides.argmax()]
            median = np.median(along)
            first = along <= median if median < along.max() else along < median
            pending += [rows[first], rows[~first]]
        else:
            labels[rows] = len(widths)
            widths.append(sides.mean())
    width = float(np.median(np.array(widths)[labels]))
    return Areas(
        labels, plane, True, f"a level and a slope in each of {len(widths):,} areas about {width / 1000:.2g} km wide"
    )


def _labels(values: Array) -> Ints:
    return np.unique(values.astype(str), return_inverse=True)[1]


def _by_district(sales: Homes, steps: Floats, of_place: bool) -> tuple[Bools, Areas] | None:
    """The finest districts that hold several sales each, and that a fact of place still varies within."""
    choices = []
    for name, column in sales.districts.items():
        known = ~column.missing
        if known.mean() < MIN_SHARE_PLACED:
            continue
        labels = _labels(column.values[known])
        count = labels.max() + 1
        if not MIN_DISTRICTS <= count <= known.sum() / MIN_SALES_A_DISTRICT:
            continue
        areas = Areas(labels, None, True, f"a level in each of the {count:,} values of '{name}'")
        varies = areas.within(steps[known]).var() >= MIN_SHARE_WITHIN_DISTRICTS * steps[known].var()
        merit = count if varies or not of_place else 0
        choices.append((merit, known, areas))
    if not choices:
        return None
    _, known, areas = max(choices, key=lambda choice: choice[0])
    return known, areas


def draw_areas(sales: Homes, steps: Floats, scale_m: float | None) -> tuple[Bools, Areas]:
    """Which sales can be placed, and their areas: from coordinates, or else from postcodes or districts."""
    plane = sales.plane()
    if plane is not None:
        placed = ~np.isnan(plane[:, 0])
        if placed.mean() >= MIN_SHARE_PLACED:
            return placed, _halve(plane[placed], scale_m)
    by_district = _by_district(sales, steps, scale_m is not None)
    if by_district:
        return by_district
    districts = list(sales.districts)
    description = f"only {', '.join(map(repr, districts))}" if districts else "none: the sales have no location"
    return np.ones(len(sales), bool), Areas(property_keys(sales), None, False, description)
