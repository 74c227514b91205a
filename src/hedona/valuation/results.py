"""Values, comparables and excluded sales as the tables that users get."""

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.flags import joined_phrases
from hedona.core.homes import Homes, names_of
from hedona.core.properties import UNKNOWN
from hedona.tables.homes import UNREADABLE
from hedona.valuation.comparables import Comparables
from hedona.valuation.price_model import Appraisal, PriceModel

HIGH_CONFIDENCE_FSD = 0.15
LOW_CONFIDENCE_FSD = 0.30
SIGNIFICANT_DIGITS = 6
_CONFIDENCES = np.array(["high", "medium", "low", None], object)


def money(amounts: Floats) -> Floats:
    """Rounded to six significant digits, which suits a nightly rent and a price in millions alike."""
    places = SIGNIFICANT_DIGITS - 1 - np.floor(np.log10(np.abs(amounts) + 1e-30))
    up, down = 10 ** np.maximum(places, 0), 10 ** np.maximum(-places, 0)
    return np.asarray(np.rint(amounts * up / down) * down / up)


def _numbers(values: Floats) -> pl.Series:
    return pl.Series(values=values, nan_to_null=True)


def _texts(values: Array) -> pl.Series:
    return pl.Series(values=values.tolist(), dtype=pl.String)


def dates_of(days: Floats) -> pl.Series:
    return pl.Series(values=np.floor(days).astype("datetime64[D]"))


def _days(homes: Homes) -> Floats:
    return np.full(len(homes), np.nan) if homes.days is None else homes.days


def _picked(values: Array, rows: Ints) -> Array:
    picked: Array = values[rows]
    picked[rows == UNKNOWN] = None if values.dtype == object else np.nan
    return picked


def unvalued(homes: Homes) -> Bools:
    return homes.flags.get(UNREADABLE, np.zeros(len(homes), bool))


class Results:
    """Lays out one model's results."""

    def __init__(self, model: PriceModel) -> None:
        assert model.sales.prices is not None
        self._prices, self._days, self._names = model.sales.prices, _days(model.sales), names_of(model.sales)
        self._properties = model.fitted.properties
        self._last_sales = np.empty(self._properties.max() + 1, int)
        by_date = np.argsort(np.nan_to_num(self._days, nan=-np.inf), kind="stable")
        self._last_sales[self._properties[by_date]] = by_date

    def values(self, homes: Homes, appraisal: Appraisal) -> dict[str, pl.Series]:
        blank = np.where(empty := unvalued(homes), np.nan, 0)
        value, low, high = money(np.exp([appraisal.log_value, appraisal.log_low, appraisal.log_high]) + blank)
        fsd = np.round(np.sinh(np.minimum(appraisal.deviation, 3)) + blank, 4)
        grades = np.where(appraisal.uncovered | (fsd > LOW_CONFIDENCE_FSD), 2, fsd >= HIGH_CONFIDENCE_FSD)
        last = np.where(appraisal.sale == UNKNOWN, UNKNOWN, self._last_sales[self._properties[appraisal.sale]])
        flags = joined_phrases(appraisal.flags, len(homes))
        flags[empty] = UNREADABLE.phrase
        return {
            "value": _numbers(value),
            "low": _numbers(low),
            "high": _numbers(high),
            "fsd": _numbers(fsd),
            "confidence": _texts(_CONFIDENCES[np.where(empty, -1, grades)]),
            "as_of": dates_of(_days(homes) + blank),
            "flags": _texts(flags),
            "last_sale_price": _numbers(_picked(self._prices, last)),
            "last_sale_date": dates_of(_picked(self._days, last)),
        }

    def comparables(self, homes: Homes, found: Comparables, rank: int) -> dict[str, pl.Series]:
        """Each home's comparable at `rank`, from 0."""
        sales = np.where(unvalued(homes), UNKNOWN, found.sales[:, rank])
        blank = np.where(sales == UNKNOWN, np.nan, 0)
        return {
            "id": _texts(_picked(self._names, sales)),
            "price": _numbers(_picked(self._prices, sales)),
            "date": dates_of(_picked(self._days, sales)),
            "distance_m": _numbers(found.distances_m[:, rank].round() + blank),
            "adjusted_price": _numbers(money(found.adjusted_prices[:, rank]) + blank),
        }


def with_ids(columns: dict[str, pl.Series], homes: Homes, header: str | None) -> pl.DataFrame:
    """A frame that starts with the user's id column, if there is one."""
    if homes.ids is None or header is None:
        return pl.DataFrame(columns)
    return pl.DataFrame({f"home_{header}" if header in columns else header: _texts(homes.ids), **columns})


def excluded_sales(model: PriceModel) -> pl.DataFrame:
    excluded = model.fitted.excluded
    assert excluded.prices is not None
    columns = {
        "row": pl.Series(excluded.rows + 1),
        "id": _texts(names_of(excluded)),
        "price": _numbers(excluded.prices),
    }
    return pl.DataFrame(columns | {"date": dates_of(_days(excluded)), "reason": _texts(model.fitted.reasons)})
