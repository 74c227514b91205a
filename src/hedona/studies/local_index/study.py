"""`price_index`: monthly indexes from a model's sales, as tables."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
import polars as pl
from scipy.special import ndtri

from hedona.core.arrays import Floats, Ints
from hedona.core.errors import HedonaError
from hedona.core.homes import Column, Homes, Kind
from hedona.core.options.keywords import PathLike
from hedona.studies.districts import groups_of
from hedona.studies.local_index.indexes import IndexedSales
from hedona.studies.result import StudyResult, csv_files
from hedona.tables.roles.matching import find_column
from hedona.valuation.intervals.conformal import check_level
from hedona.valuation.market_index.index import MIN_SPAN_DAYS
from hedona.valuation.valuer import Valuer, load

ALL = "all"
BASE = 100
MONTHS_PER_YEAR = 12


class PriceIndex(StudyResult):
    """Monthly constant-quality indexes, each 100 in the month of the latest sale."""

    KIND = "index"
    FILES: ClassVar[Mapping[str, str]] = csv_files("index", "growth")

    @property
    def index(self) -> pl.DataFrame:
        """A row for each segment and month. The segment "all" is the whole market."""
        return self.tables["index"]

    @property
    def growth(self) -> pl.DataFrame:
        """A row for each segment: its growth over the last year and over all the months, with intervals."""
        return self.tables["growth"]


def _segment_column(name: str, sales: Homes) -> Column:
    usable = {key: column for key, column in sales.columns.items() if column.kind in (Kind.NUMBER, Kind.CATEGORY)}
    return usable[find_column(name, list(usable))]


def _monthly(segment: str, months: pl.Series, levels: Floats, margins: Floats, sale_months: Ints) -> pl.DataFrame:
    index, low, high = (BASE * np.exp(levels + np.outer([0, -1, 1], margins))).round(3)
    sales = np.bincount(sale_months, minlength=len(months))
    table = pl.DataFrame({"date": months, "index": index, "low": low, "high": high, "sales": sales})
    return table.select(pl.lit(segment).alias("segment"), pl.all())


def _growth(monthly: pl.DataFrame) -> dict[str, object]:
    """The index is 100 at the end, so the growth since any month is one over that month's figure."""
    row: dict[str, object] = {"segment": monthly["segment"][0], "sales": monthly["sales"].sum()}
    for name, month in (("last_year", len(monthly) - 1 - MONTHS_PER_YEAR), ("overall", 0)):
        for end, column in (("", "index"), ("_low", "high"), ("_high", "low")):
            row[f"{name}{end}"] = None if month < 0 else round(BASE / monthly[column][month] - 1, 4)
    return row


def price_index(
    model: Valuer | PathLike, output: PathLike | None = None, *, by: str | None = None, level: float = 0.9
) -> PriceIndex:
    """Give monthly constant-quality price indexes for a model's market, and for each district or type of home.

    Parameters
    ----------
    model
        A fitted model, or its folder. Its sales need dates.
    output
        A folder to save the tables in.
    by
        One of the model's columns. Each of its values gets an index, shrunk towards the whole market's.
    level
        How often an interval should hold the true figure.

    Returns
    -------
    PriceIndex
        The Polars frames `index` and `growth`, with `save` and `load`.

    Examples
    --------
    >>> import hedona
    >>> from hedona.demo.town import generate_town
    >>> valuer = hedona.Valuer("hedonic").fit(generate_town(200, seed=1).sales.drop("description"))
    >>> hedona.price_index(valuer).index.select("segment", "index").row(-1)
    ('all', 100.0)
    """
    check_level(level)
    if output is not None:
        PriceIndex.check_folder(output)
    fitted = (model if isinstance(model, Valuer) else load(model)).model
    segments = None if by is None else groups_of(_segment_column(by, fitted.sales))
    sales = IndexedSales.of(fitted)
    if sales is None:
        raise HedonaError(f"An index needs sales whose dates span at least {MIN_SPAN_DAYS} days. The model's do not.")

    sale_months = sales.days.astype(int).astype("datetime64[D]").astype("datetime64[M]")
    months = np.arange(sale_months.min(), sale_months.max() + 1)
    month_numbers = (sale_months - months[0]).astype(int)
    first_days = months.astype("datetime64[D]")
    dates = pl.Series(first_days)
    # A month's figure is that of its middle, and the last month's that of the latest sale.
    middles = (first_days.astype(float) + (months + 1).astype("datetime64[D]").astype(float)) / 2
    days = np.append(np.maximum(middles[:-1], sales.index.first_day), sales.index.last_day)
    market_levels = sales.index.at(days)
    market_errors = sales.errors_at(days)
    reach = ndtri((1 + level) / 2)

    tables = [_monthly(ALL, dates, market_levels, reach * market_errors, month_numbers)]
    if segments is not None:
        trends = sales.trends(segments)
        places = segments.places[sales.rows]
        for place in np.unique(places):
            departures, errors = trends.change(place, days, sales.index.last_day)
            name = f"{by} {ALL}" if segments.names[place] == ALL else segments.names[place]
            margins = reach * np.hypot(market_errors, errors)
            tables.append(_monthly(name, dates, market_levels + departures, margins, month_numbers[places == place]))
    growth = pl.DataFrame([_growth(monthly) for monthly in tables])
    found = PriceIndex({"index": pl.concat(tables), "growth": growth}, {"by": by, "level": level})
    if output is not None:
        found.save(output)
    return found
