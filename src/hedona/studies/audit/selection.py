"""Which records count in an audit: market sales near the values' date, which a model has not learned from."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hedona.core.arrays import Bools
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, names_of
from hedona.core.spelling import spell
from hedona.valuation.market_index.index import YEAR
from hedona.valuation.results import dates_of, days_or_nan, number_column, text_column
from hedona.valuation.screening.exclusion import reasons_to_exclude
from hedona.valuation.screening.rules import NOMINAL
from hedona.valuation.screening.wrong_prices import token_prices

# The standard allows sales of up to five years.
DEFAULT_YEARS = 5.0
LEARNED_FROM = "the model learned from this sale"


@dataclass(frozen=True)
class Selection:
    """For each record, whether it has a price in the study's years, and whether it counts. `left_out` says why not."""

    in_period: Bools
    counts: Bools
    left_out: pl.DataFrame


def sales_table(sales: Homes) -> pl.DataFrame:
    """Each sale's row in the user's table, from 1, with its id, date and price."""
    assert sales.prices is not None
    return pl.DataFrame(
        {
            "row": pl.Series(sales.rows + 1),
            "id": text_column(names_of(sales)),
            "date": dates_of(days_or_nan(sales)),
            "price": number_column(sales.prices),
        }
    )


def _are_among(records: Homes, sales: Homes) -> Bools:
    """The records that have the price, date and place of one of the sales."""

    def marks(homes: Homes) -> pl.Series:
        if homes.position is not None:
            where = homes.position.round(5).T
        else:
            where = np.array([pl.Series(names_of(homes).tolist(), dtype=pl.String).hash()], float)
        return pl.DataFrame([homes.prices, days_or_nan(homes), *where], orient="col").hash_rows()

    return marks(records).is_in(marks(sales).implode()).to_numpy()


def select_sales(
    records: Homes, day: float | None, years: float, screen: bool, seed: int, learned_from: Homes | None
) -> Selection:
    """Screening sees prices and homes, and never the estimates, so that a bad value cannot get its sale left out."""
    if not years > 0:
        raise HedonaError(f"{spell('years')} takes a number above 0, not {years}.")
    assert records.prices is not None
    in_period = np.isfinite(records.prices) & (records.prices > 0)
    if day is not None and records.days is not None:
        in_period &= np.abs(records.days - day) <= years * YEAR
    candidates = records.take(in_period)

    # Where nothing describes the homes, two sales at one price cannot be told from one sale twice.
    is_described = any(column.modality != "time" for column in records.columns.values())
    reasons = reasons_to_exclude(candidates, seed, screen and is_described)
    if screen and not is_described and len(candidates):
        reasons = reasons if candidates.left_out is None else candidates.left_out.copy()
        reasons[token_prices(records.prices[in_period])] = NOMINAL
    if learned_from is not None:
        reasons[_are_among(candidates, learned_from)] = LEARNED_FROM

    is_kept = np.equal(reasons, np.array(None))
    counts = in_period.copy()
    counts[in_period] = is_kept
    left_out = sales_table(candidates.take(~is_kept)).with_columns(reason=text_column(reasons[~is_kept]))
    return Selection(in_period, counts, left_out)
