"""The tables of `hedona explain`."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.homes import Column, Homes, Kind, names_of
from hedona.core.options import Inputs
from hedona.core.progress import track
from hedona.extractors.pipeline import InputPipeline
from hedona.learners import LEARNERS
from hedona.studies.explanation import shares
from hedona.studies.explanation.omissions import photo_effects, phrase_effects
from hedona.studies.findings import Findings
from hedona.studies.tiers import TIERS, value_tiers
from hedona.valuation.price_model import PriceModel
from hedona.valuation.results import dates_of, money, unvalued
from hedona.valuation.shapley.drivers import Drivers, explain_homes, group_columns
from hedona.valuation.valuer import AsOf, Valuer

log = logging.getLogger(__name__)

MIN_IN_A_MARKET = 30
HOMES_IN_DETAIL = 200
HOMES_A_SEED = 150
DEFAULT_SEEDS = 3


class Explanation(Findings):
    STEMS = (
        *("shares", "modalities", "explained", "drivers"),
        *("shares_by_tier", "shares_by_phase", "stability", "phrases", "photos"),
    )


def _detail(columns: list[Column]) -> list[str | None]:
    """What each home has in a source, where that is short enough to show."""
    column = columns[0]
    if len(columns) > 1 or column.kind not in (Kind.NUMBER, Kind.CATEGORY, Kind.DATE):
        return [None] * len(column.values)
    if column.kind is Kind.NUMBER:
        levels = column.levels
        return [None if np.isnan(v) else levels[int(v)] if levels else f"{v:.7g}" for v in column.values]
    return (
        dates_of(column.values).cast(pl.String) if column.kind is Kind.DATE else pl.Series(column.values.tolist())
    ).to_list()


def _long_table(drivers: Drivers, homes: Homes, columns: list[list[Column]]) -> pl.DataFrame:
    rows, sources = np.repeat(np.arange(len(homes)), len(drivers.sources)), drivers.ranked.ravel()
    texts = {
        "home": names_of(homes)[rows],
        "source": np.array(drivers.sources, object)[sources],
        "modality": np.array(drivers.modalities, object)[sources],
        "detail": np.array([_detail(each) for each in columns], object)[sources, rows],
    }
    figures = {"log": drivers.log.round(7), "pct": drivers.percent.round(2), "amount": money(drivers.money)}
    return pl.DataFrame(
        [pl.Series(name, values.tolist(), pl.String) for name, values in texts.items()]
        + [pl.Series(name, values[rows, sources]) for name, values in figures.items()]
    )


def _refit(model: PriceModel, seeds: int) -> list[PriceModel]:
    fitted, pictures = model.fitted, model.sales.of_kind(Kind.PICTURES).values()
    if seeds > 1 and _is_network(model) and any(column.missing.all() for column in pictures):
        raise HedonaError("A saved network keeps none of its sales' pictures, so it cannot be refitted. Use --seeds 1.")
    return [
        PriceModel.fit(model.sales, fitted.name, seed=seed, settings=fitted.settings, screen=False, ranges=False)
        for seed in track([(fitted.seed + step) % 2**31 for step in range(1, seeds)], "Refitting with other seeds")
    ]


def _is_network(model: PriceModel) -> bool:
    return LEARNERS[model.fitted.name].startswith("networks.")


def explain_market(
    model: PriceModel,
    homes: Homes,
    *,
    pipeline: InputPipeline | None = None,
    inputs: Inputs | None = None,
    seeds: int = 1,
    refits: Sequence[PriceModel] | None = None,
    sources: Mapping[str, str] | None = None,
    modalities: Mapping[str, str] | None = None,
    evaluations: int | None = None,
    details: int = HOMES_IN_DETAIL,
) -> Explanation:
    """`sources` moves columns to other sources, and `modalities` moves sources to other modalities.

    The first `details` homes also get their phrases and photos weighed.
    """

    def drivers_of(fit: PriceModel, some: Homes, *, delivered: bool = True) -> Drivers:
        found = explain_homes(fit, some, evaluations, sources, delivered=delivered)
        pairs = zip(found.sources, found.modalities, strict=True)
        return replace(found, modalities=[(modalities or {}).get(source, usual) for source, usual in pairs])

    refits = _refit(model, seeds) if refits is None else refits
    drivers = drivers_of(model, homes)
    columns = [[homes.columns[name] for name in names] for names in group_columns(model.sales, sources).values()]
    directions = dict(zip(drivers.sources, map(shares.direction, columns, drivers.log.T), strict=True))
    tiers = value_tiers(model, homes) if len(homes) >= MIN_IN_A_MARKET else np.full(len(homes), None)
    phases, detailed = shares.market_phases(model.index, homes), homes.take(slice(0, details))
    tables: dict[str, pl.DataFrame | None] = {
        "shares": shares.source_shares(drivers).with_columns(
            direction=pl.col("source").replace_strict(directions, return_dtype=pl.String)
        ),
        "modalities": shares.modality_shares(drivers),
        "explained": pl.DataFrame(
            {"home": names_of(homes).tolist(), "typical_value": money(drivers.typical), "value": money(drivers.value)}
            | {"tier": tiers.tolist(), "phase": phases.tolist()},
            schema_overrides=dict.fromkeys(("home", "tier", "phase"), pl.String),
        ),
        "drivers": _long_table(drivers, homes, columns),
        "shares_by_tier": shares.shares_by(drivers, "tier", tiers, TIERS) if any(tiers) else None,
        "shares_by_phase": shares.shares_by(drivers, "phase", phases, shares.PHASES) if any(phases) else None,
        "phrases": phrase_effects(model, detailed, pipeline, inputs or Inputs()),
        "photos": photo_effects(model, detailed, pipeline),
    }
    if len(homes) > details and (tables["phrases"] is not None or tables["photos"] is not None):
        log.info("Phrases and photos were weighed for the first %s homes. Raise --details for more.", details)
    if refits:
        sample = homes.take(np.random.default_rng(0).permutation(len(homes))[:HOMES_A_SEED])
        tables["stability"] = shares.stability([drivers_of(fit, sample, delivered=False) for fit in (model, *refits)])
    return Explanation({stem: table for stem, table in tables.items() if table is not None})


def explain(
    valuer: Valuer,
    homes: Any,
    *,
    as_of: AsOf = None,
    seeds: int | None = None,
    evaluations: int | None = None,
    details: int = HOMES_IN_DETAIL,
    **inputs: Any,
) -> Explanation:
    """Explain the values that `valuer.value(homes)` gives.

    `seeds` fits show how stable the shares are: three by default, but one for a network or a handful of homes.
    """
    read = valuer.read(homes, as_of=as_of, **inputs)
    if (unreadable := unvalued(read)).all():
        raise HedonaError("No row has anything readable, so there is no value to explain.")
    if unreadable.any():
        log.warning("Left out %s rows with nothing readable.", f"{unreadable.sum():,}")
    if seeds is None:
        seeds = 1 if _is_network(valuer.model) or len(read) < MIN_IN_A_MARKET else DEFAULT_SEEDS
    return explain_market(
        valuer.model,
        read.take(~unreadable),
        pipeline=valuer.pipeline,
        inputs=Inputs.of(**inputs),
        seeds=seeds,
        evaluations=evaluations,
        details=details,
    )
