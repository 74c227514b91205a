"""Why a home's value is not the median of its comparables' adjusted prices."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.homes import DATE
from hedona.valuation.price_model import PriceModel
from hedona.valuation.valuations import Valuation


@dataclass(frozen=True)
class Reconciliation:
    """What stands between a home's comparables and its value.

    Attributes:
        indicated: The median of the adjusted prices.
        from_prices: What that would gain had each comparable fetched its own held-out value.
        unpriced: For each comparable, what the model sees between it and the home that the grid has no line for.
            The home's earlier prices are no part of it.
    """

    indicated: float
    from_prices: float
    unpriced: Floats

    @classmethod
    def of(cls, model: PriceModel, valuation: Valuation) -> Self | None:
        """None if no comparable has an adjusted price."""
        count = len(valuation.sales)
        adjusted = np.array([comparable["adjusted_price"] for comparable in valuation.comparables], float)
        grid = valuation.grid
        if grid is None or np.isnan(adjusted).all():
            return None
        blind_value = valuation.figures["value"] * float(np.exp(-valuation.from_history))
        dated_prices = grid.prices
        if model.sales.days is not None:
            dated_prices = dated_prices + grid.lines.get(model.sales.source_of(DATE), 0)
        expected = adjusted + dated_prices[0, :count] * np.expm1(-model.errors[valuation.sales])
        indicated = float(np.nanmedian(adjusted))
        return cls(indicated, float(np.nanmedian(expected)) - indicated, blind_value - expected)
