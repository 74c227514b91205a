"""What a model adds to an audit: its own values for the sales, and the assessments that it would question."""

from dataclasses import replace

import numpy as np
import polars as pl

from hedona.core.homes import Homes, names_of
from hedona.studies.audit.sample import Estimates, Roll
from hedona.valuation.engine import Batch, Engine
from hedona.valuation.results import text_column
from hedona.valuation.terms import Terms

COMPARABLES = 3


def _valued(engine: Engine, homes: Homes, terms: Terms) -> pl.DataFrame:
    ids = pl.DataFrame({"row": homes.rows + 1, "id": text_column(names_of(homes))})
    return pl.concat(part.frame() for part in engine.value_in_parts(Batch(homes, ids), terms))


def model_estimates(engine: Engine, homes: Homes, terms: Terms) -> Estimates:
    values = _valued(engine, homes, terms)
    return Estimates(*(values[name].to_numpy() for name in ("value", "low", "high", "confidence")))


def review_list(engine: Engine, roll: Roll, terms: Terms) -> pl.DataFrame:
    """The homes whose estimate lies outside the model's range, the furthest first, with their comparables."""
    ranges = model_estimates(engine, roll.homes, terms)
    assert ranges.low is not None
    assert ranges.high is not None
    outside = np.flatnonzero((roll.values < ranges.low) | (roll.values > ranges.high))
    estimates = roll.values[outside]
    beyond_range = estimates / np.clip(estimates, ranges.low[outside], ranges.high[outside]) - 1

    listed = _valued(engine, roll.homes.take(outside), replace(terms, comparables=COMPARABLES))
    found = [pl.Series("estimate", estimates), pl.Series("beyond_range", beyond_range.round(4))]
    furthest_first = np.argsort(-np.abs(np.log1p(beyond_range)), kind="stable")
    return listed.select("row", "id", *found, pl.exclude("row", "id"))[furthest_first]
