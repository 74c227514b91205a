"""The generated town as an agent's file would have it: addresses, compound cells, and many columns of little use."""

from functools import cache

import numpy as np
import polars as pl

from hedona import Valuer
from hedona.demo.town import generate_town

STREETS = ("Mill Lane", "High Street", "Stanley Road", "Église Avenue", "Park Close", "Orchard Way")
TRIFLES = ("doors", "taps", "shelves", "sockets", "lamps", "hooks", "steps", "vents", "blinds", "mats")
SOLD = 300


@cache
def homes():
    """The first `SOLD` are the model's sales. `finish` is worth 10% a step, and stands last."""
    sales = generate_town(SOLD + 10, seed=3).sales.drop("description", "id")
    rng = np.random.default_rng(0)
    rows = np.arange(len(sales))
    finish = rng.integers(1, 6, len(sales))
    return pl.DataFrame({name: rng.integers(1, 9, len(sales)) for name in TRIFLES}).with_columns(
        *sales.with_columns(price=(sales["price"] * np.exp(0.1 * finish)).round()),
        house_number=pl.Series(rows // len(STREETS) + 1).cast(pl.String),
        street=pl.Series(STREETS).gather(rows % len(STREETS)),
        style=pl.Series(["1Story", "2Story", "1Story", "1.5Fin", "SLvl"]).gather(rows % 5),
        estate=pl.Series([f"{20_000 + 13 * row}元/㎡ 环比上月 {row % 7 - 3}.5%" for row in rng.permutation(rows)]),
        lift=pl.Series(["Y", "N"]).gather(rng.integers(2, size=len(sales))),
        finish=pl.Series(finish),
    )


@cache
def valuer():
    return Valuer("ridge").fit(homes()[:SOLD], currency="EUR", screen=False)
