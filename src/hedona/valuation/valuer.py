"""`Valuer`: the Python API for fitting a model and valuing homes."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack, overload

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.options import Inputs
from hedona.core.options.keywords import FitOptions, Ids, PathLike, PlainTable, Table, ValueOptions, id_texts
from hedona.extractors.pipeline import InputPipeline
from hedona.metrics.accuracy import log_errors, percentage_errors
from hedona.tables.io.frames import in_kind
from hedona.valuation.comparables import MAX_COMPARABLES
from hedona.valuation.engine import Engine
from hedona.valuation.persistence.saved_model import save_model
from hedona.valuation.price_model import PriceModel
from hedona.valuation.refit import refit
from hedona.valuation.results import dates_of, excluded_sales, sales_to_review
from hedona.valuation.terms import AsOf as AsOf
from hedona.valuation.terms import Terms

if TYPE_CHECKING:
    import pandas as pd

# The market index is listed on this many dates, which is one a month over ten years.
INDEX_DATES = 120


class Valuer:
    """A valuation model: it learns from sales, and gives each home a value and a range.

    A table of sales or homes is a path, a pandas or Polars frame, or a list of dicts.

    Parameters
    ----------
    model
        The learner: "default", a baseline such as "hedonic" or "ridge", or a network.
    seed
        The same seed gives the same model.
    settings
        Settings of the learner, such as `{"trees": 200}`.

    Examples
    --------
    >>> import hedona
    >>> from hedona.demo.town import generate_town
    >>> town = generate_town(103, seed=1).sales
    >>> valuer = hedona.Valuer("hedonic").fit(town[:100])
    >>> valuer.value(town[100:]).columns[:6]
    ['id', 'value', 'low', 'high', 'fsd', 'confidence']
    """

    def __init__(self, model: str = "default", *, seed: int = 0, settings: Mapping[str, Any] | None = None) -> None:
        self.name = model
        self.seed = seed
        self.settings = dict(settings or {})
        self._engine: Engine | None = None

    @property
    def pipeline(self) -> InputPipeline:
        """How tables are read: the columns' roles, and what is measured from pictures, text and places."""
        return engine_of(self).pipeline

    @property
    def model(self) -> PriceModel:
        """The fitted model, with its sales and its learner. The learner's name is `name`."""
        return engine_of(self).model

    def fit(self, sales: Table, *, screen: bool = True, keep: Ids = (), **options: Unpack[FitOptions]) -> Self:
        """Learn from sales or rents.

        Parameters
        ----------
        sales
            A table of at least 20 sales.
        screen
            Whether to leave out duplicates and faulty prices. `excluded` lists them.
        keep
            The ids of sales to keep despite screening.
        **options
            The input flags of `hedona fit`, such as `price="amount"` or `photos="photos/"`.

        Returns
        -------
        Valuer
            This one, fitted.
        """
        inputs = Inputs.of(**options)
        self._engine = Engine.fit(
            sales, inputs, self.name, seed=self.seed, settings=self.settings, screen=screen, keep=id_texts(keep)
        )
        return self

    def refit(
        self,
        new_sales: "Table | None" = None,
        *,
        screen: bool | None = None,
        keep: Ids = (),
        **options: Unpack[FitOptions],
    ) -> Self:
        """Fit today's learner on the model's own sales and any new ones, with its roles, seed and settings.

        Parameters
        ----------
        new_sales
            A table with the columns of the first sales. Those that the model has already count once.
        screen
            Whether to screen the sales, old and new. Unless given, as in the last fit.
        keep
            The ids of more sales to keep despite screening.
        **options
            What comes with the new sales, such as `photos="new-photos/"`.

        Returns
        -------
        Valuer
            This one, refitted.

        Examples
        --------
        >>> from hedona.demo.town import generate_town
        >>> sales = generate_town(100, seed=1).sales
        >>> Valuer("hedonic").fit(sales[:60], screen=False).refit(sales[50:]).accuracy["sales"]
        100
        """
        self._engine = refit(engine_of(self), new_sales, Inputs.of(**options), screen=screen, keep=id_texts(keep))
        self.settings = dict(self.model.fitted.settings)
        return self

    def read(self, homes: Table, *, as_of: AsOf = None, **options: Unpack[ValueOptions]) -> Homes:
        """The homes as the learner sees them, for looking into it. The parameters are those of `value`."""
        return self.pipeline.read(homes, Inputs.of(**options), as_of=Terms(as_of=as_of).day)

    @overload
    def value(
        self,
        homes: PlainTable,
        *,
        as_of: AsOf = None,
        level: float = 0.9,
        comparables: int = 0,
        drivers: int = 0,
        blind: bool = False,
        loan: str | None = None,
        **options: Unpack[ValueOptions],
    ) -> pl.DataFrame: ...

    @overload
    def value(
        self,
        homes: "pd.DataFrame",
        *,
        as_of: AsOf = None,
        level: float = 0.9,
        comparables: int = 0,
        drivers: int = 0,
        blind: bool = False,
        loan: str | None = None,
        **options: Unpack[ValueOptions],
    ) -> "pd.DataFrame": ...

    def value(
        self,
        homes: Table,
        *,
        as_of: AsOf = None,
        level: float = 0.9,
        comparables: int = 0,
        drivers: int = 0,
        blind: bool = False,
        loan: str | None = None,
        **options: Unpack[ValueOptions],
    ) -> "pl.DataFrame | pd.DataFrame":
        """Give each home a value, a range and flags.

        Parameters
        ----------
        homes
            A table with some or all of the columns of the sales. It needs no price.
        as_of
            The date to value every home at. Unless given, a home's own date, or else that of the latest sale.
        level
            The share of prices that the ranges should hold.
        comparables
            How many comparable sales to add to each row, up to 20.
        drivers
            How many of the largest drivers of the value to add to each row.
        blind
            Leave each home's own earlier prices out, so that sold and unsold homes are treated alike.
        loan
            The column of loan balances. It adds `loan`, `ltv`, and `ltv_high` at the range's low end.
        **options
            The input flags of `hedona value`, such as `photos="photos/"`.

        Returns
        -------
        DataFrame
            A row for each home, in order: pandas on the same index if pandas came in, and Polars otherwise.
        """
        terms = Terms(as_of=as_of, level=level, comparables=comparables, drivers=drivers, blind=blind, loan=loan)
        parts = engine_of(self).value_table(homes, Inputs.of(**options), terms)
        return in_kind(pl.concat(part.frame() for part in parts), homes)

    @overload
    def comparables(
        self, homes: PlainTable, count: int = 5, *, as_of: AsOf = None, **options: Unpack[ValueOptions]
    ) -> pl.DataFrame: ...

    @overload
    def comparables(
        self, homes: "pd.DataFrame", count: int = 5, *, as_of: AsOf = None, **options: Unpack[ValueOptions]
    ) -> "pd.DataFrame": ...

    def comparables(
        self, homes: Table, count: int = 5, *, as_of: AsOf = None, **options: Unpack[ValueOptions]
    ) -> "pl.DataFrame | pd.DataFrame":
        """The sales most like each home, with their prices adjusted to it.

        Parameters
        ----------
        homes, as_of, **options
            As for `value`.
        count
            How many comparables a home gets, from 1 to 20.

        Returns
        -------
        DataFrame
            A row for each comparable, best first. `home` is its home's place in the table, from 0.
        """
        if count == 0:
            raise HedonaError(f"Ask for 1 to {MAX_COMPARABLES} comparables, not 0.")
        parts = engine_of(self).value_table(homes, Inputs.of(**options), Terms(as_of=as_of, comparables=count))
        return in_kind(pl.concat(part.comparables_frame() for part in parts), homes, keep_index=False)

    @property
    def excluded(self) -> pl.DataFrame:
        """The sales that were left out, and why."""
        return excluded_sales(self.model)

    @property
    def review(self) -> pl.DataFrame:
        """The sales that were kept, but lie far from their held-out values. None of them is given as a comparable."""
        return sales_to_review(self.model)

    @property
    def market_index(self) -> pl.DataFrame | None:
        """The price of a like home over time, 100 at the latest sale. None if the dates show no trend."""
        index = self.model.index
        if index is None or not index.exists:
            return None
        days = np.unique(np.linspace(index.first_day, index.last_day, INDEX_DATES).round())
        levels = 100 * np.exp(index.at(days))
        return pl.DataFrame({"date": dates_of(days), "index": levels.round(2)})

    @property
    def accuracy(self) -> dict[str, float]:
        """How well each sale was valued by a fit that never saw its property.

        `coverage` is that of the 90% ranges on the latest third of the sales, when they are calibrated on the rest.
        """
        log_prices = self.model.sales.log_prices
        log_values = log_prices - self.model.errors
        prices = np.exp(log_prices)
        values = np.exp(log_values)
        figures = log_errors(log_prices, log_values)
        figures |= percentage_errors(prices, values)
        figures["coverage"] = self.model.checked_coverage(0.9)
        reported = ("log_mae", "log_rmse", "mdape", "ppe10", "coverage")
        return {"sales": len(prices)} | {name: figures[name] for name in reported}

    def save(self, folder: PathLike) -> None:
        """Write the model, which contains its sales, as one folder that can be moved.

        Parameters
        ----------
        folder
            A new or empty folder, or that of a model to replace.
        """
        save_model(
            Path(folder),
            self.pipeline,
            self.model,
            accuracy=self.accuracy,
            excluded=self.excluded,
            review=self.review,
            market_index=self.market_index,
        )


def engine_of(valuer: Valuer) -> Engine:
    """What a fitted `Valuer` runs on, for the reports and the service."""
    if valuer._engine is None:
        raise HedonaError("This Valuer has no model yet. Call fit(sales) first, or use hedona.load(folder).")
    return valuer._engine


def valuer_of(engine: Engine) -> Valuer:
    """The `Valuer` that runs on an engine."""
    fitted = engine.model.fitted
    valuer = Valuer(fitted.name, seed=fitted.seed, settings=fitted.settings)
    valuer._engine = engine
    return valuer


def load(folder: PathLike) -> Valuer:
    """Open a saved model.

    Parameters
    ----------
    folder
        A folder that `Valuer.save` or `hedona fit` wrote, in this release or an earlier one.

    Returns
    -------
    Valuer
        It gives the values that it gave when it was saved.

    Examples
    --------
    >>> import hedona
    >>> from hedona.demo.town import generate_town
    >>> hedona.Valuer("hedonic").fit(generate_town(100, seed=1).sales).save("model")
    >>> hedona.load("model").name
    'hedonic'
    """
    return valuer_of(Engine.load(Path(folder)))
