"""Small areas. Homes are compared only within one, and folds and errors keep each one whole."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.homes import Column, Homes
from hedona.core.properties import property_keys
from hedona.tables.places.ladder import rungs

# Fewer places than this are regions, and do not hold place fixed.
MIN_PLACES_A_RUNG = 10
# A fact of place must keep this share of its variance within a rung's places, or nothing is left to compare.
MIN_SHARE_WITHIN_PLACES = 0.2
MIN_TO_COMPARE = 2
# Sales that cannot be placed are left out, so a way of placing them must serve at least this share.
MIN_SHARE_PLACED = 0.5
_UNPLACED = -1


@dataclass(frozen=True)
class AreaSize:
    """How fine the areas are.

    A part of the map is cut while it has over `max_sales`. A place on the ladder is an area once it has `min_sales`.
    Coarser rungs are used until the share `placed` of the sales have an area. `width` multiplies the scale at
    which a fact of place is compared.
    """

    max_sales: int
    min_sales: int
    placed: float
    width: float


USUAL = AreaSize(max_sales=16, min_sales=MIN_TO_COMPARE, placed=1.0, width=1.0)
SMALLER = AreaSize(max_sales=6, min_sales=MIN_TO_COMPARE, placed=MIN_SHARE_PLACED, width=0.7)
LARGER = AreaSize(max_sales=48, min_sales=16, placed=1.0, width=1.4)


@dataclass(frozen=True)
class Areas:
    """`labels` count from 0. `plane` is metres east and north. Unless `absorbed`, the labels are only clusters."""

    labels: Ints
    plane: Floats | None
    absorbed: bool
    description: str

    @property
    def count(self) -> int:
        return int(self.labels.max()) + 1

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


def _halve(plane: Floats, scale_m: float | None, size: AreaSize) -> Areas:
    """Cut the longer side at its median, until an area has few sales or is about `scale_m` wide."""
    labels = np.empty(len(plane), int)
    pending = [np.arange(len(plane))]
    widths: list[float] = []
    while pending:
        rows = pending.pop()
        sides = np.ptp(plane[rows], axis=0)
        if len(rows) > size.max_sales and sides.max() > np.sqrt(2) * size.width * (scale_m or 0):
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


def _places(column: Column) -> Ints:
    """A number a place, in the order of their names, and `_UNPLACED` for a sale that names none."""
    known = ~column.missing
    places = np.full(len(known), _UNPLACED)
    places[known] = np.unique(column.values[known].astype(str), return_inverse=True)[1]
    return places


def _varies_within(places: Ints, steps: Floats) -> bool:
    known = places != _UNPLACED
    left = Areas(places[known], None, True, "").within(steps[known])
    return bool(left.var() >= MIN_SHARE_WITHIN_PLACES * steps[known].var())


def _usable_rungs(sales: Homes, steps: Floats, of_place: bool) -> dict[str, Ints]:
    """Each sale's place on the rungs that can serve as areas, finest first."""
    ladder = {name: _places(sales.columns[name]) for name in rungs(sales)}
    usable = {name: places for name, places in ladder.items() if places.max() + 1 >= MIN_PLACES_A_RUNG}
    if not of_place:
        return usable
    varying = {name: places for name, places in usable.items() if _varies_within(places, steps)}
    return varying or dict(list(usable.items())[-1:])


def _fill_from_ladder(ladder: dict[str, Ints], size: AreaSize) -> tuple[Bools, Areas]:
    """Each sale takes the finest place that has enough sales left. The others are pooled on the next rung.

    A sale that no rung places is an area of its own, where it is compared with nothing.
    """
    coarsest, coarsest_places = list(ladder.items())[-1]
    count = len(coarsest_places)
    placed = np.zeros(count, bool)
    rung_and_place = np.column_stack([np.full(count, len(ladder)), np.arange(count)])
    shares = {}
    for rung, (name, places) in enumerate(ladder.items()):
        waiting = np.flatnonzero(~placed & (places != _UNPLACED))
        enough = MIN_TO_COMPARE if name == coarsest else size.min_sales
        filled = waiting[np.bincount(places[waiting])[places[waiting]] >= enough]
        placed[filled] = True
        rung_and_place[filled, 0] = rung
        rung_and_place[filled, 1] = places[filled]
        shares[name.removeprefix("@")] = len(filled)
        if placed.mean() >= size.placed:
            break

    # Areas are numbered by their coarsest place, so that a run of them lies together.
    _, first_sales, labels = np.unique(rung_and_place, axis=0, return_index=True, return_inverse=True)
    labels = np.argsort(np.argsort(coarsest_places[first_sales], kind="stable"))[labels.ravel()]
    used = ", ".join(f"'{name}' for {sales:,} sales" for name, sales in shares.items() if sales)
    return placed, Areas(labels, None, True, f"a level in each of {len(np.unique(labels[placed])):,} areas: {used}")


def draw_areas(sales: Homes, steps: Floats, scale_m: float | None) -> tuple[Bools, Areas]:
    """Which sales can be placed, and their areas: from coordinates, or else from the ladder of places."""
    plane = sales.plane()
    if plane is not None:
        placed = ~np.isnan(plane[:, 0])
        if placed.mean() >= MIN_SHARE_PLACED:
            return placed, _halve(plane[placed], scale_m, USUAL)
    ladder = _usable_rungs(sales, steps, scale_m is not None) if len(sales) else {}
    if ladder:
        placed, areas = _fill_from_ladder(ladder, USUAL)
        if placed.mean() >= MIN_SHARE_PLACED:
            return placed, replace(areas, labels=np.unique(areas.labels[placed], return_inverse=True)[1])
    districts = ", ".join(f"'{name.removeprefix('@')}'" for name in sales.districts)
    description = f"none: {districts} cannot fill small areas" if districts else "none: the sales have no location"
    return np.ones(len(sales), bool), Areas(property_keys(sales), None, False, description)


def redraw_areas(areas: Areas, sales: Homes, steps: Floats, scale_m: float | None, size: AreaSize) -> Areas | None:
    """The areas of the same sales at another size. None if there are no others to be had."""
    if areas.plane is not None:
        others = _halve(areas.plane, scale_m, size)
        if size is SMALLER and scale_m is None:
            # A level and two slopes would use up most of so few sales.
            others = replace(others, plane=None)
    elif areas.absorbed and (ladder := _usable_rungs(sales, steps, scale_m is not None)):
        others = _fill_from_ladder(ladder, size)[1]
    else:
        return None
    return None if others.count == areas.count else others
