"""`value_portfolio`: from a model and a book to its tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, ClassVar, Unpack

import numpy as np
import polars as pl

from hedona.core.arrays import Bools
from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.core.options.keywords import PathLike, Table, ValueOptions
from hedona.core.spelling import spell
from hedona.studies.about_data import about_data
from hedona.studies.portfolio.total import Holdings, SharedErrors, Total
from hedona.studies.result import StudyResult, csv_files
from hedona.valuation.engine import Engine
from hedona.valuation.terms import AsOf, Terms
from hedona.valuation.valuations import Valuations
from hedona.valuation.valuer import Valuer, engine_of, load

Row = dict[str, Any]
Falls = float | Iterable[float]

# A band holds its upper edge, as lenders' limits do.
LTV_EDGES = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
BANDS = (
    f"up to {LTV_EDGES[0]:.0%}",
    *(f"{low:.0%} to {high:.0%}" for low, high in pairwise(LTV_EDGES)),
    f"over {LTV_EDGES[-1]:.0%}",
)


def shares_of(falls: Falls) -> list[float]:
    """Falls in prices as shares, from 0.2 or from 20."""
    listed = list(falls) if isinstance(falls, Iterable) else [falls]
    for fall in listed:
        if not 0 < fall < 100:
            raise HedonaError(f"{spell('fall')} takes a fall in prices, such as 20 or 0.2 for 20%, not {fall}.")
    return sorted({fall if fall < 1 else fall / 100 for fall in listed})


def _band_rows(loans: pl.DataFrame, fall: float) -> Iterator[Row]:
    balances = loans["loan"].to_numpy()
    # Rounding keeps a loan of just 80% in the band that ends there.
    bands, at_low_end = (
        np.searchsorted(LTV_EDGES, (balances / (loans[end].to_numpy() * (1 - fall))).round(6))
        for end in ("value", "low")
    )
    for place, band in enumerate(BANDS):
        balance = float(balances[bands == place].sum())
        yield {
            "fall": fall,
            "band": band,
            "loans": int((bands == place).sum()),
            "balance": balance,
            "share": balance / balances.sum() if balances.any() else None,
            "loans_at_low_end": int((at_low_end == place).sum()),
        }


def _total_row(total: Total, loans: pl.DataFrame | None, fall: float) -> Row:
    row: Row = {"fall": fall} | {name: round(getattr(total, name) * (1 - fall), 2) for name in ("value", "low", "high")}
    if loans is None:
        return row
    balances = loans["loan"].to_numpy()
    values = loans["value"].to_numpy() * (1 - fall)
    return row | {
        "balance": float(balances.sum()),
        "ltv": round(float(balances.sum() / values.sum()), 4),
        "loans_over_100": int(((balances / values).round(6) > 1).sum()),
        "shortfall": round(float(np.maximum(balances - values, 0).sum()), 2),
    }


class Portfolio(StudyResult):
    """A book's values, its total and its loans by LTV. The rows with a `fall` of 0 are today's."""

    KIND = "portfolio"
    FILES: ClassVar[Mapping[str, str]] = csv_files("values", "total", "ltv_bands")

    @property
    def total(self) -> pl.DataFrame:
        """The sum of the values with its range, and the loans against it: today, and after each fall."""
        return self.tables["total"]

    @property
    def ltv_bands(self) -> pl.DataFrame | None:
        """The loans and balances in each band, if the book has loans."""
        return self.tables.get("ltv_bands")


class Book:
    """Gathers a book's valuations part by part, and keeps only their figures."""

    def __init__(self, engine: Engine, terms: Terms, source: Any = None) -> None:
        self._terms = terms
        self._about = about_data(engine.pipeline, engine.model.sales, source)
        self._seen: set[tuple[Any, ...]] = set()
        self._doubled = 0
        self._shared = SharedErrors(engine.model)
        self._frames: list[pl.DataFrame] = []
        self._holdings: list[Holdings] = []

    def add(self, part: Valuations) -> Bools:
        """Gives the rows that were taken. One that repeats an earlier row's id, value and loan is not."""
        is_new = self._are_new(part)
        self._doubled += int((~is_new).sum())
        self._frames.append(replace(part, comparables=None, drivers=None).frame().filter(is_new))
        values = part.figures["value"].to_numpy()
        valued = ~np.isnan(values) & is_new
        figures = (values, part.appraisal.deviation, part.appraisal.from_history)
        self._holdings.append(self._shared.holdings(part.homes.take(valued), *(each[valued] for each in figures)))
        return is_new

    def _are_new(self, part: Valuations) -> Bools:
        """Like rows without an id may be like flats, so they all count."""
        is_new = np.ones(len(part.homes), bool)
        if part.homes.ids is not None:
            figures = [part.figures[name] for name in ("value", "loan") if name in part.figures]
            for row, key in enumerate(zip(part.homes.ids, *figures, strict=True)):
                is_new[row] = key[0] is None or key not in self._seen
                self._seen.add(key)
        return is_new

    def portfolio(self, falls: Sequence[float]) -> Portfolio:
        """The book as it is valued, and after each fall."""
        values = pl.concat(self._frames)
        if not values["value"].count():
            raise HedonaError("The table has no homes that can be valued.")
        total = self._shared.total(Holdings.joined(self._holdings), self._terms.level)
        loans = None if self._terms.loan is None else values.drop_nulls("ltv")
        if loans is not None and loans.is_empty():
            raise HedonaError(f"Column '{self._terms.loan}' has no balance for any home that can be valued.")

        scenarios = (0.0, *falls)
        tables = {"values": values, "total": pl.DataFrame([_total_row(total, loans, fall) for fall in scenarios])}
        if loans is not None:
            tables["ltv_bands"] = pl.DataFrame([row for fall in scenarios for row in _band_rows(loans, fall)])
        facts = {"level": self._terms.level, "errors": total.errors, "doubled": self._doubled}
        return Portfolio(tables, facts | self._about)


def value_portfolio(
    model: Valuer | PathLike,
    book: Table,
    output: PathLike | None = None,
    *,
    loan: str | None = None,
    fall: Falls = (),
    as_of: AsOf = None,
    level: float = 0.9,
    **options: Unpack[ValueOptions],
) -> Portfolio:
    """Value a book of homes or mortgages as a whole, with a range that allows for the errors that homes share.

    Parameters
    ----------
    model
        A fitted model, or its folder.
    book, as_of, level, **options
        As for `Valuer.value`. A loan's origination price and date count as its home's earlier sale.
    output
        A folder to save the tables in.
    loan
        The column of balances.
    fall
        A fall in prices to stress the book with, such as 0.2 or 20 for 20%, or several.

    Returns
    -------
    Portfolio
        The Polars frames `total` and `ltv_bands`, each home's row in `tables["values"]`, and `save` and `load`.

    Examples
    --------
    >>> import hedona
    >>> from hedona.demo.town import generate_town
    >>> town = generate_town(120, seed=1).sales.select("price", "area_m2")
    >>> book = town[100:].select("area_m2", balance=0.7 * town[100:]["price"])
    >>> found = hedona.value_portfolio(hedona.Valuer("hedonic").fit(town[:100]), book, loan="balance", fall=0.2)
    >>> found.total["fall"].to_list(), found.ltv_bands.filter(fall=0.2)["loans"].sum()
    ([0.0, 0.2], 20)
    """
    terms = Terms(as_of=as_of, level=level, loan=loan)
    falls = shares_of(fall)
    inputs = Inputs.of(**options)
    if output is not None:
        Portfolio.check_folder(output, book)
    engine = engine_of(model if isinstance(model, Valuer) else load(model))
    gathered = Book(engine, terms, book)
    for part in engine.value_table(book, inputs, terms):
        gathered.add(part)
    found = gathered.portfolio(falls)
    if output is not None:
        found.save(output)
    return found
