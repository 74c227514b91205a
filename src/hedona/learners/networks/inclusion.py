"""The papers' rules for which sales count. They are options: in real use, a dear or small home is still a home."""

import numpy as np

from hedona.core.arrays import Bools, Floats
from hedona.core.homes import Homes, Kind
from hedona.learners.baselines.per_area import area_column
from hedona.tables.parsing.units import SQUARE_METRES, conversion
from hedona.tables.roles.headers import meaning_of

FENCE_IQRS = 1.5

# The rental paper's section 2.1. It prints "latitude ≤ 45", which would leave out all of Switzerland.
MIN_RENT = 200
MAX_RENT = 7500
MIN_LONGITUDE = 5
MAX_LONGITUDE = 12
MIN_LATITUDE = 45
MIN_AREA_M2 = 18
BUILT_BEFORE = 2020
MIN_PHOTOS = 4


def within_fences(homes: Homes) -> Bools:
    """The green value paper's rule (section 4.1): no price beyond 1.5 interquartile ranges from the quartiles."""
    assert homes.prices is not None
    prices: Floats = homes.prices
    low, high = np.quantile(prices, [0.25, 0.75])
    reach = FENCE_IQRS * (high - low)
    return np.asarray((prices >= low - reach) & (prices <= high + reach))


def rental_rules(homes: Homes) -> dict[str, Bools]:
    """Who passes each rule of the rental paper (section 2.1) that the homes have the columns for."""
    assert homes.prices is not None
    passes = {f"a rent from {MIN_RENT} to {MAX_RENT:,}": (homes.prices >= MIN_RENT) & (homes.prices <= MAX_RENT)}
    if homes.position is not None:
        latitude, longitude = homes.position.T
        is_between_borders = (longitude >= MIN_LONGITUDE) & (longitude <= MAX_LONGITUDE)
        passes["a position in or near Switzerland"] = is_between_borders & (latitude >= MIN_LATITUDE)
    area = area_column(homes)
    if area:
        column = homes.columns[area]
        square_metres = column.values * (conversion(column.unit, SQUARE_METRES) or 1)
        passes[f"at least {MIN_AREA_M2} m²"] = square_metres >= MIN_AREA_M2
    for name, column in homes.of_kind(Kind.NUMBER).items():
        if meaning_of(name).concept == "built":
            passes[f"built before {BUILT_BEFORE}"] = np.isnan(column.values) | (column.values < BUILT_BEFORE)
    if "@photos" in homes.columns:
        counts = np.array([len(paths or ()) for paths in homes.columns["@photos"].values])
        passes[f"at least {MIN_PHOTOS} photos"] = counts >= MIN_PHOTOS
    return passes
