"""Dividing sales into a side to learn from and a side to test on."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from hedona.core.arrays import Array, Floats, Ints
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, Tag
from hedona.core.properties import property_keys
from hedona.core.spelling import spell

KINDS = ("auto", "random", "spatial", "time", "group")
DEFAULT_FOLDS = 5
DEFAULT_RATIOS = (8.0, 2.0)
MAX_GROUPS_LEFT_OUT = 30
# What makes forward in time the default: nine in ten sales are dated, and the middle 90% span nine months.
ENOUGH_DATED = 0.9
ENOUGH_DAYS = 270
# A bootstrap needs about this many blocks. Postcodes cannot be cut finer, so fewer of them will do.
MIN_BLOCKS = 30
MIN_POSTCODE_BLOCKS = 10
# From 512 km down to 62.5 m, each with half the area of the one before.
CELL_SIDES_M = 1000 * 2 ** np.arange(9, -4.5, -0.5)


@dataclass(frozen=True)
class Fold:
    """Places among the sales. The validation part is neither learned from nor tested on."""

    name: str
    train: Ints
    test: Ints
    validation: Ints = field(default_factory=lambda: np.empty(0, int))


@dataclass(frozen=True)
class Split:
    """A way of dividing sales: at random, by cells, forward in time or by groups.

    `ratios` is train:test or train:validation:test. `cuts` is the first day of each part after the training one.
    """

    kind: str = "auto"
    folds: int | None = None
    ratios: tuple[float, ...] = ()
    cuts: tuple[float, ...] = ()
    grid_m: float = 1000
    column: str = ""

    def __post_init__(self) -> None:
        if self.kind not in KINDS or (self.kind == "group") != bool(self.column):
            raise HedonaError(f"{spell('split')} takes random, spatial, time or group:COL.")
        if sum([self.folds is not None, bool(self.ratios), bool(self.cuts)]) > 1:
            raise HedonaError(f"Give only one of {spell('folds')}, {spell('ratios')} and {spell('cut')}.")
        if self.folds is not None and self.folds < 2:
            raise HedonaError(
                f"{spell('folds')} needs at least 2. For a single hold-out, give {spell('ratios', '8:2')}."
            )
        if len(self.ratios) not in (0, 2, 3) or not all(0 < ratio < np.inf for ratio in self.ratios):
            raise HedonaError(f"{spell('ratios')} takes two or three positive numbers, such as 8:2 or 8:1:1.")
        if len(self.cuts) > 2 or (self.cuts and self.kind not in ("auto", "time")):
            raise HedonaError(f"{spell('cut')} takes one or two dates, and goes with {spell('split', 'time')}.")
        if not 1 <= self.grid_m < np.inf:
            raise HedonaError(f"{spell('grid')} is the side of a cell in metres, at least 1.")

    def settled(self, homes: Homes) -> Self:
        """With "auto" replaced by the kind that suits these sales."""
        if self.kind != "auto":
            return self
        days = np.empty(0) if homes.days is None else homes.days[~np.isnan(homes.days)]
        spans = len(days) > ENOUGH_DATED * len(homes) and np.ptp(np.quantile(days, [0.05, 0.95])) >= ENOUGH_DAYS
        return replace(self, kind="time" if spans or self.cuts else "random")


def _cuts_between(sizes: Ints, shares: Floats, units: str) -> Ints:
    """Where to cut a row of units so that the parts come nearest to their shares, and none is empty."""
    if len(sizes) < len(shares):
        raise HedonaError(f"This split needs at least {len(shares)} {units}, and the sales have {len(sizes)}.")
    wanted = np.cumsum(shares)[:-1] / shares.sum() * sizes.sum()
    middles = np.cumsum(sizes) - sizes / 2
    cuts = np.searchsorted(middles, wanted)
    # Each part is owed one unit. What lies before a cut beyond that may neither shrink nor exceed the spare units.
    owed = np.arange(1, len(shares))
    spare = np.clip(cuts - owed, 0, len(sizes) - len(shares))
    return np.asarray(np.maximum.accumulate(spare) + owed)


def _parts_in_order(keys: Array, shares: Floats, units: str) -> Ints:
    _, places, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    return np.searchsorted(_cuts_between(sizes, shares, units), places, "right")


def _hold_out(parts: Ints, count: int) -> Fold:
    train, *validation, test = (np.flatnonzero(parts == part) for part in range(count))
    return Fold("hold-out", train, test, *validation)


def _each_left_out(parts: Ints, names: list[str]) -> list[Fold]:
    return [Fold(name, np.flatnonzero(parts != at), np.flatnonzero(parts == at)) for at, name in enumerate(names)]


def _dealt(keys: Ints, split: Split, seed: int, units: str) -> list[Fold]:
    shares = np.array(split.ratios or [1.0] * min(split.folds or DEFAULT_FOLDS, len(keys) + 1))
    parts = _parts_in_order(np.random.default_rng(seed).permutation(keys.max() + 1)[keys], shares, units)
    if split.ratios:
        return [_hold_out(parts, len(shares))]
    return _each_left_out(parts, [str(part + 1) for part in range(len(shares))])


def _forward(days: Floats | None, split: Split) -> list[Fold]:
    """A day is never divided, and a sale without a date, which may lie in the future, is in no part."""
    if days is None:
        raise HedonaError(f"A split in time needs the sales' dates. Name their column with {spell('date')}.")
    dated = ~np.isnan(days)
    parts = np.full(len(days), -1)
    if split.cuts:
        parts[dated] = np.searchsorted(np.sort(split.cuts), days[dated], "right")
        if len(np.unique(parts[dated])) <= len(split.cuts):
            raise HedonaError(f"{spell('cut')} leaves a part without sales. Choose dates inside the sales' span.")
        return [_hold_out(parts, len(split.cuts) + 1)]
    if split.folds:
        # Folds divide the later half, so that even the first has half of the sales to learn from.
        shares = np.array([split.folds] + [1] * min(split.folds, len(days)))
    else:
        shares = np.array(split.ratios or DEFAULT_RATIOS)
    parts[dated] = _parts_in_order(np.floor(days[dated]), shares, "different dates")
    if not split.folds:
        return [_hold_out(parts, len(shares))]
    later = range(1, len(shares))
    return [Fold(str(part), np.flatnonzero(dated & (parts < part)), np.flatnonzero(parts == part)) for part in later]


def _by_group(groups: Array, split: Split, seed: int) -> list[Fold]:
    names, keys = np.unique(groups.astype(str), return_inverse=True)
    if split.folds or split.ratios:
        return _dealt(keys, split, seed, f"different values of '{split.column}'")
    if len(names) < 2:
        raise HedonaError(f"Column '{split.column}' has only one value, so no group can be left out.")
    if len(names) > MAX_GROUPS_LEFT_OUT:
        raise HedonaError(
            f"Column '{split.column}' has {len(names):,} groups. Add {spell('folds', 5)} to leave out many at once."
        )
    return _each_left_out(keys, names.tolist())


def _kept_apart(fold: Fold, properties: Ints) -> Fold:
    """A property that is listed in two cells or groups stays only where it is held out."""
    validation = fold.validation[~np.isin(properties[fold.validation], properties[fold.test])]
    held_out = np.concatenate([fold.test, validation])
    train = fold.train[~np.isin(properties[fold.train], properties[held_out])]
    return Fold(fold.name, train, fold.test, validation)


def _cells(plane: Floats, side_m: float, properties: Ints) -> Ints:
    """A number a cell. A property without a position is a cell of its own."""
    east, north = np.floor(plane / side_m).T
    # A cell's key is a complex whole number, so no key with a half in it can clash with one.
    keys = np.where(np.isnan(east), properties + 0.5, east + 1j * north)
    return np.unique(keys, return_inverse=True)[1]


def _by_cell(plane: Floats | None, properties: Ints, split: Split, seed: int) -> list[Fold]:
    if plane is None:
        instead = f"{spell('split', 'group:COL')} with {spell('folds', 5)}"
        raise HedonaError(f"A spatial split needs coordinates. With postcodes alone, use {instead}.")
    cells = _cells(plane, split.grid_m, properties)
    return _dealt(cells, split, seed, f"cells of {split.grid_m:,.0f} m ({spell('grid')})")


def make_folds(homes: Homes, split: Split, seed: int, groups: Array | None = None) -> list[Fold]:
    """Except in time, no property is on two sides. `groups` names each sale's group, for a split by group."""
    split = split.settled(homes)
    if split.kind == "time":
        return _forward(homes.days, split)
    properties = property_keys(homes)
    if split.kind == "random":
        return _dealt(properties, split, seed, "properties")
    if split.kind == "group":
        assert groups is not None
        folds = _by_group(groups, split, seed)
    else:
        folds = _by_cell(homes.plane(), properties, split, seed)
    return [_kept_apart(fold, properties) for fold in folds]


def coarsest_cells(homes: Homes, fewest: float) -> Ints | None:
    """The largest cells that divide the homes as finely as `fewest` equally full ones would, if any do."""
    plane = homes.plane()
    if plane is None:
        return None
    placed = ~np.isnan(plane[:, 0])
    for side_m in CELL_SIDES_M:
        cells = _cells(plane, side_m, np.arange(len(homes)))
        if _effective_count(cells[placed]) >= fewest:
            return cells
    return None


def _effective_count(keys: Ints) -> float:
    """How many equally large groups would be as informative (Kish's effective sample size)."""
    return float(len(keys) ** 2 / np.square(np.bincount(keys)).sum())


def spatial_blocks(homes: Homes) -> Ints:
    """What a bootstrap resamples whole, since neighbours err together: cells, or else postcodes, or else properties."""
    cells = coarsest_cells(homes, max(MIN_BLOCKS, np.sqrt(len(homes)) / 2))
    if cells is not None:
        return cells
    for column in homes.tagged(Tag.POSTCODE).values():
        postcodes = np.unique(column.values.astype(str), return_inverse=True)[1]
        if _effective_count(postcodes) >= MIN_POSTCODE_BLOCKS:
            return postcodes
    return property_keys(homes)
