"""Amounts, dates and a model's sales as the columns that users get."""

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.homes import Homes, names_of
from hedona.core.properties import UNKNOWN
from hedona.extractors.pipeline import EMPTY_ROW
from hedona.valuation.adjustments.effects import to_digits
from hedona.valuation.price_model import PriceModel

SIGNIFICANT_DIGITS = 6


def money(amounts: Floats) -> Floats:
    """Amounts rounded to six significant digits, which suits a nightly rent and a price in millions alike."""
    return to_digits(amounts, SIGNIFICANT_DIGITS)


def number_column(values: Floats, absent: Bools | bool = False) -> pl.Series:
    """A column that is null where a value is NaN or `absent`."""
    return pl.Series(values=np.where(absent, np.nan, values), nan_to_null=True)


def text_column(values: Array) -> pl.Series:
    return pl.Series(values=values.tolist(), dtype=pl.String)


def dates_of(days: Floats) -> pl.Series:
    """A column of dates, from days since 1970."""
    return pl.Series(values=np.floor(days), nan_to_null=True).cast(pl.Int32).cast(pl.Date)


def days_or_nan(homes: Homes) -> Floats:
    return np.full(len(homes), np.nan) if homes.days is None else homes.days


def unvalued(homes: Homes) -> Bools:
    """The homes that get no value, since nothing could be read of them."""
    return homes.flags.get(EMPTY_ROW, np.zeros(len(homes), bool))


class SaleRecords:
    """A model's sales, looked up by row. The row `UNKNOWN` gives nulls."""

    def __init__(self, model: PriceModel) -> None:
        sales = model.sales
        assert sales.prices is not None
        self._prices = sales.prices
        self._days = days_or_nan(sales)
        self._names = names_of(sales)
        self._positions = sales.position
        self._properties = model.fitted.properties

        # Of several assignments to one property the last stands, which in this order is its latest sale.
        by_date = np.argsort(np.nan_to_num(self._days, nan=-np.inf), kind="stable")
        self._latest_by_property = np.empty(self._properties.max() + 1, int)
        self._latest_by_property[self._properties[by_date]] = by_date

    def latest_of_property(self, rows: Ints) -> Ints:
        """For each sale, the latest sale of the same property."""
        return np.where(rows == UNKNOWN, UNKNOWN, self._latest_by_property[self._properties[rows]])

    def names(self, rows: Ints) -> pl.Series:
        names = self._names[rows]
        names[rows == UNKNOWN] = None
        return text_column(names)

    def prices(self, rows: Ints) -> pl.Series:
        return number_column(self._prices[rows], rows == UNKNOWN)

    def dates(self, rows: Ints) -> pl.Series:
        return dates_of(np.where(rows == UNKNOWN, np.nan, self._days[rows]))

    def position(self, row: int) -> dict[str, float | None]:
        if self._positions is None or not np.isfinite(self._positions[row]).all():
            return {"latitude": None, "longitude": None}
        latitude, longitude = self._positions[row].tolist()
        return {"latitude": latitude, "longitude": longitude}


def excluded_sales(model: PriceModel) -> pl.DataFrame:
    """The sales that screening left out, with their rows from 1 and the reasons."""
    excluded = model.fitted.excluded
    assert excluded.prices is not None
    return pl.DataFrame(
        {
            "row": pl.Series(excluded.rows + 1),
            "id": text_column(names_of(excluded)),
            "price": number_column(excluded.prices),
            "date": dates_of(days_or_nan(excluded)),
            "reason": text_column(model.fitted.reasons),
        }
    )


def sales_to_review(model: PriceModel) -> pl.DataFrame:
    """The sales that lie far from their held-out values, with their rows from 1, the furthest first."""
    rows = np.flatnonzero(model.calibrated.under_review)
    rows = rows[np.argsort(-np.abs(model.errors[rows]), kind="stable")]
    sales = model.sales.take(rows)
    assert sales.prices is not None
    return pl.DataFrame(
        {
            "row": pl.Series(sales.rows + 1),
            "id": text_column(names_of(sales)),
            "price": number_column(sales.prices),
            "date": dates_of(days_or_nan(sales)),
            "held_out_value": number_column(money(np.exp(model.calibrated.held_out[rows]))),
        }
    )
