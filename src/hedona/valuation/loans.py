"""The loans on homes: their balances, and loan-to-value ratios (LTV)."""

import numpy as np
import polars as pl

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.tables.parsing.numbers import NumberFormat
from hedona.valuation.results import number_column

LTV_PLACES = 4


def read_balances(cells: pl.Series, decimal: str | None) -> Floats:
    """NaN where a cell is blank, negative or not a number. A column of other things is refused."""
    balances = NumberFormat().read(cells, "", decimal)
    if cells.count() > 1 and not np.isfinite(balances).any():
        raise HedonaError(f"Column '{cells.name}' has no balances. It has cells such as '{cells.drop_nulls()[0]}'.")
    return np.where(np.isfinite(balances) & (balances >= 0), balances, np.nan)


def loan_columns(balances: Floats, values: pl.Series, lows: pl.Series) -> dict[str, pl.Series]:
    """The balance, and its share of the value and of the range's low end."""
    return {
        "loan": number_column(balances),
        "ltv": number_column((balances / values.to_numpy()).round(LTV_PLACES)),
        "ltv_high": number_column((balances / lows.to_numpy()).round(LTV_PLACES)),
    }
