"""Which records a model leaves out, after the user's own choices."""

from collections.abc import Collection

import numpy as np

from hedona.core.arrays import Array, Bools
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, names_of
from hedona.core.spelling import spell
from hedona.records.reasons import ANOTHER_ROW
from hedona.valuation.screening import rules

NO_PRICE = "no usable price"


def reasons_to_exclude(sales: Homes, seed: int, screen: bool = True, keep: Collection[str] = ()) -> Array:
    """For each record, why it should not be learned from, or None.

    `keep` overrules the reasons of some, and `screen=False` all. Neither gives a record a price, or makes a second
    sale of a deed's other rows.
    """
    assert sales.prices is not None
    is_priced = np.isfinite(sales.prices) & (sales.prices > 0)
    reasons = np.full(len(sales), None, object)
    reasons[~is_priced] = NO_PRICE
    if sales.left_out is not None:
        reasons[sales.left_out == ANOTHER_ROW] = ANOTHER_ROW
    may_be_sale = np.equal(reasons, np.array(None))

    if screen:
        reasons[may_be_sale] = rules.screen(sales.take(may_be_sale), seed)
    if keep:
        reasons[may_be_sale & _named(sales, set(keep))] = None
    return reasons


def _named(sales: Homes, wanted: set[str]) -> Bools:
    names = names_of(sales)
    unknown = wanted - set(names)
    if unknown:
        raise HedonaError(f"{spell('keep')} names '{min(unknown)}', which is not among the sales.")
    return np.fromiter((name in wanted for name in names), bool, len(names))
