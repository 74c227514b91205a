"""The typical home that explanations start from."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

import numpy as np

from hedona.core.arrays import Array
from hedona.core.homes import Column, Homes, Kind
from hedona.preprocessing.attributes import common_levels
from hedona.valuation.point_model import PointModel

CANDIDATES = 101
# The typical home lacks an attribute that most sales lack. It has any other measure that one sale in ten has.
MAX_SALES_PER_KNOWN_ATTRIBUTE = 2
MAX_SALES_PER_KNOWN_MEASURE = 10
_known: WeakKeyDictionary[PointModel, Homes] = WeakKeyDictionary()


def _middle(column: Column) -> Column:
    """A column's typical entry. A saved model keeps no picture files, so of pictures it is the mean embedding."""
    if column.kind is Kind.CATEGORY:
        return column.holding(np.array(common_levels(column.values, 1), object))
    known = column.values[~column.missing]
    if column.kind is Kind.EMBEDDING and len(known):
        return column.holding(known.mean(axis=0, keepdims=True))
    sales_per_known = MAX_SALES_PER_KNOWN_ATTRIBUTE if column.modality == "attributes" else MAX_SALES_PER_KNOWN_MEASURE
    if column.kind is Kind.NUMBER and len(known) * sales_per_known >= len(column.values):
        return column.holding(np.quantile(known, [0.5], method="lower"))
    return column.blank(1)


def _borrowing(home: Homes, sales: Homes, names: Iterable[str], rows: Array) -> Homes:
    """Copies of one home, each with some columns of one of the sales."""
    return home.take(np.zeros(len(rows), int)).with_columns({name: sales.columns[name].take(rows) for name in names})


def _build(model: PointModel) -> Homes:
    sales = model.sales
    home = Homes(np.zeros(1, int), {name: _middle(column) for name, column in sales.columns.items()})
    if sales.days is not None:
        latest = np.argmax(np.nan_to_num(sales.days, nan=-np.inf), keepdims=True)
        home = _borrowing(home, sales, sales.of_modality("time"), latest)
    # Places and texts have no median, so they come from the sale whose own give the median value.
    for modality in ("location", "text"):
        columns = sales.of_modality(modality)
        rows = np.flatnonzero(~sales.lacking(columns))
        if not len(rows):
            continue
        rows = np.random.default_rng(0).permutation(rows)[:CANDIDATES]
        candidates = _borrowing(home, sales, columns, rows)
        # Rounding keeps the last digits, which differ between machines, from choosing among equals.
        by_value = np.argsort(model.predict(candidates).round(5), kind="stable")
        home = candidates.take(by_value[[len(rows) // 2]])
    return home


def typical_home(model: PointModel) -> Homes:
    """One row: the sales' medians and commonest categories, on the day of the latest sale."""
    if model not in _known:
        _known[model] = _build(model)
    return _known[model]


def made_typical(model: PointModel, homes: Homes, names: Iterable[str]) -> Homes:
    """The homes with the typical home's figures in some columns."""
    typical = typical_home(model)
    first = np.zeros(len(homes), int)
    return homes.with_columns({name: typical.columns[name].take(first) for name in names})
