"""Finding the rows that belong together. A group is known by the number of its first row."""

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Ints
from hedona.core.coordinates import distance_m
from hedona.core.homes import Homes, Tag

SAME_BLOCK_M = 250.0  # a deed's parcels, or the buildings of one estate, lie within this of the next


def first_alike(*keys: Array | pl.Series) -> Ints:
    """For each row, the first row with the same keys. Missing keys are alike."""
    frame = pl.DataFrame({f"key_{place}": _series(key) for place, key in enumerate(keys)})
    first_rows = frame.with_row_index().select(pl.col("index").min().over(frame.columns))
    return first_rows.to_series().to_numpy().astype(int)


def _series(key: Array | pl.Series) -> pl.Series:
    if isinstance(key, pl.Series):
        return key
    return pl.Series(key.tolist() if key.dtype == object else key)


def same_price_day_and_place(sales: Homes) -> Ints:
    """For each sale, the first one at its price, on its day and in its place, as far as the sales have those.

    Without positions, the place is the street or else the districts. A price alone ties no sales together.
    """
    assert sales.prices is not None
    keys = [sales.prices] if sales.days is None else [sales.prices, sales.days]
    if sales.position is None:
        places = sales.tagged(Tag.STREET) or sales.districts
        keys += [column.values for column in places.values()]
        return first_alike(*keys) if len(keys) > 1 else np.arange(len(sales))

    # Sorted from south to north, the homes of one block follow one another.
    alike = first_alike(*keys)
    order = np.lexsort((sales.position[:, 0], alike))
    is_near_last = distance_m(sales.position[order[1:]], sales.position[order[:-1]]) <= SAME_BLOCK_M
    is_like_last = np.diff(alike[order]) == 0
    starts_block = np.append(True, ~(is_near_last & is_like_last))
    blocks = np.empty(len(sales), int)
    blocks[order] = np.cumsum(starts_block)
    return first_alike(blocks)
