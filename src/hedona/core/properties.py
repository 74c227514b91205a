"""Which rows are the same property. Ids are not enough: homes are relisted, and many files have none."""

from collections.abc import Iterable
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.coordinates import distance_m
from hedona.core.homes import Homes, Kind, Tag

UNKNOWN = -1
# More rows than this with one fingerprint are a placeholder, a template or a block of like units, not one property.
MAX_ROWS = 12
SHORTEST_TELLING_TEXT = 150
SAME_PLACE_M = 150
SAME_AREA_RATIO = 1.25
_NO_PRINT = np.uint64(0)


def _hash_texts(texts: Array, shortest: int = 1) -> Array:
    """64 bits a text that are the same in every process, and `_NO_PRINT` for one that is missing or too short."""
    prints = dict.fromkeys(texts, 0)
    for text in prints:
        if text is not None and len(text) >= shortest:
            encoded = text.encode(errors="replace")
            prints[text] = crc32(encoded) << 32 | crc32(encoded[::-1], 1)
    return np.fromiter(map(prints.__getitem__, texts), np.uint64, len(texts))


def _combine(parts: Iterable[Array], size: int) -> Array:
    prints = np.ones(size, np.uint64)
    for part in parts:
        prints = (prints ^ (prints >> np.uint64(29)) ^ part) * np.uint64(0x9E3779B97F4A7C15)
    return prints


def _bits(numbers: Floats) -> Array:
    return np.where(np.isnan(numbers), -np.inf, numbers.astype(np.float32) + 0).astype(np.float32).view(np.uint32)


def _by_id(homes: Homes) -> Array:
    return np.zeros(len(homes), np.uint64) if homes.ids is None else _hash_texts(homes.ids)


def _by_place_and_attributes(homes: Homes) -> Array:
    """Without a position, the postcode and the floor area stand in for it."""
    columns = sorted((homes.of_modality("attributes") | homes.tagged(Tag.POSTCODE)).items())
    lasting = [column for _, column in columns if Tag.DEAL not in column.tags]
    parts = [_bits(c.values) if c.kind is Kind.NUMBER else _hash_texts(c.values) for c in lasting]
    if homes.position is not None:
        parts += [_bits(axis) for axis in homes.position.round(5).T]
        telling = ~np.isnan(homes.position[:, 0])
    else:
        anchors = [*homes.tagged(Tag.POSTCODE).values()][:1] + [*homes.tagged(Tag.AREA).values()][:1]
        telling = ~(anchors[0].missing | anchors[1].missing) if len(anchors) == 2 else np.zeros(len(homes), bool)
    return np.where(telling, _combine(parts, len(homes)), _NO_PRINT)


def _by_description(homes: Homes) -> Array:
    """All the text columns together, where one is long enough to be a home's own."""
    texts = [_hash_texts(c.values, SHORTEST_TELLING_TEXT) for _, c in sorted(homes.of_kind(Kind.TEXT).items())]
    return np.where(np.any(texts, axis=0), _combine(texts, len(homes)), _NO_PRINT)


def _fingerprints(homes: Homes) -> list[Array]:
    return [_by_id(homes), _by_place_and_attributes(homes), _by_description(homes)]


@dataclass(frozen=True)
class _Lookup:
    """Sorted fingerprints, and a row that has each."""

    prints: Array
    rows: Ints

    @classmethod
    def of(cls, prints: Array) -> "_Lookup":
        distinct, rows, counts = np.unique(prints, return_index=True, return_counts=True)
        telling = (distinct != _NO_PRINT) & (counts <= MAX_ROWS)
        return cls(distinct[telling], rows[telling])

    def find(self, prints: Array) -> Ints:
        if not len(self.prints):
            return np.full(len(prints), UNKNOWN)
        places = np.minimum(np.searchsorted(self.prints, prints), len(self.prints) - 1)
        return np.where(self.prints[places] == prints, self.rows[places], UNKNOWN)


def property_keys(homes: Homes) -> Ints:
    """A number a property, shared by rows that share an id, or a position and their attributes, or a description."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    twins = np.stack([_Lookup.of(prints).find(prints) for prints in _fingerprints(homes)])
    kinds, rows = np.nonzero(twins != UNKNOWN)
    links = coo_array((np.ones(len(rows)), (rows, twins[kinds, rows])), shape=(len(homes), len(homes)))
    return np.asarray(connected_components(links, directed=False)[1])


class SoldHomes:
    """Recognises homes that are among some sales."""

    def __init__(self, sales: Homes) -> None:
        self._sales = sales
        self._lookups = [_Lookup.of(prints) for prints in _fingerprints(sales)]

    def find(self, homes: Homes) -> Ints:
        """For each home, the row of one of its sales, or `UNKNOWN`."""
        by_id, by_attributes, by_text = (
            lookup.find(prints) for lookup, prints in zip(self._lookups, _fingerprints(homes), strict=True)
        )
        if homes.position is None:
            # Like homes in one postcode are kept in one fold, but are not enough to say that a home was sold.
            by_attributes = np.full(len(homes), UNKNOWN)
        by_id, by_text = (np.where(self._contradicted(homes, rows), UNKNOWN, rows) for rows in (by_id, by_text))
        return np.where(by_id != UNKNOWN, by_id, np.where(by_attributes != UNKNOWN, by_attributes, by_text))

    def _contradicted(self, homes: Homes, rows: Ints) -> Bools:
        """Two files may each number their rows from 1, and a landlord may reuse a text."""
        contradicted = np.zeros(len(homes), bool)
        if not len(found := np.flatnonzero(rows != UNKNOWN)):
            return contradicted
        apart = np.full(len(found), np.nan)
        if homes.position is not None and self._sales.position is not None:
            apart = distance_m(homes.position[found], self._sales.position[rows[found]])
        differs = np.zeros(len(found), bool)
        for name, column in homes.tagged(Tag.AREA).items():
            own, sold = column.values[found], self._sales.columns[name].values[rows[found]]
            differs |= (own > sold * SAME_AREA_RATIO) | (sold > own * SAME_AREA_RATIO)
        for name, column in homes.tagged(Tag.POSTCODE).items():
            differs |= column.values[found] != self._sales.columns[name].values[rows[found]]
        contradicted[found] = np.where(np.isnan(apart), differs, apart > SAME_PLACE_M)
        return contradicted


def deal_folds(keys: Ints, count: int, seed: int) -> Ints:
    """A fold for each row, at random, keeping rows with one key together."""
    distinct, group = np.unique(keys, return_inverse=True)
    return np.asarray(np.random.default_rng(seed).permutation(len(distinct))[group] % count)
