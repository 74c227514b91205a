"""Whether to learn the price per unit of floor area, as the green value paper does (its equation 1)."""

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.homes import Homes, Tag


def area_column(homes: Homes) -> str | None:
    """The first column of floor areas that has any."""
    return next((name for name, column in homes.tagged(Tag.AREA).items() if (column.values > 0).any()), None)


def area_to_divide_by(sales: Homes, log_prices: Floats, per_area: bool | str) -> str | None:
    """The column that prices are divided by, if any.

    With "auto", they are divided only if they then vary less. Prices that are per unit of area already would vary more.
    """
    area = area_column(sales) if per_area else None
    if area is None or per_area != "auto":
        return area
    areas = sales.columns[area].values
    known = areas > 0
    unit_prices = log_prices[known] - np.log(areas[known])
    return area if unit_prices.var() < log_prices[known].var() else None
