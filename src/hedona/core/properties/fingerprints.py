"""64-bit hashes of what identifies a home. They are the same in every process."""

from collections.abc import Iterable
from zlib import crc32

import numpy as np

from hedona.core.arrays import Array, Floats
from hedona.core.homes import Column, Homes, Kind, Tag

NO_PRINT = np.uint64(0)
# A shorter text may be a template or a title that many homes share.
MIN_TELLING_TEXT = 150
# Five decimals of a degree are about a metre.
POSITION_DECIMALS = 5
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def lasting_attributes(homes: Homes) -> dict[str, Column]:
    """The numbers and categories that belong to the home itself, and not to its sale or its surroundings."""
    columns = homes.of_modality("attributes") | homes.tagged(Tag.POSTCODE) | homes.tagged(Tag.BUILDING)
    return {name: columns[name] for name in sorted(columns) if Tag.DEAL not in columns[name].tags}


def of_ids(ids: Array | None, size: int) -> Array:
    """Leading zeros play no part, since spreadsheets drop them."""
    if ids is None:
        return np.full(size, NO_PRINT)
    return np.fromiter((0 if text is None else _of_text(text.lstrip("0")) for text in ids), np.uint64, size)


def of_attributes(homes: Homes) -> Array:
    """All the lasting attributes together."""
    columns = lasting_attributes(homes).values()
    parts = (_bits(column.values) if column.kind is Kind.NUMBER else _of_texts(column.values) for column in columns)
    return combined(parts, len(homes))


def of_position(homes: Homes) -> Array:
    if homes.position is None:
        return np.full(len(homes), NO_PRINT)
    prints = combined(map(_bits, homes.position.round(POSITION_DECIMALS).T), len(homes))
    return np.where(np.isnan(homes.position[:, 0]), NO_PRINT, prints)


def of_place_and_attributes(homes: Homes) -> Array:
    """Without positions, the postcode and the floor area stand in for them."""
    position = of_position(homes)
    is_telling = position != NO_PRINT
    postcodes = homes.tagged(Tag.POSTCODE)
    areas = homes.tagged(Tag.AREA)
    if homes.position is None and postcodes and areas:
        is_telling = ~homes.lacking(postcodes) & ~homes.lacking(areas)
    return np.where(is_telling, combined([of_attributes(homes), position], len(homes)), NO_PRINT)


def of_description(homes: Homes) -> Array:
    """All the text columns together, where one is long enough to be a home's own."""
    texts = homes.of_kind(Kind.TEXT)
    parts = [_of_texts(texts[name].values, MIN_TELLING_TEXT) for name in sorted(texts)]
    return np.where(np.any(parts, axis=0), combined(parts, len(homes)), NO_PRINT)


def of_sales(sales: Homes) -> Array:
    """A hash for every row, which no other row of the table affects. Its price plays no part, and nor does its id."""
    parts = [of_attributes(sales), of_position(sales), of_description(sales)]
    parts += [_of_texts(column.values) for _, column in sorted(sales.districts.items())]
    if sales.days is not None:
        parts.append(_bits(sales.days))
    return combined(parts, len(sales))


def combined(parts: Iterable[Array], size: int) -> Array:
    """One hash of several, by multiplicative hashing."""
    prints = np.ones(size, np.uint64)
    for part in parts:
        prints = (prints ^ (prints >> np.uint64(29)) ^ part) * _GOLDEN_RATIO
    return prints


def _of_text(text: str) -> int:
    encoded = text.encode(errors="replace")
    return crc32(encoded) << 32 | crc32(encoded[::-1], 1)


def _of_texts(texts: Array, shortest: int = 1) -> Array:
    prints = {text: 0 if text is None or len(text) < shortest else _of_text(text) for text in set(texts)}
    return np.fromiter(map(prints.__getitem__, texts), np.uint64, len(texts))


def _bits(numbers: Floats) -> Array:
    """Every NaN gives the same bits, and so do 0 and -0."""
    plain = np.where(np.isnan(numbers), -np.inf, numbers + 0.0)
    return plain.astype(np.float32).view(np.uint32)
