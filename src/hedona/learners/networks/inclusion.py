"""The papers' rules for which sales count. They are options: in real use, a dear or small home is still a home."""

import numpy as np

from hedona.core.arrays import Bools, Floats
from hedona.core.homes import Homes, Kind, Tag
from hedona.tables.parsing.units import SQUARE_METRES, conversion
from hedona.tables.roles.headers import meaning_of


def area_column(homes: Homes) -> str | None:
    return next((name for name, column in homes.tagged(Tag.AREA).items() if (column.values > 0).any()), None)


def within_fences(homes: Homes) -> Bools:
    """The green value paper's rule (section 4.1): no price beyond 1.5 interquartile ranges from the quartiles."""
    assert homes.prices is not None
    prices: Floats = homes.prices
    low, high = np.quantile(prices, [0.25, 0.75])
    return np.asarray((prices >= low - 1.5 * (high - low)) & (prices <= high + 1.5 * (high - low)))


def rental_rules(homes: Homes) -> dict[str, Bools]:
    """Who passes each rule of the rental paper (section 2.1) that the homes have the columns for."""
    assert homes.prices is not None
    passes = {"a rent from 200 to 7,500": (homes.prices >= 200) & (homes.prices <= 7500)}
    if homes.position is not None:
        latitude, longitude = homes.position.T
        # The paper prints "latitude ≤ 45", which would leave out all of Switzerland.
        passes["a position in or near Switzerland"] = (longitude >= 5) & (longitude <= 12) & (latitude >= 45)
    if area := area_column(homes):
        column = homes.columns[area]
        passes["at least 18 m²"] = column.values * (conversion(column.unit, SQUARE_METRES) or 1) >= 18
    for name, column in homes.of_kind(Kind.NUMBER).items():
        if meaning_of(name).concept == "built":
            passes["built before 2020"] = ~(column.values >= 2020)
    if "@photos" in homes.columns:
        passes["at least four photos"] = np.array([len(paths or ()) >= 4 for paths in homes.columns["@photos"].values])
    return passes
