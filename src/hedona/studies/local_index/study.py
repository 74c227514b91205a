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
from hedona.metrics.smoothing import Smoothed
from hedona.studies.about_data import about_data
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
    """Monthly constant-quality indexes, seasonally adjusted, and each 100 in the month of the latest sale."""

    KIND = "index"
    FILES: ClassVar[Mapping[str, str]] = csv_files("index", "growth")

    @property
    def index(self) -> pl.DataFrame:
        """A row for each segment and month. The segment "all" is the whole market."""
        return self.tables["index"]

    @property
    def growth(self) -> pl.DataFrame:
        """A row for each segment: its growth over the last year and over all the months, and against the market's."""
        return self.tables["growth"]


def _segment_column(name: str, sales: Homes) -> Column:
    usable = {key: column for key, column in sales.columns.items() if column.kind in (Kind.NUMBER, Kind.CATEGORY)}
    return usable[find_column(name, list(usable))]


def _monthly(
    segment: str, dates: pl.Series, trend: Smoothed, with_seasons: Floats, sale_months: Ints, level: float
) -> pl.DataFrame:
    """One segment's rows. `with_seasons` are the log levels with hindsight, seasons included."""

    def indexed(log_levels: Floats) -> Floats:
        return np.asarray((BASE * np.exp(log_levels - log_levels[-1])).round(3))

    margins = ndtri((1 + level) / 2) * trend.settled_errors()
    columns = {
        "date": dates,
        "index": indexed(trend.settled),
        "low": indexed(trend.settled - margins),
        "high": indexed(trend.settled + margins),
        "sales": np.bincount(sale_months, minlength=len(dates)),
        "with_seasons": indexed(with_seasons),
    }
    return pl.DataFrame(columns).select(pl.lit(segment).alias("segment"), pl.all())


def _growth(monthly: pl.DataFrame) -> dict[str, object]:
    """The index is 100 at the end, so the growth since any month is one over that month's figure."""
    row: dict[str, object] = {"segment": monthly["segment"][0], "sales": monthly["sales"].sum()}
    for name, month in (("last_year", len(monthly) - 1 - MONTHS_PER_YEAR), ("overall", 0)):
        for end, column in (("", "index"), ("_low", "high"), ("_high", "low")):
            row[f"{name}{end}"] = None if month < 0 else round(BASE / monthly[column][month] - 1, 4)
    return row


def _against_market(departure: Smoothed | None, level: float) -> dict[str, object]:
    """A segment's growth over all the months, beyond the market's. The market's own error plays no part in it."""
    names = ("against_market", "against_market_low", "against_market_high")
    if departure is None:
        return dict.fromkeys(names)
    margin = ndtri((1 + level) / 2) * departure.settled_errors()[0]
    log_growths = departure.settled[-1] - departure.settled[0] + np.array([0, -margin, margin])
    return dict(zip(names, np.expm1(log_growths).round(4).tolist(), strict=True))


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
    valuer = model if isinstance(model, Valuer) else load(model)
    fitted = valuer.model
    segments = None if by is None else groups_of(_segment_column(by, fitted.sales))
    sales = IndexedSales.of(fitted)
    if sales is None:
        raise HedonaError(f"An index needs sales whose dates span at least {MIN_SPAN_DAYS} days. The model's do not.")

    steadied = sales.steadied(fitted)
    market = steadied.market()
    dates = pl.Series(market.months.months.astype("datetime64[D]"))
    sale_months = market.months.numbers(sales.days)
    models_levels = sales.index.at(market.months.days)

    tables = [_monthly(ALL, dates, market.trend, models_levels, sale_months, level)]
    growths = [_growth(tables[0]) | _against_market(None, level)]
    if segments is not None:
        departures = steadied.trends(segments).departures
        sharpest_departures = sales.trends(segments).departures
        places = segments.places[sales.rows]
        for place in np.unique(places):
            name = f"{by} {ALL}" if segments.names[place] == ALL else segments.names[place]
            trend = market.trend + departures[place]
            with_seasons = models_levels + sharpest_departures[place].hindsight
            tables.append(_monthly(name, dates, trend, with_seasons, sale_months[places == place], level))
            growths.append(_growth(tables[-1]) | _against_market(departures[place], level))
    facts = {"by": by, "level": level} | about_data(valuer.pipeline, fitted.sales)
    found = PriceIndex({"index": pl.concat(tables), "growth": pl.DataFrame(growths)}, facts)
    if output is not None:
        found.save(output)
    return found
